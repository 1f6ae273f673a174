"""An index item as both homes store it, and its checksum."""

import hashlib
import json
from contextlib import suppress
from typing import NamedTuple

from canary.common.errors import CanaryError, LostIndex
from canary.common.store.base import FORMAT, MAX_ITEM_BYTES, Item, Put

CHECKSUMS_SINCE = 3
"""The first format whose items have checksums."""


class Row(NamedTuple):
    partition: str
    key: str
    version: int
    format: int
    text: str

    @property
    def name(self) -> str:
        return f"{self.partition}/{self.key}"

    @property
    def checksum(self) -> str:
        # ascii(), because damage can leave a value of any type.
        place = ascii(self[:-1])
        return hashlib.sha256(f"{place}{self.text}".encode()).hexdigest()[:16]


def row_of(put: Put) -> Row:
    """Both homes hold items to DynamoDB's size, so that what works on a laptop works on AWS."""
    text = json.dumps(put.data, separators=(",", ":"), allow_nan=False)
    if len(text) > MAX_ITEM_BYTES:
        raise CanaryError(f"The index item {put.partition}/{put.key} is too large to store.")
    return Row(put.partition, put.key, put.version + 1, FORMAT, text)


def item_of(row: Row, index_name: str, *, checksum_holds: bool) -> Item:
    if checksum_holds:
        with suppress(ValueError, TypeError):  # it may have been damaged before it had one
            return Item(row.key, row.version, json.loads(row.text))
    raise LostIndex(index_name, f"has a damaged item, {row.name}")
