"""What the statements leave out is neither zero nor none."""

from datetime import date

import pytest

from tests.generators.account import SampleAccount
from tests.generators.activity.statement import activity_csv
from tests.support.account import built, cents, evidence_of, year
from tests.support.flex import CALL, balance, booked, buy, cash, equity, sell, statement
from tests.support.review import pick, sample_evidence

GREW = equity("02-28", 100_000), equity("04-30", 105_000)


def test_cash_that_no_row_accounts_for_may_be_a_deposit():
    review = year(*GREW, balance("BASE_SUMMARY", 100_000, 105_000))

    assert (review.account.profit_loss_base, review.account.flows_check) == (None, "withheld")
    assert "+5,000.00" in review.account.flows_note
    assert review.returns.time_weighted_pct is None
    assert {row.profit_loss_base for row in review.calendar.years} <= {None}


def test_so_may_a_rise_in_the_cash_line_of_equity():
    review = year(equity("02-28", 100_000, cash=100_000), equity("04-30", 105_000, cash=105_000))

    assert review.attribution.profit_loss_base is None


def test_a_gap_of_a_thousandth_of_equity_is_only_not_explained():
    rows = cash("03-05", 4900, "Dividends"), balance("BASE_SUMMARY", 100_000, 105_000)

    result = year(*GREW, *rows).attribution

    assert (result.profit_loss_base, result.unexplained_base) == (5000, 100)


def test_trades_without_a_conid_are_unknown_and_not_none(example):
    edge = example(buy("03-03", 1, 2, CALL, conid=None), sell("03-04", 1, 50, conid=None)).edge

    assert "changes are unknown" in edge["headline"]
    assert (
        edge["options"]["realized"]["total_base"] is edge["realized_stocks"]["total_base"] is None
    )


def test_an_account_that_did_not_trade_realized_nothing(example):
    edge = example(cash("03-05", 1)).edge

    assert edge["options"]["realized"]["total_base"] == edge["realized_stocks"]["total_base"] == 0


def test_a_years_download_clears_what_an_earlier_query_lacked(example):
    lacking = statement(
        buy("03-03", 1, 50, ibCommission=None), first="2024-04-30", last="04-29", generated="04-30"
    )
    mended = statement(buy("03-03", 1, 50), first="2024-05-01", last="04-30", generated="05-01")

    assert example(lacking, mended).edge["reason"] != "flex_query_incomplete"


def test_an_expiry_that_is_reported_a_day_late_has_one_date(example):
    options = example(
        sell("03-03", 1, 2, CALL),
        booked("03-06", 1, 0, CALL, notes="Ep", reportDate="2025-03-07", fifoPnlRealized=200),
    ).edge["options"]

    assert options["ended"]["positions"][0]["ended_on"] == "2025-03-06"
    assert options["realized"]["episodes"][0]["activity_to"].startswith("2025-03-06")


def test_a_year_and_nine_days_of_csvs_give_a_year(review):

    account = SampleAccount(last=date(2026, 1, 9), single_currency=True)
    files = (
        activity_csv(account, last=date(2025, 12, 31)),
        activity_csv(account, first=date(2026, 1, 1)),
    )

    edge = review(*files).edge

    assert pick(edge["account"], "actual_from actual_to") == ("2024-12-31", "2026-01-09")
    assert edge["account"]["broker_check"]["profit_loss_base"] == cents(
        edge["account"]["profit_loss_base"]
    )
    assert [row["to"] for row in edge["calendar"]["statements"]] == ["2025-12-31", "2026-01-09"]
    assert edge["calendar"]["months"] == []


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_foreign_trades_in_a_csv_give_the_totals_of_the_xml(review, seed):
    account = SampleAccount(seed)
    closes = sample_evidence(account)[0]
    xml = built(evidence_of(account.statement()), account.closes()).review.figures

    edge = review(activity_csv(account), closes).edge

    assert edge["realized_stocks"]["total_base"] == pytest.approx(
        float(xml.realized_stocks.total_base), abs=0.05
    )
    assert edge["against_not_trading"]["total_base"] == pytest.approx(
        float(xml.against_not_trading.total_base), abs=0.05
    )
