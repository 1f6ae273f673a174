"""Option activity, realized results and open positions, as the broker booked them."""

import re

import pytest

from tests.support.flex import (
    ACME,
    CALL,
    PUT,
    booked,
    buy,
    event,
    held,
    instrument,
    option,
    sell,
    statement,
)
from tests.support.review import column, pick


def closed_for(pnl, of=CALL, when="03-10", **attributes):
    """The sale of one contract that was bought before the statement."""
    return [sell(when, 1, 3, of, fifoPnlRealized=pnl, **attributes), held(0, of)]


def realized(result):
    return result.edge["options"]["realized"]


def detail(result, row):
    return result.edge_with(option_id=row["id"])["option"]


def test_an_option_gets_no_what_if_price(example):
    change = example(buy("03-03", 1, 2, CALL)).change

    assert (
        column(change["scores"], "decision_impact_base reason") == [(None, "unsupported_asset")] * 3
    )


@pytest.mark.parametrize(
    ("ids", "other_ids", "other_day", "episodes"),
    [
        ({"brokerageOrderID": "b1"}, {"brokerageOrderID": "b1"}, "03-10", [("exact_order", 30)]),
        ({"ibOrderID": "7"}, {"ibOrderID": "7"}, "03-10", [("exact_order", 30)]),
        (
            {"ibOrderID": "7"},
            {"ibOrderID": "7"},
            "03-11",
            [("exact_order", 20), ("exact_order", 10)],
        ),
        ({}, {}, "03-10", [("exact_order", 20), ("exact_order", 10)]),
        (
            {"ibOrderID": "7", "brokerageOrderID": "b1"},
            {"ibOrderID": "7", "brokerageOrderID": "b2"},
            "03-10",
            [("exact_order", 20), ("exact_order", 10)],
        ),
        (
            {"ibOrderID": None},
            {"ibOrderID": "0"},
            "03-10",
            [("unlinked_execution", 20), ("unlinked_execution", 10)],
        ),
    ],
    ids=["one combination", "one order", "two days", "one second", "two combinations", "no order"],
)
def test_only_an_order_and_its_day_join_legs(example, ids, other_ids, other_day, episodes):
    result = example(closed_for(10, **ids), closed_for(20, PUT, other_day, **other_ids))

    assert column(realized(result)["episodes"], "grouping realized_pnl_base") == episodes


def test_coverage_counts_each_kind_of_episode(example):
    def order(strike, *indicators):
        legs = [option(right, strike) for right in "CP"]
        return [
            buy("03-03", 1, 2, leg, openCloseIndicator=mark, ibOrderID=str(strike))
            for leg, mark in zip(legs, indicators, strict=True)
        ]

    result = example(
        order(10, "O", "O"),
        order(20, "C", "C"),
        order(30, "O", "C"),
        order(40, "O", ""),
        order(60, "C", "C;O"),
        event("03-21", "Expiration", -1),
        held(0, CALL),
    )

    assert result.edge["options"]["coverage"] == {
        "execution_episodes": 5,
        "opening_episodes": 1,
        "opening_only_zero_episodes": 1,
        "closing_episodes": 1,
        "mixed_episodes": 1,
        "unknown_episodes": 2,
        "event_episodes": 1,
    }
    assert sorted(column(realized(result)["episodes"], "lifecycle")) == [
        "closing",
        "event",
        "mixed",
        "unknown",
        "unknown",
    ]


@pytest.mark.parametrize(("pnl", "listed", "zeros"), [(0, 0, 1), (None, 0, 0), (-3, 1, 0)])
def test_an_opening_is_realized_only_if_the_broker_booked_a_result(example, pnl, listed, zeros):
    options = example(buy("03-03", 1, 2, CALL, fifoPnlRealized=pnl)).edge["options"]

    assert options["realized"]["total_count"] == listed
    assert options["coverage"]["opening_only_zero_episodes"] == zeros


@pytest.mark.parametrize(
    ("printed", "kind"),
    [
        ("Exercise", "exercise"),
        ("Assignment", "assignment"),
        ("Expiration", "expiration"),
        ("Sell", "other"),
    ],
)
def test_an_event_that_no_execution_carries_is_an_episode(example, printed, kind):
    result = example(
        event("03-21", printed, -1, realizedPnl=-200),
        held(0, CALL),
        event("03-21", "Buy", 100, ACME),
    )

    assert column(
        realized(result)["episodes"], "grouping lifecycle event_type realized_pnl_base"
    ) == [("option_event", "event", kind, -200)]


@pytest.mark.parametrize("trade_id", ["55", None], ids=["by trade id", "by contract and day"])
def test_an_expiry_in_both_sections_counts_once(example, trade_id):
    result = example(
        booked("03-21", -1, 0, CALL, notes="Ep", fifoPnlRealized=-200, tradeID=trade_id),
        event("03-21", "Expiration", -1, moves=False, realizedPnl=-200, tradeID=trade_id),
        held(0, CALL),
    )

    assert pick(realized(result), "total_count known_pnl_base") == (1, -200)
    assert pick(result.edge["options"]["coverage"], "execution_episodes event_episodes") == (1, 0)


def test_an_assignment_keeps_the_brokers_zero_and_says_where_the_premium_went(example):
    result = example(sell("03-03", 1, 2, PUT), booked("03-21", 1, 0, PUT, notes="A"))

    [episode] = realized(result)["episodes"]
    assert episode["realized_pnl_base"] == 0
    assert "premium" in episode["note"]


def test_activity_before_the_window_is_left_out(example):
    result = example(
        closed_for(10, when="01-29"),
        event("01-29", "Expiration", -1, option("C", 60), realizedPnl=5),
        closed_for(200, PUT, "01-30"),
        first="01-01",
    )

    assert result.edge_with(window="90d")["options"]["realized"]["known_pnl_base"] == 200
    assert realized(result)["known_pnl_base"] == 215


def test_the_result_is_converted_and_costs_are_shown_but_not_subtracted_again(example):
    in_euros = option("C", 50, currency="EUR", fxRateToBase="1.1")
    order = {"ibOrderID": "7", "ibCommission": -1}
    result = example(
        sell("03-10 10:00", 1, 3, in_euros, fifoPnlRealized=99, **order),
        sell("03-10 10:05", 3, 5, in_euros, fifoPnlRealized=901, **order),
        held(0, in_euros),
    )

    [row] = realized(result)["episodes"]
    [leg] = detail(result, row)["episode"]["legs"]
    assert pick(row, "realized_pnl_base pnl_status underlying") == (1100, "complete", "ACME")
    assert (row["activity_from"][11:16], row["activity_to"][11:16]) == ("10:00", "10:05")
    assert pick(leg, "execution_price realized_pnl_base direct_costs_base") == (4.5, 1100, 2.2)
    assert pick(leg, "expiry strike multiplier currency") == ("2025-06-20", 50, 100, "EUR")
    assert abs(leg["quantity"]) == 4
    assert re.fullmatch("option_[0-9a-f]{24} option-leg_[0-9a-f]{24}", f"{row['id']} {leg['id']}")


def test_one_contract_closed_and_opened_by_an_order_makes_two_legs(example):
    result = example(
        sell("03-10 10:00", 1, 3, CALL, ibOrderID="7"),
        sell("03-10 10:01", 1, 3, CALL, ibOrderID="7"),
        held(-1, CALL),
    )

    assert [len(row["legs"]) for row in realized(result)["episodes"]] == [2]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({}, {"fifoPnlRealized": None}, (10, "partial", ["realized_pnl"])),
        ({}, {"currency": "EUR", "fxRateToBase": None}, (10, "partial", ["fx_conversion"])),
        ({"fifoPnlRealized": ""}, {"fifoPnlRealized": ""}, (None, "unavailable", ["realized_pnl"])),
        ({}, {"strike": None}, (30, "complete", ["instrument_metadata"])),
    ],
    ids=["one result unknown", "one rate unknown", "every result unknown", "a strike unknown"],
)
def test_an_episode_names_the_evidence_that_it_lacks(example, first, second, expected):
    result = example(
        sell("03-10", 1, 3, CALL, ibOrderID="7", fifoPnlRealized=10).but(**first),
        sell("03-10", 1, 3, PUT, ibOrderID="7", fifoPnlRealized=20).but(**second),
        held(0, CALL),
        held(0, PUT),
    )

    pnl, status, _ = expected
    assert pick(realized(result), f"known_pnl_base total_count {status}_count") == (pnl, 1, 1)
    listed = column(realized(result)["episodes"], "realized_pnl_base pnl_status missing_evidence")
    assert listed == ([] if pnl is None else [expected])


def test_the_instrument_section_supplies_missing_terms(example):
    result = example(closed_for(10, strike=None, expiry=None, putCall=None), instrument(CALL))

    [row] = realized(result)["episodes"]
    assert row["missing_evidence"] == []
    assert pick(row["legs"][0], "expiry strike") == ("2025-06-20", 50)


def test_open_options_are_those_of_the_latest_snapshot_at_the_brokers_value(example):
    in_euros = option("P", 45, currency="EUR", fxRateToBase="1.1")
    result = example(
        statement(held(1, option("C", 99), fifoPnlUnrealized=7), last="03-31"),
        statement(
            held(-2, in_euros, fifoPnlUnrealized=-100, markPrice="2.5", costBasisMoney=-400),
            held(1, CALL, fifoPnlUnrealized=30),
            held(1, option("C", 60), fifoPnlUnrealized=None),
            held("0", option("C", 70), fifoPnlUnrealized=9),
            held(100, ACME, fifoPnlUnrealized=5000),
            first="04-01",
        ),
    )

    scope = result.edge["options"]["open"]
    assert pick(scope, "snapshot_date known_pnl_base") == ("2025-04-30", -80)
    assert pick(scope, "total_count complete_count unavailable_count truncated") == (3, 2, 1, True)
    assert column(scope["positions"], "open_pnl_base") == [-110, 30]
    found = detail(result, scope["positions"][0])
    assert found["kind"] == "open_position"
    assert pick(found["open_position"], "side mark_price cost_basis_money") == ("short", 2.5, -400)


@pytest.mark.parametrize(("without", "day"), [([], "2025-04-30"), (["OpenPositions"], None)])
def test_a_snapshot_without_options_keeps_its_date(example, without, day):
    scope = example(statement(without=without)).edge["options"]["open"]

    assert pick(scope, "snapshot_date total_count") == (day, 0)


def realized_list(example, results):
    scope = realized(
        example([closed_for(pnl, option("C", n + 1)) for n, pnl in enumerate(results)])
    )
    return scope, column(scope["episodes"], "realized_pnl_base")


def open_list(example, results):
    rows = [held(1, option("C", n + 1), fifoPnlUnrealized=pnl) for n, pnl in enumerate(results)]
    scope = example(rows).edge["options"]["open"]
    return scope, column(scope["positions"], "open_pnl_base")


def completed_list(example, results):
    trips = [
        [buy("03-03", 1, 2, option("C", n + 1)), closed_for(pnl, option("C", n + 1))]
        for n, pnl in enumerate(results)
    ]
    scope = example(trips).edge["options"]["cycles"]
    return scope, column(scope["cycles"], "realized_pnl_base")


GAINS = list(range(120, 100, -1))
LOSSES = [-gain for gain in GAINS]


@pytest.mark.parametrize("listing", [realized_list, open_list, completed_list])
@pytest.mark.parametrize(
    ("results", "listed"),
    [
        (GAINS, GAINS),
        ([0, 5, *GAINS], GAINS),
        ([-3, -7, 50, *GAINS], [*GAINS[:19], -7]),
        ([3, 7, -50, *LOSSES], [*LOSSES[:19], 7]),
        ([-7, -500, *GAINS], [-500, *GAINS[:19]]),
    ],
    ids=["twenty", "no loss at all", "a seat for a loss", "a seat for a gain", "a loss is there"],
)
def test_a_list_keeps_the_twenty_largest_with_a_gain_and_a_loss(example, listing, results, listed):
    scope, shown = listing(example, results)

    assert shown == listed
    assert pick(scope, "known_pnl_base truncated") == (sum(results), len(results) > 20)


def test_counts_span_every_row_and_equal_results_are_ordered_by_id(example):
    scope, _ = realized_list(example, [10] * 12 + [-10] * 10 + [0])

    assert pick(scope, "positive_count negative_count flat_count total_count") == (12, 10, 1, 23)
    assert column(scope["episodes"], "id") == sorted(column(scope["episodes"], "id"))
