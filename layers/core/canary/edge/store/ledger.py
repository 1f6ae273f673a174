"""A snapshot's ledger and closes: one object a year, so that a year that stands is stored once.

An object is compressed JSON with a list for each column. Parquet would round the decimals, and
would take a dozen objects a year.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import pyarrow as pa

from canary.common.store import base
from canary.common.store.base import OBJECT_FORMAT, Data, Store
from canary.edge.model.evidence import ROW_TYPES, Evidence
from canary.edge.review.evidence.contracts import Contract
from canary.edge.review.ledger.ledger import History, Ledger, Notice
from canary.edge.review.ledger.posting import Posting
from canary.edge.review.ledger.rates import Quotes
from canary.edge.review.ledger.replay import Replay
from canary.edge.review.valuation.checks import Closes
from canary.edge.review.valuation.prices import PriceBook
from canary.edge.store.columns import columns_of, rows_from
from canary.edge.store.snapshots import FOLDER
from canary.prices.model.closes import CloseSeries, OutsideCloses

PREFIX = "ledger-"
"""With a year, the name of that year's object."""


class _Closes(NamedTuple):
    """One year of a series of closes or rates."""

    kind: str
    name: str
    rank: int
    source: str
    split_adjusted: bool
    days: str
    values: str


_REPORTS = {
    "statements": "last",
    "open_positions": "day",
    "equity": "day",
    "nav_changes": "last",
    "cash_balances": "last",
    "mark_to_market": "last",
    "base_totals": "last",
}
"""Each with the field that puts a row in its year."""
_OUTSIDE = ("by_conid", "benchmarks", "total_return")
_TABLES: dict[str, Any] = {
    "postings": Posting,
    "payments": Posting,
    "contracts": Contract,
    "replays": Replay,
    "notices": Notice,
    "closes": _Closes,
    **{name: ROW_TYPES[name] for name in _REPORTS},
}


def put_book(store: Store, book: PriceBook) -> dict[str, str]:
    bodies = year_objects(book).items()
    return {name: base.put_by_content(store, FOLDER, body, "json.zst") for name, body in bodies}


def year_objects(book: PriceBook) -> dict[str, bytes]:
    ledger, last = book.ledger, book.ledger.held.last.year
    years: dict[int, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))

    def add(table: str, rows: Iterable[Any], day: str) -> None:
        for on, run in groupby(rows, key=lambda row: (getattr(row, day) or ledger.held.last).year):
            years[on][table] += run

    for history in ledger.histories.values():
        add("postings", history.postings, "day")
        year = years[history.postings[-1].day.year if history.postings else last]
        year["contracts"].append(history.contract)
        year["replays"].append(history.replay)
    add("payments", ledger.payments, "day")
    add("notices", ledger.notices, "day")
    for name, day in _REPORTS.items():
        add(name, getattr(ledger.reports, name), day)
    for on, row in _packed_closes(book):
        years[on]["closes"].append(row)
    about = {
        "base": ledger.base,
        "has_links": ledger.has_links,
        "without_source": sorted(book.outside.without_source),
    }
    return {
        f"{PREFIX}{on}": _compressed(
            {name: columns_of(_TABLES[name], rows) for name, rows in sorted(tables.items())}
            | ({"about": about} if on == last else {})
        )
        for on, tables in sorted(years.items())
    }


def get_book(store: Store, objects: Mapping[str, str]) -> PriceBook | None:
    """From a snapshot's objects. `None` for format 1 or 2, which has no ledger."""
    if not (keys := [key for name, key in sorted(objects.items()) if name.startswith(PREFIX)]):
        return None
    rows: dict[str, list[Any]] = defaultdict(list)
    for key in keys:
        year = _decompressed(store, key)
        rows["about"] += [year.pop("about")] if "about" in year else []
        for name in list(year):
            rows[name] += rows_from(_TABLES[name], year.pop(name))
    [about] = rows["about"]
    postings: dict[str, list[Posting]] = defaultdict(list)
    for conid, run in groupby(rows["postings"], key=attrgetter("conid")):
        postings[conid] += run
    contracts = sorted(
        zip(rows["contracts"], rows["replays"], strict=True), key=lambda c: c[0].conid
    )
    series = _unpacked_closes(rows["closes"])

    def own(kind: str) -> dict[str, Closes]:
        return {name: only.closes for name, [only] in series[kind].items()}

    ledger = Ledger(
        base=about["base"],
        histories={c.conid: History(c, replayed, postings[c.conid]) for c, replayed in contracts},
        payments=rows["payments"],
        quotes=Quotes(own("rates"), own("rates_at_ends")),
        daily_closes=own("daily"),
        reports=Evidence(**{name: rows[name] for name in _REPORTS}),
        notices=rows["notices"],
        has_links=about["has_links"],
    )
    outside = {kind: series[kind] for kind in _OUTSIDE}
    return PriceBook(
        ledger, OutsideCloses(**outside, without_source=frozenset(about["without_source"]))
    )


def _packed_closes(book: PriceBook) -> Iterator[tuple[int, _Closes]]:
    def own(held: Mapping[str, Closes]) -> dict[str, list[CloseSeries]]:
        return {
            n: [CloseSeries(source="", split_adjusted=False, closes=c)] for n, c in held.items()
        }

    kinds = {
        "rates": own(book.ledger.quotes.daily),
        "rates_at_ends": own(book.ledger.quotes.at_ends),
        "daily": own(book.ledger.daily_closes),
    }
    day_text = cache(date.isoformat)
    for kind, held in (kinds | {kind: getattr(book.outside, kind) for kind in _OUTSIDE}).items():
        for name in sorted(held):
            for rank, series in enumerate(held[name]):
                for year, run in groupby(sorted(series.closes), key=attrgetter("year")):
                    days = list(run)
                    values = " ".join(
                        map(str, map(Decimal.normalize, map(series.closes.__getitem__, days)))
                    )
                    about = kind, name, rank, series.source, series.split_adjusted
                    yield year, _Closes(*about, " ".join(map(day_text, days)), values)


def _unpacked_closes(rows: Iterable[_Closes]) -> dict[str, dict[str, list[CloseSeries]]]:
    days_of = cache(lambda text: list(map(date.fromisoformat, text.split())))
    joined: dict[tuple[str, str, int, str, bool], dict[date, Decimal]] = defaultdict(dict)
    for row in rows:
        joined[row[:5]].update(
            zip(days_of(row.days), map(Decimal, row.values.split()), strict=True)
        )
    series: dict[str, dict[str, list[CloseSeries]]] = defaultdict(dict)
    for (kind, name, _, source, is_adjusted), closes in sorted(joined.items()):
        found = CloseSeries(source=source, split_adjusted=is_adjusted, closes=closes)
        series[kind].setdefault(name, []).append(found)
    return series


def _compressed(content: Data) -> bytes:
    text = json.dumps({"format": OBJECT_FORMAT, **content}, separators=(",", ":"))
    return bytes(pa.compress(text.encode(), "zstd"))


def _decompressed(store: Store, key: str) -> Data:
    with pa.CompressedInputStream(pa.BufferReader(base.require(store, key)), "zstd") as stream:
        content: Data = json.loads(stream.read())
    base.check_format(f"The stored object {key}", content.pop("format"))
    return content
