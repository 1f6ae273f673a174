// Writing numbers, as the terminal does. Nothing here derives one figure from another.

import { h } from "./dom.js";

export const NONE = "–";

const formats = new Map();

function written(value, least, most, signDisplay = "auto") {
  if (value == null) return NONE;
  const key = [least, most, signDisplay].join();
  if (!formats.has(key)) {
    const digits = { minimumFractionDigits: least, maximumFractionDigits: most };
    formats.set(key, new Intl.NumberFormat("en-US", { ...digits, signDisplay }));
  }
  // As a string, 1.005 is rounded as the decimal that the API meant.
  const text = formats.get(key).format(String(value));
  return text.replace(/^-(?=[0.]+$)/, "").replace("-", "−");
}

const withUnit = (text, unit) => (text === NONE ? text : text + unit);

export const count = (value) => written(value, 0, 0);
export const fixed = (value, places = 2) => written(value, places, places);
export const signed = (value, places = 2) => written(value, places, places, "exceptZero");
export const number = (value) => written(value, 0, 6);
export const signedNumber = (value) => written(value, 0, 6, "exceptZero");
/** With every digit that the API gives. */
export const exact = (value, least = 0) => written(value, least, 12);
export const price = (value) => written(value, 2, 4);
export const percent = (value, places = 2) => withUnit(fixed(value, places), "%");
export const signedPercent = (value) => withUnit(signed(value), "%");
export const inCurrency = (text, currency) => withUnit(text, currency ? ` ${currency}` : "");
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** A part of a whole. Rounding never turns a little into none, or most into all. */
export function share(value) {
  const text = fixed(value, 1);
  if (text === "0.0" && value !== 0) return "under 0.1%";
  if (text === "100.0" && value !== 100) return "over 99.9%";
  return withUnit(text.replace(/\.0$/, ""), "%");
}

/** The sign tells a gain from a loss. Colour only repeats it. */
function toned(text) {
  const tone = { "+": ".gain", "−": ".loss", [NONE]: ".faint" }[text[0]] ?? "";
  return h(`span.figure${tone}`, text);
}

export const gain = (value) => toned(signed(value));
export const gainPercent = (value) => toned(signedPercent(value));
/** The return of a day or a week needs more places than a year's. */
export const gainRate = (value) =>
  toned(withUnit(signed(value, value && Math.abs(value) < 1 ? 4 : 2), "%"));

/** For a figure that exists, and may not be known. */
export const orUnknown = (write, value) =>
  value === null ? h("span.faint", "unknown") : write(value);
export const gainOrUnknown = (value) => orUnknown(gain, value);

/** A sum of which only a part is known never stands as the answer. */
export function sumOrPart(total, known) {
  return [gainOrUnknown(total), total === null && known !== null && knownPart(known)];
}

export function knownPart(known) {
  return h("small.under", `known part ${signed(known)}`);
}

/** A card's main figure. `instead` stands where there is none. */
export function lead(value, currency, instead) {
  if (value == null) return h("p.lead.faint", instead);
  return h("p.lead", gain(value), " ", h("small", currency));
}

/** A moment as the broker printed it. */
export const moment = (text) => text.replace("T", " ");
export const dayOf = (text) => text.slice(0, 10);
export const instant = (text) =>
  text ? `${moment(new Date(text).toISOString().slice(0, 16))} UTC` : "never";
