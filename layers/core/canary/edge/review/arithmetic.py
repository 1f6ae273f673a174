"""Sums and medians in which nothing known is `None`, never zero."""

import hashlib
import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from typing import TypeVar

from canary.common.record import rounded
from canary.edge.model.terms import PnlStatus

Key = TypeVar("Key")
Value = TypeVar("Value")

ZERO = Decimal(0)
ONE = Decimal(1)
CENT = Decimal("0.01")


def known(values: Iterable[Decimal | None]) -> list[Decimal]:
    return [value for value in values if value is not None]


def total(values: Collection[Decimal]) -> Decimal | None:
    return rounded(sum(values, ZERO)) if values else None


def sum_if_known(values: Iterable[Decimal | None]) -> Decimal | None:
    """The sum, if every value is known."""
    values = list(values)
    try:
        return sum(values, ZERO)  # type: ignore[type-var]
    except TypeError:
        return None


def less(amount: Decimal | None, *others: Decimal | None) -> Decimal | None:
    """The difference, if every value is known."""
    taken = sum_if_known(others)
    return None if amount is None or taken is None else amount - taken


def median(values: Sequence[Decimal]) -> Decimal | None:
    return rounded(statistics.median(values)) if values else None


def percentage(part: Decimal | int, of: Decimal | int) -> Decimal | None:
    return rounded(100 * Decimal(part) / of) if of else None


def money_coverage(part: Decimal | None, of: Decimal | None, unsized: int) -> Decimal | None:
    """A share of the traded money. It means nothing while some changes' sizes are unknown."""
    return None if unsized else percentage(part or ZERO, of or ZERO)


def subtotal(values: Collection[Decimal | None]) -> tuple[Decimal | None, PnlStatus]:
    """The sum of what is known, and how much of the whole that is."""
    amounts = known(values)
    if not amounts:
        return None, "unavailable"
    return total(amounts), "complete" if len(amounts) == len(values) else "partial"


def grouped(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    """A key that has no values gives an empty list."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def stable_id(prefix: str, content: str) -> str:
    """`content` names what was traded and when. A hashed order id could be found by trying."""
    return prefix + hashlib.sha256(content.encode()).hexdigest()[:24]
