"""Snapshots' reviews for any period. A snapshot never changes, so what it gave is kept a while."""

import threading
from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from canary.common.errors import BadInput
from canary.common.store.base import Store
from canary.edge.model.queries import PeriodQuery
from canary.edge.model.terms import Scope, Window
from canary.edge.queries.periods import resolve
from canary.edge.review.period import Period
from canary.edge.store.accounts import Account, Snapshot
from canary.edge.store.snapshots import Contents, built_contents, stored_book, stored_contents

if TYPE_CHECKING:
    from canary.edge.review.valuation.prices import PriceBook

T = TypeVar("T")
FromEvidence = Callable[[Account], "PriceBook"]
_KEPT_ROWS = 100_000
_LEAST_ROWS = 2_000
"""What anything that is kept counts as, however few rows it has."""


class _Kept(Generic[T]):
    """The latest results, up to a number of rows. Room is made before the next is worked out."""

    def __init__(self) -> None:
        self._held: dict[Hashable, tuple[T, int]] = {}
        self._lock = threading.RLock()

    def get(self, key: Hashable, make: Callable[[], T], rows: Callable[[T], int]) -> T:
        with self._lock:
            if (found := self._held.pop(key, None)) is None:
                while sum(size for _, size in self._held.values()) > _KEPT_ROWS:
                    del self._held[next(iter(self._held))]
                found = (made := make()), max(rows(made), _LEAST_ROWS)
            self._held[key] = found
            return found[0]


class Reviews:
    def __init__(self, store: Store, from_evidence: FromEvidence | None) -> None:
        """A snapshot of format 1 or 2 has no ledger. `from_evidence` stands in for the latest's."""
        self._store = store
        self._from_evidence = from_evidence
        self._books = _Kept["PriceBook"]()
        self._contents = _Kept[Contents | None]()

    def of(self, account: Account, snapshot: Snapshot, query: PeriodQuery) -> Contents:
        if query.is_a_window and (stored := self.stored(snapshot, query.window)):
            return stored
        ledger = self.book(account, snapshot).ledger
        return self.built(account, snapshot, *resolve(query, ledger.held, ledger.covered))

    def stored(self, snapshot: Snapshot, window: Window) -> Contents | None:
        load = partial(stored_contents, self._store, snapshot, window)
        return self._contents.get((*snapshot.objects.values(), window), load, _rows)

    def built(self, account: Account, snapshot: Snapshot, scope: Scope, period: Period) -> Contents:
        from canary.edge.review.build import build_review

        def build() -> Contents:
            return built_contents(build_review(self.book(account, snapshot), scope, period))

        key = (_name(account, snapshot), scope, period)
        return cast(Contents, self._contents.get(key, build, _rows))

    def book(self, account: Account, snapshot: Snapshot) -> "PriceBook":
        def load() -> "PriceBook":
            if book := stored_book(self._store, snapshot):
                return book
            if self._from_evidence and snapshot == account.snapshot:
                return self._from_evidence(account)
            raise BadInput(
                f"{snapshot.id} was built by an earlier version, and has only the two windows. "
                "The next refresh, or `canary rebuild`, builds a review that has any period.",
                code="snapshot_too_old",
            )

        def postings(book: "PriceBook") -> int:
            return sum(len(each.postings) for each in book.ledger.histories.values())

        return self._books.get(_name(account, snapshot), load, postings)


def _name(account: Account, snapshot: Snapshot) -> tuple[str, str]:
    return account.key, snapshot.id


def _rows(contents: Contents | None) -> int:
    return contents.figures.coverage.trade_changes if contents else 0
