"""Fetch the closes that the review needs. What is left is found again by the next run."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Literal

from canary.common.health import Problem
from canary.common.record import Record
from canary.common.store.base import Store
from canary.prices.model.book import BENCHMARK_LISTINGS, CloseBook, Fetched, Finder
from canary.prices.model.closes import NeededCloses
from canary.prices.store.closes import read_book, update_book
from canary.prices.vendors.plan import LATE, after_answer, covers, due_needs, is_due, spans
from canary.prices.vendors.registry import PriceSource
from canary.prices.vendors.requests import Requests, Unanswered
from canary.prices.vendors.source import HISTORY_LIMITED, THROTTLED, SourceError, Wanted

SAVE_EVERY = 200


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
    """A source's last error, and the limit of its plan. Only `failures` need action."""

    @property
    def failures(self) -> tuple[Problem, ...]:
        return tuple(p for p in self.problems if p.code not in (*THROTTLED, HISTORY_LIMITED))


_Outcome = Literal["complete", "fetched", "left", "failed", "unavailable"]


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
    requests = Requests(lambda: monotonic() >= deadline)
    run = _Run(store, sources, today, force, progress, requests)
    symbols: dict[str, list[str]] = defaultdict(list)
    try:
        for need in sorted(due, key=run.place_in_line):
            if not run.book.has_no_source(need.listing):
                symbols[run.fetch(need)].append(need.listing.symbol)
    finally:
        # Also when interrupted: a small quota must not be spent on the same symbols twice.
        for source in sources:
            source.close()
        run.save()
    problems = [error.problem for error in (*requests.errors.values(), *run.limits.values())]
    complete = len(symbols.pop("complete", ()))
    return FetchReport(
        **symbols, complete=complete, out_of_time=requests.out_of_time, problems=problems
    )


@dataclass
class _Run:
    store: Store
    sources: Sequence[PriceSource]
    today: date
    force: bool
    progress: Callable[[str], None]
    requests: Requests

    def __post_init__(self) -> None:
        self.book = read_book(self.store)
        self.limits: dict[str, SourceError] = {}
        self._finder = Finder(self.book)
        self._unsaved: list[Fetched] = []

    def place_in_line(self, need: NeededCloses) -> tuple[int, date, timedelta, bool]:
        """The newest year first. Within a year, what has waited longest goes first, so that a
        small quota starves nothing. One request brings all the years of a contract."""
        tried = [held.tried_on for source in self.sources if (held := self._held(source, need))]
        age, is_benchmark = self.today - need.last, need.listing in BENCHMARK_LISTINGS
        return age.days // 365, max(tried, default=date.min), age, is_benchmark

    def fetch(self, need: NeededCloses) -> _Outcome:
        if not self.force and self._is_complete(need):
            return "complete"
        outcomes = set()
        for source in self.sources:
            held = self._held(source, need)
            wanted = self._wanted(source, need, held)
            if not source.covers(wanted):
                continue
            if self.force or is_due(held, need, self.today):
                outcome = self._ask(source, wanted, held)
                # Looking again for a symbol that was not there is no part of the backfill.
                if not (outcome == "left" and held and held.misses):
                    outcomes.add(outcome)
                if outcome in ("left", "failed"):
                    continue
            if spans(self._held(source, need), need, slack=LATE):
                return "fetched" if "fetched" in outcomes else "complete"
        for outcome in ("left", "failed", "fetched"):
            if outcome in outcomes:
                return outcome
        return "complete" if self._finder.series_of(need.listing) else "unavailable"

    def save(self) -> None:
        def change(book: CloseBook) -> None:
            for ours in self._unsaved:
                theirs = book.fetched.get((ours.source, ours.conid))
                if theirs is None or _supersedes(ours, theirs):
                    book.fetched[ours.source, ours.conid] = ours
            names = [source.name for source in self.sources]
            if [name for name in book.source_order if name in names] != names:
                book.source_order = list(dict.fromkeys(names + book.source_order))

        if self._unsaved:
            update_book(self.store, change)
            self._unsaved.clear()

    def _ask(self, source: PriceSource, wanted: Wanted, held: Fetched | None) -> _Outcome:
        listing = wanted.listing
        held = held or Fetched(
            source.name, listing.conid, listing.symbol, wanted.mapped, self.today
        )
        answer = self.requests.ask(source.name, partial(source.closes, wanted))
        if isinstance(answer, Unanswered):
            error, asked = answer
            if error and asked:
                self.progress(f"{listing.symbol}: {error.message}")
                if not error.ends_the_run:
                    # To the back of the line, so that one broken symbol cannot block the rest.
                    self._keep(held._replace(tried_on=self.today))
            return "failed" if error and not error.throttled else "left"
        held = after_answer(held, wanted, answer, self.today)
        self._keep(held)
        if answer and answer.limit and not spans(held, NeededCloses(*wanted[:3]), LATE):
            self.limits[source.name] = SourceError(answer.limit, code=HISTORY_LIMITED)
        count = len(answer.closes) if answer else 0
        self.progress(f"{listing.symbol}: {count or 'no'} closes from {source.name}.")
        return "fetched" if count else "unavailable"

    def _keep(self, fetched: Fetched) -> None:
        self.book.fetched[fetched.source, fetched.conid] = fetched
        if fetched.source not in self.book.source_order:
            self.book.source_order.append(fetched.source)
        self._unsaved.append(fetched)
        if len(self._unsaved) >= SAVE_EVERY:
            self.save()

    def _is_complete(self, need: NeededCloses) -> bool:
        return any(spans(self._held(source, need), need) for source in self.sources) or any(
            covers(file.packed.dates, need)
            for group in self._finder.united(need.listing)
            for file in group
        )

    def _held(self, source: PriceSource, need: NeededCloses) -> Fetched | None:
        return self.book.fetched_from(source.name, need.listing)

    def _wanted(self, source: PriceSource, need: NeededCloses, held: Fetched | None) -> Wanted:
        same_symbol = held and held.symbol == need.listing.symbol and not self.force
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
