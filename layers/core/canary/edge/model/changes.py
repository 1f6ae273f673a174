"""A change of position and its scores, as results show them."""

import datetime
from datetime import date
from typing import Literal

from canary.common.record import Amount, Record
from canary.edge.model.listing import Page
from canary.edge.model.terms import (
    Action,
    Direction,
    LinkStatus,
    MovementKind,
    PriceCheck,
    Reason,
    Scope,
)


class Benchmark(Record):
    key: str
    label: str
    kind: Literal["market_proxy", "volatility_index"]


class BenchmarkMove(Benchmark):
    start_day: date
    end_day: date
    start_close: Amount
    end_close: Amount
    change_pct: Amount
    change_points: Amount | None


class BenchmarkSummary(Benchmark):
    sample_count: int
    median_change_pct: Amount
    median_change_points: Amount | None


class Score(Record):
    sessions: int
    horizon_day: date | None
    horizon_close: Amount | None
    close_source: str | None
    horizon_fx: Amount | None
    decision_notional_base: Amount | None
    decision_impact_base: Amount | None
    decision_impact_pct: Amount | None
    overlapping_impact_base: Amount | None
    market_context: list[BenchmarkMove]
    market_context_missing: list[str]
    reason: Reason | None
    remark: str | None = None
    """Names any one-day move of over a quarter since the trade."""


class ProtectionContext(Record):
    status: LinkStatus
    execution_count: int
    matched_executions: int = 0
    bucket: str | None = None
    evidence_at: str | None = None


class Change(Record):
    id: str
    symbol: str | None
    asset_class: str | None
    currency: str | None
    action: Action
    direction: Direction
    executed_at: str
    """As the broker printed it; a date alone when it gave no time."""
    trading_day: date
    delta_quantity: Amount
    position_before: Amount | None
    position_after: Amount | None
    execution_vwap: Amount | None
    multiplier: Amount | None
    execution_notional_base: Amount | None
    direct_costs_base: Amount | None
    price_check: PriceCheck
    price_factor: Amount | None
    scores: list[Score]
    protection_context: ProtectionContext
    to_end_base: Amount | None = None
    """Its quantity at the period's closing mark, and its cash: its part of against not trading."""
    realized_pnl_base: Amount | None = None
    """The broker's own."""
    account: str | None = None


class PositionMovement(Record):
    """What moved a position with no decision."""

    id: str
    date: datetime.date
    kind: MovementKind
    cause: str | None
    """Of a delivery, `assignment` or `exercise`. Of a corporate action, its kind."""
    symbol: str | None
    group: str | None
    """The symbol that the attribution lists it under."""
    asset_class: str | None
    currency: str | None
    quantity: Amount | None
    price: Amount | None
    value_base: Amount | None
    """What came into the position; negative for what left it."""
    realized_pnl_base: Amount | None
    to_end_base: Amount | None
    option_symbol: str | None
    """The option that a delivery settled."""
    account: str | None = None


class HorizonTotals(Record):
    sessions: int
    sample_count: int
    total_base: Amount | None
    notional_coverage_pct: Amount | None
    exclusions: dict[str, int]
    overlapping_count: int
    overlapping_total_base: Amount | None


class ChangeTotals(Record):
    """Over every change that the filter matches, on this page or not."""

    trade_changes: int
    eligible_changes: int
    notional_known_count: int
    known_notional_base: Amount | None
    horizons: list[HorizonTotals]


class ChangeList(Page):
    reason: str | None = None
    next_step: str | None = None
    snapshot_id: str | None = None
    as_of: date | None = None
    window: Scope
    totals: ChangeTotals | None = None
    offset: int = 0
    changes: list[Change] = []
    movement_count: int | None = None
    movements: list[PositionMovement] = []
    """The oldest first, paged by the same offset and limit."""
