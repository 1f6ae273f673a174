// The account by symbol. A row opens into its chart, movements and contracts.

import { typed } from "../../parts/controls.js";
import { card, facts, fill, h, note, part } from "../../parts/dom.js";
import { count, fixed, gain, number, price, share, signedNumber } from "../../parts/figures.js";
import { knownPart, sumOrPart } from "../../parts/figures.js";
import { column, inPages, paged, table } from "../../parts/table.js";
import { capital, reasonText, missingText, rowName, symbolName } from "../../parts/words.js";
import { keepInAddress, route } from "../../route.js";
import { movementsPart } from "../movements.js";
import { symbolCharts } from "../prices.js";
import { lackList } from "./sources.js";

const ROWS = 10;
const LARGEST = 5;
const MAX_CHARTS = 3;
const MAX_MARKED_MOVEMENTS = 200;

export function symbolsCard(edge) {
  const { attribution, against_not_trading: trading, open_stocks: open } = edge.review;
  const below = [
    trading.total_base !== null && trading.largest.length > 0 && largest(edge),
    open.by_symbol.length > 0 && openStocks(open, edge.review.sentences.open_stocks_day),
  ].filter(Boolean);
  const { unavailable, unavailable_count, covered_pct } = trading;
  const covered = covered_pct === null ? "" : ` covers ${share(covered_pct)} of the money, and`;
  return card(
    "By symbol",
    note("Options stand under their underlying. A result includes commissions, not dividends."),
    searchable(attribution.symbol_count > ROWS, (prefix) => symbols(edge, prefix)),
    attribution.by_symbol.some((row) => !row.complete) &&
      note("A symbol whose result is unknown opens into the contract that lacks a value, and why."),
    note(trading.label, whyNoCurrency(attribution)),
    unavailable_count > 0 &&
      note(
        `That column${covered} leaves out `,
        `${lackList(unavailable, unavailable_count, (row) => row.symbol)}.`,
      ),
    below.length > 0 && h(below.length > 1 ? "div.columns" : "div.stack", below),
  );
}

function whyNoCurrency({ source, by_symbol }) {
  if (!by_symbol.some((row) => row.total_base !== null && row.currency_base === null)) return null;
  return source === "broker_summary"
    ? " The broker’s summary gives no currency part."
    : " A currency part is unknown where the statements lack a closing rate.";
}

function searchable(isLong, draw) {
  const value = isLong ? route().find?.slice(0, 128) : undefined;
  const place = h("div.stack", draw(value));
  function find(text, options) {
    keepInAddress({ find: text }, options);
    fill(place, draw(text));
  }
  const field = typed("Find", { type: "search", maxlength: 128, size: 12, value }, find);
  return [isLong && h("div.heading.inline", field), place];
}

const amount = (value) =>
  value ? gain(value) : h("span.faint", value === null ? "unknown" : fixed(value));
const total = ({ total_base, complete, known_base = total_base }) =>
  complete && total_base !== null
    ? amount(total_base)
    : [amount(null), known_base !== null && knownPart(known_base)];

function symbols(edge, prefix) {
  const { attribution, against_not_trading } = edge.review;
  const memo = (head, figure) => column(head, (row) => amount(row.result[figure]), ".num.wide");
  const isUsed = (figure) => attribution.by_symbol.some((row) => row[figure]);
  const columns = [
    column("Symbol", (row) => symbolName(row.symbol), ".wrap"),
    ...(isUsed("options_base")
      ? [memo("Shares", "shares_base"), memo("Options", "options_base")]
      : []),
    {
      ...column("Result", (row) => total(row.result), ".num"),
      all: total({
        total_base: attribution.positions_base,
        complete: attribution.by_symbol.every((row) => row.complete),
      }),
    },
    ...(isUsed("currency_base") ? [memo("Of which currency", "currency_base")] : []),
    ...(isUsed("dividends_base") ? [memo("Dividends", "dividends_base")] : []),
    {
      ...column("Against not trading", (row) => total(row.against_not_trading), ".num.wrap"),
      all: total({ ...against_not_trading, complete: true }),
    },
  ];
  const footer = (each) => (each === columns[0] ? "All symbols" : each.all);
  const open = (row) => detail(edge, row);
  async function page(offset, limit) {
    const found = await edge.ask("/symbols", { prefix, offset, limit });
    return { rows: found.symbols, total: found.total_count };
  }
  const draw = (rows) =>
    rows.length
      ? table("By symbol", columns, rows, { open, footer })
      : note("No symbol of this period begins like that.");
  return paged(ROWS, page, draw, `symbols ${prefix ?? ""}`);
}

async function detail(edge, row) {
  const { symbol, contracts } = row;
  const asked = { symbol, offset: 0, limit: MAX_MARKED_MOVEMENTS };
  const listing = symbol && (await edge.changes(asked));
  const shares = contracts.filter(({ asset_class }) => ["STK", "ETF"].includes(asset_class));
  const charted = [...new Set(shares.map((each) => each.symbol).filter(Boolean))];
  const charts = await symbolCharts(edge, charted.slice(0, MAX_CHARTS), listing?.movements);
  return [
    h(
      "div.columns.narrow-first",
      h("div.stack", figures(row)),
      charted.length > 0 && part("Price", charts),
    ),
    listing?.movement_count > 0 && movementsPart(edge, { symbol }),
    contractsPart(row),
  ];
}

function figures({ result, against_not_trading: effect }) {
  const line = (name, value) => value !== 0 && [name, amount(value)];
  const isSplit = effect.purchases_base !== null;
  return [
    part(
      "Result",
      facts(
        line("Shares", result.shares_base),
        result.shares_base !== 0 && line("of which currency", result.shares_currency_base),
        line("Options", result.options_base),
        result.options_base !== 0 && line("of which currency", result.options_currency_base),
        ["Total", h("b", total(result))],
        line("Commissions, included", result.commissions_base),
        line("Dividends, not included", result.dividends_base),
      ),
    ),
    part(
      "Against not trading",
      facts(
        isSplit ? line("Purchases", effect.purchases_base) : line("Shares", effect.shares_base),
        isSplit && line("Sales", effect.sales_base),
        isSplit && line("Deliveries", effect.deliveries_base),
        line("Options", effect.options_base),
        ["Total", h("b", total(effect))],
      ),
    ),
  ];
}

function contractsPart({ contracts, contract_count }) {
  const or = (value, reason) => (reason ? h("small", reasonText(reason)) : amount(value));
  const columns = [
    column("Contract", rowName, ".wrap"),
    column("Held at the start", (row) => number(row.opening_quantity), ".num.wide"),
    column("At the end", (row) => number(row.closing_quantity), ".num.wide"),
    column("Traded", (row) => fixed(row.traded_base), ".num.wide"),
    column("Result", (row) => or(row.result_base, row.result_reason), ".num.wrap"),
    column("Against not trading", (row) => or(row.effect_base, row.effect_reason), ".num.wrap"),
  ];
  return part(
    "Contracts",
    inPages(LARGEST, contracts, (rows) => table("Contracts", columns, rows)),
    contract_count > contracts.length &&
      note(`The ${count(contracts.length)} largest of ${count(contract_count)} are listed.`),
  );
}

function largest(edge) {
  const what = ({ kind, quantity, price: at }) =>
    `${capital(kind)}, ${signedNumber(quantity)}${at === null ? "" : ` at ${price(at)}`}`;
  const columns = [
    column("Date", (row) => row.day),
    column("Trade", (row) => [rowName(row), h("small.under", what(row))], ".wrap"),
    column("To the end", (row) => gain(row.to_end_base), ".num"),
  ];
  const open = ({ id, kind, symbol, day }) =>
    kind === "delivery"
      ? movementsPart(edge, { symbol, date_start: day, date_end: day })
      : edge.calculationOf(id);
  const title = "Largest trades, against not trading";
  const rows = edge.review.against_not_trading.largest;
  return part(
    title,
    note("Each one’s quantity at the last day’s price, with the cash that it moved."),
    inPages(LARGEST, rows, (shown) => table(title, columns, shown, { open })),
  );
}

function openStocks({ known_pnl_base, pnl_status, by_symbol }, day) {
  const name = (row) => (row.symbol_count > 1 ? `${count(row.symbol_count)} others` : rowName(row));
  const result = ({ open_pnl_base, pnl_status: status, missing_evidence: missing }) => [
    sumOrPart(status === "complete" ? open_pnl_base : null, open_pnl_base),
    missing.length > 0 && h("small.under", `Missing ${missingText(missing)}`),
  ];
  const columns = [
    column("Symbol", name, ".wrap"),
    column("Quantity", (row) => number(row.quantity), ".num.wide"),
    column("Value", (row) => fixed(row.value_base), ".num"),
    column("Open P/L", result, ".num"),
  ];
  const inAll = pnl_status === "complete" ? known_pnl_base : null;
  return part(
    ["Open stock P/L", h("span.sum", sumOrPart(inAll, known_pnl_base))],
    note(`The broker’s figure on ${day}, counted from each purchase, however old.`),
    inPages(ROWS, by_symbol, (rows) => table("Open stock P/L", columns, rows)),
  );
}
