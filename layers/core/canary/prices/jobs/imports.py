"""Keep imported daily closes. The review is rebuilt by `publish`, not here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import BinaryIO

from canary.common.errors import BadInput
from canary.common.figures import counted
from canary.common.files.cells import MAX_BYTES
from canary.common.files.intake import NO_OPTIONS, FileOptions, Intake
from canary.common.record import Record
from canary.common.store.base import Store
from canary.prices.files.bars import SymbolFrom
from canary.prices.files.reader import PriceFile
from canary.prices.model.basis import factor_text
from canary.prices.model.book import CloseBook, PriceImport, first_names
from canary.prices.model.series import FileCloses, Overlap, add_closes
from canary.prices.store.closes import update_book
from canary.prices.store.originals import original_key, put_original

MAX_CLOSES = 10_000_000

_Families = dict[tuple[str, str], list[FileCloses]]


class ImportedSeries(Record):
    symbol: str | None
    conid: str | None
    first: date
    last: date
    closes: int


class ImportedPrices(Record):
    file: str
    new: bool
    """Whether anything stored changed."""
    symbol_from: SymbolFrom
    close_column: str
    series: tuple[ImportedSeries, ...]
    warnings: tuple[str, ...]
    encoding: str | None = None
    """None for parquet."""


def price_intake(options: FileOptions = NO_OPTIONS) -> Intake[PriceFile]:
    return Intake(partial(PriceFile, options=options), "price file", MAX_BYTES)


def import_price_paths(
    store: Store, paths: Iterable[Path], options: FileOptions = NO_OPTIONS, *, replace: bool = False
) -> tuple[list[ImportedPrices], list[BadInput]]:
    """Files and folders: what was kept, and the refusals. One refused file stops no other."""
    intake = price_intake(options)
    read = intake.paths(paths, attrgetter("name"))
    return keep_prices(store, read, intake.warnings(), replace=replace), intake.refusals


def import_prices(
    store: Store, name: str, stream: BinaryIO, options: FileOptions = NO_OPTIONS
) -> list[ImportedPrices]:
    """One result for each file in the stream. Raises `BadInput`, storing nothing."""
    intake = price_intake(options)
    return keep_prices(store, intake.stream(name, stream), intake.warnings())


def keep_prices(
    store: Store, files: Sequence[PriceFile], notes: Sequence[str] = (), *, replace: bool = False
) -> list[ImportedPrices]:
    """Any number of files, in one transaction. `notes` join the last one's warnings."""

    def change(book: CloseBook) -> list[ImportedPrices]:
        families: _Families = defaultdict(list)
        for series in book.files:
            families[series.family].append(series)
        # In the order of their days, so that each joins the end of what is held.
        by_end = sorted(enumerate(files), key=lambda each: each[1].series[0].packed.last)
        results = {
            at: _add(book, families, file, replace, notes if file is files[-1] else ())
            for at, file in by_end
        }
        book.files = [series for family in families.values() for series in family]
        if sum(one.packed.size for one in book.files if one.kind != "total_return") > MAX_CLOSES:
            raise BadInput(
                f"Canary keeps up to {MAX_CLOSES:,} imported closes, and this would be more. "
                "Import only the symbols that you traded, or use `canary prices remove`."
            )
        for file in files:
            put_original(store, file.content)
        return [results[at] for at in sorted(results)]

    return update_book(store, change) if files else []


def _add(
    book: CloseBook, families: _Families, file: PriceFile, replace: bool, notes: Sequence[str]
) -> ImportedPrices:
    new, warnings = False, list(file.warnings)
    for series in (*file.series, *file.total_returns):
        before = families[series.family]
        families[series.family], overlaps = add_closes(before, series, replace=replace)
        new = new or sorted(families[series.family]) != sorted(before)
        book.set_aside.pop(series.name, None)
        for overlap in overlaps if series.kind != "total_return" else ():
            warnings += _differences(f"{file.name}: {series.name}", overlap, replace)
    if new:
        names = first_names([series.name for series in file.series])
        unnamed = names[0] if file.symbol_from == "name" else None
        book.imports.append(
            PriceImport(original_key(file.content), names, *file.options[:5], unnamed, replace)
        )
    return ImportedPrices(
        file=file.name,
        new=new,
        symbol_from=file.symbol_from,
        close_column=file.close_heading,
        series=tuple(map(_summary, file.series)),
        warnings=(*warnings, *notes),
        encoding=file.encoding,
    )


def _differences(subject: str, overlap: Overlap, replace: bool) -> Iterator[str]:
    (factor, days), held, new = overlap
    if factor and factor != 1 and not replace:
        yield (
            f"{subject} differs from the closes held by one factor, as after a split. Those that "
            f"end earlier are multiplied by {factor_text(factor)}."
        )
    if days:
        outcome = (
            "This file's are used."
            if replace
            else "Neither is used there, unless the broker's close decides. Import the right file "
            "with --replace."
        )
        yield (
            f"{subject} differs from the closes held on {counted(len(days), 'day')} (first "
            f"{days[0]}: {new[days[0]]} here, {held[days[0]]} held). {outcome}"
        )


def _summary(series: FileCloses) -> ImportedSeries:
    return ImportedSeries(
        symbol=series.symbol or None,
        conid=series.conid or None,
        first=series.packed.first,
        last=series.packed.last,
        closes=series.packed.size,
    )
