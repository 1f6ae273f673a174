"""Bytes to text, as they stream by: a file may be larger than memory."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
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


class Decoded:
    """A file's text, in the encoding that is asked for, or else in the one that chardet finds."""

    def __init__(
        self,
        chunks: Iterable[bytes],
        encoding: str | None = None,
        among: Sequence[str] = WESTERN,
        name: str = "it",
    ) -> None:
        self._chunks = iter(chunks)
        self._asked = encoding
        self._among = among
        self._name = name
        self.encoding = "utf-8"
        """Known once the text has been read."""

    def __iter__(self) -> Iterator[str]:
        block = self._block()
        declared = _DECLARED.match(block)
        while block and block.isascii() and b"\0" not in block:
            yield block.decode()
            block = self._block()
        if not block:
            return
        block += self._block()  # Its one letter beyond ASCII might be cut in two.
        marked = "utf-8" if block.startswith(codecs.BOM_UTF8) else None
        encoding = self._asked or marked or self._detected(block)
        try:
            # Editors leave XML's declaration standing whatever they save, so Unicode overrules it.
            if declared and not self._asked and not encoding.startswith("utf"):
                with suppress(LookupError):
                    encoding = codecs.lookup(declared[1].decode()).name
            b" ".decode(encoding, "ignore")  # Refuses base64, and other codecs of no text.
            decoder = codecs.getincrementaldecoder(encoding)("strict" if self._asked else "replace")
            self.encoding = codecs.lookup(encoding).name.removesuffix("-sig")
            yield decoder.decode(block).removeprefix("\ufeff")
            yield from map(decoder.decode, self._chunks)
        except (LookupError, ValueError):
            refusal = f"{self._name} cannot be read in the encoding {encoding[:40]!r}."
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
                raise too_large(self._name, MAX_BYTES)
        if rest := _LINE_END.sub("\n", "".join(pending)).rstrip(_PADDING):
            yield [rest]

    def _block(self) -> bytes:
        block = b""
        while len(block) < BLOCK_BYTES and (chunk := next(self._chunks, b"")):
            block += chunk
        return block

    def _detected(self, block: bytes) -> str:
        import chardet

        unpadded = block.rstrip(_PADDING.encode())
        # In UTF-16, zeros are no padding.
        sample = unpadded if unpadded and b"\0" not in unpadded else block
        found = chardet.detect(
            sample, max_bytes=len(block), include_encodings=self._among, compat_names=False
        )
        if found["encoding"] is None:
            kind = str(found["mime_type"]).rpartition("/")[2].upper()
            seems = "binary data" if kind == "OCTET-STREAM" else kind
            raise Unclaimed(f"{self._name} is not a text file: it seems to be {seems}.")
        return found["encoding"].replace("ascii", "utf-8")


def decode(name: str, data: bytes) -> str:
    return "".join(Decoded([data], name=name).lines())


def encoding_note(name: str, encoding: str | None) -> list[str]:
    """What an import says of a file that is not UTF-8."""
    note = f"{name} was read as {encoding}. If that is wrong, give --encoding."
    return [] if encoding in (None, "utf-8") else [note]
