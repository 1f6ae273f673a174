"""Fetch the closes that the review needs. What is left is found again by the next run."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from enum import Enum, auto

from canary.common.health import Problem
from canary.common.record import Record
from canary.common.store.base import Store
from canary.prices.model.book import BENCHMARK_LISTINGS, CloseBook, Fetched, Finder
from canary.prices.model.closes import NeededCloses
from canary.prices.model.series import unite
from canary.prices.store.closes import read_book, update_book
from canary.prices.vendors.plan import LATE, after_answer, covers, due_needs, is_due
from canary.prices.vendors.source import NOT_SUBSCRIBED, THROTTLED, PriceSource, SourceError, Wanted

SAVE_EVERY = 200
FAILURES_IN_A_ROW = 3


class FetchReport(Record):
    """Symbols are the broker's, and include the benchmarks."""

    fetched: tuple[str, ...] = ()
    complete: int = 0
    """How many needed no request."""
    left: tuple[str, ...] = ()
    """Still to be fetched, once there is time or quota."""
    failed: tuple[str, ...] = ()
    """Not fetched because of one of the `problems`."""
    unavailable: tuple[str, ...] = ()
    """No listed source has any closes for them."""
    out_of_time: bool = False
    """Calling again at once carries on."""
    problems: tuple[Problem, ...] = ()
    """At most one for each source. Those with a code of `THROTTLED` need no action."""

    @property
    def backfill_pending(self) -> bool:
        return bool(self.left)

    @property
    def failures(self) -> tuple[Problem, ...]:
        return tuple(problem for problem in self.problems if problem.code not in THROTTLED)


class _Outcome(Enum):
    COMPLETE = auto()
    FETCHED = auto()
    LEFT = auto()
    FAILED = auto()
    UNAVAILABLE = auto()


def fetch_closes(
    store: Store,
    needs: Sequence[NeededCloses],
    sources: Sequence[PriceSource],
    *,
    today: date,
    seconds: float = math.inf,
    force: bool = False,
    progress: Callable[[str], None] = lambda _: None,
    monotonic: Callable[[], float] = time.monotonic,
) -> FetchReport:
    """Closes up to the day before `today`, which is New York's. Does not publish.

    No new symbol is begun after `seconds`, though each call begins at least one. `force` also
    asks for series that are complete, and for symbols that a vendor did not know.
    """
    due = due_needs(needs, today)
    if not (due and sources):
        return FetchReport()
    deadline = monotonic() + seconds
    run = _Run(store, sources, today, force, progress, lambda: monotonic() >= deadline)
    symbols: dict[_Outcome, list[str]] = {outcome: [] for outcome in _Outcome}
    try:
        for need in sorted(due, key=run.place_in_line):
            if not run.book.has_no_source(need.listing):
                symbols[run.settle(need)].append(need.listing.symbol)
    finally:
        # Also when interrupted: a small quota must not be spent on the same symbols twice.
        for source in sources:
            source.close()
        run.save()
    return FetchReport(
        fetched=tuple(symbols[_Outcome.FETCHED]),
        complete=len(symbols[_Outcome.COMPLETE]),
        left=tuple(symbols[_Outcome.LEFT]),
        failed=tuple(symbols[_Outcome.FAILED]),
        unavailable=tuple(symbols[_Outcome.UNAVAILABLE]),
        out_of_time=run.out_of_time,
        problems=tuple(error.problem for error in run.errors.values()),
    )


class _Run:
    def __init__(
        self,
        store: Store,
        sources: Sequence[PriceSource],
        today: date,
        force: bool,
        progress: Callable[[str], None],
        time_is_up: Callable[[], bool],
    ) -> None:
        self._store = store
        self._sources = sources
        self._today = today
        self._force = force
        self._progress = progress
        self._time_is_up = time_is_up
        self.book = read_book(store)
        self._finder = Finder(self.book)
        self._unsaved: list[Fetched] = []
        self._failures: Counter[str] = Counter()
        self._begun = False
        self.errors: dict[str, SourceError] = {}
        self.out_of_time = False

    def place_in_line(self, need: NeededCloses) -> tuple[date, bool]:
        """Whatever has waited longest goes first, so that a small quota starves nothing."""
        tried = [held.tried_on for source in self._sources if (held := self._held(source, need))]
        return max(tried, default=date.min), need.listing in BENCHMARK_LISTINGS

    def settle(self, need: NeededCloses) -> _Outcome:
        if not self._force and self._is_complete(need):
            return _Outcome.COMPLETE
        outcomes = set()
        for source in self._sources:
            wanted = self._wanted(source, need)
            held = self._held(source, need)
            if not source.covers(wanted):
                continue
            if self._force or is_due(held, need, self._today):
                outcome = self._ask(source, wanted, held)
                # Looking again for a symbol that was not there is no part of the backfill.
                if not (outcome is _Outcome.LEFT and held and held.misses):
                    outcomes.add(outcome)
                if outcome in (_Outcome.LEFT, _Outcome.FAILED):
                    continue
            if self._spans(source, need, slack=LATE):
                return _Outcome.FETCHED if _Outcome.FETCHED in outcomes else _Outcome.COMPLETE
        for outcome in (_Outcome.LEFT, _Outcome.FAILED, _Outcome.FETCHED):
            if outcome in outcomes:
                return outcome
        return _Outcome.COMPLETE if self._finder.series_of(need.listing) else _Outcome.UNAVAILABLE

    def save(self) -> None:
        def change(book: CloseBook) -> None:
            for ours in self._unsaved:
                theirs = book.fetched.get((ours.source, ours.conid))
                if theirs is None or _supersedes(ours, theirs):
                    book.fetched[ours.source, ours.conid] = ours
            names = [source.name for source in self._sources]
            if [name for name in book.source_order if name in names] != names:
                book.source_order = names + [
                    name for name in book.source_order if name not in names
                ]

        if self._unsaved:
            update_book(self._store, change)
            self._unsaved.clear()

    def _ask(self, source: PriceSource, wanted: Wanted, held: Fetched | None) -> _Outcome:
        listing = wanted.listing
        error = self.errors.get(source.name)
        if error and (error.ends_the_run or self._failures[source.name] >= FAILURES_IN_A_ROW):
            return _Outcome.LEFT if error.throttled else _Outcome.FAILED
        if self._begun and self._time_is_up():
            self.out_of_time = True
            return _Outcome.LEFT
        self._begun = True
        held = held or Fetched(
            source.name, listing.conid, listing.symbol, wanted.mapped, self._today
        )
        try:
            answer = source.closes(wanted)
        except SourceError as error:
            self.errors[source.name] = error
            self._failures[source.name] += error.code != NOT_SUBSCRIBED
            self._progress(f"{listing.symbol}: {error.message}")
            if not error.ends_the_run:
                # To the back of the line, so that one broken symbol cannot block the rest.
                self._keep(held._replace(tried_on=self._today))
            return _Outcome.LEFT if error.throttled else _Outcome.FAILED
        self._failures[source.name] = 0
        self._keep(after_answer(held, wanted, answer, self._today))
        count = len(answer.closes) if answer else 0
        self._progress(f"{listing.symbol}: {count or 'no'} closes from {source.name}.")
        return _Outcome.FETCHED if count else _Outcome.UNAVAILABLE

    def _keep(self, fetched: Fetched) -> None:
        self.book.fetched[fetched.source, fetched.conid] = fetched
        if fetched.source not in self.book.source_order:
            self.book.source_order.append(fetched.source)
        self._unsaved.append(fetched)
        if len(self._unsaved) >= SAVE_EVERY:
            self.save()

    def _is_complete(self, need: NeededCloses) -> bool:
        return any(self._spans(source, need) for source in self._sources) or any(
            covers(series.packed.dates, need)
            for group in self._finder.files_of(need.listing)
            for series in unite(one for one in group if one.kind != "total_return")
        )

    def _spans(
        self, source: PriceSource, need: NeededCloses, slack: timedelta = timedelta()
    ) -> bool:
        held = self._held(source, need)
        return bool(held and held.asked_on and covers(held.packed.dates, need, slack))

    def _held(self, source: PriceSource, need: NeededCloses) -> Fetched | None:
        return self.book.fetched_from(source.name, need.listing)

    def _wanted(self, source: PriceSource, need: NeededCloses) -> Wanted:
        held = self._held(source, need)
        same_symbol = held and held.symbol == need.listing.symbol and not self._force
        return Wanted(
            *need,
            mapped=self.book.mapped(need.listing, source.name),
            exact=self.book.mapped_only_for(need.listing, source.name),
            known=held.vendor_symbol if held and same_symbol else None,
        )


def _supersedes(ours: Fetched, theirs: Fetched) -> bool:
    """A racing run's answer stays if it is later, or as late and longer."""

    def freshness(fetched: Fetched) -> tuple[date, str]:
        return fetched.asked_on or date.min, fetched.packed.days[-10:]

    return ours.mapped != theirs.mapped or freshness(ours) >= freshness(theirs)
