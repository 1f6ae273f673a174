"""One symbol's prices, news and filings as parquet objects.

News and filings are each a listing, which holds lengths and previews, and one object of whole
texts for each month. So a listing is cheap, and a new day of news rewrites only its month.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from datetime import date, timedelta
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from canary.common.errors import Unreadable
from canary.common.store.base import Data, Store
from canary.hedging.model.market.records import (
    Filing,
    FilingEntry,
    Kind,
    NewsEntry,
    NewsItem,
    PriceSeries,
)

Row = tuple[Any, ...]


class Layout(NamedTuple):
    folder: str
    columns: dict[str, str]
    """Each column's name and Arrow type."""
    row: Callable[..., Row]


PRICES = Layout("prices", {"date": "date32", "adj_close": "float64", "volume": "int64"}, tuple)
NEWS = Layout("news", {"date": "date32", "id": "string", "highlights": "string"}, NewsItem)
NEWS_LISTING = Layout(
    "news", {"date": "date32", "id": "string", "chars": "int64", "preview": "string"}, NewsEntry
)
FILINGS = Layout(
    "filings",
    {"date": "date32", "document_type": "string", "mda": "string", "risk": "string"},
    Filing,
)
FILINGS_LISTING = Layout(
    "filings",
    {"date": "date32", "document_type": "string", "mda_chars": "int64", "risk_chars": "int64"},
    FilingEntry,
)
_DOCUMENTS: dict[Kind, tuple[Layout, Layout, Callable[[Any], Row]]] = {
    "news": (NEWS, NEWS_LISTING, NewsEntry.of),
    "filings": (FILINGS, FILINGS_LISTING, FilingEntry.of),
}


class FileWriter:
    """Writes objects and returns their entries for a manifest, skipping the `present` keys."""

    def __init__(self, store: Store, present: Set[str]) -> None:
        self._store = store
        self._present = present

    def prices(self, series: PriceSeries) -> Data:
        table = _table(PRICES, series)
        return {"key": self._put(PRICES, table), **_span(table)}

    def documents(
        self, kind: Kind, months: Iterable[tuple[str, Sequence[Any]]], stored: Data
    ) -> Data:
        """The `stored` entry, with these months' news or filings in place of its own."""
        import pyarrow as pa
        import pyarrow.compute as pc

        layout, listing, entry_of = _DOCUMENTS[kind]
        keys: dict[str, str | None] = {}
        entries: list[Row] = []
        for month, rows in months:
            entries += map(entry_of, rows)
            keys[month] = (
                self._put(layout, _table(layout, zip(*rows, strict=True))) if rows else None
            )
        table = _table(listing, zip(*entries, strict=True))
        if stored:  # In Arrow, since a night's news should not cost years of Python's rows.
            held = _read(self._store, stored["key"], listing)
            is_new = pc.is_in(pc.strftime(held["date"], "%Y-%m"), pa.array(list(keys)))
            table = pa.concat_tables([held.filter(pc.invert(is_new)), table])
        table = table.sort_by("date").combine_chunks()
        keys = stored.get("months", {}) | keys
        months_held = {month: key for month, key in sorted(keys.items()) if key}
        return {"key": self._put(listing, table), "months": months_held, **_span(table)}

    def _put(self, layout: Layout, table: Any) -> str:
        from canary.common.store.parquet import table_bytes

        body = table_bytes(table)
        key = f"market/{layout.folder}/{hashlib.sha256(body).hexdigest()}.parquet"
        if key not in self._present:
            self._store.put(key, body)
        return key


def _table(layout: Layout, columns: Iterable[Sequence[Any]]) -> Any:
    import pyarrow as pa

    typed = zip(columns, layout.columns.values(), strict=True)
    arrays = [pa.array(values, getattr(pa, kind)()) for values, kind in typed]
    return pa.table(arrays, names=list(layout.columns))


def month_of(day: date) -> str:
    return day.isoformat()[:7]


def by_month(rows: Iterable[Any]) -> Iterator[tuple[str, Iterable[Any]]]:
    """Of rows that are in order of date."""
    for (year, month), own in groupby(rows, key=lambda row: (row[0].year, row[0].month)):
        yield f"{year:04}-{month:02}", own


def read_month(store: Store, entry: Data, month: str, layout: Layout) -> tuple[Any, ...]:
    key = entry.get("months", {}).get(month)
    return read_rows(store, key, layout) if key else ()


def read_series(store: Store, key: str) -> PriceSeries:
    return PriceSeries(*map(tuple, _columns(store, key, PRICES)))


def read_rows(store: Store, key: str, layout: Layout) -> tuple[Any, ...]:
    return tuple(map(layout.row, *_columns(store, key, layout)))


def days_of_news(store: Store, entry: Data, ids: Iterable[str]) -> dict[str, date]:
    """The days of the stored items that have any of these ids."""
    import pyarrow as pa
    import pyarrow.compute as pc

    table = _read(store, entry["key"], NEWS_LISTING)
    found = table.filter(pc.is_in(table["id"], pa.array(list(ids))))
    return dict(zip(found["id"].to_pylist(), _dates(found["date"]), strict=True))


def _read(store: Store, key: str, layout: Layout) -> Any:
    from canary.common.store.parquet import get_table

    try:
        return get_table(store, key, list(layout.columns))
    except Unreadable as error:
        remedy = f"Load the {layout.folder} again with `canary hedging load --replace`."
        raise Unreadable(f"{error.message} {remedy}") from error


def _columns(store: Store, key: str, layout: Layout) -> list[list[Any]]:
    table = _read(store, key, layout)
    return [
        _dates(column) if kind == "date32" else column.to_pylist()
        for column, kind in zip(table.columns, layout.columns.values(), strict=True)
    ]


def _dates(column: Any) -> list[date]:
    """Arrow's own conversion took a third of a backtest on 500 symbols, which share their days."""
    return [_day(number) for chunk in column.chunks for number in chunk.view("int32").to_pylist()]


@cache
def _day(since_1970: int) -> date:
    return date(1970, 1, 1) + timedelta(since_1970)


def _span(table: Any) -> Data:
    return {"rows": len(table), "first": str(table["date"][0]), "last": str(table["date"][-1])}
