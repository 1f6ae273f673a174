"""Loading market data for hedging. Each change is one new version, seen whole or not at all."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from canary.common.environment import environment
from canary.common.errors import BadInput
from canary.common.store.base import Data, Store
from canary.common.store.sweep import sweep
from canary.hedging.data.files import AS_WRITTEN, read_paths, read_stream
from canary.hedging.data.shelf import Shelf, whole_filing
from canary.hedging.data.symbols import MAX_SYMBOLS
from canary.hedging.data.tables import Spelling, listed
from canary.hedging.model.market.records import (
    Bar,
    Loaded,
    MarketBatch,
    Pool,
    PriceSeries,
    add_news,
    pool_in_force,
)
from canary.hedging.model.runs.result_file import is_price
from canary.hedging.store import runs
from canary.hedging.store.market import fetch_log, files, versions
from canary.hedging.store.market.versions import Manifest

GRACE = timedelta(days=1)

# Vendors round differently. A change of basis, such as a dividend, is larger than this.
_SAME_BASIS = 5e-4


def load_market(
    store: Store, name: str, stream: BinaryIO, *, spelling: Spelling = AS_WRITTEN
) -> Loaded:
    """Keep a parquet, CSV or JSON file of market data. A refused file stores nothing."""
    with TemporaryFile() as file:
        return keep_market(store, read_stream(name, stream, spelling, Shelf(file).put), source=name)


def load_paths(
    store: Store, paths: Sequence[Path], *, spelling: Spelling = AS_WRITTEN, replace: bool = False
) -> Loaded:
    """Keep files, and folders of them, as one version. If one is refused, nothing is stored."""
    source = str(paths[0]) if len(paths) == 1 else "The input"
    with TemporaryFile() as file:
        batch = read_paths(paths, spelling, Shelf(file).put)
        return keep_market(store, batch, replace=replace, source=source)


def keep_market(
    store: Store, batch: MarketBatch, *, replace: bool = False, source: str = "The input"
) -> Loaded:
    """Rows replace stored rows of equal key. With `replace`, all of that symbol and kind."""
    symbols = batch.symbols()
    if not symbols:
        refusal = f"{source} holds no prices, news or filings, so nothing was loaded."
        raise BadInput(" ".join([refusal, *batch.warnings[:1]]))
    warnings: list[str] = []

    def change(old: Manifest) -> Manifest:
        if len({*old.symbols, *symbols}) > MAX_SYMBOLS:
            raise BadInput(f"The store holds up to {MAX_SYMBOLS:,} symbols. Nothing was loaded.")
        merge = _Merge(store, Manifest(old.pool, {}) if replace else old, batch)
        merged = {name: old.symbols.get(name, {}) | merge.entries(name) for name in symbols}
        warnings[:] = merge.warnings()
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
        prices=sum(map(len, batch.prices.values())),
        news=sum(map(len, batch.news.values())),
        filings=sum(map(len, batch.filings.values())),
        symbols=[manifest.holding(symbol, pool) for symbol in symbols],
        warnings=batch.warnings + warnings + _unchecked(batch),
    )


def _unchecked(batch: MarketBatch) -> list[str]:
    """What a load could not check for look-ahead."""
    warnings = {
        "News items and filings with only a date ({:,}) cannot be checked against the close. They "
        "are visible from that date, even if they came out after its close.": batch.untimed,
        "Times without a zone ({:,}) were read as New York's. If they are from further west, add "
        "the zone and load them again with --replace.": batch.zoneless,
    }
    return [text.format(count) for text, count in warnings.items() if count]


def replace_prices(store: Store, prices: Mapping[str, Mapping[date, Bar]]) -> Loaded:
    """Replace each symbol's prices whole, as a vendor adjusts them today.

    Adjusted history changes with every split and dividend, so old and new rows are never joined.
    Ask the vendor from the symbol's first stored date (`market_contents`) to keep its history.
    """
    for symbol, bars in prices.items():
        if not bars or not all(is_price(bar.price) for bar in bars.values()):
            raise BadInput(f"The new prices of {symbol} are empty, or not all above zero.")
    batch = MarketBatch(prices={symbol: dict(bars) for symbol, bars in prices.items()})
    return keep_market(store, batch, replace=True, source="The vendor's reply")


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

    def __init__(self, store: Store, base: Manifest, batch: MarketBatch) -> None:
        self._store = store
        self._base = base
        self._batch = batch
        self._writer = files.FileWriter(store, base.objects())
        self._spliced: list[str] = []
        self._overwritten: list[str] = []

    def entries(self, symbol: str) -> Data:
        entries = {}
        if bars := self._batch.prices.get(symbol):
            key = self._base.entry(symbol, "prices").get("key")
            stored = files.read_series(self._store, key).bars() if key else {}
            if _on_another_basis(stored, bars):
                self._spliced.append(symbol)
            entries["prices"] = self._writer.prices(PriceSeries.of(stored | bars))
        if items := self._batch.news.get(symbol):
            months = self._base.entry(symbol, "news").get("months", {}).values()
            news = {
                i.id: i for key in months for i in files.read_rows(self._store, key, files.NEWS)
            }
            self._overwritten += add_news(news, symbol, items.values())
            entries["news"] = self._writer.news(news.values())
        if filings := self._batch.filings.get(symbol):
            in_order = (whole_filing(filings[key]) for key in sorted(filings))
            entries["filings"] = self._writer.filings(in_order, self._base.entry(symbol, "filings"))
        return entries

    def warnings(self) -> list[str]:
        warnings = []
        if self._spliced:
            warnings.append(
                f"The new prices of {listed(self._spliced)} differ from the stored ones on the "
                "dates that they share, and stored prices remain on other dates. If the two were "
                "adjusted at different times, the join is a false return: load one whole history "
                "with --replace."
            )
        return warnings + self._overwritten


def _on_another_basis(stored: Mapping[date, Bar], new: Mapping[date, Bar]) -> bool:
    """A new basis moves every earlier price, so it shows on the first date that both have."""
    shared = stored.keys() & new.keys()
    if not shared or len(shared) == len(stored):
        return False
    first = min(shared)
    return abs(new[first].price / stored[first].price - 1) > _SAME_BASIS
