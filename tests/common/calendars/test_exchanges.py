from datetime import UTC, date, datetime

import holidays
import pytest

from canary.common.calendars.exchanges import ZONES, Calendar
from canary.prices.model.closes import Listing
from canary.prices.model.venues import calendar_of
from tests.common.calendars.tables import FILE, YEARS, library_calendar, table_text

# Days on which `holidays` and the library that made the tables differ.
DISPUTED = {
    "XMAD": "2010-12-24 2010-12-31 2021-12-24 2021-12-31",
    "XMIL": "2019-08-15 2019-12-24 2019-12-31 2020-12-24 2020-12-31 2021-12-24 2021-12-31 "
    "2022-08-15 2027-12-24 2027-12-31 2029-12-24 2029-12-31 2030-12-24 2030-12-31",
    "XHKG": "2029-09-24",
    "XTKS": "2020-10-01",
}


@pytest.mark.peers
def test_the_tables_and_zones_are_those_of_the_library_that_made_them():
    assert FILE.read_text() == table_text()
    assert {code: str(library_calendar(code, YEARS).tz) for code in ZONES} == ZONES


@pytest.mark.parametrize("code", ZONES)
def test_a_table_agrees_with_a_second_library(code):
    closed = holidays.financial_holidays(code.replace("XTKS", "XJPX"), years=range(2010, 2031))
    first, last = date(max(closed.start_year, 2010), 1, 1), date(2030, 12, 31)
    days = map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1))
    theirs = {day for day in days if day.weekday() < 5} - set(closed)

    differing = theirs ^ set(Calendar(code).sessions_between(first, last))

    assert sorted(map(str, differing)) == DISPUTED.get(code, "").split()


def test_milan_trades_on_24_and_31_december_from_2027():
    eves = [date(year, 12, day) for year in (2026, 2027) for day in (24, 31)]

    assert list(map(Calendar("XMIL").is_session, eves)) == [False, False, True, True]


def test_a_calendar_says_which_years_it_knows():
    london = Calendar("XLON")

    assert not london.covers(date(YEARS[-1] + 1, 1, 1))
    assert london.covers(date(2010, 1, 1))
    assert not london.covers(date(2009, 12, 25))


def test_an_evening_in_new_york_is_the_next_day_in_tokyo():
    assert Calendar("XTKS").day_of(datetime(2025, 3, 9, 23, 30, tzinfo=UTC)) == date(2025, 3, 10)


@pytest.mark.parametrize(
    ("exchange", "currency", "code"),
    [
        ("IBIS2", "EUR", "XETR"),
        ("SWB2", "EUR", "XFRA"),
        ("LSEETF", "USD", "XLON"),
        ("TSE", "CAD", "XTSE"),
        ("TSEJ", "JPY", "XTKS"),
        ("MEMX", "USD", "XNYS"),
        ("VALUE", "USD", "XNYS"),
        (None, "CHF", "XSWX"),
        (None, "EUR", None),
        ("SGX", "USD", None),
        ("MOEX", "USD", None),
    ],
)
def test_a_listing_finds_its_calendar(exchange, currency, code):
    found = calendar_of(Listing("1", "ALDR", exchange=exchange, currency=currency))

    assert (found and found.code) == code
