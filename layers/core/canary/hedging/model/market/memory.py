"""Market data held in memory, for files that are served as they are."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from canary.hedging.model.market.records import (
    KINDS,
    Filing,
    FilingEntry,
    Kind,
    NewsEntry,
    NewsItem,
    PriceSeries,
    Section,
    news_order,
)
from canary.hedging.model.market.spans import Days


class MemoryMarket:
    def __init__(
        self,
        prices: Mapping[str, PriceSeries],
        news: Mapping[str, Iterable[NewsItem]],
        filings: Mapping[str, Iterable[Filing]],
        same_day: Mapping[tuple[str, Kind], Days] | None = None,
    ) -> None:
        self._same_day = same_day or {}
        self._prices = dict(prices)
        self._news = {
            symbol: {
                NewsEntry.of(item): item.text
                for item in sorted(items, key=lambda item: news_order(item.date, item.id))
            }
            for symbol, items in news.items()
        }
        self._filings = {
            symbol: {FilingEntry.of(item): item for item in sorted(items, key=lambda f: f[:2])}
            for symbol, items in filings.items()
        }

    def prices(self, symbol: str) -> PriceSeries:
        return self._prices.get(symbol) or PriceSeries()

    def news(self, symbol: str) -> Sequence[NewsEntry]:
        return tuple(self._news.get(symbol, ()))

    def news_text(self, symbol: str, entry: NewsEntry) -> str | None:
        return self._news[symbol][entry]

    def filings(self, symbol: str) -> Sequence[FilingEntry]:
        return tuple(self._filings.get(symbol, ()))

    def filing_text(self, symbol: str, entry: FilingEntry, section: Section) -> str | None:
        filing = self._filings[symbol][entry]
        return filing.mda if section == "mda" else filing.risk

    def suspect_days(self, symbol: str) -> Sequence[date]:
        """None: files are checked as they are read."""
        return ()

    def same_day_spans(self, symbol: str) -> Sequence[Days]:
        return [span for kind in KINDS if (span := self._same_day.get((symbol, kind)))]
