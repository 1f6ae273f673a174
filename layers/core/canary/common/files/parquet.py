"""Parquet's and Arrow's typed columns as columns of text, within the limits of a CSV file."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from canary.common.errors import BadInput
from canary.common.files.cells import (
    MAX_CELLS,
    MAX_TABLE_BYTES,
    Shelves,
    check_size,
    too_large,
    too_many,
)

LONG_TEXT_ROWS = 16
"""How many rows are unpacked at a time where their texts are shelved."""


def parquet_headings(name: str, stream: IO[bytes]) -> list[str]:
    with _as_refusal(name):
        return list(pq.read_schema(stream).names)


def parquet_columns(name: str, stream: IO[bytes], shelves: Shelves) -> list[Any]:
    with _as_refusal(name):
        about = pq.read_metadata(stream)
        check_size(name, about.num_rows, about.num_columns)
        groups = [about.row_group(at) for at in range(about.num_row_groups)]
        if sum(abs(group.num_rows) for group in groups) != about.num_rows:
            raise ValueError  # Arrow would make room for the rows that each group claims.
        leaves = [about.schema.column(at) for at in range(about.num_columns)]
        lists = [at for at, leaf in enumerate(leaves) if leaf.max_repetition_level]
        if shelves and not lists:
            # Column by column, since a page of long texts is large and is unpacked whole.
            file = pq.ParquetFile(stream, metadata=about, buffer_size=2**20, pre_buffer=False)
            return [
                joined(name, (as_text(part.column(0), shelves.get(at)) for part in parts))
                for at, heading in enumerate(file.schema_arrow.names)
                for parts in [file.iter_batches(LONG_TEXT_ROWS, None, [heading], use_threads=False)]
            ]
        _check_unpacked(name, sum(group.total_byte_size for group in groups))
        # A text that many rows share is stored once, so it is measured before it is repeated.
        texts = [at for at, leaf in enumerate(leaves) if leaf.physical_type == "BYTE_ARRAY"]
        file = pq.ParquetFile(stream, metadata=about, read_dictionary=texts)
        if lists:  # `column` aborts the process on damaged metadata, where a scan raises.
            file.reader.scan_contents(lists)
        if sum(group.column(at).num_values for group in groups for at in lists) > MAX_CELLS:
            raise too_many(name, MAX_CELLS, "cells")
        table = file.read(use_threads=False)
        _check_unpacked(name, sum(_unpacked(part) for each in table for part in each.chunks))
        return [
            joined(name, (as_text(part, shelves.get(at)) for part in column.chunks))
            for at, column in enumerate(table.columns)
        ]


def as_text(array: Any, shelve: Callable[[str], str] | None = None) -> Any:
    """Each value as it prints. A null is the empty text, and a list or an object is JSON."""
    if pa.types.is_dictionary(array.type):
        array = array.cast(array.type.value_type)
    array.validate(full=True)  # Reading does not check that a text is UTF-8.
    kind = array.type
    is_plain = pa.types.is_floating, pa.types.is_integer, pa.types.is_date, pa.types.is_string
    if any(test(kind) for test in is_plain) and not shelve:
        return array.cast(pa.string()).fill_null("")
    if pa.types.is_timestamp(kind):  # Python has no nanoseconds.
        array = array.cast(pa.timestamp("us", kind.tz), safe=False)
    return pa.array(list(map(shelve or str, map(text_of, array.to_pylist()))), pa.string())


def text_of(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | dict | bool):
        value = json.dumps(value, default=str, ensure_ascii=False)
    # JSON can hold half of a surrogate pair, which no stored text can.
    return "" if value is None else str(value).encode(errors="replace").decode()


def joined(name: str, parts: Iterable[Any]) -> Any:
    """One column from its parts."""
    kept, size = [pa.array([], pa.string())], 0
    for part in parts:
        kept.append(part)
        _check_unpacked(name, size := size + part.nbytes)
    return pa.concat_arrays(kept)


@contextmanager
def _as_refusal(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, OverflowError, LookupError) as error:
        raise BadInput(f"{name} is a damaged or incomplete parquet file.") from error


def _check_unpacked(name: str, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise too_large(f"{name}, unpacked,", MAX_TABLE_BYTES)


def _unpacked(array: Any) -> int:
    """The bytes that an array takes once each row has its own copy of its text."""
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(_unpacked, array.flatten()))
    return _unpacked(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)
