// All strategies of a backtest on one chart, over a table that sorts them.

import { chart } from "../parts/chart.js";
import { switcher } from "../parts/controls.js";
import { card, fill, h, note } from "../parts/dom.js";
import { fixed, gainPercent, percent } from "../parts/figures.js";
import { column, inPages } from "../parts/table.js";
import { link } from "../route.js";
import { phoneTable } from "./tables.js";
import { labelText } from "./title.js";
import { luckText, sharpe, sharpeOf, trades } from "./views.js";

const COLOURS = 8;
const ROWS = 12;
const LOWEST_FIRST = ["label", "drawdown", "luck"];

/** Choosing a strategy draws the page again, and should not undo these. */
const chosen = { view: "realistic", by: "sharpe", descending: true };

export function together(report, results) {
  const body = h("div.stack.together");
  const views = [
    ["realistic", "Realistic"],
    ["benchmark", "Benchmark"],
  ];

  function draw(changes) {
    Object.assign(chosen, changes);
    const rows = sorted(results.map(rowOf));
    // A few keep their colours. Of many, the first in the table's order have one.
    (rows.length > COLOURS ? rows.map((row) => row.result) : results).forEach((result, at) => {
      const row = rows.find((each) => each.result === result);
      row.tone = `series-${at < COLOURS ? at + 1 : "rest"}`;
    });
    const list = (some) => phoneTable("All strategies", columns(), some, { sorting });
    const sorting = { ...chosen, onSort };
    fill(body, curves(rows), inPages(ROWS, rows, list));
  }

  function onSort(by) {
    draw({ by, descending: by === chosen.by ? !chosen.descending : !LOWEST_FIRST.includes(by) });
    requestAnimationFrame(() => body.querySelector(`[data-sort="${by}"]`)?.focus());
  }

  draw({});
  const about = `Equity, starting from 1.${results.length > COLOURS ? ` The first ${COLOURS} of the table are in colour.` : ""}`;
  const which = switcher("View", views, chosen.view, (view) => draw({ view }));
  return card(
    "All strategies",
    h("div.heading.inline", note(about), which),
    body,
    report.sweep &&
      note(
        "A setting’s share of random decisions does not allow for the other settings tried. The deflated Sharpe ratio does.",
      ),
  );
}

function rowOf(result) {
  const score = result.overall[chosen.view];
  return {
    result,
    score,
    label: result.label,
    gain: score.cumulative_return_pct,
    sharpe: sharpeOf(score),
    drawdown: score.max_drawdown_pct,
    trades: score.trades,
    luck: result.luck?.share_pct ?? null,
  };
}

/** Rows without the figure come last either way. */
function sorted(rows) {
  const { by, descending } = chosen;
  const order = (a, b) => (by === "label" ? a.localeCompare(b, "en", { numeric: true }) : a - b);
  const known = rows.filter((row) => row[by] !== null);
  known.sort((a, b) => (descending ? -1 : 1) * order(a[by], b[by]));
  return [...known, ...rows.filter((row) => row[by] === null)];
}

function columns() {
  const name = ({ label, tone }) => [
    h(`i.swatch.tone-${tone}`),
    h("a", { href: link({ strategy: label, row: null }) }, labelText(label)),
  ];
  return [
    column("Strategy", name, ".wrap", "label"),
    column("Return", (row) => gainPercent(row.gain), ".num", "gain"),
    column("Sharpe", (row) => sharpe(row.score), ".num.wrap", "sharpe"),
    column("Drawdown", (row) => percent(row.drawdown), ".num", "drawdown"),
    column("Trades", trades, ".num.wide", "trades"),
    column(
      "Random as good",
      ({ result }) => luckText(result.luck, result.setting),
      ".num.wide",
      "luck",
    ),
  ];
}

function curves(rows) {
  const days = sharedDays(rows.map(({ result }) => result.curves));
  const line = ({ label, tone, result }) => ({
    name: label,
    tone,
    values: on(days, result.curves),
  });
  const [plain, coloured] = [true, false].map((wanted) =>
    rows.filter(({ tone }) => (tone === "series-rest") === wanted),
  );
  return (
    days.length > 0 &&
    chart({
      label: "The equity of every strategy",
      days,
      lines: [...plain, ...coloured].map(line),
      format: (value) => fixed(value, 3),
      height: 300,
    })
  );
}

/** A thinned curve has a few days of its own, such as its lowest, which the others lack. */
function sharedDays(all) {
  const times = new Map();
  for (const day of all.flatMap(({ dates }) => dates)) times.set(day, (times.get(day) ?? 0) + 1);
  const needed = all.some(({ thinned }) => thinned) ? Math.max(...times.values()) / 2 : 0;
  return [...times.keys()].filter((day) => times.get(day) > needed).sort();
}

/** An account is flat on a day that its curve lacks. */
function on(days, { dates, equity }) {
  let at = -1;
  return days.map((day) => {
    while (dates[at + 1] <= day) at++;
    return equity[chosen.view][at] ?? null;
  });
}
