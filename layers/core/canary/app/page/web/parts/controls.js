import { button, h } from "./dom.js";
import { count } from "./figures.js";

const TYPING_PAUSE_MS = 250;

export const DAY_FIELD = { type: "date", min: "1900-01-01", max: "2999-12-31" };

/** Buttons of which one is pressed. `options` are `[value, text]` pairs. */
export function switcher(label, options, chosen, onChoose) {
  const buttons = options.map(([value, text]) => {
    const each = button(text, () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === each);
      onChoose(value);
    });
    each.setAttribute("aria-pressed", value === chosen);
    each.dataset.key = `${label}-${value}`;
    return each;
  });
  const group = h("div.switch", { role: "group", "aria-label": label }, buttons);
  return h("div.field", h("span", { "aria-hidden": "true" }, label), group);
}

export function select(label, options, chosen, onChoose) {
  const choices = options.map(([value, text]) => h("option", { selected: value === chosen }, text));
  const onchange = (event) => onChoose(options[event.target.selectedIndex][0]);
  const menu = h("select", { onchange, "aria-label": label, "data-key": label }, choices);
  return h("label.field", h("span", label), menu);
}

/**
 * A field that applies as it is typed in. What is not yet a value, such as half a date, counts as
 * empty. `onType(value, { replace })` is told to make one step for Back of each visit to the field.
 */
export function typed(label, attributes, onType) {
  let timer;
  let replace = false;
  function apply() {
    if (field.isConnected) onType(field.validity.valid ? field.value.trim() : "", { replace });
    replace = true;
  }
  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_PAUSE_MS);
  }
  const field = h("input", { ...attributes, oninput, onfocus: () => (replace = false) });
  return h("label.field", h("span", label), field);
}

/** `update` keeps the buttons in place, so that the keyboard's focus stays on them. */
export function pager(size, onMove) {
  let offset = 0;
  let total = 0;
  const lastPage = () => Math.max(0, Math.ceil(total / size) - 1) * size;
  const targets = {
    First: () => 0,
    Previous: () => Math.max(0, offset - size),
    Next: () => Math.min(lastPage(), offset + size),
    Last: lastPage,
  };
  const moves = Object.entries(targets).map(([text, target]) => ({
    target,
    control: button(text, () => target() !== offset && onMove(target())),
  }));
  const place = h("span.note", { role: "status" });
  const element = h(
    "div.pager",
    { hidden: true },
    place,
    moves.map(({ control }) => control),
  );

  function update(newOffset, newTotal) {
    [offset, total] = [newOffset, newTotal];
    const end = Math.min(total, offset + size);
    place.textContent = `${count(offset + 1)}–${count(end)} of ${count(total)}`;
    for (const { control, target } of moves)
      control.setAttribute("aria-disabled", target() === offset);
    element.hidden = total <= size;
  }

  return { element, update };
}
