"""The first decision date that may see something published at a known moment."""

from datetime import date, datetime

from canary.common.calendars.nyse import DAY, closing_time, new_york


def visible_from(moment: datetime) -> date:
    """Its day in New York, or the next if that day's session had closed: decisions fill there.

    A time without a zone is read as New York's, which is not too early for one meant as UTC.
    """
    local = moment.astimezone(new_york()) if moment.tzinfo else moment.replace(tzinfo=new_york())
    close = closing_time(local.date())
    return local.date() + DAY if close and local >= close else local.date()
