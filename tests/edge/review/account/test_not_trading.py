"""All trading against keeping the opening holdings, and what moved with no decision."""

from datetime import date

import pytest

from tests.support.account import built, evidence_of, year
from tests.support.api import ApiClient
from tests.support.flex import (
    CALL,
    booked,
    buy,
    cancel,
    corporate_action,
    event,
    held,
    option,
    sell,
    statement,
    stock,
    transfer,
)


def total(*rows, **options):
    return year(*rows, **options).against_not_trading.total_base


def unavailable(*rows, **options):
    view = year(*rows, **options).against_not_trading
    return [(each.symbol, each.reason) for each in view.unavailable]


def test_a_contract_that_began_and_ended_flat_needs_no_mark():
    view = year(buy("03-05", 10, 50), sell("03-06", 10, 52, ibCommission=-1)).against_not_trading

    assert (view.total_base, view.covered_pct) == (19, 100)
    assert view.by_symbol[0].purchases_base is None


def test_selling_the_opening_holding_needs_its_closing_mark_and_no_opening_one():
    sold = sell("03-05", 10, 50, closePrice=50), held(0)

    assert unavailable(*sold) == [("ACME", "market_data_unavailable")]
    assert total(*sold, closes={"ACME": {"03-05": 50, "04-30": 42}}) == 80


def test_what_was_transferred_in_is_kept_untouched_too():
    assert (
        total(transfer("03-04", 30, worth=1), sell("03-05", 10, 50), held(20, markPrice=42)) == 80
    )


def test_a_reversal_gives_each_of_its_changes_its_share():
    changes = built(evidence_of(sell("03-05", 30, 50), held(-20, markPrice=42))).tables.changes

    assert [change.to_end_base for change in changes] == [80, 160]


def test_the_untouched_holding_is_carried_through_a_split():
    rows = sell("03-05", 10, 100), corporate_action("03-20", 90), held(180, markPrice=45)

    result = built(evidence_of(*rows))

    assert result.review.figures.against_not_trading.total_base == 1000 - 20 * 45
    assert result.tables.changes[0].to_end_base == 100


def test_shares_bought_before_a_reverse_split_and_sold_after_it_need_no_mark():
    old, new = stock("ACME.OLD"), stock("ACME")
    legs = [corporate_action("03-20", n, of, type="RS") for n, of in ((-100, old), (10, new))]

    [row] = year(
        buy("03-05", 100, 5, old), *legs, sell("04-01", 10, 60, new)
    ).against_not_trading.by_symbol

    assert (row.symbol, row.total_base) == ("ACME", 100)


class TestASplitWhileFlat:
    ROWS = (
        sell("03-05", 10, 100, closePrice=100),
        buy("04-01", 20, 45, closePrice=45),
        held(20, markPrice=60),
    )

    def test_is_carried_by_the_price_factor(self):
        adjusted = {"ACME": {"03-05": 50, "04-01": 45, "04-30": 60}}

        assert total(*self.ROWS, closes=adjusted) == 1000 - 900

    @pytest.mark.parametrize("closes", [{}, {"ACME": {"03-05": 100, "04-01": 45, "04-30": 60}}])
    def test_is_otherwise_never_counted_as_a_gain(self, closes):
        assert unavailable(*self.ROWS, closes=closes) == [("ACME", "suspected_split")]


def test_no_price_is_invented_for_an_option_held_at_the_opening():
    rows = sell("03-05", 1, 3, CALL), held(0, CALL), buy("03-05", 18, 50), held(18, markPrice=51)

    view = year(*rows).against_not_trading

    assert [(each.symbol, each.reason) for each in view.unavailable] == [
        ("ACME", "option_not_marked"),
        (CALL["symbol"], "option_not_marked"),
    ]
    assert (view.total_base, view.covered_pct, view.by_symbol[0].complete) == (None, 0, False)


def test_a_merged_contract_is_unavailable():
    rows = buy("03-05", 10, 50), corporate_action("03-20", -10, type="TC", proceeds=670)

    assert unavailable(*rows) == [("ACME", "corporate_action")]


@pytest.mark.parametrize(
    "ending",
    [
        [
            booked("03-21", 1, 0, CALL, notes="A"),
            booked("03-21", -100, 50, notes="A", fifoPnlRealized=77),
        ],
        [
            event("03-21", "Assignment", 1),
            event("03-21", "Sell", -100, stock("ACME"), tradePrice=50, realizedPnl=77),
        ],
    ],
    ids=["booked trades", "events alone"],
)
def test_an_assigned_option_names_its_delivery(ending):
    rows = sell("03-05", 1, 2, CALL, ibCommission=-1), *ending, held(100, markPrice=40)

    result = built(evidence_of(*rows))

    review, [delivery] = result.review.figures, result.tables.movements
    [option] = review.options.ended.positions
    assert (option.ending, option.premium_base, option.realized_pnl_base) == ("assignment", 199, 0)
    assert (option.delivery_id, delivery.option_symbol) == (delivery.id, CALL["symbol"])
    assert (delivery.kind, delivery.quantity, delivery.price) == ("delivery", -100, 50)
    assert (delivery.realized_pnl_base, delivery.to_end_base) == (77, 1000)
    assert review.against_not_trading.largest[0].id == delivery.id
    assert review.options.cycles.completed_count == 0


def test_only_positions_from_flat_to_flat_that_the_broker_ended_are_ended():
    expiry = booked("03-21", 1, 0, CALL, notes="Ep")

    def ended(*rows):
        return year(*rows).options.ended.total_count

    assert ended(sell("03-05", 2, 2, CALL), buy("03-06", 1, 1, CALL), expiry) == 1
    assert ended(sell("03-05", 1, 2, CALL), buy("03-06", 1, 1, CALL)) == 0
    assert ended(expiry, held(0, CALL)) == 0


def test_transfers_and_corporate_actions_are_movements():
    merger = corporate_action("03-20", -10, type="TC", proceeds=670, fifoPnlRealized=170)

    movements = built(evidence_of(transfer("03-05", 10, worth=500), merger)).tables.movements

    assert [
        (m.kind, m.cause, m.quantity, m.value_base, m.realized_pnl_base) for m in movements
    ] == [
        ("transfer", None, 10, 500, None),
        ("corporate_action", "merger", -10, -670, 170),
    ]


def test_open_stock_results_are_the_brokers_and_say_what_they_lack():
    rows = held(10, fifoPnlUnrealized=-40), held(5, stock("BLNK"), fifoPnlUnrealized=None)

    view = year(*rows, held(1, CALL, fifoPnlUnrealized=9)).open_stocks

    assert (view.known_pnl_base, view.pnl_status) == (-40, "partial")
    assert [(row.symbol, row.missing_evidence) for row in view.by_symbol] == [
        ("ACME", []),
        ("BLNK", ["open_pnl"]),
    ]


def test_a_spin_off_that_names_no_parent_leaves_out_whatever_was_held():
    child = corporate_action("03-13", 100, stock("KIDD"), type="SO")

    left_out = unavailable(buy("03-10", 100, 50), child, held(100, markPrice=35))

    assert ("ACME", "corporate_action") in left_out


def test_contracts_that_are_left_out_are_listed_in_one_order_whatever_the_hash_seed():
    stocks = [stock(symbol, currency="EUR", fxRateToBase=None) for symbol in "ABCDEFGH"]

    view = year(*(buy("03-03", 1, 50, each) for each in stocks)).against_not_trading

    by_conid = sorted(stocks, key=lambda each: str(each["conid"]))
    assert [each.symbol for each in view.unavailable] == [each["symbol"] for each in by_conid]


def test_a_symbol_with_a_contract_left_out_has_no_total_and_its_sources_say_so(review):
    rows = buy("03-03", 10, 50), held(10, markPrice=55), buy("03-04", 1, 2, option("C", 60))

    found = ApiClient.of(review(*rows).store).get("/api/edge").json

    [row] = found["against_not_trading"]["by_symbol"]
    assert (row["shares_base"], row["total_base"]) == (50, None)
    assert "ACME (as far as valued) +50.00" in found["sentences"]["sources"]


def test_a_cancel_of_an_earlier_periods_sale_is_no_effect_of_trading():
    wrong = sell("03-31", 100, 55)
    evidence = evidence_of(
        statement(buy("03-03", 100, 50), wrong, last="03-31"),
        statement(cancel(wrong, "04-02"), held(100, markPrice=50), first="04-01"),
    )

    view = built(evidence, since=date(2025, 4, 1)).review.figures.against_not_trading

    assert view.total_base is None
    assert [(each.symbol, each.reason) for each in view.unavailable] == [
        ("ACME", "cancelled_later")
    ]
