// Written options, with their curve beside simply holding the shares that they commit.

import { chart } from "../../parts/chart.js";
import { card, disclosure, h, later, note, part } from "../../parts/dom.js";
import { count, gain, signed } from "../../parts/figures.js";
import { column, inPages, table } from "../../parts/table.js";
import { symbolText } from "../../parts/words.js";
import { ROWS, ordersIn, titled } from "./lists.js";

const MAX_DAYS = 5000;

export function writtenCard(edge) {
  const { written_options: written, sentences } = edge.review;
  if (!written.rows.length) return null;
  const entry = (row) => {
    const at = written.rows.indexOf(row);
    return disclosure(titled(sentences.written_options[at]), () => detail(edge, row), {
      name: `written ${row.symbol} ${row.account}`,
      isOpen: at === 0 && row.holding !== null,
    });
  };
  return card(
    "Written options, beside holding the shares",
    note(
      "Holding means the shares held and those that the short puts would deliver, with nothing ",
      "written. Both sides leave out dividends and interest.",
    ),
    inPages(ROWS, written.rows, (rows) => h("div.entries", rows.map(entry))),
    written.symbol_count > written.rows.length &&
      note(
        `The ${count(written.rows.length)} largest of ${count(written.symbol_count)} are listed.`,
      ),
  );
}

function detail(edge, row) {
  const { requested_from, as_of } = edge.review;
  const orders = () => ordersIn(edge, row, { date_start: requested_from, date_end: as_of });
  const pictures = [
    row.holding !== null && later(() => curve(edge, row)),
    row.cycles.length > 0 && cycles(edge, row),
  ].filter(Boolean);
  if (!pictures.length) return orders();
  return [pictures, disclosure("Its orders and deliveries", orders)];
}

async function daysOf(edge, symbol, offset = 0) {
  const query = { kind: "wheel_days", symbol, offset, limit: MAX_DAYS };
  const { rows, total_count } = await edge.ask("/habits", query);
  const next = offset + MAX_DAYS;
  return next < total_count ? [...rows, ...(await daysOf(edge, symbol, next))] : rows;
}

async function curve(edge, { symbol, account, currency }) {
  const rows = (await daysOf(edge, symbol)).filter((row) => row.account === account);
  if (rows.length < 2) return note("There are no daily closes to draw.");
  const line = (name, figure, more) => ({ name, values: rows.map((row) => row[figure]), ...more });
  return part(
    `Since the period’s opening${currency ? `, in ${currency}` : ""}`,
    chart({
      label: `Options written on ${symbolText(symbol)}, beside holding the shares`,
      days: rows.map(({ day }) => day),
      lines: [
        line("Shares and premium", "result", { tone: "line" }),
        line("Holding", "holding", { tone: "mark", dashed: true }),
      ],
      span: [0],
      format: signed,
      height: 220,
    }),
    note("Premium counts when it is paid. Unlike the result, the curve values no open option."),
  );
}

function cycles(edge, row) {
  const columns = [
    column("First put", (cycle) => cycle.opened_on),
    column("Called away", (cycle) => cycle.closed_on ?? h("span.faint", "still open")),
    column("Puts", (cycle) => count(cycle.put_count), ".num.wide"),
    column("Calls", (cycle) => count(cycle.call_count), ".num.wide"),
    column("Premium", (cycle) => gain(cycle.premium), ".num.wide"),
    column("Result", (cycle) => gain(cycle.result), ".num"),
  ];
  const open = ({ opened_on, closed_on }) =>
    ordersIn(edge, row, { date_start: opened_on, date_end: closed_on ?? edge.review.as_of });
  return part(
    "Cycles",
    inPages(ROWS, [...row.cycles].reverse(), (rows) => table("Cycles", columns, rows, { open })),
    row.cycle_count > row.cycles.length &&
      note(`The latest ${count(row.cycles.length)} of ${count(row.cycle_count)} are listed.`),
  );
}
