"""A CSV or parquet file as columns of text, each cell knowing where it came from.

The columns are Arrow's, which hold a cell in a few bytes where Python's strings take sixty.
"""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa

from canary.common.errors import BadInput
from canary.common.files import delimited
from canary.common.files.cells import (
    MAX_BYTES,
    HeaderTest,
    Shelves,
    Unclaimed,
    check_size,
    heading_key,
    listed,
    shown,
)
from canary.common.files.numbers import DecimalMark, telling_mark
from canary.common.files.parquet import joined, parquet_columns, parquet_headings
from canary.common.files.text import WESTERN, Decoded
from canary.common.files.unpack import Document

_CELLS_AT_A_TIME = 2**16
_OTHER_KINDS = {
    r"(?i)<(!doctype|html|head|body|\?xml|Flex)": "a web page or XML, not a table.",
    r'"?Statement"?[,;\t]"?Header': "a broker's statement. Give it to `canary import`.",
    r'\[\s*[{\[]|\{\s*"': "JSON, not a table.",
    r"%PDF": "a PDF document, not a table.",
    r"$": "empty.",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    name: str
    headings: Sequence[str]
    columns: Sequence[Any]
    """Arrow's arrays. An empty or null cell is the empty string."""
    lines: Sequence[int]
    """The line on which each row begins, or else the row's number."""
    separator: str | None = None
    """None for a typed source such as parquet."""
    titles: Sequence[Sequence[str]] = ()
    """The rows above the header."""
    repeats: Sequence[int] = ()
    """The lines on which the header comes again, as where files were joined end to end."""
    encoding: str | None = None

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def keys(self) -> list[str]:
        return [heading_key(heading) for heading in self.headings]

    @cached_property
    def decimal_mark(self) -> DecimalMark | None:
        """As far as its first rows tell."""
        return telling_mark(cell for each in self.columns for cell in each[:2000].to_pylist())

    def find(self, *names: str) -> "Column | None":
        """The column with the first of these headings that the file has, however it is written."""
        for key in filter(self.keys.__contains__, map(heading_key, names)):
            found = [at for at, other in enumerate(self.keys) if other == key]
            if not all(self.columns[at].equals(self.columns[found[0]]) for at in found[1:]):
                raise BadInput(
                    f"{self.name} has {len(found)} different columns headed "
                    f"{shown(self.headings[found[0]])}. Remove or rename all but one."
                )
            return Column(self, found[0])
        return None

    def require(self, *names: str) -> "Column":
        column = self.find(*names)
        if column is None:
            raise BadInput(f"{self.name} has no {names[0]} column. {listed(self.headings)}")
        return column

    def where(self, row: int) -> str:
        return f"{self.name}, {'line' if self.separator else 'row'} {self.lines[row]}"

    def row(self, at: int) -> list[str]:
        return [column[at].as_py().strip() for column in self.columns] if at < len(self) else []

    def below(self, rows: int) -> "Table":
        return replace(
            self, columns=[each[rows:] for each in self.columns], lines=self.lines[rows:]
        )


@dataclass(frozen=True)
class Column:
    table: Table
    position: int

    @property
    def heading(self) -> str:
        return self.table.headings[self.position]

    def __iter__(self) -> Iterator[str]:
        cells, start, size = self.table.columns[self.position], 0, 64
        while start < len(cells):  # Many a caller wants only the first few.
            yield from cells[start : start + size].to_pylist()
            start, size = start + size, min(2 * size, _CELLS_AT_A_TIME)

    def at(self, rows: Sequence[int]) -> list[str]:
        return list(self.table.columns[self.position].take(pa.array(rows, pa.int32())).to_pylist())

    def with_cells(self, cells: Iterable[str]) -> "Column":
        """Other cells, which are refused under this column's heading and lines."""
        columns = [pa.array(list(cells), pa.string())]
        return Column(replace(self.table, headings=[self.heading], columns=columns), 0)

    def refuse(self, cell: str, problem: str) -> BadInput:
        """The error for the first row that holds this cell."""
        where = self.table.where(next(row for row, each in enumerate(self) if each == cell))
        return BadInput(f"{where}: {shown(cell)} under {shown(self.heading)} {problem}")


class Header(NamedTuple):
    """A file's headings, and what else is needed to read the rows below them."""

    document: Document
    headings: list[str]
    csv: delimited.Layout | None = None
    encoding: str | None = None
    among: Sequence[str] = WESTERN

    @property
    def keys(self) -> set[str]:
        return set(map(heading_key, self.headings))


def find_header(
    document: Document,
    *tests: HeaderTest,
    encoding: str | None = None,
    among: Sequence[str] = WESTERN,
) -> Header | None:
    """The first opening row whose `heading_key`s pass the first test, or else the next test."""
    if document.is_parquet:
        header = Header(document, parquet_headings(document.name, document.open()))
        return header if any(test(header.keys) for test in tests) else None
    text = Decoded(islice(document.chunks(), 2), encoding, among, document.name)
    opening = list(islice(text.lines(), delimited.TITLE_LINES))
    layout = next(filter(None, (delimited.find_layout(opening, test) for test in tests)), None)
    return layout and Header(document, layout.headings, layout, encoding, among)


def no_header(document: Document, needs: str, way_out: str = "") -> Unclaimed:
    name = document.name
    if document.is_parquet:
        headings = parquet_headings(name, document.open())
        return Unclaimed(f"{name} needs {needs}. {listed(headings)} {way_out}".strip())
    for pattern, kind in _OTHER_KINDS.items():
        if re.match(pattern, document.opening):
            return Unclaimed(f"{name} is {kind}")
    headings = delimited.widest_row(document.opening[:2000].splitlines()[:10])
    return Unclaimed(
        f"{name} needs a header row with {needs}. {listed(headings)} {way_out}".strip()
    )


def read_table(header: Header, shelves: Shelves | None = None) -> Table:
    """With `shelves` the file may be larger than memory."""
    document, headings, layout, encoding, among = header
    name, shelves = document.name, shelves or {}
    if not shelves:
        document.check_size(MAX_BYTES)
    if layout is None:
        return typed_table(name, headings, parquet_columns(name, document.open(), shelves))
    if not shelves:
        delimited.check_counts(name, document.chunks(), layout)
    text = Decoded(document.chunks(), encoding, among, name)
    parts: list[list[Any]] = [[] for _ in headings]
    lines = array("I")
    for rows, numbers in delimited.batches(name, text.lines(), layout, shelves):
        lines.extend(numbers)
        for column, cells in zip(parts, zip(*rows, strict=True), strict=True):
            column.append(pa.array(cells, pa.string()))
    return Table(
        name=name,
        headings=headings,
        columns=[joined(name, parts.pop(0)) for _ in headings],
        lines=lines,
        separator=layout.separator,
        titles=layout.titles,
        repeats=layout.repeats,
        encoding=text.encoding,
    )


def typed_table(name: str, headings: Sequence[str], columns: Sequence[Any]) -> Table:
    rows = len(columns[0]) if columns else 0
    check_size(name, rows, len(columns))
    return Table(name=name, headings=headings, columns=columns, lines=range(1, rows + 1))
