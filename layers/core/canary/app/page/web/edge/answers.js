// The decisions' answer and the options', which are never added to each other or to the account's.

import { switcher } from "../parts/controls.js";
import { facts, h, note, sentence } from "../parts/dom.js";
import { count, knownPart, lead, sumOrPart } from "../parts/figures.js";
import { meter, moneyMeter } from "../parts/meter.js";
import { groupText, sessions } from "../parts/words.js";
import { go } from "../route.js";
import { cyclesTotal, openSummary, openTotal, realizedSummary, whyUnproved } from "./options.js";

const HORIZON_CHOICE = {
  longest_adequately_covered: "the longest with enough scored",
  best_available: "the one with the most scored",
  explicit_override: "as chosen",
};
const HORIZONS = [
  [null, "Auto"],
  ["1", "1"],
  ["5", "5"],
  ["20", "20"],
];

export function answers(edge) {
  return h(
    "div.answers",
    answer("Decisions", "Stock trades, by the price afterwards", decisions(edge)),
    answer("Options", "As the broker booked them", options(edge)),
  );
}

function answer(title, question, content) {
  return h(
    "section.card.answer",
    { "aria-label": title },
    h("div.title", h("h2", title), note(question)),
    content,
  );
}

export function headlineGroup({ patterns, review_action, review_direction }) {
  return patterns.find(
    ({ action, direction }) => action === review_action && direction === review_direction,
  );
}

/** Over all of its group's decisions. A weak one is not printed large. */
export function headlineFigure({ review, currency }) {
  if (review.headline_total_base === null || review.headline_is_weak) return null;
  const figure = lead(review.headline_total_base, currency);
  figure.append(" ", h("small", `on ${groupText(headlineGroup(review)).toLowerCase()}`));
  return figure;
}

function decisions(edge) {
  const { review } = edge;
  const chosen = review.horizon_selection;
  const headline = h("p.headline", sentence(review.headline_sentence));
  const own = review.by_account.map(({ label, headline_sentence }) =>
    h("p", h("b", `${label} `), sentence(headline_sentence)),
  );
  if (!chosen.eligible_changes) return [headline, own];
  const horizon = review.automatic_horizon ? null : String(review.horizon_sessions);
  return [
    headlineFigure(edge),
    headline,
    own,
    meter(
      "Stock decisions scored",
      chosen.coverage_pct,
      `${count(chosen.scored_changes)} of ${count(chosen.eligible_changes)}`,
    ),
    moneyMeter("Traded money scored", chosen.notional_coverage_pct),
    h(
      "div.heading",
      switcher("Horizon, in sessions", HORIZONS, horizon, (asked) => go({ horizon: asked })),
      note(
        `Horizon: ${sessions(review.horizon_sessions)}, ${HORIZON_CHOICE[chosen.reason]}. `,
        review.review_note,
      ),
    ),
  ];
}

function options(edge) {
  const { review, currency } = edge;
  const { realized, open, cycles } = review.options;
  const unproved = whyUnproved(edge);
  const scope = (name, { known_pnl_base: known, total_count }, total, summary) => {
    const isNone = total === 0 && !total_count;
    const figure = lead(isNone ? null : total, currency, isNone ? "None" : "Unknown");
    figure.append(" ", h("small", name));
    return h(
      "div.scope",
      figure,
      total === null && known !== null && knownPart(known),
      note(summary),
    );
  };
  return [
    scope(
      "realized",
      realized,
      unproved ? null : realized.total_base,
      realizedSummary(realized, unproved),
    ),
    scope("open", open, openTotal(open), openSummary(open, review.sentences)),
    cycles.completed_count > 0 &&
      h(
        "div.scope",
        facts(["Completed positions", sumOrPart(cyclesTotal(cycles), cycles.known_pnl_base)]),
        note(`${count(cycles.completed_count)} from flat to flat, already in realized.`),
      ),
    note("Account, decisions and options answer different questions, and are never added."),
  ];
}
