import { facts, h } from "./dom.js";
import { share } from "./figures.js";

export function meter(name, percent, text) {
  const filled = h("i");
  filled.style.width = `${percent ?? 0}%`;
  return h("div.meter", facts([name, text]), percent !== null && h("div.track", filled));
}

export function moneyMeter(name, percent) {
  return meter(name, percent, percent === null ? "unknown" : share(percent));
}
