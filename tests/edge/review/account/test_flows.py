"""Money that moved in or out is never read as profit."""

import re
from datetime import date
from pathlib import Path

import pytest

from canary.edge.review.period import Period
from tests.generators.account import SampleAccount
from tests.support.account import built, cents, evidence_of, year
from tests.support.flex import (
    BAUM,
    balance,
    buy,
    cash,
    change_in_nav,
    equity,
    held,
    iso,
    rate,
    sell,
    statement,
    transfer,
)

CASES = Path(__file__).parents[3] / "cases"
FELL_BY_4000 = [equity("02-28", 100_000), equity("04-30", 96_000)]


def case(name):
    return (CASES / f"{name}.xml").read_bytes()


def nav(**lines):
    return change_in_nav("03-01", "04-30", 100_000, 96_000, **lines)


def test_bill_payments_and_card_spending_are_flows(review):
    result = review(case("bill-pay"))

    account, printed = result.edge["account"], " ".join(result.run("edge")[1].split())

    assert (account["external_flows_base"], account["profit_loss_base"]) == (-4000, 0)
    assert "-4,000.00 of bill payments and debit card spending" in printed
    assert "agrees" not in printed


@pytest.mark.parametrize("line", ["billPay", "grantActivity", "donations", "assetTransfers"])
def test_any_flow_that_only_the_brokers_totals_show_corrects_the_result(line):
    account = year(*FELL_BY_4000, nav(**{line: -4000})).account

    assert (account.profit_loss_base, account.flows_check) == (0, "corrected")


@pytest.mark.parametrize("kind", ["Bill Pay", "Deposits/Withdrawals"])
def test_a_bill_payment_that_has_a_row_counts_once(kind):
    account = year(*FELL_BY_4000, nav(billPay=-4000), cash("03-05", -4000, kind)).account

    assert (account.profit_loss_base, account.flows_check) == (0, "checked")


def test_a_window_that_cuts_through_an_undated_flow_has_no_result():
    ends = equity("01-01", 100_000), equity("02-03", 99_000), equity("04-30", 96_000)
    totals = change_in_nav("01-02", "04-30", 100_000, 96_000, billPay=-4000)

    evidence = evidence_of(*ends, totals, first="01-02")
    windows = {w: built(evidence, window=w).review.figures for w in ("90d", "365d")}

    assert windows["365d"].account.profit_loss_base == 0
    account = windows["90d"].account
    assert (account.profit_loss_base, account.flows_check) == (None, "withheld")
    assert "bill payments" in account.flows_note
    assert windows["365d"].returns.money_weighted_reason == "flows_undated"


def test_overlapping_nightly_totals_count_a_payment_once_and_can_date_it():
    def night(first, last, paid):
        ends = [equity(day, total) for day, total in days.items() if day <= last]
        totals = change_in_nav(first, last, None, None, billPay=paid)
        return statement(*ends, totals, first=first, last=last)

    days = {"03-03": 1000, "03-04": 1000, "03-05": 900, "03-06": 900, "03-07": 990}
    nights = [("03-04", "03-04", 0), ("03-04", "03-05", -100), ("03-05", "03-06", -100)]

    review = year(*(night(*each) for each in [*nights, ("03-06", "03-07", 0)]))

    assert review.account.profit_loss_base == 90
    assert review.returns.time_weighted_pct == 10


def test_a_deposit_without_a_rate_is_valued_by_the_brokers_total():
    deposit = cash("03-05", 500, currency="EUR", fxRateToBase=None)

    account = year(*FELL_BY_4000, deposit, nav(depositsWithdrawals=550)).account

    assert (account.external_flows_base, account.flows_check) == (550, "checked")


def test_a_stock_grant_is_a_flow():
    review = year(case("stock-grant"))

    assert (review.account.external_flows_base, review.account.profit_loss_base) == (130, 0)
    assert review.account.broker_check.agrees


def test_the_period_starts_where_the_base_currency_changed():
    review = year(case("base-currency-change"))

    account = review.account
    assert (account.base_currency, account.actual_from) == ("CHF", date(2025, 3, 31))
    assert account.profit_loss_base == 0
    # The sale in March realized dollars, at a rate of 1 that meant dollars too.
    assert review.realized_stocks.known_pnl_base is None


def test_statements_generated_together_in_two_base_currencies_are_told_apart():
    def month(first, last, base, worth, rate):
        sale = sell(first, 1, 50, BAUM, fifoPnlRealized=100, fxRateToBase=rate)
        return statement(sale, first=first, last=last, base=base, worth=worth, generated="05-01")

    review = year(month("03-03", "03-31", "USD", 100, 2), month("04-01", "04-30", "CHF", 90, 3))

    assert review.base_currency == "CHF"
    assert review.account is None or review.account.profit_loss_base == 0
    assert review.realized_stocks.known_pnl_base == 300


class TestAQueryWithoutDeposits:
    @pytest.fixture(scope="class")
    @classmethod
    def whole(cls):
        return SampleAccount().statement().decode()

    @pytest.fixture(scope="class")
    @classmethod
    def xml(cls, whole):
        return re.sub(r"<CashTransaction [^>]*Deposits/Withdrawals[^>]*>", "", whole)

    def test_is_corrected_and_the_option_is_named(self, review, xml, tmp_path):
        (file := tmp_path / "year.xml").write_text(xml)
        result = review(xml.encode())

        assert result.edge["account"]["profit_loss_base"] == cents(29_482.95)
        assert result.edge["state"] == "action_required"
        assert "Cash Transactions > Deposits/Withdrawals" in result.edge["next_step"]
        assert not result.ask("reporting", "check", file)["complete"]

    def test_is_corrected_by_the_cash_report_alone(self):
        cash_report = balance("BASE_SUMMARY", 9000, 5000, depositWithdrawals=-4000)

        assert year(*FELL_BY_4000, cash_report).account.profit_loss_base == 0

    def test_is_said_to_be_unchecked_without_the_brokers_totals(self, review):
        result = review(FELL_BY_4000)

        assert result.edge["account"]["flows_check"] == "unchecked"
        assert "Flows are unchecked" in result.run("edge")[1]

    @pytest.mark.parametrize(("ending", "gain"), [(150_500, None), (50_500, None), (100_700, 700)])
    def test_is_shown_by_what_the_holdings_leave_unexplained(self, ending, gain):
        gained_500 = buy("03-03", 100, 50), held(100, markPrice=55)

        account = year(equity("02-28", 100_000), equity("04-30", ending), *gained_500).account

        assert account.profit_loss_base == gain
        assert account.flows_check == ("unchecked" if gain else "withheld")
        assert ("50,000.00 of the change in equity" in account.flows_note) is (gain is None)

    @pytest.mark.parametrize(
        ("then", "paid_in", "months"),
        [
            (held(100, markPrice=55), {"03-17": 50_000}, [None, None]),
            (sell("03-04", 100, 55), {"04-15": 50_000}, [500, None]),
            (sell("03-04", 100, 55), {"03-17": 8000, "04-15": 8000}, [None, None]),
        ],
        ids=["no price at the month's end", "nothing held in the month", "two small ones"],
    )
    def test_is_no_profit_in_a_part_of_the_statement(self, then, paid_in, months):
        def worth(day):
            moved = (by for on, by in {"03-04": 500, **paid_in}.items() if iso(on) <= day)
            return equity(day, 100_000 + sum(moved))

        days = map(str, Period(date(2025, 2, 28), date(2025, 4, 30)).weekdays())
        evidence = evidence_of(buy("03-03", 100, 50), then, *map(worth, days))

        calendar = built(evidence).review.figures.calendar
        april = built(evidence, since=date(2025, 4, 1)).review.figures.account

        assert [each.profit_loss_base for each in calendar.months] == months
        assert (april.profit_loss_base, april.flows_check) == (None, "withheld")

    @pytest.mark.parametrize(
        "foreign",
        [
            [cash("03-20", -1, "Other Fees", currency="CAD", fxRateToBase="0.7")],
            [buy("03-10", 10, 100, BAUM), sell("03-12", 10, 100, BAUM), rate("04-30", "1.1")],
        ],
    )
    def test_is_shown_though_a_currency_lacks_its_opening_rate(self, foreign):
        gained_500 = buy("03-03", 100, 50), held(100, markPrice=55)

        review = year(equity("02-28", 100_000), equity("04-30", 150_500), *gained_500, *foreign)

        assert (review.account.profit_loss_base, review.account.flows_check) == (None, "withheld")

    @pytest.mark.parametrize("first", ["03-01", "01-01"])
    def test_is_not_cleared_by_a_deposit_in_another_statement(self, first):
        paid_in = equity("2024-12-31", 99_000), cash("01-10", 1000)
        earlier = statement(*paid_in, equity("02-28", 100_000), first="01-01", last="02-28")
        gained_500 = buy("03-03", 100, 50), held(100, markPrice=55)
        ends = equity("02-28", 100_000), equity("04-30", 150_500)
        later = statement(*ends, *gained_500, first=first)

        account = built(evidence_of(earlier, later)).review.figures.account

        assert (account.profit_loss_base, account.flows_check) == (None, "withheld")

    @pytest.mark.parametrize(("ending", "gain"), [(105_875, 5875), (205_875, None)])
    def test_is_not_suspected_of_what_a_rate_does_to_a_loan(self, ending, gain):
        on_a_loan = (
            buy("03-03", 1000, 100, BAUM | {"fxRateToBase": "1.035"}),
            held(1000, BAUM | {"fxRateToBase": "1.175"}, markPrice=105),
        )
        rates = rate("02-28", "1.035"), rate("04-30", "1.175")

        review = year(equity("02-28", 100_000), equity("04-30", ending), *on_a_loan, *rates)

        assert review.account.profit_loss_base == gain


@pytest.mark.parametrize(
    "lines", [{"assetTransfers": None}, {"mtm": 0}], ids=["a usual line", "lines do not add up"]
)
def test_the_broker_is_not_said_to_agree_while_a_flow_line_may_be_left_out(lines):
    assert year(*FELL_BY_4000, nav(**lines)).account.broker_check is None


class TestDepositRowsThatFallShortOfTheTotal:
    def test_are_corrected_and_the_broker_is_not_said_to_agree(self):
        account = year(*FELL_BY_4000, cash("03-05", -1000), nav(depositsWithdrawals=-4000)).account

        assert (account.profit_loss_base, account.flows_check) == (0, "corrected")
        assert "-3,000.00 of deposits and withdrawals" in account.flows_note
        assert not account.broker_check.agrees

    @pytest.mark.parametrize(
        ("row", "total", "internal"), [(-1000, -4000, 0), (-4000, -1000, -3000)]
    )
    def test_are_corrected_by_the_cash_report_unless_a_transfer_may_be_among_them(
        self, row, total, internal
    ):
        lines = {"depositWithdrawals": total, "internalTransfers": internal}
        cash_report = balance("BASE_SUMMARY", 9000, 5000, **lines)

        assert year(*FELL_BY_4000, cash("03-05", row), cash_report).account.profit_loss_base == 0

    def test_stand_when_only_a_rounded_rate_tells_them_apart(self):
        euros = cash("03-05", -3640, currency="EUR", fxRateToBase="1.0989")

        review = year(*FELL_BY_4000, euros, nav(depositsWithdrawals="-4000.15"))

        assert review.account.flows_check == "checked"
        assert review.returns.money_weighted_pct is not None


def test_a_period_before_a_change_of_base_currency_has_no_result_of_zero():
    dollars = statement(cash("03-10", 7, "Dividends"), last="03-31")
    francs = statement(first="04-01", base="CHF")

    review = built(evidence_of(dollars, francs), as_of=date(2025, 3, 31)).review.figures

    assert (review.attribution.profit_loss_base, review.income.total_base) == (None, None)


def test_a_download_that_cannot_reach_the_holiday_at_the_years_start_completes_the_query():
    days = {"2025-12-31": 100, "2026-01-01": 100, "2026-06-30": 105, "2026-12-31": 110}
    rows = [equity(day, total) for day, total in days.items()]
    lacking = {"first": "2025-12-29", "last": "2026-06-30", "without": ["CashTransactions"]}
    complete = statement(*rows[1:], first="2026-01-02", last="2026-12-31")

    review = built(evidence_of(statement(*rows[:3], **lacking), complete)).review

    assert review.evidence.missing_requirements == []
    assert review.figures.attribution.profit_loss_base == 10


def test_a_transfer_does_not_excuse_deposits_that_no_row_lists():
    rows = transfer("03-10", 10, worth=500), held(10, markPrice=50)
    report = balance("BASE_SUMMARY", 1_000, 2_000, depositWithdrawals=1_000)
    evidence = evidence_of(equity("02-28", 1_000), equity("04-30", 2_500), report, *rows)

    account = built(evidence).review.figures.account

    assert (account.profit_loss_base, account.flows_check) == (None, "withheld")
