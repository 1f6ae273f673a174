"""A hedging run: one ordered pair, and one action for each date."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from enum import StrEnum
from typing import Any, NamedTuple, Self, TypeVar

T = TypeVar("T")
Figures = Mapping[str, Any]
"""What lay behind a decision, as JSON values."""
LEG_WEIGHT = 0.5


class Action(StrEnum):
    LONG_SHORT = "LONG_SHORT"
    SHORT_LONG = "SHORT_LONG"
    HOLD = "HOLD"
    CLOSE = "CLOSE"


SIDES = {Action.LONG_SHORT: 1, Action.SHORT_LONG: -1, Action.CLOSE: 0}
"""The side that an action leaves: 1 long the left leg, -1 short it, 0 flat. HOLD changes none."""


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
    selection: Figures | None = None
    """Why this pair."""
    figures: Mapping[date, Figures] = field(default_factory=dict)
    decided: Mapping[date, datetime] = field(default_factory=dict)
    """When each day of a live run was decided."""
    closing: DayRecord | None = None
    """Where a leg was halted on the run's last session: that day, at each leg's next price."""

    @property
    def start(self) -> date | None:
        return self.records[0].date if self.records else None

    @property
    def end(self) -> date | None:
        return self.records[-1].date if self.records else None

    @property
    def scored(self) -> tuple[DayRecord, ...]:
        """The days that set its scores."""
        if self.closing and self.records and self.closing.date > self.records[-1].date:
            return (*self.records, self.closing)
        return self.records

    def with_records(
        self,
        *records: DayRecord,
        figures: Mapping[date, Figures] | None = None,
        extras: Mapping[date, Figures] | None = None,
    ) -> Self:
        """A date that is written again loses its earlier record, and all that came with it."""
        written = {record.date: record for record in records}

        def others(by_date: Mapping[date, T]) -> dict[date, T]:
            return {day: value for day, value in by_date.items() if day not in written}

        return replace(
            self,
            records=tuple(sorted(({r.date: r for r in self.records} | written).values())),
            extras={**others(self.extras), **(extras or {})},
            figures={**others(self.figures), **(figures or {})},
            decided=others(self.decided),
        )

    def with_figures(self, change: Callable[[Figures], Figures]) -> Self:
        """With `change` of its selection's figures, and of each day's."""
        figures = {day: change(values) for day, values in self.figures.items()}
        return replace(self, figures=figures, selection=self.selection and change(self.selection))

    def decided_at(self, instant: datetime, records: Iterable[DayRecord]) -> Self:
        return replace(self, decided={**self.decided, **{r.date: instant for r in records}})
