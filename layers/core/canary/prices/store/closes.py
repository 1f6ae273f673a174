"""Outside closes in the store.

One index item points at an immutable manifest. That holds the user's mappings and the list of
imports, and names two tables, of imported and of fetched closes, with a row for each series. So
any number of symbols is read or written in the same few calls.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from canary.common.errors import Unreadable
from canary.common.record import Record
from canary.common.store.base import Data, Item, Put, Store, follow, retry_on_conflict, version_of
from canary.common.store.documents import get_document, put_document
from canary.prices.model.book import CloseBook, Fetched, Finder, PriceImport
from canary.prices.model.closes import Listing, OutsideCloses
from canary.prices.model.packed import Packed
from canary.prices.model.series import FileCloses
from canary.prices.store.originals import read_again

PARTITION = "edge"
KEY = "closes"
LATEST = "originals/latest-closes"
"""Names the last manifest, for the day that the index is lost."""
_FOLDER = "closes"
_TABLES = ("files", "fetched")
_PACKED = {"packed": "", "adjusted": "adjusted_", "disputed": "disputed_"}
"""The fields that take two columns, and the prefix of those."""
_READER = 3
"""Raised when price files are read for more, or better. Held ones are then read again."""

T = TypeVar("T")


class Repaired(Record):
    damaged: tuple[str, ...] = ()
    """Of `manifest`, `files` and `fetched`. Empty when nothing needed repair."""
    restored: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    """Imported symbols whose original is damaged too."""


def load_outside_closes(
    store: Store, data: Data | None, listings: Sequence[Listing]
) -> OutsideCloses:
    """`data` is that of the index item, or None when there is none yet."""
    return Finder(_book(store, _manifest(store, data))).outside_closes(listings)


def objects_of(store: Store, data: Data | None) -> set[str]:
    """The derived objects that the index item needs."""
    manifest = _manifest(store, data)
    tables = {manifest[table] for table in _TABLES if manifest[table]}
    return {data["manifest"], *tables} if data else set()


def read_book(store: Store) -> CloseBook:
    return _current(store)[2]


def update_book(store: Store, change: Callable[[CloseBook], T]) -> T:
    """Let `change` alter the book, and store it if it did. After a race, `change` runs again."""

    def attempt() -> T:
        item, before, book = _current(store)
        stored = _tables(book)
        if outdated := is_outdated(item and item.data):
            read_again(store, book, before.get("receipts", ()))
        result = change(book)
        tables = {
            name: _put_rows(store, rows) if outdated or rows != stored[name] else before[name]
            for name, rows in _tables(book).items()
        }
        if outdated or tables | _settings(book) != before:
            _commit(store, item, tables | _settings(book))
        return result

    return retry_on_conflict(attempt)


def is_outdated(data: Data | None) -> bool:
    """Whether the next `update_book` will first read the kept originals again."""
    return data is not None and data.get("reader") != _READER


def repair_prices(store: Store) -> Repaired:
    """Keeps whatever can be read, and makes imported closes again from their kept files. Fetched
    ones that cannot be read are dropped, to be fetched again."""

    def attempt() -> Repaired:
        item, damaged = store.read(PARTITION, KEY), []
        try:
            manifest = _manifest(store, item and item.data)
        except Unreadable:
            manifest, damaged = _manifest(store, None), ["manifest"]
        for table in _TABLES:
            try:
                _get_rows(store, manifest[table])
            except Unreadable:
                damaged.append(table)
        if not damaged:
            return Repaired()
        book = _book(store, manifest | dict.fromkeys(damaged))
        lost = read_again(store, book, manifest.get("receipts", ()))
        tables = {name: _put_rows(store, rows) for name, rows in _tables(book).items()}
        _commit(store, item, tables | _settings(book))
        if "files" not in damaged:
            return Repaired(damaged=tuple(damaged))
        restored = sorted({series.name for series in book.files})
        return Repaired(damaged=tuple(sorted(damaged)), restored=tuple(restored), lost=tuple(lost))

    return retry_on_conflict(attempt)


@contextmanager
def _naming_the_remedy() -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise Unreadable(f"{error.message} Run `canary prices repair`.") from error


def _current(store: Store) -> tuple[Item | None, Data, CloseBook]:
    def load(item: Item | None) -> tuple[Data, CloseBook]:
        manifest = _manifest(store, item and item.data)
        return manifest, _book(store, manifest)

    item, (manifest, book) = follow(store, PARTITION, KEY, load)
    return item, manifest, book


def _commit(store: Store, item: Item | None, manifest: Data) -> None:
    key = put_document(store, _FOLDER, manifest)
    store.put(LATEST, key.encode())
    store.commit(Put(PARTITION, KEY, version_of(item), {"manifest": key, "reader": _READER}))


def _settings(book: CloseBook) -> Data:
    return {
        "imports": list(map(list, book.imports)),
        "set_aside": book.set_aside,
        "source_order": book.source_order,
        "mappings": {name: dict(sorted(to.items())) for name, to in sorted(book.mappings.items())},
        "without_source": sorted(book.without_source),
    }


def _tables(book: CloseBook) -> dict[str, Sequence[FileCloses] | Sequence[Fetched]]:
    return {"files": sorted(book.files), "fetched": [book.fetched[k] for k in sorted(book.fetched)]}


@_naming_the_remedy()
def _manifest(store: Store, data: Data | None) -> Data:
    if data:
        return get_document(store, data["manifest"])
    return dict.fromkeys(_TABLES) | _settings(CloseBook())


def _book(store: Store, manifest: Data) -> CloseBook:
    fetched = [Fetched(**row) for row in _get_rows(store, manifest["fetched"])]
    return CloseBook(
        files=[series for row in _get_rows(store, manifest["files"]) for series in _series(row)],
        imports=[PriceImport(*each) for each in manifest.get("imports", ())],
        set_aside=dict(manifest.get("set_aside", {})),
        fetched={(row.source, row.conid): row for row in fetched},
        source_order=list(manifest["source_order"]),
        mappings={name: dict(targets) for name, targets in manifest["mappings"].items()},
        without_source=set(manifest["without_source"]),
    )


def _series(row: dict[str, Any]) -> Iterator[FileCloses]:
    if "kind" in row:
        yield FileCloses(**row)
        return
    # Formats 1 and 2 kept each file's closes apart. Finding a listing's series unites them.
    series = FileCloses(row["symbol"], row["conid"], row["packed"])
    yield series._replace(kind="adjusted") if row["dividend_adjusted"] else series
    adjusted = series.packed if row["dividend_adjusted"] else row.get("adjusted")
    if adjusted and adjusted.days:
        yield series._replace(packed=adjusted, kind="total_return", split_adjusted=True)


@_naming_the_remedy()
def _get_rows(store: Store, key: str | None) -> list[dict[str, Any]]:
    if key is None:
        return []
    from canary.common.store.parquet import get_table

    rows: list[dict[str, Any]] = get_table(store, key).to_pylist()
    for field, prefix in _PACKED.items():
        for row in rows if f"{prefix}days" in rows[0] else ():
            row[field] = Packed(row.pop(f"{prefix}days"), row.pop(f"{prefix}closes"))
    return rows


def _put_rows(store: Store, series: Sequence[FileCloses] | Sequence[Fetched]) -> str | None:
    if not series:
        return None
    import pyarrow as pa

    from canary.common.store.parquet import put_table

    rows = [one._asdict() for one in series]
    for field, prefix in _PACKED.items():
        for row in rows if field in rows[0] else ():
            row[f"{prefix}days"], row[f"{prefix}closes"] = row.pop(field)
    return put_table(store, _FOLDER, pa.Table.from_pylist(rows))
