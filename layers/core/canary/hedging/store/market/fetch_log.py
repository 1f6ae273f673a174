"""What is fetched for the pool, and what each source has been asked already."""

from datetime import date

from canary.common.store.base import Data, Store, update
from canary.hedging.model.market.records import Kind

_PARTITION = "pool"
_STARTS = "starts"
_EDGAR = "edgar"


def kept_up(store: Store) -> dict[str, date]:
    """The kinds that the refresh keeps up, each with the day on which its history starts."""
    return {kind: date.fromisoformat(day) for kind, day in _read(store, _STARTS).items()}


def keep_up(store: Store, kind: Kind, start: date) -> None:
    update(store, _PARTITION, _STARTS, lambda old: (old or {}) | {kind: start.isoformat()})


def stop_keeping_up(store: Store, kind: Kind) -> None:
    update(
        store, _PARTITION, _STARTS, lambda old: {k: old[k] for k in old if k != kind} if old else {}
    )


def read_contact(store: Store) -> str | None:
    return _read(store, _EDGAR).get("contact")


def write_contact(store: Store, contact: str) -> None:
    update(store, _PARTITION, _EDGAR, lambda _: {"contact": contact})


def read_progress(store: Store, kind: Kind, symbol: str) -> Data:
    return _read(store, f"{kind}/{symbol}")


def write_progress(store: Store, kind: Kind, symbol: str, progress: Data) -> None:
    """Call it after the data is kept: a crash between the two then only repeats a request."""
    update(store, _PARTITION, f"{kind}/{symbol}", lambda _: progress)


def forget_progress(store: Store, kind: Kind, symbol: str) -> None:
    """A company's earlier numbers at the SEC are the user's word, and stay."""
    if held := read_progress(store, kind, symbol):
        write_progress(store, kind, symbol, {"earlier": held.get("earlier", [])})


def _read(store: Store, key: str) -> Data:
    item = store.read(_PARTITION, key)
    return item.data if item else {}
