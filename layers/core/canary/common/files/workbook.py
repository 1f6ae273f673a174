"""A workbook's sheets as CSV, so that whatever reads a CSV file reads a workbook too."""

import csv
import io
import re
from collections.abc import Iterator
from typing import IO, Any

from canary.common.errors import BadInput
from canary.common.files.cells import MAX_BYTES, check_size, too_large

_LIKE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")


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
