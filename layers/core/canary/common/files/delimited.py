"""CSV as people save it: any separator, with titles, blank rows and footers around the table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec, module_from_spec
from itertools import islice
from typing import Any, NamedTuple

from canary.common.errors import BadInput
from canary.common.files.cells import (
    MAX_BYTES,
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_LINES,
    MAX_ROWS,
    HeaderTest,
    Shelves,
    check_size,
    heading_key,
    too_many,
)

TITLE_LINES = 100
_SEPARATORS = ",;\t|"
_BATCH_CELLS = 100_000

_DECLARED_SEPARATOR = re.compile(r'\s*"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
FOOTER_LABEL = re.compile(
    r"#|(grand |sub)?totals?\b|(sum|summe|average|mean|count|source|notes?|highest|end)\b",
    re.IGNORECASE,
)
_LIKE_A_DATE = re.compile(r"\d{1,4}[-/. ]\w{1,9}[-/. ]\d{1,4}|\w{3,9} \d\d?, \d{4}|\d{8}$")

_COULD_BE_A_DATE = re.compile(r"\s*\d{5}|.{0,20}(19|20)\d\d|\s*\d\d?[-/. ]\w+[-/. ]\d\d")

# The limit on a cell's size belongs to the module, so a copy of it spares the user's own program.
_spec: Any = find_spec("_csv")
_csv: Any = module_from_spec(_spec)
_spec.loader.exec_module(_csv)
_csv.field_size_limit(MAX_BYTES)


class Layout(NamedTuple):
    line: int
    separator: str
    headings: list[str]
    titles: list[list[str]]
    repeats: list[int]
    """The lines on which the header comes again. Reading the rows fills it."""


def find_layout(opening: Sequence[str], is_header: HeaderTest) -> Layout | None:
    opening = [line[: 50 * MAX_COLUMNS] for line in opening]
    declared = _DECLARED_SEPARATOR.match("".join(opening[:5])[:200])
    # Each line is split alone, so that a stray quote in a title cannot swallow the header.
    for at, line in enumerate(opening):
        for separator in (declared[1].strip('"') if declared else "") + _SEPARATORS:
            headings = _split(line, separator)
            if len(headings) > 1 and is_header(set(map(heading_key, headings))):
                titles = [_split(title, separator) for title in opening[:at]]
                return Layout(at + 1, separator, headings, [row for row in titles if any(row)], [])
    return None


def widest_row(lines: Iterable[str]) -> list[str]:
    return max((_split(line, mark) for line in lines for mark in _SEPARATORS), key=len)


def check_counts(name: str, chunks: Iterable[bytes], layout: Layout) -> None:
    """Counting is quick, and the parser would have to hold or visit each line and cell."""
    lines = separators = 0
    for chunk in chunks:
        lines += chunk.count(b"\n") or chunk.count(b"\r")
        separators += chunk.count(layout.separator.encode())
    if lines > MAX_LINES:
        raise too_many(name, MAX_LINES, "lines")
    if separators > 2 * MAX_CELLS:
        raise too_many(name, MAX_CELLS, "cells")


def batches(
    name: str, text: Iterable[str], layout: Layout, shelves: Shelves
) -> Iterator[tuple[list[list[str]], list[int]]]:
    """The rows below the header, each as wide as it, and the lines on which they begin."""
    width = len(layout.headings)
    check_size(name, 0, width)
    most_rows, size = min(MAX_ROWS, MAX_CELLS // width), _BATCH_CELLS // width
    first: list[str] = []
    rows: list[list[str]] = []
    lines: list[int] = []
    is_ended = True
    for count, (line, row, is_ended) in enumerate(_rows(name, text, layout), 1):  # noqa: B007
        if count > most_rows or len(row) > MAX_COLUMNS:
            check_size(name, count, max(width, len(row)))
        if len(rows) > size and not _is_footer(rows[-1], first):
            yield _evened(name, rows, lines, layout), lines
            rows, lines = [], []
        if shelves:
            row = [shelves.get(at, str)(cell) for at, cell in enumerate(row)]
        first = first or row
        rows.append(row)
        lines.append(line)
    while rows and _is_footer(rows[-1], first):
        del rows[-1], lines[-1]
        is_ended = True
    if rows and not is_ended and len(rows[-1]) < width and all(len(r) == width for r in rows[:-1]):
        raise BadInput(f"{name}, line {lines[-1]}: the file ends in mid-row. Download it again.")
    if rows:
        yield _evened(name, rows, lines, layout), lines


def _reader(lines: Iterator[str], separator: str) -> Any:
    return _csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")


def _split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(_reader(iter([line]), separator), [])]


def _rows(name: str, text: Iterable[str], layout: Layout) -> Iterator[tuple[int, list[str], bool]]:
    """Each row's line, its cells and whether its line is ended, less blank rows and headers."""
    exhausted = False
    taken: list[str] = []

    def below_header() -> Iterator[str]:
        nonlocal exhausted
        for each in islice(text, layout.line, None):
            if "\0" in each:
                raise BadInput(f"{name} is not a text file: it holds binary data.")
            taken.append(each)
            yield each
        exhausted = True

    line, first = layout.line + 1, None
    for row in _reader(below_header(), layout.separator):
        if exhausted:  # Only an open quote makes the reader ask for a line past the last.
            raise BadInput(f"{name}, line {line}: a quote is opened and never closed.")
        if len(taken) > 1 and _are_rows(taken, layout, first or row):
            raise BadInput(
                f"{name}, line {line}: a quote opens here and takes in the rows down to line "
                f'{line + len(taken) - 1}. Close it, or write a quote inside text as "".'
            )
        if row == layout.headings:
            layout.repeats.append(line)
        elif row and (row[0].strip() or "".join(row).strip()):
            first = first or row
            yield line, row, taken[-1][-1] == "\n"
        line += len(taken)
        taken.clear()


def _evened(name: str, rows: list[list[str]], lines: list[int], layout: Layout) -> list[list[str]]:
    width = len(layout.headings)
    for at in [at for at, row in enumerate(rows) if len(row) != width]:
        if "".join(rows[at][width:]).strip():
            raise BadInput(
                f"{name}, line {lines[at]}: the row has {len(rows[at])} cells, and the header "
                f"{width}. Put quotes around any value that holds {layout.separator!r}."
            )
        rows[at] = (rows[at] + [""] * width)[:width]
    return rows


def _are_rows(lines: Sequence[str], layout: Layout, example: Sequence[str]) -> bool:
    """Whether lines that a quote has joined into one row are each a dated row of the table."""
    rows = (line.replace('"', "").split(layout.separator) for line in lines)
    return sum(len(row) >= len(layout.headings) and _dated_like(row, example) for row in rows) > 1


def _dated_like(row: Sequence[str], example: Sequence[str]) -> bool:
    """Whether the row has a date where the example has its first, and written in the same way."""
    at = next((at for at, cell in enumerate(example) if _COULD_BE_A_DATE.match(cell)), len(row))
    return at < len(row) and _shape(row[at]) == _shape(example[at])


def _shape(cell: str) -> str:
    letters = re.sub(r"[^\W\d]+\.?", "a", cell[:80].strip())
    return re.sub(r"\d+", lambda digits: "0" * max(2, len(digits[0])), letters)


def _is_footer(row: Sequence[str], first: Sequence[str]) -> bool:
    """A closing remark or a totals row. A row with a date is data, even for the ticker SUM."""
    filled = [cell.strip() for cell in row if cell.strip()]
    if any(map(_LIKE_A_DATE.match, filled)) or _dated_like(row, first):
        return False
    remark = len(filled) == 1 or len(filled[0].split()) > 2
    return bool(FOOTER_LABEL.match(filled[0])) or (remark and not filled[0].isalnum())
