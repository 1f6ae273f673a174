"""A list says which review it belongs to, and a review which days could be asked for."""

import pytest

from tests.support.api import ApiClient
from tests.support.flex import buy, cash, statement, stock
from tests.support.review import Reviewed, column, pick

LISTS = ["changes", "symbols", "options", "habits", "equity", "prices"]


@pytest.fixture(scope="module")
def api(review):
    bought = [buy("03-03", 1, 50, stock(symbol)) for symbol in ("ACME", "ACRE", "BACK")]
    paid = [cash("04-01", 5, type="Dividends"), cash("04-02", -3, type="Other Fees")]
    earlier = statement(first="2023-05-02", last="2025-03-31", account="U5550999")
    return ApiClient.of(review(*bought, *paid, earlier, last="04-30").store)


@pytest.mark.parametrize("asked", [{"account": "123"}, {"account": "all", "year": 2025}])
@pytest.mark.parametrize("name", LISTS)
def test_a_list_has_its_reviews_fingerprint_and_without_one_none(api, name, asked):
    more = {"changes": {"cut_at_end": "true"}, "prices": {"symbol": "ACME"}}.get(name, {})

    listed = api.get(f"/api/edge/{name}", **asked, **more).json

    assert listed["fingerprint"] == api.get("/api/edge", **asked).json["fingerprint"]
    assert api.get(f"/api/edge/{name}", **more).json["fingerprint"] is None


def test_the_days_held_are_those_of_every_account_whatever_the_period(api):
    def held(**asked):
        return pick(api.get("/api/edge", **asked).json, "held_from held_to")

    assert held(account="999", year=2024) == ("2023-05-02", "2025-03-31")
    assert held(account="all", year=2024) == held(account="all") == ("2023-05-02", "2025-04-30")


def test_symbols_are_found_by_their_beginning(api):
    found = api.get("/api/edge/symbols", account="123", prefix="ac").json["symbols"]

    assert sorted(column(found, "symbol")) == ["ACME", "ACRE"]


def test_payments_are_listed_by_kind(api):
    def asked(**query):
        return api.get("/api/edge/habits", account="123", **query)

    assert column(asked(kind="payments", key="other_fees").json["rows"], "amount") == [-3]
    assert asked(kind="payments", key="opening").status == 400
    assert asked(kind="orders", key="dividends").status == 400


def test_of_several_accounts_a_step_names_the_one_that_its_command_is_about(tmp_path):
    lacking = ["Transfers", "OpenPositions", "CashTransactions", "CorporateActions", "Trades"]
    held = Reviewed(tmp_path).add(without=lacking)
    key = held.edge["account_key"]
    assert "`canary reporting status` names" in held.edge["next_step"]

    held.add(statement(account="U5550999"))

    for name in (key, "all"):
        step = held.ask("edge", "--account", name)["next_step"]
        assert f"`canary reporting status --account {key}` names" in step
