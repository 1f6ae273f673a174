// Each habit in a sentence, and as a bar against its band of chance. It opens into its orders.

import { card, disclosure, h, note } from "../../parts/dom.js";
import {
  fixed,
  gainOrUnknown,
  orUnknown,
  price,
  signed,
  signedNumber,
} from "../../parts/figures.js";
import { column, table } from "../../parts/table.js";
import { rowName } from "../../parts/words.js";
import { movementsPart } from "../movements.js";
import { habitPages, titled } from "./lists.js";

export function habitsCard(edge) {
  const { habits, sentences } = edge.review;
  const rows = Object.keys(sentences.habits).map((key) =>
    habits.rows.find((row) => row.key === key),
  );
  if (!rows.length) return null;
  const drawn = rows.filter((row) => row.beside_index_base !== null);
  const others = rows.filter((row) => !drawn.includes(row));
  const reach = Math.max(
    ...drawn.flatMap((row) => [Math.abs(row.beside_index_base), row.chance_base]),
  );
  const entry = (row) =>
    disclosure(
      [titled(sentences.habits[row.key]), drawn.includes(row) && band(row, reach || 1)],
      () => orders(edge, row),
      { name: `habit ${row.key}` },
    );
  return card(
    "Habits",
    note(
      "Each order is classed by what was known when it was made. The closing rows are another ",
      "view of the same money, and are never added to the others. A row opens into its orders.",
    ),
    h("div.entries", [...drawn, ...others].map(entry)),
    drawn.length > 0 &&
      h(
        "div.readout.key",
        h("span", h("i.sample.made"), "Beside the same money in SPY"),
        h("span", h("i.sample.chance"), "What chance gives"),
      ),
  );
}

/** Zero is in the middle, and all habits share one scale. */
function band({ beside_index_base: beside, chance_base: chance, beyond_chance }, reach) {
  function span(classes, from, to) {
    const element = h(`i${classes}`);
    element.style.left = `${50 + (50 * Math.min(from, to)) / reach}%`;
    element.style.width = `${(50 * Math.abs(to - from)) / reach}%`;
    return element;
  }
  // With too few orders the band would be no test, so it is not drawn.
  const hasBand = beyond_chance !== null;
  const label = `${signed(beside)} beside SPY${hasBand ? `, where chance gives ±${fixed(chance)}` : ""}`;
  return h(
    "span.band",
    { role: "img", "aria-label": label },
    h("span.scale", hasBand && span(".chance", -chance, chance), span(".made", 0, beside)),
    h("span.figure", signed(beside, 0), beyond_chance && h("small.under", "beyond chance")),
  );
}

function orders(edge, { key, label }) {
  if (key === "held_before")
    return note("These were held when the period opened, so they have no order in it.");
  const isClosing = key.startsWith("closing");
  const columns = [
    column("Date", (row) => row.day),
    column("Symbol", rowName, ".wrap"),
    column("Quantity", (row) => signedNumber(row.quantity), isClosing ? ".num.wide" : ".num"),
    column("Price", (row) => price(row.price), ".num.wide"),
    column("Traded", (row) => orUnknown(fixed, row.traded_base), isClosing ? ".num.wide" : ".num"),
    isClosing && column("Against holding on", (row) => gainOrUnknown(row.result_base), ".num.wrap"),
  ].filter(Boolean);
  const open = (row) =>
    row.change_id
      ? edge.calculationOf(row.change_id)
      : movementsPart(edge, { symbol: row.symbol, date_start: row.day, date_end: row.day });
  return habitPages(edge, { kind: "orders", key }, (rows) => table(label, columns, rows, { open }));
}
