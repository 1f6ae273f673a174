"""Where two views of one account could differ, and do not."""

from dataclasses import replace
from datetime import date
from itertools import permutations

from canary.edge.review.ledger.post import post
from tests.support.account import evidence_of
from tests.support.flex import ACME, Row, buy, held, iso, rate, sell, statement
from tests.support.review import closes, column, impacts


def tax(amount, **attributes):
    row = {"date": "2025-03-03", "reportDate": "2025-03-03", "source": "STANDALONE"}
    return Row("TransactionTax", row | {"taxAmount": -amount, "currency": "USD"} | attributes)


def test_the_brokers_mark_wins_over_a_price_file_in_the_score_as_in_the_effect(example):
    rows = buy("03-03", 100, 50), held(100, markPrice=52), closes(50, {"03-04": 51})

    change = example(*rows, last="03-04").change

    assert (impacts(change)[0], change["to_end_base"]) == (200, 200)
    assert change["scores"][0]["close_source"] == "broker"


def test_a_tax_in_another_currency_costs_the_same_on_the_change_and_in_the_attribution(example):
    euros = tax(100, conid=ACME["conid"], currency="EUR", fxRateToBase="1.10")

    result = example(buy("03-03", 100, 50), held(100, markPrice=50), euros, rate("04-30", "1.10"))

    assert result.change["direct_costs_base"] == 110
    assert result.edge["attribution"]["positions_base"] == -110


def test_a_tax_that_names_only_a_symbol_is_in_the_total_against_not_trading(example):
    result = example(buy("03-03", 100, 50), held(100, markPrice=50), tax(15, symbol="ACME"))

    assert result.change["to_end_base"] == result.edge["against_not_trading"]["total_base"] == -15
    assert result.edge["attribution"]["fees_base"] == 0


def test_a_last_day_alone_lists_every_change_up_to_it(review):
    years = review(
        statement(
            buy("2024-03-04", 1, 50),
            buy("2024-06-03", 1, 50),
            first="2024-01-01",
            last="2024-12-31",
        ),
        statement(buy("03-03", 1, 50), held(3), first="01-01", last="12-31"),
    )

    for last in ("2024-12-30", "2024-12-31"):
        listed = years.ask("changes", "--to", last)["changes"]
        assert column(listed, "trading_day") == ["2024-03-04", "2024-06-03"]


def test_positions_do_not_depend_on_the_days_that_were_asked_for_before():
    trades = buy("03-03", 100, 50), sell("03-17", 100, 51), sell("04-01", 30, 52)
    ledger = post(evidence_of(*trades, held(-30, markPrice=52)), None)
    acme, held_on = (
        ledger.contract(ACME["conid"]),
        {"02-28": 0, "03-03": 100, "03-17": 0, "04-01": -30},
    )

    for days in permutations(held_on):
        positions = replace(ledger).positions
        assert {day: positions.of(acme, date.fromisoformat(iso(day))) for day in days} == held_on
