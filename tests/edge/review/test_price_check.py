"""Outside closes are used only as far as the broker's own close bears them out."""

from datetime import date, timedelta
from decimal import Decimal

import pytest

from canary.edge.review.valuation.checks import large_moves
from tests.support.built import WEEKDAYS, built, why
from tests.support.flex import broker_close, buy, held, sell, statement, stock
from tests.support.review import closes, column, impacts, letters, pick, reasons

# The broker's close, the outside close, and the verdict with its factor.
CHECKS = [
    (None, 100, "unverified", 1),
    (0, 100, "unverified", 1),
    (100, 100, "verified", 1),
    ("100.1", 100, "verified", 1),
    ("99.9", 100, "verified", 1),
    ("100.11", 100, "rescaled", 1.0011),
    (103, 100, "rescaled", 1.03),
    (97, 100, "rescaled", 0.97),
    ("103.01", 100, "mismatch", None),
    ("96.99", 100, "mismatch", None),
    (200, 100, "rescaled", 2),
    ("200.2", 100, "rescaled", 2),
    ("199.8", 100, "rescaled", 2),
    ("200.21", 100, "mismatch", None),
    (100, 10_000, "rescaled", 0.01),
    ("100.1", 1000, "rescaled", 0.1),
    ("100.11", 1000, "mismatch", None),
    (100, 300, "rescaled", 1 / 3),
    (1000, 1, "rescaled", 1000),
    (1, 1000, "rescaled", 0.001),
    (1002, 1, "mismatch", None),
    (150, 100, "rescaled", 3 / 2),
    (100, 75, "rescaled", 4 / 3),
    (125, 100, "rescaled", 5 / 4),
    (250, 100, "rescaled", 5 / 2),
    (100, 150, "rescaled", 2 / 3),
    (75, 100, "rescaled", 3 / 4),
    (80, 100, "rescaled", 4 / 5),
    (40, 100, "rescaled", 2 / 5),
    (120, 100, "mismatch", None),
    (350, 100, "mismatch", None),
]


@pytest.fixture(scope="module")
def checked(example):
    evidence = []
    for number, (brokers, outside, *_) in enumerate(CHECKS):
        contract = stock(f"S{letters(number)}")
        price = brokers or outside
        evidence += [
            buy("03-03", 1, price, contract, closePrice=brokers),
            closes(outside * 0.9871, {"03-03": outside, "03-04": outside * 1.0135}, contract),
        ]
    return dict(
        zip(CHECKS, sorted(example(evidence).changes, key=lambda c: c["symbol"]), strict=True)
    )


@pytest.mark.parametrize("case", CHECKS, ids=lambda case: f"{case[0]} over {case[1]}")
def test_the_ratio_of_the_two_closes_decides_the_check(checked, case):
    _, outside, verdict, factor = case
    change = checked[case]

    assert change["price_check"] == verdict
    if factor is None:
        assert reasons(change) == ["price_mismatch"] * 3
    else:
        assert change["price_factor"] == pytest.approx(factor)
        assert change["scores"][0]["horizon_close"] == pytest.approx(outside * 1.0135 * factor)


def test_closes_adjusted_for_a_later_split_give_the_impact_of_the_day(example):
    result = example(buy("03-03", 100, 400, closePrice=400), closes(100, {"03-04": 101}))

    # The adjusted 101 was 404 at the time.
    assert impacts(result.change) == [400, 400, 400]


def test_each_change_is_checked_on_its_own_day(example):
    result = example(
        buy("03-03", 10, 200, closePrice=200),
        buy("04-01", 10, 100, closePrice=100),
        closes(100, {"03-31": 99, "04-01": 100, "04-02": 101}),
    )

    assert column(result.changes, "price_check price_factor") == [("rescaled", 2), ("verified", 1)]


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [(49, 51, "verified"), (50, 51, "unverified"), (49, 50, "unverified")],
)
def test_a_check_that_a_neighbouring_day_would_pass_verifies_nothing(
    example, before, after, verdict
):
    series = closes(before, {"03-03": 50, "03-04": after})

    assert example(buy("03-03", 100, 50, closePrice=50), series).change["price_check"] == verdict


class TestAFiveForFourSplitAfterAnExit:
    EXIT = sell("03-03", 100, 50, closePrice=50), held(0)
    RAW = closes(50, {"03-06": 40})

    def test_its_fall_withholds_the_scores_that_span_it(self, example):
        assert reasons(example(*self.EXIT, self.RAW).change) == [None, *["suspected_split"] * 2]

    def test_a_smaller_fall_does_not(self, example):
        assert impacts(example(*self.EXIT, closes(50, {"03-06": "41.01"})).change) == [0, 899, 899]

    def test_a_later_close_of_the_brokers_confirms_a_fall(self, example):
        rows = buy("03-03", 100, 50, closePrice=50), held(100, markPrice=40)

        assert impacts(example(*rows, self.RAW).change) == [0, -1000, -1000]

    def test_buying_back_after_it_confirms_nothing(self, example):
        rows = self.EXIT[0], buy("04-15", 10, 40, closePrice=40), held(10, markPrice=40)

        exit_, _ = example(*rows, self.RAW).changes

        assert reasons(exit_) == [None, *["suspected_split"] * 2]
        assert exit_["to_end_base"] is None

    def test_closes_that_are_known_to_be_adjusted_are_scored(self):
        fallen = {day: 50 if day < date(2025, 3, 6) else 40 for day in WEEKDAYS}

        assert why(built(*self.EXIT, closes=fallen, adjusted=True)) == [None] * 3


class TestATwoForThreeSplit:
    RAW = closes(50, {"03-06": 75})

    def test_after_an_exit_withholds_the_scores_that_span_it(self, example):
        change = example(sell("03-03", 100, 50, closePrice=50), held(0), self.RAW).change

        assert reasons(change) == [None, *["suspected_split"] * 2]

    def test_is_a_real_rise_where_the_shares_were_held_with_no_row_for_it(self, example):
        rows = buy("03-03", 100, 50, closePrice=50), held(100, markPrice=75)

        assert impacts(example(*rows, self.RAW).change) == [0, 2500, 2500]


def test_without_an_outside_close_on_the_day_nothing_is_verified(example):
    result = example(buy("03-03", 100, 50, closePrice=50), closes(52, first="03-04"))

    assert pick(result.change, "price_check price_factor") == ("unverified", 1)
    assert impacts(result.change) == [200, 200, 200]


@pytest.mark.parametrize(
    ("outside", "verdict"),
    [(98, "unverified"), ("98.01", "mismatch"), (50, "unverified"), ("49.99", "mismatch")],
)
def test_without_the_brokers_close_a_factor_over_1_4_from_the_price_is_a_mismatch(
    example, outside, verdict
):
    assert example(buy("03-03", 100, 70), closes(outside)).change["price_check"] == verdict


def test_the_brokers_close_wins_its_day_and_is_never_rescaled(example):
    result = example(buy("03-03", 100, 50, closePrice=50), closes(25), broker_close("03-04", 53))

    assert column(result.change["scores"], "horizon_close close_source") == [
        (53, "broker"),
        (50, "file"),
        (50, "file"),
    ]


def test_a_mismatch_leaves_the_brokers_own_closes_usable(example):
    result = example(buy("03-03", 100, 50, closePrice=50), closes(57), broker_close("03-04", 53))

    assert reasons(result.change) == [None, "price_mismatch", "price_mismatch"]
    assert impacts(result.change)[0] == 300


@pytest.mark.parametrize("price", [0, -1])
def test_a_close_at_or_below_zero_is_no_close(example, price):
    result = example(buy("03-03", 100, 50), broker_close("03-04", price), closes(52))

    assert impacts(result.change)[0] == 200


def test_closes_after_the_last_statement_are_not_used(example):
    result = example(buy("03-03", 100, 50), closes(52), last="03-07")

    assert reasons(result.change) == [None, "missing_horizon", "missing_horizon"]
    assert column(result.change["scores"], "horizon_close") == [52, None, None]


@pytest.mark.parametrize("at", [1, 20, 21, 22, 42, 43])
def test_a_large_move_is_found_on_whichever_day_it_falls(at):
    days = [date(2025, 1, 1) + timedelta(days=n) for n in range(44)]
    closes = {day: Decimal(100 if n < at else 74) for n, day in enumerate(days)}

    assert large_moves(closes) == {days[at]: Decimal("0.74")}


@pytest.mark.parametrize(("last", "outside"), [("03-09", 51), ("03-07", "41.6"), ("03-07", 78)])
def test_the_mark_of_a_held_stock_wins_on_a_sunday_and_a_split_apart(example, last, outside):
    rows = buy("03-06", 100, 50, closePrice=50), held(100, markPrice=52)

    change = example(statement(*rows, last=last), closes(50, {"03-07": outside})).change

    assert (impacts(change)[0], change["to_end_base"]) == (200, 200)
