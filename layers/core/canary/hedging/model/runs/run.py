"""A hedging run: one ordered pair, and one action for each date."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from enum import StrEnum
from typing import Any, NamedTuple, Self

from canary.common.record import Record

Figures = Mapping[str, Any]
"""What lay behind a decision, as JSON values."""


class Action(StrEnum):
    LONG_SHORT = "LONG_SHORT"
    SHORT_LONG = "SHORT_LONG"
    HOLD = "HOLD"
    CLOSE = "CLOSE"


class Status(StrEnum):
    IN_PROGRESS = "in_progress"
    COMPLETED = "completed"
    PARTIAL = "partial"


class Pair(NamedTuple):
    left: str
    right: str

    def __str__(self) -> str:
        return f"{self.left}/{self.right}"


class DayRecord(NamedTuple):
    date: date
    left_price: float
    right_price: float
    action: Action


class Strategy(NamedTuple):
    """The decider that makes a run's decisions."""

    name: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Run:
    pair: Pair
    model: str
    records: tuple[DayRecord, ...] = ()
    """Oldest first, one for each date."""
    status: Status = Status.IN_PROGRESS
    extras: Mapping[date, Mapping[str, Any]] = field(default_factory=dict)
    """Further keys that a result file's records came with, such as `trajectory`."""

    # The benchmark's result file has no place for the rest.
    strategy: Strategy | None = None
    live: bool = False
    """Whether the nightly refresh advances it."""
    figures: Mapping[date, Figures] = field(default_factory=dict)
    decided: Mapping[date, datetime] = field(default_factory=dict)
    """When each day of a live run was decided."""

    def with_records(
        self, *records: DayRecord, figures: Mapping[date, Figures] | None = None
    ) -> Self:
        """A date that is written again loses its earlier record, and the figures behind it."""
        written = {record.date: record for record in records}
        by_date = {record.date: record for record in self.records} | written
        kept = {day: values for day, values in self.figures.items() if day not in written}
        return replace(
            self,
            records=tuple(sorted(by_date.values())),
            extras={day: keys for day, keys in self.extras.items() if day not in written},
            figures={**kept, **(figures or {})},
            decided={day: at for day, at in self.decided.items() if day not in written},
        )

    def decided_at(self, instant: datetime, records: Iterable[DayRecord]) -> Self:
        return replace(self, decided={**self.decided, **{r.date: instant for r in records}})


class Score(Record):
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
    """The first day on which the equity was zero or less."""


class RunSummary(Record):
    id: str
    model: str
    left: str
    right: str
    status: Status
    start_date: date | None
    end_date: date | None
    total_records: int
    strategy: str | None
    live: bool
    score: Score
    days_on_time: int | None = None
    """Of a live run's trading days, those decided before the next session opened."""
