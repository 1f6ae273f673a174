"""What is new since any day held, with no snapshot from then."""

import pytest

from tests.support.api import ApiClient
from tests.support.flex import PUT, buy, cash, equity, event, sell, statement
from tests.support.review import column, pick

ROWS = (
    *(
        equity(day, total)
        for day, total in (("02-28", 90_000), ("04-23", 100_000), ("04-30", 104_000))
    ),
    buy("03-03", 10, 50),
    sell("04-22", 1, 2, PUT),
    sell("04-24", 4, 55),
    event("04-25", "Expiration", 1, PUT),
    cash("04-28", 1_000),
    cash("04-29", 12, "Dividends", symbol="ACME"),
    cash("04-29", -10, "Other Fees"),
)


@pytest.fixture(scope="module")
def api(review):
    return ApiClient.of(review(*ROWS).store)


def test_it_leads_with_the_result_of_those_days(api):
    since = api.get("/api/edge", since="2025-04-23").json["since"]

    assert pick(since, "first last profit_loss_since_base flows_base") == (
        *("2025-04-24", "2025-04-30"),
        *(3_000, 1_000),
    )
    assert column(since["trades"], "symbol quantity price")[0] == ("ACME", -4, 55)
    assert column(since["ended_options"], "symbol ending") == [(PUT["symbol"], "expiration")]
    assert column(since["payments"], "kind symbol amount") == [
        ("dividends", "ACME", 12),
        ("other_fees", None, -10),
    ]
    assert pick(since, "income_base costs_base snapshot_id") == (12, -10, None)


@pytest.mark.parametrize(
    ("day", "result", "trades"),
    [("2020-01-01", 13_000, 3), ("2025-04-30", 0, 0), ("2030-01-01", 0, 0)],
)
def test_it_is_cut_to_the_days_held(api, day, result, trades):
    since = api.get("/api/edge", since=day).json["since"]

    assert pick(since, "profit_loss_since_base trade_count") == (result, trades)


def test_all_accounts_together_take_a_date(review):
    api = ApiClient.of(review(statement(*ROWS), statement(*ROWS, account="U2222222")).store)

    since = api.get("/api/edge", account="all", since="2025-04-23").json["since"]

    assert pick(since, "profit_loss_since_base trade_count") == (6_000, 2)
    assert column(since["trades"], "account") == ["U****123", "U****222"]
    assert api.get("/api/edge", account="all", since="previous").status == 400


def test_a_symbol_includes_the_options_on_it(api):
    changes = api.get("/api/edge/changes", symbol="acme").json["changes"]

    assert column(changes, "symbol") == ["ACME", PUT["symbol"], "ACME"]
