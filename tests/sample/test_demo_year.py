"""The demo's year shows every part of the review, and a bulk statement is reviewed in full."""

import io

import pytest

from tests.generators.account import SampleAccount
from tests.generators.bulk import BulkAccount
from tests.support.review import Closes, Reviewed, column, pick, sample_evidence


@pytest.fixture(scope="module")
def year(tmp_path_factory):
    account = SampleAccount()
    return Reviewed(tmp_path_factory.mktemp("demo")).add(
        account.statement(), sample_evidence(account)
    )


def test_the_year_is_current_with_a_headline_findings_and_market_context(year):
    edge = year.edge

    assert pick(edge, "state reason warnings horizon_sessions") == ("current", None, [], 20)
    assert edge["review_action"] is not None
    assert len(edge["findings"]) == len(edge["largest_unscored"]) == 3
    assert column(edge["market_context"], "key") == ["spy", "qqq", "dia", "vix"]
    assert edge["account"]["broker_check"]["agrees"]


def test_the_year_shows_every_part_of_the_habits(year):
    edge = year.edge
    [wheel] = [row for row in edge["written_options"]["rows"] if row["cycles"]]

    assert all(edge["round_trips"][group]["count"] for group in ("winners", "losers", "open"))
    assert all(row["chance_base"] for row in edge["habits"]["rows"][:5])
    assert wheel["difference_base"]
    assert wheel["cycles"][0]["closed_on"]
    paid = [
        row["key"] for part in ("costs", "income") for row in edge[part]["rows"] if row["count"]
    ]
    assert {"commissions", "margin_interest", "credit_interest", "dividends"} <= set(paid)


def test_the_year_has_every_action_both_directions_and_unscored_decisions(year):
    edge = year.edge

    assert set(column(edge["patterns"], "action")) == {"open", "add", "trim", "exit"}
    assert set(column(edge["patterns"], "direction")) == {"long", "short"}
    assert set(edge["coverage"]["reason_counts"]) == {
        "intervening_change",
        "corporate_action",
        "missing_horizon",
        "unsupported_asset",
    }
    assert set(column(year.changes, "currency")) == {"USD", "EUR"}
    assert {"verified", "rescaled"} <= set(column(year.changes, "price_check"))


def test_the_year_has_every_kind_of_option_row(year):
    options = year.edge["options"]
    episodes = options["realized"]["episodes"]

    assert options["ended"]["count_by_ending"].keys() >= {"expiration", "assignment"}
    assert any(len(episode["legs"]) > 1 for episode in episodes)
    for scope in ("realized", "open"):
        assert min(pick(options[scope], "positive_count negative_count")) > 0
    assert sum(column(options["cycles"]["cycles"], "linked_protection_count")) > 0


def test_the_year_has_protection_links(year):
    buckets = {change["protection_context"]["bucket"] for change in year.changes}

    assert year.edge["protection_state"] == "current"
    assert {"trailing_stop", "risk_reduction"} <= buckets


@pytest.mark.parametrize(("symbols", "broker_closes"), [(1, True), (60, False)])
def test_a_bulk_statement_balances_and_lacks_nothing(tmp_path, symbols, broker_closes):
    account, stream = BulkAccount(600, symbols), io.BytesIO()
    account.write_statement(stream, broker_closes=broker_closes)
    closes = Closes(tuple(account.closes_csv().decode().splitlines()[1:]))

    edge = Reviewed(tmp_path).add(stream.getvalue(), closes).edge

    assert edge["state"] == "current"
    assert set(edge["coverage"]["reason_counts"]) == {"intervening_change", "missing_horizon"}
    assert edge["account"]["broker_check"]["agrees"]
