"""Where a price file keeps its dates, closes and symbols."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from canary.common.files.cells import Unclaimed, heading_key, listed
from canary.common.files.dates import parse_date
from canary.common.files.table import Column, Header, Table, find_header, no_header
from canary.common.files.unpack import Document

_DATES = (
    *("date", "trade date", "trading date", "price date", "close date", "observation date", "day"),
    *("datetime", "timestamp", "time", "session", "datum", "fecha", "data", "as of"),
    *("exchange date", "report date"),
)
_CLOSES = (
    *("close", "close/last", "close price", "closing price", "closing", "last close", "last"),
    *("last price", "px last", "schluss", "schlusskurs", "zuletzt", "cloture", "dernier"),
    *("cierre", "ultimo", "chiusura", "zamkniecie", "slotkoers", "price", "kurs"),
)
_ADJUSTED = ("adj close", "adjusted close", "close adj", "adj close price", "adjusted")
_SYMBOLS = ("symbol", "ticker", "ticker symbol", "stock symbol", "sym", "stock", "code")
_VOLUMES = ("volume", "vol", "volumen")
_OTHER_FIELDS = ("open", "high", "low", "volume", "vol", "value", "amount", "vwap", "bid", "ask")
_DATE_KEYS = frozenset(map(heading_key, _DATES))
_CLOSE_KEYS = frozenset(map(heading_key, _CLOSES + _ADJUSTED))
_FIELD_KEYS = frozenset(map(heading_key, _OTHER_FIELDS + _SYMBOLS))
_UNNAMED = ("", "unnamed0", "index", "indexlevel0")
_CURRENCY = re.compile(r"(?<=.{4})(in)?(usd|eur|gbp|gbx|chf|cad|jpy|hkd|aud)$")
_SYMBOL = re.compile(r"[A-Z0-9^][A-Z0-9. -]{0,11}")
_PANDAS_PAIR = re.compile(r"\('([^']*)', '([^']*)'\)")
_R_PAIR = re.compile(r"(?!ADJ)([A-Z0-9^.-]+)\.(Close|Adjusted)")


class PriceColumns(NamedTuple):
    """Those of one symbol where the header names it, or else of all the file's symbols."""

    symbol: str
    close: Column | None
    adjusted: Column | None = None
    """Adjusted for dividends."""
    volume: Column | None = None
    covers_splits: bool = False
    """Whether `adjusted` is known to be adjusted for splits too."""


class Layout(NamedTuple):
    table: Table
    """Without any further header rows."""
    dates: Column
    prices: list[PriceColumns]
    symbols: Column | None = None
    conids: Column | None = None
    exchanges: Column | None = None


def price_header(document: Document, encoding: str | None = None) -> Header:
    """Raises `Unclaimed` unless the file is a table of daily prices."""
    if not (header := find_header(document, is_header, _has_date, encoding=encoding)):
        raise no_header(document, "a date and a close (such as Date, Close)")
    # A broker's statement has dates and closing prices too.
    if not header.keys.isdisjoint(("header", "clientaccountid", "buysell", "ibcommission")):
        raise Unclaimed(f"{document.name} is a broker's statement. Give it to `canary import`.")
    others = [each for each in header.headings if heading_key(each) not in {*_DATE_KEYS, *_UNNAMED}]
    fields = {_field_and_ticker(each, "")[0] for each in others}
    if not (is_header(header.keys) or fields & _CLOSE_KEYS or _head_symbols(others)):
        raise Unclaimed(f"{document.name} has no close column. {listed(header.headings)}")
    return header


def is_header(keys: Set[str]) -> bool:
    keys = {_CURRENCY.sub("", key) for key in keys}
    # pandas leaves its date column unnamed, or calls it Price above a row of tickers.
    unnamed = keys.intersection(_UNNAMED) and ("close" in keys or "adjclose" in keys)
    return bool(keys & _CLOSE_KEYS and (keys & _DATE_KEYS or unnamed or {"price", "close"} <= keys))


def _has_date(keys: Set[str]) -> bool:
    return bool(keys & {"date", "observationdate", "datetime"})


def layout_of(table: Table) -> Layout:
    table, tickers = _ticker_row(table)
    dates = _dates(table)
    fields: dict[str, dict[str, Column]] = {}
    for at, both in enumerate(zip(table.headings, tickers, strict=True)):
        if at != dates.position:
            field, ticker = _field_and_ticker(*both)
            fields.setdefault(ticker, {}).setdefault(field, Column(table, at))
    found = [_price_columns(ticker, own) for ticker, own in fields.items()]
    found = [columns for columns in found if columns.close or columns.adjusted]
    if by_ticker := [columns for columns in found if columns.symbol]:
        return Layout(table, dates, by_ticker)
    if found:
        for column in filter(None, found[0][1:3]):
            table.find(column.heading)  # Refuses two different columns of that name.
        labels = _SYMBOLS, ("conid", "contract id"), ("listing exchange", "exchange")
        return Layout(table, dates, found, *(table.find(*names) for names in labels))
    wide = [at for at, key in enumerate(table.keys) if at != dates.position and key not in _UNNAMED]
    if not _head_symbols([table.headings[at] for at in wide]):
        table.require("close")
    return Layout(
        table, dates, [PriceColumns(table.headings[at], Column(table, at)) for at in wide]
    )


def _dates(table: Table) -> Column:
    """Where no heading says date, pandas has left it blank, or said Price beside a Close."""
    others = (*_UNNAMED, "price") if "close" in table.keys else _UNNAMED
    unnamed = (Column(table, at) for at, key in enumerate(table.keys) if key in others)
    dated = (
        column for column in unnamed if len(table) and parse_date(column.at([len(table) - 1])[0])
    )
    return table.find(*_DATES) or next(dated, None) or table.require("date")


def _field_and_ticker(text: str, ticker: str) -> tuple[str, str]:
    """pandas and R put the ticker in the heading: `('Close', 'AAPL')`, `AAPL.Close`."""
    if both := _PANDAS_PAIR.fullmatch(text) or _R_PAIR.fullmatch(text):
        field_first = both[1] != both[1].upper()
        text, ticker = both.group(1, 2) if field_first else both.group(2, 1)
    return _CURRENCY.sub("", heading_key(text)), ticker


def _price_columns(ticker: str, fields: Mapping[str, Column]) -> PriceColumns:
    def first(names: Sequence[str]) -> Column | None:
        found = [fields[key] for key in map(heading_key, names) if key in fields]
        return next(filter(any, found), found[0]) if found else None

    close, adjusted = first(_CLOSES), first(_ADJUSTED)
    if "dividends" in fields and not adjusted:  # yfinance, whose default is to adjust the close.
        return PriceColumns(ticker, None, close, first(_VOLUMES), "stocksplits" in fields)
    return PriceColumns(ticker, close, adjusted, first(_VOLUMES), bool(adjusted))


def _ticker_row(table: Table) -> tuple[Table, list[str]]:
    """yfinance writes a row of tickers above or below the header, and then a row that says Date."""
    width = len(table.headings)
    if "price" not in table.keys or not len(table):
        return table, [""] * width
    labels = table.keys.index("price")
    row = list(table.titles[-1]) if table.titles else []
    skipped = 0
    if heading_key(table.row(0)[labels]) == "ticker":
        row, skipped = table.row(0), 1
    if len(row) != width or heading_key(row[labels]) != "ticker":
        return table, [""] * width
    if len(table) > skipped and heading_key(table.row(skipped)[labels]) in _DATE_KEYS:
        skipped += 1
    row[labels] = ""
    headings = [*table.headings[:labels], "Date", *table.headings[labels + 1 :]]
    return replace(table.below(skipped), headings=headings), row


def _head_symbols(headings: Sequence[str]) -> bool:
    """LOW and OPEN are tickers too, so a few such words may stand among many others."""
    fields = sum(heading_key(each) in _FIELD_KEYS and each != "LOW" for each in headings)
    return 2 * fields < len(headings) and all(map(_SYMBOL.fullmatch, headings))
