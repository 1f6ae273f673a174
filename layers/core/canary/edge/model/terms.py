"""The review's vocabulary."""

from typing import Literal

Action = Literal["open", "add", "trim", "exit"]
Direction = Literal["long", "short"]
Window = Literal["90d", "365d"]
Scope = Literal[Window, "period"]
"""A window, or a period that was asked for by its dates."""
PriceCheck = Literal["unverified", "verified", "rescaled", "mismatch"]
LinkStatus = Literal["linked", "partial", "unavailable"]
ProtectionState = Literal["current", "changed", "unavailable"]
PnlStatus = Literal["complete", "partial", "unavailable"]
State = Literal[
    "current", "backfilling", "degraded", "insufficient_evidence", "action_required", "unavailable"
]
"""From the best to the worst."""
Reason = Literal[
    "unsupported_asset",
    "query_field_missing",
    "position_path_unbalanced",
    "missing_fx",
    "market_data_unavailable",
    "missing_horizon",
    "corporate_action",
    "intervening_change",
    "price_gap",
    "price_mismatch",
    "price_shifted",
    "suspected_split",
]
Lack = Literal[
    "query_field_missing",
    "position_path_unbalanced",
    "missing_fx",
    "market_data_unavailable",
    "corporate_action",
    "price_gap",
    "price_mismatch",
    "suspected_split",
    "option_not_marked",
    "not_marked",
    "no_cash_report",
    "cash_unbalanced",
    "flows_undated",
    "result_unknown",
    "no_daily_equity",
    "no_equity_invested",
    "nearly_emptied",
    "no_single_rate",
    "delivery_unknown",
    "other_options",
    "not_in_snapshot",
]
"""Why a figure of the whole account is unknown."""
FlowsCheck = Literal["checked", "corrected", "withheld", "unchecked"]
MovementKind = Literal["delivery", "transfer", "grant", "corporate_action", "booked"]
Ending = Literal["expiration", "exercise", "assignment"]
OptionKind = Literal["realized", "open", "completed", "ended"]

ACTIONS: tuple[Action, ...] = ("open", "add", "trim", "exit")
DIRECTIONS: tuple[Direction, ...] = ("long", "short")
HORIZONS = (1, 5, 20)
WINDOW_DAYS: dict[Window, int] = {"90d": 90, "365d": 365}
ELIGIBLE_CLASSES = frozenset({"STK", "ETF"})
OPTION_CLASSES = frozenset({"OPT", "FOP", "FSOPT", "FSFOP"})
"""On stocks and indexes, on futures, and the futures-style kind of each."""
SHORT_ID = len("change_") + 8
"""An id may be cut to this length, to be easier to type."""

REASON_TEXTS: dict[Reason, str] = {
    "unsupported_asset": "not a stock or ETF",
    "query_field_missing": "the statement lacks a field",
    "position_path_unbalanced": "trades and positions disagree",
    "missing_fx": "no exchange rate",
    "market_data_unavailable": "no daily closes",
    "missing_horizon": "too few sessions since",
    "corporate_action": "a corporate action came between",
    "intervening_change": "the position changed again",
    "price_gap": "a close is missing",
    "price_mismatch": "closes disagree with the broker",
    "price_shifted": "the closes are dated a day off",
    "suspected_split": "the closes look like a split",
}
LACK_TEXTS: dict[str, str] = {
    **{str(reason): text for reason, text in REASON_TEXTS.items()},
    "option_not_marked": "the broker gives the option no price that day",
    "not_marked": "the broker gives it no price that day",
    "no_cash_report": "no Cash Report gives the balances",
    "cash_unbalanced": "the rows are far from leading to the Cash Report's balances",
    "flows_undated": "a flow has no known day",
    "result_unknown": "the account's P/L is unknown",
    "no_daily_equity": "no daily equity",
    "no_equity_invested": "equity was not above zero",
    "nearly_emptied": "the account was nearly emptied in one day",
    "no_single_rate": "no single rate fits",
    "delivery_unknown": "no row shows what an option delivered",
    "other_options": "it has other options than short puts and covered calls",
    "not_in_snapshot": "the version that built this review did not work it out",
}


def sessions_text(count: int) -> str:
    return counted(count, "session")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def as_typed(symbol: str) -> str:
    """Option symbols are padded with spaces, which nobody types."""
    return " ".join(symbol.upper().split())
