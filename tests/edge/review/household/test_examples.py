"""All accounts together, worked by hand."""

import pytest

from tests.generators.account import SampleAccount
from tests.generators.activity.statement import activity_csv
from tests.support.account import cents
from tests.support.api import ApiClient
from tests.support.flex import buy, cash, equity, held, option, rate, sell, statement
from tests.support.review import column, pick

ONE, TWO = {"account": "U1111111"}, {"account": "U2222222"}


def ends(opening, closing):
    return equity("02-28", opening), equity("04-30", closing)


@pytest.fixture(scope="module")
def together(review):
    def ask(*statements, path="/api/edge", **asked):
        return ApiClient.of(review(*statements).store).get(path, account="all", **asked).json

    return ask


def test_a_transfer_in_dollars_to_an_account_in_euros_cancels_exactly(together):
    arriving = cash("03-10", 1_000, fxRateToBase="0.90909")
    rates = rate("02-28", "1.1"), rate("03-10", "1.1"), rate("04-30", "1.2")

    review = together(
        statement(*ends(100_000, 99_500), cash("03-10", -1_000), *rates, **ONE),
        statement(*ends(10_000, 11_000), arriving, base="EUR", **TWO),
    )

    # 99,500 + 11,000 x 1.2, less 100,000 + 10,000 x 1.1.
    assert pick(review["account"], "external_flows_base profit_loss_base") == (0, 1_700)
    assert column(review["by_account"], "profit_loss_base") == [500, cents(90.91)]
    assert review["attribution"]["translation_base"] == cents(1_700 - 500 - 90.91 * 1.2)
    assert pick(review, "account_key base_currency findings snapshot_id") == (
        "all",
        "USD",
        [],
        None,
    )


def test_a_move_to_another_company_reads_as_one_history(together):
    review = together(
        statement(equity("02-28", 100), equity("03-31", 110), last="03-31", **ONE),
        statement(equity("03-31", 110), equity("04-01", 121), first="04-01", last="04-01", **TWO),
    )

    assert pick(review["account"], "external_flows_base profit_loss_base") == (0, 21)
    assert review["returns"]["time_weighted_pct"] == 21
    assert review["attribution"]["translation_base"] == 0
    assert column(review["by_account"], "entered_on left_on") == [
        (None, "2025-03-31"),
        ("2025-04-01", None),
    ]


def test_without_a_rate_the_accounts_stand_side_by_side(together):
    review = together(
        statement(*ends(100_000, 101_000), **ONE),
        statement(*ends(10_000, 10_200), buy("03-03", 1, 5, currency="EUR"), base="EUR", **TWO),
    )

    assert (review["account"], review["attribution"]["profit_loss_base"]) == (None, None)
    assert column(review["by_account"], "profit_loss_base reason") == [
        (1_000, None),
        (200, "missing_fx"),
    ]
    assert (
        "There is no total, because of U****222: no exchange rate."
        in review["attribution"]["notes"]
    )
    assert (review["calendar"]["months"], review["returns"]["time_weighted_pct"]) == ([], None)


def test_one_withheld_result_leaves_no_total(together):
    review = together(
        statement(*ends(100_000, 101_000), **ONE),
        statement(*ends(10_000, 15_000), without=["CashTransactions"], **TWO),
    )

    assert review["attribution"]["profit_loss_base"] is None
    assert column(review["by_account"], "profit_loss_base reason") == [
        (1_000, None),
        (None, "query_field_missing"),
    ]
    assert review["next_step"].startswith("U****222: ")


def test_after_a_gap_in_one_account_the_total_begins_where_its_result_does(together):
    later = {"first": "04-01", "last": "04-30"}

    review = together(
        statement(*ends(1_000, 1_300), equity("03-31", 1_200), **ONE),
        statement(equity("02-28", 50), equity("03-07", 60), last="03-07", **TWO),
        statement(equity("03-31", 500), equity("04-30", 510), **later, **TWO),
    )

    assert pick(review["account"], "actual_from profit_loss_base") == ("2025-03-31", 110)
    assert column(review["by_account"], "profit_loss_base entered_on") == [(100, None), (10, None)]


def test_the_same_order_in_two_accounts_keeps_two_ids(review):
    put = option("P", 45)
    rows = buy("03-03", 10, 50), sell("03-04", 1, 2, put), held(-1, put, markPrice=1)
    api = ApiClient.of(review(statement(*rows, **ONE), statement(*rows, **TWO)).store)

    changes = api.get("/api/edge/changes", account="all").json["changes"]
    positions = api.get("/api/edge", account="all").json["options"]["open"]["positions"]

    assert len({each["id"] for each in (*changes, *positions)}) == 6
    for each in changes:
        found = api.get("/api/edge", account="all", change_id=each["id"]).json["change"]
        assert found["account"] == each["account"]


def test_one_account_can_be_shown_in_another_currency(review):
    rates = rate("02-28", "1.25"), rate("04-30", "1.25")
    api = ApiClient.of(review(*ends(1_000, 1_250), *rates).store)

    assert api.get("/api/edge", currency="eur").json["account"]["profit_loss_base"] == 200
    refused = api.get("/api/edge", currency="JPY")
    assert refused.status == 400
    assert "no rate for JPY. They have EUR, USD." in refused.body.decode()


def test_with_an_activity_csv_no_month_and_no_drawdown_is_invented(together):
    one, other = SampleAccount(1, single_currency=True), SampleAccount(2, number="U2222222")

    review = together(activity_csv(one), other.statement(), year=2025)

    own = column(review["by_account"], "profit_loss_base")
    assert review["attribution"]["profit_loss_base"] == cents(sum(own))
    assert (review["calendar"]["months"], review["returns"]["drawdown"]) == ([], None)
    assert review["returns"]["time_weighted_reason"] == "no_daily_equity"
    assert review["returns"]["money_weighted_pct"] is not None


def test_a_statements_end_is_not_carried_into_the_days_after_it(together):
    one, other = SampleAccount(1, single_currency=True), SampleAccount(2, number="U2222222")

    review = together(activity_csv(one), other.statement(), year=2025)

    assert column(review["calendar"]["statements"], "period") == ["2025-01-01 to 2025-12-31"]


MONTH_ENDS = [equity(day, 1_000 + at) for at, day in enumerate(("02-28", "03-14", "03-31"))]
IN_MARCH = (
    buy("03-20", 10, 50),
    sell("03-21", 10, 55, fifoPnlRealized=50),
    cash("03-24", 7, "Dividends"),
)
WITH_A_GAP = (
    statement(*MONTH_ENDS, equity("04-15", 1_010), equity("04-30", 1_110), *IN_MARCH, **ONE),
    statement(equity("02-28", 50), equity("03-07", 60), last="03-07", **TWO),
    statement(equity("04-15", 500), equity("04-30", 510), first="04-16", **TWO),
)


def test_an_account_whose_gap_the_period_opens_in_does_not_enter_as_a_deposit(together):
    review = together(*WITH_A_GAP, start="2025-04-01")

    assert pick(review["account"], "actual_from external_flows_base") == ("2025-04-15", 0)
    assert review["account"]["profit_loss_base"] == 110


@pytest.mark.parametrize("start", ["2025-03-01", "2025-03-15"])
def test_a_period_that_ends_in_one_accounts_gap_has_no_total(together, start):
    review = together(*WITH_A_GAP, start=start, end="2025-03-31")

    assert review["attribution"]["profit_loss_base"] is None
    assert column(review["by_account"], "reason left_on") == [(None, None), ("statement_gap", None)]
    assert column([review["income"], review["against_not_trading"]], "total_base") == [None, None]


def test_a_gap_in_one_account_hides_nothing_that_happened_in_the_other(together):
    review = together(*WITH_A_GAP, period="all")
    changes = together(*WITH_A_GAP, path="/api/edge/changes", start="2025-03-15")
    payments = together(*WITH_A_GAP, path="/api/edge/habits", kind="payments", period="all")

    assert review["account"]["actual_from"] == "2025-04-15"
    assert review["realized_stocks"]["known_pnl_base"] == 50
    assert (changes["total_count"], column(payments["rows"], "amount")) == (2, [7])


def test_an_account_that_ends_in_anothers_gap_is_not_dropped(together):
    ended = statement(*MONTH_ENDS, *IN_MARCH, last="03-31", **ONE)

    review = together(ended, *WITH_A_GAP[1:], period="all")

    assert review["attribution"]["profit_loss_base"] is None
    assert column(review["by_account"], "reason") == [None, "statement_gap"]


def test_a_total_that_is_withheld_has_an_empty_curve(together):
    undated = cash("03-10", 500, currency="EUR", fxRateToBase=None)
    statements = statement(*ends(100, 110), **ONE), statement(*ends(50, 60), undated, **TWO)

    assert together(*statements, path="/api/edge/equity")["points"] == []


def test_open_positions_are_dated_by_the_account_whose_list_is_oldest(together):
    def holding(gain):
        return held(10, fifoPnlUnrealized=gain), held(1, option("C", 50), fifoPnlUnrealized=gain)

    review = together(statement(*holding(500), last="03-14", **ONE), statement(*holding(7), **TWO))

    assert review["open_stocks"]["snapshot_date"] == "2025-03-14"
    assert review["options"]["open"]["snapshot_date"] == "2025-03-14"
    assert review["sentences"]["options"].endswith("Open +507.00 on 2025-03-14 or later.")
    assert review["sentences"]["open_stocks_day"] == "2025-03-14 or later"
    assert review["sentences"]["open_options_day"] == "2025-03-14 or later"
