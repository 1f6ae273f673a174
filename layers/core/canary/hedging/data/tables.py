"""Tables of prices, news and filings for hedging, told apart by their columns."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

from canary.common.errors import BadInput
from canary.common.files.dates import DateOrder, read_times
from canary.common.files.numbers import DecimalMark, read_numbers
from canary.common.files.table import Column, Table, shown
from canary.common.files.text import encoding_note
from canary.hedging.data import columns, documents
from canary.hedging.data.downloads import price_tables
from canary.hedging.data.shelf import Shelve
from canary.hedging.data.stamps import stamps_of
from canary.hedging.data.symbols import symbol_lists_of, symbols_of
from canary.hedging.model.market.batch import MarketBatch
from canary.hedging.model.market.records import Bar, Filing, Kind, NewsItem, PriceSeries
from canary.hedging.model.market.spans import Days
from canary.hedging.model.market.splits import Download
from canary.hedging.model.runs.result_file import is_price
from canary.prices.files import layouts as price_layouts
from canary.prices.files.days import trading_days
from canary.prices.model.tickers import parse_ticker


class OtherTable(BadInput):
    """A readable file whose columns are not those of prices, news or filings."""


class Spelling(NamedTuple):
    """What the user says about a file that does not say it itself."""

    symbol: str | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
    columns: Mapping[str, str] = MappingProxyType({})
    """For news and filings, the heading of each field that has no usual one."""
    adjusted: bool = False


def read_market_table(table: Table, spelling: Spelling, shelve: Shelve, batch: MarketBatch) -> None:
    table = columns.renamed(table, spelling.columns)
    keys = set(table.keys)
    if columns.holds_documents(keys):
        rows = _Rows(table, spelling, batch)
        if columns.has(keys, (*columns.MDA, *columns.RISK)):
            rows.read_filings()
        elif "prices" in keys:
            rows.read_prices(table.find("prices"), None)
            rows.read_documents_in_cells(shelve)
        else:
            rows.read_news()
    else:
        _read_prices(table, spelling, batch)
    if not spelling.encoding:
        batch.warnings += encoding_note(table.name, table.encoding)


def _read_prices(table: Table, spelling: Spelling, batch: MarketBatch) -> None:
    try:
        parts = price_tables(table)
    except BadInput:
        if price_layouts.is_header(set(table.keys)):
            raise
        found = listed([shown(heading) for heading in table.headings])
        raise OtherTable(
            f"{table.name} needs the columns {columns.NEEDS}. It has {found}."
        ) from None
    unadjusted = []
    for part in parts:
        rows = _Rows(part, spelling, batch)
        unadjusted += rows.read_prices(part.find("adj_close"), part.find("close"))
    if unadjusted and not spelling.adjusted:
        batch.warnings.append(
            f"{table.name} has no adjusted close for {listed(unadjusted)}, so the close is used. "
            "Returns will lack any dividends that it leaves out."
        )


def listed(symbols: Sequence[str]) -> str:
    return ", ".join(symbols[:8]) + (f" and {len(symbols) - 8} more" if len(symbols) > 8 else "")


class _Rows:
    def __init__(self, table: Table, spelling: Spelling, batch: MarketBatch) -> None:
        self._table = table
        self._spelling = spelling
        self._batch = batch

    def read_prices(self, adjusted: Column | None, close: Column | None) -> list[str]:
        """Returns the symbols that had no adjusted close at all, and got the close instead."""
        symbols, prices = symbols_of(self._table, self._spelling.symbol), self._prices(adjusted)
        priced = {symbol for symbol, price in zip(symbols, prices, strict=True) if price}
        closes = self._prices(close) if set(symbols) - priced else prices
        volumes = self._volumes()
        bars: dict[str, dict[date, Bar]] = defaultdict(dict)
        for row, symbol, day in self._daily(symbols):
            # A gap in the adjusted closes stays a gap: a close there would be on another basis.
            if price := prices[row] if symbol in priced else closes[row]:
                bars[symbol][day] = Bar(price, volumes[row])
        for symbol, own in bars.items():
            known = self._spelling.adjusted or symbol in priced
            self._batch.prices[symbol].append(
                Download(self._table.name, PriceSeries.of(own), known)
            )
        return sorted(bars.keys() - priced)

    def read_news(self) -> None:
        table, given = self._table, self._spelling.symbol
        symbols = symbol_lists_of(table, given)
        if count := symbols.count([]):
            self._batch.warnings.append(
                f"{table.where(symbols.index([]))} is left out, as it "
                f"{f'is not about {given}' if given else 'names no symbol'} ({count:,} in all)."
            )
        self._keep(symbols, partial(documents.news_in, table))

    def read_filings(self) -> None:
        self._keep(self._one_symbol_each(), partial(documents.filings_in, self._table))

    def read_documents_in_cells(self, shelve: Shelve) -> None:
        read = partial(documents.documents_in_cells, self._table, shelve=shelve)
        self._keep(self._one_symbol_each(), read)

    def _one_symbol_each(self) -> list[list[str]]:
        return [[symbol] for symbol in symbols_of(self._table, self._spelling.symbol)]

    def _keep(
        self,
        symbols: Sequence[Sequence[str]],
        read: Callable[[documents.Keys], Iterable[tuple[int, str, NewsItem | Filing]]],
    ) -> None:
        batch, table = self._batch, self._table
        same_day = columns.is_benchmarks(set(table.keys))
        stamps = stamps_of(table, self._spelling.date_order, same_day=same_day)
        keys = [(row, name, stamps[row].day) for row, names in enumerate(symbols) for name in names]
        news: dict[str, list[NewsItem]] = defaultdict(list)
        for row, symbol, item in read(keys):
            kind: Kind = "filings" if isinstance(item, Filing) else "news"
            if isinstance(item, Filing):
                batch.filings[symbol][item[:2]] = item
            else:
                news[symbol].append(item)
            if same_day and not stamps[row].checked:
                first, last = batch.same_day.get((symbol, kind), (item.date, item.date))
                batch.same_day[symbol, kind] = Days(min(first, item.date), max(last, item.date))
        for symbol, items in news.items():
            batch.warnings += batch.news[symbol].add(symbol, items)
        if not same_day and (count := sum(not stamp.checked for stamp in stamps)):
            batch.warnings.append(
                f"{table.name}: rows without a time and a zone ({count:,}) may have come out "
                "after the close, and are visible from the next day."
            )

    def _daily(self, symbols: Sequence[str]) -> Iterator[tuple[int, str, date]]:
        column = self._table.require(*columns.DATE)
        moments = read_times(column, order=self._spelling.date_order, trading_days=True)
        stamps: dict[str, dict[date, datetime]] = defaultdict(dict)
        for row, (symbol, moment) in enumerate(zip(symbols, moments, strict=True)):
            if moment is None:
                raise BadInput(f"{self._table.where(row)}: the row has no date.")
            if stamps[symbol].setdefault(moment.date(), moment) != moment:
                raise BadInput(
                    f"{self._table.name} holds intraday bars (by the minute or hour), not daily "
                    f"closes: several fall on {moment.date()}. Download daily bars instead."
                )
        days = {symbol: self._days(symbol, own.values()) for symbol, own in stamps.items()}
        for row, (symbol, moment) in enumerate(zip(symbols, filter(None, moments), strict=True)):
            yield row, symbol, days[symbol][moment]

    def _days(self, symbol: str, stamps: Collection[datetime]) -> dict[datetime, date]:
        """A bar dated the evening before would show a decider tomorrow's close."""
        try:
            return trading_days(self._table.name, stamps, parse_ticker(symbol).venue)
        except BadInput as doubt:
            self._batch.warnings.append(f"{doubt.message} The dates are taken as printed.")
            return {stamp: stamp.date() for stamp in stamps}

    def _numbers(self, column: Column | None) -> list[Decimal | None]:
        if column is None:
            return [None] * len(self._table)
        return read_numbers(column, decimal=self._spelling.decimal)

    def _prices(self, column: Column | None) -> list[float | None]:
        prices = [None if number is None else float(number) for number in self._numbers(column)]
        for row, price in enumerate(prices):
            if column and price is not None and not is_price(price):
                problem = "cannot be a price. Correct it, or leave the cell empty."
                raise column.refuse(column.cells[row], problem)
        return prices

    def _volumes(self) -> list[int | None]:
        column = self._table.find("volume")
        volumes = [None if number is None else round(number) for number in self._numbers(column)]
        for row, volume in enumerate(volumes):
            if column and volume and not 0 < volume < 2**63:
                raise column.refuse(column.cells[row], "cannot be a volume.")
        return volumes
