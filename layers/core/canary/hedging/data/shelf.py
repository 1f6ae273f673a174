"""Long texts kept on disk while a load is checked, so that memory does not grow with them."""

import hashlib
from collections.abc import Callable
from typing import IO

from canary.common.errors import BadInput
from canary.hedging.model.market.records import Filing

MAX_SHELF_BYTES = 3 * 2**30
_SHORT = 500

Shelve = Callable[[str], str]
"""`Shelf.put`, or `str` to keep every text in memory."""


class _Shelved(str):
    """Stands in for a text. It is the text's hash, so equal texts still compare equal."""

    file: IO[bytes]
    place: tuple[int, int]


class Shelf:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def put(self, text: str) -> str:
        """A stand-in for a long text, which `whole` turns back."""
        if len(text) <= _SHORT:
            return text
        body, start = text.encode(), self._file.seek(0, 2)
        if start + len(body) > MAX_SHELF_BYTES:
            raise BadInput(
                f"The filings hold more than {MAX_SHELF_BYTES // 2**30} GiB. Load them in parts."
            )
        self._file.write(body)
        shelved = _Shelved(hashlib.sha256(body).hexdigest())
        shelved.file, shelved.place = self._file, (start, len(body))
        return shelved


def whole(text: str) -> str:
    if not isinstance(text, _Shelved):
        return text
    text.file.seek(text.place[0])
    return text.file.read(text.place[1]).decode()


def whole_filing(filing: Filing) -> Filing:
    mda, risk = (text and whole(text) for text in (filing.mda, filing.risk))
    return filing._replace(mda=mda, risk=risk)
