// One pair's run: its scores, its curves, and the spread with what was decided on each day.

import { chart } from "../parts/chart.js";
import { select, switcher } from "../parts/controls.js";
import { card, fill, h, note, part, warnings } from "../parts/dom.js";
import {
  NONE,
  count,
  counted,
  gainPercent,
  percent,
  price,
  signed,
  signedPercent,
} from "../parts/figures.js";
import { column, inPages, table } from "../parts/table.js";
import { dayReasons, selectionReasons, sideText } from "./reasons.js";
import { LUCK, RANDOM, curveCharts, scoreTables, sharpe } from "./views.js";

const ROWS = 20;

/** `transcriptOf(day)` loads a transcript that the run came without. */
export function runView(run, transcriptOf, { name = run.model, ended = true } = {}) {
  const scored = ended && run.days.length > 0;
  const unscored = run.days.length
    ? `It did not reach its end, so it has no score. It recorded ${counted(run.days.length, "day")}.`
    : "No day is recorded yet.";
  return [
    warnings(run.warnings),
    run.live_record && liveRecord(run.live_record),
    card("Results", scored ? results(run, name) : note(unscored)),
    scored && card("Equity", curveCharts(run.costs, run.curves, name)),
    run.days.length > 0 && decisions(run, transcriptOf),
    run.selection && card("Why this pair", selectionReasons(run.selection)),
  ];
}

function results({ costs, scores, effects, rank, luck, recorded }, name) {
  return [
    scoreTables(costs, [[name, scores]]),
    h(
      "p",
      `Costs make ${signed(effects.cost_effect_pct)} points of the realistic return, and the delay ${signed(effects.delay_effect_pct)}. `,
      recorded &&
        `These are at the loaded prices. On the run’s own days and prices, its return would be ${signedPercent(recorded.cumulative_return_pct)}, and its drawdown ${percent(recorded.max_drawdown_pct, 2)}. `,
      rank &&
        `Before costs it ranks ${count(rank.place)} against ${count(rank.pairs)} pairs held. `,
      luck && [
        `Of ${count(luck.streams)} random decision streams, ${percent(luck.share_pct, 1)} did at least as well. `,
        luck.significant ? "That is significant at 5%." : "That could be luck.",
      ],
    ),
    note(luck ? `${LUCK} ${RANDOM}` : LUCK),
  ];
}

function liveRecord({ days_on_time, days_late, days_untimed, on_time, filled_in }) {
  const rows = [
    { name: "Before the next open", days: days_on_time, earned: on_time },
    { name: "Filled in later", days: days_late + days_untimed, earned: filled_in },
  ];
  const columns = [
    column("Decided", (row) => row.name, ".wrap"),
    column("Days", (row) => count(row.days), ".num"),
    column("Return", ({ earned }) => gainPercent(earned?.cumulative_return_pct), ".num"),
    column("Sharpe", ({ earned }) => (earned ? sharpe(earned) : NONE), ".num.wrap"),
  ];
  return card(
    "Live record",
    note(
      "Only days decided before the next session opened are live. Returns are before costs.",
      days_untimed > 0 &&
        ` Days without a recorded time (${count(days_untimed)}) count as filled in.`,
    ),
    table("Live record", columns, rows),
  );
}

function decisions(run, transcriptOf) {
  const reasons = h("div.stack");
  const list = h("div.stack");
  const trades = run.days.filter((day) => day.traded);
  const first = (trades[0] ?? run.days[0]).date;
  const choices = run.days.map(({ date, action, traded }) => [
    date,
    traded ? `${date} ${action}` : date,
  ]);
  const menu = select("Day", choices, first, showDay);

  function showDay(date) {
    const at = run.days.findIndex((day) => day.date === date);
    menu.querySelector("select").selectedIndex = at;
    fill(reasons, dayReasons(run, run.days[at], transcriptOf));
  }

  function showList(days) {
    const open = (day) => dayReasons(run, day, transcriptOf);
    const draw = (rows) => table("Days", dayColumns(run), rows, { open });
    fill(list, days.length ? inPages(ROWS, days, draw) : note("The position never changed."));
  }

  showDay(first);
  showList(trades);
  const lists = { trades, all: run.days };
  const which = switcher(
    "Show",
    [
      ["trades", "Trades"],
      ["all", "Every day"],
    ],
    "trades",
    (key) => showList(lists[key]),
  );
  return card(
    "Decisions",
    h(
      "div.columns.narrow-last",
      part(
        ["Spread", h("small", `${run.left}’s gain since the first day, less ${run.right}’s`)],
        spreadChart(run, showDay),
      ),
      part("One day’s reasons", h("div.heading.inline", menu), reasons),
    ),
    part("Days", h("div.heading.inline", which), list),
  );
}

function spreadChart(run, onPick) {
  const kinds = {
    LONG_SHORT: { shape: "up", tone: "ink", name: sideText(run, 1) },
    SHORT_LONG: { shape: "down", tone: "mark", name: sideText(run, -1) },
    CLOSE: { shape: "square", tone: "faint", name: "Closed" },
  };
  const mark = (day) => ({
    ...kinds[day.action],
    day: day.date,
    value: day.spread_pct,
    text: day.action,
  });
  return chart({
    label: "The spread, with each trade marked",
    days: run.days.map((day) => day.date),
    lines: [{ name: "Spread", values: run.days.map((day) => day.spread_pct), tone: "line" }],
    marks: run.days.filter((day) => day.traded).map(mark),
    key: Object.values(kinds),
    format: signedPercent,
    unit: "%",
    height: 260,
    onPick,
  });
}

function dayColumns(run) {
  return [
    column("Date", (day) => day.date),
    column("Action", (day) => day.action),
    column("Reason", (day) => h("span.excerpt", day.reason), ".wrap.wide.fill"),
    column(run.left, (day) => price(day.left_price), ".num.wide"),
    column(run.right, (day) => price(day.right_price), ".num.wide"),
    column("Spread", (day) => signedPercent(day.spread_pct), ".num"),
  ];
}
