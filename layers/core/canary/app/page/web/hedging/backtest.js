// One backtest, and one of its windows.

import { get } from "../api.js";
import { select } from "../parts/controls.js";
import { card, h, note, part, prose, warnings } from "../parts/dom.js";
import { NONE, count, counted, fixed, gainPercent, percent } from "../parts/figures.js";
import { column } from "../parts/table.js";
import { go } from "../route.js";
import { saved } from "../saved.js";
import { differencesCard } from "./differences.js";
import { conductCard, cutoffCard, repeatsCard, sweepCard } from "./experiments.js";
import { transcript } from "./reasons.js";
import { runView } from "./run.js";
import { isRunning, statusNotice } from "./status.js";
import { keptPages, phoneTable } from "./tables.js";
import { labelText, marked, titled, windowLink } from "./title.js";
import { together } from "./together.js";
import { EFFECTS, LUCK, RANDOM } from "./views.js";
import { curveCharts, luckText, scoreTables, sharpe } from "./views.js";

export const BACKTESTS = "/api/hedging/backtests";
const ROWS = 25;
const pathOf = (id) => `${BACKTESTS}/${encodeURIComponent(id)}`;

export const AFRESH = { strategy: null, row: null, choice: null, against: null, others: null };

export async function backtestView(id, strategy, { against, others }) {
  const report = await get(pathOf(id));
  const named = (wanted) => report.strategies.find((label) => label === wanted);
  const label = named(strategy) ?? named(report.sweep?.best?.label) ?? report.strategies[0];
  const scored = report.results.filter((result) => result.overall);
  // Of a sweep's settings, only the chosen one is shown in full.
  const inFull = scored.filter((result) => !result.setting || result.label === label);
  const split = inFull.filter((result) => result.split);
  const agents = report.results.filter((result) => result.conduct);
  return h(
    "div.stack.loose",
    titled(
      `Backtest ${id}`,
      scope(report),
      !saved && ["Backtests and runs", { backtest: null, ...AFRESH }],
    ),
    statusNotice(report, pathOf(id)),
    warnings(report.warnings),
    report.sweep && sweepCard(report, label),
    scored.length > 1 && together(report, scored),
    scored.length > 0 &&
      !report.progress &&
      differencesCard(BACKTESTS, report, against ?? scored[0].label, others),
    report.repeats.length > 0 && repeatsCard(report.repeats),
    inFull.length > 0 && results(report, inFull),
    split.length > 0 && cutoffCard(report.request.cutoff, split),
    agents.length > 0 && conductCard(agents),
    report.usage && note(usageText(report.usage)),
    !isRunning(report) && oneStrategy(report, label),
    note(provenance(report)),
  );
}

function provenance({ canary_version, market_version, results }) {
  const sources = new Map(results.map(({ source_hash, label }) => [source_hash, label]));
  return [
    canary_version && `Canary ${canary_version}`,
    `data ${market_version.split("/").pop().slice(0, 12)}`,
    ...[...sources].map(([hash, label]) => hash && `source of ${label} ${hash}`),
  ]
    .filter(Boolean)
    .join(" · ");
}

function usageText({ turns, input_tokens, output_tokens, cost }) {
  const priced =
    cost === null ? "" : ` That cost $${fixed(cost, cost < 1 ? 4 : 2)}.`;
  return `The model took ${counted(turns, "turn")}, ${count(input_tokens)} tokens in and ${count(output_tokens)} out.${priced}`;
}

function scope({ start, end, window_count, request, pool }) {
  const length = request.window_days ? ` of ${counted(request.window_days, "day")}` : "";
  const step = request.step_days ? `, one every ${counted(request.step_days, "day")}` : "";
  const symbols = pool.length > 12 ? counted(pool.length, "symbol") : pool.join(", ");
  const pairs = request.pair ? `the pair ${request.pair.join("/")}` : `pairs from ${symbols}`;
  return `${start} to ${end} · ${counted(window_count, "window")}${length}${step} · ${pairs}`;
}

function results({ request, overlapping }, scored) {
  const entries = scored.map((each) => [each.label, each.overall]);
  const strategy = column("Strategy", (row) => labelText(row.label), ".wrap.name");
  const luck = [
    strategy,
    column(
      "Windows above the pair held, realistic",
      (row) => `${count(row.beat_held)} of ${count(row.completed)}`,
      ".num.wrap",
    ),
    column("Random decisions as good", (row) => luckText(row.luck, row.setting), ".num.wrap"),
  ];
  return card(
    "Results",
    overlapping &&
      note("The windows overlap. Each day the account is shared among those that are open."),
    scoreTables(request.costs, entries),
    part(
      ["From the one view to the other", h("small", "in points of return")],
      phoneTable("Costs and delay", [strategy, ...EFFECTS], scored),
    ),
    scored[0].starts.length > 0 &&
      part(
        ["From each start date alone", h("small", "realistic returns")],
        phoneTable("By start date", [strategy, ...startColumns()], scored),
      ),
    part("How much could be luck", phoneTable("How much could be luck", luck, scored)),
    note(`${LUCK} ${RANDOM}`),
  );
}

function startColumns() {
  const at = (share) => (row) => {
    const gains = row.starts.map((start) => start.realistic_return_pct).sort((a, b) => a - b);
    const place = share * (gains.length - 1);
    return gainPercent((gains[Math.floor(place)] + gains[Math.ceil(place)]) / 2);
  };
  return [
    column("Starts", (row) => count(row.starts.length), ".num.wide"),
    column("Worst", at(0), ".num"),
    column("Median", at(0.5), ".num"),
    column("Best", at(1), ".num"),
  ];
}

function oneStrategy(report, label) {
  const labels = report.strategies.map((each) => [each, each]);
  const { parameters } = report.request.strategies[report.strategies.indexOf(label)];
  const curves = report.results.find((result) => result.label === label)?.curves;
  const settings = Object.entries(parameters)
    .filter(([, value]) => ![null, "", false].includes(value))
    .map(([name, value]) => `${name} ${JSON.stringify(value)}`);
  const page = (offset, limit) =>
    get(`${pathOf(report.id)}/windows`, { strategy: label, offset, limit });
  const list = (rows) => phoneTable("Windows", windowColumns(), rows);
  const element = card(
    `Equity and windows of ${label}`,
    h(
      "div.heading.inline",
      note(settings.join(" · ")),
      labels.length > 1 &&
        select("Strategy", labels, label, (strategy) => go({ strategy, row: null })),
    ),
    curves
      ? curveCharts(report.request.costs, curves, label)
      : note("It has no overall curve. Each completed window has its own."),
    part(
      "Windows",
      note(
        "Open one for its spread and each day’s reasons. Sharpe, drawdown, the rank against all pairs held and the share of random decisions are before costs.",
      ),
      keptPages("row", ROWS, page, list).element,
    ),
  );
  marked(`windows,${label}`, element.querySelector(".part:last-child h3")).tabIndex = -1;
  return element;
}

function windowColumns() {
  const score = (view, cell) => (row) => (row.scores ? cell(row.scores[view]) : NONE);
  const result = (view) => score(view, (each) => gainPercent(each.cumulative_return_pct));
  return [
    column("Start", (row) => windowLink("windows", row.strategy, row.start)),
    column("End", (row) => row.end, ".wide"),
    column(
      "Pair",
      (row) => [row.left ? `${row.left}/${row.right}` : NONE, h("small.under", remarks(row))],
      ".wrap",
    ),
    column("Benchmark", result("benchmark"), ".num.wide"),
    column("Realistic", result("realistic"), ".num"),
    column("Held, realistic", result("held_realistic"), ".num.wrap"),
    column("Sharpe", score("benchmark", sharpe), ".num.wide"),
    column(
      "Drawdown",
      score("benchmark", (each) => percent(each.max_drawdown_pct)),
      ".num.wide",
    ),
    column(
      "Rank",
      (row) =>
        row.rank ? [count(row.rank.place), h("small", ` / ${count(row.rank.pairs)}`)] : NONE,
      ".num.wide",
    ),
    column("Random as good", (row) => percent(row.luck?.share_pct, 1), ".num.wide"),
  ];
}

function remarks({ status, short, passed, days_skipped }) {
  return [
    status !== "completed" && status,
    short && "short window",
    passed === false && "no pair passed",
    days_skipped && `partial: ${counted(days_skipped, "day")} without a price`,
  ]
    .filter(Boolean)
    .join(", ");
}

export async function windowView(id, strategy, start) {
  const path = `${pathOf(id)}/windows/${encodeURIComponent(start)}`;
  const { window: row, run, failed_transcript } = await get(path, { strategy });
  const about = [row.strategy, `${row.start} to ${row.end}`, remarks(row)]
    .filter(Boolean)
    .join(" · ");
  const transcriptOf = async (day) => (await get(`${path}/days/${day}`, { strategy })).transcript;
  const { failure } = row;
  return h(
    "div.stack.loose",
    titled(run ? `${run.left}/${run.right}` : "No pair selected", about, [
      `Backtest ${id}`,
      { start: null },
    ]),
    failure &&
      h(
        "p.notice.problem",
        h("b", `Failed${failure.date ? ` on ${failure.date}` : ""}. `),
        prose(failure.message),
      ),
    failed_transcript && card("The exchange that failed", transcript(failed_transcript)),
    row.days_skipped > 0 &&
      h(
        "p.notice.caution",
        h("b", "Partial. "),
        `${counted(row.days_skipped, "day")} had no price for a leg and went unrecorded. The return across a gap counts as one day’s.`,
      ),
    run && runView(run, transcriptOf, { name: row.strategy, ended: row.scores !== null }),
  );
}
