"""Closes as they are stored: two runs of words in date order, unpacked only where needed."""

import struct
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from datetime import date
from decimal import Context, Decimal
from functools import lru_cache
from typing import NamedTuple

Closes = Mapping[date, Decimal]

_WIDTH = len("2025-01-02 ")
_SINGLE_PRECISION = Context(prec=7)
_SIGNIFICANT = Context(prec=12)


class Packed(NamedTuple):
    days: str
    closes: str

    @property
    def first(self) -> date:
        return date.fromisoformat(self.days[:10])

    @property
    def last(self) -> date:
        return date.fromisoformat(self.days[-10:])

    @property
    def size(self) -> int:
        return (len(self.days) + 1) // _WIDTH

    @property
    def dates(self) -> tuple[date, ...]:
        return _days(self.days)

    def unpack(self) -> dict[date, Decimal]:
        return dict(zip(self.dates, map(Decimal, self.closes.split()), strict=True))

    def around(self, first: date, last: date) -> tuple["Packed", dict[date, Decimal], "Packed"]:
        """These days and one more on either side, unpacked, between what comes before and after.

        So a night's closes join a long history at the cost of that night.
        """
        days, rows = self.days, range(self.size)

        def day(row: int) -> str:
            return days[row * _WIDTH : row * _WIDTH + 10]

        start = max(bisect_left(rows, str(first), key=day) - 1, 0)
        stop = min(bisect_right(rows, str(last), key=day) + 1, len(rows))
        words = self.closes.rsplit(" ", len(rows) - start)
        before = Packed(days[: start * _WIDTH].rstrip(), words.pop(0) if start else "")
        within = Packed(days[start * _WIDTH : stop * _WIDTH], " ".join(words[: stop - start]))
        after = Packed(days[stop * _WIDTH :], " ".join(words[stop - start :]))
        return before, within.unpack(), after


NO_CLOSES = Packed("", "")


def pack(closes: Closes) -> Packed:
    days = tuple(sorted(closes))
    return Packed(_words(days), " ".join([f"{closes[day].normalize():f}" for day in days]))


def as_quoted(close: Decimal) -> Decimal:
    """Yahoo keeps prices in single precision, and so prints 380.30 as 380.29998779296875."""
    short = _SINGLE_PRECISION.plus(close)
    if short == close:
        return close
    (single,) = struct.unpack("f", struct.pack("f", float(short)))
    return short if abs(single / float(close) - 1) < 1e-11 else _SIGNIFICANT.plus(close)


def concatenated(*parts: Packed) -> Packed:
    return Packed(*(" ".join(filter(None, run)) for run in zip(*parts, strict=True)))


# Most series of one file have the same days.
@lru_cache(maxsize=16)
def _days(words: str) -> tuple[date, ...]:
    return tuple(map(date.fromisoformat, words.split()))


@lru_cache(maxsize=16)
def _words(days: tuple[date, ...]) -> str:
    return " ".join(map(date.isoformat, days))
