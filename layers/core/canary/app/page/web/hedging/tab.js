// The Hedging tab: the lists, and the way to one backtest or run.

import { get } from "../api.js";
import { card, h, note, prose } from "../parts/dom.js";
import {
  NONE,
  count,
  counted,
  gainPercent,
  instant,
  percent,
  signedPercent,
} from "../parts/figures.js";
import { column, twoLines } from "../parts/table.js";
import { spaced } from "../parts/words.js";
import { link } from "../route.js";
import { saved } from "../saved.js";
import { AFRESH, BACKTESTS, backtestView, windowView } from "./backtest.js";
import { runView } from "./run.js";
import { mayChange, soon, statusText } from "./status.js";
import { keptPages, phoneTable } from "./tables.js";
import { titled } from "./title.js";
import { sharpe } from "./views.js";

const RUNS = "/api/hedging/runs";
const ROWS = 25;
const NAMED = 12;

export async function hedgingTab({ backtest = saved?.route.backtest, strategy, start, run, ...more }) {
  if (backtest)
    return start ? windowView(backtest, strategy, start) : backtestView(backtest, strategy, more);
  if (run) return storedRun(await get(`${RUNS}/${encodeURIComponent(run)}`));
  const [backtests, runs] = await Promise.all(
    [BACKTESTS, RUNS].map((path) => get(path, { limit: ROWS })),
  );
  return h(
    "div.stack.loose",
    titled(
      "Hedging",
      "Pairs traded by deciders and agents, each beside the same pair merely held.",
    ),
    card(
      "Backtests",
      backtests.total
        ? listing(BACKTESTS, "backtests", backtests, backtestColumns())
        : note(
            prose(
              "None yet. Load prices with `canary hedging load FILE`, then run `canary backtest --start DATE --end DATE`.",
            ),
          ),
    ),
    card(
      "Runs",
      runs.total
        ? [
            note("Scored at the loaded prices, with same-day fills and no costs."),
            listing(RUNS, "runs", runs, runColumns()),
          ]
        : note(
            prose("None yet. `canary hedging --help` shows how an agent or a decider records one."),
          ),
    ),
  );
}

/** It is drawn again while any backtest on show is unfinished: a stopped one may be resumed. */
function listing(path, name, first, columns) {
  let [atHand, latest] = [first, 0];
  async function page(offset, limit) {
    const turn = ++latest;
    const answer = await ((!offset && atHand) || get(path, { offset, limit }));
    atHand = null;
    if (answer.backtests?.some(mayChange)) soon(pages.element, () => turn === latest && pages.refresh());
    return { rows: answer[name], total: answer.total };
  }
  const pages = keptPages(name, ROWS, page, (rows) => phoneTable(`The ${name}`, columns, rows));
  return pages.element;
}

function backtestColumns() {
  const strategies = ({ strategies: labels }) =>
    labels.length > NAMED ? `${count(labels.length)} strategies` : labels.join(" · ");
  const name = (row) =>
    twoLines(h("a", { href: link({ backtest: row.id, ...AFRESH }) }, row.id), strategies(row));
  return [
    column("Backtest", name, ".wrap"),
    column("Period", (row) => period(row.start, row.end), ".wrap"),
    column("Started", (row) => instant(row.created_at), ".wide"),
    column("Status", statusText, ".wrap"),
    column("Windows", (row) => count(row.window_count), ".num.wide"),
  ];
}

function runColumns() {
  const name = (row) =>
    twoLines(h("a", { href: link({ run: row.id }) }, `${row.left}/${row.right}`), row.model);
  return [
    column("Run", name, ".wrap"),
    column("Period", (row) => period(row.start_date, row.end_date), ".wrap"),
    column("Status", runStatus, ".wide"),
    column("Trades", (row) => count(row.score.trades), ".num.wide"),
    column("Sharpe", (row) => sharpe(row.score), ".num.wide"),
    column("Drawdown", (row) => percent(row.score.max_drawdown_pct), ".num.wide"),
    column("Return", runReturn, ".num"),
  ];
}

function runReturn({ score, recorded }) {
  const own = recorded && `own prices ${signedPercent(recorded.cumulative_return_pct)}`;
  return twoLines(gainPercent(score.cumulative_return_pct), own);
}

function runStatus({ status, live, days_on_time, score }) {
  const record = `live on ${count(days_on_time ?? 0)} of ${counted(score.trading_days, "day")}`;
  return live ? `${spaced(status)}, ${record}` : spaced(status);
}

function period(start, end) {
  return start ? [h("span.figure", start), " to ", h("span.figure", end)] : NONE;
}

function storedRun(run) {
  const transcriptOf = async (day) =>
    (await get(`${RUNS}/${encodeURIComponent(run.id)}/days/${day}`)).transcript;
  const about = [
    run.model,
    run.start && `${run.start} to ${run.end}`,
    spaced(run.status),
    run.live && "advanced nightly",
  ];
  return h(
    "div.stack.loose",
    titled(`${run.left}/${run.right}`, about.filter(Boolean).join(" · "), [
      "Backtests and runs",
      { run: null },
    ]),
    runView(run, transcriptOf),
  );
}
