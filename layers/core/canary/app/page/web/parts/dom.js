// Elements are only ever built here, from text nodes. No string is parsed as markup.

import { keepPlace, keptPlace } from "../place.js";

/** `h("p.note", { title }, "text", child)`. Children that are null or false are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false)
      element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(
    ...children.flat(Infinity).filter((each) => each != null && each !== false),
  );
  return element;
}

export function button(text, onclick, classes = "") {
  return h(`button${classes}`, { type: "button", onclick }, text);
}

/** One of Canary's own messages, in which a command stands between backticks. */
export function prose(text) {
  return text
    .split(/`((?:canary|--)[^`]*)`/)
    .map((part, at) => (at % 2 ? h("code", part) : unbrokenDates(part)));
}

/** A sentence about figures, with the minus sign that the tables have. */
export function sentence(text) {
  return text && prose(text.replace(/(?<=^|[ (])-(?=\d)/g, "−"));
}

/** A line would otherwise break at a date's hyphens. */
export function unbrokenDates(text) {
  if (typeof text !== "string") return text;
  return text
    .split(/(\d{4}-\d\d-\d\d)/)
    .map((part, at) => (at % 2 ? h("span.figure", part) : part));
}

export function note(...text) {
  return h("p.note", text.map(unbrokenDates));
}

export function card(title, ...content) {
  return h("section.card", h("h2", title), content);
}

export function part(title, ...content) {
  return h("div.part", h("h3", title), content);
}

/** `[name, value]` pairs. Entries that are not pairs are left out. */
export function facts(...pairs) {
  const rows = pairs.filter(Array.isArray);
  return h(
    "dl.facts",
    rows.map(([name, ...value]) => h("div", h("dt", name), h("dd", value))),
  );
}

/** Its content is built when it is first opened. With a `name`, it stays as it was left. */
export function disclosure(summary, content, { name, isOpen = false } = {}) {
  const details = h("details", h("summary", summary));
  function build() {
    if (details.open && details.children.length === 1) details.append(h("div.stack", content()));
  }
  details.addEventListener("toggle", build);
  if (name) details.firstChild.addEventListener("click", () => keepPlace(name, !details.open));
  details.open = (name && keptPlace(name)) ?? isOpen;
  build();
  return details;
}

export function warnings(texts) {
  return (
    texts.length > 0 &&
    h(
      "ul.notice",
      texts.map((text) => h("li", prose(text))),
    )
  );
}

export function failure(error, retry) {
  return h(
    "p.notice.problem",
    { role: "alert" },
    prose(error.message),
    " ",
    error.isOutdated ? button("Reload", () => location.reload()) : button("Try again", retry),
  );
}

const loading = new Set();

/** Waits for every slot, and for those that they hold in turn. */
export async function slotsFilled() {
  while (loading.size) await Promise.all(loading);
}

/** A place that `load` fills. Of several loads, only the last one asked for is shown. */
export function slot(classes = "") {
  const element = h(`div.stack${classes}`);
  let latest = 0;
  async function load(produce) {
    const turn = ++latest;
    element.setAttribute("aria-busy", "true");
    if (!element.firstChild) fill(element, h("p.loading", "Loading…"));
    const coming = produce().catch((error) => failure(error, () => load(produce)));
    loading.add(coming);
    const content = await coming;
    loading.delete(coming);
    if (turn === latest) fill(element, content).removeAttribute("aria-busy");
  }
  /** For a reload that nobody asked for: nothing is dimmed, and what is the same stays. */
  async function refresh(produce) {
    const turn = latest;
    const content = await produce().catch((error) => failure(error, () => load(produce)));
    if (turn === latest && content.textContent !== element.textContent) fill(element, content);
  }
  return { element, load, refresh };
}

export function later(produce, classes) {
  const { element, load } = slot(classes);
  load(produce);
  return element;
}
