"""Long texts kept on disk while a load is checked, so that memory does not grow with them."""

from typing import IO

from canary.common.errors import BadInput

MAX_SHELF_BYTES = 3 * 2**30
_SHORT = 500
_MARK = "\0"


class Shelf:
    def __init__(self, file: IO[bytes] | None = None) -> None:
        """Without a file, every text stays in memory."""
        self._file = file

    def put(self, text: str) -> str:
        """A short stand-in for a long text, which `get` turns back."""
        if self._file is None or (len(text) <= _SHORT and not text.startswith(_MARK)):
            return text
        body, start = text.encode(), self._file.seek(0, 2)
        if start + len(body) > MAX_SHELF_BYTES:
            raise BadInput(
                f"The filings hold more than {MAX_SHELF_BYTES // 2**30} GiB. Load them in parts."
            )
        return f"{_MARK}{start} {self._file.write(body)}"

    def get(self, text: str) -> str:
        if self._file is None or not text.startswith(_MARK):
            return text
        start, size = map(int, text[1:].split())
        self._file.seek(start)
        return self._file.read(size).decode()


IN_MEMORY = Shelf()
