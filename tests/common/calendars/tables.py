"""Writes the exchanges' tables from the `exchange_calendars` library. `make calendar` runs it."""

import json
from datetime import date, timedelta
from pathlib import Path

from canary.common import calendars
from canary.common.calendars.exchanges import ZONES

FILE = Path(calendars.__file__).with_name("closures.json")
NYSE_YEARS = range(1985, 2051)
YEARS = range(2010, 2036)


def library_calendar(code, years):
    import exchange_calendars

    return exchange_calendars.get_calendar(
        code, start=f"{years[0]}-01-01", end=f"{years[-1]}-12-31"
    )


def closures(code, years):
    sessions = set(library_calendar(code, years).sessions.date)

    def closed(year):
        days = (date(year, 1, 1) + timedelta(days=count) for count in range(366))
        weekdays = (day for day in days if day.year == year and day.weekday() < 5)
        return " ".join(f"{day:%m-%d}" for day in weekdays if day not in sessions)

    return {year: closed(year) for year in years}


def early_closes():
    nyse = library_calendar("XNYS", NYSE_YEARS)
    closes = nyse.closes[nyse.early_closes].dt.tz_convert(nyse.tz)
    return {
        year: " ".join(f"{close:%m-%dT%H:%M}" for close in closes if close.year == year)
        for year in sorted(set(closes.dt.year))
    }


def table_text():
    tables = {code: closures(code, NYSE_YEARS if code == "XNYS" else YEARS) for code in ZONES}
    return json.dumps(tables | {"early_closes": early_closes()}, indent=0) + "\n"


if __name__ == "__main__":
    FILE.write_text(table_text())
