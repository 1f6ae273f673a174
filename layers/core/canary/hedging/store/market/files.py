"""One symbol's prices, news and filings as parquet objects.

News and filings are each a listing, which holds lengths and previews, and one object of whole
texts for each month. So a listing is cheap, and a new day of news rewrites only its month.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence, Set
from datetime import date, timedelta
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from canary.common.errors import Unreadable
from canary.common.store.base import Data, Store
from canary.hedging.model.market.records import (
    Filing,
    FilingEntry,
    NewsEntry,
    NewsItem,
    PriceSeries,
)

_INTEGERS = dict.fromkeys(("volume", "chars", "mda_chars", "risk_chars"), "int64")
_TYPES = {"date": "date32", "adj_close": "float64", **_INTEGERS}
"""Arrow's, by column. The others are strings."""


class Layout(NamedTuple):
    folder: str
    row: Any
    columns: Sequence[str]


PRICES = Layout("prices", PriceSeries, ("date", "adj_close", "volume"))
NEWS = Layout("news", NewsItem, ("date", "id", "highlights"))
FILINGS = Layout("filings", Filing, ("date", "document_type", "mda", "risk"))
LISTINGS = {
    NEWS: Layout("news", NewsEntry, ("date", "id", "chars", "preview")),
    FILINGS: Layout("filings", FilingEntry, ("date", "document_type", "mda_chars", "risk_chars")),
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
        self, layout: Layout, months: Iterable[tuple[str, Sequence[Any]]], stored: Data
    ) -> Data:
        """The `stored` entry, with these months' news or filings in place of its own."""
        import pyarrow as pa
        import pyarrow.compute as pc

        listing, entries = LISTINGS[layout], list[Any]()
        keys: dict[str, str | None] = {}
        for month, rows in months:
            entries += map(listing.row.of, rows)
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

    schema = pa.schema((name, _TYPES.get(name, "string")) for name in layout.columns)
    return pa.table(list(columns), schema)


def month_of(day: date) -> str:
    return day.isoformat()[:7]


def by_month(rows: Iterable[Any]) -> Iterator[tuple[str, Iterable[Any]]]:
    """Of rows that are in order of date."""
    for (year, month), own in groupby(rows, key=lambda row: (row[0].year, row[0].month)):
        yield f"{year:04}-{month:02}", own


def read_month(store: Store, entry: Data, month: str, layout: Layout) -> Any:
    key = entry.get("months", {}).get(month)
    return read_file(store, key, layout) if key else ()


def read_file(store: Store, key: str, layout: Layout) -> Any:
    """Prices as their series, and anything else as its rows."""
    days, *others = _read(store, key, layout).columns
    columns = [_dates(days), *(column.to_pylist() for column in others)]
    return (
        layout.row(*map(tuple, columns)) if layout is PRICES else tuple(map(layout.row, *columns))
    )


def days_of_news(store: Store, entry: Data, ids: Iterable[str]) -> dict[str, date]:
    """The days of the stored items that have any of these ids."""
    import pyarrow as pa
    import pyarrow.compute as pc

    table = _read(store, entry["key"], LISTINGS[NEWS])
    found = table.filter(pc.is_in(table["id"], pa.array(list(ids))))
    return dict(zip(found["id"].to_pylist(), _dates(found["date"]), strict=True))


def _read(store: Store, key: str, layout: Layout) -> Any:
    from canary.common.store.parquet import get_table

    try:
        return get_table(store, key, list(layout.columns))
    except Unreadable as error:
        remedy = f"Load the {layout.folder} again with `canary hedging load --replace`."
        raise Unreadable(f"{error.message} {remedy}") from error


def _dates(column: Any) -> list[date]:
    """Arrow's own conversion took a third of a backtest on 500 symbols, which share their days."""
    return [_day(number) for chunk in column.chunks for number in chunk.view("int32").to_pylist()]


@cache
def _day(since_1970: int) -> date:
    return date(1970, 1, 1) + timedelta(since_1970)


def _span(table: Any) -> Data:
    return {"rows": len(table), "first": str(table["date"][0]), "last": str(table["date"][-1])}
