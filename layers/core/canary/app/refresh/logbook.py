"""What all runs remember together, so that between them they cannot get the token locked.

It is one index item. A run writes its request here before it sends it, so two runs at once
share one pace, one allowance and one generated statement.
"""

from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, Field

from canary.app.refresh.ranges import Coverage, Span
from canary.app.refresh.settings import PARTITION
from canary.common.health import Problem
from canary.common.record import Record
from canary.common.store.base import Put, Store, retry_on_conflict, version_of
from canary.edge.statements.flex.client import Reference

REQUESTS_A_DAY = 8
"""SendRequest calls for one query, however many runs there are."""
REFUSALS_IN_A_ROW = 3
"""After this many, each query gets one SendRequest a day until one is accepted."""

_LONGEST_PAUSE = timedelta(hours=6)
_CALLS_A_MINUTE = 10
_SECOND, _MINUTE = timedelta(seconds=1), timedelta(minutes=1)
_TOKENS_KEPT = 3
_KEY = "logbook"

T = TypeVar("T")


class _Page(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Hold(Record):
    """A failure that asking again would not cure."""

    problem: Problem
    until: date
    run: str


class Ticket(Record):
    """A statement that is being generated. The reference is None while it is being asked for."""

    span: Span
    issued_at: datetime
    run: str
    reference: Reference | None = None
    dated: bool = True
    """False when the query's saved period was asked for, in the hope that it holds the span."""


class QueryLog(_Page):
    day: date | None = None
    requests: int = 0
    hold: Hold | None = None
    ticket: Ticket | None = None
    dates_refused: bool = False
    """The next request leaves the dates out, even if it must wait for another day's allowance."""

    def requests_on(self, day: date) -> int:
        return self.requests if day == self.day else 0

    def count_request(self, day: date) -> None:
        self.day, self.requests = day, self.requests_on(day) + 1


class TokenLog(_Page):
    """Everything that a new token starts afresh."""

    calls: list[datetime] = Field(default_factory=list)
    paused_until: datetime | None = None
    refusals: int = 0
    unproved: bool = False
    """It has delivered no statement yet."""
    hold: Hold | None = None
    queries: dict[str, QueryLog] = Field(default_factory=dict)

    def query(self, query_id: str) -> QueryLog:
        return self.queries.setdefault(query_id, QueryLog())

    def may_request(self, query_id: str, today: date) -> bool:
        allowed = REQUESTS_A_DAY if self.refusals < REFUSALS_IN_A_ROW else 1
        return self.query(query_id).requests_on(today) < allowed

    def seconds_to_next_call(self, now: datetime) -> float:
        """One call a second and ten a minute. Times left by a wrong clock are ignored."""
        calls = [call for call in self.calls if call <= now + _MINUTE]
        moments = [now, *(call + _SECOND for call in calls)]
        if len(calls) >= _CALLS_A_MINUTE:
            moments.append(calls[-_CALLS_A_MINUTE] + _MINUTE)
        if self.paused_until and self.is_paused(now):
            moments.append(self.paused_until)
        return (max(moments) - now).total_seconds()

    def pause(self, now: datetime, seconds: float) -> None:
        self.paused_until = now + min(timedelta(seconds=seconds), _LONGEST_PAUSE)

    def is_paused(self, now: datetime) -> bool:
        """At IBKR's own request."""
        return self.paused_until is not None and now < self.paused_until <= now + _LONGEST_PAUSE

    def call_begins(self, now: datetime) -> None:
        self.calls = [*self.calls, now][-_CALLS_A_MINUTE:]

    def call_ended(self, now: datetime) -> None:
        """IBKR saw the call at some moment up to now, so the pace is counted from now."""
        self.calls[-1:] = [now]


class Logbook(_Page):
    tokens: dict[str, TokenLog] = Field(default_factory=dict)
    coverage: dict[str, Coverage] = Field(default_factory=dict)
    accounts: dict[str, list[str]] = Field(default_factory=dict)
    """The keys of the accounts in each query's last reply."""

    def token(self, mark: str) -> TokenLog:
        if mark not in self.tokens:
            logs = [*self.tokens.items(), (mark, TokenLog(unproved=True))]
            self.tokens = dict(logs[-_TOKENS_KEPT:])
        return self.tokens[mark]

    def coverage_of(self, query_id: str) -> Coverage:
        return self.coverage.get(query_id, Coverage())


def read_logbook(store: Store) -> Logbook:
    item = store.read(PARTITION, _KEY)
    return Logbook.model_validate(item.data if item else {})


def with_logbook(store: Store, write: Callable[[Logbook], T]) -> T:
    """Let `write` change the logbook in place. It runs again if another run got there first."""

    def attempt() -> T:
        item = store.read(PARTITION, _KEY)
        logbook = Logbook.model_validate(item.data if item else {})
        result = write(logbook)
        data = logbook.model_dump(mode="json")
        if item is None or data != item.data:
            store.commit(Put(PARTITION, _KEY, version_of(item), data))
        return result

    return retry_on_conflict(attempt)
