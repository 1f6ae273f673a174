// What is on show lives in the address's fragment, which is never sent to a server.

export const PERIOD = ["window", "year", "period", "start", "end"];
export const FILTERS = ["symbol", "action", "direction", "from", "to", "stocks"];
const OF_ONE_ACCOUNT = ["snapshot", "currency", "find", ...FILTERS, "sort", "order", "page"];

let start = {};

/** What an address that names nothing stands for. */
export function startAt(choices) {
  start = choices;
}

export function route() {
  return choicesIn(location.hash);
}

/** The present address with some changes. `null` removes a choice. */
export function link(changes) {
  const isOtherAccount = "account" in changes && changes.account !== route().account;
  const dropped = without(isOtherAccount ? OF_ONE_ACCOUNT : []);
  return `#${queryOf({ ...route(), ...dropped, ...changes })}`;
}

/** The changes to the address that show another period. */
export function toPeriod(period) {
  return { ...without([...PERIOD, "from", "to", "page"]), ...period };
}

export function without(names) {
  return Object.fromEntries(names.map((name) => [name, null]));
}

export function only(names, choices) {
  return Object.fromEntries(Object.entries(choices).filter(([name]) => names.includes(name)));
}

export function go(changes) {
  location.hash = link(changes);
}

/** For a part that has redrawn itself. The page's links take the changes along. */
export function keepInAddress(changes, { replace = false } = {}) {
  const address = `#${queryOf({ ...route(), ...changes })}`;
  history[replace ? "replaceState" : "pushState"](history.state, "", address);
  for (const each of document.querySelectorAll('a[href^="#"]'))
    each.setAttribute("href", `#${queryOf({ ...choicesIn(each.hash), ...changes })}`);
}

function choicesIn(hash) {
  const named = [...new URLSearchParams(hash.slice(1))].filter(([, value]) => value);
  return named.length ? Object.fromEntries(named) : start;
}

export function onRoute(listener) {
  addEventListener("hashchange", listener);
}

export function queryOf(values) {
  const named = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return new URLSearchParams(named).toString();
}
