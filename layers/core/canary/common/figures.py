"""How numbers are written for people. This is the only place where money is rounded to cents."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

UNKNOWN = "unknown"
_DISPLAY = Context(prec=200, rounding=ROUND_HALF_UP)


def rounded(value: Decimal, places: int) -> Decimal:
    return _DISPLAY.plus(_DISPLAY.quantize(value, Decimal(1).scaleb(-places)))


def money(value: Decimal | None, currency: str | None = None, *, signed: bool = True) -> str:
    if value is None:
        return UNKNOWN
    cents = rounded(value, 2)
    text = f"{cents:+,f}" if signed and cents else f"{cents:,f}"
    return f"{text} {currency}" if currency else text


def percent(value: Decimal | None, places: int = 2) -> str:
    """A signed change."""
    return UNKNOWN if value is None else f"{rounded(value, places):+,f}%"


def share(value: Decimal | None) -> str:
    """A part of a whole. Rounding never turns a little into none, or most into all."""
    if value is None:
        return UNKNOWN
    tenths = rounded(value, 1)
    if tenths != value and tenths in (0, 100):
        return "over 99.9%" if tenths else "under 0.1%"
    return f"{tenths.normalize():f}%"


def number(value: Decimal | None, places: int = 6, *, signed: bool = False) -> str:
    """A quantity, a price or a rate, without trailing zeros."""
    if value is None:
        return UNKNOWN
    return format(rounded(value, places).normalize(_DISPLAY), "+,f" if signed else ",f")


def exact(value: Decimal) -> str:
    """Every digit, with no exponent and no trailing zeros."""
    return f"{value.normalize(_DISPLAY):f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def some_of(names: Sequence[str], most: int = 8, unlisted: int = 0) -> str:
    more = len(names[most:]) + unlisted
    return ", ".join(names[:most]) + f" and {more:,} more" * bool(more)
