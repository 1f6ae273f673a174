"""Files of one symbol, folded into series that each stand on one adjustment basis."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Literal, NamedTuple

from canary.prices.model.basis import Agreement, compare, is_split_size, scaled, split_near
from canary.prices.model.packed import NO_CLOSES, Closes, Packed, concatenated, pack
from canary.prices.model.tickers import parse_ticker

Kind = Literal["plain", "adjusted", "total_return"]
"""Scores use plain closes, or those of a file that has only dividend-adjusted ones. Any file's
dividend-adjusted closes also make a series of the total return."""

_LARGEST_STEP = Decimal("1.3")
"""Files that share no day are joined only if the price moves by less between them."""


class FileCloses(NamedTuple):
    """One symbol's closes, from one file or from several that fit together."""

    symbol: str
    """Empty when the file gives only a conid."""
    conid: str
    packed: Packed
    kind: Kind = "plain"
    split_adjusted: bool = False
    """Whether that is known."""
    disputed: Packed = NO_CLOSES
    """The highest close of each day on which the files differ. `packed` has the lowest."""

    @property
    def name(self) -> str:
        return self.symbol or self.conid

    @property
    def family(self) -> tuple[str, str]:
        """The same for all series that may be of one share, such as `AAPL` and `AAPL.US`."""
        return self.symbol.partition(".")[0], self.conid


class Overlap(NamedTuple):
    """How a file stood to a series that was held, on the days that both have."""

    agreement: Agreement
    held: Closes
    new: Closes


def add_closes(
    held: Iterable[FileCloses], new: FileCloses, *, replace: bool = False
) -> tuple[list[FileCloses], list[Overlap]]:
    """A family's series after one more file. With `replace`, the file wins on its days."""
    kept, overlaps, merged = [], [], new
    for other in by_precedence(held):
        if other.kind != new.kind or not _may_be_one_share(other.symbol, new.symbol):
            kept.append(other)
            continue
        overlap = _overlap(other, new)
        overlaps.append(overlap)
        factor, differing = overlap.agreement
        if replace and other.symbol != new.symbol:
            other = _without(other, differing)
        elif replace and (factor is None or _would_rescale(other, new, factor)):
            other = _without(other, new.packed.dates)
        if not other.packed.days:
            continue
        winning = new.packed.dates if replace else ()
        if other.symbol == new.symbol and (joined := _joined(other, merged, set(winning))):
            merged = joined
        else:
            kept.append(other)
    return [*kept, merged], overlaps


def unite(files: Iterable[FileCloses]) -> list[FileCloses]:
    """The series of a listing, whatever its files call it. The preferred one comes first."""
    united: list[FileCloses] = []
    for file in by_precedence(files):
        united, _ = add_closes(united, file._replace(symbol="", conid=""))
    return by_precedence(united)


def by_precedence(files: Iterable[FileCloses]) -> list[FileCloses]:
    """Plain closes first, and then those that end later. The order of imports plays no part."""
    return sorted(
        files,
        key=lambda file: (file.kind == "plain", file.packed.days[-10:], file.packed.size, file),
        reverse=True,
    )


def _may_be_one_share(one: str, other: str) -> bool:
    return one == other or parse_ticker(max(one, other)).root == min(one, other)


def _would_rescale(held: FileCloses, correction: FileCloses, factor: Fraction) -> bool:
    """Only an earlier download is brought to a later one's basis, and only across a split."""
    if factor == 1 or by_precedence([held, correction])[0] is correction:
        return False
    is_split = split_near(scaled(Decimal(1), factor))
    return held.packed.first <= correction.packed.first or not is_split


def _overlap(held: FileCloses, new: FileCloses) -> Overlap:
    newer, older = by_precedence([held, new])
    days = max(held.packed.first, new.packed.first), older.packed.last
    later, earlier = newer.packed.around(*days)[1], older.packed.around(*days)[1]
    undisputed = later.keys() & earlier.keys() - {*held.disputed.dates, *new.disputed.dates}
    staggered = older.packed.first < newer.packed.first and older.packed.last < newer.packed.last
    shared = {day: (later[day], earlier[day]) for day in undisputed}
    # Downloads that end on one day have had the same dividends.
    is_same_day = older.packed.last == newer.packed.last
    agreement = compare(shared, staggered=staggered, splits_only=is_same_day)
    return Overlap(agreement, *((later, earlier) if newer is held else (earlier, later)))


def _joined(held: FileCloses, new: FileCloses, winning: set[date]) -> FileCloses | None:
    """One series on the basis of the one that ends later, or None if the two do not fit."""
    (factor, differing), old, fresh = _overlap(held, new)
    steps = [] if old.keys() & fresh.keys() else _steps_between(old, fresh)
    # Each download of total returns is adjusted up to its own day.
    is_apart = bool(steps) and new.kind == "total_return"
    if factor is None or is_apart or any(max(step, 1 / step) >= _LARGEST_STEP for step in steps):
        return None
    if by_precedence([held, new])[0] is held:
        new = _rescaled(new, factor)
    else:
        held = _rescaled(held, factor)
    days = max(held.packed.first, new.packed.first), min(held.packed.last, new.packed.last)
    before, olds, after = held.packed.around(*days)
    ahead, news, behind = new.packed.around(*days)
    closes, disputed = olds | news, {}
    highest = [each.disputed.unpack() for each in (held, new)]
    for day in {*differing, *highest[0], *highest[1]} - winning:
        seen = [each[day] for each in (olds, news, *highest) if day in each]
        disputed[day] = max(seen)
        if day in closes:
            closes[day] = min(seen)
    for day in olds.keys() & news.keys() - disputed.keys() - winning:
        if olds[day] != news[day]:
            closes[day] = max(olds[day], news[day], key=_precision)
    packed = concatenated(before, ahead, pack(closes), after, behind)
    vouched = [each.packed.size for each in (held, new) if each.split_adjusted]
    adjusted = packed.size in vouched or (len(vouched) == 2 and not any(map(is_split_size, steps)))
    return new._replace(packed=packed, split_adjusted=adjusted, disputed=pack(disputed))


def _steps_between(one: Closes, other: Closes) -> list[Decimal]:
    """The moves from a close of either to the next day's, where that is the other's."""
    both = {**one, **other}
    return [both[b] / both[a] for a, b in pairwise(sorted(both)) if (a in one) != (b in one)]


def _precision(close: Decimal) -> tuple[int, Decimal]:
    """Of two closes that agree, the finer stands. More than six decimals come from a division."""
    places = -int(close.as_tuple().exponent)
    return places if places <= 6 else -1, close


def _rescaled(file: FileCloses, factor: Fraction) -> FileCloses:
    def times(packed: Packed) -> Packed:
        return pack({day: scaled(close, factor) for day, close in packed.unpack().items()})

    if factor == 1:
        return file
    return file._replace(packed=times(file.packed), disputed=times(file.disputed))


def _without(file: FileCloses, days: Iterable[date]) -> FileCloses:
    def less(packed: Packed) -> Packed:
        return pack({day: close for day, close in packed.unpack().items() if day not in gone})

    gone = set(days)
    return file._replace(packed=less(file.packed), disputed=less(file.disputed))
