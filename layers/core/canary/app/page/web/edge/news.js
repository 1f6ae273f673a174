// What is new since the previous snapshot. It costs the API more, so it is asked for last.

import { disclosure, fill, h, note, part, sentence, unbrokenDates } from "../parts/dom.js";
import { count, counted, dayOf, gain, instant, number } from "../parts/figures.js";
import { column, inPages, table } from "../parts/table.js";
import { capital, decisionText, reasonText, rowName, sessions, spaced } from "../parts/words.js";
import { link } from "../route.js";
import { saved } from "../saved.js";
import { movementText } from "./movements.js";

const ROWS = 10;

/** `tag(id)` gives a row its mark, which is filled in once the answer has come. */
export function news(review, ask) {
  const summary = h("div.news");
  // Only one account's window has an earlier snapshot to be compared with.
  const previous = review.snapshot_id && review.window !== "period";
  const since = afterPaint()
    .then(() => (saved || previous ? ask("", { since: "previous" }) : review))
    .then((found) => {
      fill(summary, found.since && describe(found, review));
      return marksOf(found.since);
    })
    .catch((error) => {
      fill(summary, note(`What is new could not be loaded. ${error.message}`));
      return new Map();
    });
  function tag(id) {
    const element = h("span.tag");
    since.then((marks) => fill(element, marks.get(id)));
    return element;
  }
  return { summary, tag };
}

function afterPaint() {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

function marksOf(since) {
  if (!since) return new Map();
  return new Map([
    ...since.matured.map((row) => [row.change_id, "matured"]),
    ...since.restated.map((row) => [row.id, "restated"]),
    ...since.new_changes.map((row) => [row.change_id, "new"]),
    ...since.new_movements.map((row) => [row.id, "new"]),
    ...since.new_option_ids.map((id) => [id, "new"]),
  ]);
}

function describe({ since, sentences }, review) {
  const said = [
    since.new_count && counted(since.new_count, "new change"),
    since.new_movement_count && counted(since.new_movement_count, "new movement"),
    since.matured_count && `${counted(since.matured_count, "horizon")} matured or newly scored`,
    since.repriced_count && `${counted(since.repriced_count, "change")} priced anew`,
    since.new_option_ids.length && counted(since.new_option_ids.length, "new option row"),
    since.restated_count && `${counted(since.restated_count, "figure")} restated`,
    since.removed_count && `${counted(since.removed_count, "change")} removed`,
    since.revised.length && `new figures for ${new Intl.ListFormat("en").format(since.revised)}`,
  ].filter(Boolean);
  const isSameDay = since.as_of === review.as_of;
  const which = isSameDay ? `built ${instant(since.built_at)}` : `to ${since.as_of}`;
  const title = [
    h("b", unbrokenDates(`Since ${since.built_at ? `the review ${which}` : since.as_of}: `)),
    !isSameDay && [sentence(sentences.since), " "],
    `${capital(said.join("; ")) || "No figure has changed"}.`,
  ];
  const that = { account: review.account_key, snapshot: since.snapshot_id };
  const earlier = !saved && h("a", { href: link(that) }, "Show it");
  return disclosure(title, () => [
    h("div.columns", lists(since)),
    since.built_at && note(`That review was built ${instant(since.built_at)}. `, earlier),
  ]);
}

function lists(since) {
  const named = [
    column("Date", (row) => dayOf(row.executed_at)),
    column("Symbol", rowName, ".wrap"),
    column("Decision", decisionText, ".wide"),
  ];
  const outcome = (row) =>
    row.reason ? h("small", reasonText(row.reason)) : gain(row.decision_impact_base);
  const matured = column(
    "Impact",
    (row) => [outcome(row), h("small.under", sessions(row.sessions))],
    ".num.wrap",
  );
  const restated = [
    column("Date", (row) => row.day),
    column("Figure", (row) => [row.symbol, " ", spaced(row.figure.replace(/_base$/, ""))], ".wrap"),
    column("Before", (row) => number(row.before), ".num"),
    column("After", (row) => number(row.after), ".num"),
  ];
  const moved = [column("Date", (row) => row.date), named[1], column("Movement", movementText)];
  return [
    list("New changes", named, since.new_changes, since.new_count),
    list("New movements", moved, since.new_movements, since.new_movement_count),
    list("Matured horizons", [...named, matured], since.matured, since.matured_count),
    list("Restated by the broker", restated, since.restated, since.restated_count),
    list("Removed", named, since.removed, since.removed_count),
  ];
}

function list(title, columns, rows, total) {
  if (!rows.length) return null;
  return part(
    title,
    inPages(ROWS, [...rows].reverse(), (shown) => table(title, columns, shown)),
    total > rows.length &&
      note(`The latest ${count(rows.length)} of ${count(total)} are listed and marked.`),
  );
}
