"""The trading day of a bar, where its stamp is in another zone than its exchange's."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from canary.common.errors import BadInput
from canary.prices.model.venues import Venue

_EARLIEST_MIDNIGHT = 11
"""In UTC, which is Auckland's. An earlier hour is the same date everywhere east of it."""


def trading_days(
    name: str, stamps: Iterable[datetime], venue: Venue | None
) -> dict[datetime, date]:
    """The date as printed, unless the zone or the weekdays show that it is the evening before."""
    printed = {stamp: stamp.date() for stamp in stamps}
    late = [stamp for stamp in printed if could_be_midnight(stamp)]
    if not late or (venue and venue.country == "IL"):  # Tel Aviv did trade on Sundays.
        return printed
    moved = printed | {stamp: stamp.date() + timedelta(days=1) for stamp in late}
    calendar = venue and venue.calendar
    if calendar and all(stamp.tzinfo for stamp in late):
        local = {stamp: stamp.astimezone(calendar.zone) for stamp in late}
        if all(moment.time() == time() for moment in local.values()):
            return printed | {stamp: moment.date() for stamp, moment in local.items()}
    fitting = [days for days in (printed, moved) if all(day.weekday() < 5 for day in days.values())]
    if len(fitting) == 1:
        return fitting[0]
    # No stock exchange closes as late as this, and it is midnight in most of Europe.
    if all(stamp.utcoffset() == timedelta() and stamp.hour >= 22 for stamp in late):
        raise BadInput(
            f"{name}: the bar stamped {late[0]:%Y-%m-%d %H:%M} UTC could be of that day or the "
            "next. Give the symbol with its exchange, as in SAP.DE, or write plain dates."
        )
    return printed


def could_be_midnight(stamp: datetime) -> bool:
    return stamp.hour >= _EARLIEST_MIDNIGHT and stamp.minute in (0, 30) and not stamp.second
