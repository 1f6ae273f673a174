"""Putting an account away, and bringing it back. Nothing is deleted."""

from canary.common.errors import BadInput
from canary.common.store.base import Store
from canary.edge.store.accounts import Account, Catalog, with_catalog
from canary.edge.store.names import named


def set_archived(store: Store, name: str, *, archived: bool) -> Account:
    """Does not publish, though a restored account's review may be behind."""

    def mark(catalog: Catalog) -> Account:
        found = named(store, name, [*catalog.accounts, *catalog.archived])
        if len(found) != 1:
            cause = "Several accounts answer to that" if found else "No such account is held"
            raise BadInput(f"{cause}. `canary accounts` lists the keys.", code="account_unknown")
        store.commit(found[0].put(archived=archived))
        return found[0]

    return with_catalog(store, mark)
