"""Loading market data for hedging. Each change is one new version, seen whole or not at all."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from canary.common.errors import BadInput
from canary.common.files.intake import NO_OPTIONS, FileOptions
from canary.common.store.base import Store
from canary.common.store.sweep import sweep
from canary.hedging.data.files import read_paths, read_stream
from canary.hedging.data.symbols import MAX_SYMBOLS
from canary.hedging.jobs.merge import Merge
from canary.hedging.model.market.batch import MarketBatch
from canary.hedging.model.market.records import Loaded, Pool
from canary.hedging.store import runs
from canary.hedging.store.market import fetch_log, versions
from canary.hedging.store.market.versions import Manifest

GRACE = timedelta(days=1)


def load_market(
    store: Store, name: str, stream: BinaryIO, options: FileOptions = NO_OPTIONS
) -> Loaded:
    """Keep one file of market data, or an archive of them. A refused file stores nothing."""
    with TemporaryFile() as spill:
        return keep_market(store, read_stream(name, stream, options, spill))


def load_paths(
    store: Store, paths: Sequence[Path], options: FileOptions = NO_OPTIONS, *, replace: bool = False
) -> Loaded:
    """Keep files, and folders of them, as one version. If one is refused, nothing is stored."""
    with TemporaryFile() as spill:
        return keep_market(store, read_paths(paths, options, spill), replace=replace)


def keep_market(store: Store, batch: MarketBatch, *, replace: bool = False) -> Loaded:
    """Rows replace stored rows of equal key. With `replace`, all of that symbol and kind."""
    symbols = batch.symbols()
    if not symbols:
        refusal = "The input holds no prices, news or filings, so nothing was loaded."
        raise BadInput(" ".join([refusal, *batch.warnings[:1]]))
    warnings: list[str] = []

    def change(old: Manifest) -> Manifest:
        if len({*old.symbols, *symbols}) > MAX_SYMBOLS:
            raise BadInput(f"The store holds up to {MAX_SYMBOLS:,} symbols. Nothing was loaded.")
        merge = Merge(store, Manifest(old.pool, {}) if replace else old, batch)
        merged = {name: old.symbols.get(name, {}) | merge.entries(name) for name in symbols}
        warnings[:] = merge.warnings
        return Manifest(old.pool, {**old.symbols, **merged})

    version, manifest, changed = versions.publish(store, change)
    if replace:
        for symbol in batch.news:
            fetch_log.forget_progress(store, "news", symbol)
        for symbol in batch.filings:
            fetch_log.forget_progress(store, "filings", symbol)
    return Loaded(
        version=version,
        changed=changed,
        prices=sum(len(one.series.dates) for each in batch.prices.values() for one in each),
        news=sum(map(len, batch.news.values())),
        filings=sum(map(len, batch.filings.values())),
        symbols=manifest.holdings(symbols),
        warnings=batch.warnings + warnings,
    )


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
        needed.add(versions.manifest_key(version))
        needed |= versions.read_manifest(store, version).objects()
    unused = sorted(old - needed)
    return sweep(store, unused, before=now - GRACE, index_moved=lambda: _pointed_to(store) != index)


def _pointed_to(store: Store) -> tuple[set[str], set[str]]:
    """The runs' documents, and the versions of the data."""
    return runs.StoredRuns(store).documents(), versions.versions_in_use(store)
