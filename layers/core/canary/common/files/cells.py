"""What the table readers share: limits, headings, and cells quoted in messages."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence, Set
from functools import lru_cache

from canary.common.errors import BadInput

MAX_BYTES = 256 * 2**20
MAX_TABLE_BYTES = 4 * MAX_BYTES
"""What a typed file, such as parquet, may unpack to."""
MAX_ROWS = 2_000_000
MAX_LINES = 10_000_000
"""With blank ones, and those inside quoted cells."""
MAX_COLUMNS = 10_000
MAX_CELLS = 16_000_000

HeaderTest = Callable[[Set[str]], bool]
Shelves = Mapping[int, Callable[[str], str]]
"""By a column's position, what puts a long text of it aside and gives a short one to keep."""


class Unclaimed(BadInput):
    """A reader's answer to a file of another kind than its own."""


@lru_cache(maxsize=1024)
def heading_key(heading: str) -> str:
    """`Adj Close`, `adj_close` and `<ADJCLOSE>` are all `adjclose`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", heading).casefold()))


def shown(value: str) -> str:
    """A cell, fit to stand in a message."""
    value = value.strip()
    return repr(value if len(value) <= 40 else value[:40] + "...")


def listed(headings: Sequence[str]) -> str:
    more = ", ..." if len(headings) > 12 else "."
    return f"It has {', '.join(map(shown, headings[:12]))}{more}"


def check_size(name: str, rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise too_many(name, limit, what)


def too_many(name: str, limit: int, what: str) -> BadInput:
    return BadInput(f"{name} has more than {limit:,} {what}. Split it into parts.")


def too_large(name: str, limit: int) -> BadInput:
    return BadInput(f"{name} is larger than {limit // 2**20:,} MiB. Split it into parts.")
