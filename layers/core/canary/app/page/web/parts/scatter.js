// Dots of days against an amount. Days are spread by their square root, as most are few.

import { axes, colour, glyph, mount, steppedTo } from "./chart.js";
import { fill, h } from "./dom.js";
import { count } from "./figures.js";

const DAY_TICKS = [0, 1, 7, 30, 90, 180, 365, 730, 1825, 3650];
const TICK_SPACE = 28;
const REACH = 24;
const CROWD = 200;

/**
 * `dots` are `{ days, value, shape, tone, text }`, and `key` names their shapes.
 * `guides` are `{ days, tone }`, for upright lines. `onPick(dot)` hears of a click or of Enter.
 */
export function scatter({ label, dots: unsorted, key, guides, hint, height, onPick }) {
  const dots = [...unsorted].sort((a, b) => a.days - b.days);
  const readout = h("figcaption.readout");
  const ring = h("i.ring", { hidden: true });
  const area = h("div.plot", {
    tabindex: 0,
    role: "img",
    "aria-label": `${label}. Arrow keys read each one.`,
  });
  let plot = null;
  let at = -1;

  const placeOf = ({ days, value }, inPixels) => [
    plot.valToPos(Math.sqrt(days), "x", inPixels),
    plot.valToPos(value, "y", inPixels),
  ];

  function read(index) {
    const dot = dots[(at = index)];
    fill(readout, dot ? h("span.said", glyph(dot.shape, dot.tone), dot.text) : hint);
    ring.hidden = !dot;
    if (dot) [ring.style.left, ring.style.top] = placeOf(dot).map((each) => `${each}px`);
  }

  function readNearest({ offsetX, offsetY }) {
    const distances = dots.map((dot) => {
      const [x, y] = placeOf(dot);
      return Math.hypot(x - offsetX, y - offsetY);
    });
    const least = Math.min(...distances);
    read(least <= REACH ? distances.indexOf(least) : -1);
  }

  function draw({ ctx, bbox }) {
    const radius = (dots.length > CROWD ? 2.2 : 4) * uPlot.pxRatio;
    const tones = Object.fromEntries(key.map(({ tone }) => [tone, colour(tone)]));
    ctx.save();
    ctx.fillStyle = colour("edge");
    ctx.fillRect(bbox.left, plot.valToPos(0, "y", true), bbox.width, uPlot.pxRatio);
    ctx.lineWidth = uPlot.pxRatio;
    ctx.setLineDash([3 * uPlot.pxRatio, 3 * uPlot.pxRatio]);
    for (const { days, tone } of guides) {
      const [x] = placeOf({ days, value: 0 }, true);
      ctx.strokeStyle = tones[tone];
      ctx.stroke(new Path2D(`M ${x} ${bbox.top} v ${bbox.height}`));
    }
    ctx.setLineDash([]);
    ctx.globalAlpha = dots.length > CROWD ? 0.5 : 0.8;
    ctx.lineWidth = 1.5 * uPlot.pxRatio;
    for (const dot of dots) {
      ctx.fillStyle = ctx.strokeStyle = tones[dot.tone];
      ctx.beginPath();
      ctx.arc(...placeOf(dot, true), radius, 0, 2 * Math.PI);
      if (dot.shape === "ring") ctx.stroke();
      else ctx.fill();
    }
    ctx.restore();
  }

  mount(area, readout, height, (width) => {
    const data = [dots.map(({ days }) => Math.sqrt(days)), dots.map(({ value }) => value)];
    plot = new uPlot({ ...options(data), hooks: { draw: [draw] }, width, height }, data, area);
    plot.over.append(ring);
    plot.over.addEventListener("mousemove", readNearest);
    plot.over.addEventListener("click", (event) => {
      readNearest(event);
      if (dots[at]) onPick(dots[at]);
    });
    return plot;
  });
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && dots[at]) onPick(dots[at]);
    const next = steppedTo(event, at, dots.length);
    if (next !== null) read(next);
  });
  read(-1);
  const shapes = key.map(({ shape, tone, name }) => h("span", glyph(shape, tone), name));
  return h("figure.chart", readout, area, h("div.readout.key", shapes));
}

function options([roots, values]) {
  const longest = Math.max(roots.at(-1), Math.sqrt(7));
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const margin = (most - least) * 0.08 || 1;
  const splits = ({ bbox }) => {
    const gap = (longest * TICK_SPACE * uPlot.pxRatio) / bbox.width;
    return DAY_TICKS.map(Math.sqrt).filter((root) => root <= longest && (!root || root > gap));
  };
  const [days, amounts] = axes({ unit: "" });
  return {
    legend: { show: false },
    cursor: { show: false },
    padding: [12, 16, 0, 0],
    scales: {
      x: { time: false, range: [-0.03 * longest, 1.03 * longest] },
      y: { range: [least - margin, most + margin] },
    },
    axes: [
      { ...days, splits, values: (_, ticks) => ticks.map((root) => `${count(root ** 2)} d`) },
      amounts,
    ],
    series: [{}, { paths: () => null, points: { show: false } }],
  };
}
