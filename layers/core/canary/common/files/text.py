"""Bytes to text, as they stream by: a file may be larger than memory."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from canary.common.errors import BadInput
from canary.common.files.cells import MAX_BYTES, Unclaimed, too_large

WESTERN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
"""For figures and codes. With a wider choice, a column of £ passes for Polish or Japanese."""
ANY_SCRIPT = (*WESTERN, "cp1250", "cp1251", "gb18030", "cp932")
"""For prose, which has enough words to tell them apart."""

BLOCK_BYTES = 2**16
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding=["']((?!utf|ucs)[\w.:-]+)""", re.IGNORECASE)
_LINE_END = re.compile(r"\r{1,2}\n|\r")
_PADDING = "\x1a\0"


@dataclass
class Decoded:
    """A file's text, in the encoding that is asked for, or else in the one that chardet finds."""

    chunks: Iterable[bytes]
    asked: str | None = None
    among: Sequence[str] = WESTERN
    name: str = "it"
    encoding: str = "utf-8"
    """Known once the text has been read."""

    def __iter__(self) -> Iterator[str]:
        chunks = iter(self.chunks)
        head = block = _block(chunks)
        while block and block.isascii() and b"\0" not in block:
            yield block.decode()
            block = _block(chunks)
        if not block:
            return
        block += _block(chunks)  # Its one letter beyond ASCII might be cut in two.
        encoding = self.asked or self._encoding_of(block, head)
        try:
            b" ".decode(encoding, "ignore")  # Refuses base64, and other codecs of no text.
            decoder = codecs.getincrementaldecoder(encoding)("strict" if self.asked else "replace")
            self.encoding = codecs.lookup(encoding).name.removesuffix("-sig")
            yield decoder.decode(block).removeprefix("\ufeff")
            yield from map(decoder.decode, chunks)
        except (LookupError, ValueError):
            refusal = f"{self.name} cannot be read in the encoding {encoding[:40]!r}."
            raise BadInput(refusal) from None

    def lines(self) -> Iterator[str]:
        """Each ends in a line feed, apart from a last one that the file leaves open."""
        return chain.from_iterable(self._runs_of_lines())

    def _runs_of_lines(self) -> Iterator[list[str]]:
        pending: list[str] = []
        for block in self:
            pending.append(block.replace("\ufeff", ""))  # Files joined end to end keep their marks.
            if "\n" in block or "\r" in block:
                text = "".join(pending)
                ended = text.rstrip("\r")  # The line feed may come with the next block.
                *lines, rest = _LINE_END.sub("\n", ended).split("\n")
                pending = [rest + text[len(ended) :][:2]]
                yield [line + "\n" for line in lines]
            elif sum(map(len, pending)) > MAX_BYTES:
                raise too_large(self.name, MAX_BYTES)
        if rest := _LINE_END.sub("\n", "".join(pending)).rstrip(_PADDING):
            yield [rest]

    def _encoding_of(self, block: bytes, head: bytes) -> str:
        if block.startswith(codecs.BOM_UTF8):
            return "utf-8"
        import chardet

        unpadded = block.rstrip(_PADDING.encode())
        # In UTF-16, zeros are no padding.
        sample = unpadded if unpadded and b"\0" not in unpadded else block
        found = chardet.detect(
            sample, max_bytes=len(block), include_encodings=self.among, compat_names=False
        )
        if found["encoding"] is None:
            kind = str(found["mime_type"]).rpartition("/")[2].upper()
            seems = "binary data" if kind == "OCTET-STREAM" else kind
            raise Unclaimed(f"{self.name} is not a text file: it seems to be {seems}.")
        encoding = found["encoding"].replace("ascii", "utf-8")
        # Editors leave XML's declaration standing whatever they save, so Unicode overrules it.
        if not encoding.startswith("utf") and (declared := _DECLARED.match(head)):
            with suppress(LookupError):
                return codecs.lookup(declared[1].decode()).name
        return encoding


def _block(chunks: Iterator[bytes]) -> bytes:
    block = b""
    while len(block) < BLOCK_BYTES and (chunk := next(chunks, b"")):
        block += chunk
    return block


def decode(name: str, data: bytes) -> str:
    return "".join(Decoded([data], name=name).lines())


def encoding_note(name: str, encoding: str | None) -> list[str]:
    """What an import says of a file that is not UTF-8."""
    note = f"{name} was read as {encoding}. If that is wrong, give --encoding."
    return [] if encoding in (None, "utf-8") else [note]
