"""Reading the statements in a file, before anything of them is stored."""

import hashlib
import io
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO

from canary.common.errors import BadInput, Unreadable
from canary.common.files.cells import Unclaimed
from canary.common.files.intake import Intake
from canary.common.files.unpack import Document, documents
from canary.common.store.base import MAX_WRITES, Store
from canary.common.store.originals import Archive, Original, find_original
from canary.edge.statements.files import Reading, is_statement, read_file
from canary.edge.statements.flex.dates import order_named

MAX_ACCOUNTS = MAX_WRITES - 10
"""In one file, since a file lands in one transaction."""


@dataclass(frozen=True)
class Upload:
    """A statement file that has been read, and can no longer be refused."""

    name: str
    archive: Archive
    reading: Reading
    encoding: str | None = None
    """The one that was asked for, kept so that the original can be read again."""
    held: Original | None = None
    """The same file in the store. It was not parsed, and `archive` and `reading` are empty."""


def statement_intake(
    date_format: str | None = None, encoding: str | None = None, store: Store | None = None
) -> Intake[Upload]:
    """With a store, a file that it holds is known by its hash and is not parsed."""

    def read(document: Document) -> Upload:
        try:
            held = store and _held(store, document, date_format, encoding)
            return held or _read(document, date_format, encoding)
        except BadInput as error:
            raise error if is_statement(document) else Unclaimed(error.message) from None

    return Intake(read, "statement")


def read_uploads(
    name: str, stream: BinaryIO, date_format: str | None = None, encoding: str | None = None
) -> list[Upload]:
    return statement_intake(date_format, encoding).stream(name, stream)


def is_read_alike(held: Original, date_format: str | None, encoding: str | None) -> bool:
    same_order = date_format in (None, order_named(held.date_format))
    return same_order and encoding in (None, held.encoding)


def kept_document(store: Store, original: Original) -> Document:
    """Raises `Unreadable` unless the kept file is there and has its hash."""
    body = store.get(original.object_key)
    with suppress(BadInput, StopIteration):
        document = next(documents(original.object_key, io.BytesIO(body or b"")))
        if _digest(document.chunks()) == original.digest:
            return document
    raise Unreadable(
        f"The statement kept on {original.imported_at:%Y-%m-%d} as {original.object_key} is "
        f"{'missing' if body is None else 'damaged'}. Importing the same file again restores it."
    )


def _held(
    store: Store, document: Document, date_format: str | None, encoding: str | None
) -> Upload | None:
    held = find_original(store, _digest(document.chunks()))
    if held and held.summary and is_read_alike(held, order_named(date_format), encoding):
        with suppress(Unreadable):  # a lost or damaged copy is read, and so mended
            kept_document(store, held)
            return Upload(document.name, Archive(), Reading({}, None), held=held)
    return None


def _read(document: Document, date_format: str | None, encoding: str | None) -> Upload:
    archive = Archive()
    reading = read_file(
        document.name, lambda: archive.tee(document.chunks()), date_format, encoding
    )
    if len(reading.accounts) > MAX_ACCOUNTS:
        raise BadInput(f"{document.name} was refused: it holds more than {MAX_ACCOUNTS} accounts.")
    return Upload(document.name, archive, reading, encoding)


def _digest(chunks: Iterable[bytes]) -> str:
    hashed = hashlib.sha256()
    for chunk in chunks:
        hashed.update(chunk)
    return hashed.hexdigest()
