"""Whether two downloads of one share's closes are adjusted alike, and what would make them so."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from canary.common.record import rounded

AS_IT_IS = Fraction(1)

_TOLERANCE = Decimal("0.0001")
_SPLIT_TOLERANCE = Decimal("0.002")
_TWO_FOR_ONE = Decimal("1.8")
_FEW_DAYS = 5

Shared = Mapping[date, tuple[Decimal, Decimal]]
"""The newer and the older download's close, on each day that both have."""


class Agreement(NamedTuple):
    factor: Fraction | None
    """What brings the older download to the newer's basis, or None when nothing does."""
    differing: list[date]
    """The days that differ even so."""


def is_split_size(move: float | Decimal) -> bool:
    """Whether a close, as a multiple of the one before, could show a split.

    The smallest usual ones are 5 for 4 and 2 for 3, and the day's own move comes on top.
    """
    return not 0.82 < float(move) < 1.4


def pasted_on(closes: Mapping[date, Decimal], adjusted: Mapping[date, Decimal]) -> date | None:
    """The first day on which adjusted closes may pass from one download to another, across a split.

    Real falls of a third are common, so such a move counts only if the adjustment starts anew: in
    one download the adjusted close never loses against the plain one. A 2 for 1 counts by itself.
    """
    for before, day in pairwise(sorted(adjusted)):
        if is_split_size(move := adjusted[day] / adjusted[before]):
            plain = closes[day] / closes[before] if {before, day} <= closes.keys() else move
            if max(move, 1 / move) >= _TWO_FOR_ONE or move < plain * (1 - _SPLIT_TOLERANCE):
                return day
    return None


def compare(shared: Shared, *, staggered: bool, splits_only: bool = False) -> Agreement:
    """`staggered` downloads each have days beyond the other's. Any other could be a correction."""
    allowed = max(len(shared) // 10, min(_FEW_DAYS, (len(shared) - 1) // 2))
    as_they_are = _differing(shared, AS_IT_IS)
    if len(as_they_are) <= allowed:
        return Agreement(AS_IT_IS, as_they_are)
    ratio = sorted(new / old for new, old in shared.values())[len(shared) // 2]
    across_a_split = staggered and is_split_size(ratio)
    is_short = not staggered and len(shared) <= _FEW_DAYS
    dividends = None if splits_only or is_short else Fraction(ratio)
    if len(shared) > 1 or across_a_split:
        for factor in filter(None, (split_near(ratio), dividends)):
            if len(differing := _differing(shared, factor)) <= allowed:
                return Agreement(factor, differing)
    is_correction = len(shared) <= _FEW_DAYS and not across_a_split
    return Agreement(AS_IT_IS if is_correction else None, as_they_are)


def split_near(ratio: Decimal) -> Fraction | None:
    larger = max(ratio, 1 / ratio)
    split = Fraction(larger).limit_denominator(4 if larger < 3 else 1)
    if split == 1 or abs(scaled(Decimal(1), split) / larger - 1) > _SPLIT_TOLERANCE:
        return None
    return split if ratio > 1 else 1 / split


def differs(new: Decimal, old: Decimal, factor: Fraction = AS_IT_IS) -> bool:
    """Whether two closes are further apart than rounding explains."""
    rounding = max(_half_step(new), scaled(_half_step(old), factor))
    return abs(new - scaled(old, factor)) > max(rounding, new * _TOLERANCE)


def scaled(close: Decimal, factor: Fraction) -> Decimal:
    if factor == 1:
        return close
    exact = close * factor.numerator / factor.denominator
    return rounded(exact) or exact


def factor_text(factor: Fraction) -> str:
    return str(factor) if factor.denominator <= 1000 else f"{float(factor):.6g}"


def _differing(shared: Shared, factor: Fraction) -> list[date]:
    unscaled = factor == 1
    return sorted(
        day
        for day, (new, old) in shared.items()
        if not (unscaled and new == old) and differs(new, old, factor)
    )


def _half_step(close: Decimal) -> Decimal:
    """How far rounding can have moved a close, which is printed at least to the cent."""
    return Decimal(5).scaleb(min(int(close.as_tuple().exponent), -2) - 1)
