"""News and filings in JSON or JSON Lines, as a table."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from canary.common.errors import BadInput
from canary.common.files.cells import (
    MAX_BYTES,
    MAX_TABLE_BYTES,
    check_size,
    heading_key,
    too_large,
)
from canary.common.files.parquet import text_of
from canary.common.files.table import Table, typed_table
from canary.common.files.text import ANY_SCRIPT, Decoded
from canary.common.files.unpack import Document

_JSON = re.compile(r'\[\s*[{\]]|\{\s*"')
_LISTS_OF_RECORDS = ("news", "data", "results", "articles", "feed", "items", "stories", "records")


def is_json(document: Document) -> bool:
    return bool(_JSON.match(document.opening))


def json_table(
    document: Document,
    encoding: str | None,
    shelf_for: Callable[[str], Callable[[str], str] | None],
) -> Table:
    """`shelf_for` gives, by its heading, what puts a column's long texts aside."""
    name, text = document.name, Decoded(document.chunks(), encoding, ANY_SCRIPT, document.name)
    rows: list[dict[str, str]] = []
    keep: dict[str, Callable[[str], str]] = {}
    size = 0
    for record in (record for value in _values(name, text.lines()) for record in _records(value)):
        if not isinstance(record, dict):
            raise BadInput(f"{name}, row {len(rows) + 1}: it is not a JSON object.")
        keep |= {key: shelf_for(key) or str for key in record if key not in keep}
        rows.append({key: keep[key](text_of(field)) for key, field in record.items()})
        check_size(name, len(rows), len(keep))
        if (size := size + sum(map(len, rows[-1].values()))) > MAX_TABLE_BYTES:
            raise too_large(name, MAX_TABLE_BYTES)
    columns = [pa.array([row.pop(key, "") for row in rows], pa.large_string()) for key in keep]
    return replace(typed_table(name, list(keep), columns), encoding=text.encoding)


def _values(name: str, lines: Iterable[str]) -> Iterator[Any]:
    """One for each line, or one for the file if its first line is not a complete value."""
    numbered = ((at, line) for at, line in enumerate(lines, 1) if line.strip())
    at, first = next(numbered)
    try:
        yield _parsed(name, first, at)
    except BadInput:
        text = io.StringIO()
        text.write(first)
        for _, line in numbered:
            text.write(line)
            if text.tell() > MAX_BYTES:
                raise too_large(name, MAX_BYTES) from None
        yield _parsed(name, text.getvalue(), at)
    yield from (_parsed(name, line, at) for at, line in numbered)


def _parsed(name: str, text: str, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip(), parse_constant=lambda _: None, strict=False)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise BadInput(f"{name}, line {line}: the JSON is damaged or cut short.") from None


def _records(value: Any) -> Iterable[Any]:
    """A list, a vendor's reply around one, pandas' object of columns, or a single record."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if "date" not in map(heading_key, value):
        for key in _LISTS_OF_RECORDS:
            if isinstance(value.get(key), list):
                return value[key]  # type: ignore[no-any-return]
    if value and all(isinstance(column, dict) for column in value.values()):
        rows = next(iter(value.values()))
        return ({key: column.get(row) for key, column in value.items()} for row in rows)
    return [value]
