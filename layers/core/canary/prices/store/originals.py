"""Imported price files, kept as they came, and read again after damage or an upgrade."""

import gzip
import hashlib
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from canary.common.errors import BadInput
from canary.common.files.dates import DateOrder
from canary.common.files.numbers import DecimalMark
from canary.common.store.base import Store
from canary.prices.model.book import CloseBook, PriceImport, first_names
from canary.prices.model.closes import INDEX_FUNDS
from canary.prices.model.series import FileCloses, add_closes


def original_key(content: bytes) -> str:
    return f"originals/prices/{hashlib.sha256(content).hexdigest()}.gz"


def put_original(store: Store, content: bytes) -> None:
    store.put(original_key(content), gzip.compress(content, compresslevel=1, mtime=0))


def get_original(store: Store, key: str) -> bytes | None:
    """None when it is missing or damaged."""
    try:
        content = gzip.decompress(store.get(key) or b"")
    except (OSError, EOFError, zlib.error):
        return None
    return content if original_key(content) == key else None


def read_again(store: Store, book: CloseBook, receipts: Sequence[Sequence[Any]]) -> list[str]:
    """Makes the book's imported closes anew from its imports, and names those whose file is lost.

    A file that today's reader refuses is set aside. If one is lost, what the book held stays.
    """
    book.imports += _imports_of(store, receipts)
    families: dict[tuple[str, str], list[FileCloses]] = defaultdict(list)
    lost: list[str] = []
    for entry in list(book.imports):
        if (content := get_original(store, entry.original)) is None:
            lost += entry.names
            continue
        try:
            for series in _series_in(content, entry):
                families[series.family], _ = add_closes(
                    families[series.family], series, replace=entry.replace
                )
        except BadInput as error:
            book.imports.remove(entry)
            book.set_aside[entry.names[0]] = (
                f"The closes of {', '.join(entry.names)} were misread, and are set aside. "
                f"{error.message} Then import it again."
            )
    for series in book.files if lost else ():
        if series.name not in book.set_aside:
            families[series.family], _ = add_closes(families[series.family], series)
    book.files = [series for family in families.values() for series in family]
    for key, fetched in book.fetched.items():
        if fetched.conid in INDEX_FUNDS and not fetched.adjusted.days:
            book.fetched[key] = fetched._replace(asked_on=None)  # To get their dividends.
    return list(dict.fromkeys(lost))


def _imports_of(store: Store, receipts: Sequence[Sequence[Any]]) -> Iterator[PriceImport]:
    """The imports behind the receipts that formats 1 and 2 kept, one for each series."""
    by_original = defaultdict(list)
    for receipt in sorted(receipts, key=lambda each: each[5]):
        by_original[receipt[4]].append(receipt)
    for key, own in by_original.items():
        symbols, conids, checksums, _, _, ranks, *encodings = zip(*own, strict=True)
        names = [symbol or conid for symbol, conid in zip(symbols, conids, strict=True)]
        entry = PriceImport(key, first_names(names), unnamed=names[0], replace=any(ranks))
        entry = entry._replace(encoding=(encodings and encodings[0][0]) or None)
        entry, found = _as_imported(get_original(store, key) or b"", entry, checksums)
        if len(found) == 1:
            yield entry._replace(symbol=symbols[0] or None)
        else:
            # The others were removed or not chosen, unless they were taken for a totals row.
            others = found - {*names, "SUM", "END", "NOTE", "TOTAL", "MEAN", "COUNT"}
            yield entry._replace(without=sorted(others))


def _as_imported(
    content: bytes, entry: PriceImport, checksums: Sequence[int]
) -> tuple[PriceImport, set[str]]:
    """With the options under which the file gives what was stored, and the names that it holds."""
    names: set[str] = set()
    for order, mark in product((None, *DateOrder), (None, *DecimalMark)):
        attempt = entry._replace(date_order=order, decimal=mark)
        with suppress(BadInput):
            found = _series_in(content, attempt)
            names = {series.name for series in found}
            for days, closes in (series.packed for series in found):
                if zlib.crc32(closes.encode(), zlib.crc32(days.encode())) in checksums:
                    return attempt, names
    return entry, names


def _series_in(content: bytes, entry: PriceImport) -> list[FileCloses]:
    from canary.common.files.intake import FileOptions
    from canary.common.files.unpack import Document
    from canary.prices.files.reader import PriceFile

    order = DateOrder(entry.date_order) if entry.date_order else None
    mark = DecimalMark(entry.decimal) if entry.decimal else None
    options = FileOptions(entry.symbol, order, mark, entry.encoding, entry.adjusted)
    file = PriceFile(Document.of("The kept file", content), options, entry.unnamed)
    removed = set(entry.without)
    return [one for one in (*file.series, *file.total_returns) if removed.isdisjoint(one[:2])]
