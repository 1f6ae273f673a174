"""The file as rows by section, each read by the latest header of its section."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from canary.common.errors import BadInput
from canary.common.files.cells import heading_key
from canary.common.files.numbers import bare
from canary.edge.statements.flex.scan import MAX_ROWS, check_statement_count

MAX_LINE = 2**16

_HEADER = re.compile(r"""([,;\t|])[ "'=]*Header[ "]*\1""", re.IGNORECASE)
_ANOTHER_ROW = re.compile(r"""[,;\t|]"?(Data|Header)"?[,;\t|]""")
_KINDS = ("header", "data", "subtotal", "total")
_TOTAL = re.compile(r"Total\b")
ORIGINAL = "Import the file as it was downloaded."


class Row(NamedTuple):
    section: str
    kind: str
    """`data`, `lot`, `subtotal` or `total`, whichever way the file marks those."""
    line: int
    columns: Mapping[str, int]
    """By the heading's key. Rows under one header share it."""
    cells: list[str]

    def text(self, heading: str) -> str:
        """Blank where the column or the cell is absent."""
        at = self.columns.get(heading_key(heading))
        return "" if at is None or at >= len(self.cells) else self.cells[at]

    def key(self, heading: str) -> str:
        """The cell without its case, spaces and punctuation."""
        return heading_key(self.text(heading))

    def has(self, heading: str) -> bool:
        return heading_key(heading) in self.columns

    def currency(self, heading: str = "Currency") -> str | None:
        code = self.text(heading).upper()
        if code and not (len(code) == 3 and code.isascii() and code.isalpha()):
            raise self.refusal(f"{heading} is not a currency's code.")
        return code or None

    def refusal(self, problem: str) -> BadInput:
        """Never quotes a cell: in a row that has slipped, any cell may hold a name."""
        return BadInput(f"line {self.line}, {self.section}: {problem}")


class Sheet:
    """One statement's rows."""

    def __init__(self, separator: str) -> None:
        self.separator = separator
        self.sections: dict[str, list[Row]] = defaultdict(list)
        self.has_other_sections = False

    def has(self, section: str) -> bool:
        return section in self.sections

    def rows(self, section: str) -> list[Row]:
        return self.sections.get(section, [])

    def data(self, section: str, *needed: str) -> list[Row]:
        """Without the totals. Refuses a header that lacks a needed column."""
        rows = [row for row in self.rows(section) if row.kind == "data"]
        for row in {id(row.columns): row for row in reversed(rows)}.values():
            if lacking := [heading for heading in needed if not row.has(heading)]:
                raise row.refusal(f"its header has no column {lacking[0]}. {ORIGINAL}")
        return rows

    def field(self, section: str, name: str) -> Row | None:
        wanted = heading_key(name)
        return next((row for row in self.rows(section) if row.key("Field Name") == wanted), None)


def is_sectioned(opening: str) -> bool:
    """Whether a file that begins so is laid out as the broker's statements are, in any language."""
    return not opening.lstrip().startswith(("<", "{", "[")) and bool(_HEADER.search(opening[:8192]))


def read_sheets(texts: Iterable[str], wanted: Collection[str]) -> list[Sheet]:
    """A file that was joined from several statements gives a sheet for each."""
    texts = iter(texts)
    head = next(texts, "")
    header = _HEADER.search(head)
    separator = header[1] if header else ","
    names = {heading_key(name): name for name in wanted}
    names |= {heading_key(f"{side} Open Positions"): "Open Positions" for side in ("Long", "Short")}
    sheets = [Sheet(separator)]
    headers: dict[str, dict[str, int]] = {}
    for line, cells in _records(chain([head], texts), separator):
        section, kind = names.get(heading_key(cells[0][:100])), heading_key(cells[1][:20])
        if kind not in _KINDS and {"Header", "Data"} & set(cells):
            for moved in filter(None, (names.get(heading_key(cell[:100])) for cell in cells)):
                raise BadInput(f"line {line}, {moved}: its columns were moved. {ORIGINAL}")
        if section is None:
            sheets[-1].has_other_sections |= kind == "header"
            continue
        if kind == "header":
            if section == "Statement" and sheets[-1].has(section):
                check_statement_count(len(sheets) + 1)
                sheets.append(Sheet(separator))
            headers[section] = {heading_key(cells[at]): at for at in reversed(range(2, len(cells)))}
            sheets[-1].sections.setdefault(section, [])
        elif kind in _KINDS:
            if section not in headers:
                raise BadInput(f"line {line}, {section}: the section has no header. {ORIGINAL}")
            sheets[-1].sections[section].append(_row(section, kind, line, headers[section], cells))
    return sheets


def _row(section: str, kind: str, line: int, columns: Mapping[str, int], cells: list[str]) -> Row:
    cells = list(map(bare, cells))
    if kind == "data" and len(cells) > 2 and _is_total(cells):
        kind = "total"
    elif any(cell.endswith("Lot:") for cell in cells[2:7]):
        kind = "lot"
    row = Row(section, kind, line, columns, cells)
    is_too_long = any(cells[max(columns.values(), default=0) + 1 :])
    if is_too_long and kind == "data" and not row.has("Field Name") and row.has("Currency"):
        raise row.refusal(f"the row has more cells than its header. {ORIGINAL}")
    return row


def _is_total(cells: list[str]) -> bool:
    label, is_alone = cells[2], len(cells) > 3 and not cells[3]
    return bool(_TOTAL.match(label.capitalize() if is_alone else label))


def _records(texts: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(_lines(texts), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells and (reader.line_num > line or len(cells[0]) > 30):
                _refuse_merged_cells(line, cells)
            if len(cells) > 1:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise BadInput(f"line {line}: a quote is opened and never closed. {ORIGINAL}") from None


def _refuse_merged_cells(line: int, cells: list[str]) -> None:
    if any("\n" in cell and _ANOTHER_ROW.search(cell) for cell in cells):
        raise BadInput(f"line {line}: a quote is opened and never closed. {ORIGINAL}")
    if _ANOTHER_ROW.search(cells[0]):
        raise BadInput(f"line {line}: a spreadsheet has put the whole row in one cell. {ORIGINAL}")


def _lines(texts: Iterable[str]) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    rest, count = "", 0
    for text in chain(texts, ["\n"]):
        *lines, rest = (rest + newlines.decode(text)).split("\n")
        count += len(lines)
        if count > MAX_ROWS:
            raise BadInput(f"it has more than the limit of {MAX_ROWS:,} rows. Split its period.")
        if max(map(len, [*lines, rest])) > MAX_LINE:
            raise BadInput(f"it has a line of more than {MAX_LINE:,} characters. {ORIGINAL}")
        # Statements that were joined end to end keep their byte order marks.
        yield from (line.removeprefix("\ufeff") + "\n" for line in lines)
