"""Round trips, habits and costs, worked by hand."""

from datetime import date

import pytest

from canary.common.calendars.nyse import sessions_between
from tests.support.account import built, cents, evidence_of, year
from tests.support.api import ApiClient
from tests.support.built import CASES
from tests.support.closes import path
from tests.support.flex import (
    ACME,
    BAUM,
    booked,
    broker_close,
    buy,
    cancel,
    cash,
    corporate_action,
    held,
    marked,
    option,
    sell,
    statement,
    stock,
    transfer,
)
from tests.support.review import column

OAK, ELM = stock("OAK"), stock("ELM")


def habits(review, field="result_base"):
    return {row.key: getattr(row, field) for row in review.habits.rows if row.count}


def test_the_example_of_the_method_page():
    review = year(
        buy("03-03", 100, 50),
        buy("03-10", 100, 40),
        sell("03-20", 100, 48),
        held(100, markPrice=44),
        closes={"ACME": path(50, d0310=40, d0320=48, d0430=44), "SPY": path(500)},
    )

    # Half of each kind was sold at 48, and half is worth 44.
    assert habits(review) == {"opening": -400, "adding_at_loss": 600, "closing_at_gain": 400}
    assert habits(review, "beside_index_base") == habits(review)  # since SPY stood still
    assert review.attribution.positions_base == 200
    assert habits(review, "chance_base")["closing_at_gain"] == cents(2.6 * 400)
    assert set(habits(review, "beyond_chance").values()) == {None}


def test_the_same_money_in_the_market_is_taken_off():
    review = year(
        buy("03-03", 100, 50),
        held(100, markPrice=55),
        closes={"ACME": path(50, d0310=55), "SPY": path(500, d0310=540)},
    )

    assert habits(review, "beside_index_base") == {"opening": 500 - 400}


def test_a_day_without_a_rate_is_not_blamed_on_the_closes():
    closes = {"BAUM": path(50), "SPY": path(500)}

    found = year(buy("03-03", 9, 50, BAUM), held(9, BAUM, markPrice=50), closes=closes).habits

    assert (found.rows[0].beside_index_base, found.lacking_closes) == (None, [])
    assert found.lacks_rates


def test_round_trips_need_no_closes_and_the_open_ones_stand_beside_them():
    review = year(
        *(buy("03-03", 10, 50, ibCommission=-1), sell("03-13", 10, 55, ibCommission=-1)),
        *(buy("03-03", 10, 20, OAK), sell("03-05", 30, 19, OAK), buy("03-09", 20, 18, OAK)),
        *(buy("04-01", 10, 30, ELM), held(10, ELM, markPrice=21)),
    )
    trips = review.round_trips

    assert [
        (g.count, g.total_base, g.median_days) for g in (trips.winners, trips.losers, trips.open)
    ] == [
        (2, 48 + 20, 7),
        (1, -10, 2),
        (1, -90, 29),
    ]
    assert review.habits.lacking_closes == ["OAK", "ACME", "ELM", "SPY"]
    assert habits(review)["closing_at_gain"] is None


def test_a_trip_whose_start_is_not_in_the_statements_is_counted_apart():
    review = year(
        *(sell("03-03", 10, 50), held(0)),
        *(transfer("03-04", 5, OAK, worth=100), sell("03-05", 5, 21, OAK)),
    )

    assert (review.round_trips.unproved_count, review.round_trips.winners.count) == (2, 0)


def test_the_average_cost_is_carried_through_a_split():
    review = year(
        *(buy("03-03", 100, 50), corporate_action("03-10", 100), buy("03-12", 10, 26)),
        held(210, markPrice=27),
    )

    assert habits(review) == {"opening": 400, "adding_at_gain": 10}


@pytest.mark.parametrize("before", [5, 50], ids=["as traded", "adjusted"])
def test_a_sale_is_followed_through_a_reverse_split_into_a_new_contract(before):
    old, new = stock("ACME.OLD"), stock("ACME")
    legs = [corporate_action("03-20", n, of, type="RS") for n, of in ((-100, old), (10, new))]
    closes = path(before, d0320=50, d0401=45)

    review = year(
        *(buy("03-03", 200, 4, old, closePrice=5), sell("03-10", 100, 5, old, closePrice=5), *legs),
        held(10, new, markPrice=45),
        closes={"ACME": closes, "SPY": path(500)},
    )

    # The 100 that were sold for 500 would have become 10, worth 450.
    assert habits(review) == {"opening": 150, "closing_at_gain": 50}
    assert habits(review, "beside_index_base") == {"opening": -50, "closing_at_gain": 50}


def test_a_spin_off_takes_its_value_off_the_cost():
    parent, child = stock("OAK", isin="US0000000011"), stock("ELM")
    text = "OAK(US0000000011) SPINOFF 1 FOR 1 (ELM, ELM INC, US0000000029)"

    review = year(
        buy("03-03", 100, 50, parent),
        corporate_action("03-10", 100, child, type="SO", description=text, value=2_000),
        sell("03-20", 100, 35, parent),
        held(100, child, markPrice=20),
    )

    assert habits(review, "count") == {"opening": 1, "delivered": 1, "closing_at_gain": 1}
    assert review.round_trips.winners.total_base == 500


@pytest.mark.parametrize("days", [{"as_of": date(2025, 3, 31)}, {"since": date(2025, 4, 1)}])
def test_a_trade_that_is_cancelled_across_the_periods_edge_is_no_gain(days):
    wrong = buy("03-31", 100, 50)
    evidence = evidence_of(
        buy("03-03", 10, 50), wrong, cancel(wrong, "04-02"), held(10, markPrice=50)
    )

    review = built(evidence, {"ACME": path(50)}, **days).review.figures

    assert set(habits(review).values()) == {None}
    assert set(habits(review, "reason").values()) == {"cancelled_later"}
    assert review.round_trips.open.total_base == 0


def test_two_cancels_that_leave_no_shares_are_no_gain_either():
    wrong = buy("03-31", 100, 50), sell("03-31 11:00", 100, 50)
    rows = *wrong, *(cancel(each, "04-02") for each in wrong), buy("03-03", 10, 50)
    evidence = evidence_of(*rows, held(10, markPrice=50))

    review = built(evidence, {"ACME": path(50)}, as_of=date(2025, 3, 31)).review.figures

    assert habits(review, "reason") == {"opening": "cancelled_later"}


def test_a_commission_that_an_earlier_fill_lacks_is_not_called_a_missing_rate():
    fills = (
        sell("03-10", 50, 55, ibOrderID=7, ibCommission=None),
        sell("03-10 10:01", 50, 55, ibOrderID=7),
    )

    review = year(buy("03-03", 100, 50), *fills, closes={"ACME": path(50), "SPY": path(500)})

    assert habits(review, "reason")["closing_at_gain"] == "query_field_missing"
    assert not review.habits.lacks_rates


def test_an_order_with_a_fill_of_no_known_size_is_not_sized_by_its_other_fills():
    fills = (
        buy("03-03", 50, 50, ibOrderID=7).but(quantity=None, proceeds=-2500),
        buy("03-03 10:01", 50, 50, ibOrderID=7),
    )

    review = year(*fills, held(50, markPrice=50))

    assert habits(review, "traded_base") == {"opening": 5000}


def test_without_open_positions_the_summary_says_what_was_held():
    rows = marked((100, 50), (160, 57)), buy("03-10", 60, 55)

    review = year(*rows, without=["OpenPositions"])

    assert habits(review) == {"held_before": 700, "adding_unknown": 120}


def test_no_trip_is_followed_across_days_without_a_statement():
    review = year(
        statement(buy("03-03", 100, 50), last="03-07"),
        statement(sell("04-10", 100, 60), held(0), first="04-01"),
    )

    assert (review.round_trips.winners.count, review.round_trips.unproved_count) == (0, 1)


def test_without_trades_round_trips_are_unknown_and_not_none(review):
    api = ApiClient.of(review(statement(held(100, markPrice=50), without=["Trades"])).store)

    found = api.get("/api/edge").json
    assert found["round_trips"]["winners"]["total_base"] is None
    assert "unknown" in found["sentences"]["round_trips"]


def test_a_short_adds_at_a_loss_above_its_cost():
    review = year(sell("03-03", 10, 50), sell("03-10", 10, 60), buy("03-20", 20, 52))

    assert habits(review, "count") == {"opening": 1, "adding_at_loss": 1, "closing_at_gain": 1}
    assert (habits(review)["opening"], habits(review)["adding_at_loss"]) == (-20, 80)


@pytest.mark.parametrize(("basis", "key"), [(6_500, "adding_at_loss"), (None, "adding_unknown")])
def test_a_holding_from_before_takes_the_brokers_cost(basis, key):
    review = year(
        buy("03-03", 10, 50),
        held(110, markPrice=55, costBasisMoney=basis),
        marked((100, 52), (110, 55)),
    )

    assert habits(review) == {key: 50, "held_before": 300}


def test_that_cost_allows_for_the_premium_of_an_assignment():
    call = option("C", 50, expiry="2025-03-21", underlyingConid=ACME["conid"])
    # 200 were held at 60. Half is called away: 5,000 + 300 - 6,000.
    called = booked("03-21", -100, 50, notes="A", fifoPnlRealized=-700)

    review = year(
        *(sell("03-03", 1, 3, call), booked("03-21", 1, 0, call, notes="A"), called),
        *(buy("03-04", 1, "59.5"), held(101, markPrice=55, costBasisMoney="6059.5")),
    )

    assert habits(review, "count")["adding_at_loss"] == 1


def test_interest_is_told_apart_by_its_description(review):
    paid, received = "Broker Interest Paid", "Broker Interest Received"
    store = review(
        cash("03-05", -30, paid, description="USD DEBIT INT FOR FEB-2025"),
        cash("03-06", 5, received, description="USD Debit Interest for Jan-2025"),
        cash("03-07", -7, paid, description="USD BORROW FEES FOR FEB-2025"),
        cash("03-10", -2, paid, description="CHF CREDIT INT FOR FEB-2025"),
        cash("03-11", 9, received, description="USD SHORT CREDIT INTEREST FOR FEB-2025"),
        cash("03-12", 4, received, description="USD IBKR MANAGED SECURITIES (SYEP) FOR FEB"),
        cash("03-13", 1, received, description="Something private"),
    )

    rows = [*store.edge["costs"]["rows"], *store.edge["income"]["rows"]]
    payments = ApiClient.of(store.store).get("/api/edge/habits", kind="payments")

    assert {row["key"]: (row["amount_base"], row["count"]) for row in rows if row["count"]} == {
        "margin_interest": (-25, 2),
        "borrow_fees": (-7, 1),
        "credit_interest": (7, 2),
        "lending_income": (4, 1),
        "other": (1, 1),
    }
    assert payments.json["total_count"] == 7
    assert b"private" not in payments.body


def test_a_habit_opens_into_its_orders(review):
    store = review(buy("03-03", 100, 50), buy("03-10", 100, 40), sell("03-20", 300, 48))
    api = ApiClient.of(store.store)

    orders = api.get("/api/edge/habits", kind="orders").json["rows"]
    adds = api.get("/api/edge/habits", kind="orders", key="adding_at_loss").json["rows"]

    assert sorted(column(orders, "change_id")) == sorted(column(store.changes, "id"))
    assert column(adds, "day quantity price") == [("2025-03-10", 100, 40)]


def test_kinds_that_contradict_the_brokers_lines_are_withheld(review, shared_data):
    file = shared_data / "activity-csv" / "full-layout-scrambled.csv"

    edge = review(file.read_bytes()).edge

    assert edge["returns"]["time_weighted_pct"] is None  # its 12.84 has no unit
    assert (edge["costs"]["total_base"], edge["income"]["total_base"]) == (None, None)
    assert edge["income"]["rows"][0]["amount_base"] == edge["attribution"]["dividends_base"]


def test_without_rates_round_trips_are_given_in_their_own_currency():
    abroad = BAUM | {"fxRateToBase": None}

    trips = year(buy("03-03", 10, 50, abroad), sell("03-13", 10, 55, abroad)).round_trips

    assert (trips.winners.total_base, trips.winners.by_currency) == (None, {"EUR": 50})


def test_a_tax_inside_an_activity_csvs_commission_is_told_apart(review):
    edge = review((CASES / "accounts/tax-counted-twice.csv").read_bytes()).edge

    assert column(edge["costs"]["rows"][:2], "amount_base") == [cents(-3.6), -120]


def test_a_close_on_a_holiday_does_not_make_exact_closes_doubtful():
    sessions = sessions_between(date(2025, 2, 24), date(2025, 6, 30))
    closes = {"ACME": dict.fromkeys([*sessions, date(2025, 4, 18)], 50)}
    trades = buy("03-03", 100, 50, closePrice=50), sell("03-10", 50, 20)
    marks = broker_close("04-18", "50.5"), held(50, markPrice=50)

    rows = year(*trades, *marks, closes=closes, last="06-30").habits.rows

    assert {row.key: row.result_base for row in rows}["closing_at_loss"] == -1500
