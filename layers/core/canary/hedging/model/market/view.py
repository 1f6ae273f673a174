"""The market as it was known on a day. Tools and deciders see data through nothing else."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import lru_cache, partial
from operator import itemgetter
from typing import NamedTuple, TypeVar

from canary.common.errors import BadInput
from canary.hedging.model.market.records import (
    DEFAULT_POOL,
    FilingEntry,
    MarketData,
    NewsEntry,
    NewsItem,
    Pool,
    PriceSeries,
    Section,
)
from canary.hedging.model.runs.run import Pair

_MAX_ALIGNMENTS = 512
_DATE = itemgetter(0)

_Entry = TypeVar("_Entry", NewsEntry, FilingEntry)


class History(NamedTuple):
    """Prices on the dates that several symbols share, oldest first."""

    dates: tuple[date, ...]
    columns: tuple[tuple[float, ...], ...]
    """One for each symbol, in the order asked for."""


class MarketView:
    """Every answer stops at `as_of`, and a view can be narrowed but never widened.

    Any loaded symbol can be read, such as SPY. Keeping to the pool is the tools' rule.
    """

    __slots__ = ("_aligned", "_by_date", "_data", "_end", "_pool")

    def __init__(
        self, data: MarketData, pool: Pool = DEFAULT_POOL, as_of: date | None = None
    ) -> None:
        self._data, self._pool, self._end = data, pool, as_of or date.max
        # Whole histories, aligned once and shared by all the views cut from this one.
        self._aligned = lru_cache(_MAX_ALIGNMENTS)(partial(_align, data))
        self._by_date = lru_cache(_MAX_ALIGNMENTS)(partial(_by_date, self._aligned))

    @property
    def as_of(self) -> date | None:
        return None if self._end == date.max else self._end

    @property
    def pool(self) -> tuple[str, ...]:
        return self._pool.symbols

    @property
    def pool_name(self) -> str:
        return self._pool.name

    def until(self, day: date | None) -> "MarketView":
        """The view as of `day`, or this one if it ends sooner. Nothing is copied."""
        return self if day is None or day >= self._end else self._cut(self._pool, day)

    def among(self, symbols: Iterable[str]) -> "MarketView":
        """The view with a smaller pool."""
        members = tuple(dict.fromkeys(map(self.member, symbols)))
        return self._cut(Pool(self._pool.name, members), self._end)

    def member(self, text: str) -> str:
        """The pool's symbol that `text` names."""
        symbol = text.strip().upper()
        if symbol not in self.pool:
            raise BadInput(
                f"{symbol[:40]!r} is not in the pool: {', '.join(self.pool)}.", code="not_in_pool"
            )
        return symbol

    def pair(self, left: str, right: str) -> Pair:
        pair = Pair(self.member(left), self.member(right))
        if pair.left == pair.right:
            raise BadInput(f"left and right are both {pair.left}. A pair's legs must differ.")
        return pair

    def prices(self, symbol: str, start: date = date.min, end: date = date.max) -> PriceSeries:
        dates, prices, volumes = self._data.prices(symbol)
        rows = self._rows(dates, start, end, None)
        return PriceSeries(dates[rows], prices[rows], volumes[rows])

    def last_date(self, symbol: str) -> date | None:
        dates = self._data.prices(symbol).dates
        known = bisect_right(dates, self._end)
        return dates[known - 1] if known else None

    def loaded(self) -> list[str]:
        """The pool's symbols that have any price."""
        return [symbol for symbol in self.pool if self.last_date(symbol)]

    def pair_prices(self, pair: Pair, day: date) -> tuple[float, float] | None:
        """Both legs' prices on that day, or None unless both have one."""
        return self._by_date(pair).get(day) if day <= self._end else None

    def history(
        self,
        symbols: Sequence[str],
        start: date = date.min,
        end: date = date.max,
        *,
        last: int | None = None,
    ) -> History:
        """The dates on which every symbol has a price; with `last`, only that many of the newest.

        `dates, (left, right) = view.history(pair, last=60)`
        """
        dates, columns = self._aligned(tuple(symbols))
        rows = self._rows(dates, start, end, last)
        return History(dates[rows], tuple([column[rows] for column in columns]))

    def news(
        self, symbol: str, start: date = date.min, end: date = date.max
    ) -> Sequence[NewsEntry]:
        return self._entries(self._data.news(symbol), start, end)

    def news_item(self, symbol: str, news_id: str) -> NewsItem | None:
        for entry in reversed(self.news(symbol)):
            if entry.id == news_id:
                return NewsItem(entry.date, entry.id, self._data.news_text(symbol, entry))
        return None

    def filings(
        self, symbol: str, start: date = date.min, end: date = date.max
    ) -> Sequence[FilingEntry]:
        return self._entries(self._data.filings(symbol), start, end)

    def filing_text(
        self, symbol: str, day: date, document_type: str, section: Section
    ) -> str | None:
        """None if there is no such filing, and empty if it lacks the section."""
        for entry in self.filings(symbol, day, day):
            if entry.document_type == document_type:
                return self._data.filing_text(symbol, entry, section) or ""
        return None

    def sees_same_day(self, symbols: Iterable[str], start: date, end: date) -> bool:
        """Whether a decision on these days could read news or filings under the benchmark's rule.

        Those are visible on their own date, though they may have come out after its close.
        """
        spans = (span for symbol in symbols for span in self._data.same_day_spans(symbol))
        return any(max(start, first) <= min(end, self._end, last) for first, last in spans)

    def suspect_days(self, symbol: str, start: date, end: date) -> list[date]:
        """The days after `start` with a jump that may be a split: see `refuse_split_jumps`."""
        days = self._data.suspect_days(symbol)
        return [day for day in days if start < day <= min(end, self._end)]

    def _cut(self, pool: Pool, end: date) -> "MarketView":
        view = MarketView.__new__(MarketView)
        view._data, view._aligned, view._by_date = self._data, self._aligned, self._by_date
        view._pool, view._end = pool, end
        return view

    def _rows(self, dates: Sequence[date], start: date, end: date, last: int | None) -> slice:
        stop = bisect_right(dates, min(end, self._end))
        first = 0 if start is date.min else bisect_left(dates, start)
        return slice(first if last is None else max(first, stop - last), stop)

    def _entries(self, entries: Sequence[_Entry], start: date, end: date) -> Sequence[_Entry]:
        stop = bisect_right(entries, min(end, self._end), key=_DATE)
        return entries[bisect_left(entries, start, key=_DATE) : stop]


def _align(data: MarketData, symbols: tuple[str, ...]) -> History:
    if not (series := list(map(data.prices, symbols))):
        return History((), ())
    first, *others = series
    if all(other.dates == first.dates for other in others):
        return History(first.dates, tuple(each.prices for each in series))
    dates = tuple(sorted(set(first.dates).intersection(*(other.dates for other in others))))
    by_date = (dict(zip(each.dates, each.prices, strict=True)) for each in series)
    return History(dates, tuple(tuple(map(prices.__getitem__, dates)) for prices in by_date))


def _by_date(aligned: Callable[[Pair], History], pair: Pair) -> dict[date, tuple[float, float]]:
    dates, (lefts, rights) = aligned(pair)
    return dict(zip(dates, zip(lefts, rights, strict=True), strict=True))
