"""Earlier reviews, and what has happened since one of them."""

from datetime import date, datetime

from canary.common.record import Amount, Record
from canary.edge.model.changes import PositionMovement
from canary.edge.model.habit_rows import Payment
from canary.edge.model.options import EndedOption
from canary.edge.model.terms import Action, Direction, Lack, Reason, State


class SnapshotEntry(Record):
    id: str
    built_at: datetime
    as_of: date
    fingerprint: str
    headline: str
    trade_changes: int
    current: bool


class SnapshotList(Record):
    state: State
    reason: str | None
    snapshots: list[SnapshotEntry] = []
    """The newest first."""


class Decision(Record):
    account: str | None = None
    change_id: str
    symbol: str | None
    action: Action
    direction: Direction
    executed_at: str
    quantity: Amount
    price: Amount | None
    currency: str | None
    realized_pnl_base: Amount | None


class Matured(Decision):
    """A horizon that has since been reached, or scored for the first time."""

    sessions: int
    decision_impact_base: Amount | None
    reason: Reason | None


class Restated(Record):
    id: str | None
    """A change's or an option row's; none for equity and flows."""
    symbol: str | None
    day: date
    figure: str
    before: Amount | None
    after: Amount | None


class Since(Record):
    """What the days since made, and then how the review differs from an earlier one, if any.

    The lists hold the latest entries, up to a cap, and the counts are of all.
    """

    as_of: date
    """The days since begin after this day's close."""
    first: date
    last: date
    """Those that the result is about."""
    profit_loss_since_base: Amount | None
    reason: Lack | None
    rebuilt: bool = False
    time_weighted_pct: Amount | None = None
    flows_base: Amount | None = None
    trade_count: int
    trades: list[Decision]
    ended_count: int
    ended_options: list[EndedOption]
    payment_count: int | None = None
    payments: list[Payment] = []
    income_base: Amount | None = None
    costs_base: Amount | None = None
    snapshot_id: str | None = None
    built_at: datetime | None = None
    new_count: int
    matured_count: int = 0
    restated_count: int = 0
    removed_count: int = 0
    new_changes: list[Decision]
    """Those that the earlier review lacks, whatever their day."""
    matured: list[Matured] = []
    restated: list[Restated] = []
    removed: list[Decision] = []
    """Decisions that are gone though still in the window, as after a cancel."""
    new_option_ids: list[str]
    new_movement_count: int = 0
    new_movements: list[PositionMovement] = []
    profit_loss_before_base: Amount | None = None
    profit_loss_change_base: Amount | None = None
    """The window's P/L now, less then. Days that left the window count too, so it is no result."""
    repriced_count: int = 0
    """Changes with a horizon that has another close, or its first, and is not among `matured`."""
    revised: list[str] = []
    """Of a review that ends on the same day, the views whose figures differ, in words."""


class Verification(Record):
    account_key: str
    snapshot_id: str
    originals: int
    fingerprint: str
    rebuilt_fingerprint: str
    identical: bool
    """The review, every stored row behind it, and the ledger."""
    differences: list[str]
