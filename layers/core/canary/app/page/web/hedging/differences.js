// Each strategy's difference from a baseline, drawn with its 95% interval.

import { get } from "../api.js";
import { select } from "../parts/controls.js";
import { card, h, later, note } from "../parts/dom.js";
import { NONE, fixed, signed } from "../parts/figures.js";
import { column, inPages } from "../parts/table.js";
import { go } from "../route.js";
import { saved } from "../saved.js";
import { phoneTable } from "./tables.js";
import { labelText } from "./title.js";

const ROWS = 12;

/** `others` is the id of a second backtest, whose strategies join this one's. */
export function differencesCard(root, report, against, others) {
  const isAlone = report.strategies.length === 1 && !others;
  if (isAlone && saved) return null;
  const path = `${root}/${encodeURIComponent(report.id)}/comparison`;
  return card(
    "Differences",
    !saved && later(async () => choices(report, against, others, await get(root))),
    isAlone
      ? note("Choose another backtest to set this strategy against.")
      : later(async () => drawn(await get(path, { against, others }))),
  );
}

function choices({ id, results }, against, others, { backtests }) {
  const pair = (text) => [text, text];
  const baselines = results.filter((result) => result.overall).map(({ label }) => pair(label));
  const ended = backtests.filter((each) => each.id !== id && !each.progress);
  const ids = [[null, "no other"], ...ended.map((each) => pair(each.id))];
  return h(
    "div.heading.inline",
    select("Against", baselines, against, (label) => go({ against: label })),
    select("With the backtest", ids, others ?? null, (other) => go({ others: other })),
  );
}

function drawn({ differences, method }) {
  const ends = differences.flatMap((row) => [row.low_pct, row.difference_pct, row.high_pct]);
  const [low, high] = [Math.min(0, ...ends), Math.max(0, ...ends)];
  const place = (value) => `${(100 * (value - low)) / (high - low || 1)}%`;
  const verdict = (row) => h("small.under", row.significant ? "significant" : "could be luck");
  const columns = [
    column("Strategy", (row) => labelText(row.label), ".wrap.name"),
    column("Points", (row) => signed(row.difference_pct), ".num"),
    column("95% interval", (row) => row.withheld ?? interval(row, place), ".wrap.span"),
    column(
      "Adjusted p",
      (row) => (row.withheld ? NONE : [fixed(row.adjusted_p_value, 3), verdict(row)]),
      ".num.wrap",
    ),
  ];
  const list = (rows) => phoneTable("Differences", columns, rows);
  return [inPages(ROWS, differences, list), note(method)];
}

function interval({ low_pct, difference_pct, high_pct, significant }, place) {
  const bar = h(`div.interval${significant ? ".significant" : ""}`, h("i"), h("b"));
  const marks = { zero: 0, low: low_pct, at: difference_pct, high: high_pct };
  for (const [name, value] of Object.entries(marks))
    bar.style.setProperty(`--${name}`, place(value));
  return [bar, h("small.under", `${signed(low_pct)} to ${signed(high_pct)}`)];
}
