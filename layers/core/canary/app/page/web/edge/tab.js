// The Edge tab. Its parts take `edge`: the review, and `ask`, which reads more of that snapshot.

import { get } from "../api.js";
import { secondsOf } from "../parts/chart.js";
import { select, switcher } from "../parts/controls.js";
import { button, h, note, prose, warnings } from "../parts/dom.js";
import { count, instant } from "../parts/figures.js";
import { causeText, statePill, toneOf } from "../parts/state.js";
import { go, link } from "../route.js";
import { saved } from "../saved.js";
import { resultCard } from "./account/result.js";
import { summaryCard } from "./account/summary.js";
import { symbolsCard } from "./account/symbols.js";
import { answers } from "./answers.js";
import { calculation } from "./calculation.js";
import { changesCard } from "./changes.js";
import { findingsCard } from "./findings.js";
import { groupsCard } from "./groups.js";
import { leftOutCard } from "./left-out.js";
import { methodCard } from "./method.js";
import { news } from "./news.js";
import { optionsCard } from "./options.js";

const WINDOWS = [
  ["90d", "90 days"],
  ["365d", "365 days"],
];

export async function edgeTab({ window = "365d", horizon = null, account, snapshot }) {
  const review = await get("/api/edge", { window, account, snapshot, horizon_sessions: horizon });
  if (!review.as_of) return withoutReview(review);
  // Naming the snapshot keeps a refresh from changing the figures halfway down the page.
  const scope = { window: review.window, account, snapshot: review.snapshot_id };
  const ask = (path, query) => get(`/api/edge${path}`, { ...scope, ...query });
  const { summary, tag } = news(review, ask);
  const edge = {
    review,
    ask,
    tag,
    currency: review.base_currency,
    hasTrades: review.coverage.present_sections.includes("trades"),
    atHorizon: ({ horizons }) => horizons.find((each) => each.sessions === review.horizon_sessions),
    calculationOf: async (change_id) => calculation(edge, (await ask("", { change_id })).change),
  };
  const sections = sectionsOf(edge);
  return h(
    "div.stack.loose",
    heading(review),
    (saved ? saved.is_earlier : snapshot) && earlierNotice(),
    coverageNotice(review),
    warnings(review.warnings),
    summaryCard(edge),
    nextSteps(review),
    summary,
    contents(sections),
    sections.map(([, section]) => section),
  );
}

/** `[name, element]` for each section that has something to show. */
function sectionsOf(edge) {
  const { coverage, options, realized_stocks, attribution } = edge.review;
  const hasDecisions = coverage.eligible_changes > 0;
  const hasOptions = [options.realized, options.open, options.ended].some((s) => s.total_count);
  const hasSymbols = attribution.symbol_count > 0;
  const decisions = [
    answers(edge),
    hasDecisions && findingsCard(edge),
    (hasDecisions || realized_stocks.execution_count > 0) && leftOutCard(edge),
    hasDecisions && groupsCard(edge),
  ];
  return [
    ["Result", resultCard(edge)],
    hasSymbols && ["Symbols", symbolsCard(edge)],
    ["Decisions", h("div.stack.loose", decisions)],
    hasOptions && ["Options", optionsCard(edge)],
    (coverage.trade_changes > 0 || hasSymbols) && ["Changes", changesCard(edge)],
    ["Method", methodCard(edge)],
  ].filter(Boolean);
}

function heading(review) {
  const { window, as_of, base_currency, built_at, accounts, account_key } = review;
  const isPeriod = window === "period";
  const about = [
    base_currency ? `Amounts in ${base_currency}` : "Base currency unknown",
    accounts.find(({ key }) => key === account_key)?.label,
    built_at && `built ${instant(built_at)}`,
  ];
  const names = accounts.map(({ key, label }) => [key, label]);
  const from = isPeriod ? review.requested_from : window.replace("d", " days");
  return h(
    "div.heading",
    h(
      "div",
      h("div.title", h("h1", { tabindex: -1 }, `${from} to ${as_of}`), statePill(review.state)),
      note(about.filter(Boolean).join(" · ")),
    ),
    h(
      "div.controls",
      accounts.length > 1 && select("Account", names, account_key, (account) => go({ account })),
      !isPeriod && switcher("Window", WINDOWS, window, (to) => go({ window: to, page: null })),
    ),
  );
}

function earlierNotice() {
  const latest = saved
    ? "A later one was held when this file was written."
    : h("a", { href: link({ snapshot: null }) }, "Show the latest");
  return h("p.notice", "This is an earlier review. ", latest);
}

function coverageNotice({ window, requested_from, as_of, covered_from, covered_days }) {
  const days =
    window === "period"
      ? (secondsOf(as_of) - secondsOf(requested_from)) / 86_400 + 1
      : parseInt(window);
  if (covered_days === null || covered_days >= days) return null;
  const from = covered_from ? `, from ${covered_from}` : "";
  const text = `The statements cover ${count(covered_days)} of these ${count(days)} days${from}.`;
  return h("p.notice.caution", prose(text), " Nothing here speaks of the others.");
}

function nextSteps({ state, reason, setup }) {
  const steps = setup?.steps ?? [];
  if (!reason && !steps.length) return null;
  const items = steps.map((step) => h("li", prose(step)));
  const setupLink = h("a", { href: link({ tab: "setup" }) }, "Open Setup");
  return h(
    state === "current" ? "section.notice" : `section.notice.${toneOf(state)}`,
    { "aria-label": "Next steps" },
    h("p", h("b", `${reason ? causeText(reason) : "Next"}. `), steps.length > 0 && setupLink),
    items.length > 0 && h(items.length > 1 ? "ol" : "ul.single", items),
  );
}

function withoutReview({ state, reason, accounts, setup }) {
  const canChoose = ["account_required", "account_unknown"].includes(reason) && accounts.length > 0;
  const choice = ({ key, label }) => h("a.button", { href: link({ account: key }) }, label);
  return h(
    "section.card.alone",
    h("div", statePill(state)),
    h("h1", { tabindex: -1 }, causeText(reason)),
    canChoose
      ? [note("Each account has a review of its own."), h("div.controls", accounts.map(choice))]
      : setup?.steps.map((step) => h("p", prose(step))),
    reason === "flex_configuration_required" &&
      note(prose("To look around first, `canary demo --serve` shows a generated account.")),
    !canChoose && h("p", h("a", { href: link({ tab: "setup" }) }, "Open Setup")),
  );
}

function contents(sections) {
  const jump = (section) => () => {
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  };
  const buttons = sections.map(([name, section]) => button(name, jump(section), ".quiet"));
  return h("nav.contents", { "aria-label": "Sections" }, buttons);
}
