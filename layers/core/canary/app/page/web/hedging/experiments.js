// A sweep with its heat map and its walk forward, a model's repeats, and a training cut-off.

import { chart } from "../parts/chart.js";
import { switcher } from "../parts/controls.js";
import { card, facts, fill, h, note, part } from "../parts/dom.js";
import {
  NONE,
  count,
  counted,
  fixed,
  gainPercent,
  percent,
  signed,
  signedPercent,
} from "../parts/figures.js";
import { column, inPages } from "../parts/table.js";
import { link } from "../route.js";
import { keptPages, phoneTable } from "./tables.js";
import { goTo, labelText, windowLink } from "./title.js";
import { luckText, sharpe, sharpeOf } from "./views.js";

const SIGNIFICANT = 0.95;
const DEEPEST_PCT = 42;
const ROWS = 12;
const MEASURES = {
  sharpe: { of: sharpeOf, text: (value) => fixed(value) },
  gain: {
    of: (score) => score.cumulative_return_pct,
    text: (value) => `${signed(value, 1)}%`,
  },
};
let measure = "sharpe";

export function sweepCard(report, current) {
  const { settings, best, walk_forward, withheld } = report.sweep;
  const maps = h("div.stack");
  function draw(wanted) {
    measure = wanted;
    fill(maps, heatMaps(report, current));
  }
  draw(measure);
  const measures = [
    ["sharpe", "Sharpe"],
    ["gain", "Return"],
  ];
  return card(
    `Sweep of ${counted(settings, "setting")}`,
    h(
      "div.columns",
      part(
        ["Heat map", h("small", "realistic view; choose a cell for its windows")],
        h("div.heading.inline", switcher("Colour by", measures, measure, draw)),
        maps,
      ),
      part(
        "The best, in hindsight",
        best && hindsight(report),
        withheld.map((why) => note(why)),
      ),
    ),
    walk_forward && walkForward(walk_forward),
  );
}

function hindsight({ sweep: { best, settings } }) {
  const verdict = best.deflated_sharpe >= SIGNIFICANT ? "Significant" : "Not significant";
  return [
    facts(
      [
        "Setting",
        h("a.breaks", { href: link({ strategy: best.label, row: null }) }, labelText(best.label)),
      ],
      ["Realistic Sharpe ratio", fixed(best.sharpe)],
      [`The best of ${count(settings)} without skill`, fixed(best.sharpe_by_chance)],
      ["Deflated Sharpe ratio", h("b", fixed(Math.floor(1000 * best.deflated_sharpe) / 1000, 3))],
    ),
    h("p", h("b", `${verdict}. `), "The best of many settings always looks good."),
    note(
      `The deflated ratio is the probability that it beats the best without skill. It is significant from ${SIGNIFICANT}.`,
    ),
  ];
}

/** One map for each strategy that was swept, all on one scale. */
function heatMaps(report, current) {
  const cells = report.results
    .filter(({ setting }) => setting)
    .map((result) => {
      return { ...result, value: result.overall && MEASURES[measure].of(result.overall.realistic) };
    });
  const reach = Math.max(...cells.map(({ value }) => Math.abs(value))) || 1;
  const stem = ({ label }) => label.match(/^[^=,]*(?=,)/)?.[0] ?? "";
  const marks = { reach, current, best: report.sweep.best?.label };
  return [...new Set(cells.map(stem))].map((name) => [
    name && h("h4", name),
    heatMap(
      cells.filter((cell) => stem(cell) === name),
      marks,
    ),
  ]);
}

/** The parameter with the fewest values runs across, and the others down. */
function heatMap(cells, marks) {
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const valuesOf = (name) => [...new Set(cells.map(({ setting }) => text(setting[name])))];
  const names = Object.keys(cells[0].setting);
  const varied = names.filter((name) => valuesOf(name).length > 1).reverse();
  const [across] =
    varied.length > 1 ? varied.sort((a, b) => valuesOf(a).length - valuesOf(b).length) : [];
  const down = ({ setting, repeat }) =>
    names
      .filter((name) => name !== across)
      .map((name) => `${name} ${text(setting[name])}`)
      .concat(repeat ? `run ${repeat}` : [])
      .join(", ");
  const heads = across ? valuesOf(across).sort((a, b) => a - b) : [null];
  const at = (row, head) =>
    cells.find((cell) => down(cell) === row && (!across || text(cell.setting[across]) === head));
  const line = (row) =>
    h(
      "tr",
      h("th", { scope: "row" }, row),
      heads.map((head) => h("td", tile(at(row, head), marks))),
    );
  const top = heads.map((head) => h("th", { scope: "col" }, h("small.under", across), head));
  return h(
    "div.scroller.heat",
    h(
      "table",
      { "aria-label": "Heat map" },
      across && h("thead", h("tr", h("td"), top)),
      h("tbody", [...new Set(cells.map(down))].map(line)),
    ),
  );
}

function tile(cell, { reach, current, best }) {
  if (!cell) return null;
  const { label, value } = cell;
  const element = h(
    label === best ? "a.best" : "a",
    {
      href: link({ strategy: label, row: null }),
      title: label,
      onclick: () => showWindows(label, label === current),
      "aria-current": label === current && "true",
    },
    value === null ? NONE : MEASURES[measure].text(value),
  );
  if (value) {
    element.style.setProperty("--heat", value > 0 ? "var(--gain)" : "var(--loss)");
    element.style.setProperty("--depth", `${(DEEPEST_PCT * Math.abs(value)) / reach}%`);
  }
  return element;
}

function showWindows(label, isShown) {
  goTo(`windows,${label}`);
  if (isShown) dispatchEvent(new Event("hashchange"));
}

function walkForward({ choices, overall, luck, curves }) {
  const columns = [
    column("Start", ({ label, start }) => windowLink("choices", label, start)),
    column("Setting", (choice) => h("span.breaks", labelText(choice.label)), ".wrap"),
    column("Sharpe before", (choice) => fixed(choice.earlier_sharpe), ".num.wrap"),
    column("Return", (choice) => gainPercent(choice.return_pct), ".num"),
  ];
  const page = async (offset) => ({
    rows: choices.slice(offset, offset + ROWS),
    total: choices.length,
  });
  return h(
    "div.columns",
    part(
      ["Walk forward", h("small", "each window with the best setting of those before it")],
      chart({
        label: "The walk forward's realistic equity",
        days: curves.dates,
        lines: [
          { name: "walk forward", values: curves.equity.realistic, tone: "line" },
          { name: "held", values: curves.equity.held_realistic, tone: "faint", dashed: true },
        ],
        format: (value) => fixed(value, 3),
      }),
      facts(
        ["Realistic return", gainPercent(overall.realistic.cumulative_return_pct)],
        ["Sharpe ratio", sharpe(overall.realistic)],
        ["Random decisions as good", luckText(luck)],
      ),
    ),
    part(
      "Its choices",
      keptPages("choice", ROWS, page, (rows) => phoneTable("Choices", columns, rows)).element,
    ),
  );
}

export function repeatsCard(all) {
  const interval = (name, text) => (row) => {
    const { mean, low, high } = row[name] ?? {};
    return row[name] ? [text(mean), h("small.under", `${text(low)} to ${text(high)}`)] : NONE;
  };
  const columns = [
    column(
      "Model",
      (row) => [row.label, h("small.under", counted(row.runs.length, "run"))],
      ".wrap.name",
    ),
    column("Return", interval("realistic_return_pct", signedPercent), ".num.wrap"),
    column(
      "Sharpe",
      interval("sharpe", (value) => fixed(value)),
      ".num.wrap",
    ),
    column("Same pair", (row) => percent(row.same_pair_pct, 0), ".num.wide"),
    column("Same position", (row) => percent(row.same_position_pct, 0), ".num.wide"),
  ];
  return card(
    "Repeats",
    note(
      "The realistic mean with its 95% interval, and how often two runs agree. The interval shows how the model varies, not how the market does.",
    ),
    phoneTable("Repeats", columns, all),
  );
}

export function cutoffCard(cutoff, results) {
  const rows = results.flatMap(({ label, split }) =>
    ["before", "after"].map((side) => ({ label, side, period: split[side] })),
  );
  const score =
    (cell, view = "realistic") =>
    ({ period }) =>
      period ? cell(period.scores[view]) : NONE;
  const gain = (each) => gainPercent(each.cumulative_return_pct);
  const columns = [
    column("Strategy", ({ label, side }) => [label, h("small", ` ${side}`)], ".wrap.name"),
    column("Return", score(gain), ".num"),
    column("Sharpe", score(sharpe), ".num.wrap"),
    column("Held", score(gain, "held_realistic"), ".num"),
    column(
      "Drawdown",
      score((each) => percent(each.max_drawdown_pct)),
      ".num.wide",
    ),
    column(
      "Daily returns",
      score((each) => count(each.returns)),
      ".num.wide",
    ),
  ];
  return card(
    `Either side of the cut-off, ${cutoff}`,
    note("In the realistic view. A model may remember what came before its training cut-off."),
    phoneTable("Either side of the cut-off", columns, rows),
  );
}

export function conductCard(results) {
  const of = (cell) => (row) => cell(row.conduct);
  const model = (row) => [labelText(row.label), h("small.under", row.conduct.served_models.join())];
  const columns = [
    column("Agent", model, ".wrap.name"),
    column(
      "Conversations",
      of((each) => count(each.conversations)),
      ".num.wide",
    ),
    column(
      "Used tools",
      of((each) => percent(each.tool_use_pct, 0)),
      ".num.wrap",
    ),
    column(
      "Invalid answers",
      of((each) => percent(each.invalid_answer_pct, 0)),
      ".num.wrap",
    ),
    column(
      "Days unanswered",
      of((each) => count(each.unanswered_days)),
      ".num.wrap",
    ),
  ];
  const list = (rows) => phoneTable("How the agents answered", columns, rows);
  return card("How the agents answered", inPages(ROWS, results, list));
}
