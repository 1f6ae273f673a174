"""Public statements of real accounts, through the command, against answers worked out elsewhere."""

import pytest

from tests.support.review import column, impacts, pick

YEAR = "year-stocks-options-chf.xml"
STATEMENTS = [
    "cancel-and-rebook.xml",
    "cash-summary-rows.xml",
    "conversion-rates.xml",
    "corporate-action-summary-rows.xml",
    "few-fields-exercise-assignment.xml",
    "london-etf.xml",
    "mixed-date-formats.xml",
    "one-day-equity-and-nav.xml",
    "one-statement-per-day.xml",
    "order-level-only.xml",
    "prior-period-closes.xml",
    "symbol-changes-and-lots.xml",
    "two-accounts.xml",
]


@pytest.fixture(scope="module")
def imported(review, shared_data):
    def run(name):
        result = review()
        status, _, err = result.run("import", shared_data / "flex" / name)
        assert status == 0, err
        return result

    return run


@pytest.fixture(scope="module")
def year(imported, shared_data):
    result = imported(YEAR)
    assert result.run("prices", "import", shared_data / "prices/MSTR.csv")[0] == 0
    return result


def cents(amount):
    return pytest.approx(amount, abs=0.005)


@pytest.mark.parametrize("name", STATEMENTS)
def test_a_real_statement_imports_and_every_account_in_it_is_reviewed(imported, name):
    result = imported(name)

    keys = column(result.edge["accounts"], "key") or [result.edge["account_key"]]

    for key in keys:
        edge = result.ask("edge", "--account", key)
        assert edge["fingerprint"].startswith("edge_")
        assert (
            result.ask("changes", "--account", key)["total_count"]
            == edge["coverage"]["trade_changes"]
        )
        assert result.run("edge", "--account", key)[0] == 0


def test_trade_confirmations_are_refused_by_name(review, shared_data):
    result = review()

    status, _, err = result.run("import", shared_data / "flex/trade-confirmations-not-activity.xml")

    assert status == 1
    assert "confirmation" in err.replace("trade-confirmations-not-activity", "").lower()
    assert result.edge["reason"] == "flex_configuration_required"


def test_orders_without_executions_do_not_read_as_no_trades(imported):
    edge = imported("order-level-only.xml").edge

    assert pick(edge, "state reason") == ("insufficient_evidence", "trade_history_unproved")
    assert {"trades.levelOfDetail", "trades.conid", "trades.fifoPnlRealized"} <= set(
        edge["setup"]["missing_requirements"]
    )


def test_one_days_result_is_the_brokers_own(imported):
    account = imported("one-day-equity-and-nav.xml").edge["account"]

    assert pick(account, "profit_loss_base base_currency") == (3.89, "USD")
    assert account["broker_check"]["agrees"]


def test_a_rebooked_currency_conversion_is_no_change(imported):
    assert imported("cancel-and-rebook.xml").changes == []


def test_of_a_real_cancel_and_rebooking_the_rebooking_stays(review, shared_data):
    xml = (shared_data / "flex/cancel-and-rebook.xml").read_bytes()

    result = review(xml.replace(b'assetCategory="CASH"', b'assetCategory="STK"'))

    assert column(result.changes, "delta_quantity execution_vwap") == [(-1145.929445, 30.2374637)]


def test_two_accounts_are_not_consolidated(imported):
    edge = imported("two-accounts.xml").edge

    assert (edge["reason"], len(edge["accounts"])) == ("account_required", 2)


def test_the_year_has_its_known_changes(year):
    assert pick(year.edge, "base_currency account") == ("CHF", None)
    assert pick(year.edge["coverage"], "trade_changes eligible_changes booked_movements") == (
        144,
        64,
        9,
    )
    assert [c["price_check"] for c in year.changes if c["symbol"] == "MSTR"] == ["verified"] * 52


def test_the_year_has_its_known_scores(year):
    by_horizon = zip(*map(impacts, year.changes), strict=True)

    totals = [sum(round(x, 2) for x in horizon if x is not None) for horizon in by_horizon]

    assert year.edge["coverage"]["scored_by_horizon"] == {"1": 19, "5": 10, "20": 5}
    assert totals == cents([-460.11, 578.74, 1422.37])


def test_the_years_october_exit_can_be_followed_by_hand(year):
    [listed] = [
        c for c in year.changes if pick(c, "trading_day delta_quantity") == ("2025-10-20", -34)
    ]

    change = year.ask("edge", "--change", listed["id"])["change"]

    score = change["scores"][2]
    assert pick(change, "action execution_vwap") == ("exit", 299.545)
    assert change["direct_costs_base"] == pytest.approx(0.7977, abs=0.00005)
    assert pick(score, "horizon_day horizon_fx") == ("2025-11-17", 0.79399)
    assert pick(score, "horizon_close decision_impact_base") == cents((195.42, 2810.13))


def test_the_year_shows_what_its_isolated_decisions_leave_out(year):
    at_1, _, at_20 = column(year.edge["overlapping"]["horizons"], "total_base")

    assert (at_1, at_20) == pytest.approx((16_958, -62_176), abs=1)
    assert year.edge["realized_stocks"]["known_pnl_base"] == cents(-164_563.34)
    assert year.edge["options"]["realized"]["known_pnl_base"] == cents(101_034.43)
    assert year.at(1)["horizon_selection"]["notional_coverage_pct"] < 2


def test_the_legs_of_the_years_seven_combinations_stay_together(year):
    options = year.edge["options"]

    # 94 contracts were traded or booked, in 87 orders. Each combination closes one and opens one.
    assert pick(options["coverage"], "execution_episodes mixed_episodes") == (87, 7)
    assert ("2025-03-14", 2) in [
        (row["activity_from"][:10], len(row["legs"])) for row in options["realized"]["episodes"]
    ]


def test_each_exercise_assignment_and_expiry_counts_once(imported):
    edge = imported("few-fields-exercise-assignment.xml").edge

    # Eleven fills and six booked rows, options on futures included. The event section repeats
    # those six, and a cash settlement.
    assert pick(edge["options"]["coverage"], "execution_episodes event_episodes") == (17, 0)
    assert edge["coverage"]["unbalanced"] == []


class TestTheWholeAccount:
    @pytest.fixture(scope="class")
    @classmethod
    def edge(cls, imported, shared_data):
        result = imported(YEAR)
        prices = [shared_data / "prices" / name for name in ("MSTR.csv", "etfs.csv")]
        assert result.run("prices", "import", *prices)[0] == 0
        return result.edge

    def test_one_day_is_explained_to_the_cent(self, imported):
        edge = imported("one-day-equity-and-nav.xml").edge

        lines = pick(edge["attribution"], "positions_base fees_base accruals_base unexplained_base")
        assert lines == cents((8.31, -5.40, 0.98, 0))
        assert edge["attribution"]["sales_tax_base"] == cents(-0.90)
        assert edge["returns"]["time_weighted_pct"] == pytest.approx(0.050688891)

    def test_the_years_equity_is_rebuilt(self, edge):
        result = edge["attribution"]

        assert (edge["account"], result["rebuilt"], result["unvalued"]) == (None, True, [])
        ends = "starting_equity_base external_flows_base ending_equity_base profit_loss_base"
        assert pick(result, ends) == cents((74_781.90, 759_587.41, 642_514.51, -191_854.80))
        assert pick(edge, "covered_from covered_days") == ("2025-01-01", 365)

    def test_where_the_years_result_came_from(self, edge):
        result = edge["attribution"]

        mstr, dn3, msty = result["by_symbol"]
        parts = "shares_base shares_currency_base options_base options_currency_base"
        assert pick(mstr, parts) == cents((-202_131.85, -114_699.51, 112_476.92, 3_499.90))
        assert pick(dn3, "total_base currency_base") == (cents(-89_040.97), None)
        assert pick(msty, "total_base currency_base") == cents((-16_372.02, -1_217.85))
        lines = "dividends_base withholding_base interest_base fees_base commissions_base"
        assert pick(result, lines) == cents((6_817.84, -1_022.69, 155.13, -140.09, -1_754.72))
        remainders = pick(result, "cash_currency_base unexplained_base")
        assert remainders == pytest.approx((-2_597, 0), abs=2)

    def test_the_years_trading_against_not_trading_needs_no_price_file(self, imported):
        view = imported(YEAR).edge["against_not_trading"]

        assert pick(view, "total_base covered_pct") == cents((-154_632.13, 100))
        [mstr] = [row for row in view["by_symbol"] if row["symbol"] == "MSTR"]
        parts = "shares_base purchases_base sales_base deliveries_base"
        assert pick(mstr, parts) == cents((-161_696.07, -538_746.61, 4_241.42, 372_809.12))
        assert pick(view["largest"][0], "kind day quantity") == ("delivery", "2025-10-17", -3400)

    def test_the_years_returns(self, edge):
        spy = edge["returns"]["benchmarks"][0]

        assert edge["returns"]["money_weighted_pct"] == cents(-25.12)
        assert pick(spy, "basis profit_loss_base") == ("total_return", cents(11_162.67))

    def test_the_years_open_stocks_and_ended_options(self, edge):
        ended = edge["options"]["ended"]

        assert edge["open_stocks"]["known_pnl_base"] == cents(-53_458.17)
        assert ended["count_by_ending"] == {"assignment": 1, "expiration": 7}
        assert pick(ended, "known_pnl_base premium_base") == cents(
            (14_924.41, 15_269.57 + 6_747.89)
        )
        [assigned] = [each for each in ended["positions"] if each["ending"] == "assignment"]
        facts = pick(assigned, "realized_pnl_base premium_base delivery_quantity")
        assert facts == cents((0, 6_747.89, -3400))
