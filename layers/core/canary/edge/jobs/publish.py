"""Building each account's review, and making it visible through one conditional write."""

import gc
import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import partial
from typing import TypeVar

from canary.common.errors import BadInput, CanaryError, Unreadable
from canary.common.store.base import Store, Write, retry_on_conflict
from canary.edge.jobs.bulk import reading_from
from canary.edge.jobs.upkeep.originals import current_evidence, reread_outdated
from canary.edge.model.evidence import Evidence
from canary.edge.model.protection import ProtectionRecords
from canary.edge.model.review import Built
from canary.edge.review import coverage
from canary.edge.review.account.period import held_part
from canary.edge.review.build import METHOD_VERSION, build_review
from canary.edge.review.ledger import Ledger, latest_day
from canary.edge.statements.files import READING
from canary.edge.store.accounts import Account, Basis, Catalog, Snapshot, read_catalog
from canary.edge.store.evidence import Loaded, get_evidence
from canary.edge.store.needs import Needs, digest_of, get_needs, put_needs
from canary.edge.store.protection import get_records
from canary.edge.store.snapshots import put_contents, remember
from canary.prices.model.closes import NeededCloses, OutsideCloses
from canary.prices.store.closes import is_outdated, load_outside_closes, update_book

T = TypeVar("T")


def publish(
    store: Store, *, now: datetime, loaded: Loaded | None = None, force: bool = False
) -> list[str]:
    """Rebuilds the accounts that need it, and returns their keys. One failing stops no other."""
    catalog = read_catalog(store)
    if any(each.reading < READING for each in catalog.accounts):
        reread_outdated(store, loaded)
        catalog = read_catalog(store)
    if is_outdated(catalog.closes_data):
        update_book(store, lambda _: None)
        catalog = read_catalog(store)
    due = [each.key for each in catalog.accounts if force or each.basis != basis_of(each, catalog)]
    rebuilt, failures = [], []
    for key in due:
        if key != due[0]:
            gc.collect(0)  # what the last account left, should the collector be off
        try:
            if retry_on_conflict(partial(_publish, store, key, now, loaded, force)):
                rebuilt.append(key)
        except CanaryError as error:
            failures.append(error)
    if failures:
        raise failures[0]
    return rebuilt


def basis_of(account: Account, catalog: Catalog) -> Basis:
    return Basis(
        revision=account.revision,
        closes=catalog.closes_data,
        protection=account.protection_key,
        method=METHOD_VERSION,
    )


def build(
    store: Store,
    evidence: Evidence,
    basis: Basis,
    as_of: date | None = None,
    first: date | None = None,
) -> Built:
    ledger = Ledger(evidence, as_of)
    closes = _closes_for(store, basis, coverage.needed_closes(ledger, first))
    return build_review(ledger, closes, _records(store, basis), first)


def build_as_of(store: Store, key: str, as_of: date) -> Built:
    """An earlier year's review from today's evidence. Nothing is stored."""

    def attempt(catalog: Catalog) -> Built:
        account = catalog.known[key]
        evidence = current_evidence(store, account)
        first, last = min(each.first for each in evidence.statements), latest_day(evidence)
        if not first <= as_of <= last:
            raise BadInput(f"The statements run from {first} to {last}, and do not reach {as_of}.")
        return build(store, evidence, basis_of(account, catalog), as_of)

    return _from_one_catalog(store, attempt)


def build_period(store: Store, key: str, first: date | None, last: date | None) -> Built:
    """The review of the held days from `first` to `last`, both included. Nothing is stored."""

    def attempt(catalog: Catalog) -> Built:
        account = catalog.known[key]
        evidence = current_evidence(store, account)
        start, end = held_part(evidence, first, last)
        return build(store, evidence, basis_of(account, catalog), end, start)

    return _from_one_catalog(store, attempt)


def needed_closes(store: Store) -> list[NeededCloses]:
    """Over all accounts, once for each contract."""

    def attempt(catalog: Catalog) -> list[NeededCloses]:
        needs: dict[str, NeededCloses] = {}
        for account in catalog.accounts:
            own = _stored_needs(store, account) or _needs_of(
                Ledger(get_evidence(store, account.evidence))
            )
            for need in (*own.changes, *own.funds):
                held = needs.setdefault(need.listing.conid, need)
                first, last = min(held.first, need.first), max(held.last, need.last)
                needs[need.listing.conid] = held._replace(first=first, last=last)
        return [needs[conid] for conid in sorted(needs)]

    return _from_one_catalog(store, attempt)


def _from_one_catalog(store: Store, read: Callable[[Catalog], T]) -> T:
    def attempt() -> T:
        catalog = read_catalog(store)
        with reading_from(store, catalog):
            return read(catalog)

    return retry_on_conflict(attempt)


def _publish(store: Store, key: str, now: datetime, loaded: Loaded | None, force: bool) -> bool:
    """Whether the review had to be built."""
    catalog = read_catalog(store)
    account = catalog.known[key]
    basis = basis_of(account, catalog)
    if account.basis == basis and not force:
        return False  # another job got there first
    with reading_from(store, catalog):
        if not force and _still_stands(store, account, basis):
            store.commit(account.put(basis=basis), catalog.closes_unchanged())
            return False
        ledger = Ledger(get_evidence(store, account.evidence, loaded))
        needs = _needs_of(ledger)
        closes = _closes_for(store, basis, needs.changes)
        built = build_review(ledger, closes, _records(store, basis))
    used = {"needs": put_needs(store, needs), "closes_used": digest_of(closes)}
    del ledger, closes  # their memory serves to write the tables
    objects = put_contents(store, built)

    # Both conditions hold only if nothing that the build read has changed since.
    writes: list[Write] = [catalog.closes_unchanged()]
    snapshot = account.snapshot
    if snapshot is None or snapshot.objects != objects:
        snapshot = _snapshot(built, objects, snapshot.sequence + 1 if snapshot else 1, now)
        writes.append(remember(account, snapshot))
    store.commit(account.put(snapshot=snapshot, basis=basis, **used), *writes)
    return True


def _still_stands(store: Store, account: Account, basis: Basis) -> bool:
    """Whether only closes have changed since the last build, and none that it used."""
    if account.basis is None or account.basis.protection != basis.protection:
        return False
    if (needs := _stored_needs(store, account)) is None:
        return False
    return digest_of(_closes_for(store, basis, needs.changes)) == account.closes_used


def _stored_needs(store: Store, account: Account) -> Needs | None:
    """None unless they were worked out from today's evidence, by today's method."""
    last = account.basis
    if (
        account.needs
        and last
        and (last.revision, last.method) == (account.revision, METHOD_VERSION)
    ):
        with suppress(Unreadable):
            return get_needs(store, account.needs)
    return None


def _needs_of(ledger: Ledger) -> Needs:
    return Needs(coverage.needed_closes(ledger), coverage.needed_fund_closes(ledger))


def _closes_for(store: Store, basis: Basis, needs: Sequence[NeededCloses]) -> OutsideCloses:
    return load_outside_closes(store, basis.closes, [need.listing for need in needs])


def _records(store: Store, basis: Basis) -> ProtectionRecords | None:
    try:
        return get_records(store, basis.protection)
    except Unreadable:
        return None  # links are withheld, and the money does not depend on them


def _snapshot(built: Built, objects: dict[str, str], sequence: int, now: datetime) -> Snapshot:
    year = built.windows["365d"].review
    mark = hashlib.sha256(" ".join(objects.values()).encode()).hexdigest()[:8]
    return Snapshot(
        id=f"snapshot_{sequence:06}_{mark}",
        sequence=sequence,
        built_at=now.replace(microsecond=0),
        as_of=year.as_of,
        fingerprint=year.fingerprint,
        headline=year.headline,
        trade_changes=len(built.tables.changes),
        objects=objects,
    )
