"""Dates and times in every format that a Flex query can choose."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any

from canary.common.files.dates import DateOrder, date_order, parse_date
from canary.edge.statements.flex.values import Malformed, Memo, joined

_DATE = r"\d{8}|\d{4}-\d\d-\d\d|\d\d?/\d\d?/(?:\d{4}|\d\d)|\d\d?-[A-Za-z]{3}-(?:\d{4}|\d\d)"
# A zone's abbreviation is dropped: it cannot be trusted for conversion.
_TIME = r"(\d{6}|\d\d:\d\d:\d\d)(?: ?[A-Za-z][\w/+:-]*)?"
_STAMP = re.compile(rf"({_DATE})(?:[;, T]*{_TIME})?;?", re.ASCII).fullmatch
_TIME_ALONE = re.compile(_TIME, re.ASCII).fullmatch
_ISO_STAMP = r"(?:19[7-9]|2[01]\d)\d(?:\d{4}|-\d\d-\d\d)[;, T](?:[01]\d|2[0-3])(?:\d{4}|:\d\d:\d\d)"
_ALL_ISO = re.compile(rf"(?:{_ISO_STAMP}\0)*+", re.ASCII).fullmatch
_SLASHED = re.compile(r"(\d\d?)/(\d\d?)/\d\d", re.ASCII).match
_SHORT_YEAR = re.compile(r"^(\d\d?[/-]\w+[/-])(\d\d)$")

YEARS = range(1970, 2200)
ORDERS = {DateOrder.MDY: "MM/dd/yyyy", DateOrder.DMY: "dd/MM/yyyy"}
"""Those that a query can choose, by the Client Portal's names."""


def order_named(date_format: str | None) -> DateOrder | None:
    """None also for a format that needs no order."""
    order = None if date_format is None else date_order(date_format)
    return order if order in ORDERS else None


def witnesses(texts: Iterable[str]) -> dict[DateOrder | None, str]:
    """A date that proves each order, and under `None` one whose meaning depends on it."""
    found: dict[DateOrder | None, str] = {}
    for text in texts:
        if "/" in text and (slashed := _SLASHED(text)):
            first, second = int(slashed[1]), int(slashed[2])
            if min(first, second) <= 12 < max(first, second) <= 31:
                found.setdefault(DateOrder.DMY if first > 12 else DateOrder.MDY, text)
            elif first != second and max(first, second) <= 12:
                found.setdefault(None, text)
    return found


def parse_stamp(text: str, order: DateOrder) -> tuple[date, datetime | None]:
    """The date, and the timestamp if there is a time of day."""
    with suppress(ValueError):
        if found := _STAMP(text):
            day = _day(found[1], order)
            return day, datetime.combine(day, time.fromisoformat(found[2])) if found[2] else None
    reading = f" read as {ORDERS[order]}" if "/" in text else ""
    raise Malformed(text, f"is not a date{reading}")


def parse_moments(texts: Sequence[Any], order: DateOrder) -> list[datetime | date | None]:
    """Timestamps, or dates where there is no time of day. The usual formats are read in one go."""
    if all(texts) and _ALL_ISO(joined(texts)):
        with suppress(ValueError):
            return list(map(datetime.fromisoformat, texts))

    def moment(text: str) -> datetime | date:
        day, stamp = parse_stamp(text, order)
        return stamp or day

    return Memo(moment).column(texts)


def parse_time(text: str) -> time:
    with suppress(ValueError):
        if found := _TIME_ALONE(text):
            return time.fromisoformat(found[1])
    raise Malformed(text, "is not a time of day")


@lru_cache(maxsize=4096)
def _day(text: str, order: DateOrder) -> date:
    parsed = parse_date(_SHORT_YEAR.sub(r"\g<1>20\2", text))
    day = parsed.readings.get(order) if parsed else None
    if day is None or day.year not in YEARS:
        raise ValueError(text)
    return day
