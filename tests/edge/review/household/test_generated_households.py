"""All accounts together, against a separate calculation."""

from datetime import date

import pytest

from canary import Canary
from tests.generators.household import FIRST, LAST, Household
from tests.support.account import LINES, cents
from tests.support.api import ApiClient

SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(2, 22))]


@pytest.fixture(scope="module", params=SEEDS)
def household(request):
    return Household(request.param)


@pytest.fixture(scope="module")
def held(review, household):
    return review(*household.statements())


@pytest.fixture(scope="module")
def api(held):
    return ApiClient.of(held.store)


def figures(row):
    return row["profit_loss_base"], row["flows_base"], row["time_weighted_pct"]


@pytest.mark.parametrize("currency", ["USD", "EUR"])
def test_months_add_up_to_years_and_to_the_whole(household, api, currency):
    review = api.get("/api/edge", account="all", period="all", currency=currency).json
    calendar, account = review["calendar"], review["account"]

    assert (len(calendar["months"]), len(calendar["years"])) == (60, 5)
    for row in (*calendar["months"], *calendar["years"]):
        days = date.fromisoformat(row["from"]), date.fromisoformat(row["to"])
        assert figures(row) == tuple(map(cents, household.result(*days, currency))), row["period"]
    gain, flows, percent = map(cents, household.result(FIRST, LAST, currency))
    assert (account["profit_loss_base"], account["external_flows_base"]) == (gain, flows)
    assert review["returns"]["time_weighted_pct"] == percent
    for rows in (calendar["months"], calendar["years"]):
        assert sum(row["profit_loss_base"] for row in rows) == gain


def test_the_lines_and_the_translation_add_up_to_the_result(household, api):
    review = api.get("/api/edge", account="all", period="all").json
    result, accounts = review["attribution"], review["by_account"]

    lines = [result[f"{line}_base"] or 0 for line in (*LINES.split(), "translation")]
    assert (sum(lines), result["unexplained_base"]) == (cents(result["profit_loss_base"]), cents(0))
    assert sum(row["total_base"] for row in result["by_symbol"]) == cents(result["positions_base"])
    for own, row in zip(household.accounts, accounts, strict=True):
        gain = own.equity[LAST] - own.equity[min(own.equity)] - own.flows.total()
        assert (row["base_currency"], row["profit_loss_base"]) == (own.base, cents(gain))
    assert [row["entered_on"] is None for row in accounts] == [True, True, False]
    assert any(note.startswith("U****333 begins on") for note in result["notes"])
    bought = [row["result_base"] for row in review["habits"]["rows"] if "closing" not in row["key"]]
    assert sum(bought) == cents(result["positions_base"])
    assert review["costs"]["total_base"] == cents(result["commissions_base"])


@pytest.mark.parametrize(
    ("flags", "asked", "days"),
    [
        ("--year 2023", {"year": 2023}, (date(2023, 1, 1), date(2023, 12, 31))),
        ("--period qtd", {"period": "qtd"}, (date(2025, 10, 1), LAST)),
        ("--window 90d", {"window": "90d"}, (date(2025, 10, 3), LAST)),
        (
            "--from 2022-05-08 --to 2024-02-29",
            {"start": "2022-05-08", "end": "2024-02-29"},
            (date(2022, 5, 8), date(2024, 2, 29)),
        ),
    ],
)
def test_every_surface_gives_the_same(household, held, api, flags, asked, days):
    asked = asked | {"account": "all"}

    answers = [
        held.ask("edge", "--account", "all", *flags.split()),
        Canary(home=held.folder).review(**asked).model_dump(mode="json"),
        api.get("/api/edge", **asked).json,
    ]

    assert {each["fingerprint"] for each in answers} == {answers[0]["fingerprint"]}
    assert answers[0]["account"]["profit_loss_base"] == cents(household.result(*days)[0])


def test_lists_are_joined_and_name_their_accounts(household, api):
    trades = [
        f"U****{each.number[-3:]}"
        for each in household.accounts
        for row in each.rows
        if row.tag == "Trade" and row["tradeDate"].startswith("2024")
    ]

    changes = api.get("/api/edge/changes", account="all", year=2024).json["changes"]
    trips = api.get("/api/edge/habits", account="all", period="all").json["rows"]

    assert sorted(each["account"] for each in changes) == trades
    assert [e["trading_day"] for e in changes] == sorted(e["trading_day"] for e in changes)
    assert {each["account"] for each in trips} == set(trades)
