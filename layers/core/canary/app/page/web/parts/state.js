// The six states, as Edge and Setup both show them.

import { h } from "./dom.js";
import { capital, labelOf } from "./words.js";

const STATES = {
  current: ["calm", "●"],
  backfilling: ["waiting", "◐"],
  degraded: ["caution", "▲"],
  insufficient_evidence: ["caution", "○"],
  action_required: ["caution", "◆"],
  unavailable: ["problem", "■"],
};

export const toneOf = (state) => STATES[state][0];
export const causeText = (reason) => capital(labelOf("causes", reason));

export function statePill(state) {
  const [tone, glyph] = STATES[state];
  const text = capital(labelOf("states", state));
  return h(`span.pill.${tone}`, h("i", { "aria-hidden": "true" }, glyph), text);
}
