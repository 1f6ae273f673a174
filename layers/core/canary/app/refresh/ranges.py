"""Which days to ask a query for, and what a reply proves about them."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

from canary.common.calendars.nyse import (
    DAY,
    new_york_day,
    next_session,
    previous_session,
    sessions_between,
)
from canary.common.health import Problem
from canary.common.record import Record

RECENT = 35 * DAY
YEAR = 365 * DAY
YEAR_AGAIN_AFTER = 30 * DAY
_LONGEST_CLOSURE = 4 * DAY


class Span(NamedTuple):
    first: date
    last: date

    @classmethod
    def around(cls, spans: Sequence["Span"]) -> "Span":
        return cls(min(span.first for span in spans), max(span.last for span in spans))

    def __str__(self) -> str:
        return str(self.last) if self.first == self.last else f"{self.first} to {self.last}"

    @property
    def is_year(self) -> bool:
        return self.last - self.first + DAY >= YEAR - _LONGEST_CLOSURE

    def holds(self, other: "Span") -> bool:
        return self.first <= other.first and other.last <= self.last


class Coverage(Record):
    """What one query has delivered so far."""

    fetched_at: datetime | None = None
    early: bool = False
    """That download came before its last day was ready."""
    last_day: date | None = None
    """The latest day in any reply."""
    held_through: date | None = None
    """The end of the last reply that left no gap."""
    year_fetched_at: datetime | None = None
    year_refused: bool = False
    """IBKR last had no statement for the whole year, so the recent days get a turn."""
    opened: date | None = None
    """The account's first day, where it has proved to be less than a year old."""
    short_year: Span | None = None
    """What the last request for a year brought, if that was less."""
    in_doubt: bool = False
    """`short_year` begins at the account's opening, or else where a saved period does."""
    shortfall: Problem | None = None


def span_to_request(coverage: Coverage, today: date, *, whole_year: bool = False) -> Span:
    """Both ends are trading days, since IBKR has been seen to refuse others with error 1003."""
    last = previous_session(today)
    year = Span(next_session(last - YEAR), last)
    fetched = coverage.year_fetched_at
    due = fetched is None or today - new_york_day(fetched) >= YEAR_AGAIN_AFTER
    if coverage.in_doubt and coverage.short_year and not whole_year:
        # A saved period would begin where it did before, whichever day is asked for.
        return Span(max(year.first, next_session(coverage.short_year.first)), last)
    if whole_year or (due and not coverage.year_refused):
        return year
    first = min(today - RECENT, coverage.held_through or last)
    return Span(max(year.first, previous_session(first + DAY)), last)


def after_reply(coverage: Coverage, asked: Span, got: Sequence[Span], now: datetime) -> Coverage:
    """A reply counts only for the days that it spans."""
    received = Span.around(got)
    stays_put = _stays_put(coverage, asked, received)
    is_opening = stays_put and not _may_be_a_saved_period(received)
    opened = received.first if is_opening else coverage.opened
    missing = [
        day
        for day in sessions_between(max(asked.first, opened or asked.first), asked.last)
        if not any(span.first <= day <= span.last for span in got)
    ]
    # Before dawn in New York the last day is not ready, and a later run may ask again.
    early = missing == [previous_session(asked.last + DAY)]
    last_day = max(received.last, coverage.last_day or received.last)
    year_at = now if asked.is_year else coverage.year_fetched_at
    fetched = {"fetched_at": now, "early": False, "last_day": last_day}
    if coverage.in_doubt and coverage.short_year and not asked.is_year:
        if received.first <= coverage.short_year.first or (missing and not early):
            return coverage.model_copy(update=fetched | {"in_doubt": False})
        opened, year_at = coverage.short_year.first, now
    if missing and not early:
        short = {
            "shortfall": _shortfall(asked, received, len(missing)),
            "short_year": received if asked.is_year else coverage.short_year,
            "in_doubt": stays_put and opened != received.first,
            "year_refused": False,
        }
        return coverage.model_copy(update=fetched | short)
    return Coverage(
        fetched_at=now,
        early=early,
        last_day=last_day,
        held_through=min(received.last, asked.last),
        year_fetched_at=year_at,
        opened=opened,
    )


def span_of_saved_period(wanted: Span, got: Sequence[Span]) -> Span:
    """What a reply without dates is measured against. A saved year has its own first day."""
    year = Span(max(min(span.first for span in got), wanted.last - YEAR + DAY), wanted.last)
    return year if year.is_year else wanted


def _stays_put(coverage: Coverage, asked: Span, received: Span) -> bool:
    """A young account's year keeps its first day while its last day moves on."""
    before = coverage.short_year
    if not (asked.is_year and before):
        return False
    return before.first == received.first and before.last < received.last


def _may_be_a_saved_period(received: Span) -> bool:
    """The first day of a query that IBKR has put back to month or year to date stays put too."""
    starts_a_month = previous_session(received.first).month != received.first.month
    return starts_a_month and received.first.month in (1, received.last.month)


def _shortfall(asked: Span, received: Span, sessions: int) -> Problem:
    return Problem(
        code="statement_range_short",
        message=f"Asked for {asked}, IBKR sent {received}, which lacks {sessions} trading days. "
        "The reply is kept.",
        next_step="The next refresh asks again. If this goes on, set the query's period to "
        "Last 365 Calendar Days in the Client Portal.",
    )
