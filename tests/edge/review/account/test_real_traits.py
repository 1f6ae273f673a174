"""Small accounts, each with a trait of real statements that once gave a wrong figure."""

from decimal import Decimal

import pytest

from canary.edge.statements.files import read_file
from tests.support.account import built, cents
from tests.support.built import CASES


def figures(name, closes=None, *edits):
    content = (CASES / "accounts" / name).read_bytes()
    for old, new in edits:
        assert old.encode() in content
        content = content.replace(old.encode(), new.encode())
    [evidence] = read_file(name, lambda: [content], None, None).accounts.values()
    return built(evidence, closes).review.figures


def at(record, path):
    for name in path.split("."):
        record = getattr(record, name)
    return record


RIGHT = {
    "us-treasury-bills.csv": {"against_not_trading.total_base": 323},
    "foreign-realized.csv": {"realized_stocks.total_base": 291.375},
    "return-on-dust.xml": {"returns.time_weighted_pct": 21},
    "funded-late.xml": {"returns.money_weighted_pct": 5},
    "small-debit.xml": {"returns.time_weighted_pct": 10},
    "tax-counted-twice.csv": {"attribution.fees_base": 0, "attribution.positions_base": 1076.4},
    "accrual-rate-twice.csv": {"attribution.accruals_base": 380},
    "commission-refund.csv": {"attribution.fees_base": 9},
    "action-closed-lots.csv": {
        "attribution.profit_loss_base": 1318,
        "realized_stocks.total_base": 1043.75,
    },
    "sales-tax-row.csv": {},
    "bond-yield-in-symbol.csv": {
        "attribution.commissions_base": -7,
        "against_not_trading.total_base": 393,
    },
    "long-short-positions.csv": {"open_stocks.known_pnl_base": 1073.25},
    "summary-other-symbol.csv": {"attribution.positions_base": 924.3},
    "foreign-not-trading.csv": {"against_not_trading.total_base": 740.7},
}


@pytest.mark.parametrize("name", RIGHT)
def test_it_gives_its_right_result(name):
    review = figures(name)

    assert {path: at(review, path) for path in RIGHT[name]} == {
        path: cents(value) for path, value in RIGHT[name].items()
    }
    if name.endswith(".csv"):
        assert (review.attribution.unexplained_base, review.warnings) == (cents(0), [])
        assert review.coverage.missing_sections == []


def test_a_covered_call_from_before_is_assigned_without_trading_too():
    review = figures("call-from-before.xml")

    assert (review.against_not_trading.total_base, review.against_not_trading.covered_pct) == (
        49,
        100,
    )
    assert [each.symbol for each in review.against_not_trading.largest] == ["BRCH"]


@pytest.mark.parametrize(
    "category", ["Treasury Notes", "Municipal Bonds", "Certificates of Deposit", "Gilts"]
)
def test_other_kinds_of_debt_are_priced_in_per_cent_too(category):
    review = figures("us-treasury-bills.csv", None, ("U.S. Treasury Bills", category))

    assert review.against_not_trading.total_base == 323


def test_a_bills_description_after_its_symbol_is_the_same_bill():
    summary = "Performance Summary,Data,U.S. Treasury Bills,912797ZZ1"

    review = figures(
        "us-treasury-bills.csv", None, (summary, f"{summary} - United States Treasury")
    )

    assert (review.attribution.symbol_count, review.warnings) == (2, [])


def test_a_summary_that_spells_a_symbol_in_no_known_way_is_matched_by_its_quantity():
    review = figures(
        "summary-other-symbol.csv",
        None,
        ("Summary,Data,Warrants,ALDRW", "Summary,Data,Warrants,AW.30"),
    )

    assert (review.attribution.positions_base, review.warnings) == (cents(924.3), [])


def test_without_the_summary_of_realized_results_the_total_of_trades_serves():
    stocks = figures(
        "foreign-realized.csv", None, ("Realized & Unrealized", "Other")
    ).realized_stocks

    assert (stocks.total_base, stocks.by_symbol[0].pnl_status) == (Decimal("291.375"), "partial")


def test_without_any_total_in_base_a_part_is_not_given_as_the_answer():
    edits = (
        ("Realized & Unrealized", "Other"),
        ("Trades,Total,,Stocks,EUR", "Other,Total,,Stocks,EUR"),
    )

    review = figures("foreign-realized.csv", None, *edits)

    assert (review.realized_stocks.total_base, review.against_not_trading.total_base) == (
        None,
        None,
    )
