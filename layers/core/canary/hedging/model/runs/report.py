"""How one hedging run did: with and without costs, beside merely holding its pair."""

from datetime import date, datetime
from typing import Any, Generic, Literal, TypeVar

from pydantic import ConfigDict, Field

from canary.common.record import Record
from canary.hedging.model.runs.run import Action, Status

T = TypeVar("T")

MIN_RETURNS = 20
"""A Sharpe ratio from fewer is mostly noise. JSON has it, but it is not printed or chosen by."""


class Costs(Record):
    """What the realistic view adds to the benchmark's."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    cost_bps: float = Field(default=5.0, ge=0, le=1000)
    """Commission and slippage, in basis points of the value traded in each leg."""
    borrow_pct: float = Field(default=0.5, ge=0, le=1000)
    """The yearly fee on the short leg's value."""
    fill_delay: int = Field(default=1, ge=0, le=20)
    """Trading days from a decision to the close at which it fills."""

    def describe(self) -> str:
        delay = {0: "same-day fills", 1: "next-day fills"}
        fills = delay.get(self.fill_delay, f"fills {self.fill_delay} days later")
        return f"{fills}, {self.cost_bps:g} bps a leg, {self.borrow_pct:g}% a year to borrow"


class RunScore(Record):
    cumulative_return_pct: float
    sharpe: float | None
    """None with fewer than two returns, with no variation, or once the equity is gone."""
    max_drawdown_pct: float
    trades: int
    """Positions opened. A flip opens one."""
    time_in_market_pct: float | None
    """The share of daily returns earned with a position. None before the first return."""
    trading_days: int
    ruined_on: date | None
    """The day on which the equity reached zero, where it stays."""

    @property
    def usable_sharpe(self) -> float | None:
        return self.sharpe if self.trading_days > MIN_RETURNS else None


class Performance(RunScore):
    sharpe_error: float | None
    """The Sharpe ratio's standard error."""
    turnover: float
    """Value traded, in multiples of the equity at the time. Opening a position is 1."""
    costs_pct: float
    """Trading costs and borrow paid, as a share of the starting equity."""
    beta: float | None
    """To SPY. None where it is not loaded."""


class Views(Record, Generic[T]):
    """One thing four times: for the run and for its pair merely held, in both cost views."""

    benchmark: T
    realistic: T
    held_benchmark: T
    held_realistic: T


class Effects(Record):
    """From the benchmark's return to the realistic one, in two steps."""

    with_costs_pct: float
    """The return with costs and borrow, but same-day fills."""
    cost_effect_pct: float
    delay_effect_pct: float


class Rank(Record):
    """The run's return before costs, among all ordered pairs of the pool held over its days."""

    place: int
    """One more than the number of held pairs that did better, and `pairs` at the most."""
    pairs: int


class Luck(Record):
    """Against random decisions on the same pair, with the same time in the market and trades."""

    share_pct: float
    """The share of the random streams that did at least as well, before costs."""
    streams: int
    significant: bool
    """At 5%. It takes a share that low, and daily returns two standard errors above zero."""


class Curves(Record):
    dates: list[date]
    equity: Views[list[float]]
    """Starting from 1."""
    drawdown_pct: Views[list[float]]
    thinned: bool = False
    """Whether days were left out to keep a reply small."""


class Part(Record):
    """The scores of some of an account's days."""

    returns: int
    cumulative_return_pct: float
    sharpe: float | None
    sharpe_error: float | None
    max_drawdown_pct: float


class CutoffSide(Record):
    start: date
    end: date
    scores: Views[Part]


class Split(Record):
    """At a model's training cut-off. A side without a trading day is None."""

    cutoff: date
    before: CutoffSide | None
    after: CutoffSide | None


class LiveRecord(Record):
    """A live run's trading days by when they were decided, and what they earned before costs."""

    days_on_time: int
    """Decided before the next session opened."""
    days_late: int
    days_untimed: int
    """Recorded without the time, as before the run was live. They count as filled in."""
    on_time: Part | None
    filled_in: Part | None


class TranscriptEntry(Record):
    role: Literal["system", "user", "model", "call", "result", "error"]
    text: str
    tool: str | None = None


class SelectionReport(Record):
    passed: bool
    """False if no pair passed the decider's test, and this is the best of those that failed."""
    reason: str
    figures: dict[str, Any]
    transcript: list[TranscriptEntry] | None = None
    left_out: list[str] = []
    """The pool's symbols that lacked the day's price or the formation's history."""


class DayReport(Record):
    date: date
    action: Action
    side: int
    """After the action: 1 long the left leg, -1 short it, 0 flat."""
    traded: bool
    """Whether the action changed the side."""
    left_price: float
    right_price: float
    spread_pct: float
    """The left leg's gain since the run's first day, less the right leg's."""
    reason: str | None
    figures: dict[str, Any]
    has_transcript: bool = False
    transcript: list[TranscriptEntry] | None = None
    """Only where this one day is asked for."""
    decided_at: datetime | None = None
    """Kept by live runs."""
    on_time: bool | None = None
    """Whether that was before the next session opened."""


class RunHead(Record):
    left: str
    right: str
    model: str
    status: Status
    strategy: str | None


class RunReport(RunHead):
    parameters: dict[str, Any]
    start: date | None
    end: date | None
    costs: Costs
    scores: Views[Performance]
    effects: Effects
    rank: Rank | None
    """None where the pool's prices are not loaded, or do not cover the run."""
    selection: SelectionReport | None
    curves: Curves
    days: list[DayReport]
    warnings: list[str]
    luck: Luck | None = None
    """None without a trade, or where the loaded prices do not cover the run."""


class RunDetail(RunReport, RunScore):
    """The benchmark's figures as top-level keys, and then the whole report."""

    id: str
    live: bool
    live_record: LiveRecord | None = None
    repriced: bool = False
    """Whether the loaded prices were scored."""
    recorded: RunScore | None = None
    """The score on the run's own days and prices, where it is another."""


class RunSummary(RunHead):
    id: str
    start_date: date | None
    end_date: date | None
    total_records: int
    live: bool
    score: RunScore
    recorded: RunScore | None = None
    """The score on the run's own days and prices, where the loaded ones give another."""
    days_on_time: int | None = None
    """Of a live run's trading days, those decided before the next session opened."""


class RunList(Record):
    runs: list[RunSummary]
    total: int
    next_offset: int | None = None
