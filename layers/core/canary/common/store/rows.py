"""Named tuples and records to typed Arrow columns and back, following their annotations."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Context, Decimal
from functools import cache
from itertools import repeat
from operator import attrgetter, is_
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import pyarrow as pa

from canary.common.errors import Unreadable
from canary.common.record import Record, rows_of

_BATCH = 1024
"""Few enough rows to stay in the processor's cache while each of their columns is taken."""

_TYPES = {
    str: pa.string(),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    date: pa.date32(),
    datetime: pa.timestamp("ms"),
}


def to_table(row_type: Any, rows: Sequence[Any], places: int) -> pa.Table:
    """Decimals are rounded to `places` digits after the point."""
    kinds = _kinds(row_type)
    if issubclass(row_type, Record):
        rows = list(map(attrgetter(*kinds), rows))
    parts: list[list[pa.Array]] = [[] for _ in kinds]
    for start in range(0, len(rows), _BATCH):
        columns = zip(*rows[start : start + _BATCH], strict=True)
        for part, kind, values in zip(parts, kinds.values(), columns, strict=True):
            part.append(_decimals(values, places) if kind is None else pa.array(values, kind))
    arrays = [
        _joined(part, kind or pa.decimal128(38, places))
        for part, kind in zip(parts, kinds.values(), strict=True)
    ]
    return pa.Table.from_arrays(arrays, names=list(kinds))


def from_table(row_type: Any, table: pa.Table) -> list[Any]:
    """A field with a default may be newer than the table."""
    if issubclass(row_type, Record):
        return [row_type(**row) for row in table.to_pylist()]
    stored, defaults = set(table.column_names), row_type._field_defaults
    if lacking := set(row_type._fields) - stored - defaults.keys():
        raise Unreadable(f"A stored table lacks the column {min(lacking)}.")
    columns = [
        _values(table[name].combine_chunks()) if name in stored else [defaults[name]] * len(table)
        for name in row_type._fields
    ]
    return rows_of(row_type, columns)


def _decimals(values: Sequence[Decimal | None], places: int) -> pa.Array:
    first = values[0]
    if first is not None and len(values) > 1 and all(map(is_, values, repeat(first))):
        return pa.repeat(_decimals(values[:1], places)[0], len(values))
    with suppress(pa.ArrowInvalid):
        return pa.array(values, pa.decimal128(38, places))
    quantize, last_place = Context(prec=200).quantize, Decimal(1).scaleb(-places)
    values = [None if value is None else quantize(value, last_place) for value in values]
    with suppress(pa.ArrowInvalid):
        return pa.array(values, pa.decimal128(38, places))
    return pa.array(values, pa.decimal256(76, places))


def _joined(parts: list[pa.Array], kind: pa.DataType) -> pa.ChunkedArray:
    kind = next((part.type for part in parts if pa.types.is_decimal256(part.type)), kind)
    return pa.chunked_array([p if p.type == kind else p.cast(kind) for p in parts], kind)


def _values(column: pa.Array) -> list[Any]:
    """Equal values share one object, as they do when a statement is first read."""
    if pa.types.is_list(column.type):
        return [tuple(values) for values in column.to_pylist()]
    encoded = column.dictionary_encode(null_encoding="encode")
    if pa.types.is_decimal(column.type):
        texts = encoded.dictionary.cast(pa.string()).to_pylist()
        distinct = [None if text is None else Decimal(text) for text in texts]
    else:
        distinct = encoded.dictionary.to_pylist()
    return list(map(distinct.__getitem__, encoded.indices.to_pylist()))


@cache
def _kinds(row_type: Any) -> dict[str, Any]:
    hints = get_type_hints(row_type)
    return {name: _kind(hints[name]) for name in getattr(row_type, "model_fields", hints)}


def _kind(hint: Any) -> Any:
    """The Arrow type; `None` for a decimal, whose width depends on its values."""
    origin = get_origin(hint)
    if origin in (Union, UnionType):
        return _kind(next(each for each in get_args(hint) if each is not NoneType))
    if origin in (tuple, list, Sequence):
        return pa.list_(_kind(get_args(hint)[0]))
    if origin is Literal:
        return pa.string()
    return None if hint is Decimal else _TYPES[hint]
