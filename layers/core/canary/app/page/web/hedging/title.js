import { h, note } from "../parts/dom.js";
import { link } from "../route.js";

/** A setting's label may break after a comma, and not in a number. */
export function labelText(label) {
  return label.split(/(?<=,)/).map((words, at) => [at > 0 && h("wbr"), words]);
}

/** `back` is the text of the way up, and the changes to the address that lead there. */
export function titled(title, about, back) {
  return h(
    "div",
    back && h("a.back", { href: link(back[1]) }, back[0]),
    h("h1.breaks", { tabindex: -1 }, title),
    note(about),
  );
}

let awaited = null;

/** After the page's next drawing, the element that is marked with this key comes into view. */
export function goTo(key) {
  awaited = key;
}

export function marked(key, element) {
  // Only one that is drawn after `goTo`: the link that was just clicked has the same key.
  if (awaited !== key) return element;
  const arrival = new MutationObserver(() => {
    if (awaited === key && !element.isConnected) return;
    arrival.disconnect();
    if (awaited !== key) return;
    awaited = null;
    element.focus({ preventScroll: true });
    element.scrollIntoView({ block: "center" });
  });
  arrival.observe(document.body, { childList: true, subtree: true });
  return element;
}

/** A link to a window, to which the way back from it leads. `list` tells two tables apart. */
export function windowLink(list, strategy, start) {
  const key = [list, strategy, start].join();
  const onclick = () => goTo(key);
  return marked(key, h("a.figure", { href: link({ strategy, start }), onclick }, start));
}
