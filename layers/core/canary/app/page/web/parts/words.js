// Codes in words. `LABELS` is edge/model/labels.py, which bundle.py puts before the modules.

import { h } from "./dom.js";
import { count, counted } from "./figures.js";

export const spaced = (code) => code.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const sessions = (value) => counted(value, "session");
export const labelOf = (kind, code) => LABELS[kind][code] ?? spaced(code);
export const reasonText = (code) => labelOf("lacks", code);
export const basisText = (code) => labelOf("bases", code);
export const missingText = (codes) => codes.map((code) => labelOf("evidence", code)).join(", ");
export const decisionText = ({ action, direction }) => `${action} ${direction}`;
export const groupText = ({ action, direction }) => `${capital(direction)} ${action}s`;
export const symbolText = (symbol) => symbol ?? "no symbol";

/** As the broker prints it. An option's symbol may break before its terms, and only there. */
export function symbolName(symbol) {
  const [, root, terms] = symbolText(symbol).match(/^(.*?)(\d{6}[CP]\d{8})?$/s);
  return [h("b.breaks", root), terms && [h("wbr"), h("span.figure", terms)]];
}

/** A row has an account only among those of several. */
export function accountTag({ account }) {
  return account && h("small.under", account);
}

export function rowName(row) {
  return [symbolName(row.symbol), accountTag(row)];
}

/** `2025-03` as `March 2025`, or in short as `Mar`. */
export function monthText(month, length = "long") {
  const year = length === "long" ? "numeric" : undefined;
  return new Date(month).toLocaleDateString("en-US", { month: length, year, timeZone: "UTC" });
}

/** Counts by reason as `[text, count]` pairs, the commonest first. */
export function reasonCounts(counts) {
  return Object.entries(counts)
    .sort(([, a], [, b]) => b - a)
    .map(([code, times]) => [capital(reasonText(code)), count(times)]);
}
