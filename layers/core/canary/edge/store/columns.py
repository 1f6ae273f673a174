"""Rows as JSON columns and back, following their annotations. Decimals keep every digit."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from operator import attrgetter
from types import NoneType
from typing import Any, get_args, get_origin, get_type_hints

from canary.common.record import Record

Columns = dict[str, list[Any] | None]


def columns_of(row_type: Any, rows: Sequence[Any]) -> Columns:
    """A column whose values are all alike holds that value once, and one that repeats the column
    before it is null. Equal rows give equal columns."""
    columns: Columns = {}
    before: object = None
    for name, kind in _kinds(row_type).items():
        values = list(map(attrgetter(name), rows))
        if values[-1] == values[0] and values.count(values[0]) == len(values):
            del values[1:]
        columns[name] = None if (kind, values) == before else _encoded(kind, values)
        before = (kind, values)
    return columns | {"rows": [len(rows)]}


def rows_from(row_type: Any, columns: Columns) -> list[Any]:
    [count], decoded = columns["rows"] or [0], list[list[Any]]()
    for name, kind in _kinds(row_type).items():
        values = columns[name]
        decoded.append(_decoded(kind, values) * (count // len(values)) if values else decoded[-1])
    return list(map(row_type, *decoded))


def _encoded(kind: Any, values: list[Any]) -> list[Any]:
    if kind is Decimal:
        normalize = Decimal.normalize
        return [str(normalize(each)) if each else None if each is None else "0" for each in values]
    if kind in (date, datetime):
        return _mapped(kind.isoformat, values)
    if isinstance(kind, type) and issubclass(kind, Record):
        return [each and each.model_dump_json() for each in values]
    return values


def _decoded(kind: Any, values: list[Any]) -> list[Any]:
    if kind is Decimal:
        return _mapped(Decimal, values)
    if kind in (date, datetime):
        return _mapped(kind.fromisoformat, values)
    if get_origin(kind) is tuple:
        return list(map(tuple, values))
    if isinstance(kind, type) and issubclass(kind, Record):
        return _mapped(kind.model_validate_json, values)
    return values if kind in (int, bool) else _mapped(str, values)


def _mapped(convert: Callable[[Any], Any], values: list[Any]) -> list[Any]:
    """Equal values are converted once, and share the result."""
    distinct = set(values) - {None}
    return list(map(dict(zip(distinct, map(convert, distinct), strict=True)).get, values))


@cache
def _kinds(row_type: Any) -> dict[str, Any]:
    """Each field's type, without its `None`."""
    hints = get_type_hints(row_type).items()
    return {name: get_args(hint)[0] if NoneType in get_args(hint) else hint for name, hint in hints}
