// The first screen: the result, what the trading and the decisions did, and the largest sources.

import { facts, h, note, part, sentence } from "../../parts/dom.js";
import { gain, gainPercent, gainRate, lead, signed } from "../../parts/figures.js";
import { moneyMeter } from "../../parts/meter.js";
import { basisText, reasonText, sessions } from "../../parts/words.js";
import { headlineFigure } from "../answers.js";
import { whyUnvalued } from "./sources.js";

export function summaryCard(edge) {
  return h(
    "section.card.summary",
    { "aria-label": "Account" },
    result(edge),
    h("div.verdicts", trading(edge), decisions(edge)),
    sources(edge.review),
    besides(edge.review.sentences),
  );
}

function result({ review, currency }) {
  const { attribution, returns, sentences, by_account } = review;
  const { profit_loss_base: amount, rebuilt } = attribution;
  const figure = lead(amount, currency, "Unknown");
  const name = by_account.length > 1 ? "All accounts" : "Account";
  const title = h("div.title", h("h2", name), note("Result after flows"));
  if (amount === null) {
    const why = ["equity", "flows"].map((line) => whyUnvalued(attribution, line));
    return h(
      "div.part",
      title,
      figure,
      h("p", sentence(sentences.result)),
      facts(why[0] && ["Equity", why[0]], why[1] && ["Flows", why[1]], yearToDate(review)),
    );
  }
  if (rebuilt) figure.append(h("span.tag.plain", "rebuilt from positions and cash"));
  const fund = returns.benchmarks.find(({ reason }) => !reason);
  return h(
    "div.part",
    title,
    figure,
    facts(
      ...knownReturns(returns),
      yearToDate(review),
      returns.drawdown && ["Deepest drawdown", gainPercent(returns.drawdown.max_pct)],
      fund && [
        [`The same flows in ${fund.key.toUpperCase()} `, h("small.aside", basisText(fund.basis))],
        gain(fund.profit_loss_base),
      ],
    ),
  );
}

function knownReturns(returns) {
  const row = (kind) => {
    const [rate, yearly] = [
      returns[`${kind}_weighted_pct`],
      returns[`${kind}_weighted_annual_pct`],
    ];
    const aYear = yearly !== null && h("small", gainPercent(yearly), " a year ");
    return rate !== null && [`Return, ${kind}-weighted`, aYear, h("b", gainRate(rate))];
  };
  const known = ["time", "money"].map(row).filter(Boolean);
  return known.length
    ? known
    : [["Return", `unknown: ${reasonText(returns.money_weighted_reason)}`]];
}

function yearToDate({ calendar: { year_to_date: row }, sentences }) {
  if (!sentences.year_to_date) return null;
  const [name] = sentences.year_to_date.split(":");
  const rate =
    row.time_weighted_pct !== null && h("small", gainPercent(row.time_weighted_pct), " ");
  return [
    sentence(name),
    rate,
    row.profit_loss_base === null ? "unknown" : gain(row.profit_loss_base),
  ];
}

function trading({ review, currency }) {
  const { total_base: total, covered_pct, unavailable_count } = review.against_not_trading;
  const title = "Trading, against not trading";
  const said = review.sentences.trading;
  if (!said) return part(title, h("p", "The statements show no trade in these days."));
  return part(
    title,
    lead(total, currency, "Unknown"),
    total !== null && moneyMeter("Traded money covered", covered_pct),
    unavailable_count > 0 && note(sentence(said)),
  );
}

/** Its share of the money stands beside it, since the share above is of another question. */
function decisions(edge) {
  const { horizon_selection: chosen, horizon_sessions, headline_sentence } = edge.review;
  if (!chosen.eligible_changes) return null;
  const figure = headlineFigure(edge);
  return part(
    `Decisions, after ${sessions(horizon_sessions)}`,
    figure,
    moneyMeter("Traded money scored", chosen.notional_coverage_pct),
    !figure && note(sentence(headline_sentence)),
  );
}

function sources({ largest_sources: largest, attribution, sentences }) {
  const source = ({ label, symbol, amount_base: amount }) => {
    const row = attribution.by_symbol.find((each) => symbol && each.symbol === symbol);
    const made =
      row?.[row.shares_base === amount ? "shares_currency_base" : "options_currency_base"];
    const isLarge = Math.abs(made) >= Math.abs(amount) / 4;
    return [label, gain(amount), isLarge && h("small.under", `of which currency ${signed(made)}`)];
  };
  return part(
    attribution.unvalued_count ? "Largest known sources" : "Largest sources",
    facts(...largest.map(source)),
    note(sentence(sentences.other_sources)),
    sentences.unvalued && h("p", sentence(sentences.unvalued)),
    !sentences.unvalued && !largest.length && note("No line that is known moved the result."),
  );
}

/** What weakens the result, and what the figures above do not show. */
function besides({ cautions, stocks, movement, habits_in_short }) {
  const said = [
    ["Note", cautions.join(" ")],
    ["Stocks", stocks],
    ["Largest movement", movement],
    ["Habits", habits_in_short.join(" ")],
  ].filter(([, text]) => text);
  const line = ([name, text]) => h("p", h("span.faint", `${name} `), sentence(text));
  return said.length > 0 && h("div.besides", said.map(line));
}
