// What the pictures of the habits open into.

import { h, later, note, part, sentence } from "../../parts/dom.js";
import { fixed, gain, orUnknown, price, signedNumber } from "../../parts/figures.js";
import { column, paged, table } from "../../parts/table.js";
import { calculation } from "../calculation.js";
import { decisionColumns } from "../findings.js";
import { movementsPart } from "../movements.js";

export const ROWS = 10;

/** A sentence whose subject, up to its colon, stands out. */
export function titled(text) {
  const [, subject, rest] = text.match(/^(.*?: )?(.*)$/s);
  return h("span", h("b", subject), sentence(rest));
}

/** The rows that `/habits` lists for a query, a page at a time. */
export function habitPages({ ask }, query, draw) {
  async function page(offset, limit) {
    const found = await ask("/habits", { ...query, offset, limit });
    return { rows: found.rows, total: found.total_count };
  }
  return paged(ROWS, page, draw, Object.values(query).join(" "));
}

/** The orders and movements in a row's symbol, and in its own account only. */
export function ordersIn(edge, { symbol, account: label }, more) {
  if (!symbol) return note("The statements give it no symbol, so its orders cannot be listed.");
  const account = edge.review.by_account.find((each) => each.label === label)?.account_key;
  const filter = { symbol, ...more, ...(account && { account }) };
  const quantity = (row) => [
    signedNumber(row.delta_quantity),
    h("small.under.phone", `at ${price(row.execution_vwap)}`),
  ];
  const columns = [
    ...decisionColumns(edge),
    column("Quantity", quantity, ".num"),
    column("Price", (row) => price(row.execution_vwap), ".num.wide"),
    column("Traded", (row) => orUnknown(fixed, row.execution_notional_base), ".num.wide"),
    column("Realized P/L", (row) => gain(row.realized_pnl_base), ".num.wide"),
  ];
  const open = (change) => calculation(edge, change);
  return later(async () => {
    const first = await edge.changes({ ...filter, offset: 0, limit: ROWS });
    async function page(offset, limit) {
      const found = offset ? await edge.changes({ ...filter, offset, limit }) : first;
      return { rows: found.changes, total: found.total_count };
    }
    const draw = (rows) => table("Orders", columns, rows, { open });
    return [
      first.total_count > 0 && part(`Orders in ${symbol} on these days`, paged(ROWS, page, draw)),
      first.movement_count > 0 && movementsPart(edge, filter),
      filter.date_start < first.saved_from &&
        note(`This file holds no order before ${first.saved_from}.`),
    ];
  });
}
