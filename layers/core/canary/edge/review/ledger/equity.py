"""The broker's equity, day by day."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from canary.common.calendars.nyse import DAY, previous_session
from canary.edge.model.evidence import Evidence, NavChange
from canary.edge.model.terms import Scope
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

    def closes_of(self, period: Period) -> list[date]:
        """The equity dates from the period's opening to its end."""
        days = self._days
        return days[bisect_left(days, period.opening) : bisect_right(days, period.last)]

    def is_daily(self, period: Period) -> bool:
        """False where Change in NAV stands in for it."""
        return self._stand_ins.isdisjoint(self.closes_of(period))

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
        if scope == "period":
            # A period that was asked for by its dates includes the whole of its first day.
            start -= earlier >= previous_session(period.first)
        elif end - start < 2:
            # An annual statement opens a few days before the window that ends with it.
            start -= earlier in self._stand_ins and period.first - earlier <= _WEEK
        return self._days[start:end]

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
