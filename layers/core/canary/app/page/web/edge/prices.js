// Price charts: one decision with its horizons, or every decision in a symbol.

import { along, chart, dayAt, secondsOf, withGaps } from "../parts/chart.js";
import { fill, h, note } from "../parts/dom.js";
import { count, price, signedNumber } from "../parts/figures.js";
import { column, table } from "../parts/table.js";
import { capital, decisionText, sessions, symbolText } from "../parts/words.js";
import { movementText } from "./movements.js";

const PURCHASE = { shape: "up", tone: "ink", name: "Bought" };
const SALE = { shape: "down", tone: "mark", name: "Sold" };
const HORIZON = { shape: "dot", tone: "line", name: "Horizon close" };
const MOVEMENT = { shape: "square", tone: "mark", name: "Movement" };
const DAY = 86_400;
const [DAYS_BEFORE, DAYS_AFTER] = [21, 45];

export async function changeChart({ ask, askAnyDay, isInside }, change) {
  const traded = secondsOf(change.trading_day);
  const [start, end] = [-DAYS_BEFORE, DAYS_AFTER].map((days) => dayAt(traded + days * DAY));
  const { lines } = await (isInside(change.trading_day)
    ? ask("/prices", { change_id: change.id })
    : askAnyDay("/prices", { change_id: change.id, start, end }));
  const [line] = lines;
  if (!line?.days.length) return note("There are no daily closes for this contract.");
  const own = line.marks.find((mark) => mark.change_id === change.id);
  const marks = own ? [decisionMark(own), ...own.horizons.map(horizonMark)] : [];
  const isNear = (day) => day >= start && day <= end;
  const key = [change.delta_quantity > 0 ? PURCHASE : SALE, HORIZON];
  return [
    priceChart(line, marks, isNear, { key, restOn: own?.price == null ? null : own.day }),
    !own &&
      note("This contract has too many decisions to mark them all, and this one is left out."),
    own?.price != null &&
      price(own.price) !== price(change.execution_vwap) &&
      note("The chart is on the basis of the contract’s latest decision, as after a split."),
  ];
}

/** Every decision in some symbols, and those of the `movements` that have a price. */
export async function symbolCharts({ ask, calculationOf }, symbols, movements = []) {
  const answers = await Promise.all(symbols.map((symbol) => ask("/prices", { symbol })));
  const lines = answers.flatMap((answer) => answer.lines);
  if (!lines.length) return note("There are no daily closes or trades to draw.");
  const picked = h("div.stack");
  function pick(marks) {
    const columns = [column("Date", (mark) => mark.day), column("Decision", decisionText)];
    const open = (mark) => calculationOf(mark.change_id);
    fill(picked, marks.length > 0 && table("Decisions of the day", columns, marks, { open }));
    if (marks.length === 1) picked.querySelector('[aria-expanded="false"]')?.click();
  }
  return [
    lines.map((line) => h("div.stack.prices", symbolChart(line, movements, pick))),
    lines.some((line) => line.marks.length) && note("Pick a trade for its calculation."),
    picked,
  ];
}

function symbolChart(line, movements, onPick) {
  const own = movements.filter(({ symbol }) => symbol === line.symbol);
  const closes = new Map(line.days.map((day, at) => [day, line.closes[at]]));
  // On the line, since a movement's own price may be on another basis than the chart's.
  const moved = own
    .filter(({ date }) => closes.has(date))
    .map((row) => movementMark(row, closes.get(row.date)));
  const marked = `The ${count(line.marks.length)} largest of ${count(line.mark_count)} decisions are marked.`;
  return [
    priceChart(line, [...line.marks.map(decisionMark), ...moved], () => true, {
      key: [...(line.marks.length ? [PURCHASE, SALE] : []), ...(moved.length ? [MOVEMENT] : [])],
      height: 260,
      onPick: (day) => onPick(line.marks.filter((mark) => mark.day === day)),
    }),
    !line.days.length &&
      note("There are no daily closes for this contract, so only its trades are drawn."),
    line.mark_count > line.marks.length && note(marked),
  ];
}

function movementMark(row, value) {
  const text = `${movementText(row)}, ${signedNumber(row.quantity)}`;
  return { ...MOVEMENT, day: row.date, value, text, tag: signedNumber(row.quantity) };
}

function decisionMark(mark) {
  const text = `${capital(decisionText(mark))} at ${price(mark.price)}`;
  return { ...(mark.is_purchase ? PURCHASE : SALE), day: mark.day, value: mark.price, text };
}

function horizonMark(mark) {
  return {
    ...HORIZON,
    day: mark.day,
    value: mark.price,
    tag: `+${mark.sessions}`,
    text: `After ${sessions(mark.sessions)}`,
  };
}

function priceChart(line, allMarks, isShown, options) {
  const marks = allMarks.filter((mark) => mark.value !== null);
  const closes = new Map([...withGaps(line.days, line.closes)].filter(([day]) => isShown(day)));
  const days = [...new Set([...closes.keys(), ...marks.map((mark) => mark.day)])].sort();
  if (!days.length) return note("There are no prices to draw for these days.");
  const name = line.currency ? `Close, ${line.currency}` : "Close";
  return chart({
    label: `Daily closes of ${symbolText(line.symbol)}, with decisions marked`,
    days,
    lines: [{ name, values: along(days, closes), tone: "line" }],
    marks,
    format: price,
    ...options,
  });
}
