// What the isolated decisions do not show.

import { switcher } from "../parts/controls.js";
import { card, facts, fill, h, note, part } from "../parts/dom.js";
import { count, fixed, gain, orUnknown, share, sumOrPart } from "../parts/figures.js";
import { column, inPages, table, twoLines } from "../parts/table.js";
import {
  capital,
  groupText,
  missingText,
  reasonText,
  rowName,
  sessions,
  symbolName,
} from "../parts/words.js";
import { decisionColumns } from "./findings.js";
import { symbolCharts } from "./prices.js";

const ROWS = 10;

export function leftOutCard(edge) {
  const { overlapping, realized_stocks } = edge.review;
  const hasDecisions = overlapping.eligible_changes > 0;
  return card(
    "What the scores leave out",
    hasDecisions
      ? unscored(edge)
      : note("No decision in these days is known to be in a stock or ETF."),
    h("div.columns.narrow-last", hasDecisions && overlap(edge), realizedStocks(realized_stocks)),
  );
}

function unscored(edge) {
  const { largest_unscored, horizon_sessions } = edge.review;
  const title = `Largest decisions without a score after ${sessions(horizon_sessions)}`;
  if (!largest_unscored.length) return part(title, note("Every stock decision is scored."));
  const reason = (row) => capital(reasonText(row.reason));
  const columns = [
    ...decisionColumns(edge),
    column("Why", reason, ".wide"),
    column("Ignoring later trades", (row) => gain(row.overlapping_impact_base), ".num.wide"),
    column(
      "Traded",
      (row) => [orUnknown(fixed, row.execution_notional_base), h("small.under.phone", reason(row))],
      ".num",
    ),
  ];
  const open = (row) => edge.calculationOf(row.change_id);
  return part(title, table("Largest unscored decisions", columns, largest_unscored, { open }));
}

/** One column for each horizon, holding a total above its count and median. */
export function horizonColumns(horizons) {
  const cell = ({ total_base, sample_count, median_base }) => {
    if (!sample_count) return twoLines(gain(null), "none scored");
    const median = h("span.clause", "median ", gain(median_base));
    return twoLines(gain(total_base), [h("span.clause", `${count(sample_count)} scored`), median]);
  };
  return horizons.map((each, at) =>
    column(sessions(each.sessions), (row) => cell(row.horizons[at]), ".num"),
  );
}

function overlap(edge) {
  const view = edge.review.overlapping;
  const lists = {
    Group: view.by_action.map((row) => ({ ...row, name: groupText(row) })),
    Symbol: view.by_symbol.map((row) => ({ ...row, name: symbolName(row.symbol) })),
  };
  const place = h("div.stack");
  function show(by) {
    const columns = [column(by, (row) => row.name, ".wrap"), ...horizonColumns(view.horizons)];
    const covered = ({ notional_coverage_pct: pct }) =>
      pct !== null && `${share(pct)} of the money`;
    const open = by === "Symbol" && ((row) => row.symbol && symbolCharts(edge, [row.symbol]));
    const footer = (each) => {
      const at = columns.indexOf(each) - 1;
      if (at < 0) return "All";
      return [each.cell(view), h("small.under", covered(view.horizons[at]))];
    };
    const draw = (rows) => table("Overlapping view", columns, rows, { open, footer });
    fill(place, inPages(ROWS, lists[by], draw), by === "Symbol" && cutNote(view));
  }
  show("Group");
  const by = switcher(
    "By",
    [
      ["Group", "Group"],
      ["Symbol", "Symbol"],
    ],
    "Group",
    show,
  );
  return part("Overlapping view", h("div.heading.inline", note(view.label), by), place);
}

function cutNote({ truncated, by_symbol, symbol_count }) {
  return (
    truncated &&
    note(`The ${count(by_symbol.length)} largest of ${count(symbol_count)} symbols are listed.`)
  );
}

function realizedStocks(stocks) {
  const missing = (row) =>
    row.missing_evidence.length > 0 && `Missing ${missingText(row.missing_evidence)}`;
  const result = (row) => [
    sumOrPart(row.pnl_status === "complete" ? row.realized_pnl_base : null, row.realized_pnl_base),
    missing(row) && h("small.under", missing(row)),
  ];
  const columns = [
    column("Symbol", rowName, ".wrap"),
    column("Fills", (row) => count(row.execution_count), ".num"),
    column("Realized", result, ".num"),
  ];
  return part(
    "Realized stock P/L",
    note(stocks.label),
    facts(["All symbols", h("b", sumOrPart(stocks.total_base, stocks.known_pnl_base))]),
    missing(stocks) && note(`${missing(stocks)}.`),
    stocks.by_symbol.length > 0 &&
      inPages(ROWS, stocks.by_symbol, (rows) => table("Realized stock P/L", columns, rows)),
    cutNote(stocks),
  );
}
