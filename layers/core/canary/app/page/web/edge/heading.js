// The review's name, and the menus that choose its account, period and currency.

import { DAY_FIELD, select } from "../parts/controls.js";
import { h, note, sentence } from "../parts/dom.js";
import { instant } from "../parts/figures.js";
import { statePill } from "../parts/state.js";
import { capital, monthText } from "../parts/words.js";
import { go, link, queryOf, toPeriod } from "../route.js";
import { saved } from "../saved.js";
import { ALL, periodOf } from "./reading.js";

const WINDOWS = [
  [{ window: "365d" }, "365 days"],
  [{ window: "90d" }, "90 days"],
];
const TO_DATE = {
  mtd: "Month to date",
  qtd: "Quarter to date",
  ytd: "Year to date",
  all: "All time",
};
const OTHER_DAYS = "other";

export function heading(review, asked) {
  const { accounts, account_key, built_at, sentences } = review;
  const period = periodOf(asked);
  const about = [
    accounts.find(({ key }) => key === account_key)?.label,
    capital(sentences.period.slice(0, -1)),
    isCut(period, review) && "cut to the days held",
    built_at && `built ${instant(built_at)}`,
  ];
  const title = h("h1", { tabindex: -1 }, titleOf(period, review));
  return h(
    "div.heading",
    h(
      "div",
      h("div.title", title, statePill(review.state), !saved && neighbours(period, review)),
      note(sentence(about.filter(Boolean).join(" · "))),
    ),
    menus(review, asked),
  );
}

function isCut({ year, start = year && `${year}-01-01`, end = year && `${year}-12-31` }, review) {
  return start < review.held_from || end > review.held_to;
}

function titleOf(period, { window, requested_from, as_of }) {
  if (window !== "period") return `${parseInt(window)} days to ${as_of}`;
  return nameOf(period) ?? `${requested_from} to ${as_of}`;
}

function nameOf(period) {
  const month = monthOf(period);
  return period.year ?? TO_DATE[period.period?.toLowerCase()] ?? (month && monthText(month));
}

/** The days of the month that is `later` months after `2025-03`. */
function daysOf(month, later = 0) {
  const [year, number] = month.split("-").map(Number);
  const day = (months, date) => new Date(Date.UTC(year, months, date)).toISOString().slice(0, 10);
  return { start: day(number + later - 1, 1), end: day(number + later, 0) };
}

function monthOf({ start, end }) {
  const month = start?.match(/^(\d{4}-\d\d)-01$/)?.[1];
  return month && daysOf(month).end === end ? month : null;
}

/** Left to the API, another period of several accounts could come in another currency. */
export function periodLink({ by_account, base_currency }, period) {
  return link({ ...toPeriod(period), ...(by_account.length && { currency: base_currency }) });
}

/** From a month, the way to those beside it and to its year. */
function neighbours(period, review) {
  const month = monthOf(period);
  if (!month) return null;
  const step = (later) => {
    const days = daysOf(month, later);
    const name = monthText(days.start.slice(0, 7), "short");
    const label = `${later < 0 ? "Previous" : "Next"} month, ${name}`;
    const marks = {
      href: periodLink(review, days),
      "aria-label": label,
      "data-key": `month${later}`,
    };
    const isHeld = days.end >= review.held_from && days.start <= review.held_to;
    return isHeld && h("a", marks, later < 0 ? `‹ ${name}` : `${name} ›`);
  };
  const year = month.slice(0, 4);
  const up = h("a", { href: periodLink(review, { year }) }, year);
  return h("nav.neighbours", { "aria-label": "Other months" }, step(-1), up, step(1));
}

/** `review` may be of another period than the one asked for, where that one was refused. */
export function menus(review, asked) {
  const period = periodOf(asked);
  if (saved) return period.window && h("div.controls", periodMenu(WINDOWS, period));
  const { accounts, account_key, base_currency, by_account } = review;
  const names = [[ALL, "All accounts"], ...accounts.map(({ key, label }) => [key, label])];
  const currencies = new Set([base_currency, ...by_account.map((each) => each.base_currency)]);
  const codes = [...currencies].filter(Boolean).sort();
  const days = dayFields(review, period);
  const periods = [
    ...WINDOWS,
    ...Object.entries(TO_DATE).map(([name, text]) => [{ period: name }, text]),
    ...yearsOf(review).map((year) => [{ year }, String(year)]),
    [OTHER_DAYS, "Other days…"],
  ];
  const showDays = () => (days.hidden = false);
  return h(
    "div.controls.menus",
    accounts.length > 1 && select("Account", names, account_key, (account) => go({ account })),
    periodMenu(periods, period, showDays),
    codes.length > 1 &&
      select(
        "Currency",
        codes.map((code) => [code, code]),
        base_currency,
        (currency) => go({ currency }),
      ),
    days,
  );
}

function yearsOf({ held_from, held_to }) {
  const [first, last] = [parseInt(held_from), parseInt(held_to)];
  return Array.from({ length: last - first + 1 }, (_, back) => last - back);
}

function periodMenu(offered, period, onOtherDays) {
  const listed = offered.find(([each]) => queryOf(each) === queryOf(period));
  const chosen = listed ?? [period, nameOf(period) ?? "These days"];
  const onChoose = (each) => (each === OTHER_DAYS ? onOtherDays() : go(toPeriod(each)));
  return select("Period", listed ? offered : [chosen, ...offered], chosen[0], onChoose);
}

function dayFields({ requested_from, as_of }, period) {
  const [first, last] = [period.start ?? requested_from, period.end ?? as_of].map((value) =>
    h("input", { ...DAY_FIELD, value }),
  );
  function onsubmit(event) {
    event.preventDefault();
    go(toPeriod({ start: first.value, end: last.value }));
  }
  return h(
    "form.controls.days",
    { onsubmit, hidden: !(period.start || period.end) || Boolean(monthOf(period)) },
    h("label.field", h("span", "First day"), first),
    h("label.field", h("span", "Last day"), last),
    h("button", "Show"),
  );
}
