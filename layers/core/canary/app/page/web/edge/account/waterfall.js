// From opening to closing equity, as a table whose bars each begin where the last one ended.

import { h, note, part, unbrokenDates } from "../../parts/dom.js";
import { fixed, gain, signed } from "../../parts/figures.js";
import { column, table } from "../../parts/table.js";
import {
  cashSources,
  isCent,
  positionSources,
  unvaluedPositions,
  whyAbsent,
  whyUnvalued,
} from "./sources.js";

const NAMED_POSITIONS = 6;
const UNEXPLAINED = { name: LABELS.lines.unexplained, kind: "plain" };

export function waterfall(review) {
  const result = review.attribution;
  const rows = placed(stepsOf(review));
  const hasBars = rows.some(({ from, to }) => from !== to);
  const columns = [
    column("Line", name, ".wrap.step"),
    ...(hasBars ? [column(h("span.unseen", "Drawn"), barOn(rows), ".span")] : []),
    column("Amount", amount, ".num"),
  ];
  const isHidden = result.unexplained_base !== null && result.unvalued_count > 0;
  return part(
    "From opening to closing equity",
    table("From opening to closing equity", columns, rows),
    isHidden && note("What is unknown stays inside Not explained."),
    isCent(result.commissions_base) &&
      note(`Commissions of ${signed(result.commissions_base)} are inside these lines.`),
    isCent(result.sales_tax_base) &&
      note(`Sales tax of ${signed(result.sales_tax_base)} is inside the fees.`),
  );
}

function stepsOf(review) {
  const result = review.attribution;
  const equity = (day, amount) => {
    const why = whyUnvalued(result, "equity");
    return { name: `Equity on ${day}`, amount, why, kind: "level" };
  };
  const flows = { amount: result.external_flows_base, why: whyUnvalued(result, "flows") };
  const isShown = ({ amount }) => amount === null || isCent(amount);
  return [
    equity(result.period_from, result.starting_equity_base),
    ...[{ name: "Net flows", ...flows, kind: "plain" }].filter(isShown),
    ...[...positions(result, positionSources(review)), ...cashSources(review)].filter(isShown),
    { ...UNEXPLAINED, amount: result.unexplained_base, why: whyAbsent(result, "unexplained") },
    equity(result.period_to, result.ending_equity_base),
  ];
}

function positions(result, all) {
  const total = result.positions_base;
  const why = unvaluedPositions(result) || null;
  if (total === null) return [{ name: LABELS.lines.positions, amount: null, why }];
  const named = all.length > NAMED_POSITIONS + 1 ? all.slice(0, NAMED_POSITIONS) : all;
  const rest = named.reduce((left, { amount }) => left - amount, total);
  const unvalued = why ? [{ name: "Positions not valued", amount: null, why }] : [];
  return [...unvalued, ...named, { name: "Other positions", amount: rest }];
}

/** Without the result the steps lead nowhere, so they are drawn from zero and equity is not. */
function placed(steps) {
  const hasResult = steps.at(-2).amount !== null;
  let level = hasResult ? steps[0].amount : 0;
  return steps.map((step) => {
    if (step.amount === null || (step.kind === "level" && !hasResult)) return step;
    const from = level;
    if (step.kind !== "level") level += step.amount;
    return { ...step, from, to: level };
  });
}

function barOn(rows) {
  const levels = rows.flatMap(({ from, to }) => (from === undefined ? [] : [from, to]));
  const [least, most] = [Math.min(...levels), Math.max(...levels)];
  // Steps that are small beside the equity would vanish on a scale that begins at zero.
  const start = least > 0 ? Math.max(0, least - (most - least) / 4) : least;
  const end = rows[0].from === undefined ? most : Math.max(0, most);
  const percentOf = (value) => (100 * (value - start)) / (end - start);
  return ({ kind, from, to, amount }) => {
    if (from === undefined || !isCent(amount)) return null;
    const tone = kind ?? (amount < 0 ? "loss" : "gain");
    const bar = h(`i.${tone}${kind === "level" && start > 0 ? ".cut" : ""}`);
    const ends = [kind === "level" ? Math.max(0, start) : from, to].map(percentOf);
    bar.style.left = `min(${Math.min(...ends)}%, 100% - 2px)`;
    bar.style.width = `${Math.abs(ends[1] - ends[0])}%`;
    return h("div.steps", bar);
  };
}

function name({ name, kind, amount, why }) {
  const text = unbrokenDates(name);
  return [
    kind === "level" ? h("b", text) : text,
    amount === null && h("small.under", unbrokenDates(why ?? "not in the statements")),
  ];
}

function amount({ kind, amount }) {
  if (amount === null) return h("span.faint", "unknown");
  if (kind === "level") return h("b", fixed(amount));
  return kind === "plain" ? signed(amount) : gain(amount);
}
