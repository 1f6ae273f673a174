"""Removing objects that nothing points to, while other jobs may be at work."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from canary.common.store.base import Store, update
from canary.common.store.documents import get_document, put_document
from canary.common.store.without_id import FOLDERS

_SPARED = ("meta", "spared")
_BATCH_BYTES = 16 * 2**20


def sweep(
    store: Store, unused: Iterable[str], *, before: datetime, index_moved: Callable[[], bool]
) -> int:
    """Removes those that were last written before that moment, and counts them.

    A key is a content hash, so a job can take up an unused one again at any time: the rerun of a
    job that failed last week does. It then writes the object again, and commits. The first is
    looked for just before each removal, and the second after each batch, which is then put back.
    Batches double, since a look at the index costs more as the store grows.
    """
    if not (keys := list(unused)):
        return 0
    removed, spared = 0, _spared(store)
    waiting = (key for key in keys if key not in spared)
    while batch := _remove_batch(store, waiting, before, most=removed + 1):
        if index_moved():
            for key, body in batch.items():
                store.put(key, body)
            break  # the rest can wait for the next night
        removed += len(batch)
    return removed


def _remove_batch(
    store: Store, keys: Iterator[str], before: datetime, most: int
) -> dict[str, bytes]:
    batch, size = {}, 0
    for key in keys:
        body = store.get(key)
        if body is not None and all(found.written_at < before for found in store.objects(key)):
            store.remove(key)
            batch[key], size = body, size + len(body)
            if len(batch) == most or size > _BATCH_BYTES:
                break
    return batch


def spare_everything(store: Store) -> list[str]:
    """Keeps what is stored now from every later sweep: a new index cannot tell what is garbage."""
    keys = [found.key for folder in sorted(FOLDERS) for found in store.objects(f"{folder}/")]
    document = put_document(store, "originals/spared", {"keys": keys})
    update(store, *_SPARED, lambda _: {"document": document})
    return keys


def _spared(store: Store) -> set[str]:
    item = store.read(*_SPARED)
    return set(get_document(store, item.data["document"])["keys"]) if item else set()
