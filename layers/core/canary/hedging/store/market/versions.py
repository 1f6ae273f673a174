"""Versions of the market data. Each is an immutable manifest, named by its content hash."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from canary.common.environment import environment
from canary.common.errors import BadInput, NotFound
from canary.common.store.base import (
    Check,
    Data,
    Delete,
    Put,
    Store,
    Write,
    retry_on_conflict,
    version_of,
)
from canary.common.store.documents import get_document, put_document
from canary.hedging.model.market.records import DEFAULT_POOL, KINDS, Holding, Pool, pool_in_force

PREFIX = "market/"
MANIFESTS = "market/versions"

_PARTITION = "market"
_CURRENT = "current"
_PIN = "pin/"


class Manifest(NamedTuple):
    pool: Pool
    symbols: Mapping[str, Data]
    """By symbol, an entry for each of `prices`, `news` and `filings` that it has."""

    def entry(self, symbol: str, kind: str) -> Data:
        return self.symbols.get(symbol, {}).get(kind) or {}

    @property
    def pool_in_force(self) -> Pool:
        return pool_in_force(self.pool, environment.pool_name, environment.pool_symbols)

    def objects(self) -> set[str]:
        entries = [entry for kinds in self.symbols.values() for entry in kinds.values()]
        return {key for e in entries for key in (e["key"], *e.get("months", {}).values())}

    def holdings(self, symbols: Sequence[str] | None = None) -> list[Holding]:
        """Without `symbols`: the pool's, loaded or not, and then the others."""
        pool = self.pool_in_force.symbols
        return [
            Holding(
                symbol=symbol,
                in_pool=symbol in pool,
                first=self.entry(symbol, "prices").get("first"),
                last=self.entry(symbol, "prices").get("last"),
                **{kind: self.entry(symbol, kind).get("rows", 0) for kind in KINDS},
            )
            for symbol in symbols or dict.fromkeys([*pool, *self.symbols])
        ]


def nothing_loaded() -> NotFound:
    return NotFound(
        "No prices are loaded for hedging. Run `canary hedging load PATH`, or `fetch` them.",
        code="no_market_data",
    )


def current_version(store: Store) -> str | None:
    item = store.read(_PARTITION, _CURRENT)
    return item.data["version"] if item else None


def manifest_key(version: str) -> str:
    if not re.fullmatch("[0-9a-f]{64}", version):
        raise BadInput(f"{version[:70]!r} is not a version of the market data.")
    return f"{MANIFESTS}/{version}.json"


def version_in(key: str) -> str:
    return key.removeprefix(f"{MANIFESTS}/").removesuffix(".json")


def read_manifest(store: Store, version: str | None) -> Manifest:
    if version is None:
        return Manifest(DEFAULT_POOL, {})
    content = get_document(store, manifest_key(version))
    return Manifest(Pool(content["pool_name"], tuple(content["pool"])), content["symbols"])


def publish(store: Store, change: Callable[[Manifest], Manifest]) -> tuple[str, Manifest, bool]:
    """Make `change` of the current manifest current. The flag tells whether it differed."""

    def attempt() -> tuple[str, Manifest, bool]:
        item = store.read(_PARTITION, _CURRENT)
        old = read_manifest(store, item.data["version"] if item else None)
        new = change(old)
        if item and new == old:
            return item.data["version"], old, False
        if item:
            # Clean-up spares a young manifest's files, so its readers get a day to finish.
            _write(store, old)
        version = _write(store, new)
        store.commit(Put(_PARTITION, _CURRENT, version_of(item), {"version": version}))
        return version, new, True

    return retry_on_conflict(attempt)


def pinning(store: Store, holder: str) -> tuple[str, list[Write]]:
    """The current version, and the writes that keep it from clean-up.

    They go into the holder's own transaction, so that no pin is ever left without one.
    """
    current = store.read(_PARTITION, _CURRENT)
    if current is None:
        raise nothing_loaded()
    pin = store.read(_PARTITION, _PIN + holder)
    return current.data["version"], [
        Check(_PARTITION, _CURRENT, current.version),
        Put(_PARTITION, _PIN + holder, version_of(pin), current.data),
    ]


def unpinning(store: Store, holder: str) -> list[Write]:
    pin = store.read(_PARTITION, _PIN + holder)
    return [Delete(_PARTITION, pin.key, pin.version)] if pin else []


def versions_in_use(store: Store) -> set[str]:
    """The current version and the pinned ones."""
    return {item.data["version"] for item in store.query(_PARTITION)}


def _write(store: Store, manifest: Manifest) -> str:
    # Sorted, so that the same data has the same version in whatever order it was loaded.
    symbols = {
        name: dict(sorted(kinds.items())) for name, kinds in sorted(manifest.symbols.items())
    }
    content = {"pool_name": manifest.pool.name, "pool": manifest.pool.symbols, "symbols": symbols}
    return version_in(put_document(store, MANIFESTS, content))
