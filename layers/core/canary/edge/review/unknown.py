"""A figure that the evidence cannot give, with the reason."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import TypeVar

from canary.edge.model.terms import Lack

T = TypeVar("T")


class Unknown(Exception):
    """Whoever catches this reports the reason in place of the figure."""

    __slots__ = ("day", "reason")

    def __init__(self, reason: Lack, day: date | None = None) -> None:
        self.reason: Lack = reason
        self.day = day


Figure = Decimal | Unknown


def required(value: T | None, reason: Lack = "query_field_missing", day: date | None = None) -> T:
    if value is None:
        raise Unknown(reason, day)
    return value


def attempt(calculate: Callable[..., T], *arguments: object) -> T | Unknown:
    try:
        return calculate(*arguments)
    except Unknown as lack:
        return lack.with_traceback(None)  # which would keep the ledger alive


def or_raise(figure: T | Unknown) -> T:
    if isinstance(figure, Unknown):
        raise Unknown(figure.reason, figure.day)
    return figure


def amount_of(figure: Figure) -> Decimal | None:
    return None if isinstance(figure, Unknown) else figure


def reason_of(figure: object) -> Lack | None:
    return figure.reason if isinstance(figure, Unknown) else None
