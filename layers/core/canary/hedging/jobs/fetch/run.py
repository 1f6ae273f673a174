"""One fetch of one kind of data: its limits, and the account that it gives of itself."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import TypeVar

from canary.common.calendars.nyse import new_york_day
from canary.common.errors import BadInput, Unreadable
from canary.common.figures import some_of
from canary.common.record import Record
from canary.common.store.base import Data, Store
from canary.hedging.jobs.market import keep_market
from canary.hedging.model.market.batch import MarketBatch
from canary.hedging.model.market.records import Kind
from canary.hedging.store.market import fetch_log
from canary.hedging.store.market.views import open_market
from canary.prices.vendors.requests import Requests, Unanswered
from canary.prices.vendors.source import SourceError

DEFAULT_DAYS: dict[Kind, int] = {"prices": 3 * 365, "filings": 3 * 365, "news": 30}
"""How far back a first fetch goes. News is dear: a free plan has a few requests a day."""

_SAVE_EVERY = 100
_UNAVAILABLE = {
    "prices": "No newer prices yet for {}.",
    "filings": "EDGAR does not know {}.",
    "news": "EODHD does not know {}.",
}

T = TypeVar("T")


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
        parts = [
            ("Updated {}.", list(self.added)),
            (_UNAVAILABLE[self.kind], self.unavailable),
            ("Left for the next run: {}.", self.left),
        ]
        told = [text.format(some_of(symbols)) for text, symbols in parts if symbols]
        return told or ["Up to date."]


@dataclass
class Fetch:
    store: Store
    kind: Kind
    clock: Callable[[], datetime]
    deadline: datetime | None = None
    """After it, no new document, page or symbol is begun."""
    progress: Callable[[str], None] = lambda _: None

    added: Counter[str] = field(default_factory=Counter)
    left: list[str] = field(default_factory=list)
    unavailable: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failures: list[SourceError] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.requests = Requests(lambda: bool(self.deadline and self.clock() > self.deadline))
        self.view = open_market(self.store)
        """The data as the run found it."""
        self.batch = MarketBatch()
        self._logs: dict[str, Data] = {}
        self.today = new_york_day(self.clock())
        self.start = fetch_log.kept_up(self.store).get(self.kind)

    def keep_up(self, start: date | None) -> None:
        """From now on the refresh does this fetch too. Without a `start`, the last one stands."""
        self.start = start or self.first_day
        fetch_log.keep_up(self.store, self.kind, self.start)

    @property
    def first_day(self) -> date:
        return self.start or self.today - timedelta(days=DEFAULT_DAYS[self.kind])

    def ask(
        self, source: str, symbols: Sequence[str], request: Callable[[], T], subject: str = ""
    ) -> T | Unanswered:
        """Without an answer, the symbols are left for the next run."""

        def attempt() -> T:
            try:
                return request()
            except (BadInput, Unreadable) as error:
                raise SourceError(error.message) from None

        answer = self.requests.ask(source, attempt)
        if isinstance(answer, Unanswered):
            self.leave(symbols, answer, subject)
        return answer

    def leave(self, symbols: Sequence[str], why: Unanswered, subject: str = "") -> None:
        self.left += symbols
        if why.error and why.error.throttled:
            self.warnings.append(why.error.message)
        elif why.error and why.asked:
            lead = "" if why.error.ends_the_run else f"{subject or some_of(symbols)}: "
            self.failures.append(SourceError(lead + why.error.message, code=why.error.code))

    def log_of(self, symbol: str) -> Data:
        """What the source has been asked about the symbol already."""
        return self._logs.get(symbol) or fetch_log.read_progress(self.store, self.kind, symbol)

    def log(self, symbol: str, progress: Data) -> None:
        """Call it once the symbol's new data is in `batch`."""
        self._logs[symbol] = progress
        if len(self._logs) + sum(map(len, self.batch.filings.values())) >= _SAVE_EVERY:
            self.save()

    def save(self) -> None:
        """A new version of the data lists every symbol, so one is not made for each."""
        batch, logs = self.batch, self._logs
        self.batch, self._logs = MarketBatch(), {}
        if batch.symbols():
            keep_market(self.store, batch, replace=self.kind == "prices")
        for symbol, progress in logs.items():
            fetch_log.write_progress(self.store, self.kind, symbol, progress)

    def run(self, fetcher: "Fetcher") -> Fetched:
        try:
            fetcher(self)
        finally:  # Also when interrupted: a small quota must not be spent twice.
            self.save()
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
