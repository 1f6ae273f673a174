"""A workbook's sheets as CSV, so that whatever reads a CSV file reads a workbook too."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from canary.common.errors import BadInput
from canary.common.files.cells import MAX_BYTES, check_size, too_large

_LIKE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")
_XLSX_CELL = re.compile(rb"""\br=["']([A-Z]{1,3})(\d{1,9})[^<>]*(?<!/)>(?!</)""")
_ODS_PART = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^<>]*)?>")
_REPEATED = re.compile(rb"""-repeated=["'](\d{1,9})""")


def check_extent(name: str, archive: zipfile.ZipFile) -> None:
    """calamine makes room for every cell up to the farthest: gigabytes for one stray cell."""
    for member in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+|content\.xml", member):
            extents = _ods_extents if member == "content.xml" else _xlsx_extents
            for rows, columns in extents(_blocks(archive.open(member))):
                check_size(f"{name}, down to its row {rows:,},", rows, columns)


def sheets(name: str, stream: IO[bytes]) -> list[tuple[str, bytes]] | None:
    """The title and the CSV of each visible sheet that has cells. None if it is no workbook."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(stream)
    except calamine.PasswordError:
        raise BadInput(f"{name} is protected by a password. Save it without one.") from None
    except calamine.CalamineError:
        return None
    found, room = [], MAX_BYTES
    for about in book.sheets_metadata:
        if (about.typ, about.visible) != (
            calamine.SheetTypeEnum.WorkSheet,
            calamine.SheetVisibleEnum.Visible,
        ):
            continue
        try:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        except calamine.CalamineError as error:
            raise BadInput(f"{name} cannot be read as a workbook: {str(error)[:200]}") from None
        check_size(name, sheet.height, sheet.width)
        if sheet.start:
            text = io.StringIO()
            writer = csv.writer(text, lineterminator="\n")
            for row in sheet.iter_rows(preserve_errors=True):
                if (room := room - writer.writerow(list(_cells(row)))) < 0:
                    raise too_large(name, MAX_BYTES)
            found.append((about.name, text.getvalue().encode()))
    return found


def _cells(row: list[Any]) -> Iterator[str]:
    for value in row:
        if isinstance(value, float):
            # With a fourth decimal, 1.234 cannot pass for a thousand and more.
            text = repr(value).removesuffix(".0")
            yield text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text
        else:
            yield str(getattr(value, "value", value))  # An error has one, such as #N/A.


def _blocks(xml: IO[bytes]) -> Iterator[bytes]:
    """The XML in blocks that end with a row."""
    rest = b""
    while block := xml.read(2**20):
        rows, end, rest = (rest[-(2**24) :] + block).rpartition(b"row>")
        yield rows + end


def _xlsx_extents(blocks: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    width = 0
    for cells in filter(None, map(_XLSX_CELL.findall, blocks)):
        for letters in {letters for letters, _ in cells}:
            width = max(width, sum((c - 64) * 26**at for at, c in enumerate(letters[::-1])))
        yield int(cells[-1][1]), width


def _ods_extents(blocks: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    row = column = width = 0
    for part, attributes in (found for block in blocks for found in _ODS_PART.findall(block)):
        count = int(repeated[1]) if (repeated := _REPEATED.search(attributes)) else 1
        if part == b"table":
            row = width = 0
        elif part == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"office:value" in attributes:
                yield row, (width := max(width, column))
