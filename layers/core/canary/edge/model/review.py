"""The review: one model for the API, MCP and the command."""

from datetime import date, datetime
from typing import Literal, NamedTuple

from pydantic import Field

from canary.common.record import Amount, Record
from canary.edge.model.account import (
    AccountCalendar,
    AgainstNotTrading,
    Attribution,
    OpenStocks,
    Returns,
)
from canary.edge.model.changes import BenchmarkMove, BenchmarkSummary, Change, PositionMovement
from canary.edge.model.habit_rows import HabitTables
from canary.edge.model.habits import Habits, PaymentRows, RoundTrips, WrittenOptions
from canary.edge.model.history import Since
from canary.edge.model.options import OptionDetail, Options
from canary.edge.model.reporting import AccountChoice, EvidenceSummary, Setup
from canary.edge.model.rows import Tables
from canary.edge.model.sentences import Sentences
from canary.edge.model.summaries import ActionRollup, Overlapping, Pattern, RealizedStocks, Unscored
from canary.edge.model.terms import (
    Action,
    Direction,
    FlowsCheck,
    Lack,
    ProtectionState,
    Scope,
    State,
)

SCHEMA_VERSION = "canary.edge.v1"
AccountReason = Literal["query_field_missing", "too_few_equity_dates"]
SelectionReason = Literal[
    "longest_adequately_covered", "best_available", "explicit_override", "snapshot_unavailable"
]


class BrokerCheck(Record):
    """Canary's P/L beside the broker's own Change in NAV, over the broker's periods."""

    first: date
    last: date
    periods: int
    profit_loss_base: Amount
    broker_profit_loss_base: Amount
    difference_base: Amount
    agrees: bool


class Account(Record):
    base_currency: str | None
    requested_from: date
    actual_from: date
    actual_to: date
    starting_equity_base: Amount
    ending_equity_base: Amount
    external_flows_base: Amount | None
    profit_loss_base: Amount | None
    reason: Lack | None
    definition: str
    broker_check: BrokerCheck | None = None
    flows_check: FlowsCheck | None = None
    """How the flows stand to the broker's own totals."""
    flows_note: str | None = None
    """That in a sentence, unless they are `checked`."""


class HorizonSelection(Record):
    mode: Literal["automatic", "explicit"]
    reason: SelectionReason
    eligible_changes: int | None
    scored_changes: int | None
    coverage_pct: Amount | None
    notional_coverage_pct: Amount | None
    largest_action_sample: int | None
    minimum_sample: int
    minimum_coverage_pct: int
    adequate: bool


class Finding(Record):
    change_id: str
    symbol: str | None
    action: Action
    direction: Direction
    executed_at: str
    horizon_sessions: int
    decision_notional_base: Amount
    decision_impact_base: Amount
    decision_impact_pct: Amount
    market_context: list[BenchmarkMove]
    market_context_missing: list[str]
    remark: str | None = None
    """As on its score."""


class Imbalance(Record):
    """Where a contract's trades and the broker's positions contradict each other."""

    symbol: str | None
    day: date
    expected_quantity: Amount | None
    reported_quantity: Amount | None
    difference: Amount | None
    message: str


class Coverage(Record):
    trade_changes: int
    eligible_changes: int
    booked_movements: int
    scored_by_horizon: dict[str, int]
    notional_coverage_pct_by_horizon: dict[str, Amount | None]
    reason_counts: dict[str, int]
    present_sections: list[str]
    missing_sections: list[str]
    unbalanced: list[Imbalance]
    unbalanced_count: int


class Method(Record):
    metric: str
    counterfactual: str
    horizon_definition: str
    headline_selection: str
    finding_ranking: str
    materiality_gate: str
    automatic_horizon: str
    market_context: str
    account_definition: str
    exclusions: str
    options_method: str
    no_causal_claim: Literal[True] = True
    no_predictive_claim: Literal[True] = True
    not_investment_advice: Literal[True] = True


class HorizonView(Record):
    """The fields of a review that depend on the horizon."""

    horizon_sessions: int
    horizon_selection: HorizonSelection
    headline: str
    headline_sentence: str
    headline_is_weak: bool
    headline_total_base: Amount | None
    review_action: Action | None
    review_direction: Direction | None
    review_note: str | None
    market_context: list[BenchmarkSummary]
    market_context_missing: list[str]
    findings: list[Finding]
    largest_unscored: list[Unscored]


class Source(Record):
    """A symbol's shares, its options, a line of income or charges, or what is not explained."""

    label: str
    symbol: str | None
    amount_base: Amount


class AccountResult(Record):
    """In the account's own currency."""

    account_key: str
    label: str
    base_currency: str | None
    period_from: date
    period_to: date
    profit_loss_base: Amount | None
    reason: Lack | None = Field(description="Why it has no result, or none in the common currency.")
    ending_equity_base: Amount | None
    time_weighted_pct: Amount | None
    money_weighted_pct: Amount | None
    closing_rate: Amount | None = Field(description="Of its currency in the common one.")
    entered_on: date | None = Field(description="Its equity counts as a deposit on this day.")
    left_on: date | None = Field(description="And as a withdrawal after this one.")
    headline_sentence: str


class Review(Record):
    """Whatever the evidence proves. With nothing published, only the state and set-up are given."""

    schema_version: str = SCHEMA_VERSION
    state: State
    reason: str | None = None
    next_step: str | None = None
    sentences: Sentences | None = None
    account_key: str | None = None
    accounts: list[AccountChoice] = []
    snapshot_id: str | None = None
    built_at: datetime | None = None
    as_of: date | None = None
    window: Scope
    requested_from: date | None = None
    """The first day of the window or period."""
    covered_from: date | None = None
    covered_days: int | None = None
    """How many of its days the statements cover."""
    held_from: date | None = None
    held_to: date | None = None
    """The first and last statement day, between which any period can be asked for."""
    base_currency: str | None = None
    horizon_sessions: int | None = None
    automatic_horizon: bool = True
    horizon_selection: HorizonSelection
    headline: str | None = None
    headline_sentence: str | None = None
    """The headline as people are shown it: what weakens its figure is in the same sentence."""
    headline_is_weak: bool = False
    """Under a quarter of the traded money is scored, or one decision changes the sign."""
    headline_total_base: Amount | None = None
    """The figure that the headline leads with: over all of its group's decisions."""
    review_action: Action | None = None
    review_direction: Direction | None = None
    review_note: str | None = None
    market_context: list[BenchmarkSummary] = []
    market_context_missing: list[str] = []
    account: Account | None = None
    account_reason: AccountReason | None = None
    attribution: Attribution | None = None
    by_account: list[AccountResult] = []
    """Of all accounts together: each one's own result."""
    largest_sources: list[Source] = []
    """The attribution's three largest gains or losses."""
    largest_movement: PositionMovement | None = None
    """By its value."""
    against_not_trading: AgainstNotTrading | None = None
    returns: Returns | None = None
    calendar: AccountCalendar | None = None
    open_stocks: OpenStocks | None = None
    action_rollups: list[ActionRollup] = []
    action_rollups_label: str | None = None
    patterns: list[Pattern] = []
    findings: list[Finding] = []
    largest_unscored: list[Unscored] = []
    overlapping: Overlapping | None = None
    realized_stocks: RealizedStocks | None = None
    options: Options | None = None
    round_trips: RoundTrips | None = None
    habits: Habits | None = None
    written_options: WrittenOptions | None = None
    costs: PaymentRows | None = None
    income: PaymentRows | None = None
    coverage: Coverage | None = None
    warnings: list[str] = []
    method: Method
    protection_state: ProtectionState = "unavailable"
    protection_as_of: datetime | None = None
    setup: Setup | None = None
    change: Change | None = None
    option: OptionDetail | None = None
    since: Since | None = None
    abridged: str | None = None
    """What was left out to fit a model's context. Only MCP ever leaves anything out."""
    fingerprint: str | None = None
    last_full_revalidation: datetime | None = None
    not_execution: Literal[True] = True


class Figures(Record):
    """A period's review at every horizon, without what is only known when it is read."""

    window: Scope
    requested_from: date
    as_of: date
    covered_from: date | None
    covered_days: int | None
    base_currency: str | None
    account: Account | None
    account_reason: AccountReason | None
    attribution: Attribution
    largest_movement: PositionMovement | None
    against_not_trading: AgainstNotTrading
    returns: Returns
    calendar: AccountCalendar
    open_stocks: OpenStocks
    realized_stocks: RealizedStocks
    automatic: HorizonView
    horizons: dict[int, HorizonView]
    action_rollups: list[ActionRollup]
    patterns: list[Pattern]
    overlapping: Overlapping
    options: Options
    coverage: Coverage
    warnings: list[str]
    method: Method
    protection_state: ProtectionState
    round_trips: RoundTrips | None = None
    habits: Habits | None = None
    written_options: WrittenOptions | None = None
    costs: PaymentRows | None = None
    income: PaymentRows | None = None
    """These five are null in a snapshot of format 1 or 2."""
    by_account: list[AccountResult] = []


class PeriodReview(Record):
    """The one small object that answers for a period."""

    figures: Figures
    evidence: EvidenceSummary
    fingerprint: str


class Built(NamedTuple):
    review: PeriodReview
    tables: Tables
    habits: HabitTables


class Brief(Record):
    """The review in a few lines."""

    state: State
    reason: str | None
    next_step: str | None
    accounts: list[AccountChoice]
    as_of: date | None
    built_at: datetime | None
    days_since_as_of: int | None
    window: Scope
    base_currency: str | None
    profit_loss_base: Amount | None
    headline: str | None
    lines: list[str]
    rebuilt: bool = False
    """The P/L is from positions and cash, as the statements give no equity."""
    headline_is_weak: bool = False
    not_execution: Literal[True] = True


class Digest(Record):
    """The last week in a few lines."""

    state: State
    reason: str | None
    as_of: date | None
    base_currency: str | None
    profit_loss_base: Amount | None
    title: str
    lines: list[str]
