"""Numbers as people write them. The decimal mark is decided once for a column, never per cell."""

import re
from collections.abc import Iterable
from decimal import Decimal
from enum import StrEnum
from typing import TYPE_CHECKING

from canary.common.files.cells import shown

if TYPE_CHECKING:
    from canary.common.files.table import Column

MAX_MAGNITUDE = 18
"""Numbers from 1e-18 to below 1e19 are read."""

_MISSING = frozenset(
    {"", "-", "--", "---", "–", "—", ".", "n/a", "#n/a", "n.a.", "na", "n/d", "nan", "null", "none"}
)
_PLAIN = re.compile(r"-?[0-9]{1,18}(?:\.[0-9]{1,30})?")
# Not any three capitals: ERR404 is no price.
_CURRENCIES = (
    "AED|ARS|AUD|BGN|BRL|CAD|CHF|CLP|CNH|CNY|COP|CZK|DKK|EGP|EUR|GBP|GBX|GBp|HKD|HUF|IDR|ILA|ILS|"
    "INR|ISK|JPY|KRW|KWD|KZT|MXN|MYR|NIS|NOK|NTD|NZD|PEN|PHP|PKR|PLN|QAR|RMB|RON|RUB|SAR|SEK|SGD|"
    "THB|TRY|TWD|UAH|USD|VND|ZAC|ZAR"
)
_UNIT = rf"(?:(?:[A-Z]{{0,2}}|{_CURRENCIES})[$€£¥₹₩₪]|{_CURRENCIES}|S?Fr\.?|kr\.?|zł|円)"
_DRESSED = re.compile(
    rf"(?P<before>[-+(]?) ?{_UNIT}? ?(?P<sign>[-+(]?)(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.,])?)"
    rf"(?P<exponent>[eE][-+]?[0-9]{{1,3}})? ?(?:{_UNIT}|p|(?P<scale>[kKMB%]))? ?(?P<after>[-)]?)"
)
_LOOKALIKES = str.maketrans("−–’\u00a0\u202f\u2009", "--'   ")
_SCALES = {"k": 3, "K": 3, "M": 6, "B": 9}


class DecimalMark(StrEnum):
    """The values of the `--decimal` flag."""

    POINT = "point"
    COMMA = "comma"


def _grammar(mark: str, group: str) -> re.Pattern[str]:
    # Groups of two before the last are India's lakhs and crores.
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}' ]\d{{2,3}})*[{group}' ]\d{{3}}"
    return re.compile(rf"(?=.*\d)(?P<units>\d*|{grouped})(?:[{mark}](?P<fraction>\d*))?")


_GRAMMARS = {DecimalMark.POINT: _grammar(".", ","), DecimalMark.COMMA: _grammar(",", ".")}


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def bare(cell: str) -> str:
    """A cell without the wrapping that keeps a spreadsheet from reformatting it."""
    cell = cell.strip()
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1].strip()
    return cell.removeprefix("'")


def read_numbers(column: "Column", cells: Iterable[str], mark: DecimalMark) -> list[Decimal | None]:
    """The numbers in some cells of a column. A blank, or a placeholder such as `N/A`, is None."""
    plain = _PLAIN.fullmatch if mark is DecimalMark.POINT else str.isdecimal
    return [
        Decimal(cell) if plain(cell) and len(cell) < 20 else _number(column, cell, mark)
        for cell in cells
    ]


def _number(column: "Column", cell: str, mark: DecimalMark) -> Decimal | None:
    if is_missing(cell):
        return None
    number = parse_number(cell, mark)
    if number is None or cell.rstrip().endswith("%"):
        other = next(other for other in DecimalMark if other is not mark)
        if number is None and parse_number(cell, other) is not None:
            raise column.refuse(
                cell, f"has a decimal {other}, but the column is read with a decimal {mark}."
            )
        raise column.refuse(cell, "is not a number. Correct it, or leave the cell empty.")
    if number and abs(number.adjusted()) > MAX_MAGNITUDE:
        raise column.refuse(cell, "is too large or too small to be meant.")
    return number


def parse_number(cell: str, mark: DecimalMark) -> Decimal | None:
    dressed = len(cell) < 80 and _DRESSED.fullmatch(bare(cell).translate(_LOOKALIKES))
    if not dressed or not (digits := _GRAMMARS[mark].fullmatch(dressed["digits"])):
        return None
    signs = dressed["before"] + dressed["sign"] + dressed["after"]
    if signs not in ("", "+", "-", "()"):
        return None
    units = re.sub(r"\D", "", digits["units"]) or "0"
    power = int((dressed["exponent"] or "e0")[1:]) + _SCALES.get(dressed["scale"], 0)
    sign = "-" if signs in ("-", "()") else ""
    return Decimal(f"{sign}{units}.{digits['fraction'] or ''}e{power}")


def decimal_mark(column: "Column", asked: DecimalMark | None = None) -> DecimalMark:
    """By the column's own cells, else by the file's other cells, else by its separator.

    A command that calls this offers `--decimal`, which an ambiguous file's refusal names.
    """
    table = column.table
    if table.separator is None:
        return DecimalMark.POINT
    if mark := asked or telling_mark(column):
        return mark
    marked = (cell for cell in column if "," in cell or "." in cell)
    doubtful = [cell for cell in marked if parse_number(cell, DecimalMark.POINT) is not None]
    if not doubtful:
        return DecimalMark.POINT
    if mark := table.decimal_mark:
        return mark
    if table.separator == "," and not any("," in cell for cell in doubtful):
        return DecimalMark.POINT
    readings = [shown(f"{parse_number(doubtful[0], mark):f}") for mark in DecimalMark]
    raise column.refuse(
        doubtful[0],
        f"could be {readings[0]} or {readings[1]}, and nothing else in the file tells which. "
        "Give --decimal point for the first, or --decimal comma for the second.",
    )


def telling_mark(cells: Iterable[str]) -> DecimalMark | None:
    """The mark of the first cell that is a number under one mark only."""
    for cell in cells:
        if "," in cell or "." in cell:
            fitting = [mark for mark in DecimalMark if parse_number(cell, mark) is not None]
            if len(fitting) == 1:
                return fitting[0]
    return None
