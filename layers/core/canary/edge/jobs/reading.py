"""Reading an account while another job may replace it."""

from collections.abc import Iterator
from contextlib import contextmanager

from canary.common.errors import Unreadable
from canary.common.store.base import Conflict, Store
from canary.edge.store.accounts import Catalog, read_catalog


@contextmanager
def reading_from(store: Store, catalog: Catalog) -> Iterator[None]:
    """An object that was replaced and cleaned up in mid-read is a lost race, not damage."""
    try:
        yield
    except Unreadable:
        if read_catalog(store) != catalog:
            raise Conflict from None
        raise
