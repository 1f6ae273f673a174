"""Loading market data for hedging. Each change is one new version, seen whole or not at all."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from canary.common.environment import environment
from canary.common.errors import BadInput
from canary.common.files.intake import NO_OPTIONS, FileOptions
from canary.common.store.base import Data, Store
from canary.common.store.sweep import sweep
from canary.hedging.data.files import read_paths, read_stream
from canary.hedging.data.shelf import IN_MEMORY, Shelf
from canary.hedging.data.symbols import MAX_SYMBOLS
from canary.hedging.model.market.batch import MarketBatch, News
from canary.hedging.model.market.records import (
    Bar,
    Filing,
    Kind,
    Loaded,
    Pool,
    PriceSeries,
    pool_in_force,
)
from canary.hedging.model.market.spans import spanning
from canary.hedging.model.market.splits import Download, join
from canary.hedging.model.runs.result_file import is_price
from canary.hedging.store import runs
from canary.hedging.store.market import fetch_log, files, upgrade, versions
from canary.hedging.store.market.versions import Manifest

GRACE = timedelta(days=1)


def load_market(
    store: Store, name: str, stream: BinaryIO, options: FileOptions = NO_OPTIONS
) -> Loaded:
    """Keep one file of market data, or an archive of them. A refused file stores nothing."""
    with TemporaryFile() as file:
        shelf = Shelf(file)
        return keep_market(store, read_stream(name, stream, options, shelf), shelf)


def load_paths(
    store: Store, paths: Sequence[Path], options: FileOptions = NO_OPTIONS, *, replace: bool = False
) -> Loaded:
    """Keep files, and folders of them, as one version. If one is refused, nothing is stored."""
    with TemporaryFile() as file:
        shelf = Shelf(file)
        return keep_market(store, read_paths(paths, options, shelf), shelf, replace=replace)


def keep_market(
    store: Store, batch: MarketBatch, shelf: Shelf = IN_MEMORY, *, replace: bool = False
) -> Loaded:
    """Rows replace stored rows of equal key. With `replace`, all of that symbol and kind."""
    symbols = batch.symbols()
    if not symbols:
        refusal = "The input holds no prices, news or filings, so nothing was loaded."
        raise BadInput(" ".join([refusal, *batch.warnings[:1]]))
    warnings: list[str] = []

    def change(old: Manifest) -> Manifest:
        if len({*old.symbols, *symbols}) > MAX_SYMBOLS:
            raise BadInput(f"The store holds up to {MAX_SYMBOLS:,} symbols. Nothing was loaded.")
        merge = _Merge(store, Manifest(old.pool, {}) if replace else old, batch, shelf)
        merged = {name: old.symbols.get(name, {}) | merge.entries(name) for name in symbols}
        warnings[:] = merge.warnings
        return Manifest(old.pool, {**old.symbols, **merged})

    version, manifest, changed = versions.publish(store, change)
    if replace:
        for symbol in batch.news:
            fetch_log.forget_progress(store, "news", symbol)
        for symbol in batch.filings:
            fetch_log.forget_progress(store, "filings", symbol)
    pool = pool_in_force(manifest.pool, environment.pool_name, environment.pool_symbols)
    return Loaded(
        version=version,
        changed=changed,
        prices=sum(len(one.series.dates) for each in batch.prices.values() for one in each),
        news=sum(map(len, batch.news.values())),
        filings=sum(map(len, batch.filings.values())),
        symbols=[manifest.holding(symbol, pool) for symbol in symbols],
        warnings=batch.warnings + warnings,
    )


def replace_prices(
    store: Store,
    prices: Mapping[str, Mapping[date, Bar]],
    suspect: Mapping[str, Sequence[date]] | None = None,
) -> Loaded:
    """Replace each symbol's prices whole, as a vendor adjusts them today.

    `suspect` has the unchecked jumps among any stored days that are kept along with the vendor's.
    """
    batch = MarketBatch()
    for symbol, bars in prices.items():
        if not bars or not all(is_price(bar.price) for bar in bars.values()):
            raise BadInput(f"The new prices of {symbol} are empty, or not all above zero.")
        unchecked = (suspect or {}).get(symbol, ())
        batch.prices[symbol].append(Download(symbol, PriceSeries.of(bars), suspect=unchecked))
    return keep_market(store, batch, replace=True)


def set_pool(store: Store, symbols: tuple[str, ...] | None, name: str | None = None) -> None:
    def change(old: Manifest) -> Manifest:
        return old._replace(pool=Pool(name or old.pool.name, symbols or old.pool.symbols))

    versions.publish(store, change)


def clean_up_market(store: Store, *, now: datetime) -> int:
    """Remove the market files and run documents that nothing needs, and count them.

    Spared: the current version, pinned ones, those current within a day, and any young object.
    """
    listing = [*store.objects(versions.PREFIX), *store.objects(f"{runs.FOLDER}/")]
    old = {key for key, written_at in listing if now - written_at > GRACE}
    if not old:
        return 0
    # Read after the listing, and pointers before manifests, so that a racing load is seen.
    index = _pointed_to(store)
    needed, in_use = map(set, index)
    for key, written_at in store.objects(f"{versions.MANIFESTS}/"):
        if now - written_at <= GRACE and key.endswith(".json"):
            in_use.add(versions.version_in(key))
    for version in in_use:
        needed |= {
            versions.manifest_key(version),
            *versions.read_manifest(store, version).objects(),
        }
    unused = sorted(old - needed)
    return sweep(store, unused, before=now - GRACE, index_moved=lambda: _pointed_to(store) != index)


def _pointed_to(store: Store) -> tuple[set[str], set[str]]:
    """The runs' documents, and the versions of the data."""
    return runs.StoredRuns(store).documents(), versions.versions_in_use(store)


class _Merge:
    """A batch laid over one version of the data."""

    def __init__(self, store: Store, base: Manifest, batch: MarketBatch, shelf: Shelf) -> None:
        self._shelf = shelf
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
            in_order = (self._from_shelf(filings[key]) for key in sorted(filings))
            written = self._writer.filings(in_order, self._base.entry(symbol, "filings"))
            entries["filings"] = written | self._same_day(symbol, "filings")
        return entries

    def _from_shelf(self, filing: Filing) -> Filing:
        mda, risk = (text and self._shelf.get(text) for text in (filing.mda, filing.risk))
        return filing._replace(mda=mda, risk=risk)

    def _prices(self, symbol: str, downloads: list[Download]) -> Data:
        if entry := self._base.entry(symbol, "prices"):
            series = files.read_series(self._store, entry["key"])
            suspect = upgrade.suspect_days(entry, series)
            downloads = [Download("the store", series, suspect=suspect), *downloads]
        joined = join(symbol, downloads, self.warnings)
        return self._writer.prices(joined.series) | {"suspect": list(map(str, joined.suspect))}

    def _news(self, symbol: str, items: News) -> Data:
        entry = self._base.entry(symbol, "news")
        keys = entry.get("months", {}).values()
        stored = [item for key in keys for item in files.read_rows(self._store, key, files.NEWS)]
        news = News(upgrade.delayed(entry, stored))
        self.warnings += news.add(symbol, items.values())
        return self._writer.news(news.values())

    def _same_day(self, symbol: str, kind: Kind) -> Data:
        stored = upgrade.same_day_span(self._store, symbol, kind, self._base.entry(symbol, kind))
        span = spanning([*(stored or ()), *self._batch.same_day.get((symbol, kind), ())])
        return {"same_day": list(map(str, span or ()))}
