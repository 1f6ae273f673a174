"""Rebuilding the current review from the kept originals, to see whether it is the same."""

from collections.abc import Iterator

from canary.common.errors import CanaryError, Unreadable
from canary.common.store.base import Conflict, Store, require
from canary.edge.jobs.publish import price_book
from canary.edge.jobs.upkeep.originals import Rereader
from canary.edge.model.history import Verification
from canary.edge.model.review import Built
from canary.edge.review.build import build_review
from canary.edge.review.method import METHOD_VERSION
from canary.edge.review.period import Part
from canary.edge.review.valuation.prices import PriceBook
from canary.edge.statements.files import READING
from canary.edge.store.accounts import Account, Snapshot, read_catalog
from canary.edge.store.ledger import PREFIX, year_objects
from canary.edge.store.snapshots import ROW_TYPES, stored_review, table_of
from canary.prices.store.closes import is_outdated


def verify(store: Store, account: Account, rereader: Rereader | None = None) -> Verification:
    """Uses the closes and protection records that the snapshot was built with. Stores nothing.

    Accounts that share a `rereader` share the parsing of their common files.
    """
    try:
        result = _compare(store, account, rereader or Rereader(store))
    except Unreadable:
        _refuse_if_moved(store, account)
        raise
    if not result.identical:
        _refuse_if_moved(store, account)
    return result


def _refuse_if_moved(store: Store, account: Account) -> None:
    """What another job did meanwhile must not be reported as damage."""
    if read_catalog(store).known.get(account.key) != account:
        raise Conflict


def _compare(store: Store, account: Account, rereader: Rereader) -> Verification:
    snapshot, basis = account.snapshot, account.basis
    is_current = account.was_built_by(METHOD_VERSION) and account.reading >= READING
    if not (snapshot and basis and is_current) or is_outdated(basis.closes):
        raise CanaryError(
            f"The review of {account.masked} is older than its statements or than this version of "
            "Canary. Run `canary rebuild` first."
        )
    originals = rereader.originals_of(account)
    book = price_book(store, rereader.evidence(account, originals), basis)
    built = build_review(book, Part("365d", book.ledger.year))
    differences, rebuilt = list(_differences(store, snapshot, book, built)), built.review
    if rebuilt.fingerprint != snapshot.fingerprint:
        differences.insert(0, "The fingerprints differ.")
    return Verification(
        account_key=account.key,
        snapshot_id=snapshot.id,
        originals=len(originals),
        fingerprint=snapshot.fingerprint,
        rebuilt_fingerprint=rebuilt.fingerprint,
        identical=not differences,
        differences=differences,
    )


def _differences(store: Store, snapshot: Snapshot, book: PriceBook, built: Built) -> Iterator[str]:
    try:
        review, table = stored_review(store, snapshot, "365d") or (None, None)
        if not review or built.review.model_dump(mode="json") != review.model_dump(mode="json"):
            yield "The review differs."
        for name in ROW_TYPES:
            if table and not table_of(built, name).equals(table(name)):
                yield f"The table of {name.replace('_', ' ')} differs."
        for name, body in year_objects(book).items():
            if name not in snapshot.objects or require(store, snapshot.objects[name]) != body:
                yield f"The ledger of {name.removeprefix(PREFIX)} differs."
    except Unreadable as error:
        yield error.message
