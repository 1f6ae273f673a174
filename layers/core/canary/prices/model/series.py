"""Several files of one symbol, made into series that each stand on one adjustment basis."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from canary.common.record import rounded

Closes = Mapping[date, Decimal]

_TOLERANCE = Decimal("0.0001")
_SPLIT_TOLERANCE = Decimal("0.002")
_LARGEST_STEP = Decimal("1.3")
"""Files that share no day are joined only if the price moves by less between them."""


class Packed(NamedTuple):
    """Closes as stored: two runs of words, in date order. Only the needed ones are unpacked."""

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
        return (len(self.days) + 1) // 11

    @property
    def dates(self) -> tuple[date, ...]:
        return _days(self.days)

    def unpack(self) -> dict[date, Decimal]:
        return dict(zip(self.dates, map(Decimal, self.closes.split()), strict=True))


NO_CLOSES = Packed("", "")


def pack(closes: Closes) -> Packed:
    days = tuple(sorted(closes))
    return Packed(_words(days), " ".join([f"{closes[day].normalize():f}" for day in days]))


# Most series of one file have the same days.
@lru_cache(maxsize=16)
def _days(words: str) -> tuple[date, ...]:
    return tuple(map(date.fromisoformat, words.split()))


@lru_cache(maxsize=16)
def _words(days: tuple[date, ...]) -> str:
    return " ".join(map(date.isoformat, days))


class FileCloses(NamedTuple):
    """One symbol's closes from one file."""

    symbol: str
    """Empty when the file gives only a conid."""
    conid: str
    packed: Packed
    dividend_adjusted: bool = False
    original: str = ""
    rank: int = 0
    """Among files that end on one day and disagree, the higher was imported later."""
    adjusted: Packed = NO_CLOSES
    """The closes adjusted for dividends, where the file has them beside the plain ones."""
    encoding: str = ""

    @property
    def total_return(self) -> Packed:
        return self.packed if self.dividend_adjusted else self.adjusted

    @property
    def name(self) -> str:
        return self.symbol or self.conid

    @property
    def family(self) -> tuple[str, str]:
        """Files of `AAPL` and of `AAPL.US` are of one symbol."""
        return self.symbol.removesuffix(".US"), self.conid


class Agreement(NamedTuple):
    """How an older file stands to a newer one on the days that both have."""

    factor: Fraction | None
    """What brings the older to the newer's basis, or None when nothing does."""
    differing: list[date]
    """The days that differ even so."""

    @property
    def exact(self) -> bool:
        return self.factor == 1 and not self.differing


def by_precedence(files: Iterable[FileCloses]) -> list[FileCloses]:
    """The one that ends later comes first. Only `rank` depends on the order of import."""
    return sorted(
        files,
        key=lambda file: (file.packed.last, file.rank, len(file.packed.closes), file),
        reverse=True,
    )


def compare(newer: Closes, older: Closes) -> Agreement | None:
    """None when they share no day."""
    shared = sorted(newer.keys() & older.keys())
    if not shared:
        return None
    # A file saved during a session ends on a price that is no close, and vendors correct a few.
    allowed = len(shared) // 10 + (len(shared) > 2 and shared[-1] == max(older))
    as_they_are = _differing(newer, older, shared, Fraction(1))
    if len(as_they_are) <= allowed:
        return Agreement(Fraction(1), as_they_are)
    ratio = sorted(newer[day] / older[day] for day in shared)[len(shared) // 2]
    for factor in (_split_near(ratio), Fraction(ratio) if len(shared) > 2 else None):
        if factor and len(differing := _differing(newer, older, shared, factor)) <= allowed:
            return Agreement(factor, differing)
    return Agreement(None, as_they_are)


@dataclass
class _Basis:
    dividend_adjusted: bool
    closes: dict[date, Decimal]


def unite(files: Iterable[FileCloses], *, across_gaps: bool = True) -> list[dict[date, Decimal]]:
    """The preferred series first. A file that fits no other's basis stays a series of its own,
    and only if it reaches further back than those that it contradicts."""
    bases: list[_Basis] = []
    for file in by_precedence(files):
        closes = file.packed.unpack()
        outdone = False
        for basis in bases:
            agreement = compare(basis.closes, closes)
            if not (agreement or across_gaps):
                continue
            if factor := agreement.factor if agreement else _adjoins(basis, file, closes):
                scaled = {day: _scaled(close, factor) for day, close in closes.items()}
                basis.closes = dict(sorted((scaled | basis.closes).items()))
                break
            outdone |= agreement is not None and min(basis.closes) <= file.packed.first
        else:
            if not outdone:
                bases.append(_Basis(file.dividend_adjusted, closes))
    return [basis.closes for basis in bases]


def unite_total_return(files: Iterable[FileCloses]) -> list[dict[date, Decimal]]:
    """Each download is adjusted up to its own day, so only shared days can join two."""
    adjusted = (file._replace(packed=file.total_return) for file in files if file.total_return.days)
    return unite(adjusted, across_gaps=False)


def with_file(held: Iterable[FileCloses], new: FileCloses) -> list[FileCloses]:
    """One symbol's files after another import, less those whose every day a better file has."""
    files = [file for file in held if file._replace(rank=0) != new]
    if not files:
        return [new]
    closes = new.packed.unpack()
    tied = [file for file in files if file.packed.last == new.packed.last]
    ranks = [file.rank + _contradicts(file, closes) for file in tied]
    kept: list[FileCloses] = []
    for file in by_precedence([*files, new._replace(rank=max(ranks, default=0))]):
        days = set(file.packed.days.split())
        if not any(
            better.symbol == file.symbol
            and better.packed.first <= file.packed.first
            and days.issubset(better.packed.days.split())
            and (better.total_return.days or not file.total_return.days)
            for better in kept
        ):
            kept.append(file)
    return [file._replace(rank=_dense_rank(file, kept)) for file in kept]


def _contradicts(file: FileCloses, closes: Closes) -> bool:
    agreement = compare(closes, file.packed.unpack())
    return agreement is not None and not agreement.exact


def _dense_rank(file: FileCloses, files: list[FileCloses]) -> int:
    """Counted from zero, so that repeating a round of imports stores the same thing."""
    tied = {other.rank for other in files if other.packed.last == file.packed.last}
    return sum(rank < file.rank for rank in tied)


def _adjoins(basis: _Basis, file: FileCloses, closes: Closes) -> Fraction | None:
    after = min(day for day in basis.closes if day > file.packed.last)
    step = basis.closes[after] / closes[file.packed.last]
    alike = basis.dividend_adjusted == file.dividend_adjusted
    return Fraction(1) if alike and 1 / _LARGEST_STEP < step < _LARGEST_STEP else None


def _split_near(ratio: Decimal) -> Fraction | None:
    larger = max(ratio, 1 / ratio)
    split = Fraction(larger).limit_denominator(4 if larger < 3 else 1)
    if split == 1 or abs(_scaled(Decimal(1), split) / larger - 1) > _SPLIT_TOLERANCE:
        return None
    return split if ratio > 1 else 1 / split


def _differing(newer: Closes, older: Closes, days: list[date], factor: Fraction) -> list[date]:
    def differs(new: Decimal, old: Decimal) -> bool:
        rounding = max(_half_step(new), _scaled(_half_step(old), factor))
        return abs(new - _scaled(old, factor)) > max(rounding, new * _TOLERANCE)

    unequal = days if factor != 1 else [day for day in days if newer[day] != older[day]]
    return [day for day in unequal if differs(newer[day], older[day])]


def _half_step(close: Decimal) -> Decimal:
    """How far rounding can have moved a close, which is printed at least to the cent."""
    return Decimal(5).scaleb(min(int(close.as_tuple().exponent), -2) - 1)


def _scaled(close: Decimal, factor: Fraction) -> Decimal:
    if factor == 1:
        return close
    exact = close * factor.numerator / factor.denominator
    return rounded(exact) or exact
