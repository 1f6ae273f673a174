"""An account is named as its owner names it."""

import pytest

from tests.support.api import ApiClient
from tests.support.flex import statement


@pytest.fixture(scope="module")
def held(review):
    named = statement(account="U1111111").replace(b"currency=", b'acctAlias="My IRA" currency=', 1)
    return review(named, statement(account="U2227222"), statement(account="DU3338222"))


@pytest.mark.parametrize(
    ("name", "masked"),
    [
        *((name, "U****111") for name in ("U1111111", "u1111111", "111", "11", "1111", "1111111")),
        *((name, "U****111") for name in ("u****111", "My IRA", "my  ira")),
        ("7222", "U****222"),
        ("8222", "D****222"),
    ],
)
def test_by_number_last_digits_or_alias(held, name, masked):
    review = ApiClient.of(held.store).get("/api/edge", account=name).json

    assert {each["key"]: each["masked"] for each in review["accounts"]}[
        review["account_key"]
    ] == masked


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("222", "account_required"),
        ("U9991111", "account_unknown"),
        ("9111", "account_unknown"),
        ("Roth", "account_unknown"),
    ],
)
def test_any_other_name_is_told_what_is_held_and_is_not_repeated(held, name, reason):
    answer = ApiClient.of(held.store).get("/api/edge", account=name)

    assert answer.json["reason"] == reason
    assert "`all`" in answer.json["next_step"]
    assert answer.json["next_step"].endswith("Held: D****222, U****111, U****222.")
    assert name == "222" or name not in answer.json["next_step"]


def test_no_alias_reaches_what_the_api_can_read(held):
    index = [str(item.data) for item in held.store.query("edge")]

    assert "ira" not in " ".join(index).lower().replace("expira", "")
    assert "My IRA" not in str(held.ask("edge", "--account", "My IRA", "--period", "all"))
