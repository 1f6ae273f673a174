"""Telling the owner of an inbox file whose import outgrew the function.

Lambda kills such a process without a word, and tries the same event again a minute later. So each
attempt leaves a note until it ends, and the next one reads from that note what happened.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from canary.common.crash import MORE_MEMORY, out_of_memory
from canary.common.errors import CanaryError
from canary.common.store.base import Delete, Store, update
from canary.edge.store.refusals import PARTITION, clear_refusal, file_key, record_refusal

_TIME_LIMIT = timedelta(minutes=15)


@contextmanager
def reporting_interruptions(
    store: Store, name: str, event_id: str, *, now: datetime
) -> Iterator[None]:
    """The report is a refusal of its own, which goes when an attempt at that name ends well."""
    key = "attempt_" + file_key(name)

    def report(cause: str) -> None:
        message = (
            f"The import of {name} was stopped. {cause} Import it from your own machine with "
            f"`canary --stack NAME import`, or {MORE_MEMORY}."
        )
        record_refusal(store, key, message, now=now)

    if (left := store.read(PARTITION, key)) and left.data["event"] == event_id:
        is_late = now - datetime.fromisoformat(left.data["at"]) > _TIME_LIMIT
        report("It ran out of time, or of memory." if is_late else out_of_memory())
    update(store, PARTITION, key, lambda _: {"event": event_id, "at": now.isoformat()})
    try:
        yield
        clear_refusal(store, key)
    except MemoryError:
        report(out_of_memory())
        raise
    finally:
        with suppress(CanaryError):  # another attempt has the note, or the store is what failed
            if note := store.read(PARTITION, key):
                store.commit(Delete(PARTITION, key, note.version))
