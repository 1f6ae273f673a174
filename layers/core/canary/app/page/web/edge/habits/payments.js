// What the account paid and earned, by kind. A kind opens into its payments.

import { card, h, note, part } from "../../parts/dom.js";
import { count, gainOrUnknown, inCurrency, signed, signedPercent } from "../../parts/figures.js";
import { column, table } from "../../parts/table.js";
import { accountTag } from "../../parts/words.js";
import { habitPages } from "./lists.js";

const IN_TRADES = "What is charged with a trade stands with its change, under Every change.";

export function paymentsCard(edge) {
  const { costs, income } = edge.review;
  const sizes = [...costs.rows, ...income.rows].map((row) => Math.abs(row.amount_base));
  const longest = Math.max(...sizes) || 1;
  return card(
    "Costs and income",
    h("div.columns", kinds(edge, "Costs", costs, longest), kinds(edge, "Income", income, longest)),
  );
}

function kinds(edge, title, { rows, total_base }, longest) {
  const shown = rows.filter((row) => row.amount_base !== 0 || row.count > 0);
  shown.sort((a, b) => Math.abs(b.amount_base) - Math.abs(a.amount_base));
  function bar({ amount_base }) {
    const length = h(amount_base < 0 ? "i.loss" : "i.gain");
    length.style.width = `${(100 * Math.abs(amount_base)) / longest}%`;
    return h("div.bars.one-way", length);
  }
  const columns = [
    column("Kind", (row) => row.label, ".wrap.kind"),
    column(h("span.unseen", "Drawn"), bar, ".fill"),
    column("Times", (row) => count(row.count), ".num.wide"),
    column("Of equity", (row) => signedPercent(row.pct_of_equity), ".num.wide"),
    column("Amount", (row) => gainOrUnknown(row.amount_base), ".num"),
  ];
  const open = (row) => payments(edge, row);
  return part(
    [title, h("span.sum", gainOrUnknown(total_base))],
    shown.length ? table(title, columns, shown, { open }) : note("None in these days."),
  );
}

function payments(edge, { key, label, count: times }) {
  if (times === null) return note("The statements do not list these.");
  if (key === "commissions") return note(IN_TRADES);
  const columns = [
    column("Date", (row) => row.day),
    column("For", (row) => [row.symbol, accountTag(row)], ".wrap"),
    column("Paid", (row) => inCurrency(signed(row.amount), row.currency), ".num.wide"),
    column("Amount", (row) => gainOrUnknown(row.amount_base), ".num"),
  ];
  return habitPages(edge, { kind: "payments", key }, (rows) => [
    rows.length > 0 && table(label, columns, rows),
    key === "transaction_taxes" ? note(IN_TRADES) : !rows.length && note("No row lists them."),
  ]);
}
