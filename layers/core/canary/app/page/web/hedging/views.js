// Scores and curves in both cost views, each beside the pair held.

import { chart } from "../parts/chart.js";
import { h, note, part } from "../parts/dom.js";
import { NONE, count, fixed, gainPercent, number, percent, signed } from "../parts/figures.js";
import { column } from "../parts/table.js";
import { phoneTable } from "./tables.js";
import { labelText } from "./title.js";

/** As in hedging/model/runs/report.py. */
const MIN_RETURNS = 20;

export const LUCK =
  "± is one standard error; a Sharpe ratio within two of zero could well be luck. " +
  `None is shown from under ${MIN_RETURNS} daily returns. ` +
  "Held is the same pair, long the left leg throughout.";
export const RANDOM =
  "Random decisions have the same pair, time in the market and number of trades, and no costs. " +
  "A share of 5% or less is significant if the daily returns are also two standard errors above zero.";

export function costViews({ fill_delay, cost_bps, borrow_pct }) {
  const fills =
    ["same-day fills", "next-day fills"][fill_delay] ?? `fills ${fill_delay} days later`;
  const costs = `${fills}, ${number(cost_bps)} bps a leg, ${number(borrow_pct)}% a year to borrow`;
  return [
    { view: "benchmark", title: "Benchmark view", terms: "same-day fills, no costs" },
    { view: "realistic", title: "Realistic view", terms: costs },
  ];
}

/** `null` where there are too few returns to show it. */
export function sharpeOf(score) {
  const returns = score.returns ?? score.trading_days - 1;
  return returns >= MIN_RETURNS ? score.sharpe : null;
}

export function sharpe(score) {
  const [ratio, error] = [sharpeOf(score), score.sharpe_error];
  return ratio === null ? NONE : [fixed(ratio), error != null && h("small", ` ±${fixed(error)}`)];
}

/** One setting of a sweep gets no verdict, which would not allow for the others tried. */
export function luckText(luck, setting) {
  if (!luck) return NONE;
  const verdict = luck.significant ? "significant" : "could be luck";
  return [percent(luck.share_pct, 1), !setting && h("small", ` ${verdict}`)];
}

export const trades = (row) => count(row.trades);

const result = (row) => [
  gainPercent(row.cumulative_return_pct),
  row.ruined_on && h("small.under", `ruined ${row.ruined_on}`),
];
const SCORES = [
  column("Strategy", (row) => row.name, ".wrap.name"),
  column("Return", result, ".num"),
  column("Sharpe", sharpe, ".num.wrap"),
  column("Drawdown", (row) => percent(row.max_drawdown_pct), ".num"),
  column("Trades", trades, ".num.wide"),
  column("Turnover", (row) => `${fixed(row.turnover, 1)}×`, ".num.wide"),
  column("In market", (row) => percent(row.time_in_market_pct, 0), ".num.wide"),
  column("Beta", (row) => fixed(row.beta), ".num.wide"),
  column("Paid", (row) => percent(row.costs_pct), ".num.wide"),
];

/** `entries` are `[name, scores in the four views]`. */
export function scoreTables(costs, entries) {
  return costViews(costs).map(({ view, title, terms }) => {
    const rows = entries.flatMap(([name, scores]) => {
      const [own, held] = [scores[view], scores[`held_${view}`]];
      const isHeld = JSON.stringify(own) === JSON.stringify(held);
      const heldRow = isHeld ? [] : [{ name: h("span.held", "held"), ...held }];
      return [{ name: h("b", labelText(name)), ...own }, ...heldRow];
    });
    return part([title, h("small", terms)], phoneTable(title, SCORES, rows));
  });
}

/** The two steps from the benchmark's return to the realistic one, in points. */
export const EFFECTS = [
  column("Effect of costs", (row) => signed(row.effects.cost_effect_pct), ".num.wrap"),
  column("Effect of the delay", (row) => signed(row.effects.delay_effect_pct), ".num.wrap"),
];

/** Both views share their axes, so that the cost of trading can be seen. */
export function curveCharts(costs, curves, name) {
  if (!curves.dates.length) return note("No day is recorded yet.");
  const pair = (series, view, filled) => [
    { name, values: series[view], tone: "line", filled },
    { name: "held", values: series[`held_${view}`], tone: "faint", dashed: true },
  ];
  const charts = costViews(costs).map(({ view, title }) =>
    h(
      "div.stack",
      part(
        [title, h("small", "equity, starting from 1")],
        chart({
          label: `${title}: equity against the pair held`,
          days: curves.dates,
          lines: pair(curves.equity, view),
          span: extremes(curves.equity),
          format: (value) => fixed(value, 4),
        }),
      ),
      h("h4", "Drawdown"),
      chart({
        label: `${title}: drawdown`,
        days: curves.dates,
        lines: pair(curves.drawdown_pct, view, true),
        span: extremes(curves.drawdown_pct),
        format: percent,
        unit: "%",
        downward: true,
        height: 120,
      }),
    ),
  );
  return [
    h("div.columns", charts),
    curves.thinned && note("Days are left out of these curves. The scores use them all."),
  ];
}

function extremes(views) {
  return Object.values(views).flatMap((values) => [Math.min(...values), Math.max(...values)]);
}
