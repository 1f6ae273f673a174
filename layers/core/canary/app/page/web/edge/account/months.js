// The grid of months by years. Each opens as a period of its own.

import { card, h, note, sentence } from "../../parts/dom.js";
import { fixed, gainOrUnknown, gainPercent, signed, signedPercent } from "../../parts/figures.js";
import { column, table } from "../../parts/table.js";
import { basisText, monthText, reasonText } from "../../parts/words.js";
import { saved } from "../../saved.js";
import { periodLink } from "../heading.js";

const MONTHS = Array.from({ length: 12 }, (_, at) => String(at + 1).padStart(2, "0"));
const DEEPEST_TINT_PCT = 26;
/** A cell has room for six digits. `[largest result, places, unit, the unit's name]` */
const SCALES = [
  [1e3, 2, 1, ""],
  [1e6, 0, 1, ""],
  [1e9, 0, 1e3, "thousands of "],
  [Infinity, 0, 1e6, "millions of "],
];

export function monthsCard({ review, currency }, showChanges) {
  const { months, years, statements, index_basis } = review.calendar;
  if (!months.length && statements.length < 2) return withoutMonths(review);
  if (months.length + statements.length < 2) return null;
  const opener = openerFor(review, showChanges);
  const largest = Math.max(0, ...months.map((row) => Math.abs(row.profit_loss_base)));
  const [, places, unit, unitName] = SCALES.find(([limit]) => largest < limit);
  const write = (amount) => signed(amount / unit, places);
  const opens = saved ? "A month lists its changes." : "A month or a year opens its review.";
  const about = [
    `Result after flows, in ${unitName}${currency ?? "the base currency"}, and time-weighted return.`,
    index_basis && `SPY is ${basisText(index_basis)}.`,
    [...years, ...months].some((row) => row.partial) && "* marks one with only some of its days.",
    opens,
  ];
  return card(
    months.length ? "Months and years" : "Statements",
    months.length > 0 && [
      note(about.filter(Boolean).join(" ")),
      grid(review.calendar, write, opener),
    ],
    statements.length > 0 && [
      note("These statements have no daily equity, so they cannot be split into months."),
      statementTable(statements, opener),
    ],
  );
}

function withoutMonths({ requested_from, as_of, habits }) {
  if (requested_from.slice(0, 7) === as_of.slice(0, 7)) return null;
  const why = reasonText(habits ? "no_daily_equity" : "not_in_snapshot");
  return card("Months and years", note(`Unknown: ${why}.`));
}

/** A saved file holds no other review, so there a row lists its days' changes. */
function openerFor(review, showChanges) {
  return (row, classes, ...content) => {
    const title = detailsOf(row);
    const onclick = () => showChanges(row.from, row.to);
    if (saved) return h(`button${classes}`, { type: "button", title, onclick }, content);
    const isYear = /^\d{4}$/.test(row.period) && !row.partial;
    const period = isYear ? { year: row.period } : { start: row.from, end: row.to };
    return h(`a${classes}`, { href: periodLink(review, period), title }, content);
  };
}

function detailsOf(row) {
  const spy = row.index_pct === null ? "" : `, SPY ${signedPercent(row.index_pct)}`;
  const result = `${signed(row.profit_loss_base)} after flows of ${signed(row.flows_base)}`;
  return `${row.from} to ${row.to}: ${result}${spy}`;
}

function grid({ months, years }, write, opener) {
  const strongest = Math.max(...months.map((row) => Math.abs(row.time_weighted_pct))) || 1;
  const figures = ({ profit_loss_base: amount, time_weighted_pct: rate }) => [
    h("b", amount === null ? "unknown" : write(amount)),
    h("small", signedPercent(rate)),
  ];
  const named = (row, text) => h("span", text + (row.partial ? "*" : ""));

  function month(period) {
    const row = months.find((each) => each.period === period);
    if (!row) return h("span.cell.empty");
    const tone = row.profit_loss_base < 0 ? ".fell" : ".rose";
    const cell = opener(row, `.cell${tone}`, named(row, monthText(period, "short")), figures(row));
    const tint = (DEEPEST_TINT_PCT * Math.abs(row.time_weighted_pct)) / strongest;
    cell.style.setProperty("--tint", `${tint}%`);
    return cell;
  }

  function year(name) {
    const row = years.find((each) => each.period === name);
    const spy = row?.index_pct != null && h("small", `SPY ${signedPercent(row.index_pct)}`);
    return h(
      "div.year",
      { role: "group", "aria-label": name },
      row
        ? opener(row, ".cell.total", named(row, name), figures(row), spy)
        : h("span.cell.total", name),
      MONTHS.map((number) => month(`${name}-${number}`)),
    );
  }

  const names = new Set([...years, ...months].map(({ period }) => period.slice(0, 4)));
  return h("div.years", [...names].sort().reverse().map(year));
}

function statementTable(statements, opener) {
  const columns = [
    column("Days", (row) => opener(row, "", sentence(row.period)), ".wrap"),
    column("Flows", (row) => signed(row.flows_base), ".num.wide"),
    column("Closing equity", (row) => fixed(row.ending_equity_base), ".num.wide"),
    column("SPY", (row) => signedPercent(row.index_pct), ".num.wide"),
    column("Result", (row) => gainOrUnknown(row.profit_loss_base), ".num"),
    column("Time-weighted", (row) => gainPercent(row.time_weighted_pct), ".num.wrap"),
  ];
  return table("Statements", columns, [...statements].reverse());
}
