"""Thinning old snapshots, and removing derived objects that nothing points to any more."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import partial

from canary.common.store.base import MAX_WRITES, Conflict, Store
from canary.common.store.sweep import sweep
from canary.edge.store import evidence, snapshots
from canary.edge.store.accounts import Account, Catalog, Snapshot, read_catalog, with_catalog
from canary.prices.store.closes import objects_of

EVERY_SNAPSHOT_FOR = timedelta(days=90)
"""Beyond this, the last snapshot of each month is kept."""
EVERY_SNAPSHOT_OF_DAYS = 30
"""Of the last days on which any was built. No clock can make those old."""
GRACE = timedelta(days=1)
"""A younger object may belong to a job that has not committed yet."""

# Originals are not among these.
_DERIVED = (evidence.FOLDER, snapshots.FOLDER, evidence.PROTECTION_FOLDER, "closes")


def clean_up(store: Store, *, now: datetime, keep_from: date | None = None) -> int:
    """Returns how many objects were removed.

    Every snapshot built since `keep_from` stays. By default that day follows from each history.
    """
    # Listed before the index is read, so that whatever lands in between is seen to be in use.
    old = [
        found.key
        for folder in _DERIVED
        for found in store.objects(f"{folder}/")
        if found.written_at < now - GRACE
    ]
    catalog, in_use = with_catalog(store, partial(_in_use, store, now, keep_from))
    return sweep(
        store,
        (key for key in old if key not in in_use),
        before=now - GRACE,
        index_moved=lambda: read_catalog(store) != catalog,
    )


def _in_use(
    store: Store, now: datetime, keep_from: date | None, catalog: Catalog
) -> tuple[Catalog, set[str | None]]:
    keys: set[str | None] = {*objects_of(store, catalog.closes_data)}
    for account in catalog.known.values():
        keys.update(account.evidence.values(), (account.protection_key, account.needs))
        for snapshot in filter(None, (*_thin(store, account, now, keep_from), account.snapshot)):
            keys.update(snapshot.objects.values())
        if account.basis:
            keys.add(account.basis.protection)
            if account.basis.closes != catalog.closes_data:
                keys |= objects_of(store, account.basis.closes)
    return catalog, keys


def _thin(store: Store, account: Account, now: datetime, keep_from: date | None) -> list[Snapshot]:
    """Returns the snapshots that remain."""
    history = snapshots.history(store, account)
    recent = keep_from or _recent_from(history, now)
    kept, dropped, months = [], [], set()
    for snapshot in history:
        month = (snapshot.built_at.year, snapshot.built_at.month)
        if month not in months or snapshot.built_at.date() >= recent:
            kept.append(snapshot)
        else:
            dropped.append(snapshots.forget(account, snapshot))
        months.add(month)
    for at in range(0, len(dropped), MAX_WRITES):
        try:
            store.commit(*dropped[at : at + MAX_WRITES])
        except Conflict:
            return snapshots.history(store, account)
    return kept


def _recent_from(history: Sequence[Snapshot], now: datetime) -> date:
    """The clock may be wrong, and may have dated the newest snapshots, so it needs a witness."""
    days = sorted({snapshot.built_at.date() for snapshot in history}, reverse=True)
    if len(days) <= EVERY_SNAPSHOT_OF_DAYS:
        return date.min
    return min(min(now.date(), days[1]) - EVERY_SNAPSHOT_FOR, days[EVERY_SNAPSHOT_OF_DAYS - 1])
