// The Edge tab. Its parts take `edge`: the review, and the ways to read more of it.

import { button, h, note, prose, sentence, warnings } from "../parts/dom.js";
import { causeText, statePill, toneOf } from "../parts/state.js";
import { link, toPeriod } from "../route.js";
import { saved } from "../saved.js";
import { accountsCard } from "./account/accounts.js";
import { monthsCard } from "./account/months.js";
import { resultCard } from "./account/result.js";
import { summaryCard } from "./account/summary.js";
import { symbolsCard } from "./account/symbols.js";
import { answers } from "./answers.js";
import { calculation } from "./calculation.js";
import { changesCard } from "./changes.js";
import { findingsCard } from "./findings.js";
import { groupsCard } from "./groups.js";
import { habitsSection } from "./habits/section.js";
import { heading, menus } from "./heading.js";
import { leftOutCard } from "./left-out.js";
import { methodCard } from "./method.js";
import { news } from "./news.js";
import { optionsCard } from "./options.js";
import { ALL, readReview, readersOf } from "./reading.js";

const REFUSALS = [400, 404, 422];

export async function edgeTab(asked) {
  const { review, notice, error } = await readReview(asked).catch((error) => ({ error }));
  if (error) return refused(error, asked);
  if (!review.as_of) return withoutReview(review);
  const { coverage, realized_stocks, sentences } = review;
  const readers = readersOf(review, asked);
  const { summary, tag } = news(review, readers.ask);
  const edge = {
    ...readers,
    review,
    tag,
    currency: review.base_currency,
    // Without this, a count of no trades proves nothing.
    listsTrades:
      coverage.present_sections.includes("trades") &&
      (coverage.trade_changes > 0 || realized_stocks.total_base !== null),
    atHorizon: ({ horizons }) => horizons.find((each) => each.sessions === review.horizon_sessions),
    calculationOf: async (change_id) =>
      calculation(edge, (await edge.ask("", { change_id })).change),
  };
  const sections = sectionsOf(edge);
  return h(
    "div.stack.loose",
    heading(review, asked),
    notice && h("p.notice.caution", prose(notice)),
    (saved ? saved.is_earlier : asked.snapshot) && earlierNotice(),
    sentences.coverage && h("p.notice.caution", sentence(sentences.coverage)),
    warnings(sentences.notes),
    summaryCard(edge),
    accountsCard(edge),
    nextSteps(review),
    summary,
    contents(sections),
    sections.map(([, section]) => section),
  );
}

/** `[name, element]` for each section that has something to show. */
function sectionsOf(edge) {
  const { coverage, options, realized_stocks, attribution, by_account } = edge.review;
  const hasDecisions = coverage.eligible_changes > 0;
  const hasOptions = [options.realized, options.open, options.ended].some((s) => s.total_count);
  const changes = changesCard(edge);
  const decisions = [
    answers(edge),
    hasDecisions && !by_account.length && findingsCard(edge),
    (hasDecisions || realized_stocks.execution_count > 0) && leftOutCard(edge),
    hasDecisions && groupsCard(edge),
  ];
  return [
    ["Months", monthsCard(edge, changes.showDays)],
    ["Result", resultCard(edge)],
    ["Symbols", attribution.symbol_count > 0 && symbolsCard(edge)],
    ["Habits", habitsSection(edge)],
    ["Decisions", h("div.stack.loose", decisions)],
    ["Options", hasOptions && optionsCard(edge)],
    ["Changes", changes.element],
    ["Method", methodCard(edge)],
  ].filter(([, section]) => section);
}

function earlierNotice() {
  const latest = saved
    ? "A later one was held when this file was written."
    : h("a", { href: link({ snapshot: null }) }, "Show the latest");
  return h("p.notice", "This is an earlier review. ", latest);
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

/** The API's own words for a period that it does not have, under the menus that choose another. */
async function refused(error, asked) {
  if (!REFUSALS.includes(error.status)) throw error;
  const { review } = await readReview({ account: asked.account });
  if (!review.as_of) return withoutReview(review);
  const latest = link({ ...toPeriod({}), currency: null, snapshot: null, horizon: null });
  return h(
    "div.stack.loose",
    h("div.heading", h("h1", { tabindex: -1 }, "No such review"), menus(review, asked)),
    h("p.notice.problem", { role: "alert" }, prose(error.message)),
    h("p", h("a", { href: latest }, "Show the latest 365 days")),
  );
}

function withoutReview({ state, reason, accounts, account_key, setup }) {
  const others = accounts.filter(({ key }) => key !== account_key);
  const all = !account_key && others.length > 1 ? [{ key: ALL, label: "All accounts" }] : [];
  const choice = ({ key, label }) => h("a.button", { href: link({ account: key }) }, label);
  const isAChoice = ["account_required", "account_unknown"].includes(reason) && others.length > 0;
  return h(
    "section.card.alone",
    h("div", statePill(state)),
    h("h1", { tabindex: -1 }, causeText(reason)),
    !isAChoice && setup?.steps.map((step) => h("p", prose(step))),
    reason === "flex_configuration_required" &&
      note(prose("To look around first, `canary demo --serve` shows a generated account.")),
    others.length > 0 && h("div.controls", [...all, ...others].map(choice)),
    !isAChoice && h("p", h("a", { href: link({ tab: "setup" }) }, "Open Setup")),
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
