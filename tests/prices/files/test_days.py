"""Bars stamped in another zone than their exchange's."""

from datetime import UTC, date, datetime, time
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from canary.common.errors import BadInput
from tests.support.files import read_prices

CASES = Path(__file__).parents[2] / "cases"
# Europe's clocks change between the two weeks.
DAYS = [date(2025, 3, day) for day in (24, 25, 26, 27, 28, 31)] + [date(2025, 4, 1)]


def days_read(name, stamps):
    text = "date,close\n" + "".join(f"{stamp},{10 + at}\n" for at, stamp in enumerate(stamps))
    return list(read_prices(name, text.encode()).series[0].packed.dates)


def in_utc(days, zone, clock=time()):
    return [datetime.combine(day, clock, ZoneInfo(zone)).astimezone(UTC) for day in days]


def test_berlins_midnight_in_utc_is_berlins_day():
    (series,) = read_prices("f.csv", (CASES / "utc-dates.csv").read_bytes()).series

    closes = series.packed.unpack()
    assert [closes[date(2025, 3, day)] for day in (11, 12, 17, 18)] == [51, 49, 52, 48]


@pytest.mark.parametrize(
    "zone", ["Europe/Berlin", "Europe/London", "Asia/Tokyo", "Asia/Kolkata", "America/New_York"]
)
@pytest.mark.parametrize(
    "spell", [str, lambda at: int(at.timestamp()) * 1000, lambda at: at.replace(tzinfo=None)]
)
def test_the_weekdays_tell_where_the_symbol_names_no_exchange(zone, spell):
    days = [*DAYS, date(2025, 4, 4), date(2025, 4, 7)]

    assert days_read("ALDR.csv", map(spell, in_utc(days, zone))) == days


@pytest.mark.parametrize(
    ("name", "zone", "clock"),
    [
        ("ALDR.csv", "America/New_York", time(16)),
        ("ALDR.DE.csv", "Europe/Berlin", time(17, 30)),
        ("ALDR.US.csv", "UTC", time()),
        ("ALDR.DE.csv", "UTC", time(23, 59, 59)),
        ("ALDR.AX.csv", "Australia/Sydney", time(10)),
    ],
)
def test_a_stamp_at_the_open_or_the_close_gives_its_session(name, zone, clock):
    assert days_read(name, in_utc(DAYS, zone, clock)) == DAYS


def test_a_few_midweek_bars_need_their_exchange():
    stamps = in_utc(DAYS[1:4], "Europe/Berlin")

    assert days_read("ALDR.DE.csv", stamps) == DAYS[1:4]
    with pytest.raises(BadInput, match="2025-03-24 23:00 UTC could be of that day or the next"):
        days_read("ALDR.csv", stamps)
