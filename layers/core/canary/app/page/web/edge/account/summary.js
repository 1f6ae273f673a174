// What happened to the account, in one card: its result, where that came from, and its trading.

import { facts, h, note, part, wholeDates } from "../../parts/dom.js";
import { gain, gainRate, lead, share, signed, signedNumber } from "../../parts/figures.js";
import { capital, lackText, symbolText } from "../../parts/words.js";
import { movementText } from "../movements.js";
import { isCent, unvaluedPositions, whyUnvalued } from "./sources.js";

/** A figure that covers less of the money than this is not printed large. */
const LEAST_SHARE_PCT = 25;

export function summaryCard(edge) {
  return h(
    "section.card.summary",
    { "aria-label": "Account" },
    [result(edge), sources(edge.review), trading(edge), besides(edge.review)],
  );
}

function titled(from, to, ...content) {
  const question = from ? `Result after flows, ${from} to ${to}` : "Result after flows";
  return h("div.part", h("div.title", h("h2", "Account"), note(question)), content);
}

function result({ review, currency }) {
  const { attribution, returns } = review;
  const { period_from, period_to, profit_loss_base: amount, rebuilt } = attribution;
  const figure = lead(amount, currency, "Unknown");
  if (amount === null) {
    const why = ["equity", "flows"].map((line) => whyUnvalued(attribution, line));
    return titled(
      period_from,
      period_to,
      figure,
      why[0] && h("p", `The statements give no equity for both ends, and it cannot be rebuilt: ${why[0]}.`),
      why[1] && h("p", `The flows cannot be valued: ${why[1]}.`),
      stocksInstead(review),
    );
  }
  if (rebuilt) figure.append(h("span.tag.plain", "rebuilt from positions and cash"));
  const [fund] = returns.benchmarks;
  const withoutDividends = fund.basis === "price_only" ? ", without dividends" : "";
  return titled(
    period_from,
    period_to,
    figure,
    facts(
      ...knownReturns(returns),
      !fund.reason && [
        `The same flows in ${fund.key.toUpperCase()}${withoutDividends}`,
        gain(fund.profit_loss_base),
      ],
    ),
  );
}

function knownReturns({ time_weighted_pct, money_weighted_pct, money_weighted_reason }) {
  const known = [
    ["Return, time-weighted", time_weighted_pct],
    ["Return, money-weighted", money_weighted_pct],
  ].filter(([, value]) => value !== null);
  if (!known.length) return [["Return", `unknown: ${lackText(money_weighted_reason)}`]];
  return known.map(([name, value]) => [name, h("b", gainRate(value))]);
}

/** Without this, the option result would be the only realized money in view. */
function stocksInstead({ realized_stocks: stocks }) {
  if (stocks.known_pnl_base === null || !stocks.execution_count) return null;
  const name = `Realized on stocks${stocks.pnl_status === "partial" ? ", in part" : ""}`;
  return [
    facts([name, h("b", gain(stocks.known_pnl_base))]),
    note("The broker’s figure. It leaves out open positions, options and income."),
  ];
}

function sources({ largest_sources: largest, attribution }) {
  const unvalued = unvaluedPositions(attribution);
  const isWhole = !attribution.unvalued_count;
  const source = ({ label, symbol, amount_base: amount }) => {
    const row = attribution.by_symbol.find((each) => symbol && each.symbol === symbol);
    const made = row?.[row.shares_base === amount ? "shares_currency_base" : "options_currency_base"];
    const isLarge = Math.abs(made) >= Math.abs(amount) / 4;
    return [label, gain(amount), isLarge && h("small.under", `of which currency ${signed(made)}`)];
  };
  return part(
    isWhole ? "Largest sources" : "Largest known sources",
    facts(...largest.map(source)),
    unvalued && h("p", wholeDates(`Not valued, and perhaps larger: ${unvalued}.`)),
    !unvalued && !largest.length && note("No line that is known moved the result."),
  );
}

/** What no trade shows: the open result, and the largest thing that the broker did by itself. */
function besides({ open_stocks: open, largest_movement: moved }) {
  const inPart = open.pnl_status === "partial" ? ", in part" : "";
  const said = [
    open.symbol_count > 0 &&
      open.known_pnl_base !== null &&
      h("p", h("span.faint", `Open stock P/L${inPart} `), gain(open.known_pnl_base)),
    moved &&
      h(
        "p",
        h("span.faint", "Largest movement "),
        wholeDates(
          `${signedNumber(moved.quantity)} ${symbolText(moved.symbol)}, ` +
            `${movementText(moved).toLowerCase()}, ${moved.date}`,
        ),
      ),
  ].filter(Boolean);
  return said.length > 0 && h("div.besides", said);
}

function trading({ review, currency }) {
  const { total_base: total, covered_pct: covered, unavailable } = review.against_not_trading;
  const title = "Trading, against not trading";
  if (total === null) {
    const why = lackText(unavailable[0]?.reason ?? "query_field_missing");
    return part(title, lead(null, currency, "Unknown"), h("p", `${capital(why)}.`));
  }
  if (!isCent(total) && !unavailable.length && !review.coverage.trade_changes)
    return part(title, h("p", "The statements show no trade in these days."));
  const subject = unavailable.length ? "The trades that can be valued" : "All trades together";
  const way = total < 0 ? "less" : "more";
  const coverage = covered === null ? "" : ` That covers ${share(covered)} of the money traded.`;
  return part(
    title,
    lead(total, currency, null, { isSmall: unavailable.length && covered < LEAST_SHARE_PCT }),
    h("p", `${subject} left ${way} than keeping the opening holdings would have.${coverage}`),
  );
}
