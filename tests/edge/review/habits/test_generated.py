"""The habits add up to the account, with shorts, flips, splits, deliveries and currencies."""

from datetime import date, timedelta
from random import Random

import pytest

from tests.generators.eventful import EventfulAccount
from tests.support.account import built, cents, evidence_of

DAY = timedelta(days=1)
SEEDS = [5, 6, *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(7, 47))]


@pytest.fixture(scope="module", params=SEEDS)
def reviews(request):
    """The two windows, and a period that begins and ends on any day."""
    chance = Random(request.param)
    last = date(2025, 1, 1) + DAY * chance.randrange(365)
    account = EventfulAccount(request.param, first=last - 390 * DAY, last=last)
    evidence, end = evidence_of(account.statement()), last - chance.randrange(100) * DAY
    periods = [
        {},
        {"window": "90d"},
        {"since": end - chance.randrange(60, 280) * DAY, "as_of": end},
    ]
    return [built(evidence, account.closes(), **period) for period in periods]


def test_the_purchase_rows_add_up_to_the_stock_result(reviews):
    compared = 0
    for each in reviews:
        stocks = [row.result_base for row in each.tables.holdings if row.asset_class == "STK"]
        rows = [row for row in each.review.figures.habits.rows if "closing" not in row.key]
        if None not in stocks:
            compared += 1
            assert sum(row.result_base for row in rows) == cents(sum(stocks))
    assert compared >= 2


def test_every_stock_order_is_in_one_habit(reviews):
    for each in reviews:
        figures = each.review.figures
        opening = figures.attribution.period_from
        orders = [
            c for c in each.tables.changes if c.asset_class == "STK" and c.statement_day > opening
        ]
        rows = [row for row in figures.habits.rows if row.key not in ("held_before", "delivered")]

        assert sum(row.count for row in rows) == len(orders)


def test_costs_and_income_equal_the_lines_of_the_attribution(reviews):
    for figures in (each.review.figures for each in reviews):
        paid = {row.key: row.amount_base for row in (*figures.costs.rows, *figures.income.rows)}
        result = figures.attribution
        lines = ("dividends", "withholding", "interest", "fees", "other")
        in_trades = paid["commissions"] + paid["transaction_taxes"]

        assert paid["commissions"] + paid["conversion_commissions"] == cents(
            result.commissions_base
        )
        assert sum(paid.values()) - in_trades == cents(
            sum(getattr(result, f"{n}_base") for n in lines)
        )
