"""Statements that overlap, disagree, or take a fill back."""

from itertools import permutations

import pytest

from tests.support.flex import (
    CALL,
    broker_close,
    buy,
    cancel,
    cash,
    corporate_action,
    equity,
    event,
    held,
    sell,
    statement,
    transfer,
)
from tests.support.review import closes, column, impacts, pick, reasons

IDS = ("transactionID", "ibExecID", "tradeID")


def only(row, *kept):
    """The row from a query that selected only these identifiers."""
    return row.but(**{name: None for name in IDS if name not in kept})


def flows(result):
    return result.edge["account"]["external_flows_base"]


def test_identical_rows_of_one_statement_are_separate_events(example):
    deposit, fill = only(cash("03-05", 500)), only(buy("03-03", 10, 50))

    result = example(deposit, deposit, fill, fill)

    assert flows(result) == 1000
    assert column(result.changes, "delta_quantity") == [20]


def test_rows_of_one_statement_stay_apart_even_under_one_identifier(example):
    deposit = cash("03-05", 500)

    assert flows(example(deposit, deposit)) == 1000


def test_equal_rows_without_identifiers_are_paired_by_rank(review):
    deposit = only(cash("03-05", 500))

    result = review(statement(deposit, deposit), statement(*[deposit] * 3, generated="05-01"))

    assert flows(result) == 1500


def test_equal_rows_with_different_identifiers_are_different_events(example):
    result = example(
        statement(cash("03-05", 500)), statement(cash("03-05", 500), generated="05-01")
    )

    assert flows(result) == 1000


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        (IDS, IDS),
        (IDS, ["ibExecID"]),
        (["tradeID"], IDS),
        (["transactionID"], ["ibExecID"]),
        (IDS, []),
        ([], IDS),
        ([], []),
    ],
    ids=lambda names: "+".join(names) or "none",
)
def test_a_fill_counts_once_whichever_identifiers_the_queries_selected(example, older, newer):
    fill = buy("03-03", 100, 50)

    result = example(
        statement(only(fill, *older)), statement(only(fill, *newer), generated="05-01")
    )

    assert column(result.changes, "action delta_quantity") == [("open", 100)]


def test_a_fill_counts_once_when_the_queries_differ_in_other_fields_too(example):
    fill = buy("03-03", 100, 50, closePrice=51)
    sparse = only(fill).but(closePrice=None, reportDate=None, ibOrderID=None, fifoPnlRealized=None)

    result = example(statement(fill), statement(sparse, generated="05-01"))

    assert column(result.changes, "action delta_quantity") == [("open", 100)]


def test_a_trade_id_names_a_fill_only_together_with_its_side(example):
    bought = only(buy("03-03", 100, 50, tradeID="9"), "tradeID")
    sold = only(sell("04-02", 100, 55, tradeID="9"), "tradeID")

    result = example(statement(bought, last="03-31"), statement(sold, held(0), first="04-01"))

    assert column(result.changes, "action") == ["open", "exit"]


def test_every_kind_of_movement_counts_once(review):
    rows = [
        buy("03-03", 100, 50),
        transfer("03-05", 10, worth=500),
        corporate_action("03-06", 110),
        buy("03-07", 1, 2, CALL),
        event("03-21", "Expiration", -1, realizedPnl=-200),
    ]
    sparse = [only(row) for row in rows]

    result = review(statement(*rows), statement(*sparse, generated="05-01"))

    assert column(result.changes, "position_before") == [0, 0]
    assert flows(result) == 500
    assert result.edge["options"]["realized"]["known_pnl_base"] == -200


@pytest.mark.parametrize("arrival", [1, -1], ids=["in order", "newest first"])
def test_the_newest_statement_wins_a_disagreement(review, arrival):
    fill = buy("03-03", 100, 50, ibCommission=-9)
    statements = [
        statement(fill, equity("02-28", 1000), equity("04-30", 1100), broker_close("03-04", 51)),
        statement(
            fill.but(ibCommission=-1),
            equity("04-30", 1108),
            broker_close("03-04", 52),
            generated="05-09",
        ),
    ]

    result = review(statements[::arrival])

    assert impacts(result.change)[0] == 100 * (52 - 50) - 1
    assert result.edge["account"]["profit_loss_base"] == 108


def test_a_row_that_a_newer_statement_omits_is_kept(review):
    result = review(
        statement(buy("03-03", 100, 50), cash("03-05", 500)),
        statement(held(100), generated="05-09"),
    )

    assert len(result.changes) == 1
    assert flows(result) == 500


def test_a_field_that_a_newer_statement_omits_is_kept(review):
    fill = buy("03-03", 100, 50, ibCommission=-1, closePrice=50)
    sparse = fill.but(ibCommission=None, closePrice=None)

    result = review(
        statement(fill),
        statement(sparse, generated="05-09"),
        closes(49, {"03-03": 50, "03-04": 51}),
    )

    assert pick(result.change, "direct_costs_base price_check") == (1, "verified")


def test_the_order_of_arrival_changes_nothing_even_between_equally_new_statements(review):
    fill = buy("03-03", 100, 50)
    statements = [
        statement(only(fill, "transactionID").but(ibCommission=-1)),
        statement(only(fill, "ibExecID").but(ibCommission=-2)),
        statement(fill.but(ibCommission=-3), last="03-31"),
    ]

    results = [review(list(order), closes(50)) for order in permutations(statements)]

    assert len({result.edge["fingerprint"] for result in results}) == 1
    assert all(result.changes == results[0].changes for result in results)
    assert len(results[0].changes) == 1


@pytest.mark.parametrize(
    "marks",
    [{}, {"transactionType": "ExchTrade"}, {"buySell": "BUY"}, {"origTransactionID": "0"}],
    ids=["both marks", "(Ca.) alone", "Cancel alone", "named by trade id"],
)
def test_a_cancel_and_its_fill_drop_out_and_block_nothing(example, marks):
    mistake = buy("03-05", 30, 50)

    result = example(buy("03-03", 100, 50), mistake, cancel(mistake, "03-06", **marks), closes(50))

    assert column(result.changes, "delta_quantity") == [100]
    assert reasons(result.change) == [None, None, None]


@pytest.mark.parametrize("names", [{}, {"origTransactionID": None}])
def test_a_rebooking_under_the_same_trade_id_is_a_new_fill(example, names):
    first = buy("03-03", 100, 50)
    again = buy("03-03", 100, 49, reportDate="2025-03-04", tradeID=first["tradeID"])

    result = example(again, cancel(first, "03-04", **names), first.but(openCloseIndicator="O"))

    assert column(result.changes, "action execution_vwap") == [("open", 49)]


def test_a_rebooking_in_a_later_statement_is_not_merged_into_the_fill_that_it_replaces(review):
    first = buy("03-31", 100, 50)
    again = buy("03-31", 100, 49, reportDate="2025-04-01", tradeID=first["tradeID"])

    result = review(
        statement(first, last="03-31"),
        statement(cancel(first, "04-01"), again, held(100), first="04-01"),
        closes(50),
    )

    assert column(result.changes, "action execution_vwap") == [("open", 49)]
    assert impacts(result.change) == [100, 100, 100]


def test_a_cancelled_fill_counts_against_snapshots_until_it_is_cancelled(example):
    mistake = buy("03-31", 30, 50)

    result = example(
        statement(buy("03-03", 100, 50), mistake, last="03-31"),
        statement(cancel(mistake, "04-01"), held(100), first="04-01"),
        closes(50),
    )

    assert column(result.changes, "position_before position_after") == [(0, 100)]
    assert reasons(result.change) == [None, None, None]


def test_a_cancel_of_a_fill_that_is_not_held_moves_the_position_and_is_no_decision(example):
    unseen = buy("02-27", 30, 50)

    result = example(cancel(unseen, "03-03"), buy("03-10", 100, 50), held(100))

    assert column(result.changes, "action position_before") == [("open", 0)]
