// A saved file holds its changes as columns. This gives from them what the API would answer.

const MAX_MARKS = 1000;
const MAX_LINES = 5;
const HORIZONS = [1, 5, 20];
const SORTED_BY = { symbol: "symbol", action: "action", notional: "execution_notional_base" };

const asTyped = (text) => text?.trim().replace(/\s+/g, " ").toUpperCase();
export const isNamed = (wanted, ...symbols) => symbols.map(asTyped).includes(asTyped(wanted));
export const beginsWith = (prefix, symbol) => asTyped(symbol ?? "").startsWith(asTyped(prefix));
const isStock = (assetClass) => ["STK", "ETF"].includes(assetClass);
const isWithin = (day, { date_start, date_end }) =>
  (!date_start || day >= date_start) && (!date_end || day <= date_end);

/** A change is known by its place in the columns, and only those on show become objects. */
export function packedChanges({ columns, scores, first_days, markets, lines, held }, window) {
  const first = first_days[window];
  const places = [...columns.id.keys()].filter((at) => columns.statement_day[at] >= first);
  const rowOf = (table, at) =>
    Object.fromEntries(Object.entries(table).map(([name, values]) => [name, values[at]]));

  function change(at) {
    const row = rowOf(columns, at);
    const score = (sessions, block) => {
      const own = rowOf(scores[block], at);
      const market = markets[`${row.trading_day} ${own.horizon_day}`] ?? markets[""];
      return { sessions, ...own, ...market };
    };
    const { execution_count, matched_executions } = row;
    const protection = { status: row.protection_status, bucket: row.protection_bucket };
    return {
      ...row,
      scores: HORIZONS.map(score),
      protection_context: { ...protection, execution_count, matched_executions },
    };
  }

  function placeOf(id) {
    const at = columns.id.indexOf(id);
    if (at < 0) throw new Error("This file does not hold that change.");
    return at;
  }

  function ofSymbol(symbol, column) {
    const names = new Set([...new Set(column)].filter((each) => isNamed(symbol, each)));
    return (at) => names.has(column[at]);
  }

  function matching({ symbol, account, action, direction, stocks_only, ...days }) {
    const tests = [columns.symbol, columns.underlying].map((column) => ofSymbol(symbol, column));
    return places.filter(
      (at) =>
        (!symbol || tests.some((isOfSymbol) => isOfSymbol(at))) &&
        (!account || columns.account[at] === account) &&
        (!action || columns.action[at] === action) &&
        (!direction || columns.direction[at] === direction) &&
        (!stocks_only || isStock(columns.asset_class[at])) &&
        isWithin(columns.trading_day[at], days),
    );
  }

  /** Rows without a value come last, whichever way they are sorted. */
  function ordered(found, sort = "time", descending = false) {
    if (sort === "time") return descending ? [...found].reverse() : found;
    const block = HORIZONS.findIndex((sessions) => sort === `impact_${sessions}`);
    const values = columns[SORTED_BY[sort]] ?? scores[block].decision_impact_base;
    const way = descending ? -1 : 1;
    const known = found.filter((at) => values[at] !== null);
    known.sort((a, b) => (values[a] === values[b] ? 0 : values[a] < values[b] ? -way : way));
    return [...known, ...found.filter((at) => values[at] === null)];
  }

  function totals(found) {
    const stocks = found.filter((at) => isStock(columns.asset_class[at]));
    const [notional_known_count, known_notional_base] = sum(
      columns.execution_notional_base,
      stocks,
    );
    const horizons = HORIZONS.map((sessions, block) => {
      const [sample_count, total_base] = sum(scores[block].decision_impact_base, stocks);
      return { sessions, sample_count, total_base };
    });
    return { eligible_changes: stocks.length, notional_known_count, known_notional_base, horizons };
  }

  function list({ sort, descending, offset, limit, ...filter }) {
    const found = matching(filter);
    const page = ordered(found, sort, descending).slice(offset, offset + limit);
    return { totals: totals(found), total_count: found.length, changes: page.map(change) };
  }

  function prices({ symbol, change_id }) {
    const named = change_id
      ? [placeOf(change_id)]
      : places.filter(ofSymbol(symbol, columns.symbol));
    if (!named.length) return { lines: heldLines(symbol) };
    const contracts = [...new Set(named.map((at) => columns.contract[at]))].sort((a, b) => a - b);
    const line = (contract) => {
      const all = places.filter((at) => columns.contract[at] === contract);
      const marked = new Set(ordered(all, "notional", true).slice(0, MAX_MARKS));
      if (named.length === 1) marked.add(named[0]);
      const changes = all.filter((at) => marked.has(at)).map(change);
      const { days = [], closes = [], factor } = lines[contract] ?? {};
      const marks = changes.map((each) => mark(each, factor));
      const { symbol, currency } = changes[0];
      return { symbol, currency, days, closes, marks, mark_count: all.length };
    };
    return { lines: contracts.slice(0, MAX_LINES).map(line) };
  }

  /** Of a stock with no change to mark. */
  function heldLines(symbol) {
    const inWindow = ({ days, closes, ...line }) => {
      const start = days.filter((day) => day < first).length;
      return { ...line, days: days.slice(start), closes: closes.slice(start), marks: [] };
    };
    const own = held[window].filter((line) => isNamed(symbol, line.symbol));
    return own.map(inWindow).filter((line) => line.days.length > 1);
  }

  return { list, prices, one: (id) => change(placeOf(id)) };
}

export function matchingMovements(
  all,
  { symbol, account, action, direction, stocks_only, ...days },
) {
  if (action || direction) return [];
  return all.filter(
    (row) =>
      (!symbol || isNamed(symbol, row.symbol, row.group)) &&
      (!account || row.account === account) &&
      (!stocks_only || isStock(row.asset_class)) &&
      isWithin(row.date, days),
  );
}

/** How many values are known, and their sum. Amounts have eight places, so that is exact. */
function sum(values, places) {
  const known = places.map((at) => values[at]).filter((value) => value !== null);
  const units = known.reduce((total, value) => total + BigInt(Math.round(value * 1e8)), 0n);
  return [known.length, known.length ? Number(`${units}e-8`) : null];
}

function mark(change, factor) {
  const scale = factor && change.price_factor ? factor / change.price_factor : 1;
  const reached = change.scores.filter((score) => score.horizon_day && score.horizon_close);
  return {
    change_id: change.id,
    day: change.trading_day,
    action: change.action,
    direction: change.direction,
    is_purchase: change.delta_quantity > 0,
    price: change.execution_vwap === null ? null : change.execution_vwap * scale,
    horizons: reached.map(({ sessions, horizon_day, horizon_close }) => ({
      sessions,
      day: horizon_day,
      price: horizon_close * scale,
    })),
  };
}
