"""An index item as both homes store it, and its checksum."""

import hashlib
import json
from contextlib import suppress
from typing import NamedTuple

from canary.common.errors import CanaryError
from canary.common.store.base import FORMAT, MAX_ITEM_BYTES, Item, Put

CHECKSUMS_SINCE = 3
"""The first format whose items have checksums."""


class Row(NamedTuple):
    partition: str
    key: str
    version: int
    format: int
    text: str
    checksum_holds: bool = True

    @classmethod
    def damaged(cls, partition: str, key: str) -> "Row":
        return cls(partition, key, 0, FORMAT, "", checksum_holds=False)

    @property
    def name(self) -> str:
        return f"{self.partition}/{self.key}"

    @property
    def checksum(self) -> str:
        # ascii(), because damage can leave a value of any type.
        place = ascii(self[:4])
        return hashlib.sha256(f"{place}{self.text}".encode()).hexdigest()[:16]

    def item(self) -> Item | None:
        """None if it is damaged, which it may have been before it had a checksum."""
        with suppress(ValueError, TypeError):
            if self.checksum_holds:
                return Item(self.key, self.version, json.loads(self.text))
        return None


def row_of(put: Put) -> Row:
    """Both homes hold items to DynamoDB's size, so that what works on a laptop works on AWS."""
    text = json.dumps(put.data, separators=(",", ":"), allow_nan=False)
    if len(text) > MAX_ITEM_BYTES:
        raise CanaryError(f"The index item {put.partition}/{put.key} is too large to store.")
    return Row(put.partition, put.key, put.version + 1, FORMAT, text)
