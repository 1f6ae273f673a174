import { h } from "./dom.js";
import { count, counted } from "./figures.js";

export const REASONS = {
  unsupported_asset: "not a stock or ETF",
  query_field_missing: "the statement lacks a field",
  position_path_unbalanced: "trades and positions disagree",
  missing_fx: "no exchange rate",
  market_data_unavailable: "no daily closes",
  missing_horizon: "too few sessions since",
  corporate_action: "a corporate action came between",
  intervening_change: "the position changed again",
  price_gap: "a close is missing",
  price_mismatch: "closes disagree with the broker",
  price_shifted: "the closes are dated a day off",
  suspected_split: "the closes look like a split",
};

const LACKS = {
  option_not_marked: "the broker gives the option no price that day",
  not_marked: "the broker gives it no price that day",
  no_cash_report: "no Cash Report gives the balances",
  cash_unbalanced: "the rows are far from leading to the Cash Report's balances",
  flows_undated: "a flow has no known day",
  result_unknown: "the account's P/L is unknown",
  no_daily_equity: "no daily equity",
  no_equity_invested: "equity was not above zero",
  nearly_emptied: "the account was nearly emptied in one day",
  no_single_rate: "no single rate fits",
  delivery_unknown: "no row shows what an option delivered",
  other_options: "it has other options than short puts and covered calls",
  not_in_snapshot: "the version that built this review did not work it out",
};

const EVIDENCE = {
  realized_pnl: "realized P/L",
  open_pnl: "open P/L",
  fx_conversion: "an exchange rate",
  instrument_metadata: "expiry, strike or right",
  asset_class: "the asset class",
};

export const spaced = (code) => code.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const sessions = (value) => counted(value, "session");
export const reasonText = (code) => REASONS[code] ?? spaced(code);
export const lackText = (code) => LACKS[code] ?? reasonText(code);
export const missingText = (codes) =>
  codes.map((code) => EVIDENCE[code] ?? spaced(code)).join(", ");
export const decisionText = ({ action, direction }) => `${action} ${direction}`;
export const groupText = ({ action, direction }) => `${capital(direction)} ${action}s`;
export const symbolText = (symbol) => symbol ?? "no symbol";

/** As the broker prints it. An option's symbol may break before its terms, and only there. */
export function symbolName(symbol) {
  const [, root, terms] = symbolText(symbol).match(/^(.*?)(\d{6}[CP]\d{8})?$/s);
  return [h("b.breaks", root), terms && [h("wbr"), h("span.figure", terms)]];
}

/** Counts by reason as `[text, count]` pairs, the commonest first. */
export function reasonCounts(counts) {
  return Object.entries(counts)
    .sort(([, a], [, b]) => b - a)
    .map(([code, times]) => [capital(reasonText(code)), count(times)]);
}
