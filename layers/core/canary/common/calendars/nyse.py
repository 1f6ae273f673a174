"""The days on which the New York Stock Exchange trades, and when it closes."""

from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from canary.common.calendars.exchanges import DAY as DAY
from canary.common.calendars.exchanges import Calendar, read_table
from canary.common.calendars.exchanges import is_weekday as is_weekday

NYSE = Calendar("XNYS")

is_session = NYSE.is_session
sessions_between = NYSE.sessions_between
previous_session = NYSE.previous_session
next_session = NYSE.next_session
new_york_day = NYSE.day_of


def new_york() -> ZoneInfo:
    return NYSE.zone


def closing_time(day: date) -> datetime | None:
    """When that day's session ends, in New York's zone. None when there is no session."""
    if not is_session(day):
        return None
    closes = read_table("early_closes").get(day.year, "").split()
    early = dict(close.split("T") for close in closes)
    return datetime.combine(day, time.fromisoformat(early.get(f"{day:%m-%d}", "16:00")), NYSE.zone)
