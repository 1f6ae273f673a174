"""Closes on the wrong day or scale."""

from datetime import date, timedelta
from decimal import Decimal

import pytest

from tests.support.built import CASES, MARCH, WEEKDAYS, built, why
from tests.support.flex import (
    BAUM,
    broker_close,
    buy,
    iso,
)
from tests.support.review import column, impacts


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("filled-weekends", [24, 124, 499]),
        ("missing-day", [99, 199, 499]),
        ("asia-no-tradedate", [73.03, 140.03, 207.03]),
        ("reverse-split-remainder", [-1, -1, 299]),
    ],
)
def test_a_case_has_its_right_scores(case, name, right):
    assert impacts(case(name).change) == pytest.approx(right)


@pytest.mark.parametrize(
    ("exchange", "stamp", "reported", "session"),
    [
        ("ASX", "03-03 18:00", None, "03-04"),
        ("KSE", "03-09 20:00", None, "03-10"),
        ("SEHK", "03-04 02:00", "03-04", "03-04"),
        ("TSEJ", "03-04 14:00", "03-04", "03-04"),  # stamped in Tokyo's own time
        ("NYSE", "03-03 21:00", "03-04", "03-04"),  # the overnight session
        ("NYSE", "03-03 21:00", "03-03", "03-03"),  # stamped in Berlin's time
        ("NYSE", "03-03 19:00", "03-03", "03-03"),
    ],
)
def test_without_a_trade_date_a_fill_finds_its_session(exchange, stamp, reported, session):
    fill = buy(
        stamp,
        1,
        50,
        listingExchange=exchange,
        tradeDate=None,
        reportDate=reported and iso(reported),
    )

    assert str(built(fill).tables.changes[0].trading_day) == iso(session)


def rising(days, scale=1):
    return {day: Decimal(5000 + 7 * n + n * n % 5) / 100 * scale for n, day in enumerate(days)}


@pytest.mark.parametrize("step", [-1, 1])
@pytest.mark.parametrize("scale", [1, 100, Decimal("0.5")])
def test_closes_that_slipped_by_a_row_are_not_used(step, scale):
    true = rising(WEEKDAYS)
    slipped = dict(
        zip(WEEKDAYS[1:-1], list(rising(WEEKDAYS, scale).values())[1 + step :], strict=False)
    )

    result = built(buy("03-05", 100, 50, closePrice=true[date(2025, 3, 5)]), closes=slipped)

    assert why(result) == ["price_shifted"] * 3


@pytest.mark.parametrize("step", [-1, 1])
def test_a_week_that_is_a_day_off_shows_without_the_brokers_close(step):
    shifted = {day + timedelta(days=step): close for day, close in rising(WEEKDAYS).items()}

    assert why(built(buy("03-05", 100, 50), closes=shifted)) == ["price_shifted"] * 3


def test_another_venues_closes_are_not_taken_for_shifted_ones():
    fill = buy("03-05", 100, 50, closePrice="50.33")

    assert why(built(fill, closes=rising(WEEKDAYS))) == [None] * 3


def test_without_the_trading_days_close_the_nearest_one_is_checked():
    adjusted = {day: 40 for day in WEEKDAYS if day != date(2025, 3, 5)}  # for a later 5-for-4 split

    result = built(buy("03-05", 100, 50, closePrice=50), broker_close("03-06", 50), closes=adjusted)

    assert why(result) == [None, "price_mismatch", "price_mismatch"]


def test_without_a_calendar_filled_weekends_are_no_sessions():
    vienna = BAUM | {"listingExchange": "VSE"}

    result = built(buy("03-07", 1, 50, vienna), closes=dict.fromkeys(MARCH, 50), of=vienna)

    assert [str(score.horizon_day)[5:] for score in result.tables.scores] == [
        "03-10",
        "03-14",
        "04-04",
    ]


@pytest.mark.parametrize(("before", "after"), [(5000, 50), (50, 5000)])
def test_a_vendors_change_of_unit_is_no_finding(before, after):
    closes = {day: before if day < date(2025, 3, 13) else after for day in WEEKDAYS}
    xml = (CASES / "vendor-unit-switch.xml").read_bytes()

    result = built(xml=xml, closes=closes, of={"conid": "9001"}, adjusted=True)

    assert [score.decision_impact_base for score in result.tables.scores] == [-1, None, None]
    assert why(result) == [None, "suspected_split", "suspected_split"]


def test_a_fall_that_may_be_a_split_withholds_the_score_and_is_named(case):
    result = case("split-after-exit")

    assert column(result.change["scores"], "reason") == [None, *["suspected_split"] * 2]
    for command in (["changes"], ["edge", "--change", result.change["id"]]):
        assert "fell 33% on 2025-03-13" in result.stored.run(*command)[1]


def test_a_large_move_in_the_brokers_closes_is_named_too():
    rows = [broker_close(str(day), 70) for day in WEEKDAYS[6:]]

    result = built(buy("03-03", 100, 50, closePrice=50), *rows, of=BAUM)

    assert "rose 40% on 2025-03-04" in result.tables.scores[0].remark


def test_a_rise_across_a_gap_in_the_brokers_closes_is_no_move_of_one_day():
    rows = [broker_close(str(day), 70) for day in WEEKDAYS[9:]]

    result = built(buy("03-03", 100, 50, closePrice=50), *rows, of=BAUM)

    assert [(row.horizon_close, row.remark) for row in result.tables.scores[1:]] == [(70, None)] * 2
