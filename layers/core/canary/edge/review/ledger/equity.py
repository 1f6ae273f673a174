"""The broker's equity, day by day."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from canary.common.calendars.nyse import DAY, previous_session
from canary.edge.model.evidence import Equity, Evidence, NavChange
from canary.edge.model.terms import Scope
from canary.edge.review.arithmetic import grouped
from canary.edge.review.period import CoveredDays, Period, close_before

_WEEK = 7 * DAY


class DailyEquity:
    def __init__(self, reports: Evidence, covered: CoveredDays) -> None:
        rows = {row.day: row.total for row in reports.equity if row.day and row.total is not None}
        stand_ins = dict(_stand_ins(reports))
        self._stand_ins = stand_ins.keys() - rows.keys()
        self._covered = covered
        self.on = dict(sorted((stand_ins | rows).items()))
        self._days = list(self.on)
        self._rows = grouped((row.day, row) for row in reports.equity)

    def rows_at_ends(self, period: Period) -> list[Equity]:
        return [row for day in (period.opening, period.last) for row in self._rows.get(day, ())]

    def closes_of(self, period: Period) -> list[date]:
        """The equity dates from the period's opening to its end."""
        days = self._days
        return days[bisect_left(days, period.opening) : bisect_right(days, period.last)]

    def is_daily(self, period: Period) -> bool:
        """False where Change in NAV stands in for it."""
        return self._stand_ins.isdisjoint(self.closes_of(period))

    def has_daily(self, period: Period) -> bool:
        """Whether some day of it has an equity row."""
        return not self._stand_ins.issuperset(d for d in self.closes_of(period) if period.holds(d))

    def is_a_statement(self, period: Period) -> bool:
        """Whether it runs from one equity date to the next for want of daily ones."""
        stand_ins = len({period.opening, period.last} & self._stand_ins)
        return stand_ins > (period.last - period.opening <= _WEEK)

    def around(self, period: Period) -> Period | None:
        """From the last equity date before the period to the last in it, if both are near."""
        start, end = (bisect_right(self._days, day) - 1 for day in (period.opening, period.last))
        if not 0 <= start < end:
            return None
        found = Period.between_closes(self._days[start], self._days[end])
        return found if max(period.first - found.first, period.last - found.last) <= _WEEK else None

    def spanned_by(self, change: NavChange) -> Period | None:
        """The period between the equity dates at the two ends of the broker's."""
        if not change.first or not change.last:
            return None
        start, end = (bisect_left(self._days, day) - 1 for day in (change.first, change.last + DAY))
        return (
            Period.between_closes(self._days[start], self._days[end]) if 0 <= start < end else None
        )

    def days(self, scope: Scope, period: Period) -> list[date]:
        """The equity dates of a window or a period."""
        start, end = bisect_left(self._days, period.first), bisect_right(self._days, period.last)
        earlier = self._days[start - 1] if start else date.min
        later = self._days[start] if start < end else date.max
        if scope == "period":
            # A period that was asked for by its dates includes the whole of its first day.
            start -= earlier >= previous_session(period.first)
            if self._falls_short(period, self._days[start:end]):
                return []
        elif earlier in self._stand_ins and period.first - earlier < later - period.first:
            # Equity is known only at a statement's ends, so the window opens at the nearer.
            start -= self._covered.covers(Period.between_closes(earlier, period.first))
        return self._days[start:end]

    def _falls_short(self, period: Period, days: Sequence[date]) -> bool:
        """Whether the period begins or ends inside a statement that gives only its own ends."""
        runs = self._covered.within(period)
        ends = ((days[0], runs[0].first), (days[-1], runs[-1].last)) if days and runs else ()
        short = (Period.between_closes(day, end) for day, end in ends if day in self._stand_ins)
        return any(
            each.last - each.opening > _WEEK and self._covered.covers(each) for each in short
        )

    def proved_days(self, scope: Scope, period: Period) -> list[date]:
        """Those since the last weekday that no statement covers, which could hide a deposit."""
        days = self.days(scope, period)
        gap = self._covered.last_gap(Period.between_closes(days[0], days[-1])) if days else None
        return days[bisect_left(days, gap) :] if gap else days


def _stand_ins(reports: Evidence) -> Iterator[tuple[date, Decimal]]:
    """Change in NAV's two ends, for the statements that have no equity rows. The newest last."""
    daily = {(each.first, each.last) for each in reports.statements if "equity" in each.observed}
    for change in sorted(reports.nav_changes, key=lambda each: each.generated):
        if change.first and change.last and (change.first, change.last) not in daily:
            ends = (close_before(change.first), change.starting), (change.last, change.ending)
            yield from ((day, total) for day, total in ends if total is not None)
