// Daily lines with marks, drawn by uPlot. The line above a chart is its legend and its readout.

import { fill, h } from "./dom.js";
import { fixed } from "./figures.js";

const DAY = 86_400;
const TICK_DAYS = [1, 2, 7, 14, 30, 60, 90, 180, 365, 730, 1825, 3650];
const GLYPHS = { up: "▲", down: "▼", dot: "●", ring: "○", square: "■" };
const STEPS = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -20,
  PageDown: 20,
  Home: -Infinity,
  End: Infinity,
};
const REACH = 14;
const LONGEST_GAP = 10;

export const secondsOf = (day) => Date.parse(day) / 1000;
export const dayAt = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 10);
const font = (size) => `${size}px ${getComputedStyle(document.body).fontFamily}`;
export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/**
 * `lines` are `{ name, values, tone, dashed, filled }`, with a value for each of `days`.
 * `marks` are `{ day, value, shape, tone, text, tag }`, and `key` names their shapes.
 * `onPick(day)` hears of a click or of Enter. `span` holds values that the axis must include.
 * Charts with the same `axisLetters`, the room for an axis's labels, line up.
 */
export function chart(asked) {
  const spec = { marks: [], key: [], span: [], height: 220, unit: "", ...asked };
  const { label, days, key, height, onPick } = spec;
  const readout = h("figcaption.readout");
  const area = h("div.plot", {
    tabindex: 0,
    role: "img",
    "aria-label": `${label}. Arrow keys read each day.`,
  });
  const resting = spec.restOn ? days.indexOf(spec.restOn) : days.length - 1;
  let plot = null;
  let at = resting;

  function read(index) {
    at = index ?? resting;
    fill(readout, reading(spec, at));
  }

  function onKey(event) {
    if (event.key === "Enter") return onPick?.(days[at]);
    const next = steppedTo(event, at, days.length);
    if (next === null) return;
    plot.setCursor({ left: plot.valToPos(plot.data[0][next], "x"), top: 0 }, false);
    read(next);
  }

  mount(area, readout, height, (width) => {
    const data = [days.map(secondsOf), ...spec.lines.map((line) => line.values)];
    plot = new uPlot({ ...options(spec, read), width, height }, data, area);
    if (onPick) plot.over.addEventListener("click", () => onPick(days[nearMark(plot, spec) ?? at]));
    return plot;
  });
  area.addEventListener("keydown", onKey);
  read(null);
  const shapes = key.map(({ shape, tone, name }) => h("span", glyph(shape, tone), name));
  return h("figure.chart", readout, area, key.length > 0 && h("div.readout.key", shapes));
}

export function isGap(day, next) {
  return secondsOf(next) - secondsOf(day) > LONGEST_GAP * DAY;
}

/** Values by day. A null breaks the line, so that it does not run through weeks that have none. */
export function withGaps(days, values) {
  const entries = days.flatMap((day, at) => {
    const gap = isGap(day, days[at + 1]) ? [[dayAt(secondsOf(day) + DAY), null]] : [];
    return [[day, values[at]], ...gap];
  });
  return new Map(entries);
}

/** A value for each of `days`. A day without one is bridged, unless it lies in a gap. */
export function along(days, values) {
  let last;
  return days.map((day) => {
    if (values.has(day)) return (last = values.get(day));
    return last === null ? null : undefined;
  });
}

/** Keeps the plot that `create(width)` gives as wide as its area, and in the theme's colours. */
export function mount(area, readout, height, create) {
  let plot = null;
  const repaint = () => plot.redraw(false);
  function onResize() {
    const width = area.clientWidth;
    if (plot && !area.isConnected) {
      removeEventListener("canary:theme", repaint);
      plot.destroy();
      plot = null;
    } else if (plot) {
      plot.setSize({ width, height });
    } else if (width) {
      plot = create(width);
      addEventListener("canary:theme", repaint);
    }
  }
  area.style.height = `${height}px`;
  area.addEventListener("focus", () => readout.setAttribute("aria-live", "polite"));
  area.addEventListener("blur", () => readout.removeAttribute("aria-live"));
  new ResizeObserver(onResize).observe(area);
}

/** Where a key moves the reading to, or null if it is no such key. */
export function steppedTo(event, at, length) {
  if (!(event.key in STEPS)) return null;
  event.preventDefault();
  return Math.max(0, Math.min(length - 1, at + STEPS[event.key]));
}

export function glyph(shape, tone) {
  return h(`i.glyph.tone-${tone}`, { "aria-hidden": "true" }, GLYPHS[shape]);
}

function reading({ days, lines, marks, format }, at) {
  const here = marks.filter((mark) => mark.day === days[at]);
  const values = lines.map(({ name, values, tone, dashed }) =>
    h(
      "span",
      h(`i.swatch.tone-${tone}${dashed ? ".dashed" : ""}`),
      `${name} `,
      h("b", format(values[at])),
    ),
  );
  const first = here[0] && h("span.said", glyph(here[0].shape, here[0].tone), here[0].text);
  return [
    h("span", days[at]),
    values,
    first,
    here.length > 1 && h("span", `and ${here.length - 1} more`),
  ];
}

/** A finger cannot hit one day in a year, so a click near a mark means that mark. */
function nearMark(plot, { days, marks }) {
  const distance = (mark) => Math.abs(plot.valToPos(secondsOf(mark.day), "x") - plot.cursor.left);
  const [nearest] = marks
    .filter((mark) => distance(mark) <= REACH)
    .sort((a, b) => distance(a) - distance(b));
  return nearest && days.indexOf(nearest.day);
}

/** The one along the bottom, still without its ticks, and the one of the values. */
export function axes({ unit, axisLetters = 5 }) {
  const axis = { font: font(11), stroke: () => colour("faint"), ticks: { show: false }, gap: 4 };
  const lengths = (labels) => (labels ?? []).map((label) => label.length);
  return [
    { ...axis, size: 24, grid: { show: false } },
    {
      ...axis,
      size: (_, labels) => 12 + 6.5 * Math.max(axisLetters, ...lengths(labels)),
      space: 32,
      grid: { stroke: () => colour("rule"), width: 1 },
      values: (_, ticks) => valueTicks(ticks, unit),
    },
  ];
}

function options(spec, read) {
  const [days, values] = axes(spec);
  return {
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
    legend: { show: false },
    cursor: { y: false, drag: { x: false, setScale: false }, points: { show: false } },
    padding: [12, 16, 0, 0],
    scales: {
      x: {
        range: (_, first, last) => (first === last ? [first - DAY, last + DAY] : [first, last]),
      },
      y: { dir: spec.downward ? -1 : 1, range: (_, low, high) => range(spec, low, high) },
    },
    axes: [{ ...days, space: 68, incrs: TICK_DAYS.map((n) => n * DAY), values: dayTicks }, values],
    series: [{}, ...spec.lines.map((line) => seriesOf(line, spec.days.length))],
    hooks: {
      draw: [(plot) => drawMarks(plot, spec.marks)],
      setCursor: [(plot) => read(plot.cursor.idx)],
    },
  };
}

function seriesOf({ tone, dashed, filled }, length) {
  return {
    stroke: () => colour(tone),
    fill: filled ? () => `${colour(tone)}22` : undefined,
    width: 1.5,
    dash: dashed ? [4 * devicePixelRatio, 3 * devicePixelRatio] : undefined,
    points: { show: length < 3, size: 5 },
  };
}

function range({ marks, span, downward }, low, high) {
  const values = [low, high, ...span, ...marks.map((mark) => mark.value)].filter(
    (each) => each != null,
  );
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = (most - least) * 0.08 || Math.abs(most) * 0.01 || 1;
  return [downward ? 0 : least - margin, most + margin];
}

function valueTicks(ticks, unit) {
  const places = Math.max(
    0,
    ...ticks.map((each) => each.toFixed(6).replace(/0+$/, "").split(".")[1].length),
  );
  return ticks.map((each) => fixed(each, places) + unit);
}

function dayTicks(_, ticks, _axis, _space, step) {
  const parts =
    step < 30 * DAY ? { month: "short", day: "numeric" } : { month: "short", year: "numeric" };
  return ticks.map((each) =>
    new Date(each * 1000).toLocaleDateString("en-US", { ...parts, timeZone: "UTC" }),
  );
}

function drawMarks(plot, marks) {
  const { ctx } = plot;
  const size = 5 * uPlot.pxRatio;
  const tones = new Map(
    [...new Set(marks.map(({ tone }) => tone))].map((tone) => [tone, colour(tone)]),
  );
  ctx.save();
  ctx.setLineDash([]);
  Object.assign(ctx, {
    strokeStyle: colour("card"),
    lineWidth: 2 * uPlot.pxRatio,
    textAlign: "center",
  });
  ctx.font = `600 ${font(11 * uPlot.pxRatio)}`;
  for (const { day, value, shape, tone, tag } of marks) {
    const [x, y] = [plot.valToPos(secondsOf(day), "x", true), plot.valToPos(value, "y", true)];
    ctx.fillStyle = tones.get(tone);
    outline(ctx, shape, x, y, size);
    ctx.stroke();
    ctx.fill();
    if (tag) ctx.strokeText(tag, x, y - 2.4 * size);
    if (tag) ctx.fillText(tag, x, y - 2.4 * size);
  }
  ctx.restore();
}

function outline(ctx, shape, x, y, size) {
  ctx.beginPath();
  if (shape === "dot") return ctx.arc(x, y, 0.8 * size, 0, 2 * Math.PI);
  if (shape === "square") return ctx.rect(x - 0.7 * size, y - 0.7 * size, 1.4 * size, 1.4 * size);
  const tip = shape === "up" ? -size : size;
  ctx.moveTo(x, y + tip);
  ctx.lineTo(x + size, y - 0.8 * tip);
  ctx.lineTo(x - size, y - 0.8 * tip);
  ctx.closePath();
}
