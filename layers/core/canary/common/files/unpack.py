"""The documents inside a file, an archive or a workbook, streamed and within limits."""

import gzip
import io
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import IO, BinaryIO, cast

from canary.common.errors import BadInput
from canary.common.files.cells import MAX_BYTES, Unclaimed, too_large
from canary.common.files.text import BLOCK_BYTES, Decoded
from canary.common.files.workbook import check_extent, sheets

MAX_FILE_BYTES = 2 * 2**30
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_MEMBERS = 5_000
MAX_NESTING = 3
MAX_EXPANSION = 500
"""Statements shrink about twentyfold. Only a file made to exhaust memory shrinks this much."""

_CHUNK = 2**20
_ALWAYS_ALLOWED = 16 * 2**20
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Document:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    """The content from its start. Only one stream of it is good at a time."""

    @classmethod
    def of(cls, name: str, content: bytes) -> "Document":
        return cls(name, len(content), partial(io.BytesIO, content))

    def chunks(self, size: int = _CHUNK) -> Iterator[bytes]:
        with _refusing_damage(self.name):
            yield from iter(partial(self.open().read, size), b"")

    def check_size(self, limit: int) -> None:
        if self.size > limit:
            raise too_large(self.name, limit)

    def read(self, limit: int = MAX_BYTES) -> bytes:
        self.check_size(limit)
        return b"".join(self.chunks())

    @cached_property
    def head(self) -> bytes:
        return next(self.chunks(BLOCK_BYTES), b"")

    @cached_property
    def opening(self) -> str:
        """Enough text for a reader to know its own file by. Empty if the file is no text."""
        with suppress(Unclaimed):
            return "".join(Decoded([self.head])).lstrip()
        return ""

    @property
    def is_parquet(self) -> bool:
        return self.head.startswith(b"PAR1")


def documents(name: str, stream: BinaryIO) -> Iterator[Document]:
    """Archives are told by their content. Each document must be read before the next is taken."""
    with ExitStack() as cleanup:
        if not stream.seekable():
            spool = cleanup.enter_context(tempfile.TemporaryFile())
            while spool.tell() <= MAX_FILE_BYTES and (chunk := stream.read(_CHUNK)):
                spool.write(chunk)
            stream = cast(BinaryIO, spool)
        size = stream.seek(0, 2)
        if size > MAX_FILE_BYTES:
            raise BadInput(f"{name} is larger than the limit of {MAX_FILE_BYTES // 2**20:,} MiB.")
        limit = min(MAX_UNPACKED_BYTES, max(_ALWAYS_ALLOWED, size * MAX_EXPANSION))
        yield from _inside(Document(name, size, partial(_rewound, stream)), limit, depth=0)


def is_hidden(parts: Sequence[str]) -> bool:
    """Whether a path leads to what systems and tools leave beside the user's files."""
    return any(part.startswith((".", "__", "~$")) and part.strip(".") for part in parts)


def _inside(
    document: Document, limit: int, depth: int, *, seeks: bool = True
) -> Iterator[Document]:
    name, magic = document.name, document.head[:4]
    gzipped, zipped = magic[:2] == b"\x1f\x8b", magic in (b"PK\x03\x04", b"PK\x05\x06")
    if (gzipped or zipped) and depth == MAX_NESTING:
        raise BadInput(f"{name} has archives nested more than {MAX_NESTING} deep. Unpack it first.")
    if gzipped:
        # Gzip does not state its size, and unpacking alone is far quicker than parsing.
        inner, size = Document(name, 0, partial(_gunzipped, document.open)), 0
        for chunk in inner.chunks():
            if (size := size + len(chunk)) > limit:
                raise _too_large(name, limit)
        yield from _inside(replace(inner, size=size), limit, depth + 1, seeks=False)
    elif not seeks and (zipped or document.is_parquet or magic == _OLD_OFFICE):
        # These are read from their end, which is slow and unbounded inside an archive.
        with tempfile.TemporaryFile() as spool:
            spool.writelines(document.chunks())
            yield from _inside(replace(document, open=partial(_rewound, spool)), limit, depth)
    elif zipped:
        yield from _members(document, limit, depth)
    else:
        yield from _sheets(document) if magic == _OLD_OFFICE else [document]


def _members(document: Document, limit: int, depth: int) -> Iterator[Document]:
    name = document.name
    with _refusing_damage(name):
        archive = zipfile.ZipFile(document.open())
    members = [member for member in archive.infolist() if not member.filename.endswith("/")]
    is_office = any(member.filename in ("[Content_Types].xml", "mimetype") for member in members)
    members = [each for each in members if is_office or not is_hidden(each.filename.split("/"))]
    if len(members) > MAX_MEMBERS:
        raise BadInput(f"{name} holds more than the limit of {MAX_MEMBERS:,} files.")
    total = sum(member.file_size for member in members)
    if total > limit:
        raise _too_large(name, limit)
    if is_office:
        with _refusing_damage(name):
            check_extent(name, archive)
        yield from _sheets(document)
        return
    for member in sorted(members, key=lambda member: member.filename):
        if member.flag_bits & 1:
            raise BadInput(f"{name} is protected by a password. Unpack it first.")
        # zipfile cannot bound what one block of bzip2 or LZMA unpacks to.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput(f"{name} is packed by another method than Deflate. Unpack it first.")
        # Members share the limit, so that packed ones cannot each unpack to all of it.
        share = limit * member.file_size // max(total, 1)
        inner = Document(
            f"{name}: {member.filename}", member.file_size, partial(archive.open, member)
        )
        yield from _inside(inner, share, depth + 1, seeks=False)


def _sheets(document: Document) -> list[Document]:
    """An office document that is no workbook stays as it is, for no reader to claim."""
    document.check_size(MAX_BYTES)
    found = sheets(document.name, document.open())
    if found is None:
        return [document]
    names = [document.name + f" [{title}]" * (len(found) > 1) for title, _ in found]
    return [Document.of(name, content) for name, (_, content) in zip(names, found, strict=True)]


def _gunzipped(reopen: Callable[[], IO[bytes]]) -> IO[bytes]:
    return cast(IO[bytes], gzip.GzipFile(fileobj=reopen(), mode="rb"))


def _rewound(stream: IO[bytes]) -> IO[bytes]:
    stream.seek(0)
    return stream


def _too_large(name: str, limit: int) -> BadInput:
    return BadInput(f"{name} unpacks to more than its limit of {limit // 2**20:,} MiB.")


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError, ValueError) as error:
        raise BadInput(f"{name} is damaged or cut short: {error}.") from error
