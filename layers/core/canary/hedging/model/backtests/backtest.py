"""A backtest: what is asked for, its windows, and its report."""

from datetime import date, datetime
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from canary.common.checking import iso_day
from canary.common.errors import BadInput
from canary.common.record import Record
from canary.hedging.model.backtests.experiments import Estimate, ModelUsage, Repeats, Sweep
from canary.hedging.model.backtests.windows import Window, cut_windows
from canary.hedging.model.market.records import ticker
from canary.hedging.model.runs.report import (
    Costs,
    Curves,
    Effects,
    Luck,
    Performance,
    Rank,
    RunReport,
    Split,
    TranscriptEntry,
    Views,
)

DEFAULT_STRATEGY = "cointegration"
COMMAND = "command"
"""The strategy that an outside agent is."""
AGENTS = ("agent", COMMAND)
DEFAULT_FORMATION_DAYS = 365
MIN_FORMATION_DAYS = 45
MAX_FORMATION_DAYS = 3660
MAX_STRATEGIES = 12
MAX_SETTINGS = 200
"""What a grid and repeats may make of the strategies."""
MAX_CONCURRENCY = 40
"""The most that a state machine's inline Map runs at once."""
MAX_WINDOWS = 10_000
"""Counted over all strategies."""
MAX_DAYS = 14_610
"""Forty years."""
MAX_DAYS_IN_ALL = 5_000_000
"""The days of every window of every strategy, added up."""
MAX_DAYS_IN_EXPERIMENT = 1_500_000
"""Fewer, because an experiment's report has a curve for each setting."""
ID_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,79}"


def _day(value: object) -> date:
    day = value if type(value) is date else iso_day(value)
    if day is None or not 1950 <= day.year <= 2200:
        raise ValueError("should be a date of the form YYYY-MM-DD, from 1950 to 2200")
    return day


Day = Annotated[date, BeforeValidator(_day)]
Days = Annotated[int, Field(ge=1, le=MAX_DAYS, strict=True)]
Limit = Annotated[int, Field(ge=1, strict=True)]
Cost = Annotated[float, Field(gt=0, strict=True)]
Concurrency = Annotated[int, Field(ge=1, le=MAX_CONCURRENCY, strict=True)]
Values = Annotated[list[Any], Field(min_length=1, max_length=MAX_SETTINGS)]


class _Input(Record):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class StrategyChoice(_Input):
    name: str = Field(min_length=1, max_length=200)
    parameters: dict[str, Any] = {}
    label: str | None = Field(default=None, pattern=r"^[a-z0-9][a-z0-9_=,.+-]{0,89}$")
    """Its name in tables, routes and file names."""
    command: str | None = Field(default=None, max_length=8000)
    """What starts an outside agent. It may hold a key or a path, so reports leave it out."""
    source_hash: str | None = None
    """Filled in by the plan: of an own decider's source, or of a command and its scripts."""
    setting: dict[str, Any] | None = None
    """Filled in by the plan: the grid's values among its parameters."""
    repeat: int | None = None
    """Filled in by the plan: which of a model's runs this is, from 1."""

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def shared_title(self) -> str:
        """The label that a model's repeats share."""
        return self.title.rpartition("-run")[0] if self.repeat else self.title

    @property
    def is_trial(self) -> bool:
        """Whether a grid or repeats made it."""
        return bool(self.setting or self.repeat)

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, value: object) -> object:
        if isinstance(value, dict) and value.get("command"):
            return {**value, "name": COMMAND}
        return {"name": value} if isinstance(value, str) else value


class BacktestRequest(_Input):
    """The command's flags, and the state machine's input."""

    start: Day
    end: Day
    strategies: list[StrategyChoice] = Field(
        default_factory=lambda: [StrategyChoice(name=DEFAULT_STRATEGY)],
        min_length=1,
        max_length=MAX_STRATEGIES + MAX_SETTINGS,
    )
    window_days: Days | None = None
    step_days: Days | None = None
    formation_days: int = Field(
        default=DEFAULT_FORMATION_DAYS, ge=MIN_FORMATION_DAYS, le=MAX_FORMATION_DAYS, strict=True
    )
    symbols: list[str] | None = Field(default=None, min_length=2, max_length=500)
    costs: Costs = Field(default_factory=Costs)
    max_model_turns: Limit = 2_000
    max_model_tokens: Limit = 10_000_000
    max_cost: Cost | None = None
    pair: list[str] | None = None
    """Left, then right. No decider selects."""
    grid: dict[str, Values] = Field(default={}, max_length=8)
    """Each strategy runs with every combination of the values of those parameters that it has."""
    repeats: int = Field(default=1, ge=1, le=MAX_SETTINGS, strict=True)
    cutoff: Day | None = None
    concurrency: Concurrency = 4

    @field_validator("pair", mode="before")
    @classmethod
    def _with_a_comma(cls, value: object) -> object:
        return value.split(",") if isinstance(value, str) else value

    @field_validator("pair")
    @classmethod
    def _two_tickers(cls, legs: list[str] | None) -> list[str] | None:
        tickers = [symbol for leg in legs or () if (symbol := ticker(leg))]
        if legs is not None and not len(legs) == len(set(tickers)) == 2:
            raise ValueError("should be two different tickers, as in AAPL,MSFT")
        return tickers or None

    @field_validator("strategies", mode="before")
    @classmethod
    def _one_alone(cls, value: object) -> object:
        return [value] if isinstance(value, str | dict) else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.start > self.end:
            raise ValueError(f"start {self.start} is after end {self.end}")
        if (self.end - self.start).days >= MAX_DAYS:
            raise ValueError(f"the range from {self.start} to {self.end} is over 40 years")
        if self.step_days and not self.window_days:
            raise ValueError("step_days needs window_days")
        if sum(not choice.is_trial for choice in self.strategies) > MAX_STRATEGIES:
            raise ValueError(f"strategies should have at most {MAX_STRATEGIES} items; try a grid")
        return self

    def windows(self) -> list[Window]:
        return cut_windows(self.start, self.end, self.window_days, self.step_days)

    def check_size(self) -> None:
        """Of a request whose grid and repeats have become strategies."""
        windows = self.windows()
        runs = len(windows) * len(self.strategies)
        days = len(self.strategies) * sum((each.end - each.start).days + 1 for each in windows)
        trials = any(choice.is_trial for choice in self.strategies)
        most = MAX_DAYS_IN_EXPERIMENT if trials else MAX_DAYS_IN_ALL
        if runs > MAX_WINDOWS or days > most:
            raise BadInput(
                f"That makes {runs:,} runs of {days:,} days in all, and the limits are "
                f"{MAX_WINDOWS:,} and {most:,}. Raise step_days or shorten the range."
            )

    def limits(self, used: ModelUsage) -> dict[str, tuple[float, float]]:
        """By flag, each limit that is set: how much of it is used, and the limit."""
        limits = {
            "--max-model-turns": (used.turns, self.max_model_turns),
            "--max-model-tokens": (used.input_tokens + used.output_tokens, self.max_model_tokens),
            "--max-cost": (used.cost or 0, self.max_cost),
        }
        return {flag: (spent, limit) for flag, (spent, limit) in limits.items() if limit}


class ResumeRequest(_Input):
    """Only the limits can change, because a spent one is a reason to resume."""

    resume: str
    max_model_turns: Limit | None = None
    max_model_tokens: Limit | None = None
    max_cost: Cost | None = None
    concurrency: Concurrency | None = None


class WindowStatus(StrEnum):
    UNFINISHED = "unfinished"
    COMPLETED = "completed"
    FAILED = "failed"


class BacktestStatus(StrEnum):
    RUNNING = "running"
    """Or stopped before it could write a report."""
    COMPLETED = "completed"
    INCOMPLETE = "incomplete"


class Failure(Record):
    date: date | None
    code: str
    message: str
    figures: dict[str, Any] = {}
    """Of an agent's conversation, as far as it came."""


class WindowRow(Window):
    strategy: str
    status: WindowStatus
    left: str | None = None
    right: str | None = None
    passed: bool | None = None
    """Whether the pair passed the decider's test."""
    days_recorded: int = 0
    days_skipped: int = 0
    """Days left unrecorded for want of a price."""
    scores: Views[Performance] | None = None
    rank: Rank | None = None
    failure: Failure | None = None
    luck: Luck | None = None


class WindowPage(Record):
    """Ordered by strategy, then by start."""

    rows: list[WindowRow]
    total: int
    offset: int
    next_offset: int | None

    @classmethod
    def of(cls, rows: list[WindowRow], offset: int, total: int) -> Self:
        end = offset + len(rows)
        return cls(rows=rows, total=total, offset=offset, next_offset=end if end < total else None)


class WindowDetail(Record):
    window: WindowRow
    run: RunReport | None
    """None until a pair is selected."""
    failed_transcript: list[TranscriptEntry] | None = None


class Start(Record):
    """The windows that follow one another from one start date, as one account."""

    start: date
    return_pct: float
    realistic_return_pct: float


class Conduct(Record):
    """How an agent went about its selections and its days, failed ones included."""

    conversations: int
    invalid_answer_pct: float
    """Of all its answers."""
    tool_use_pct: float
    """The conversations in which it called a market tool."""
    unanswered_days: int
    """Held under `on_invalid=hold`."""
    served_models: list[str]
    """As the server named them."""


class StrategyReport(Record):
    """With a window that did not finish there are only counts: the rest would flatter it."""

    label: str
    name: str
    parameters: dict[str, Any]
    setting: dict[str, Any] | None = None
    repeat: int | None = None
    source_hash: str | None = None
    conduct: Conduct | None = None
    completed: int
    failed: int
    unfinished: int
    beat_held: int | None = None
    """Windows that returned more than their pair held, in the realistic view."""
    overall: Views[Performance] | None = None
    """One account, shared equally each day among the windows that are open."""
    effects: Effects | None = None
    curves: Curves | None = None
    starts: list[Start] = []
    """Where windows overlap, one for each start within the first window."""
    luck: Luck | None = None
    """Over the windows that follow one another from the first start."""
    split: Split | None = None
    """At the request's `cutoff`."""


class Progress(Record):
    """Counted in runs: windows times strategies."""

    completed: int
    failed: int
    total: int
    stopped: bool
    """Whether the process or the execution that ran it has ended without a report."""


class BacktestEntry(Record):
    id: str
    status: BacktestStatus
    created_at: datetime
    start: date
    end: date
    strategies: list[str]
    window_count: int
    """For each strategy."""
    progress: Progress | None = None
    """While the status is `running`."""


class BacktestList(Record):
    """Newest first."""

    backtests: list[BacktestEntry]
    total: int
    next_offset: int | None


class BacktestReport(BacktestEntry):
    request: BacktestRequest
    pool: list[str]
    market_version: str
    canary_version: str | None
    """None where an earlier release began it."""
    overlapping: bool
    results: list[StrategyReport]
    """Empty until the backtest has run to its end once."""
    usage: ModelUsage | None
    warnings: list[str]
    windows: WindowPage
    sweep: Sweep | None = None
    repeats: list[Repeats] = []
    estimate: Estimate | None = None
    failures: list[WindowRow] = []
    """The first window that failed in each way, up to five."""
    resume_command: str | None = None
    """With any spent limit raised. None if nothing is left that a resume could do."""
