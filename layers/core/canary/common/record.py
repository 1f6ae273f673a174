"""The base of every result, and the one number type that results use for money."""

from collections.abc import Sequence
from decimal import Context, Decimal
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, PlainSerializer, WithJsonSchema

PLACES = 8
_QUANTUM = Decimal(1).scaleb(-PLACES)
_quantize = Context(prec=200).quantize
_ZERO = Decimal(0).quantize(_QUANTUM)

Amount = Annotated[
    Decimal,
    PlainSerializer(float, return_type=float, when_used="json"),
    WithJsonSchema({"type": "number"}),
]
"""A decimal in the code, and a number in JSON."""


class Record(BaseModel):
    """An immutable result. Its validator is built on first use, which keeps cold starts short."""

    model_config = ConfigDict(frozen=True, defer_build=True)


def rows_of(row_type: Any, columns: Sequence[Sequence[Any]]) -> list[Any]:
    """Named tuples from their columns."""
    return list(map(row_type._make, zip(*columns, strict=True)))


def rounded(value: Decimal) -> Decimal:
    """A derived value at the precision that is stored and fingerprinted."""
    return _quantize(value, _QUANTUM) or _ZERO  # never a negative zero


def rounded_or_none(value: Decimal | None) -> Decimal | None:
    return None if value is None else _quantize(value, _QUANTUM) or _ZERO
