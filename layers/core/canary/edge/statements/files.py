"""From a statement file of either kind to each account's evidence."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from canary.common.errors import BadInput
from canary.common.files.text import BLOCK_BYTES, Decoded
from canary.common.files.unpack import Document
from canary.edge.model.evidence import Evidence
from canary.edge.statements.activity.guide import ACTIVITY_CSV
from canary.edge.statements.activity.reader import read_activity
from canary.edge.statements.activity.sheet import is_sectioned
from canary.edge.statements.flex.dates import order_named
from canary.edge.statements.flex.reader import read_flex

READING = 2
"""Raised when the readers take more from a file, so that the kept originals are read again."""

_INSTEAD = f"Download the Activity Statement: {ACTIVITY_CSV}."
_FLEX_CSV = re.compile(
    r'"?BOF"?[,;|\t]|(?!<)[^\n]*\b(ClientAccountID|Buy/Sell|CurrencyPrimary|IBCommission)\b'
)
_LOOK_ALIKES = {
    re.compile(r"%PDF"): f"it seems to be a PDF, which Canary does not read. {_INSTEAD}",
    re.compile(r"(<\?xml[^>]*>\s*)?<(!doctype\s+)?html", re.IGNORECASE): (
        f"it is a web page (HTML), which Canary does not read. {_INSTEAD}"
    ),
    _FLEX_CSV: (
        "it seems to be CSV from a Flex query. Set the Flex query's format to XML and run it "
        f"again, or download the Activity Statement: {ACTIVITY_CSV}."
    ),
}


class Reading(NamedTuple):
    accounts: dict[str, Evidence]
    """By account number."""
    date_format: str | None
    """The order that was asked for, kept so that the original can be read again."""
    encoding: str = "utf-8"


def read_file(
    name: str,
    chunks: Callable[[], Iterable[bytes]],
    date_format: str | None = None,
    encoding: str | None = None,
) -> Reading:
    """Raises `BadInput` naming the file and the cause. `chunks` is called more than once."""
    head, order = next(iter(chunks()), b"")[:BLOCK_BYTES], order_named(date_format)
    opening = "%PDF" if head.startswith(b"%PDF") else Document.of(name, head).opening
    text = Decoded(chunks(), encoding)
    try:
        if is_sectioned(opening):
            return Reading(read_activity(text, order), order, text.encoding)
        for pattern, refusal in _LOOK_ALIKES.items():
            if pattern.match(opening):
                raise BadInput(refusal)
        accounts = read_flex(text, order, read_again=lambda: Decoded(chunks(), encoding))
        return Reading(accounts, order, text.encoding)
    except BadInput as error:
        if error.message.startswith((f"{name} ", f"{name}:")):
            raise
        raise BadInput(f"{name} was refused: {error.message}", code=error.code) from None


def is_statement(document: Document) -> bool:
    """Whether the file is one of the broker's, even in a form that is refused."""
    opening = document.opening
    return "<Flex" in opening or is_sectioned(opening) or bool(_FLEX_CSV.match(opening))
