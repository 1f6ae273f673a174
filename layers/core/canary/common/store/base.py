"""The one interface to both homes: immutable objects, and an index of small versioned items."""

import hashlib
import json
import random
import re
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, Protocol, TypeVar

from canary.common.errors import CanaryError, NewerFormat, Unreadable

FORMAT = 3
"""The version of the store. It is written on each index item, the only way to any object."""
OBJECT_FORMAT = 1
"""Written in each table and document. It is part of their hashes, and so of the ids of snapshots
and market versions, so it rises only when an object's own encoding changes."""

MAX_ITEM_BYTES = 350_000
MAX_WRITES = 100
_ATTEMPTS = 60
_CONTENT_HASH = re.compile(r"/([0-9a-f]{64})\.(?:json|parquet)$")

Data = dict[str, Any]
T = TypeVar("T")


class Item(NamedTuple):
    key: str
    version: int
    """1 when first written, and one more with each write."""
    data: Data


class StoredObject(NamedTuple):
    key: str
    written_at: datetime


class IndexReport(NamedTuple):
    items: int
    damaged: list[str]
    """Each as `partition/key`."""


@dataclass(frozen=True)
class Write:
    """Fails its transaction unless the item is still at `version` (0: it does not exist)."""

    partition: str
    key: str
    version: int


@dataclass(frozen=True)
class Put(Write):
    data: Data


class Delete(Write):
    """Removes the item."""


class Check(Write):
    """Changes nothing."""


class Conflict(CanaryError):
    status = 409
    code = "conflict"

    def __init__(self) -> None:
        super().__init__("Another job changed the store at the same time. Try again.")


class Store(Protocol):
    """A call may raise `StoreUnavailable` or `LostIndex`. Index reads are strongly consistent."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, body: bytes) -> None:
        """Write an object whole or not at all. Writing it again makes it young again."""

    def remove(self, key: str) -> None: ...

    def objects(self, prefix: str) -> Iterator[StoredObject]:
        """For clean-up and recovery only: readers find objects through the index."""

    def read(self, partition: str, key: str) -> Item | None: ...

    def query(self, partition: str, prefix: str = "") -> list[Item]:
        """A partition's items whose keys begin with `prefix`, in key order."""

    def commit(self, *writes: Write) -> None:
        """Apply up to `MAX_WRITES` writes together, or raise `Conflict` and apply none."""

    def verify_index(self) -> IndexReport:
        """Check every item against its checksum, as a read does for those that it returns."""

    def new_index(self, keep: Callable[[str], bool]) -> AbstractContextManager[set[str]]:
        """For recovery: set the index aside. Others refuse the new one until the block has ended.

        If the old one is this store's, its sound items stay if `keep` accepts their names.
        Their partitions are yielded.
        """


def version_of(item: Item | None) -> int:
    return item.version if item else 0


def require(store: Store, key: str) -> bytes:
    """An object that the index points to, checked against the hash in its key."""
    body = store.get(key)
    if body is None:
        raise Unreadable(f"The stored object {key} is missing.")
    if (named := _CONTENT_HASH.search(key)) and hashlib.sha256(body).hexdigest() != named[1]:
        raise Unreadable(f"The stored object {key} is damaged.")
    return body


def put_by_content(store: Store, folder: str, body: bytes, suffix: str) -> str:
    key = f"{folder}/{hashlib.sha256(body).hexdigest()}.{suffix}"
    store.put(key, body)
    return key


def retry_on_conflict(attempt: Callable[[], T]) -> T:
    """Run a read-then-commit step again, from its read, until no other writer is in the way."""
    for tries in range(_ATTEMPTS):
        try:
            return attempt()
        except Conflict:
            time.sleep(random.uniform(0, min(0.5, 0.005 * 2**tries)))
    raise Conflict


def update(store: Store, partition: str, key: str, change: Callable[[Data | None], Data]) -> Data:
    """Replace an item with `change` of its data, losing no parallel update."""

    def attempt() -> Data:
        item = store.read(partition, key)
        data = change(json.loads(json.dumps(item.data)) if item else None)
        if item is None or data != item.data:
            store.commit(Put(partition, key, version_of(item), data))
        return data

    return retry_on_conflict(attempt)


def follow(
    store: Store, partition: str, key: str, load: Callable[[Item | None], T]
) -> tuple[Item | None, T]:
    """The item, and what `load` finds behind it. A gap is damage only if the item has not moved."""
    item = store.read(partition, key)
    while True:
        try:
            return item, load(item)
        except Unreadable:
            stale, item = item, store.read(partition, key)
            if item == stale:
                raise


def check_format(what: str, found: int) -> None:
    if found > FORMAT:
        raise NewerFormat(what, found, FORMAT)
