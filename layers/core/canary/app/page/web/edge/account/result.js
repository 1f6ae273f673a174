// The account's result in full: the waterfall, its curve beside an index fund, and its returns.

import { along, chart, isGap, withGaps } from "../../parts/chart.js";
import { card, facts, h, later, note, part, sentence } from "../../parts/dom.js";
import {
  count,
  fixed,
  gain,
  gainPercent,
  gainRate,
  signed,
  signedPercent,
} from "../../parts/figures.js";
import { column, table } from "../../parts/table.js";
import { basisText, reasonText } from "../../parts/words.js";
import { waterfall } from "./waterfall.js";

const FLOWS = [
  { shape: "up", tone: "ink", name: "Moved in" },
  { shape: "down", tone: "ink", name: "Moved out" },
];
const END = { shape: "dot", tone: "line", name: "The account" };
const AXIS_LETTERS = 9;
const MAX_MARKED_FLOWS = 20;

export function resultCard(edge) {
  const { attribution, account } = edge.review;
  const check = account?.broker_check;
  const agreement =
    check?.agrees &&
    !account.flows_note &&
    `The result agrees with the broker’s Change in NAV, ${check.first} to ${check.last}.`;
  const drawn = curve(edge);
  return card(
    "Where the result came from",
    agreement && note(agreement),
    drawn ? h("div.columns", waterfall(edge.review), drawn) : waterfall(edge.review),
    attribution.profit_loss_base !== null && returnsPart(edge.review),
  );
}

function curve({ review, ask }) {
  const hasFund = review.returns.benchmarks[0]?.reason === null;
  if (!review.account && !hasFund) return null;
  const title = hasFund ? "Equity, beside the same flows in SPY" : "Daily equity";
  return later(async () => {
    const series = await ask("/equity");
    const drawn = equityChart(series, review.attribution);
    return [drawn && part(title, drawn), review.returns.drawdown && drawdown(series, review)];
  });
}

function equityChart({ points, same_flows }, result) {
  // Between a statement's two ends the account's path is unknown, so no line joins them.
  const isJoined = (one, next) => one && next && !isGap(one.day, next.day);
  const isAlone = (point, at) =>
    !isJoined(points[at - 1], point) && !isJoined(point, points[at + 1]);
  const alone = points.length ? points.filter(isAlone) : ends(result);
  const isDaily = alone.length < points.length;
  if (!isDaily && !same_flows.length) return null;
  const flows = points.filter((point) => point.flow_base && !alone.includes(point));
  flows.sort((a, b) => Math.abs(b.flow_base) - Math.abs(a.flow_base));
  const marks = [...flows.slice(0, MAX_MARKED_FLOWS).map(flowMark), ...alone.map(endMark)];
  const own = withGaps(
    points.map(({ day }) => day),
    points.map(({ equity_base }) => equity_base),
  );
  const inFund = new Map(same_flows.map(({ day, value_base }) => [day, value_base]));
  const days = [
    ...new Set([...own.keys(), ...inFund.keys(), ...alone.map(({ day }) => day)]),
  ].sort();
  const line = (name, values, more) => ({
    name,
    values: along(days, values),
    ...more,
  });
  return [
    chart({
      label: isDaily ? "Daily equity, with flows marked" : "The same flows in SPY",
      days,
      lines: [
        isDaily && line("Equity", own, { tone: "line" }),
        inFund.size > 0 && line("In SPY", inFund, { tone: "mark", dashed: true }),
      ].filter(Boolean),
      marks,
      key: [...(flows.length ? FLOWS : []), ...(alone.length ? [END] : [])],
      format: fixed,
      height: 200,
      axisLetters: AXIS_LETTERS,
    }),
    flows.length > MAX_MARKED_FLOWS &&
      note(`The ${MAX_MARKED_FLOWS} largest of ${count(flows.length)} flows are marked.`),
    alone.length > 0 && note("Where there is no daily equity, a dot marks each known day."),
  ];
}

function drawdown({ points }, { sentences }) {
  const values = points.map((point) => point.drawdown_pct);
  return part(
    "Drawdown",
    note(sentence(sentences.drawdown)),
    values.some(Boolean) &&
      chart({
        label: "The fall of the time-weighted return from its peak",
        days: points.map(({ day }) => day),
        lines: [{ name: "From the peak", values, tone: "loss", filled: true }],
        span: [0],
        unit: "%",
        format: signedPercent,
        height: 120,
        axisLetters: AXIS_LETTERS,
      }),
  );
}

function flowMark({ day, equity_base, flow_base }) {
  const text = `Flow ${signed(flow_base)}`;
  return { ...FLOWS[flow_base > 0 ? 0 : 1], day, value: equity_base, text };
}

function endMark({ day, equity_base }) {
  return { ...END, day, value: equity_base, text: `Equity ${fixed(equity_base)}` };
}

function ends({ period_from, period_to, starting_equity_base, ending_equity_base }) {
  return [
    { day: period_from, equity_base: starting_equity_base },
    { day: period_to, equity_base: ending_equity_base },
  ];
}

function returnsPart({ returns, sentences: { returns: said } }) {
  const { time_weighted_source: source, broker_check: check, benchmarks } = returns;
  function figure(kind) {
    const [rate, yearly] = [returns[`${kind}_pct`], returns[`${kind}_annual_pct`]];
    if (rate === null) return h("span.faint", `unknown: ${reasonText(returns[`${kind}_reason`])}`);
    return [yearly !== null && h("small", gainPercent(yearly), " a year "), gainRate(rate)];
  }
  const own = part(
    "Returns over the period",
    facts(
      [`Time-weighted${source === "broker" ? ", the broker’s" : ""}`, figure("time_weighted")],
      ["Money-weighted", figure("money_weighted")],
    ),
    check && note(returnCheck(check)),
    returns.flat_days > 0 && note(sentence(said)),
  );
  return h("div.columns", own, benchmarks.length > 0 && funds(benchmarks));
}

function returnCheck({ agrees, first, last, time_weighted_pct, broker_time_weighted_pct }) {
  const [own, brokers] = [time_weighted_pct, broker_time_weighted_pct].map(signedPercent);
  const verdict = agrees ? "agrees with the broker’s" : `is ${own}, and the broker’s ${brokers}`;
  return `From ${first} to ${last} the time-weighted return ${verdict}.`;
}

function funds(rows) {
  if (rows.every(({ reason }) => reason === rows[0].reason) && rows[0].reason)
    return note(`The same flows in an index fund are unknown: ${reasonText(rows[0].reason)}.`);
  const name = ({ label, basis, reason }) => [
    label,
    h("small.under", reason ? reasonText(reason) : basisText(basis)),
  ];
  const columns = [
    column("The same flows in", name, ".wrap"),
    column("Would make", (row) => gain(row.profit_loss_base), ".num"),
    column("Account less that", (row) => gain(row.difference_base), ".num"),
  ];
  return table("The same flows in an index fund", columns, rows);
}
