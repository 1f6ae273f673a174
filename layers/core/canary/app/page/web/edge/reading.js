// Reads the review that the address names, and then more of that same review.

import { get } from "../api.js";
import { PERIOD, only } from "../route.js";
import { saved } from "../saved.js";

export const ALL = "all";
const OUTDATED = "The accounts or their statements have changed since this page was loaded.";

/** The address's period, in the API's words. A file of one period has no other. */
export function periodOf(asked) {
  if (saved?.route.window) return { window: asked.window ?? saved.route.window };
  const period = only(PERIOD, saved?.route ?? asked);
  return Object.keys(period).length ? period : { window: "365d" };
}

/** Gives `{ review }`, and a `notice` where one account has to stand in for all. */
export async function readReview(asked) {
  const { account = ALL, currency, snapshot, horizon } = asked;
  const query = { ...periodOf(asked), currency, snapshot, horizon_sessions: horizon };
  try {
    return { review: await get("/api/edge", { ...query, account }) };
  } catch (error) {
    if (error.code !== "snapshot_too_old" || account !== ALL || !query.window) throw error;
    const [first] = (await get("/api/edge")).accounts;
    return {
      review: await get("/api/edge", { ...query, account: first.key }),
      notice: `The accounts cannot be added up yet, so this is ${first.label} alone. ${error.message}`,
    };
  }
}

/** `ask` reads more of the review's own period, and `askAnyDay` whatever days its query names. */
export function readersOf(review, asked) {
  // Naming the account and the snapshot keeps an import from changing half of the page.
  const pinned = {
    account: review.account_key,
    snapshot: review.snapshot_id ?? asked.snapshot,
    currency: review.by_account.length ? review.base_currency : null,
  };
  async function read(path, query, isCurrent) {
    const answer = await get(`/api/edge${path}`, { ...pinned, ...query });
    if (saved || isCurrent(answer.fingerprint)) return answer;
    throw Object.assign(new Error(OUTDATED), { isOutdated: true });
  }
  const isInside = (day) => day >= review.requested_from && day <= review.as_of;
  const ask = (path, query) =>
    read(path, { ...periodOf(asked), ...query }, (found) => found === review.fingerprint);
  const askAnyDay = (path, query) => read(path, query, Boolean);

  /** Without dates, the period's changes as its review has them. Dates reach every day held. */
  function changes(filter) {
    const days = [filter.date_start, filter.date_end];
    const isOwn = !filter.account && (!days.some(Boolean) || days.every(isInside));
    return isOwn ? ask("/changes", { ...filter, cut_at_end: true }) : askAnyDay("/changes", filter);
  }

  return { ask, askAnyDay, changes, isInside };
}
