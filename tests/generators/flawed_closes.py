"""A series of closes, spoiled in the ways that downloaded files are."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from canary.common.calendars.nyse import DAY
from canary.sample.chance import Chance

Closes = Mapping[date, Decimal]


def filled(closes: Closes) -> Closes:
    """Every weekend and holiday repeats the close before it."""
    first, last = min(closes), max(closes)
    close, every_day = closes[first], {}
    for day in (first + n * DAY for n in range((last - first).days + 1)):
        every_day[day] = close = closes.get(day, close)
    return every_day


def with_days_missing(closes: Closes, chance: Chance) -> Closes:
    return {day: close for day, close in closes.items() if chance.fraction() > 0.1}


def shifted_by_days(closes: Closes, days: int) -> Closes:
    """As when midnight at the exchange is read in another time zone."""
    return {day + days * DAY: close for day, close in closes.items()}


def shifted_by_rows(closes: Closes, rows: int) -> Closes:
    """As when a column slips in a spreadsheet."""
    days, values = list(closes), list(closes.values())
    return dict(zip(days[max(rows, 0) :], values[max(-rows, 0) :], strict=False))


def flawed(closes: Closes, chance: Chance) -> Closes:
    """One flaw, two, or none."""
    step = chance.one_of((-1, 1))
    return chance.one_of(
        (
            closes,
            filled(closes),
            with_days_missing(closes, chance),
            with_days_missing(filled(closes), chance),
            shifted_by_days(closes, step),
            shifted_by_days(filled(closes), step),
            shifted_by_rows(closes, step),
        )
    )
