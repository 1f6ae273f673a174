// The Setup tab: the state, the last refresh, the next step, and what the evidence lacks.

import { get } from "./api.js";
import { select } from "./parts/controls.js";
import { card, disclosure, facts, h, note, prose } from "./parts/dom.js";
import { count, instant } from "./parts/figures.js";
import { causeText, statePill, toneOf } from "./parts/state.js";
import { column, inPages, table } from "./parts/table.js";
import { capital, reasonText, symbolName } from "./parts/words.js";
import { go } from "./route.js";
import { saved } from "./saved.js";

const ROWS = 25;
const RATES = "conversion_rates";

export async function setupTab({ account }) {
  const report = await get("/api/reporting", { account });
  const { state, reason, action, steps, notice, local, evidence } = report;
  const accounts = local.accounts.map(({ key, label }) => [key, label]);
  const choose = (chosen) => go({ account: chosen });
  const canChoose = !saved && accounts.length > (report.account_key ? 1 : 0);
  const choices = report.account_key ? accounts : [[null, "Choose"], ...accounts];
  return h(
    "div.stack.loose",
    h(
      "div.heading",
      h("div.title", h("h1", { tabindex: -1 }, "Setup"), statePill(state)),
      canChoose && select("Account", choices, report.account_key, choose),
    ),
    notice && h("p.notice", notice),
    h(
      `p.notice.${toneOf(state)}`,
      h("b", reason ? `${causeText(reason)}. ` : action && "Next step. "),
      action ? prose(action) : "There is nothing to do.",
    ),
    steps.length > 1 && card("Also to do", list("ul", steps.slice(1))),
    h("div.columns.cards", refresh(report.broker), statements(report)),
    evidence && [
      (evidence.has_flex ? missingFields : missingSections)(report),
      missingCloses(report),
    ],
    local.refused_files.length > 0 && refusals(local.refused_files),
    card(
      "The Flex query",
      list("ol", report.query_steps),
      disclosure("Sections and fields that Canary reads", () => guide(report.requirements)),
    ),
  );
}

const list = (tag, texts) =>
  h(
    tag,
    texts.map((text) => h("li", prose(text))),
  );

function refresh(health) {
  const scope = health.covers_account ? "configured" : "configured, for other accounts";
  return card(
    "Refresh",
    facts(
      ["Nightly download", health.configured ? scope : "not configured"],
      ["Last attempt", instant(health.attempted_at)],
      ["Last success", instant(health.succeeded_at)],
      ["Last whole year", instant(health.full_year_fetched_at)],
      health.token_expires && ["Token's stated expiry", health.token_expires],
      ["Price sources", health.price_sources.join(", ") || "none"],
      health.overrides.length > 0 && ["From the environment", health.overrides.join(", ")],
    ),
  );
}

function statements({ evidence, local, requirements, unproved_sections, account_key }) {
  if (!evidence)
    return card(
      "Statements",
      note(local.accounts.length ? "No review is at hand to describe them." : "None is held."),
    );
  const label = (key) => sectionLabel(requirements, key);
  const isKnown = evidence.changes_in_year > 0 || listsTrades(evidence);
  const changes = isKnown ? count(evidence.changes_in_year) : "unknown";
  return card(
    "Statements",
    facts(
      ["Account", local.accounts.find(({ key }) => key === account_key)?.label],
      ["Held", count(evidence.statement_count)],
      ["First day", evidence.first],
      ["Last day", evidence.last],
      ["Changes in 365 days", changes],
    ),
    unproved_sections.length > 0 &&
      note(
        `Empty so far, so their fields are unchecked: ${unproved_sections.map(label).join("; ")}.`,
      ),
  );
}

function sectionLabel(requirements, key) {
  return requirements.find((section) => section.key === key.split(".")[0])?.label ?? key;
}

function listsTrades({ trades_present, lists_trades }) {
  return trades_present && lists_trades;
}

/** An Activity CSV has no fields to tick, and never has daily rates. */
function missingSections({ evidence, requirements }) {
  const keys = evidence.missing_requirements.filter((key) => key !== RATES);
  const names = [...new Set(keys.map((key) => sectionLabel(requirements, key)))];
  return card(
    "Missing from the Activity CSV",
    names.length
      ? list("ul", names)
      : note("Nothing that a review needs. A Flex query would add daily equity and rates."),
  );
}

function missingFields({ missing, optional_missing, unproved_sections, evidence }) {
  const title = "Missing Flex fields";
  if (!missing.length) {
    const isProved = !unproved_sections.length && !evidence.csv_through;
    const all = "None. The statements have every section and field that is needed.";
    return card(title, note(isProved ? all : "None among those that could be checked."));
  }
  const columns = [
    column("Section", (row) => row.section, ".wrap"),
    column(
      "Field",
      (row) => row.field ?? ["the whole section", ...row.options].join("; "),
      ".wrap",
    ),
    column("Needed for", (row) => row.unlocks, ".wrap"),
  ];
  const optional = optional_missing.map(({ section }) => section).join("; ");
  return card(
    title,
    note("As the Client Portal labels them. The steps under The Flex query say where to go."),
    table(title, columns, missing),
    optional && note(`Optional, and worth adding on the same visit: ${optional}.`),
  );
}

function missingCloses({ evidence }) {
  const { missing_closes: rows, missing_closes_count } = evidence;
  const title = "Missing closes";
  if (!rows.length) {
    const none = "None. No decision of the last 365 days waits for a close.";
    return card(title, note(listsTrades(evidence) ? none : "Unknown until every trade is listed."));
  }
  const why = (row) =>
    row.marked_no_source ? "Marked as having no source" : capital(reasonText(row.reason));
  const columns = [
    column("Symbol", (row) => symbolName(row.symbol), ".wrap"),
    column("Listing", (row) => [row.exchange, row.currency].filter(Boolean).join(", "), ".wide"),
    column(
      "Dates",
      (row) => [h("span.figure", row.first), " to ", h("span.figure", row.last)],
      ".wrap",
    ),
    column("Why", why, ".wrap"),
    column("Changes", (row) => count(row.changes), ".num"),
  ];
  return card(
    title,
    note(prose("`canary prices import FILE` adds daily closes.")),
    inPages(ROWS, rows, (shown) => table(title, columns, shown)),
    missing_closes_count > rows.length &&
      note(`${count(rows.length)} of ${count(missing_closes_count)} are listed.`),
  );
}

function refusals(rows) {
  return card(
    "Refused files",
    h(
      "ul",
      rows.map(({ at, message }) => h("li", h("b", `${instant(at)}: `), message)),
    ),
  );
}

function guide(sections) {
  const entry = ({ label, required, options, labels }) =>
    h(
      "div",
      h("dt", label + (required ? "" : " (optional)")),
      h("dd", options.length > 0 && h("b", `${capital(options.join("; "))}. `), labels.join(", ")),
    );
  // Currency rates are a switch, which the steps above name.
  const forms = sections.filter(({ key }) => key !== RATES);
  return h("div.stack", note("* marks a required field."), h("dl.terms", forms.map(entry)));
}
