// Each account's own line, in its own currency, under the total of all.

import { card, h, note, sentence } from "../../parts/dom.js";
import { fixed, gain, gainPercent, orUnknown } from "../../parts/figures.js";
import { column, table } from "../../parts/table.js";
import { reasonText } from "../../parts/words.js";
import { link } from "../../route.js";
import { saved } from "../../saved.js";

export function accountsCard({ review: { by_account, sentences } }) {
  if (!by_account.length) return null;
  const columns = [
    column("Account", name, ".wrap"),
    column("Result", result, ".num"),
    column("Time-weighted", (row) => orUnknown(gainPercent, row.time_weighted_pct), ".num"),
    column("Money-weighted", (row) => orUnknown(gainPercent, row.money_weighted_pct), ".num.wide"),
    column("Closing equity", (row) => inOwn(row, fixed, row.ending_equity_base), ".num.wide"),
  ];
  return card(
    "By account",
    note("Each in its own currency. In the total, a transfer between two of them cancels."),
    table("By account", columns, by_account),
    note(sentence(sentences.translation)),
  );
}

function name({ account_key, label, entered_on, left_on }) {
  const days = [entered_on && `from ${entered_on}`, left_on && `to ${left_on}`].filter(Boolean);
  return [
    saved ? h("b", label) : h("a", { href: link({ account: account_key }) }, label),
    days.length > 0 && h("small.under", sentence(days.join(" "))),
  ];
}

function result(row) {
  return [
    inOwn(row, gain, row.profit_loss_base),
    row.reason && h("small.under", reasonText(row.reason)),
  ];
}

function inOwn({ base_currency }, write, amount) {
  return orUnknown(() => [write(amount), " ", h("small", base_currency)], amount);
}
