"""Where the result came from. The period is from the close of 02-28 to that of 04-30."""

from datetime import date

import pytest

from canary.edge.review.account.symbols import MAX_SYMBOLS
from canary.edge.review.coverage.closes import needed_stock_closes
from canary.edge.review.ledger.post import post
from tests.support.account import built, by_symbol, cents, evidence_of, lines_of, year
from tests.support.flex import (
    ACME,
    BAUM,
    CALL,
    Row,
    balance,
    booked,
    broker_close,
    buy,
    cancel,
    cash,
    change_in_nav,
    corporate_action,
    equity,
    event,
    held,
    marked,
    rate,
    sell,
    statement,
    stock,
    transfer,
)
from tests.support.review import letters

DOLLARS = balance("BASE_SUMMARY", 10_000, None)
FUTURE = stock("ESM5", assetCategory="FUT", multiplier=50, listingExchange="CME")


def gained(amount):
    return equity("02-28", 100_000), equity("04-30", 100_000 + amount), DOLLARS


def reasons(attribution):
    return {each.contract or each.line: each.reason for each in attribution.unvalued}


def test_the_worked_example_of_the_method_page():
    review = year(
        equity("02-28", 10_000, dividendAccruals=0, interestAccruals=0),
        equity("04-30", 12_368, dividendAccruals=0, interestAccruals=0),
        balance("BASE_SUMMARY", 5000, 5468),
        marked((100, 50), (120, "57.5")),
        buy("03-10", 60, 55, ibCommission=-1),
        sell("04-10", 40, 60, ibCommission=-1),
        cash("03-31", 1340),
        cash("04-15", 30, "Dividends", conid=ACME["conid"]),
        held(120, markPrice="57.5"),
    )

    assert review.attribution.profit_loss_base == 1028
    assert lines_of(review.attribution) == {"positions": 998, "dividends": 30}
    assert (review.attribution.unexplained_base, review.attribution.unvalued) == (0, [])
    [acme], [effect] = review.attribution.by_symbol, review.against_not_trading.by_symbol
    assert (acme.dividends_base, acme.commissions_base) == (30, -2)
    assert (effect.purchases_base, effect.sales_base, effect.total_base) == (149, 99, 248)
    assert review.returns.money_weighted_pct == cents(9.66)


def test_a_foreign_holding_shows_its_currency_part_and_cash_its_own():
    attribution = year(
        *gained(340)[:2],
        balance("BASE_SUMMARY", 1100, None),
        balance("EUR", 1000, None),
        balance("USD", 0, None),
        marked((10, 100), (10, 110), BAUM),
        held(10, BAUM, markPrice=110, fxRateToBase="1.2"),
    ).attribution

    # The Cash Report's 1,100 for 1,000 euros gives the opening rate.
    [baum] = attribution.by_symbol
    assert (baum.total_base, baum.currency_base) == (1320 - 1100, 100)
    assert (attribution.cash_currency_base, attribution.unexplained_base) == (100, 20)


def test_a_conversion_lands_in_currency_on_cash_and_its_commission_in_fees():
    pair = stock("EUR.USD", assetCategory="CASH")
    euros = buy("03-10", 1000, "1.1", pair, ibCommission=-2)._replace(moves=0)

    attribution = year(
        *gained(98)[:2], balance("USD", 5000, None), euros, rate("04-30", "1.2")
    ).attribution

    assert lines_of(attribution) == {"fees": -2, "cash_currency": 100}
    assert (attribution.commissions_base, attribution.unexplained_base) == (-2, 0)


def test_income_and_charges_each_have_their_line():
    kinds = {
        "Dividends": 1,
        "Payment In Lieu Of Dividends": 2,
        "Withholding Tax": -4,
        "Broker Interest Received": 8,
        "Other Fees": -16,
        "Lottery Win": 32,
    }
    vat = Row("SalesTax", {"date": "2025-03-05", "salesTax": -64, "currency": "USD"})

    review = year(*gained(-41), vat, *(cash("03-05", x, kind) for kind, x in kinds.items()))

    expected = {"dividends": 3, "withholding": -4, "interest": 8, "fees": -80, "other": 32}
    assert lines_of(review.attribution) == expected


@pytest.mark.parametrize(
    ("rows", "result"),
    [
        ([transfer("03-05", 10, worth=500), held(10, markPrice=55)], 50),
        ([buy("03-05", 2, 5000, FUTURE), held(2, FUTURE, markPrice=5010)], 1000),
        (
            [
                sell("03-05", 1, 2, CALL),
                booked("03-21", 1, 0, CALL, notes="A"),
                event("03-21", "Cash Settlement", 0, proceeds=-900),
            ],
            -700,
        ),
        (
            [
                buy("03-05", 10_000, "98.5", bill := stock("BILL", assetCategory="BILL")),
                held(10_000, bill, markPrice=99, positionValue=9900),
            ],
            50,
        ),
        (
            [fill := buy("03-05", 10, 50, ibCommission=-6), cancel(fill, "03-06", ibCommission=0)],
            -6,
        ),
        ([buy("03-05", 10, 50), corporate_action("03-20", -10, type="TC", proceeds=670)], 170),
    ],
    ids=["transfer", "future", "cash settlement", "bill", "cancel", "cash merger"],
)
def test_each_kind_of_contract_is_explained(rows, result):
    flow = sum(row["positionAmountInBase"] for row in rows if row.tag == "Transfer")

    attribution = year(*gained(result + flow), *rows).attribution

    assert (attribution.positions_base, attribution.unexplained_base) == (result, 0)


def spin_off(child_mark):
    child = stock("KIDD")
    words = "ACME(US0000000011) SPINOFF 1 FOR 1 (KIDD, KIDD INC, US0000000037)"
    handed = corporate_action("03-13", 100, child, type="SO", description=words)
    closing = held(100, markPrice=35), held(100, child, markPrice=child_mark)
    return year(*gained(100), buy("03-10", 100, 50), handed, *closing)


def test_value_that_a_spin_off_moves_is_no_gain_or_loss():
    [group] = spin_off(16).attribution.by_symbol

    assert (group.symbol, group.total_base) == ("ACME", 100)


def test_a_parent_has_no_result_while_its_child_has_none():
    attribution = spin_off(None).attribution

    assert (attribution.positions_base, attribution.unexplained_base) == (None, 100)


class TestMarks:
    HELD = (*gained(500), held(100, markPrice=55))

    def test_a_holding_without_one_is_named_and_its_closes_are_needed(self):
        attribution = year(*self.HELD).attribution

        assert reasons(attribution)["ACME"] == "market_data_unavailable"
        assert (attribution.by_symbol[0].total_base, attribution.unexplained_base) == (None, 500)
        [need] = needed_stock_closes(post(evidence_of(*self.HELD), None))
        assert (need.listing.symbol, need.first) == ("ACME", date(2025, 2, 28))

    @pytest.mark.parametrize(
        ("opening", "closing", "result"),
        [(50, 55, 500), (5000, 5500, 500), (50, 70, None)],
        ids=["verified", "in pence", "another share's"],
    )
    def test_an_outside_close_is_checked_against_the_brokers(self, opening, closing, result):
        closes = {"ACME": {"02-28": opening, "04-30": closing}}

        assert year(*self.HELD, closes=closes).attribution.positions_base == result

    def test_a_symbol_whose_options_alone_are_valued_has_no_total(self):
        [row] = year(
            *self.HELD, sell("03-05", 1, 2, CALL), held(-1, CALL, markPrice=1)
        ).attribution.by_symbol

        assert (row.shares_base, row.options_base, row.total_base) == (None, 100, None)

    def test_the_brokers_comes_before_an_outside_one(self):
        closes = {"ACME": {"02-28": 49, "04-30": 55}}

        review = year(*self.HELD, broker_close("02-28", 50), closes=closes)

        assert review.attribution.positions_base == 500

    def test_an_earlier_days_close_does_not_stand_in(self):
        closes = {"ACME": {"02-27": 50, "03-03": 50, "04-30": 55}}

        assert year(*self.HELD, closes=closes).attribution.positions_base is None

    @pytest.mark.parametrize("scale", [1, 2], ids=["adjusted", "raw"])
    def test_a_close_before_a_split_is_brought_to_that_days_shares(self, scale):
        closes = {"ACME": {"02-28": 50 * scale, "03-19": 52 * scale, "03-20": 52, "04-30": 55}}

        review = year(*self.HELD, corporate_action("03-20", 50), closes=closes)

        assert review.attribution.positions_base == 5500 - 50 * 100


def test_a_contract_whose_trades_and_positions_disagree_has_no_result():
    rows = marked((0, 0), (30, 55)), buy("03-05", 10, 50), held(30, markPrice=55)

    assert reasons(year(*gained(150), *rows).attribution)["ACME"] == "position_path_unbalanced"


def test_without_the_cash_sections_no_line_is_read_as_zero():
    attribution = year(*gained(0)[:2], without=["CashTransactions", "OpenPositions"]).attribution

    figures = attribution.dividends_base, attribution.positions_base, attribution.cash_currency_base
    assert figures == (None, None, None)
    assert reasons(attribution).keys() >= {"dividends", "positions", "cash_currency", "flows"}


def test_a_long_list_of_symbols_is_cut_and_still_adds_up():
    stocks = [stock(f"S{letters(n)}") for n in range(MAX_SYMBOLS + 10)]
    rows = [(buy("03-05", 1, 50, of), sell("03-06", 1, 51 + n, of)) for n, of in enumerate(stocks)]

    result = built(evidence_of(*(row for pair in rows for row in pair)))

    review = result.review.figures
    for view in (review.attribution, review.against_not_trading):
        assert (len(view.by_symbol), view.symbol_count) == (MAX_SYMBOLS, 60)
        assert by_symbol(view)["Others"].symbol_count == 11
        assert sum(row.total_base for row in view.by_symbol) == 60 * 61 // 2
    assert len(result.tables.holdings) == 60


class TestWithoutEquityRows:
    BOUGHT = (buy("03-05", 10, 50), held(10, markPrice=55), cash("03-06", 200))

    def test_equity_is_rebuilt_and_sizes_nothing(self):
        review = year(*self.BOUGHT, balance("BASE_SUMMARY", 1000, 700), worth=None)

        attribution = review.attribution
        assert (attribution.rebuilt, attribution.profit_loss_base) == (True, 50)
        assert (attribution.starting_equity_base, attribution.ending_equity_base) == (1000, 1250)
        assert review.account is None
        assert "opening equity is unavailable" in review.automatic.headline

    def test_a_missing_row_shows_against_the_cash_reports_own_balance(self):
        review = year(
            *self.BOUGHT, balance("BASE_SUMMARY", 1000, 730, depositWithdrawals=0), worth=None
        )

        assert review.attribution.unexplained_base == 30

    def test_much_that_is_missing_may_be_a_deposit_so_nothing_is_rebuilt(self):
        attribution = year(
            *self.BOUGHT, balance("BASE_SUMMARY", 1000, 5700, depositWithdrawals=0), worth=None
        ).attribution

        assert attribution.profit_loss_base is None
        assert reasons(attribution) == {"equity": "cash_unbalanced"}

    def test_nothing_is_rebuilt_without_a_cash_report(self):
        attribution = year(*self.BOUGHT, worth=None).attribution

        assert (attribution.rebuilt, attribution.profit_loss_base) == (False, None)
        assert (attribution.positions_base, reasons(attribution)["equity"]) == (
            50,
            "no_cash_report",
        )

    @pytest.mark.parametrize(("of", "opening"), [(2024, "2023-12-29"), (2025, "2024-12-31")])
    def test_change_in_nav_gives_an_annual_statement_its_year(self, of, opening):
        first, last = f"{of}-01-01", f"{of}-12-31"
        totals = change_in_nav(first, last, 1000, 1300, depositsWithdrawals=200, twr="9.5")

        rows = totals, cash(f"{of}-03-06", 200)
        evidence = evidence_of(*rows, first=first, last=last, worth=None)
        windows = {w: built(evidence, window=w).review.figures for w in ("90d", "365d")}

        review = windows["365d"]
        assert (str(review.account.actual_from), review.account.profit_loss_base) == (opening, 100)
        assert (review.returns.time_weighted_pct, review.returns.time_weighted_source) == (
            cents(9.5),
            "broker",
        )
        assert windows["90d"].account is None


def test_the_brokers_summary_gives_what_the_rows_cannot():
    no_rate = BAUM | {"fxRateToBase": None}
    lines = {"dividends": 11, "withholdingTax": 0, "interest": 0, "otherFees": 0, "other": 0}
    review = year(
        change_in_nav("03-01", "04-30", 1000, 1130, fxTranslation=7, **lines),
        marked((0, 0), (10, 110), no_rate, commissions=-3, other=11, total=128),
        marked(
            (0, 1), (0, 1), stock("EUR", assetCategory="CASH"), commissions=0, other=0, total=-5
        ),
        buy("03-05", 10, 100, no_rate),
        cash("03-20", 10, "Dividends", currency="EUR", fxRateToBase=None),
        worth=None,
    )

    attribution = review.attribution
    assert attribution.source == "broker_summary"
    assert lines_of(attribution) == {"positions": 117, "dividends": 11, "cash_currency": 2}
    assert attribution.unexplained_base == 0
    assert review.against_not_trading.unavailable[0].reason == "missing_fx"


@pytest.mark.parametrize(
    ("periods", "days"),
    [
        ([("04-30", "04-30")], 1),
        ([("04-24", "04-25"), ("04-28", "04-30")], 7),
        ([("04-01", "04-10"), ("04-05", "04-15"), ("04-29", "04-30")], 17),
    ],
    ids=["one day", "around a weekend", "an overlap and a gap"],
)
def test_the_review_says_how_much_of_the_window_is_covered(periods, days):
    review = year(*(statement(first=first, last=last) for first, last in periods))

    assert (str(review.covered_from), review.covered_days) == (f"2025-{periods[0][0]}", days)


def test_the_brokers_summary_serves_a_query_without_trades():
    round_trip = marked((0, 0), (0, 0), commissions=-2, other=0, total=40)

    attribution = year(*gained(40), round_trip, without=["Trades"]).attribution

    assert (attribution.source, attribution.positions_base) == ("broker_summary", 40)
