"""Prices, news and filings as the hedging tools see them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Literal, NamedTuple, Protocol, get_args

from canary.common.errors import BadInput
from canary.common.record import Record

MAX_PREVIEW_CHARS = 2000
MAX_POOL = 500

_TICKER = re.compile(r"[A-Z0-9^][A-Z0-9 .:/=&^_-]{0,31}")

Section = Literal["mda", "risk"]
Kind = Literal["prices", "filings", "news"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Pool(NamedTuple):
    """The symbols that a pair may be chosen from."""

    name: str
    symbols: tuple[str, ...]


DEFAULT_POOL = Pool(
    "offline_tech_pool", ("AAPL", "ADBE", "AMZN", "GOOGL", "META", "MSFT", "NVDA", "TSLA")
)


class Days(NamedTuple):
    """Both ends are included."""

    first: date
    last: date


def spanning(days: Iterable[date]) -> Days | None:
    ordered = sorted(days)
    return Days(ordered[0], ordered[-1]) if ordered else None


class Bar(NamedTuple):
    price: float
    volume: int | None = None


class PriceSeries(NamedTuple):
    """One symbol's adjusted closes, oldest first, in columns of equal length."""

    dates: tuple[date, ...] = ()
    prices: tuple[float, ...] = ()
    volumes: tuple[int | None, ...] = ()

    @classmethod
    def of(cls, bars: Mapping[date, Bar]) -> "PriceSeries":
        return cls(*zip(*((day, *bars[day]) for day in sorted(bars)), strict=True))

    def bars(self) -> dict[date, Bar]:
        return dict(zip(self.dates, map(Bar, self.prices, self.volumes), strict=True))


class NewsItem(NamedTuple):
    date: date
    id: str
    text: str | None


class Filing(NamedTuple):
    date: date
    document_type: str
    mda: str | None
    risk: str | None


class NewsEntry(NamedTuple):
    """What a listing knows of a news item without reading it."""

    date: date
    id: str
    chars: int
    preview: str

    @classmethod
    def of(cls, item: NewsItem) -> "NewsEntry":
        text = item.text or ""
        return cls(item.date, item.id, len(text), text[:MAX_PREVIEW_CHARS])


class FilingEntry(NamedTuple):
    """What a listing knows of a filing without reading it."""

    date: date
    document_type: str
    mda_chars: int
    risk_chars: int

    @classmethod
    def of(cls, filing: Filing) -> "FilingEntry":
        return cls(filing.date, filing.document_type, len(filing.mda or ""), len(filing.risk or ""))


class MarketData(Protocol):
    """All that is loaded, the future included. Only a `MarketView` should hold one.

    Listings are oldest first, and empty for an unknown symbol.
    """

    def prices(self, symbol: str) -> PriceSeries: ...

    def news(self, symbol: str) -> Sequence[NewsEntry]: ...

    def news_text(self, symbol: str, entry: NewsEntry) -> str | None: ...

    def filings(self, symbol: str) -> Sequence[FilingEntry]: ...

    def filing_text(self, symbol: str, entry: FilingEntry, section: Section) -> str | None: ...

    def suspect_days(self, symbol: str) -> Sequence[date]: ...

    def same_day_spans(self, symbol: str) -> Sequence[Days]: ...


class Gap(Record):
    first: date
    last: date


class Coverage(Record):
    """One symbol's prices, news or filings."""

    rows: int
    first: date | None
    last: date | None
    gaps: list[Gap]
    incomplete: list[date]
    """The dates of filings that lack a section."""


class Holding(Record):
    """What the store holds for one symbol."""

    symbol: str
    in_pool: bool
    prices: int
    first: date | None
    last: date | None
    news: int
    filings: int
    coverage: dict[Kind, Coverage] | None = None
    """Only `canary hedging pool` works it out."""


class MarketContents(Record):
    version: str | None
    pool_name: str
    pool: list[str]
    symbols: list[Holding]


class Loaded(Record):
    """The rows that were read, and what the store now holds for their symbols."""

    version: str
    changed: bool
    prices: int
    news: int
    filings: int
    symbols: list[Holding]
    warnings: list[str]


def ticker(text: str) -> str | None:
    """The symbol trimmed and in upper case, or None if it cannot be one."""
    symbol = text.strip().upper()
    return symbol if _TICKER.fullmatch(symbol) else None


def pool_symbols(words: Iterable[str], source: str) -> tuple[str, ...]:
    """Tickers given one by one, or with commas between them."""
    symbols = []
    for word in filter(str.strip, ",".join(words).split(",")):
        symbol = ticker(word)
        if symbol is None:
            raise BadInput(f"{source}: {word.strip()[:40]!r} is not a ticker.")
        symbols.append(symbol)
    if not 2 <= len(set(symbols)) <= MAX_POOL:
        raise BadInput(f"{source} needs 2 to {MAX_POOL} different tickers, as in AAPL,MSFT.")
    return tuple(dict.fromkeys(symbols))


def pool_in_force(pool: Pool, name: str | None, listed: str | None) -> Pool:
    """A stored pool, under the values of HEDGING_POOL_NAME and HEDGING_STOCK_POOL."""
    symbols = pool_symbols([listed], "HEDGING_STOCK_POOL") if listed else pool.symbols
    return Pool(name or pool.name, symbols)


def news_order(item: NewsItem | NewsEntry) -> tuple[date, str, str]:
    """By date, then by id with its digits read as numbers: 3 comes before 10."""
    return item.date, re.sub(r"[0-9]+", lambda digits: digits[0].zfill(24), item.id), item.id
