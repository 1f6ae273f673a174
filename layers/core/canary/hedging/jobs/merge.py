"""Laying a batch of market data over one stored version."""

from collections.abc import Iterable, Mapping
from datetime import date
from itertools import starmap

from canary.common.calendars.nyse import DAY
from canary.common.store.base import Data, Store
from canary.hedging.model.market.batch import MarketBatch, News
from canary.hedging.model.market.records import Filing, Kind, NewsItem, news_order, spanning
from canary.hedging.model.market.splits import Download, join
from canary.hedging.store.market import files, upgrade
from canary.hedging.store.market.versions import Manifest


class Merge:
    def __init__(self, store: Store, base: Manifest, batch: MarketBatch) -> None:
        self._store = store
        self._base = base
        self._batch = batch
        self._writer = files.FileWriter(store, base.objects())
        self.warnings: list[str] = []

    def entries(self, symbol: str) -> Data:
        entries = {}
        if downloads := self._batch.prices.get(symbol):
            entries["prices"] = self._prices(symbol, downloads)
        if items := self._batch.news.get(symbol):
            entries["news"] = self._news(symbol, items) | self._same_day(symbol, "news")
        if filings := self._batch.filings.get(symbol):
            entries["filings"] = self._filings(symbol, filings) | self._same_day(symbol, "filings")
        return entries

    def _prices(self, symbol: str, downloads: list[Download]) -> Data:
        if entry := self._base.entry(symbol, "prices"):
            series = files.read_file(self._store, entry["key"], files.PRICES)
            suspect = upgrade.suspect_days(entry, series)
            downloads = [Download("the store", series, suspect=suspect), *downloads]
        joined = join(symbol, downloads, self.warnings)
        return self._writer.prices(joined.series) | {"suspect": list(map(str, joined.suspect))}

    def _news(self, symbol: str, items: News) -> Data:
        """Only the months near the new items are read. Elsewhere, only an id can clash."""
        entry = self._base.entry(symbol, "news")
        near = {files.month_of(i.date + n * DAY) for i in items.values() for n in (-1, 0, 1)}
        if "same_day" in entry:
            months, kept, clashing = near, entry, files.days_of_news(self._store, entry, items)
        else:  # None yet, or an earlier release's, which is written anew.
            months, kept, clashing = entry.get("months", ()), {}, {}
        stored = [i for m in months for i in files.read_month(self._store, entry, m, files.NEWS)]
        far = {news_id: day for news_id, day in clashing.items() if files.month_of(day) not in near}
        taken = (NewsItem(day, news_id, None) for news_id, day in far.items())
        news = News([*upgrade.delayed(entry, stored), *taken])
        self.warnings += news.add(symbol, items.values())
        rows = sorted((news[i] for i in news.keys() - far), key=news_order)
        changed: dict[str, list[NewsItem]] = {month: [] for month in near}
        changed |= {month: list(own) for month, own in files.by_month(rows)}
        return self._writer.documents(files.NEWS, changed.items(), kept)

    def _filings(self, symbol: str, filings: Mapping[tuple[date, str], Filing]) -> Data:
        """A month at a time, since all of them may not fit in memory."""
        entry, shelf = self._base.entry(symbol, "filings"), self._batch.shelf

        def laid_over(month: str, new: Iterable[Filing]) -> tuple[str, list[Filing]]:
            rows = {f[:2]: f for f in files.read_month(self._store, entry, month, files.FILINGS)}
            for day, form, *sections in new:
                rows[day, form] = Filing(day, form, *(s and shelf.get(s) for s in sections))
            return month, [rows[key] for key in sorted(rows)]

        months = files.by_month(filings[key] for key in sorted(filings))
        return self._writer.documents(files.FILINGS, starmap(laid_over, months), entry)

    def _same_day(self, symbol: str, kind: Kind) -> Data:
        stored = upgrade.same_day_span(self._store, symbol, kind, self._base.entry(symbol, kind))
        span = spanning([*(stored or ()), *self._batch.same_day.get((symbol, kind), ())])
        return {"same_day": list(map(str, span or ()))}
