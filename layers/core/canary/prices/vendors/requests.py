"""When a fetch stops asking: the one rule for closes, pool prices, filings and news."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from canary.prices.vendors.source import NOT_SUBSCRIBED, SourceError

FAILURES_IN_A_ROW = 3

T = TypeVar("T")


class Unanswered(NamedTuple):
    error: SourceError | None = None
    """None when the time is up."""
    asked: bool = False
    """Whether this very request failed, rather than earlier ones."""


class Requests:
    """One run's requests. A source that is out of quota, or keeps failing, is left alone."""

    def __init__(self, time_is_up: Callable[[], bool]) -> None:
        self._time_is_up = time_is_up
        self._in_a_row: Counter[str] = Counter()
        self.errors: dict[str, SourceError] = {}
        """Each source's latest."""
        self.out_of_time = False

    def has_time(self) -> bool:
        """A run always has time for its first request."""
        self.out_of_time = bool(self._in_a_row) and self._time_is_up()
        return not self.out_of_time

    def ask(self, source: str, request: Callable[[], T]) -> T | Unanswered:
        error = self.errors.get(source)
        if error and (error.ends_the_run or self._in_a_row[source] >= FAILURES_IN_A_ROW):
            return Unanswered(error)
        if not self.has_time():
            return Unanswered()
        try:
            answer = request()
        except SourceError as failure:
            self.errors[source] = failure
            self._in_a_row[source] += failure.code != NOT_SUBSCRIBED
            return Unanswered(failure, asked=True)
        self._in_a_row[source] = 0
        return answer
