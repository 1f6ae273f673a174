"""Making the index again from the kept originals, when it is lost, damaged or behind them."""

import io
from contextlib import suppress
from datetime import datetime, timedelta

from canary.common.errors import BadInput, LostIndex, Unreadable
from canary.common.record import Record
from canary.common.store import originals
from canary.common.store.base import Delete, Put, Store
from canary.common.store.documents import get_document
from canary.common.store.identity import check_index
from canary.common.store.originals import all_originals, kept_originals
from canary.common.store.sweep import spare_everything
from canary.edge.jobs.imports.statements import keep_uploads
from canary.edge.jobs.imports.uploads import read_uploads
from canary.edge.jobs.upkeep.originals import refold
from canary.edge.store.accounts import PARTITION, read_catalog
from canary.edge.store.snapshots import forget, history, remember
from canary.prices.jobs.imports import keep_prices, price_intake
from canary.prices.store import closes
from canary.prices.store.closes import read_book, repair_prices
from canary.prices.store.originals import get_original

_ONE_COPY = timedelta(minutes=1)
_SYMBOL_LOST = "had its symbol in its name. Give it to `canary prices import` with --symbol."
_FETCH_LOGS = ("pool/prices/", "pool/news/", "pool/filings/")
"""Without the market data, they would keep it from being fetched again."""
_NO_ORIGINALS = (
    # What it is, the folder of its objects, and the partition that leads to them.
    ("earlier reviews", "snapshots", "snapshots"),
    ("protection records", "protection", "edge"),
    ("market data", "market", "market"),
    ("runs", "runs", "runs"),
    ("backtests", "backtests", "backtests"),
)


class Recovered(Record):
    new_index: bool = False
    statements: int = 0
    """That the index did not list."""
    price_series: int = 0
    unread: tuple[str, ...] = ()
    """A sentence for each original that could not be taken in."""
    not_recovered: tuple[str, ...] = ()
    """What only the old index leads to. Its objects stay, and clean-up spares them."""
    damaged: tuple[str, ...] = ()
    """The items of the old index that were left out."""


def from_originals(store: Store, *, now: datetime) -> Recovered:
    """The reviews are built by `publish`, not here."""
    damaged: list[str] = []
    try:
        damaged = store.verify_index().damaged
        check_index(store)
    except LostIndex:
        return _with_new_index(store, damaged, now)
    if damaged:
        return _with_new_index(store, damaged, now)
    refold(store)
    statements, unread = _take_in_statements(store, now)
    return Recovered(statements=statements, unread=tuple(unread))


def _with_new_index(store: Store, damaged: list[str], now: datetime) -> Recovered:
    stale = _FETCH_LOGS if "market/current" in damaged else ()
    with store.new_index(keep=lambda name: not name.startswith(stale)) as kept:
        folders = {key.partition("/")[0] for key in spare_everything(store)}
        unread_prices = _take_in_prices(store)
        _unlist_statements_of_lost_accounts(store)
        statements, unread = _take_in_statements(store, now)
        book = read_book(store)
        _reunite_accounts(store)
    if "edge" in kept:
        refold(store)
    intact = {partition.partition("/")[0] for partition in kept}
    if any(name.startswith("edge/account_") for name in damaged):
        intact.discard("edge")
    return Recovered(
        new_index=True,
        statements=statements,
        price_series=len({each[:2] for each in book.files}) + len(book.fetched),
        unread=(*unread, *unread_prices),
        not_recovered=tuple(
            what
            for what, folder, partition in _NO_ORIGINALS
            if folder in folders and partition not in intact
        ),
        damaged=tuple(damaged),
    )


def _unlist_statements_of_lost_accounts(store: Store) -> None:
    """So that they are taken in again. Without the salt, no account's key can be found."""
    known = set(read_catalog(store).known if store.read("meta", "salt") else ())
    for original in all_originals(store):
        if not known.issuperset(original.accounts):
            store.commit(Delete(originals.PARTITION, original.digest, original.version))


def _reunite_accounts(store: Store) -> None:
    """Gives an account that was made anew what the sound items still say of it.

    Under a new key, it is known by its evidence.
    """
    listed = {key for original in all_originals(store) for key in original.accounts}
    accounts = read_catalog(store).known
    strays = [each for each in accounts.values() if each.evidence and each.key not in listed]
    for account in (each for each in accounts.values() if each.key in listed and not each.snapshot):
        old = next((each for each in strays if each.evidence == account.evidence), account)
        for snapshot in history(store, old) if old is not account else ():
            store.commit(remember(account, snapshot), forget(old, snapshot))
        latest = next(iter(history(store, account)), None)
        store.commit(account.put(snapshot=latest, protection=old.protection, archived=old.archived))
    for stray in strays:
        store.commit(Delete(PARTITION, stray.key, stray.version))


def _take_in_statements(store: Store, now: datetime) -> tuple[int, list[str]]:
    listed = {each.digest for each in all_originals(store)}
    uploads, unread = [], []
    for original in (each for each in kept_originals(store) if each.digest not in listed):
        key = original.object_key
        body = io.BytesIO(store.get(key) or b"")
        try:
            upload, *_ = read_uploads(key, body, original.date_format, original.encoding)
        except BadInput as error:
            unread.append(error.message)
            continue
        if upload.archive.digest == original.digest:
            uploads.append(upload)
        else:
            unread.append(f"{key} is damaged. Import that statement again.")
    if uploads:
        # An account's evidence is written again for each batch that holds a file of its own.
        uploads.sort(key=lambda upload: sorted(upload.reading.accounts))
        keep_uploads(store, uploads, now=now)
    return len(uploads), unread


def _take_in_prices(store: Store) -> list[str]:
    """A manifest knows what no file does: symbols from names, options, removals and mappings."""
    if store.read(closes.PARTITION, closes.KEY):
        return []
    if manifest := _latest_manifest(store):
        store.commit(Put(closes.PARTITION, closes.KEY, 0, {"manifest": manifest}))
        lost = repair_prices(store).lost
        return [f"The kept price file of {symbol} is damaged. Import it again." for symbol in lost]
    files, unread = [], []
    for key, _ in sorted(store.objects("originals/prices/"), key=lambda found: found.written_at):
        if not (content := get_original(store, key)):
            unread.append(f"{key} is damaged. Import that price file again.")
            continue
        try:
            read = price_intake().stream("ANY.csv", io.BytesIO(content))
        except BadInput as error:
            unread.append(error.message.replace("ANY.csv", key))
            continue
        if any(each.symbol_from == "name" for each in read):
            unread.append(f"{key} {_SYMBOL_LOST}")
        else:
            files += read
    if files:
        keep_prices(store, files)
    return unread


def _latest_manifest(store: Store) -> str | None:
    named = (store.get(closes.LATEST) or b"").decode(errors="replace")
    readable = {}
    for key, written_at in store.objects("closes/"):
        with suppress(Unreadable):
            if key.endswith(".json"):
                readable[key] = written_at, get_document(store, key)
    if named in readable:
        return named
    # Format 1 names none, and a copied folder's files have much the same time: take the fullest.
    last = max((at for at, _ in readable.values()), default=datetime.min)
    candidates = [
        (
            len(manifest.get("receipts") or manifest.get("imports") or ()),
            bool(manifest["fetched"]),
            len(manifest["mappings"]),
            at,
            key,
        )
        for key, (at, manifest) in readable.items()
        if last - at <= _ONE_COPY
    ]
    return max(candidates)[-1] if candidates else None
