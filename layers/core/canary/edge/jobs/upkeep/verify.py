"""Rebuilding the current review from the kept originals, to see whether it is the same."""

from collections.abc import Iterator
from contextlib import suppress

from canary.common.errors import CanaryError, Unreadable
from canary.common.store.base import Conflict, Store
from canary.edge.jobs.publish import build
from canary.edge.jobs.upkeep.originals import Rereader
from canary.edge.model.history import Verification
from canary.edge.model.review import Built
from canary.edge.review.build import METHOD_VERSION
from canary.edge.statements.files import READING
from canary.edge.store.accounts import Account, read_catalog
from canary.edge.store.snapshots import ROW_TYPES, Contents, stored_contents, table_of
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
    if (
        not snapshot
        or not basis
        or (basis.revision, basis.method) != (account.revision, METHOD_VERSION)
        or account.reading < READING
        or is_outdated(basis.closes)
    ):
        raise CanaryError(
            f"The review of {account.masked} is older than its statements or than this version of "
            "Canary. Run `canary rebuild` first."
        )
    originals = rereader.originals_of(account)
    built = build(store, rereader.evidence(account, originals), basis)
    stored, rebuilt = stored_contents(store, snapshot), built.windows["365d"].review
    differences, whole = list(_differences(built, stored)), None
    with suppress(Unreadable):  # it is among the differences
        whole = stored.window("365d").review.account_fingerprint
        if whole != rebuilt.account_fingerprint:
            differences.insert(0, "The fingerprints of the whole account differ.")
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
        account_fingerprint=whole,
        rebuilt_account_fingerprint=rebuilt.account_fingerprint,
    )


def _differences(built: Built, stored: Contents) -> Iterator[str]:
    try:
        for window, review in built.windows.items():
            if review.model_dump(mode="json") != stored.window(window).model_dump(mode="json"):
                yield f"The {window} review differs."
        for name in ROW_TYPES:
            if not table_of(built, name).equals(stored.table(name)):
                yield f"The table of {name.replace('_', ' ')} differs."
    except Unreadable as error:
        yield error.message
