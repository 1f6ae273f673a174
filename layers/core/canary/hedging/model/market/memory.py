"""Market data held in memory, for files that are served as they are."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cache

from canary.hedging.model.market import records
from canary.hedging.model.market.batch import MarketBatch
from canary.hedging.model.market.records import Days, FilingEntry, NewsEntry


class MemoryMarket:
    """These prices, with a batch's news and filings served as they are."""

    def __init__(self, prices: Callable[[str], records.PriceSeries], batch: MarketBatch) -> None:
        self._batch = batch
        self.prices = cache(prices)
        self.news, self.filings = cache(self._news), cache(self._filings)

    def news_text(self, symbol: str, entry: NewsEntry) -> str | None:
        return self._batch.news[symbol][entry.id].text

    def filing_text(self, symbol: str, entry: FilingEntry, section: records.Section) -> str | None:
        filing = self._batch.filings[symbol][entry[:2]]
        return filing.mda if section == "mda" else filing.risk

    def suspect_days(self, symbol: str) -> Sequence[date]:
        """None: files are checked as they are read."""
        return ()

    def same_day_spans(self, symbol: str) -> Sequence[Days]:
        return [
            span for kind in records.KINDS if (span := self._batch.same_day.get((symbol, kind)))
        ]

    def _news(self, symbol: str) -> Sequence[NewsEntry]:
        items = self._batch.news.get(symbol, {}).values()
        return tuple(map(NewsEntry.of, sorted(items, key=records.news_order)))

    def _filings(self, symbol: str) -> Sequence[FilingEntry]:
        return tuple(sorted(map(FilingEntry.of, self._batch.filings.get(symbol, {}).values())))
