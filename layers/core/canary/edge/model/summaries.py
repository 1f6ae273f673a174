"""What supports the headline, and what it leaves out."""

from pydantic import Field

from canary.common.record import Amount, Record
from canary.edge.model.changes import BenchmarkSummary
from canary.edge.model.terms import Action, Direction, PnlStatus, Reason


class RollupHorizon(Record):
    sessions: int
    sample_count: int
    total_base: Amount | None
    median_base: Amount | None
    market_context: list[BenchmarkSummary]
    market_context_missing: list[str]


class ActionRollup(Record):
    action: Action
    horizons: list[RollupHorizon]


class Month(Record):
    month: str
    sample_count: int
    total_base: Amount
    median_base: Amount


class PatternHorizon(RollupHorizon):
    scored_notional_base: Amount | None
    notional_coverage_pct: Amount | None
    median_impact_pct: Amount | None
    positive_count: int
    negative_count: int
    flat_count: int
    distinct_dates: int
    distinct_contracts: int
    largest_date_share_pct: Amount | None
    largest_contract_share_pct: Amount | None
    without_largest_base: Amount | None
    months: list[Month]
    exclusions: dict[str, int]
    linked_protection_count: int
    partial_protection_count: int


class Comparison(Record):
    """Two horizons over the same decisions."""

    earlier_sessions: int
    later_sessions: int
    sample_count: int
    earlier_total_base: Amount | None
    later_total_base: Amount | None
    difference_base: Amount | None
    median_difference_base: Amount | None


class Pattern(Record):
    action: Action
    direction: Direction
    eligible_changes: int
    notional_known_count: int
    known_notional_base: Amount | None
    horizons: list[PatternHorizon]
    comparisons: list[Comparison]


class Unscored(Record):
    change_id: str
    symbol: str | None
    action: Action
    direction: Direction
    executed_at: str
    horizon_sessions: int
    execution_notional_base: Amount | None
    overlapping_impact_base: Amount | None
    reason: Reason


class OverlapHorizon(Record):
    sessions: int
    sample_count: int
    total_base: Amount | None
    median_base: Amount | None
    notional_coverage_pct: Amount | None


class OverlapByAction(Record):
    action: Action
    direction: Direction
    eligible_changes: int
    horizons: list[OverlapHorizon]


class OverlapBySymbol(Record):
    symbol: str | None
    eligible_changes: int
    horizons: list[OverlapHorizon]


class Overlapping(Record):
    label: str
    eligible_changes: int
    horizons: list[OverlapHorizon]
    by_action: list[OverlapByAction]
    by_symbol: list[OverlapBySymbol] = Field(description="The most traded money first.")
    symbol_count: int
    truncated: bool


class RealizedStock(Record):
    account: str | None = None
    symbol: str | None
    execution_count: int
    realized_pnl_base: Amount | None
    pnl_status: PnlStatus
    missing_evidence: list[str]


class RealizedStocks(Record):
    label: str
    total_base: Amount | None = Field(None, description="Null unless all of it is known.")
    known_pnl_base: Amount | None
    execution_count: int
    pnl_status: PnlStatus
    missing_evidence: list[str]
    by_symbol: list[RealizedStock] = Field(description="The largest gain or loss first.")
    symbol_count: int
    truncated: bool
