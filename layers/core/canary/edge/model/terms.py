"""The review's vocabulary."""

from typing import Literal

from canary.common.figures import counted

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
    "statement_gap",
    "cancelled_later",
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


def sessions_text(count: int) -> str:
    return counted(count, "session")


def as_typed(symbol: str) -> str:
    """Option symbols are padded with spaces, which nobody types."""
    return " ".join(symbol.upper().split())
