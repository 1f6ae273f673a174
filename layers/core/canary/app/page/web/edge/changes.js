// Every change. The API sorts, filters and totals, and the page holds one page of rows.

import { DAY_FIELD, pager, select, typed } from "../parts/controls.js";
import { button, card, fill, h, note, slot } from "../parts/dom.js";
import { count, counted, fixed, gain, orUnknown, signedNumber } from "../parts/figures.js";
import { column, table, twoLines } from "../parts/table.js";
import { labelOf, reasonText, sessions } from "../parts/words.js";
import { FILTERS, keepInAddress, route, without } from "../route.js";
import { calculation } from "./calculation.js";
import { decisionColumns } from "./findings.js";
import { movementsPart } from "./movements.js";

const ROWS = 25;
const HORIZONS = [1, 5, 20];
const ACTIONS = ["open", "add", "trim", "exit"];
const DIRECTIONS = ["long", "short"];
const SORTS = ["time", "symbol", "action", "notional", ...HORIZONS.map((n) => `impact_${n}`)];

/** The address holds the filter, the order and the page. What makes no sense there is ignored. */
function chosen() {
  const { symbol, action, direction, from, to, stocks, sort, order, page } = route();
  const among = (values, value) => (values.includes(value) ? value : undefined);
  const day = (text) => (Date.parse(text) ? text.match(/^\d{4}-\d\d-\d\d$/)?.[0] : undefined);
  return {
    filter: {
      symbol,
      action: among(ACTIONS, action),
      direction: among(DIRECTIONS, direction),
      date_start: day(from),
      date_end: day(to),
      stocks_only: stocks && true,
    },
    sort: among(SORTS, sort) ?? "time",
    descending: order !== "up",
    offset: /^[1-9]\d{0,6}$/.test(page) ? (page - 1) * ROWS : 0,
  };
}

/** Gives its `element`, and `showDays`, which lists some days and brings them into view. */
export function changesCard(edge) {
  const rows = slot();
  const fields = h("div.stack");
  const movements = h("div.stack");
  const moves = pager(ROWS, (offset) => choose({ page: offset ? offset / ROWS + 1 : null }));
  const columns = columnsOf(edge);
  let latest = 0;
  let shownFilter = null;

  function choose(changes, options) {
    keepInAddress({ page: null, ...changes }, options);
    return show();
  }

  function show() {
    const turn = ++latest;
    const { filter, sort, descending, offset } = chosen();
    return rows.load(async () => {
      const asked = edge.changes({ ...filter, sort, descending, offset, limit: ROWS });
      const page = await asked.catch((error) => {
        if (turn === latest) forgetRows();
        throw error;
      });
      if (turn !== latest) return null;
      if (offset && offset >= page.total_count) return choose({}, { replace: true });
      moves.update(offset, page.total_count);
      if (shownFilter !== JSON.stringify(filter))
        fill(movements, page.movement_count > 0 && movementsPart(edge, filter));
      shownFilter = JSON.stringify(filter);
      if (!page.total_count) return [reach(edge, filter, page), nothing(edge, filter, clear)];
      const grid = table("Every change", columns, page.changes, {
        open: (change) => calculation(edge, change),
        sorting: { by: sort, descending, onSort },
        footer: (each) => total(each, page),
      });
      return [reach(edge, filter, page), grid];
    });
  }

  function forgetRows() {
    moves.update(0, 0);
    fill(movements);
    shownFilter = null;
  }

  async function onSort(sort) {
    const now = chosen();
    const descending = sort === now.sort ? !now.descending : !["symbol", "action"].includes(sort);
    await choose({ sort, order: descending ? null : "up" });
    rows.element.querySelector(`[data-sort="${sort}"]`)?.focus({ preventScroll: true });
  }

  function clear() {
    choose(without(FILTERS));
    fill(fields, filters(edge, choose)).querySelector("input").focus();
  }

  async function showDays(from, to) {
    const shown = choose({ ...without(FILTERS), from, to });
    fill(fields, filters(edge, choose));
    await shown;
    element.focus({ preventScroll: true });
    element.scrollIntoView();
  }

  show();
  fill(fields, filters(edge, choose));
  const element = card("Every change", fields, rows.element, moves.element, movements);
  element.tabIndex = -1;
  return { element, showDays };
}

function reach({ review }, { date_start, date_end }, { saved_from }) {
  if (!date_start && !date_end) return null;
  if (!saved_from) return note("Dates reach every day held, whatever the period.");
  return note(`This file holds the changes from ${saved_from} to ${review.as_of}.`);
}

function nothing({ listsTrades }, filter, clear) {
  const unlisted =
    "The statements do not list every trade with its contract, so changes are unknown.";
  if (!Object.values(filter).some(Boolean))
    return note(listsTrades ? "No trade changed a position." : unlisted);
  const why = filter.symbol ? " A symbol must be typed in full. " : " ";
  return note(
    listsTrades ? `No change matches.${why}` : `${unlisted} `,
    button("Clear the filters", clear),
  );
}

function columnsOf(edge) {
  const impact = (horizon, at) => {
    const kind = horizon === edge.review.horizon_sessions ? ".num" : ".num.wide";
    return column(
      sessions(horizon),
      (change) => score(change.scores[at]),
      kind,
      `impact_${horizon}`,
    );
  };
  return [
    ...decisionColumns(edge),
    column("Quantity", (change) => signedNumber(change.delta_quantity), ".num.wide"),
    column(
      "VWAP",
      (change) => [fixed(change.execution_vwap, 4), " ", h("small", change.currency)],
      ".num.wide",
    ),
    column(
      "Traded",
      (change) => orUnknown(fixed, change.execution_notional_base),
      ".num.wide",
      "notional",
    ),
    ...HORIZONS.map(impact),
  ];
}

function score({ reason, decision_impact_base, remark }) {
  return reason
    ? h("small", { title: reasonText(reason) }, labelOf("short_reasons", reason))
    : [gain(decision_impact_base), remark && h("small.under", { title: remark }, "large move")];
}

function total({ sort }, { totals, total_count }) {
  if (sort === "time") return twoLines("Total", counted(total_count, "change"));
  if (sort === "notional") {
    const { known_notional_base: sum, notional_known_count: known, eligible_changes } = totals;
    const ofAll = known < eligible_changes ? ` of ${count(eligible_changes)}` : "";
    return twoLines(fixed(sum), `${count(known)}${ofAll} in stocks`);
  }
  const at = totals.horizons.find((each) => `impact_${each.sessions}` === sort);
  return at && twoLines(gain(at.total_base), `${count(at.sample_count)} scored`);
}

function filters({ review }, choose) {
  const { filter } = chosen();
  const oneOf = (label, name, values) =>
    select(
      label,
      [[undefined, "All"], ...values.map((value) => [value, value])],
      filter[name],
      (value) => choose({ [name]: value }),
    );

  const field = (label, name, attributes) =>
    typed(label, attributes, (value, options) => choose({ [name]: value }, options));
  const symbols = review.overlapping.by_symbol.map(
    ({ symbol }) => symbol && h("option", { value: symbol }),
  );
  const onchange = ({ target }) => choose({ stocks: target.checked ? "only" : null });
  return h(
    "div.controls.filters",
    { role: "group", "aria-label": "Filters" },
    field("Symbol", "symbol", {
      type: "search",
      value: filter.symbol,
      list: "symbols",
      maxlength: 128,
      size: 12,
      spellcheck: "false",
    }),
    h("datalist", { id: "symbols" }, symbols),
    oneOf("Action", "action", ACTIONS),
    oneOf("Direction", "direction", DIRECTIONS),
    field("From", "from", { ...DAY_FIELD, value: filter.date_start }),
    field("To", "to", { ...DAY_FIELD, value: filter.date_end }),
    h(
      "label.check",
      h("input", { type: "checkbox", checked: filter.stocks_only, onchange }),
      "Stocks and ETFs only",
    ),
  );
}
