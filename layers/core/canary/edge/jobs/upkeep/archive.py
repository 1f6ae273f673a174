"""Putting an account away, and bringing it back. Nothing is deleted."""

from datetime import datetime

from canary.common.errors import BadInput
from canary.common.store.base import Store, retry_on_conflict
from canary.edge.jobs.publish import publish
from canary.edge.store.accounts import Account, read_catalog
from canary.edge.store.names import named


def archive_account(store: Store, name: str) -> Account:
    return retry_on_conflict(lambda: _mark(store, name, archived=True))


def restore_account(store: Store, name: str, *, now: datetime) -> Account:
    """Its review catches up with whatever arrived meanwhile."""
    account = retry_on_conflict(lambda: _mark(store, name, archived=False))
    publish(store, now=now)
    return account


def _mark(store: Store, name: str, *, archived: bool) -> Account:
    catalog = read_catalog(store)
    found = named(store, name, [*catalog.accounts, *catalog.archived])
    if len(found) != 1:
        cause = "Several accounts answer to that" if found else "No such account is held"
        raise BadInput(f"{cause}. `canary accounts` lists the keys.", code="account_unknown")
    store.commit(found[0].put(archived=archived))
    return found[0]
