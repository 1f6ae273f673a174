"""Holding an index to its objects, so that a lost one is never taken for an empty store.

A store's id is written in its index, then beside its objects, and only then is anything else
written. So a first job that dies leaves a store that still opens.
"""

import hashlib
import json
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from canary.common.errors import LostIndex
from canary.common.store import without_id
from canary.common.store.base import (
    MAX_WRITES,
    Conflict,
    Data,
    IndexReport,
    Item,
    Put,
    Store,
    StoredObject,
    Write,
    update,
)
from canary.common.store.index import Row, row_of

MARK = "identity"
"""The key of the object, and of the item."""
PARTITION = "edge"
"""Beside the accounts, so that a review's one query brings the id along."""


class GuardedStore(ABC):
    """A `Store` that raises `LostIndex` unless its index belongs to its objects."""

    seconds_of_trust = 0.0
    """For how long a check holds, as long as reads find something."""

    def __init__(self, index_name: str) -> None:
        self._index_name = index_name
        self._identity: Data | None = None
        """As last verified. Empty for an index that has no id yet."""
        self._is_marked = False
        self._is_recovering = False
        self._trusted_until = 0.0

    def put(self, key: str, body: bytes) -> None:
        self._claim()
        self._put(key, body)

    def remove(self, key: str) -> None:
        self._trusted_until = 0
        self._claim()
        self._remove(key)

    def objects(self, prefix: str) -> Iterator[StoredObject]:
        return (found for found in self._objects(prefix) if found.key != MARK)

    def read(self, partition: str, key: str) -> Item | None:
        self._check()
        items = self._items(self._read(partition, key))
        if not items:
            self._check(found_nothing=True)
        return items[0] if items else None

    def query(self, partition: str, prefix: str = "") -> list[Item]:
        if (partition, prefix) == (PARTITION, ""):
            items = self._items(self._query(partition, prefix))
            identity = next((item.data for item in items if item.key == MARK), {})
            if identity != self._identity or not items:
                self._verify()
        else:
            self._check()
            if not (items := self._items(self._query(partition, prefix))):
                self._check(found_nothing=True)
        return [item for item in items if (partition, item.key) != (PARTITION, MARK)]

    def commit(self, *writes: Write) -> None:
        items = {(write.partition, write.key) for write in writes}
        if not 0 < len(writes) <= MAX_WRITES or len(items) < len(writes):
            raise ValueError(f"A transaction takes 1 to {MAX_WRITES} writes, each to its own item.")
        self._claim()
        self._commit(writes)

    def verify_index(self) -> IndexReport:
        rows = self._scan()
        return IndexReport(len(rows), [row.name for row in rows if not row.item()])

    @contextmanager
    def new_index(self, keep: Callable[[str], bool]) -> Iterator[set[str]]:
        """The id stays, so that a backup of the old index can still be restored."""
        identity = {"id": self._marked_id() or secrets.token_hex(16)}
        mark = row_of(Put(PARTITION, MARK, 0, identity | {"recovering": True}))
        kept: list[Row] = []
        with suppress(LostIndex):
            rows = {row.name: row for row in self._scan()}
            its_mark = rows.pop(mark.name, None)
            if its_mark and (not its_mark.item() or identity["id"] in its_mark.text):
                kept = [row for row in rows.values() if row.item() and keep(row.name)]
        self._replace_index(kept, mark)
        self._put(MARK, _mark(identity["id"]))
        self._is_recovering, self._trusted_until = True, 0
        try:
            yield {row.partition for row in kept}
            update(self, PARTITION, MARK, lambda _: identity)
        finally:
            self._is_recovering, self._identity, self._trusted_until = False, None, 0

    def _items(self, rows: list[Row]) -> list[Item]:
        items = [row.item() for row in rows]
        if None in items:
            name = rows[items.index(None)].name
            raise LostIndex(self._index_name, f"has a damaged item, {name}")
        return list(filter(None, items))

    def _check(self, *, found_nothing: bool = False) -> None:
        if found_nothing or time.monotonic() >= self._trusted_until:
            identity = self._read_identity()
            if identity != self._identity or (found_nothing and not identity):
                self._verify()
            self._trusted_until = time.monotonic() + self.seconds_of_trust

    def _verify(self) -> None:
        # The mark is read first: it is written second.
        marked_id, identity = seen = self._marked_id(), self._read_identity()
        if fault := self._fault(marked_id, identity):
            if seen != (self._marked_id(), self._read_identity()):
                return self._verify()  # a first job has just begun
            self._identity, self._trusted_until = None, 0
            raise LostIndex(self._index_name, fault)
        self._identity, self._is_marked = identity, bool(identity and marked_id)
        return None

    def _fault(self, marked_id: str | None, identity: Data) -> str | None:
        if identity.get("recovering") and not self._is_recovering:
            return "is being recovered, or its recovery was interrupted"
        if identity and marked_id:
            return None if identity["id"] == marked_id else "is another store's"
        return without_id.fault(lambda name: self._items(self._query(name, "")), self._objects)

    def _claim(self) -> None:
        """Before a write: a new store, or one from before there were ids, gets its id."""
        self._check()
        if self._is_marked:
            return
        self._verify()
        if not self._identity:
            identity = {"id": self._marked_id() or secrets.token_hex(16)}
            with suppress(Conflict):  # another job gave it one
                self._commit((Put(PARTITION, MARK, 0, identity),))
        if not self._is_marked:
            self._put(MARK, _mark(self._read_identity()["id"]))
            self._verify()

    def _read_identity(self) -> Data:
        items = self._items(self._read(PARTITION, MARK))
        return items[0].data if items else {}

    def _marked_id(self) -> str | None:
        """A damaged mark counts as none, and the next write mends it."""
        body = self.get(MARK) or b""
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            if body == _mark(marked_id := json.loads(body)["id"]):
                return str(marked_id)
        return None

    @abstractmethod
    def get(self, key: str) -> bytes | None: ...

    @abstractmethod
    def _put(self, key: str, body: bytes) -> None: ...

    @abstractmethod
    def _remove(self, key: str) -> None: ...

    @abstractmethod
    def _objects(self, prefix: str) -> Iterator[StoredObject]: ...

    @abstractmethod
    def _read(self, partition: str, key: str) -> list[Row]: ...

    @abstractmethod
    def _query(self, partition: str, prefix: str) -> list[Row]: ...

    @abstractmethod
    def _commit(self, writes: tuple[Write, ...]) -> None: ...

    @abstractmethod
    def _scan(self) -> list[Row]: ...

    @abstractmethod
    def _replace_index(self, kept: list[Row], mark: Row) -> None:
        """Leaves an index of only these rows, and a copy of what it held."""


def check_index(store: Store) -> None:
    """Raises `LostIndex`, as any use of the store would."""
    store.query(PARTITION)


def _mark(store_id: str) -> bytes:
    check = hashlib.sha256(store_id.encode()).hexdigest()[:16]
    return json.dumps({"id": store_id, "check": check}).encode()
