"""One fetch of one kind of data: its limits, and the account that it gives of itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from canary.common.calendars.nyse import new_york_day
from canary.common.errors import Unreadable
from canary.common.figures import some_of
from canary.common.record import Record
from canary.common.store.base import Store
from canary.hedging.model.market.records import Kind
from canary.hedging.store.market import fetch_log
from canary.prices.vendors.source import SourceError

DEFAULT_DAYS: dict[Kind, int] = {"prices": 3 * 365, "filings": 3 * 365, "news": 30}
"""How far back a first fetch goes. News is dear: a free plan has a few requests a day."""

_FAILURES_IN_A_ROW = 5


class Fetched(Record):
    kind: Kind
    start: date | None
    added: dict[str, int]
    """By symbol, the new prices, filings or digests."""
    left: list[str]
    """Symbols that the next run goes on with."""
    unavailable: list[str]
    """Symbols for which the source has nothing."""
    warnings: list[str]
    errors: list[str]

    def sentences(self) -> list[str]:
        """What was done, and what was not. The warnings and errors say why."""
        lacks = {
            "prices": "No newer prices yet for {}.",
            "filings": "EDGAR does not know {}.",
            "news": "EODHD does not know {}.",
        }
        parts = [
            ("Updated {}.", list(self.added)),
            (lacks[self.kind], self.unavailable),
            ("Left for the next run: {}.", self.left),
        ]
        return [text.format(some_of(symbols)) for text, symbols in parts if symbols] or [
            "Up to date."
        ]


@dataclass
class Fetch:
    store: Store
    kind: Kind
    clock: Callable[[], datetime]
    deadline: datetime | None = None
    """After it, no new document, page or symbol is begun."""
    progress: Callable[[str], None] = lambda _: None

    added: dict[str, int] = field(default_factory=dict)
    left: list[str] = field(default_factory=list)
    unavailable: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failures: list[SourceError] = field(default_factory=list)
    out_of_time: bool = False
    _given_up: bool = False
    _failed_in_a_row: int = 0

    def __post_init__(self) -> None:
        self.today = new_york_day(self.clock())
        self.start = fetch_log.kept_up(self.store).get(self.kind)

    def keep_up(self, start: date | None) -> None:
        """From now on the refresh does this fetch too. Without a `start`, the last one stands."""
        self.start = start or self.first_day
        fetch_log.keep_up(self.store, self.kind, self.start)

    @property
    def first_day(self) -> date:
        return self.start or self.today - timedelta(days=DEFAULT_DAYS[self.kind])

    def may_go_on(self, *symbols: str) -> bool:
        """If not, the symbols are left for the next run."""
        self.out_of_time = bool(self.deadline and self.clock() > self.deadline)
        if self.out_of_time or self._given_up:
            self.left += symbols
        return not (self.out_of_time or self._given_up)

    @contextmanager
    def trying(self, *symbols: str) -> Iterator[None]:
        """A failure in here stops no other symbol, unless the next would fail in the same way."""
        try:
            yield
            self._failed_in_a_row = 0
        except (SourceError, Unreadable) as error:
            failure = error if isinstance(error, SourceError) else SourceError(error.message)
            self.left += symbols
            self.failed(failure, some_of(symbols))
            self._failed_in_a_row += 1
            self._given_up = failure.ends_the_run or self._failed_in_a_row >= _FAILURES_IN_A_ROW

    def failed(self, error: SourceError, subject: str = "") -> None:
        if error.throttled:
            self.warnings.append(error.message)
        else:
            message = f"{subject}: {error.message}" if subject else error.message
            self.failures.append(SourceError(message, code=error.code))

    def count(self, symbol: str, rows: int) -> None:
        self.added[symbol] = self.added.get(symbol, 0) + rows

    def report(self) -> Fetched:
        return Fetched(
            kind=self.kind,
            start=self.start,
            added=self.added,
            left=list(dict.fromkeys(self.left)),
            unavailable=list(dict.fromkeys(self.unavailable)),
            warnings=list(dict.fromkeys(self.warnings)),
            errors=list(dict.fromkeys(failure.message for failure in self.failures)),
        )


Fetcher = Callable[[Fetch], None]
"""One of the three fetches, with its source."""
