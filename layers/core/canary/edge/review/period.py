"""A run of days, and which days the statements cover."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple, Protocol, TypeVar

from canary.common.calendars.nyse import DAY, is_weekday
from canary.edge.model.evidence import Statement
from canary.edge.model.terms import WINDOW_DAYS, Scope, Window
from canary.edge.review.arithmetic import grouped


class Period(NamedTuple):
    """Both days are included, so it runs from the close of `opening` to the close of `last`."""

    first: date
    last: date

    @classmethod
    def between_closes(cls, one: date, other: date) -> "Period":
        return cls(min(one, other) + DAY, max(one, other))

    @classmethod
    def window(cls, name: Window, last: date) -> "Period":
        return cls(last - WINDOW_DAYS[name] * DAY, last)

    @property
    def opening(self) -> date:
        return self.first - DAY

    @property
    def day_count(self) -> int:
        return (self.last - self.opening).days

    def holds(self, day: date) -> bool:
        return self.first <= day <= self.last

    def cut_to(self, other: "Period") -> "Period":
        return Period(max(self.first, other.first), min(self.last, other.last))

    def days(self) -> Iterator[date]:
        return map(date.fromordinal, range(self.first.toordinal(), self.last.toordinal() + 1))

    def weekdays(self) -> Iterator[date]:
        return filter(is_weekday, self.days())


class Part(NamedTuple):
    """What to review of one account."""

    scope: Scope
    period: Period
    result_from: date | None = None
    """The first day of its result, where that is not the account's own choice."""

    @property
    def of_result(self) -> tuple[Scope, Period]:
        if self.result_from:
            return "period", Period(self.result_from, self.period.last)
        return self.scope, self.period


class Dated(Protocol):
    @property
    def first(self) -> date | None: ...
    @property
    def last(self) -> date | None: ...


Report = TypeVar("Report", bound=Dated)


class CoveredDays:
    """The days of some statements. A weekend between two of them is no gap."""

    def __init__(self, statements: Iterable[Dated]) -> None:
        self._runs: list[Period] = []
        for first, last in sorted({(s.first, s.last) for s in statements if s.first and s.last}):
            if self._runs and close_before(first) <= self._runs[-1].last:
                before = self._runs.pop()
                first, last = before.first, max(last, before.last)
            self._runs.append(Period(first, last))

    def __contains__(self, day: date) -> bool:
        return self._run_of(day) is not None

    def covers(self, period: Period) -> bool:
        return self.last_gap(period) is None

    def last_gap(self, period: Period) -> date | None:
        """The period's last weekday that is not covered."""
        day = last_weekday(period.last)
        if run := self._run_of(day):
            day = close_before(run.first)
        return day if day >= period.first else None

    def within(self, period: Period) -> list[Period]:
        return [run for run in map(period.cut_to, self._runs) if run.first <= run.last]

    def count(self, period: Period) -> int:
        return sum(run.day_count for run in self.within(period))

    def _run_of(self, day: date) -> Period | None:
        at = bisect_right(self._runs, (day, date.max))
        return self._runs[at - 1] if at and day <= self._runs[at - 1].last else None


def proving(statements: Iterable[Statement], requirement: str) -> list[Statement]:
    """The statements that have a `section`, or a `section.attribute`."""
    section = requirement.partition(".")[0]
    return [each for each in statements if section in each.present and requirement not in each.gaps]


def last_weekday(day: date) -> date:
    while not is_weekday(day):
        day -= DAY
    return day


def close_before(first: date) -> date:
    """The day at whose close a statement that begins on `first` opens."""
    return last_weekday(first - DAY)


def nearest_report(days: Sequence[date], day: date, covered: CoveredDays) -> date | None:
    """The closest of the sorted `days` from which covered days lead to `day`."""
    at = bisect_left(days, day)
    for report in sorted(days[max(at - 1, 0) : at + 1], key=lambda other: abs(other - day)):
        if covered.covers(Period.between_closes(report, day)):
            return report
    return None


def spanning(rows: Iterable[Report], period: Period) -> list[Report]:
    """The rows of those reports that end to end make the period. Empty if no reports do."""
    reports = grouped(((row.first, row.last), row) for row in rows if row.first and row.last)
    by_closes = {(close_before(a), last_weekday(b)): reports[a, b] for a, b in sorted(reports)}
    start, end = last_weekday(period.opening), last_weekday(period.last)
    reached_from = {start: start}
    for opening, closing in sorted(by_closes):
        if opening in reached_from:
            reached_from.setdefault(closing, opening)
    found = []
    while end != start and end in reached_from:
        found.append(by_closes[reached_from[end], end])
        end = reached_from[end]
    return [row for report in reversed(found) for row in report]
