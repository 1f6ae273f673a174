// The broker's option results, in lists whose rows open into its facts.

import { card, facts, h, note, part, unbrokenDates } from "../parts/dom.js";
import {
  NONE,
  count,
  counted,
  dayOf,
  fixed,
  gain,
  gainOrUnknown,
  inCurrency,
  moment,
  number,
  price,
  signed,
  signedNumber,
  sumOrPart,
} from "../parts/figures.js";
import { column, paged, table } from "../parts/table.js";
import {
  accountTag,
  capital,
  missingText,
  reasonCounts,
  rowName,
  spaced,
  symbolText,
} from "../parts/words.js";

const ROWS = 10;
const RIGHTS = { C: "call", P: "put" };
const GROUPINGS = {
  exact_order: "one order on one day",
  unlinked_execution: "an execution without an order",
  option_event: "an event booked by the broker",
};
const ENDINGS = LABELS.endings;
const INDICATORS = { O: "to open", C: "to close", opening: "to open", closing: "to close" };

export function optionsCard(edge) {
  const { realized, open, cycles, ended } = edge.review.options;
  return card(
    "Option results",
    note(edge.review.method.options_method),
    h(
      "div.columns",
      h("div.stack", realizedList(edge, realized), openList(edge, open)),
      h("div.stack", completedList(edge, cycles), ended?.total_count > 0 && endedList(edge, ended)),
    ),
  );
}

/** Why an empty list of episodes proves nothing, if it does not. */
export function whyUnproved({ review, listsTrades }) {
  if (review.realized_stocks.missing_evidence.includes("asset_class"))
    return "Some trades have no asset class, and may be options.";
  const { total_count, total_base } = review.options.realized;
  const isProved = total_count > 0 || (listsTrades && total_base !== null);
  return isProved ? null : "The statements do not list every execution with its contract.";
}

/** Null unless every position has its result. */
export function openTotal({ snapshot_date, complete_count, total_count, known_pnl_base }) {
  return snapshot_date && complete_count === total_count ? (known_pnl_base ?? 0) : null;
}

export function cyclesTotal({ complete_pnl_count, completed_count, known_pnl_base }) {
  return complete_pnl_count === completed_count ? known_pnl_base : null;
}

export function realizedSummary(scope, unproved) {
  if (unproved && !scope.total_count) return unproved;
  return scope.total_count
    ? summary(counted(scope.total_count, "episode"), scope)
    : "No episode in these days.";
}

export function openSummary(scope, { open_options_day: day }) {
  if (!day) return "The statements show no open positions, so open options are unknown.";
  if (!scope.total_count) return `No option was held on ${day}.`;
  return summary(`${counted(scope.total_count, "position")} on ${day}`, scope);
}

function summary(subject, scope) {
  const kinds = [
    [scope.positive_count, "positive"],
    [scope.negative_count, "negative"],
    [scope.flat_count, "flat"],
    [scope.partial_count, "known only in part"],
    [scope.unavailable_count, "unknown"],
  ];
  const said = kinds.filter(([times]) => times).map(([times, kind]) => `${count(times)} ${kind}`);
  return `${subject}: ${said.join(", ")}.`;
}

function contract({ symbol, underlying, expiry, strike, put_call }) {
  if (!underlying || !expiry || strike === null || !put_call) return symbolText(symbol);
  return `${underlying} ${expiry} ${number(strike)} ${RIGHTS[put_call] ?? put_call}`;
}

function result(value, { pnl_status }) {
  return sumOrPart(pnl_status === "complete" ? value : null, value);
}

function missing({ missing_evidence }) {
  return ["Missing", missingText(missing_evidence) || "nothing"];
}

/** Every row of one kind, the largest first. */
function list({ ask }, title, scope, sum, columns, open, text) {
  const hasRows = (scope.total_count ?? scope.completed_count) > 0;
  async function page(offset, limit) {
    const found = await ask("/options", { kind: title.toLowerCase(), offset, limit });
    return { rows: found.rows, total: found.total_count };
  }
  const draw = (rows) => table(`${title} options`, columns, rows, { open });
  return part(
    [title, hasRows && h("span.sum", sumOrPart(sum, scope.known_pnl_base))],
    note(text),
    hasRows && paged(ROWS, page, draw, `${title} options`),
  );
}

function realizedList(edge, scope) {
  const { tag, currency } = edge;
  const unproved = whyUnproved(edge);
  const what = ({ legs, underlying }) =>
    legs.length === 1
      ? contract(legs[0])
      : `${symbolText(underlying)}, ${counted(legs.length, "leg")}`;
  const columns = [
    column("Date", (row) => dayOf(row.activity_to)),
    column("Contract", (row) => [unbrokenDates(what(row)), tag(row.id), accountTag(row)], ".wrap"),
    column("Activity", activity, ".wide"),
    column("P/L", (row) => result(row.realized_pnl_base, row), ".num"),
  ];
  const open = (row) => episode(row, currency);
  const text = realizedSummary(scope, unproved);
  return list(edge, "Realized", scope, scope.total_base, columns, open, text);
}

function activity({ event_type, booked_as, lifecycle }) {
  return event_type ?? booked_as ?? lifecycle;
}

function episode(row, currency) {
  const times = [...new Set([row.activity_from, row.activity_to])].map(moment).join(" to ");
  return [
    facts(
      ["Time", unbrokenDates(times)],
      ["Activity", `${activity(row)}, ${GROUPINGS[row.grouping]}`],
      missing(row),
    ),
    row.note && note(row.note),
    row.legs.map((each) => leg(each, currency)),
    note("Costs are already inside the broker’s P/L."),
  ];
}

function leg(row, currency) {
  const side = [row.side?.toLowerCase(), INDICATORS[row.open_close] ?? row.open_close]
    .filter(Boolean)
    .join(" ");
  return h(
    "div.horizon",
    h("h4", contract(row)),
    facts(
      ["Symbol", symbolText(row.symbol)],
      ["Side", side || NONE],
      ["Quantity", number(row.quantity)],
      ["Price", inCurrency(price(row.execution_price), row.currency)],
      ["Multiplier", number(row.multiplier)],
      ["Costs", inCurrency(fixed(row.direct_costs_base), currency)],
      ["Realized P/L", gain(row.realized_pnl_base)],
      row.missing_evidence.length > 0 && missing(row),
    ),
  );
}

function openList(edge, scope) {
  const columns = [
    column("Contract", (row) => [unbrokenDates(contract(row)), accountTag(row)], ".wrap"),
    column("P/L", (row) => result(row.open_pnl_base, row), ".num"),
  ];
  const said = openSummary(scope, edge.review.sentences);
  return list(edge, "Open", scope, openTotal(scope), columns, position, said);
}

function position(row) {
  return facts(
    ["Symbol", symbolText(row.symbol)],
    ["Side", row.side],
    ["Quantity", number(row.quantity)],
    ["Multiplier", number(row.multiplier)],
    [`Mark on ${row.snapshot_date}`, inCurrency(price(row.mark_price), row.currency)],
    ["Cost basis", inCurrency(fixed(row.cost_basis_money), row.currency)],
    ["Open P/L", gain(row.open_pnl_base)],
    missing(row),
  );
}

function completedList(edge, scope) {
  const columns = [
    column("Closed", (row) => dayOf(row.closed_at)),
    column("Contract", rowName, ".wrap"),
    column("Side", (row) => row.direction, ".wide"),
    column("P/L", (row) => result(row.realized_pnl_base, row), ".num"),
  ];
  const text = scope.completed_count
    ? `${counted(scope.completed_count, "position")} from flat to flat, already counted as realized.`
    : "No position is shown to go from flat to flat in these days.";
  const element = list(edge, "Completed", scope, cyclesTotal(scope), columns, cycle, text);
  const reasons = reasonCounts(scope.reasons).map(
    ([reason, times]) => `${reason.toLowerCase()} (${times})`,
  );
  if (reasons.length) element.append(note(`Left out: ${reasons.join(", ")}.`));
  return element;
}

function cycle(row) {
  return facts(
    ["Side", row.direction],
    ["Opened", moment(row.opened_at)],
    ["Closed", moment(row.closed_at)],
    ["Fills", count(row.execution_count)],
    ["Realized P/L", gain(row.realized_pnl_base)],
    ["Evidence", capital(spaced(row.pnl_status))],
    row.linked_protection_count > 0 && [
      "Linked to protection records",
      count(row.linked_protection_count),
    ],
    missing(row),
  );
}

function endedList(edge, scope) {
  const name = (row) => [rowName(row), h("small.under", ENDINGS[row.ending])];
  const columns = [
    column("Ended", (row) => row.ended_on),
    column("Contract", name, ".wrap"),
    column("Premium", (row) => gainOrUnknown(row.premium_base), ".num.wide"),
    column("P/L", (row) => result(row.realized_pnl_base, row), ".num"),
  ];
  const endings = Object.keys(ENDINGS).filter((each) => scope.count_by_ending[each]);
  const premium = (each) => {
    const own = scope.positions.filter((row) => row.ending === each);
    return ` (premium ${signed(own.reduce((sum, row) => sum + row.premium_base, 0))})`;
  };
  const canSplit = endings.length > 1 && !scope.truncated && scope.premium_base !== null;
  const said = endings.map(
    (each) =>
      `${count(scope.count_by_ending[each])} ${ENDINGS[each]}${canSplit ? premium(each) : ""}`,
  );
  const inAll = scope.premium_base === null ? "" : `, ${signed(scope.premium_base)} in all,`;
  const text =
    `${counted(scope.total_count, "position")}: ${said.join(", ")}. ` +
    `Their net premium${inAll} is never added to their P/L.` +
    (scope.count_by_ending.assignment ? " On delivery it moves into the stock’s result." : "");
  // Whatever has no result has no part in the realized total either.
  const isComplete = edge.review.options.realized.total_base !== null;
  const areKnown = scope.positions.every((row) => row.pnl_status === "complete");
  const sum = areKnown && (isComplete || !scope.truncated) ? scope.known_pnl_base : null;
  return list(edge, "Ended", scope, sum, columns, ending, text);
}

function ending(row) {
  const { delivery_quantity: quantity, delivery_symbol: symbol, delivery_price: at } = row;
  return facts(
    ["Side", row.direction],
    ["Opened", row.opened_on],
    [capital(ENDINGS[row.ending]), row.ended_on],
    ["Contracts", number(row.quantity)],
    ["Premium, net", gain(row.premium_base)],
    ["Realized P/L", gain(row.realized_pnl_base)],
    row.cash_settlement_base !== null && ["Settled in cash", gain(row.cash_settlement_base)],
    row.delivery_id && ["Delivery", `${signedNumber(quantity)} ${symbol} at ${price(at)}`],
  );
}
