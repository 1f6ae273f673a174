"""The one reader of daily bars: for the review's closes, and for hedging's prices."""

import unicodedata
from array import array
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cache, partial
from itertools import groupby, pairwise, repeat
from typing import Literal

from canary.common.errors import BadInput
from canary.common.figures import counted
from canary.common.files.cells import shown
from canary.common.files.dates import read_times
from canary.common.files.intake import FileOptions
from canary.common.files.numbers import bare, decimal_mark, is_missing, read_numbers
from canary.common.files.table import Column, Table
from canary.prices.files.days import could_be_midnight, trading_days
from canary.prices.files.layouts import PriceColumns, layout_of
from canary.prices.files.names import symbol_in_name
from canary.prices.model.basis import differs
from canary.prices.model.tickers import Ticker, is_symbol, parse_ticker
from canary.prices.model.venues import venue_named

SymbolFrom = Literal["column", "flag", "name"]


@dataclass(frozen=True)
class Bars:
    """Where a file has one symbol's bars. `BarFile` reads them when they are asked for."""

    written: str
    """The symbol as the file or the user writes it. Empty when there is only a conid."""
    ticker: Ticker
    conid: str
    columns: PriceColumns
    rows: Sequence[int]


class BarFile:
    def __init__(self, table: Table, options: FileOptions, unnamed: str | None = None) -> None:
        """`unnamed` stands in for the symbol in the file's name."""
        self.layout = layout = layout_of(table)
        self._where = layout.table.where
        self._mark = cache(partial(decimal_mark, asked=options.decimal))
        self._moments = read_times(layout.dates, order=options.date_order, trading_days=True)
        self._printed = {cell: moment.date() for cell, moment in self._moments.items()}
        self._has_late_stamps = any(map(could_be_midnight, self._moments.values()))
        found = [bars for columns in layout.prices for bars in self._by_symbol(columns)]
        if len({(bars.ticker, bars.conid) for bars in found}) < len(found):
            raise BadInput(f"{table.name} has two columns of closes for one symbol. Remove one.")
        self.symbol_from: SymbolFrom = "column"
        self.symbols = self._named(found, options.symbol, unnamed or symbol_in_name(table.name))
        self._left_out = len(layout.prices) * len(layout.table) - sum(len(b.rows) for b in found)

    def downloads(self, bars: Bars) -> list[Bars]:
        """The symbol's bars under each header, since each may be adjusted up to another day."""
        lines, repeats = self.layout.table.lines, self.layout.table.repeats
        if not repeats:
            return [bars]
        runs = groupby(sorted(bars.rows), key=lambda row: bisect(repeats, lines[row]))
        return [replace(bars, rows=list(rows)) for _, rows in runs]

    def prices(self, bars: Bars, column: Column | None) -> dict[date, Decimal]:
        """By trading day, without the rows that have no price above zero."""
        daily: dict[date, Decimal] = {}
        for row, day, price in self._values(bars, column):
            if price > 0:
                if day is None:
                    raise BadInput(f"{self._where(row)}: the row has a close but no date.")
                if daily.setdefault(day, price) != price and differs(daily[day], price):
                    raise self._two_closes(bars, day, row)
        _refuse_longer_bars(self.layout.table.name, sorted(daily))
        return daily

    def volumes(self, bars: Bars) -> dict[date | None, int]:
        values = self._values(bars, bars.columns.volume)
        return {day: round(volume) for _, day, volume in values if 0 <= volume < 2**63 - 1}

    def left_out(self, kept: int) -> list[str]:
        """What an import that has kept so many closes says of the other rows."""
        count = self._left_out + sum(len(bars.rows) for bars in self.symbols) - kept
        rows = counted(count, "row")
        return [f"{self.layout.table.name}: left out {rows} without a close above 0."] * (count > 0)

    def _values(
        self, bars: Bars, column: Column | None
    ) -> Iterator[tuple[int, date | None, Decimal]]:
        if column:
            numbers = read_numbers(column, column.at(bars.rows), self._mark(column))
            for row, day, number in zip(bars.rows, self._days(bars), numbers, strict=True):
                if number is not None:
                    yield row, day, number

    def _days(self, bars: Bars) -> list[date | None]:
        cells = self.layout.dates.at(bars.rows)
        if not self._has_late_stamps:
            return list(map(self._printed.get, cells))
        stamps = list(map(self._moments.get, cells))
        days = trading_days(self.layout.table.name, filter(None, stamps), bars.ticker.venue)
        return [stamp and days[stamp] for stamp in stamps]

    def _by_symbol(self, columns: PriceColumns) -> list[Bars]:
        layout = self.layout
        labels = (each or repeat("") for each in (layout.symbols, layout.conids, layout.exchanges))
        prices = (each or repeat("") for each in (columns.close, columns.adjusted))
        as_written: dict[tuple[str, ...], array[int]] = defaultdict(partial(array, "I"))
        cells = zip(range(len(layout.table)), zip(*labels, strict=False), *prices, strict=False)
        for row, label, close, adjusted in cells:
            if not (is_missing(close) and is_missing(adjusted)):
                as_written[label].append(row)
        found: dict[tuple[Ticker, str], Bars] = {}
        for (symbol, conid, exchange), rows in as_written.items():
            bars = self._bars(columns, rows, columns.symbol or symbol, conid, exchange)
            if held := found.get((bars.ticker, bars.conid)):
                bars = replace(held, rows=[*held.rows, *rows])
            found[bars.ticker, bars.conid] = bars
        if len(found) > 1 and (nameless := found.get((Ticker(""), ""))):
            raise BadInput(f"{self._where(nameless.rows[0])}: the row has a close but no symbol.")
        return list(found.values())

    def _bars(
        self, columns: PriceColumns, rows: Sequence[int], symbol: str, conid: str, exchange: str
    ) -> Bars:
        symbol, conid = unicodedata.normalize("NFKC", bare(symbol)), bare(conid).removesuffix(".0")
        if conid and not (conid.isascii() and conid.isdigit() and len(conid) < 20):
            problem = f"{shown(conid)} is not a conid, which is a whole number."
            raise BadInput(f"{self._where(rows[0])}: {problem}")
        if symbol and not is_symbol(symbol):
            raise BadInput(f"{self._where(rows[0])}: {shown(symbol)} is not a symbol.")
        root, venue = parse_ticker(symbol)
        ticker = Ticker(root, venue or (venue_named(exchange) if symbol else None))
        return Bars(symbol, ticker, conid, columns, rows)

    def _named(self, found: list[Bars], flag: str | None, unnamed: str | None) -> list[Bars]:
        """The flag names a file of one symbol, and picks one from a file of several."""
        name = self.layout.table.name
        if flag is not None and not is_symbol(flag := flag.strip()):
            raise BadInput(f"--symbol {shown(flag)} is not a symbol.")
        if flag and len(found) > 1:
            symbol = str(parse_ticker(flag))
            if chosen := [
                bars
                for bars in found
                if symbol in (str(bars.ticker), str(bars.ticker).removesuffix(".US"), bars.conid)
            ]:
                return chosen
            raise BadInput(
                f"{name} holds {len(found)} symbols, but not {symbol}. Leave out --symbol."
            )
        if not found or (not flag and (found[0].written or found[0].conid)):
            return found
        if not (written := flag or unnamed):
            raise BadInput(
                f"{name} has no symbol column, and its name does not show one symbol. "
                "Give --symbol, or name the file like AAPL.csv."
            )
        self.symbol_from = "flag" if flag else "name"
        return [replace(found[0], written=written, ticker=parse_ticker(written))]

    def _two_closes(self, bars: Bars, day: date, row: int) -> BadInput:
        table = self.layout.table
        rows = [at for at, other in zip(bars.rows, self._days(bars), strict=True) if other == day]
        clocks = clock.at(rows) if (clock := table.find("time")) else ()
        if len(set(map(self._moments.get, self.layout.dates.at(rows)))) > 1 or len(set(clocks)) > 1:
            return BadInput(
                f"{table.name} holds intraday bars (by the minute or hour), not daily closes: "
                f"{len(rows)} rows fall on {day}. Download daily bars instead."
            )
        return BadInput(
            f"{table.where(row)}: {day} has another close on "
            f"{table.where(rows[0]).rpartition(', ')[2]}. Remove one of the two, or add a symbol "
            "column if they are different shares."
        )


def _refuse_longer_bars(name: str, days: list[date]) -> None:
    """A weekly bar is dated Monday and holds Friday's close."""
    # The last bar is often the unfinished one, dated on the day of the download.
    steps = sorted((two - one).days for one, two in pairwise(days[:-1]))
    usual = steps[len(steps) // 10 : len(steps) - len(steps) // 5]  # A halt leaves a gap.
    for bars, shortest, longest in (("weekly", 5, 9), ("monthly", 26, 35), ("quarterly", 85, 96)):
        if len(days) >= 8 and shortest <= usual[0] and usual[-1] <= longest:
            raise BadInput(
                f"{name} holds {bars} bars, not daily closes. Download daily bars instead."
            )
