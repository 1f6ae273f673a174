"""The rows of a snapshot's tables. Their amounts are rounded, and all money is in base currency
unless its name says otherwise. Positions, closes, multipliers and factors are rounded as they are
stored. A row names its `account` only where several are joined."""

from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from canary.edge.model.changes import PositionMovement
from canary.edge.model.charts import EquityPoint, FundPoint
from canary.edge.model.options import Cycle, EndedOption, OpenPositionDetail
from canary.edge.model.terms import (
    Action,
    Direction,
    Lack,
    LinkStatus,
    PnlStatus,
    PriceCheck,
    Reason,
)


class ChangeRow(NamedTuple):
    id: str
    contract: int
    """Tells contracts apart within one snapshot, without the broker's identifier."""
    symbol: str | None
    asset_class: str | None
    currency: str | None
    action: Action
    direction: Direction
    trading_day: date
    statement_day: date
    time: datetime | None
    delta_quantity: Decimal
    position_before: Decimal | None
    position_after: Decimal | None
    execution_vwap: Decimal | None
    multiplier: Decimal | None
    execution_notional_base: Decimal | None
    direct_costs_base: Decimal | None
    price_check: PriceCheck
    price_factor: Decimal | None
    execution_count: int
    protection_status: LinkStatus
    matched_executions: int
    protection_bucket: str | None
    protection_evidence_at: str | None
    to_end_base: Decimal | None = None
    realized_pnl_base: Decimal | None = None
    underlying: str | None = None
    account: str | None = None


class ScoreRow(NamedTuple):
    horizon_day: date | None
    horizon_close: Decimal | None
    close_source: str | None
    horizon_fx: Decimal | None
    decision_notional_base: Decimal | None
    decision_impact_base: Decimal | None
    decision_impact_pct: Decimal | None
    overlapping_impact_base: Decimal | None
    reason: Reason | None
    remark: str | None = None


class Scored(NamedTuple):
    """A change with its score at each of `HORIZONS`."""

    change: ChangeRow
    scores: tuple[ScoreRow, ...]


class BenchmarkRow(NamedTuple):
    """One benchmark's move over the span that some scores share."""

    trading_day: date
    end_day: date
    key: str
    start_day: date
    start_close: Decimal
    end_close: Decimal
    change_pct: Decimal
    change_points: Decimal | None


class EpisodeRow(NamedTuple):
    id: str
    grouping: str
    lifecycle: str
    event_type: str | None
    booked_as: str | None
    underlying: str | None
    activity_from: str
    activity_to: str
    realized_pnl_base: Decimal | None
    pnl_status: PnlStatus
    missing_evidence: tuple[str, ...]
    settled_in: str | None = None
    account: str | None = None


class LegRow(NamedTuple):
    episode_id: str
    id: str
    symbol: str | None
    underlying: str | None
    expiry: date | None
    strike: Decimal | None
    put_call: str | None
    multiplier: Decimal | None
    side: str | None
    open_close: str | None
    quantity: Decimal | None
    execution_price: Decimal | None
    currency: str | None
    realized_pnl_base: Decimal | None
    direct_costs_base: Decimal | None
    missing_evidence: tuple[str, ...]
    account: str | None = None


class PriceLineRow(NamedTuple):
    """A contract's closes on one basis, for drawing only."""

    contract: int
    source: str
    factor: Decimal
    """The price factor of the change whose prices the line is drawn in."""
    days: tuple[date, ...]
    closes: Sequence[float]


class HoldingRow(NamedTuple):
    """A contract that was held or moved in the period of the attribution."""

    group: str | None
    """The symbol that it is listed under."""
    symbol: str | None
    asset_class: str | None
    currency: str | None
    opening_quantity: Decimal | None
    closing_quantity: Decimal | None
    opening_value_base: Decimal | None
    closing_value_base: Decimal | None
    traded_base: Decimal | None
    result_base: Decimal | None
    currency_base: Decimal | None
    dividends_base: Decimal | None
    commissions_base: Decimal | None
    effect_base: Decimal | None
    """Against not trading. The next three are its parts."""
    purchases_base: Decimal | None
    sales_base: Decimal | None
    deliveries_base: Decimal | None
    result_reason: Lack | None
    lacking_day: date | None
    effect_reason: Lack | None
    account: str | None = None


class HeldPricesRow(NamedTuple):
    """The closes of a stock that is held with no change, for drawing only."""

    symbol: str | None
    currency: str | None
    source: str
    days: tuple[date, ...]
    closes: tuple[float, ...]


class Tables(NamedTuple):
    changes: Sequence[ChangeRow]
    """Oldest first."""
    scores: Sequence[ScoreRow]
    """A block for each of `HORIZONS`, each in the order of `changes`."""
    benchmarks: Sequence[BenchmarkRow]
    episodes: Sequence[EpisodeRow]
    legs: Sequence[LegRow]
    open_options: Sequence[OpenPositionDetail]
    cycles: Sequence[Cycle]
    equity: Sequence[EquityPoint]
    price_lines: Sequence[PriceLineRow]
    holdings: Sequence[HoldingRow]
    movements: Sequence[PositionMovement]
    ended_options: Sequence[EndedOption]
    same_flows: Sequence[FundPoint]
    held_prices: Sequence[HeldPricesRow]
