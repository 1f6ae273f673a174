// Where the reader is within a view: how far down, and what is open. It is kept with the entry of
// the browser's history, so that a reload and Back return there.

const SCROLL_PAUSE_MS = 150;
const cards = () => [...document.querySelectorAll("main .card")];

export function keptPlace(name) {
  return history.state?.[name];
}

export function keepPlace(name, value) {
  history.replaceState({ ...history.state, [name]: value }, "");
}

/** By a card, and not in pixels from the top, since a part above it may arrive later. */
export function keepScroll() {
  if (document.querySelector("main[aria-busy]")) return;
  const boxes = cards().map((card) => card.getBoundingClientRect());
  const at = boxes.findIndex((box) => box.bottom > 0);
  keepPlace("scroll", scrollY > 0 && at >= 0 ? [at, boxes[at].top] : null);
}

export function watchScroll() {
  let timer;
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(keepScroll, SCROLL_PAUSE_MS);
  });
  // A click may lead away before the pause is over.
  addEventListener("click", keepScroll, { capture: true });
}

export function scrollBack([at, top]) {
  const card = cards()[at];
  if (card) scrollBy(0, card.getBoundingClientRect().top - top);
}
