// The lines of an attribution, as the summary and the waterfall name them.

import { counted } from "../../parts/figures.js";
import { reasonText, symbolText } from "../../parts/words.js";

const NAMED = 5;

export const isCent = (amount) => Math.abs(amount) >= 0.005;

/** `{ name, amount }` for each symbol's shares and its options, the largest first. */
export function positionSources({ attribution, open_stocks, realized_stocks, overlapping }) {
  // What is not an option may be a future or a bond, which is not to be called shares.
  const stocks = [open_stocks, realized_stocks, overlapping].flatMap((view) => view.by_symbol);
  const parts = attribution.by_symbol
    .filter((row) => row.symbol_count === 1)
    .flatMap(({ symbol, shares_base, options_base }) => {
      const isShares = options_base && stocks.some((row) => row.symbol === symbol);
      return [
        { name: symbolText(symbol) + (isShares ? " shares" : ""), amount: shares_base },
        { name: `${symbolText(symbol)} options`, amount: options_base },
      ];
    });
  const size = ({ amount }) => Math.abs(amount);
  return parts.filter(({ amount }) => isCent(amount)).sort((a, b) => size(b) - size(a));
}

/** Everything but positions. A line without an amount says `why`. */
export function cashSources({ attribution: result, by_account }) {
  const apart = ["positions", "unexplained", !by_account.length && "translation"];
  const lines = Object.entries(LABELS.lines).filter(([line]) => !apart.includes(line));
  return lines.map(([line, name]) => ({
    name,
    amount: result[`${line}_base`],
    why: whyUnvalued(result, line) ?? whyAbsent(result, line),
  }));
}

/** Where the attribution names no reason for the line itself. */
export function whyAbsent({ unvalued, rebuilt }, line) {
  if (unvalued[0]?.reason === "not_in_snapshot") return reasonText("not_in_snapshot");
  if (["translation", "unexplained"].includes(line)) return reasonText("result_unknown");
  return rebuilt ? "left out when rebuilt" : null;
}

export function whyUnvalued({ unvalued }, wanted) {
  const found = unvalued.find(({ line }) => line === wanted);
  return found && lackOf(found);
}

export function unvaluedPositions({ unvalued, unvalued_count }) {
  const listed = unvalued.filter(({ line }) => line === "positions");
  const total = listed.length + unvalued_count - unvalued.length;
  return total > 0 && lackList(listed, total, (row) => row.contract ?? "positions");
}

/** The first few rows' names under their reasons, and how many more there are. */
export function lackList(rows, total, nameOf) {
  const named = rows.slice(0, NAMED);
  const said = [...new Set(named.map(lackOf))].map((why) => {
    const names = new Set(named.filter((row) => lackOf(row) === why).map(nameOf));
    return `${[...names].map(symbolText).join(", ")} (${why})`;
  });
  if (total > named.length) said.push(`and ${counted(total - named.length, "other")}`);
  return said.join("; ");
}

function lackOf({ reason, day }) {
  return reasonText(reason) + (day ? `, ${day}` : "");
}
