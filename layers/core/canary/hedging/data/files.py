"""From files and folders to a batch of market data, each table told by its columns."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from canary.common.environment import environment
from canary.common.errors import BadInput
from canary.common.figures import some_of
from canary.common.files.cells import Unclaimed, heading_key, listed
from canary.common.files.intake import NO_OPTIONS, FileOptions, Intake
from canary.common.files.table import Table, find_header, no_header, read_table
from canary.common.files.text import ANY_SCRIPT, encoding_note
from canary.common.files.unpack import Document
from canary.hedging.data import columns
from canary.hedging.data.documents import add_documents
from canary.hedging.data.duckdb import duckdb_tables, is_duckdb
from canary.hedging.data.json_table import is_json, json_table
from canary.hedging.data.symbols import MAX_SYMBOLS, market_symbol
from canary.hedging.model.market.batch import MarketBatch, Shelf
from canary.hedging.model.market.memory import MemoryMarket
from canary.hedging.model.market.records import DEFAULT_POOL, PriceSeries, pool_in_force
from canary.hedging.model.market.splits import Download, join, jumps_in, refuse_pasted
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.result_file import is_price
from canary.prices.files.bars import BarFile
from canary.prices.files.layouts import is_header, price_header

_WAY_OUT = "For news or filings under other headings, give --columns."


def is_market_data(document: Document) -> bool:
    """Whether it is for hedging rather than for the review, which could read most price tables.

    The benchmark's numbers its rows, and adjusted closes alone are of little use to a review.
    """
    if is_json(document):
        keys = set(map(heading_key, re.findall(r'"(\w+)"\s*:', document.opening)))
        return columns.holds_documents(keys)
    if is_duckdb(document):
        return True
    with suppress(BadInput):
        if header := find_header(document, columns.holds_documents, is_header):
            keys = header.keys
            adjusted = bool(keys & {"symbol", "ticker"} and keys & {"adjclose", "adjustedclose"})
            is_alone = "id" in keys or "close" not in keys
            return (adjusted and is_alone) or columns.holds_documents(keys)
    return False


def read_stream(
    name: str, stream: BinaryIO, options: FileOptions = NO_OPTIONS, spill: BinaryIO | None = None
) -> MarketBatch:
    """A file, or an archive of them. Long sections are shelved in `spill`."""
    return _Reader(options, spill).batch_of(lambda intake: intake.stream(name, stream))


def read_paths(
    paths: Iterable[Path], options: FileOptions = NO_OPTIONS, spill: BinaryIO | None = None
) -> MarketBatch:
    """Files, DuckDB's too, and folders of them. Raises the first refusal."""
    return _Reader(options, spill, on_disk=True).batch_of(lambda intake: intake.paths(paths))


def view_of(batch: MarketBatch) -> MarketView:
    """Files served as they are, with no store."""
    prices = {name: join(name, each, batch.warnings).series for name, each in batch.prices.items()}
    pool = pool_in_force(DEFAULT_POOL, environment.pool_name, environment.pool_symbols)
    return MarketView(MemoryMarket(lambda name: prices.get(name, PriceSeries()), batch), pool)


class _Reader:
    def __init__(self, options: FileOptions, spill: BinaryIO | None, on_disk: bool = False) -> None:
        self.batch = MarketBatch(shelf=Shelf(spill))
        self._options = options
        self._on_disk = on_disk

    def batch_of(self, take: Callable[[Intake[None]], object]) -> MarketBatch:
        take(intake := Intake(self.read, "market data"))
        if intake.refusals:
            raise intake.refusals[0]
        self.batch.warnings += intake.warnings()
        return self.batch

    def read(self, document: Document) -> None:
        for table in self._tables(document):
            if not self._options.encoding:
                self.batch.warnings += encoding_note(table.name, table.encoding)
            if not self._holds_documents(set(table.keys)):
                self._add_prices(table)
                continue
            table = columns.renamed(table, self._options.columns)
            if "prices" in table.keys:  # The per-symbol layout's name for the adjusted close.
                headings = ["adj_close" if key == "prices" else key for key in table.keys]
                self._add_prices(replace(table, headings=headings))
            add_documents(self.batch, table, self._options)

    def _tables(self, document: Document) -> Iterator[Table]:
        name, encoding = document.name, self._options.encoding
        if is_duckdb(document):
            if not (self._on_disk and Path(name).is_file()):
                raise BadInput(
                    f"{name} is a DuckDB file. Give it, unpacked, to `canary hedging load`."
                )
            yield from duckdb_tables(Path(name), self._shelf_for)
        elif is_json(document):
            table = json_table(document, encoding, self._shelf_for)
            if not self._holds_documents(set(table.keys)):
                needs = self._needs("a date, and a headline or a text")
                raise Unclaimed(f"{name} needs {needs}. {listed(table.headings)} {_WAY_OUT}")
            yield table
        elif found := find_header(
            document, self._holds_documents, encoding=encoding, among=ANY_SCRIPT
        ):
            shelves = enumerate(map(self._shelf_for, found.headings))
            yield read_table(found, {at: shelve for at, shelve in shelves if shelve})
        else:
            try:
                yield read_table(price_header(document, encoding))
            except Unclaimed:
                raise no_header(document, self._needs(columns.NEEDS), _WAY_OUT) from None

    def _holds_documents(self, keys: Set[str]) -> bool:
        return columns.holds_documents(columns.keys_read_as(keys, self._options.columns))

    def _shelf_for(self, heading: str) -> Callable[[str], str] | None:
        read_as = columns.keys_read_as([heading], self._options.columns)
        return self.batch.shelf.put if columns.has(read_as, columns.SECTIONS) else None

    def _needs(self, usually: str) -> str:
        named = ", ".join(self._options.columns.values())
        return f"a date and a text, and all that --columns names ({named})" if named else usually

    def _add_prices(self, table: Table) -> None:
        """The price is the adjusted close. Where a symbol has none at all, the close stands in."""
        file, kept = BarFile(table, self._options), 0
        plain: list[str] = []
        if len(file.symbols) > MAX_SYMBOLS:
            raise BadInput(f"{table.name} has more than {MAX_SYMBOLS:,} symbols.")
        for bars in (part for each in file.symbols for part in file.downloads(each)):
            if not (symbol := market_symbol(bars.written)):
                raise BadInput(f"{file.layout.table.where(bars.rows[0])}: the row needs a ticker.")
            adjusted = file.prices(bars, bars.columns.adjusted)
            closes = adjusted or file.prices(bars, bars.columns.close)
            if not closes:
                continue
            days = tuple(sorted(closes))
            prices = tuple([float(closes[day]) for day in days])
            if not (is_price(min(prices)) and is_price(max(prices))):
                raise BadInput(f"{table.name}: a price of {symbol} is too large or too small.")
            series = PriceSeries(days, prices, tuple(map(file.volumes(bars).get, days)))
            vouched = self._options.adjusted or bars.ticker.root == "VIX"  # An index never splits.
            known = vouched or bool(adjusted and bars.columns.covers_splits)
            if known and not vouched and jumps_in(series):
                refuse_pasted(symbol, table.name, file.prices(bars, bars.columns.close), adjusted)
            self.batch.prices[symbol].append(Download(table.name, series, known))
            if not (adjusted or symbol in plain):
                plain.append(symbol)
            kept += len(days)
        if plain:
            self.batch.warnings.append(
                f"{table.name} has no adjusted close for {some_of(plain)}, so the close is used. "
                "Returns will lack any dividends that it leaves out."
            )
        if "news" not in table.keys:  # The per-symbol layout has rows for days without a price.
            self.batch.warnings += file.left_out(kept)
