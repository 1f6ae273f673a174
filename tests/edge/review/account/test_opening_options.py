"""An option that is held when the period opens runs its course in the alternative too."""

import pytest

from tests.support.account import by_symbol, year
from tests.support.flex import (
    ACME,
    booked,
    buy,
    corporate_action,
    held,
    marked,
    option,
    sell,
    stock,
)

CALL = option("C", 50, expiry="2025-03-21")
PUT = option("P", 45, expiry="2025-03-21")
COVERED = marked((100, 48), (100, 60)), marked((-1, 2), (0, None), CALL), held(0, CALL)
BOUGHT_BACK = buy("03-10", 1, 3, CALL)
ENDS_AT_60 = held(100, markPrice=60)


def effect(*rows, closes=None):
    return year(*rows, closes=closes and {"ACME": closes}).against_not_trading


def test_one_that_was_held_to_its_assignment_is_no_trade():
    assigned = booked("03-21", 1, 0, CALL, notes="A"), booked("03-21", -100, 50, notes="A")
    opening = marked((100, 48), (0, None)), marked((-1, 2), (0, None), CALL)

    view = effect(*opening, *assigned, held(0), held(0, CALL))

    assert (view.total_base, view.largest) == (0, [])


def test_only_the_opening_lots_part_of_an_assignment_is_no_trade():
    opening = marked((200, 48), (0, None)), marked((-1, 2), (0, None), CALL)
    written = sell("03-05", 1, 3, CALL, closePrice=3)
    assigned = (
        booked("03-21", 2, 0, CALL, notes="A"),
        booked("03-21", -200, 50, notes="A", closePrice=55),
    )

    view = effect(
        *opening, written, *assigned, held(0), held(0, CALL), closes={"03-21": 55, "04-30": 60}
    )

    # A premium of 300, and 100 shares sold at 50 that end at 60.
    assert view.total_base == 300 - 1000
    assert [each.to_end_base for each in view.largest] == [-1000]


@pytest.mark.parametrize(
    ("at_expiry", "total"), [(50, -300), ("50.01", -300 + 1000), (55, -300 + 1000)]
)
def test_one_that_was_bought_back_ends_by_the_underlyings_close(at_expiry, total):
    view = effect(*COVERED, BOUGHT_BACK, ENDS_AT_60, closes={"03-21": at_expiry, "04-30": 60})

    assert view.total_base == total


def test_without_that_close_the_shares_and_the_options_are_unavailable_together():
    rows = marked((100, 48), (110, 60)), *COVERED[1:], BOUGHT_BACK, buy("03-05", 10, 50)

    view = effect(*rows, held(110, markPrice=60))

    assert (view.total_base, by_symbol(view)["ACME"].total_base) == (None, None)
    assert {each.reason for each in view.unavailable} == {"market_data_unavailable"}
    assert view.unavailable_count == 2


@pytest.mark.parametrize(
    ("closes", "total"),
    [({"03-21": 40, "04-30": 42}, -200 + 300), ({"03-21": 4, "03-10": 4, "04-30": 4}, None)],
)
def test_a_put_would_have_delivered_a_stock_that_was_never_held(closes, total):
    """Closes that are far from the strike have been adjusted for a later split."""
    rows = marked((-1, 1), (0, None), PUT), buy("03-10", 1, 2, PUT), held(0, PUT)

    assert effect(*rows, closes=closes).total_base == total


def test_a_bill_matures_in_the_alternative_too():
    bill = stock("BILL", assetCategory="BILL")
    bought = buy("03-03", 5000, 99, bill, proceeds=-4950)
    matured = corporate_action("04-15", -15_000, bill, type="TM", proceeds=15_000)

    view = effect(marked((10_000, 98), (0, None), bill), bought, matured, held(0, bill))

    assert view.total_base == 50


@pytest.mark.parametrize(("left_out", "total"), [(5, 95), (6, None)])
def test_a_total_needs_95_per_cent_of_the_traded_money(left_out, total):
    gone = stock("GONE")
    unpriced = (
        marked((left_out, 50), (0, None), gone),
        sell("03-10", left_out, 50, gone),
        held(0, gone),
    )

    view = effect(*unpriced, buy("03-03", 95, 50, ACME), held(95, markPrice=51))

    assert (view.total_base, view.known_base) == (total, 95)
