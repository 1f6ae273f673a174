// One change, with every input of its scores.

import { facts, h, later, note, part } from "../parts/dom.js";
import {
  NONE,
  count,
  exact,
  fixed,
  gain,
  gainPercent,
  inCurrency,
  moment,
  number,
  price,
} from "../parts/figures.js";
import { signed, signedNumber, signedPercent } from "../parts/figures.js";
import { column, table } from "../parts/table.js";
import { capital, reasonText, sessions, spaced } from "../parts/words.js";
import { changeChart } from "./prices.js";

const PRICE_CHECKS = {
  verified: "agree with the broker’s",
  unverified: "not checked",
  mismatch: "disagree with the broker’s",
};

export function calculation(edge, change) {
  const execution = part("Execution", executionFacts(edge, change));
  if (change.scores[0].reason === "unsupported_asset") {
    return h("div.columns", execution, note("Only stocks and ETFs are scored."));
  }
  const prices = later(() => changeChart(edge, change));
  return [
    h("div.columns.narrow-first", execution, part("Price", prices)),
    part(
      "Calculation",
      note("Impact = quantity × multiplier × (close − VWAP) × FX − costs"),
      h(
        "div.columns.three",
        change.scores.map((score) => horizon(edge, change, score)),
      ),
    ),
    marketContext(change.scores.filter((score) => !score.reason)),
  ];
}

function executionFacts({ currency }, change) {
  const { status, bucket, matched_executions, execution_count } = change.protection_context;
  const link = bucket
    ? spaced(bucket)
    : `${count(matched_executions)} of ${count(execution_count)} fills`;
  return facts(
    change.account && ["Account", change.account],
    ["Time", moment(change.executed_at)],
    ["Position before", number(change.position_before)],
    ["Quantity", signedNumber(change.delta_quantity)],
    ["Position after", number(change.position_after)],
    ["Fills", count(execution_count)],
    ["VWAP", inCurrency(price(change.execution_vwap), change.currency)],
    ["Multiplier", number(change.multiplier)],
    ["Traded", inCurrency(fixed(change.execution_notional_base), currency)],
    ["Costs", inCurrency(fixed(change.direct_costs_base), currency)],
    change.to_end_base != null && ["To the end, against not trading", gain(change.to_end_base)],
    [
      "Outside closes",
      PRICE_CHECKS[change.price_check] ?? `rescaled by ${number(change.price_factor)}`,
    ],
    status !== "unavailable" && ["Protection record", link],
  );
}

function horizon({ review, currency }, change, score) {
  const isChosen = score.sessions === review.horizon_sessions;
  const overlapping = score.overlapping_impact_base;
  return h(
    `div.horizon${isChosen ? ".chosen" : ""}`,
    h("h4", `After ${sessions(score.sessions)}`),
    facts(
      ["Day", score.horizon_day ?? NONE],
      ["Close", inCurrency(price(score.horizon_close), change.currency)],
      score.close_source && ["Source", score.close_source],
      ["FX", number(score.horizon_fx)],
      !score.reason && ["Notional", inCurrency(fixed(score.decision_notional_base), currency)],
      !score.reason && [
        "Impact",
        h("b", gain(score.decision_impact_base)),
        " (",
        gainPercent(score.decision_impact_pct),
        ")",
      ],
      score.reason && overlapping !== null && ["Ignoring later trades", gain(overlapping)],
    ),
    overlapping !== null && note(formula(change, score)),
    score.remark && h("p", score.remark),
    score.reason && h("p", h("b", "Not scored. "), `${capital(reasonText(score.reason))}.`),
  );
}

/** The API's own inputs and result, with every digit, so that they can be checked by hand. */
function formula(change, score) {
  const { delta_quantity: quantity, multiplier, execution_vwap: vwap } = change;
  const { horizon_close: close, horizon_fx: fx } = score;
  const costs = change.direct_costs_base;
  const result = signed(score.decision_impact_base ?? score.overlapping_impact_base);
  const factors = [
    `${quantity > 0 ? "+" : ""}${exact(quantity)}`,
    exact(multiplier),
    `(${exact(close)} − ${exact(vwap)})`,
    exact(fx),
  ];
  // An average price is kept to eight places, which a very large quantity can carry into the cents.
  const byHand = (quantity * multiplier * (close - vwap) * fx - costs).toFixed(8);
  const equals = signed(byHand) === result ? "=" : "≈";
  const less = costs < 0 ? `(${exact(costs, 2)})` : exact(costs, 2);
  return `${factors.join(" × ")} − ${less} ${equals}\u00a0${result}`;
}

function marketContext(scores) {
  if (!scores.length) return null;
  const keys = new Set(
    scores.flatMap((score) => [
      ...score.market_context.map(({ key }) => key),
      ...score.market_context_missing,
    ]),
  );
  const moveOf = (score, key) => score.market_context.find((move) => move.key === key);
  const nameOf = (key) =>
    scores.map((score) => moveOf(score, key)).find(Boolean)?.label ?? key.toUpperCase();
  const cell = (move) =>
    move ? moveText(move.change_pct, move.change_points) : h("span.faint", "no closes");
  const columns = [
    column("Benchmark", nameOf, ".wrap"),
    ...scores.map((score) =>
      column(sessions(score.sessions), (key) => cell(moveOf(score, key)), ".num.wrap"),
    ),
  ];
  return part("The market over the same days", table("Market context", columns, [...keys]));
}

export function moveText(percent, points) {
  return signedPercent(percent) + (points === null ? "" : ` (${signed(points)}\u00a0pts)`);
}
