// A file written by --html carries the API's answers, and this module stands in for the API.

import { beginsWith, isNamed, matchingMovements, packedChanges } from "./edge/packed.js";
import { queryOf } from "./route.js";

/** `null` on the served page. */
export const saved = JSON.parse(document.getElementById("saved")?.textContent ?? "null");

const LISTS = {
  "/api/edge/symbols": "symbols",
  "/api/edge/options": "rows",
  "/api/edge/habits": "rows",
};
const opened = new Map();

export async function savedAnswer(path, query) {
  if (!path.startsWith("/api/edge")) return stored(path, { ...query, account: null });
  // A file holds one snapshot, in one currency, and either the two windows or one period.
  const { account, snapshot, currency, year, period, start, end, cut_at_end, ...asked } = query;
  asked.window ??= saved.route.window ? "365d" : "period";
  // What is new was worked out only for the window that the file opens on.
  if (asked.since) return asked.window === saved.route.window ? stored("news", {}) : {};
  if (path === "/api/edge/changes")
    return changesPage({ ...asked, account: saved.labels[account] });
  if (path === "/api/edge/prices") return (await changesOf(asked)).prices(asked);
  if (asked.change_id) return { change: (await changesOf(asked)).one(asked.change_id) };
  return path in LISTS ? listPage(path, asked) : stored(path, asked);
}

async function stored(path, query) {
  const sorted = queryOf(Object.fromEntries(Object.entries(query).sort()));
  const key = sorted ? `${path}?${sorted}` : path;
  if (!Object.hasOwn(saved.answers, key)) {
    throw new Error("This file does not hold that view. `canary serve` shows it.");
  }
  if (!opened.has(key)) opened.set(key, unpacked(saved.answers[key]));
  return opened.get(key);
}

function unpacked(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).json();
}

async function changesOf({ window }) {
  return packedChanges(await stored("changes", {}), window);
}

async function changesPage(asked) {
  const { window, offset, limit, date_start: first, date_end: last } = asked;
  if (first && last && first > last)
    throw new Error(`The first day, ${first}, is after the last, ${last}.`);
  const moved = matchingMovements(await stored("movements", { window }), asked);
  const { first_days } = await stored("changes", {});
  return {
    ...(await changesOf(asked)).list(asked),
    saved_from: Object.values(first_days).sort()[0],
    movement_count: moved.length,
    movements: moved.slice(offset, offset + limit),
  };
}

async function listPage(path, { offset, limit, symbol, prefix, key, ...which }) {
  const all = (await stored(path, which))[LISTS[path]];
  const found = all.filter(
    (row) =>
      (!symbol || isNamed(symbol, row.symbol)) &&
      (!prefix || beginsWith(prefix, row.symbol)) &&
      (!key || (row.key ?? row.kind) === key),
  );
  return { total_count: found.length, [LISTS[path]]: found.slice(offset, offset + limit) };
}
