// What moved a position with no decision: deliveries, transfers, grants and corporate actions.

import { facts, h, note, part } from "../parts/dom.js";
import { fixed, gain, inCurrency, price, signedNumber } from "../parts/figures.js";
import { column, paged, table } from "../parts/table.js";
import { accountTag, capital, spaced, symbolName } from "../parts/words.js";

const ROWS = 10;

export function movementText({ kind, cause }) {
  if (kind === "delivery") return cause ? `Delivery on ${cause}` : "Delivery";
  return kind === "booked" ? "Booked by the broker" : capital(spaced(cause ?? kind));
}

/** `filter` is that of the changes. */
export function movementsPart({ changes, tag, currency }, filter) {
  const name = (row) => [
    symbolName(row.symbol),
    tag(row.id),
    accountTag(row),
    h("small.under.phone", movementText(row)),
  ];
  const columns = [
    column("Date", (row) => row.date),
    column("Symbol", name, ".wrap"),
    column("Movement", movementText, ".wide"),
    column("Quantity", (row) => signedNumber(row.quantity), ".num"),
    column("Price", priceOf, ".num.wide"),
    column("Value", (row) => fixed(row.value_base), ".num.wide"),
    column("Realized P/L", (row) => gain(row.realized_pnl_base), ".num.wide"),
  ];
  const open = (row) => h("div.columns", details(row, currency));
  async function page(offset, limit) {
    const found = await changes({ ...filter, offset, limit });
    return { rows: found.movements, total: found.movement_count };
  }
  const draw = (rows) =>
    rows.length ? table("Movements", columns, rows, { open }) : note("No movement matches.");
  return part("Movements without a decision", paged(ROWS, page, draw, JSON.stringify(filter)));
}

function priceOf(row) {
  return inCurrency(price(row.price), row.currency);
}

function details(row, currency) {
  return facts(
    row.option_symbol && ["Option", symbolName(row.option_symbol)],
    ["Quantity", signedNumber(row.quantity)],
    ["Price", priceOf(row)],
    ["Value", inCurrency(fixed(row.value_base), currency)],
    ["Realized P/L", gain(row.realized_pnl_base)],
    row.to_end_base !== null && ["To the end, against not trading", gain(row.to_end_base)],
  );
}
