"""Snapshots: the default review, its tables, and the history of earlier ones."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, get_args, get_type_hints

from pydantic import ValidationError

from canary.common.errors import BadInput, Unreadable
from canary.common.record import PLACES
from canary.common.store.base import Delete, Put, Store
from canary.common.store.documents import get_document, put_document
from canary.edge.model.habit_rows import HabitDetails
from canary.edge.model.review import Built, PeriodReview
from canary.edge.model.rows import Tables
from canary.edge.model.terms import Window
from canary.edge.store.accounts import Account, Snapshot

if TYPE_CHECKING:
    import pyarrow as pa

FOLDER = "snapshots"
REVIEW = "review"
ROW_TYPES: dict[str, Any] = {
    name: get_args(hint)[0] for name, hint in get_type_hints(Tables).items()
}
TableReader = Callable[[str], "pa.Table"]


class SnapshotTooOld(BadInput):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(
            f"{snapshot.id} was built by an earlier version, and has only the two windows. "
            "The next refresh, or `canary rebuild`, builds a review that has any period.",
            code="snapshot_too_old",
        )


class Contents:
    """One period's review and tables. Each table is read once, and only they need pyarrow."""

    def __init__(
        self, review: PeriodReview, table: TableReader, details: Callable[[], HabitDetails]
    ) -> None:
        self.review = review
        self.figures = review.figures
        self.table = cache(table)
        self.details = cache(details)

    def rows(self, name: str, **equal: object) -> list[Any]:
        """A table's rows, or those whose columns have the given values."""
        import pyarrow.compute as pc

        from canary.common.store.rows import from_table

        table = self.table(name)
        for column, value in equal.items():
            table = table.filter(pc.equal(table[column], value))
        return from_table(ROW_TYPES[name], table)


def stored_review(
    store: Store, snapshot: Snapshot, window: Window
) -> tuple[PeriodReview, TableReader] | None:
    """`None` for a window that has to be worked out from the ledger."""

    def table(name: str) -> "pa.Table":
        from canary.common.store.parquet import get_table

        return get_table(store, snapshot.objects[name])

    try:
        if window in snapshot.objects:
            from canary.edge.store.upgrade import upgraded

            return upgraded(store, snapshot, window)
        if window == "365d" and REVIEW in snapshot.objects:
            review = PeriodReview.model_validate(get_document(store, snapshot.objects[REVIEW]))
            return review, table
    except ValidationError as error:
        raise Unreadable(f"The review of {snapshot.id} is damaged.") from error
    return None


def table_of(built: Built, name: str) -> "pa.Table":
    from canary.common.store.rows import to_table

    return to_table(ROW_TYPES[name], getattr(built.tables, name), PLACES)


def put_contents(store: Store, built: Built) -> dict[str, str]:
    from canary.common.store.parquet import put_tables

    keys = put_tables(store, FOLDER, (table_of(built, name) for name in ROW_TYPES))
    review = put_document(store, FOLDER, built.review.model_dump(mode="json"))
    return {REVIEW: review, **dict(zip(ROW_TYPES, keys, strict=True))}


def history(store: Store, account: Account) -> list[Snapshot]:
    """The newest first."""
    items = reversed(store.query(_partition(account)))
    return [Snapshot.model_validate(item.data) for item in items]


def remember(account: Account, snapshot: Snapshot) -> Put:
    return Put(_partition(account), snapshot.id, 0, snapshot.model_dump(mode="json"))


def forget(account: Account, snapshot: Snapshot) -> Delete:
    return Delete(_partition(account), snapshot.id, 1)


def _partition(account: Account) -> str:
    return f"snapshots/{account.key}"
