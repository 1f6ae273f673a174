"""The impact of a decision, and each reason for having none."""

import pytest

from tests.support.flex import (
    ACME,
    BAUM,
    CALL,
    booked,
    broker_close,
    buy,
    cash,
    corporate_action,
    event,
    held,
    rate,
    sell,
    statement,
    stock,
    transfer,
)
from tests.support.review import closes, column, impacts, pick, reasons

WARSAW = BAUM | {"listingExchange": "WSE"}
BOUGHT = buy("03-03", 100, 50)
BOUGHT_ABROAD = buy("03-03", 100, 50, BAUM)
RISING = closes(50, {"03-04": 52, "03-05": 51, "03-10": 47, "03-11": 49, "03-31": 60, "04-01": 58})
AGAIN, ACTION = "intervening_change", "corporate_action"


def horizon_days(change):
    return [day and day[5:] for day in column(change["scores"], "horizon_day")]


def test_a_purchase_is_scored_at_the_closes_one_five_and_twenty_sessions_later(example):
    change = example(BOUGHT.but(ibCommission=-1), RISING).change

    assert column(change["scores"], "sessions horizon_close") == [(1, 52), (5, 47), (20, 60)]
    assert horizon_days(change) == ["03-04", "03-10", "03-31"]
    assert impacts(change) == [199, -301, 999]
    assert column(change["scores"], "decision_impact_pct") == [3.98, -6.02, 19.98]


def test_a_sale_gains_when_the_price_falls(example):
    change = example(sell("03-03", 100, 50, ibCommission=-1), held(0), RISING).change

    assert impacts(change) == [-201, 299, -1001]


def test_the_multiplier_scales_impact_and_notional(example):
    score = example(BOUGHT.but(multiplier=10), RISING).change["scores"][0]

    assert pick(score, "decision_impact_base decision_notional_base") == (2000, 50_000)


def test_the_move_is_converted_at_the_horizon_and_the_costs_at_the_trade(example):
    fill = BOUGHT_ABROAD.but(ibCommission=-10)

    change = example(fill, closes(50, {"03-04": 52}, BAUM), rate("03-04", "1.25")).change

    # 100 x EUR 2 at 1.25, less EUR 10 at 1.10.
    score = change["scores"][0]
    assert pick(score, "horizon_fx decision_impact_base") == (1.25, 239)
    assert pick(score, "decision_notional_base decision_impact_pct") == (6250, 3.824)


def test_money_is_decimal(example):
    assert (
        impacts(example(buy("03-03", 3, "0.1"), closes("0.1", {"03-04": "0.13"})).change)[0] == 0.09
    )


def test_a_holiday_is_no_session(example):
    assert horizon_days(example(buy("04-17", 1, 50), RISING).change) == ["04-21", "04-25", None]


@pytest.mark.parametrize("exchange", ["NASDAQ", None])
def test_a_us_session_without_a_close_still_counts(example, exchange):
    contract = stock("ACME", listingExchange=exchange)

    change = example(buy("03-03", 1, 50, contract), closes(50, without=["03-04", "03-06"])).change

    assert horizon_days(change) == ["03-04", "03-10", "03-31"]
    assert reasons(change) == ["price_gap", None, None]


def test_without_a_calendar_sessions_are_the_days_with_a_close(example):
    series = closes(50, {"04-18": 50}, WARSAW, without=["04-21", "04-22"])

    change = example(buy("04-17", 1, 50, WARSAW), series).change

    assert horizon_days(change) == ["04-18", "04-28", None]


@pytest.mark.parametrize(("last", "reason"), [("03-31", None), ("03-30", "missing_horizon")])
def test_a_horizon_on_the_last_day_of_the_evidence_has_passed(example, last, reason):
    assert reasons(example(BOUGHT, RISING, last=last).change) == [None, None, reason]


@pytest.mark.parametrize(
    ("rates", "fx"),
    [
        ([rate("03-31", "1.2"), rate("03-28", "1.3"), rate("04-01", "1.4")], 1.2),
        ([rate("03-24", "1.2")], 1.2),
        ([rate("03-23", "1.2"), rate("04-01", "1.4")], None),
        ([rate("03-31", -1), rate("03-30", 0), rate("03-28", "1.3")], 1.3),
        ([rate("03-31", "0.8", "USD", "EUR")], 1.25),
        (
            [cash("03-31", 5, "Dividends", currency="EUR", fxRateToBase="1.3"), rate("03-28", 2)],
            1.3,
        ),
        ([cash("03-31", 5, "Dividends", currency="EUR", fxRateToBase="1.3"), rate("03-31", 2)], 2),
        ([rate("03-31", "0.9", "EUR", "GBP"), rate("03-31", "1.3", "GBP", "USD")], None),
    ],
    ids=[
        "the day's own",
        "seven days old",
        "eight days old",
        "not positive",
        "inverted",
        "from another row",
        "the table before another row",
        "no cross rates",
    ],
)
def test_the_horizon_rate_is_the_brokers_newest_within_a_week(example, rates, fx):
    score = example(BOUGHT_ABROAD, closes(50, of=BAUM), rates).change["scores"][2]

    assert pick(score, "horizon_fx reason") == (fx, None if fx else "missing_fx")


@pytest.mark.parametrize(
    ("fill", "notional"),
    [
        (BOUGHT.but(fxRateToBase=3), 5000),
        (BOUGHT_ABROAD, 5500),
        (BOUGHT_ABROAD.but(fxRateToBase=None), 6000),
        (BOUGHT_ABROAD.but(fxRateToBase=0), 6000),
    ],
    ids=["base currency", "its own rate", "no rate", "a rate of zero"],
)
def test_a_trade_is_converted_at_its_own_rate_or_else_the_days(example, fill, notional):
    assert example(fill, rate("03-03", "1.2")).change["execution_notional_base"] == notional


BLOCKERS = {
    "a later trade that day": (buy("03-03 15:00", 1, 50), [AGAIN, AGAIN, AGAIN]),
    "a trade in the same second": (buy("03-03", 1, 50), [AGAIN, AGAIN, AGAIN]),
    "an earlier trade that day": (buy("03-03 09:59:59", 1, 50), [None, None, None]),
    "a trade after the horizon's close": (buy("03-10 19:59", 1, 50), [None, AGAIN, AGAIN]),
    "a trade the morning after": (buy("03-11 04:00", 1, 50), [None, None, AGAIN]),
    "a trade after every horizon": (buy("04-01", 1, 50), [None, None, None]),
    "a trade in another stock": (buy("03-04", 1, 50, stock("OTHER")), [None, None, None]),
    "an option on the stock": (buy("03-04", 1, 2, CALL), [None, None, None]),
    "a booked row": (booked("03-05", 1, 50), [None, AGAIN, AGAIN]),
    "a transfer": (transfer("03-10", 1), [None, AGAIN, AGAIN]),
    "a transfer that day": (transfer("03-03", 1), [AGAIN, AGAIN, AGAIN]),
    "a transfer the session before": (transfer("02-28", 1), [None, None, None]),
    "a delivery that day": (event("03-03", "Buy", 1, ACME), [AGAIN, AGAIN, AGAIN]),
    "a split": (corporate_action("03-10", 100), [None, ACTION, ACTION]),
    "a split that morning": (corporate_action("03-03", 1), [ACTION, ACTION, ACTION]),
    "an action that moves no shares": (corporate_action("03-04", 0), [None, None, None]),
    "a split, then a trade": (
        [corporate_action("03-05", 100), buy("03-05", 1, 50)],
        [None, ACTION, ACTION],
    ),
    "a trade, then a split": (
        [buy("03-05", 1, 50), corporate_action("03-06", 101)],
        [None, AGAIN, AGAIN],
    ),
}


@pytest.mark.parametrize(("other", "expected"), BLOCKERS.values(), ids=BLOCKERS)
def test_another_movement_blocks_the_horizons_that_it_falls_in(example, other, expected):
    changes = example(BOUGHT, other, RISING, first="02-24").changes

    assert [reasons(change) for change in changes if change["delta_quantity"] == 100] == [expected]


def test_an_unscored_horizon_still_shows_its_day_and_close(example):
    score = example(BOUGHT, buy("03-04", 1, 50), RISING).change["scores"][1]

    assert pick(score, "horizon_day horizon_close reason") == ("2025-03-10", 47, AGAIN)
    assert pick(score, "decision_impact_base decision_impact_pct") == (None, None)


@pytest.mark.parametrize(
    "flaw",
    [
        {"tradePrice": None},
        {"multiplier": None},
        {"ibCommission": None},
        {"taxes": None},
        {"currency": None},
        {"buySell": None},
        {"quantity": None},
        {"multiplier": 10},
        {"currency": "EUR"},
        {"ibCommission": "--"},
    ],
    ids=str,
)
def test_one_fill_that_lacks_a_field_or_disagrees_leaves_its_order_unscored(example, flaw):
    flawed = buy("03-03", 10, 50, ibOrderID=BOUGHT["ibOrderID"]).but(**flaw)

    result = example(BOUGHT, flawed, held(110), RISING)

    assert result.edge["coverage"]["scored_by_horizon"] == {"1": 0, "5": 0, "20": 0}
    assert ["query_field_missing"] * 3 in [reasons(change) for change in result.changes]


@pytest.mark.parametrize("flaw", [{"tradePrice": 0}, {"multiplier": 0}], ids=str)
def test_a_price_or_multiplier_of_zero_is_not_scored(example, flaw):
    assert reasons(example(BOUGHT.but(**flaw), RISING).change) == ["query_field_missing"] * 3


def test_the_brokers_closes_alone_score_a_holding_until_they_end(example):
    change = example(BOUGHT, broker_close("03-04", 52), broker_close("03-10", 47)).change

    assert impacts(change) == [200, -300, None]
    assert reasons(change)[2] == "market_data_unavailable"


def test_the_brokers_closes_are_not_blamed_for_a_horizon_still_to_come(example):
    change = example(BOUGHT, broker_close("03-04", 52), last="03-14").change

    assert reasons(change) == [None, "market_data_unavailable", "missing_horizon"]


def test_outside_closes_that_end_early_leave_a_gap(example):
    assert reasons(example(BOUGHT, closes(50, last="03-14")).change) == [None, None, "price_gap"]


@pytest.mark.parametrize(("resumes", "reason"), [("03-14", None), ("03-17", "price_gap")])
def test_without_a_calendar_over_ten_days_without_a_close_is_a_gap(example, resumes, reason):
    series = [closes(50, of=WARSAW, last="03-04"), closes(50, of=WARSAW, first=resumes)]

    change = example(buy("03-03", 100, 50, WARSAW), series, rate("03-18", 1)).change

    assert reasons(change)[:2] == [None, reason]


@pytest.mark.parametrize(
    ("close", "reason"),
    [(126, "suspected_split"), ("125.99", None), (50, "suspected_split"), ("73.81", None)],
)
def test_an_outside_close_that_rises_40_or_falls_18_percent_may_be_a_split(example, close, reason):
    change = example(buy("03-03", 100, 90), closes(90, {"03-06": close})).change

    assert reasons(change) == [None, reason, reason]


def test_a_jump_before_the_trade_a_slow_rise_and_the_brokers_own_close_are_not_suspect(example):
    slow = closes(20, {"03-03": 50, "03-05": 75, "03-06": 110, "03-12": 300})

    change = example(BOUGHT, slow, broker_close("03-31", 300)).change

    assert impacts(change) == [0, 6000, 25_000]


# Every fault at once. Each step mends the one that was just reported, and the next must show.
LADDER = [
    ("asset class", "unsupported_asset"),
    ("positions", "query_field_missing"),
    ("indicator", "position_path_unbalanced"),
    ("taxes", "query_field_missing"),
    ("commission rate", "missing_fx"),
    ("closes", "market_data_unavailable"),
    ("time", "missing_horizon"),
    ("split", "corporate_action"),
    ("later trade", "intervening_change"),
    ("horizon close", "price_gap"),
    ("broker's close", "price_mismatch"),
    ("jump", "suspected_split"),
    ("horizon rate", "missing_fx"),
    ("nothing", None),
]


@pytest.mark.parametrize("step", range(len(LADDER)), ids=[fault for fault, _ in LADDER])
def test_the_first_reason_that_applies_is_the_one_given(example, step):
    faults = {fault for fault, _ in LADDER[step:]}
    fill = BOUGHT.but(
        assetCategory="FUT" if "asset class" in faults else "STK",
        openCloseIndicator="C" if "indicator" in faults else "O",
        taxes=None if "taxes" in faults else 0,
        ibCommission=-1,
        ibCommissionCurrency="GBP" if "commission rate" in faults else "USD",
        closePrice=58 if "broker's close" in faults else 50,
        fxRateToBase="0.9",
    )
    rows = [fill]
    rows += [corporate_action("03-05", 100, fxRateToBase=None)] * ("split" in faults)
    rows += [buy("03-06", 1, 50, fxRateToBase="0.9")] * ("later trade" in faults)
    rows += [rate("03-31", "0.9", "USD", "CHF")] * ("horizon rate" not in faults)
    series = closes(
        50,
        {"03-12": 100} if "jump" in faults else {},
        without=["03-31"] * ("horizon close" in faults),
    )
    evidence = statement(
        *rows,
        base="CHF",
        last="03-28" if "time" in faults else "04-30",
        without=["OpenPositions"] * ("positions" in faults),
    )

    change = example(evidence, [series] * ("closes" not in faults)).change

    assert reasons(change)[2] == LADDER[step][1]


def test_the_worked_example_of_the_manual(example):
    order = {"ibOrderID": "7", "ibCommission": -1, "fxRateToBase": "0.90"}
    result = example(
        sell("03-03", 30, "50.10", **order),
        sell("03-03", 10, "49.70", **order),
        sell("03-20", 10, 46, fxRateToBase="0.88"),
        held(50),
        closes(50, {"03-04": 51, "03-10": 47, "03-31": 45}),
        [rate(day, "0.88", "USD", "CHF") for day in ("03-10", "03-31")],
        base="CHF",
    )

    assert pick(result.change, "action execution_vwap direct_costs_base") == ("trim", 50, 1.8)
    assert impacts(result.change) == [-37.8, 103.8, None]
    percents = column(result.change["scores"], "decision_impact_pct")
    assert percents == pytest.approx([-2.1, 5.9, None], abs=0.005)


def test_a_fill_of_another_class_than_its_contract_is_not_scored(example):
    as_a_bond = ACME | {"assetCategory": "BOND"}

    [first, _] = example(buy("03-03", 10, 50), buy("03-20", 10, 50, as_a_bond), closes(50)).changes

    assert reasons(first) == ["query_field_missing"] * 3
