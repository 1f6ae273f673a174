"""The days on which an exchange trades, for the years that its table covers."""

import json
import pkgutil
from bisect import bisect_left, bisect_right
from datetime import date, datetime, timedelta
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

DAY = timedelta(days=1)

ZONES = {
    "XNYS": "America/New_York",
    "XTSE": "America/Toronto",
    "XLON": "Europe/London",
    "XETR": "Europe/Berlin",
    "XFRA": "Europe/Berlin",
    "XPAR": "Europe/Paris",
    "XAMS": "Europe/Amsterdam",
    "XBRU": "Europe/Brussels",
    "XLIS": "Europe/Lisbon",
    "XDUB": "Europe/Dublin",
    "XOSL": "Europe/Oslo",
    "XMIL": "Europe/Rome",
    "XMAD": "Europe/Madrid",
    "XSWX": "Europe/Zurich",
    "XSTO": "Europe/Stockholm",
    "XHKG": "Asia/Hong_Kong",
    "XTKS": "Asia/Tokyo",
    "XASX": "Australia/Sydney",
}
"""Every exchange that has a table, by its ISO 10383 code. `make calendar` writes the tables."""


def is_weekday(day: date) -> bool:
    return day.weekday() < 5


class Calendar(NamedTuple):
    """Outside its table every weekday counts, so ask `covers` before relying on a session."""

    code: str
    """One of `ZONES`."""

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(ZONES[self.code])

    def covers(self, day: date) -> bool:
        return day.year in read_table(self.code)

    def day_of(self, instant: datetime) -> date:
        """The date at the exchange."""
        return instant.astimezone(self.zone).date()

    def is_session(self, day: date) -> bool:
        return day in _sessions(self.code, day.year)

    def sessions_between(self, first: date, last: date) -> list[date]:
        """The sessions from `first` to `last`, both included."""
        years = range(first.year, last.year + 1)
        days = [day for year in years for day in _sessions(self.code, year)]
        return days[bisect_left(days, first) : bisect_right(days, last)]

    def previous_session(self, day: date) -> date:
        day -= DAY
        while not self.is_session(day):
            day -= DAY
        return day

    def next_session(self, day: date) -> date:
        day += DAY
        while not self.is_session(day):
            day += DAY
        return day


@cache
def _sessions(code: str, year: int) -> dict[date, None]:
    """A dict, because it is both ordered and quick to search."""
    closed = read_table(code).get(year, "").split()
    ordinals = range(date(year, 1, 1).toordinal(), date(year, 12, 31).toordinal() + 1)
    weekdays = filter(is_weekday, map(date.fromordinal, ordinals))
    return {day: None for day in weekdays if day.isoformat()[5:] not in closed}


@cache
def read_table(name: str) -> dict[int, str]:
    """An exchange's closed weekdays, or the NYSE's `early_closes`, by year."""
    tables = json.loads(pkgutil.get_data(__name__, "closures.json") or b"")
    return {int(year): days for year, days in tables[name].items()}
