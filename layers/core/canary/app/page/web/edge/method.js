import { card, disclosure, facts, h, note, part } from "../parts/dom.js";
import { count, share } from "../parts/figures.js";
import { capital, reasonCounts, sessions, spaced, symbolText } from "../parts/words.js";

export function methodCard({ review, listsTrades }) {
  const { coverage, method } = review;
  const scored = Object.entries(coverage.scored_by_horizon).map(([horizon, times]) => {
    const money = coverage.notional_coverage_pct_by_horizon[horizon];
    return [
      `Scored after ${sessions(Number(horizon))}`,
      count(times),
      money !== null && ` (${share(money)} of the money)`,
    ];
  });
  const reasons = reasonCounts(coverage.reason_counts);
  const texts = Object.entries(method).filter(([, text]) => typeof text === "string");
  return card(
    "Coverage and method",
    listsTrades &&
      h(
        "div.columns",
        part(
          "Changes",
          facts(
            ["In the period", count(coverage.trade_changes)],
            ["In stocks and ETFs", count(coverage.eligible_changes)],
            ...scored,
            ["Movements booked by the broker", count(coverage.booked_movements)],
          ),
        ),
        reasons.length > 0 && part("Not scored at some horizon", facts(...reasons)),
      ),
    unbalanced(coverage),
    disclosure("Definitions", () =>
      h(
        "dl.terms",
        texts.map(([name, text]) => h("div", h("dt", capital(spaced(name))), h("dd", text))),
      ),
    ),
    note(
      "This review describes the past. It claims no cause, makes no forecast and is not advice.",
    ),
    h("p.note.breaks", `Fingerprint ${review.fingerprint}`),
  );
}

function unbalanced({ unbalanced: rows, unbalanced_count }) {
  if (!rows.length) return null;
  return part(
    `Trades and positions that disagree (${count(unbalanced_count)})`,
    h(
      "ul",
      rows.map(({ symbol, message }) => h("li", h("b", `${symbolText(symbol)}: `), message)),
    ),
  );
}
