"""A cell's number or date. What a spreadsheet has made ambiguous is decided once for the file."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property

from canary.common.errors import BadInput
from canary.common.files.dates import DateOrder, ParsedDate, parse_date
from canary.common.files.numbers import DecimalMark, is_missing, parse_number, telling_mark
from canary.edge.statements.activity.sheet import ORIGINAL, Row, Sheet
from canary.edge.statements.flex.dates import YEARS
from canary.edge.statements.flex.values import MAX_DIGITS, Malformed, is_plain, number

CENT = Decimal("0.01")

_ISO = re.compile(r"(\d{4}-\d\d-\d\d)(?:[, ]+(\d\d:\d\d:\d\d)(?: [A-Z]{3})?)?", re.ASCII).fullmatch
_NOT_NUMBERS = ("date", "description", "symbol", "open", "expiry", "code")
_DATE_COLUMNS = ("Date", "Date/Time", "Settle Date", "Report Date")
_SLACK = timedelta(days=7)


class Values:
    def __init__(self, sheet: Sheet, order: DateOrder | None) -> None:
        self.sheet = sheet
        self._asked = order
        self._numbers: dict[str, Decimal | None] = {"": None}
        self.period: tuple[date, date] | None = None
        """Once it is known, it helps to tell days from months."""

    def number(self, row: Row, heading: str) -> Decimal | None:
        text = row.text(heading)
        if text not in self._numbers:
            self._numbers[text] = self._number(row, heading, text)
        return self._numbers[text]

    def day(self, row: Row, heading: str) -> date | None:
        return self.moment(row, heading)[0]

    def moment(
        self, row: Row, heading: str, text: str | None = None
    ) -> tuple[date | None, datetime | None]:
        """The date, and the timestamp if there is a time of day."""
        text = row.text(heading) if text is None else text
        day, clock = None, None
        if found := _ISO(text):
            with suppress(ValueError):
                day, clock = date.fromisoformat(found[1]), time.fromisoformat(found[2] or "00")
        elif is_missing(text):
            return None, None
        elif parsed := parse_date(text):
            day, clock = self._reading(parsed), parsed.clock.replace(tzinfo=None)
        if day is None or clock is None or day.year not in YEARS:
            raise row.refusal(f"{heading} is not a date.")
        return day, datetime.combine(day, clock) if clock != time.min else None

    def _number(self, row: Row, heading: str, text: str) -> Decimal | None:
        if self._mark is DecimalMark.POINT and is_plain(text):
            return Decimal(text)
        if is_missing(text):
            return None
        marks = [self._mark] if self._mark else list(DecimalMark)
        found = {parse_number(text.removesuffix("%"), mark) for mark in marks}
        if len(found) > 1:
            doubt = f"nothing tells whether {heading} has a decimal point or a decimal comma."
            raise row.refusal(f"{doubt} {ORIGINAL}")
        if (value := found.pop()) is None:
            raise row.refusal(f"{heading} is not a number with a decimal {marks[0]}.")
        try:
            return number(f"{value:f}")
        except Malformed:
            raise row.refusal(f"{heading} has over {MAX_DIGITS} digits before the point.") from None

    @cached_property
    def _mark(self) -> DecimalMark | None:
        cells = (
            row.cells[at]
            for row in self._rows("Statement", "Account Information")
            for heading, at in row.columns.items()
            if at < len(row.cells) and not any(word in heading for word in _NOT_NUMBERS)
        )
        return telling_mark(cells) or (DecimalMark.POINT if self.sheet.separator == "," else None)

    def _reading(self, parsed: ParsedDate) -> date | None:
        if len(set(parsed.readings.values())) == 1:
            return next(iter(parsed.readings.values()))
        return parsed.readings.get(self._asked or self._order)

    @cached_property
    def _order(self) -> DateOrder:
        """The one in which every date exists, or failing that lies in the statement's period."""
        cells = {row.text(heading) for row in self._rows() for heading in _DATE_COLUMNS}
        parsed = [parse_date(cell) for cell in cells if not _ISO(cell)]
        readings = [each.readings for each in parsed if each]
        orders = [o for o in (DateOrder.MDY, DateOrder.DMY) if all(o in each for each in readings)]
        if len(orders) == 2 and self.period:
            first, last = self.period[0] - _SLACK, self.period[1] + _SLACK
            orders = [o for o in orders if all(first <= each[o] <= last for each in readings)]
        if len(orders) != 1:
            raise BadInput(
                "nothing tells whether its dates are day-first or month-first. Import the file as "
                "it was downloaded, or pass --date-format dd/MM/yyyy or --date-format MM/dd/yyyy.",
                code="ambiguous_dates",
            )
        return orders[0]

    def _rows(self, *skipped: str) -> Iterator[Row]:
        for section, rows in self.sheet.sections.items():
            if section not in skipped:
                yield from rows


def total(amounts: Iterable[Decimal | None]) -> Decimal:
    return sum(filter(None, amounts), Decimal(0))


def agree(stated: Decimal, amounts: list[Decimal | None]) -> bool:
    """Allows for each figure's having been rounded to the cent."""
    return abs(stated - total(amounts)) <= CENT * (len(amounts) + 2) / 2
