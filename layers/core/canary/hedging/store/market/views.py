"""Market views over the store. A file is read when first needed, and then kept in memory."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Any

from canary.common.store.base import Store
from canary.hedging.model.market.records import MAX_POOL, Days, FilingEntry, NewsEntry, PriceSeries
from canary.hedging.model.market.view import MarketView
from canary.hedging.store.market import files, upgrade
from canary.hedging.store.market.versions import Manifest, current_version, read_manifest

CACHE_BYTES = 128 * 2**20
_ROW_BYTES = 200


class FileCache:
    """Parsed files, least recently used out first. A key is a content hash, so none goes stale."""

    def __init__(self, store: Store, capacity: int) -> None:
        self.store = store
        self._capacity = capacity
        self._files: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._used = 0
        self._lock = threading.Lock()

    def read(self, key: str, layout: files.Layout) -> Any:
        with self._lock:
            if key not in self._files:
                content = files.read_file(self.store, key, layout)
                self._files[key] = content, _bytes_of(content)
                self._used += self._files[key][1]
                while self._used > self._capacity and len(self._files) > 1:
                    self._used -= self._files.popitem(last=False)[1][1]
            self._files.move_to_end(key)
            return self._files[key][0]


class StoredMarket:
    """One version of the data."""

    def __init__(self, manifest: Manifest, cache: FileCache) -> None:
        self._entry = manifest.entry
        self._cache = cache
        self.same_day_spans = lru_cache(MAX_POOL)(self._same_day_spans)
        self.suspect_days = lru_cache(MAX_POOL)(self._suspect_days)

    def prices(self, symbol: str) -> PriceSeries:
        return self._file(symbol, files.PRICES) or PriceSeries()

    def news(self, symbol: str) -> Sequence[NewsEntry]:
        listing = self._file(symbol, files.LISTINGS[files.NEWS]) or ()
        return upgrade.delayed(self._entry(symbol, "news"), listing)

    def news_text(self, symbol: str, entry: NewsEntry) -> Any:
        stored = entry.date - upgrade.delay_of(self._entry(symbol, "news"), entry.id)
        return self._document(symbol, entry._replace(date=stored), files.NEWS).text

    def filings(self, symbol: str) -> Sequence[FilingEntry]:
        return self._file(symbol, files.LISTINGS[files.FILINGS]) or ()

    def filing_text(self, symbol: str, entry: FilingEntry, section: str) -> Any:
        return getattr(self._document(symbol, entry, files.FILINGS), section)

    def _suspect_days(self, symbol: str) -> Sequence[date]:
        return upgrade.suspect_days(self._entry(symbol, "prices"), self.prices(symbol))

    def _same_day_spans(self, symbol: str) -> Sequence[Days]:
        spans = (
            upgrade.same_day_span(self._cache.store, symbol, kind, self._entry(symbol, kind))
            for kind in ("news", "filings")
        )
        return list(filter(None, spans))

    def _file(self, symbol: str, layout: files.Layout) -> Any:
        """None if the symbol has nothing of that kind."""
        key = self._entry(symbol, layout.folder).get("key")
        return key and self._cache.read(key, layout)

    def _document(self, symbol: str, entry: NewsEntry | FilingEntry, layout: files.Layout) -> Any:
        key = self._entry(symbol, layout.folder)["months"][files.month_of(entry.date)]
        return next(row for row in self._cache.read(key, layout) if row[:2] == entry[:2])


class MarketReader:
    """Keep one for as long as the process lives: a warm view costs one index read, or none."""

    def __init__(self, store: Store, *, capacity: int = CACHE_BYTES) -> None:
        self._store = store
        self._cache = FileCache(store, capacity)
        self._last: tuple[str | None, MarketView] | None = None

    def view(self, as_of: date | None = None, *, version: str | None = None) -> MarketView:
        """The current version, or a named one. It is empty if nothing was ever loaded."""
        version = version or current_version(self._store)
        last = self._last
        if last is None or last[0] != version:
            manifest = read_manifest(self._store, version)
            data = StoredMarket(manifest, self._cache)
            last = self._last = version, MarketView(data, manifest.pool_in_force)
        return last[1].until(as_of)


def open_market(
    store: Store, *, version: str | None = None, as_of: date | None = None
) -> MarketView:
    """One view, for a job that needs no other."""
    return MarketReader(store).view(as_of, version=version)


def _bytes_of(content: Any) -> int:
    """Roughly what a parsed file takes in memory."""
    if isinstance(content, PriceSeries):
        return _ROW_BYTES * len(content.dates)
    texts = (cell for row in content for cell in row if isinstance(cell, str))
    return _ROW_BYTES * len(content) + sum(text.__sizeof__() for text in texts)
