"""Dates and times as people write them. The order of day and month is decided once for a column."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, time, timedelta, timezone
from enum import StrEnum
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from canary.common.errors import BadInput
from canary.common.files.numbers import bare, is_missing

if TYPE_CHECKING:
    from canary.common.files.table import Column

FIRST_YEAR, LAST_YEAR = 1780, 2200
_CENTURY_PIVOT = 69  # As in POSIX: 68 is 2068, and 69 is 1969.
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)

# English, German, French, Spanish, Italian, Dutch and Portuguese, without accents.
_MONTH_NAMES = (
    "january januar janvier enero gennaio januari janeiro janner",
    "february februar fevrier febrero febbraio februari fevereiro",
    "march marz mrz mars marzo maart mrt marco",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"
}
_ZONES = {
    "z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "hkt": 8, "jst": 9,
    "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
}  # fmt: skip
_CLOCK = re.compile(
    r"(?:t|[ ,;]+(?:at )?)(?P<hour>\d\d?)(?::|(?=\d{4}))(?P<minute>\d\d)"
    r"(?::?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)? ?(?:(?P<half>[ap])\.?m\.?)?"
    rf" ?(?P<zone>{'|'.join(_ZONES)})? ?(?:(?P<hours>[-+]\d\d?):?(?P<minutes>\d\d)?)?$"
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +")
_FILLER = re.compile(r"(?<=\d)(st|nd|rd|th)\b|\b(of|de)\b")


class DateOrder(StrEnum):
    """The values of the `--date-format` flag."""

    MDY = "mdy"
    DMY = "dmy"
    YMD = "ymd"


def date_order(text: str) -> DateOrder:
    """`dmy`, `day-first`, or a pattern that means it, such as `dd/MM/yyyy` or `%d.%m.%Y`."""
    words = re.sub(r"\W", "", text.lower())
    words = {"dayfirst": "dmy", "monthfirst": "mdy", "yearfirst": "ymd"}.get(words, words)
    try:
        return DateOrder("".join(dict.fromkeys(words)))
    except ValueError:
        raise BadInput(
            f"The date format {text[:40]!r} is not known. Give mdy, dmy or ymd, or a pattern like "
            "dd/MM/yyyy."
        ) from None


class ParsedDate(NamedTuple):
    """What one cell could mean."""

    readings: Mapping[DateOrder, date]
    clock: time


def read_times(
    column: "Column", *, order: DateOrder | None = None, trading_days: bool = False
) -> dict[str, datetime]:
    """The moment in each filled cell: midnight without a time, and naive without a zone.

    Where day and month could be swapped throughout, `trading_days` lets weekdays and the rows'
    order decide. A command that calls this offers `--date-format`, which the refusal names.
    """
    parsed: dict[str, ParsedDate] = {}
    for cell in dict.fromkeys(column):
        if not is_missing(cell):
            if (found := parse_date(cell)) is None:
                raise column.refuse(cell, "is not a date. Write it as YYYY-MM-DD.")
            parsed[cell] = found
    order = order or _order_of(column, parsed, trading_days)
    for cell, (readings, _) in parsed.items():
        if order not in readings:
            raise column.refuse(cell, f"is not a date in the order {order}.")
    return {
        cell: datetime.combine(readings[order], clock) for cell, (readings, clock) in parsed.items()
    }


def _order_of(column: "Column", parsed: Mapping[str, ParsedDate], trading_days: bool) -> DateOrder:
    orders = list(DateOrder)
    for cell, (readings, _) in parsed.items():
        if not any(order in readings for order in orders):
            raise column.refuse(cell, "has day and month in another order than the rows above it.")
        orders = [order for order in orders if order in readings]
    # Nearly every two-digit year could come first. Only a dash makes that likely.
    if len(orders) > 1 and not any(re.match(r"\s*\d\d-\d\d-\d\d\b", cell) for cell in parsed):
        orders = [order for order in orders if order is not DateOrder.YMD]
    days = {order: [found.readings[order] for found in parsed.values()] for order in orders}
    tests: tuple[Callable[[list[date]], bool], ...] = (_on_weekdays, _in_order)
    for test in tests if trading_days else ():
        days = {order: read for order, read in days.items() if test(read)} or days
    (first, reading), *others = days.items()
    for other, other_reading in others:
        for cell, one, two in zip(parsed, reading, other_reading, strict=True):
            if one != two:
                raise column.refuse(
                    cell,
                    f"could be {one} or {two}, and nothing else in the file tells which. Give "
                    f"--date-format {first} for the first, or --date-format {other} for the other.",
                )
    return first


def _on_weekdays(days: list[date]) -> bool:
    return all(day.weekday() < 5 for day in days)


def _in_order(days: list[date]) -> bool:
    return len({one < two for one, two in pairwise(days) if one != two}) <= 1


def parse_date(cell: str) -> ParsedDate | None:
    if len(cell) > 80:
        return None
    text = unicodedata.normalize("NFKD", bare(cell).lower())
    text = "".join(letter for letter in text if not unicodedata.combining(letter))
    try:
        if moment := _counted(text):
            return ParsedDate(dict.fromkeys(DateOrder, moment.date()), moment.timetz())
        clock = _CLOCK.search(text)
        readings = _readings(text[: clock.start()] if clock else text)
        return ParsedDate(readings, _clock(clock) if clock else time()) if readings else None
    except ValueError:
        return None


def _counted(text: str) -> datetime | None:
    """A spreadsheet's count of days, or Unix time in seconds, milliseconds or finer."""
    if re.fullmatch(r"[2-7]\d{4}([.,]\d+)?", text):
        seconds = round(float(text.replace(",", ".")) * 86400)
        return _SPREADSHEET_EPOCH + timedelta(seconds=seconds)
    if unix := re.fullmatch(r"([3-9]\d{8}|1\d{9})(\d{3}){0,3}(\.0+)?", text):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    return None


def _readings(text: str) -> dict[DateOrder, date]:
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(\.0)?", text):
        parts = list(compact.groups()[:3])
    else:
        parts = re.findall(r"\d+|[a-z]+", _FILLER.sub("", _WEEKDAY.sub("", text)))
    if len(parts) != 3 or ":" in text:
        return {}
    one, two, three = parts
    if len(one) == 4 and one.isdigit():
        certain = _date(one, two, three)
    elif one.isalpha():
        certain = _date(three, one, two)
    elif two.isalpha():
        certain = _date(three, two, one)
    else:
        possible = {
            DateOrder.MDY: _date(three, one, two),
            DateOrder.DMY: _date(three, two, one),
            DateOrder.YMD: _date(one, two, three),
        }
        return {order: day for order, day in possible.items() if day}
    return dict.fromkeys(DateOrder, certain) if certain else {}


def _date(year: str, month: str, day: str) -> date | None:
    if len(year) not in (2, 4) or len(day) > 2 or (month.isdigit() and len(month) > 2):
        return None
    try:
        number = int(year)
        if len(year) == 2:
            number += 2000 if number < _CENTURY_PIVOT else 1900
        found = date(number, _MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return None
    return found if FIRST_YEAR <= number <= LAST_YEAR else None


def _clock(found: re.Match[str]) -> time:
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    zone = None
    if found["hours"]:
        offset = timedelta(hours=abs(int(found["hours"])), minutes=int(found["minutes"] or 0))
        zone = timezone(-offset if found["hours"].startswith("-") else offset)
    elif found["zone"]:
        zone = timezone(timedelta(hours=_ZONES[found["zone"]]))
    microsecond = int((found["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(found["minute"]), int(found["second"] or 0), microsecond, zone)
