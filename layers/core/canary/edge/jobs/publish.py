"""Building each account's review, and making it visible through one conditional write."""

import gc
import hashlib
from contextlib import suppress
from datetime import datetime
from functools import partial

from canary.common.errors import CanaryError, Unreadable
from canary.common.store.base import Store, Write
from canary.common.store.originals import all_originals
from canary.edge.jobs.upkeep.originals import Rereader, reread_outdated
from canary.edge.model.evidence import Evidence
from canary.edge.model.protection import ProtectionRecords
from canary.edge.model.review import Built
from canary.edge.review.build import build_review
from canary.edge.review.coverage.closes import (
    needed_fund_closes,
    needed_stock_closes,
    stock_listings,
)
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.ledger.post import post
from canary.edge.review.method import METHOD_VERSION
from canary.edge.review.period import Part
from canary.edge.review.valuation.prices import PriceBook
from canary.edge.statements.files import READING
from canary.edge.store.accounts import (
    Account,
    AccountKeys,
    Basis,
    Catalog,
    Snapshot,
    read_catalog,
    with_catalog,
)
from canary.edge.store.evidence import Loaded, get_evidence, get_records
from canary.edge.store.ledger import put_book
from canary.edge.store.needs import Needs, digest_of, get_needs, put_needs
from canary.edge.store.snapshots import put_contents, remember
from canary.prices.model.closes import NeededCloses
from canary.prices.store.closes import is_outdated, load_outside_closes, update_book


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
            if with_catalog(store, partial(_publish, store, key, now, loaded, force)):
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


def price_book(store: Store, evidence: Evidence, basis: Basis) -> PriceBook:
    ledger = post(evidence, _records(store, basis))
    return PriceBook(ledger, load_outside_closes(store, basis.closes, stock_listings(ledger)))


def book_from_evidence(store: Store, account: Account) -> PriceBook:
    """For a snapshot that has no ledger yet, as today's readers give it. Nothing is stored."""

    def attempt(catalog: Catalog) -> PriceBook:
        held, evidence = catalog.known[account.key], None
        if held.reading < READING:
            with suppress(Unreadable):
                evidence = Rereader(store).evidence(held, all_originals(store))
        evidence = evidence or get_evidence(store, held.evidence)
        return price_book(store, evidence, basis_of(held, catalog))

    return with_catalog(store, attempt)


def needed_closes(store: Store) -> list[NeededCloses]:
    """Over all accounts, once for each contract."""

    def attempt(catalog: Catalog) -> list[NeededCloses]:
        needs: dict[str, NeededCloses] = {}
        for account in catalog.accounts:
            own = _stored_needs(store, account) or _needs_of(
                post(get_evidence(store, account.evidence), None)
            )
            for need in (*own.stocks, *own.funds):
                held = needs.setdefault(need.listing.conid, need)
                first, last = min(held.first, need.first), max(held.last, need.last)
                needs[need.listing.conid] = held._replace(first=first, last=last)
        return [needs[conid] for conid in sorted(needs)]

    return with_catalog(store, attempt)


def _publish(
    store: Store, key: str, now: datetime, loaded: Loaded | None, force: bool, catalog: Catalog
) -> bool:
    """Whether the review had to be built."""
    account = catalog.known[key]
    basis = basis_of(account, catalog)
    if account.basis == basis and not force:
        return False  # another job got there first
    if not force and _still_stands(store, account, basis):
        store.commit(account.put(basis=basis), catalog.closes_unchanged())
        return False
    evidence = get_evidence(store, account.evidence, loaded)
    ledger, alias = post(evidence, _records(store, basis)), _alias_key(store, evidence)
    del evidence
    closes = load_outside_closes(store, basis.closes, stock_listings(ledger))
    book = PriceBook(ledger, closes)
    used = {"needs": put_needs(store, _needs_of(ledger)), "closes_used": digest_of(closes)}
    objects = put_book(store, book)
    built = build_review(book, Part("365d", ledger.year))
    del ledger, closes, book  # their memory serves to write the tables
    objects |= put_contents(store, built)

    # Both conditions hold only if nothing that the build read has changed since.
    writes: list[Write] = [catalog.closes_unchanged()]
    snapshot = account.snapshot
    if snapshot is None or snapshot.objects != objects:
        snapshot = _snapshot(built, objects, snapshot.sequence + 1 if snapshot else 1, now)
        writes.append(remember(account, snapshot))
    store.commit(account.put(snapshot=snapshot, basis=basis, alias_key=alias, **used), *writes)
    return True


def _alias_key(store: Store, evidence: Evidence) -> str | None:
    aliases = [
        (each.last, each.generated, each.alias) for each in evidence.statements if each.alias
    ]
    return AccountKeys.held_in(store).alias_key(max(aliases)[2]) if aliases else None


def _still_stands(store: Store, account: Account, basis: Basis) -> bool:
    """Whether only closes have changed since the last build, and none that it used."""
    if account.basis is None or account.basis.protection != basis.protection:
        return False
    if (needs := _stored_needs(store, account)) is None:
        return False
    closes = load_outside_closes(store, basis.closes, [need.listing for need in needs.stocks])
    return digest_of(closes) == account.closes_used


def _stored_needs(store: Store, account: Account) -> Needs | None:
    """None unless they were worked out from today's evidence, by today's method."""
    if account.needs and account.was_built_by(METHOD_VERSION):
        with suppress(Unreadable):
            return get_needs(store, account.needs)
    return None


def _needs_of(ledger: Ledger) -> Needs:
    return Needs(needed_stock_closes(ledger), needed_fund_closes(ledger))


def _records(store: Store, basis: Basis) -> ProtectionRecords | None:
    try:
        return get_records(store, basis.protection)
    except Unreadable:
        return None  # links are withheld, and the money does not depend on them


def _snapshot(built: Built, objects: dict[str, str], sequence: int, now: datetime) -> Snapshot:
    mark = hashlib.sha256(" ".join(objects.values()).encode()).hexdigest()[:8]
    return Snapshot(
        id=f"snapshot_{sequence:06}_{mark}",
        sequence=sequence,
        built_at=now.replace(microsecond=0),
        as_of=built.review.figures.as_of,
        fingerprint=built.review.fingerprint,
        headline=built.review.figures.automatic.headline,
        trade_changes=len(built.tables.changes),
        objects=objects,
    )
