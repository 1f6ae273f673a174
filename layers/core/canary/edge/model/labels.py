"""What people are shown for each code. The terminal imports these, and the page embeds `LABELS`."""

from collections.abc import Mapping, Sequence
from typing import Any

from canary.edge.model.habits import CostKey, HabitKey, IncomeKey

STATES = {
    "current": "current",
    "backfilling": "backfilling",
    "degraded": "degraded",
    "insufficient_evidence": "insufficient evidence",
    "action_required": "action required",
    "unavailable": "unavailable",
}
CAUSES = {
    "flex_configuration_required": "no statements yet",
    "statement_backfill_pending": "the first year is incomplete",
    "market_data_backfill_pending": "daily closes are still being fetched",
    "snapshot_pending": "the review is not built yet",
    "trade_history_unproved": "the statements list no executions",
    "flex_query_incomplete": "the statements lack sections or fields",
    "evidence_contradictory": "the statements contradict themselves",
    "market_data_unavailable": "some daily closes are missing",
    "evidence_changed": "newer evidence has arrived",
    "account_required": "choose an account",
    "account_unknown": "no such account",
    "account_archived": "this account is archived",
    "download_stale": "the download is out of date",
    "statement_unavailable": "the download failed",
    "request_invalid": "the download failed",
    "token_unproved": "the new token is untried",
    "token_expiring": "the token expires soon",
    "token_expiry_wrong": "the token's stated expiry is wrong",
    "snapshot_unreadable": "the stored review is damaged or missing",
    "no_trade_changes": "no position changed",
}
"""Of a state. Any other reads well enough with spaces, as `token expired` does."""
_REASONS = {
    "unsupported_asset": ("not a stock or ETF", "no stock"),
    "query_field_missing": ("the statement lacks a field", "no field"),
    "position_path_unbalanced": ("trades and positions disagree", "unbalanced"),
    "missing_fx": ("no exchange rate", "no FX"),
    "market_data_unavailable": ("no daily closes", "no closes"),
    "missing_horizon": ("too few sessions since", "too recent"),
    "corporate_action": ("a corporate action came between", "action"),
    "intervening_change": ("the position changed again", "moved"),
    "price_gap": ("a close is missing", "gap"),
    "price_mismatch": ("closes disagree with the broker", "differ"),
    "price_shifted": ("the closes are dated a day off", "a day off"),
    "suspected_split": ("the closes look like a split", "split?"),
}
REASONS = {code: text for code, (text, _) in _REASONS.items()}
"""Why a decision has no score."""
SHORT_REASONS = {code: short for code, (_, short) in _REASONS.items()}
"""For a table's cell."""
LACKS = REASONS | {
    "option_not_marked": "the broker gives the option no price that day",
    "not_marked": "the broker gives it no price that day",
    "no_cash_report": "no Cash Report gives the balances",
    "cash_unbalanced": "the rows are far from leading to the broker's balances",
    "flows_undated": "a flow has no known day",
    "result_unknown": "the account's P/L is unknown",
    "statement_gap": "its statements have a gap in these days",
    "cancelled_later": "a trade was cancelled after the period began or ended",
    "no_daily_equity": "no daily equity",
    "no_equity_invested": "equity was not above zero",
    "nearly_emptied": "the account was nearly emptied in one day",
    "no_single_rate": "no single rate fits",
    "delivery_unknown": "no row shows what an option delivered",
    "other_options": "it has other options than short puts and covered calls",
    "not_in_snapshot": "the version that built this review did not work it out",
}
"""Why any figure is unknown."""
EVIDENCE = {
    "realized_pnl": "realized P/L",
    "open_pnl": "open P/L",
    "fx_conversion": "an exchange rate",
    "instrument_metadata": "expiry, strike or right",
    "asset_class": "the asset class",
}
LINES = {
    "positions": "Positions",
    "dividends": "Dividends",
    "withholding": "Withholding tax",
    "interest": "Interest",
    "fees": "Fees",
    "other": "Other cash",
    "cash_currency": "Currency on cash",
    "accruals": "Accruals",
    "translation": "Currency on accounts",
    "unexplained": "Not explained",
}
"""Of the attribution, each with `_base`. Only all accounts together have `translation`."""
HABITS: dict[HabitKey, str] = {
    "opening": "Opening",
    "adding_at_loss": "Adding at a loss",
    "adding_at_gain": "Adding at a gain",
    "closing_at_gain": "Closing at a gain",
    "closing_at_loss": "Closing at a loss",
    "held_before": "Held from before",
    "delivered": "Arrived without an order",
    "adding_unknown": "Adding to older shares",
    "closing_unknown": "Closing older shares",
}
PAYMENTS: dict[CostKey | IncomeKey, str] = {
    "commissions": "Commissions",
    "transaction_taxes": "Transaction taxes",
    "conversion_commissions": "Commissions on conversions",
    "margin_interest": "Margin interest",
    "borrow_fees": "Borrow fees",
    "withholding": "Withholding tax",
    "other_fees": "Other fees",
    "dividends": "Dividends",
    "credit_interest": "Interest on cash",
    "lending_income": "Lending income",
    "bond_interest": "Bond interest",
    "other": "Other",
}
ENDINGS = {"expiration": "expired", "assignment": "assigned", "exercise": "exercised"}
BASES = {"total_return": "with dividends", "price_only": "without dividends"}

LABELS = {
    "states": STATES,
    "causes": CAUSES,
    "reasons": REASONS,
    "short_reasons": SHORT_REASONS,
    "lacks": LACKS,
    "evidence": EVIDENCE,
    "lines": LINES,
    "habits": HABITS,
    "payments": PAYMENTS,
    "endings": ENDINGS,
    "bases": BASES,
}


def label(labels: Mapping[Any, str], code: str) -> str:
    return labels.get(code) or code.replace("_", " ")


def state_text(state: str, cause: str | None) -> str:
    return STATES[state] + (f" ({label(CAUSES, cause)})" if cause else "")


def missing_text(evidence: Sequence[str]) -> str:
    return ", ".join(label(EVIDENCE, each) for each in evidence)
