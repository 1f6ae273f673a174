"""Returns, and the same flows in an index fund."""

from datetime import date
from decimal import Decimal

import pytest

from canary.edge.review.account.returns import money_weighted
from canary.edge.review.period import Period
from canary.edge.review.unknown import Unknown
from tests.support.account import built, cents, evidence_of, year
from tests.support.flex import balance, cash, change_in_nav, equity, rate, statement

DEPOSITED = (equity("03-03", 100), equity("03-04", 110), cash("03-05", 90), equity("03-05", 220))
SPY = {"03-03": 10, "03-04": 12, "03-05": 9}


def test_a_flow_counts_from_the_start_of_its_day():
    assert year(*DEPOSITED).returns.time_weighted_pct == 21  # 110 / 100, then 220 / 200


def test_days_before_the_first_funding_are_skipped():
    rows = equity("03-03", 0), equity("03-04", 0), cash("03-05", 100), equity("03-05", 105)

    assert year(*rows).returns.time_weighted_pct == 5


def test_a_flow_between_distant_equity_dates_withholds_the_time_weighted_return():
    returns = year(equity("02-28", 100), cash("04-01", 100), equity("04-30", 210)).returns

    assert (returns.time_weighted_pct, returns.time_weighted_reason) == (None, "no_daily_equity")
    assert returns.money_weighted_pct is not None


class TestMoneyWeighted:
    PERIOD, HALFWAY = Period(date(2025, 1, 2), date(2025, 1, 21)), date(2025, 1, 11)

    def test_a_flow_earns_for_the_share_of_the_period_that_is_left(self):
        flows = {self.HALFWAY: Decimal(100)}

        assert money_weighted(self.PERIOD, Decimal(100), flows, Decimal(121 + 110)) == cents(21)

    @pytest.mark.parametrize(
        ("flow", "ending"), [(-230, -132), (0, -1)], ids=["21% and 44% both fit", "none fits"]
    )
    def test_exactly_one_rate_must_fit(self, flow, ending):
        with pytest.raises(Unknown):
            money_weighted(
                self.PERIOD, Decimal(100), {self.HALFWAY: Decimal(flow)}, Decimal(ending)
            )


def test_the_same_flows_buy_the_fund_at_each_days_close():
    spy, qqq, _ = year(*DEPOSITED, closes={"SPY": SPY}).returns.benchmarks

    # Ten units at 10 and ten at 9 end at 180, for 190 put in. The account gained 30.
    assert (spy.basis, spy.profit_loss_base, spy.difference_base) == ("price_only", -10, 40)
    assert (qqq.profit_loss_base, qqq.reason) == (None, "market_data_unavailable")


def test_closes_with_dividends_are_preferred_where_they_span_the_period():
    def basis(adjusted):
        review = year(*DEPOSITED, closes={"SPY": SPY}, total_return={"SPY": adjusted})
        return review.returns.benchmarks[0].basis

    assert basis(SPY) == "total_return"
    assert basis({"03-03": 10}) == "price_only"


def test_the_fund_is_bought_at_the_brokers_dated_rate():
    def spy(*rates):
        ends = equity("03-03", 100), equity("04-30", 100)
        closes = {"SPY": {"03-03": 10, "04-30": 10}}
        return year(*ends, *rates, base="CHF", closes=closes).returns.benchmarks[0]

    opening = rate("03-03", 1, "USD", "CHF")

    assert spy(opening, rate("04-30", "0.9", "USD", "CHF")).profit_loss_base == -10
    assert spy(opening).reason == "missing_fx"


def test_a_days_gain_is_no_return_on_the_little_that_a_withdrawal_left():
    days = equity("03-03", 100_000), cash("03-04", -99_800), equity("03-04", 300)

    returns = year(*days).returns

    assert (returns.time_weighted_pct, returns.time_weighted_reason) == (None, "nearly_emptied")


def test_a_gain_on_negative_equity_has_no_rate():
    returns = year(equity("03-03", -1000), equity("03-04", -500)).returns

    assert (returns.time_weighted_pct, returns.money_weighted_pct) == (None, None)


def test_a_month_that_is_cut_after_a_holiday_in_new_york_is_a_part():
    days = {"08-29": 1_000, "09-01": 1_010, "09-02": 1_020, "09-30": 1_050}
    rows = (equity(day, total) for day, total in days.items())
    evidence = evidence_of(*rows, first="08-30", last="09-30")

    [month] = built(evidence, since=date(2025, 9, 2)).review.figures.calendar.months

    assert (month.from_, month.partial, month.profit_loss_base) == (date(2025, 9, 2), True, 40)


def test_a_rebuilt_result_takes_no_return_from_the_equity_dates_inside_it():
    def month(first, last, starting, ending):
        rows = change_in_nav(first, last, starting, ending), cash(last, 10, "Dividends")
        report = balance("BASE_SUMMARY", starting, ending, first, last)
        return statement(*rows, report, first=first, last=last, worth=None)

    evidence = evidence_of(month("03-01", "03-31", 100, 110), month("04-01", "04-30", 110, 120))

    review = built(evidence, since=date(2025, 3, 15)).review.figures
    assert (review.attribution.rebuilt, review.attribution.profit_loss_base) == (True, 20)
    assert review.returns.time_weighted_pct is None
