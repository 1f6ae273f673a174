"""Snapshots' reviews for any period. A snapshot never changes, so what it gave is kept a while."""

import threading
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from canary.common.collector import without_collector
from canary.common.errors import BadInput
from canary.common.store.base import Store
from canary.edge.model.habit_rows import HabitDetails
from canary.edge.model.queries import PeriodQuery
from canary.edge.model.reporting import EvidenceSummary
from canary.edge.model.review import Built
from canary.edge.model.terms import Window
from canary.edge.queries.periods import resolve
from canary.edge.review.period import CoveredDays, Part, Period
from canary.edge.store.accounts import Account, Snapshot
from canary.edge.store.snapshots import Contents, SnapshotTooOld, stored_review, table_of

if TYPE_CHECKING:
    from canary.edge.review.valuation.prices import PriceBook

T = TypeVar("T")
FromEvidence = Callable[[Account], "PriceBook"]
Held = Mapping[str, tuple[Account, Snapshot]]
"""By the account's key."""
_KEPT_ROWS = 100_000
_LEAST_ROWS = 2_000
"""What anything that is kept counts as, however few rows it has."""


class _Kept(Generic[T]):
    """The latest results, up to a number of rows. Room is made before the next is worked out."""

    def __init__(self, rows: Callable[[T], int]) -> None:
        self._rows = rows
        self._held: dict[Hashable, tuple[T, int]] = {}
        self._lock = threading.RLock()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            if (found := self._held.pop(key, None)) is None:
                while sum(size for _, size in self._held.values()) > _KEPT_ROWS:
                    del self._held[next(iter(self._held))]
                with without_collector():
                    found = (made := make()), max(self._rows(made), _LEAST_ROWS)
            self._held[key] = found
            return found[0]


class Together(NamedTuple):
    contents: Contents
    evidence: dict[str, EvidenceSummary]
    """Of each account that has a part in the period, by its key."""


class Reviews:
    def __init__(self, store: Store, from_evidence: FromEvidence | None) -> None:
        """A snapshot of format 1 or 2 has no ledger. `from_evidence` stands in for the latest's."""
        self._store = store
        self._from_evidence = from_evidence
        self._books = _Kept(_postings)
        self._stored_windows = _Kept(_rows)
        self._built = _Kept[tuple[Built, Contents]](lambda made: _rows(made[1]))
        self._together = _Kept[Together](lambda made: _rows(made.contents))

    def of(self, account: Account, snapshot: Snapshot, query: PeriodQuery) -> Contents:
        if query.is_a_window and (stored := self._stored(account, snapshot, query.window)):
            return stored
        ledger = self.book(account, snapshot).ledger
        return self._build(account, snapshot, Part(*resolve(query, ledger.held, ledger.covered)))[1]

    def together(self, held: Held, labels: Mapping[str, str], query: PeriodQuery) -> Together:
        asked = tuple(getattr(query, name) for name in PeriodQuery.model_fields)
        key = (*((key, snapshot.id, labels[key]) for key, (_, snapshot) in held.items()), asked)
        return self._together.get(key, partial(self._join, held, labels, query))

    def _join(self, held: Held, labels: Mapping[str, str], query: PeriodQuery) -> Together:
        from canary.edge.review.household import members as household
        from canary.edge.review.household.view import household_view

        books = {key: self.book(*each) for key, each in held.items()}
        ledgers = {key: book.ledger for key, book in books.items()}
        currencies = household.currencies_of([*ledgers.values()])
        if query.currency and query.currency not in currencies:
            raise BadInput(
                f"The statements give no rate for {query.currency}. "
                f"They have {', '.join(currencies)}.",
                code="currency_not_held",
            )
        days = [each.held for each in ledgers.values()]
        covered = CoveredDays(s for each in ledgers.values() for s in each.reports.statements)
        scope, period = resolve(query, Period(min(days).first, max(e.last for e in days)), covered)
        parts = {
            key: (*held[key], part)
            for key, part in household.parts_in(ledgers, scope, period).items()
        }
        members = [
            household.Member(key, labels[key], books[key], self._build(*part, books[key])[0])
            for key, part in parts.items()
        ]
        currency = query.currency or household.main_currency(members)
        joint = household_view(members, currency, scope, period)

        def details() -> HabitDetails:
            return joint.details([self._details(*part) for part in parts.values()])

        contents = Contents(joint.built.review, partial(table_of, joint.built), details)
        return Together(contents, {each.key: each.built.review.evidence for each in members})

    def _stored(self, account: Account, snapshot: Snapshot, window: Window) -> Contents | None:
        def load() -> Contents | None:
            stored = stored_review(self._store, snapshot, window)
            asked = account, snapshot, Part(window, Period.window(window, snapshot.as_of))
            return stored and Contents(*stored, partial(self._details, *asked))

        return self._stored_windows.get((*snapshot.objects.values(), window), load)

    def _build(
        self, account: Account, snapshot: Snapshot, part: Part, book: "PriceBook | None" = None
    ) -> tuple[Built, Contents]:
        from canary.edge.review.build import build_review

        def build() -> tuple[Built, Contents]:
            built = build_review(book or self.book(account, snapshot), part)
            details = partial(self._details, account, snapshot, part)
            return built, Contents(built.review, partial(table_of, built), details)

        return self._built.get((account.key, snapshot.id, part), build)

    def _details(self, account: Account, snapshot: Snapshot, part: Part) -> HabitDetails:
        from canary.edge.review.build import build_details

        return build_details(self.book(account, snapshot), part)

    def book(self, account: Account, snapshot: Snapshot) -> "PriceBook":
        def load() -> "PriceBook":
            from canary.edge.store.ledger import get_book

            if book := get_book(self._store, snapshot.objects):
                return book
            if self._from_evidence and snapshot == account.snapshot:
                return self._from_evidence(account)
            raise SnapshotTooOld(snapshot)

        return self._books.get((account.key, snapshot.id), load)


def _postings(book: "PriceBook") -> int:
    return sum(len(each.postings) for each in book.ledger.histories.values())


def _rows(contents: Contents | None) -> int:
    return contents.figures.coverage.trade_changes if contents else 0
