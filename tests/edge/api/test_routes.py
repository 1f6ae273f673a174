"""The review over HTTP."""

import json
import subprocess
import sys

import pytest

from canary.sample.account import NUMBER
from tests.support.api import ApiClient
from tests.support.edge_sample import Watched, sample_review
from tests.support.flex import CALL, buy, cash, equity, held, sell, statement
from tests.support.review import Reviewed, closes, column, decision, pick

ROUTES = [
    "/api/edge",
    "/api/edge/changes",
    "/api/edge/snapshots",
    "/api/edge/equity",
    "/api/edge/prices",
    "/api/reporting",
]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return sample_review(tmp_path_factory)


@pytest.fixture(scope="module")
def api(sample):
    return ApiClient.of(sample.store)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Five changes, with 13,000 traded in stocks. The purchase of ACME is sold the next day."""
    reviewed = Reviewed(tmp_path_factory.mktemp("small")).add(
        decision("BIRCH", 300, day="03-03"),
        decision("CEDAR", -100, day="03-04", quantity=-20),
        buy("03-05", 70, 50),
        sell("03-06", 70, 50),
        closes(50, {"03-06": 51}),
        buy("03-07", 1, 2, CALL),
        equity("02-28", 100_000),
        equity("03-14", 105_100),
        equity("04-30", 105_200),
        cash("03-10", 5000),
    )
    return ApiClient.of(reviewed.store)


def symbols(api, **query):
    changes = api.get("/api/edge/changes", **query).json["changes"]
    return "".join(
        change["symbol"][0] if change["asset_class"] == "STK" else "o" for change in changes
    )


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_needs_the_token_and_answers_with_a_state_on_an_empty_store(store, route):
    api = ApiClient.of(store)

    assert api.get(route, token=None).status == 401
    assert api.get(route).status == 200
    assert api.get(route).json["state"] == "action_required"


def test_every_route_is_described(store):
    assert set(ROUTES) <= set(ApiClient.of(store).get("/openapi.json").json["paths"])


def test_the_routes_answer_as_the_commands_do(api, sample):
    assert api.get("/api/edge").json == sample.edge
    assert api.get("/api/edge/changes").json == sample.ask("changes")
    assert api.get("/api/edge/snapshots").json == sample.ask("edge", "--snapshots")
    assert api.get("/api/reporting").json == sample.ask("reporting", "status")


def test_the_window_the_horizon_and_the_limit_can_be_chosen(api):
    review = api.get("/api/edge", window="90", horizon_sessions=5, limit=1).json

    assert pick(review, "window horizon_sessions automatic_horizon") == ("90d", 5, False)
    assert column(review["findings"], "horizon_sessions") == [5]


def test_a_listed_row_expands_through_its_id(api, sample):
    [finding, *_], options = sample.edge["findings"], sample.edge["options"]
    [episode, *_], [position, *_] = options["realized"]["episodes"], options["open"]["positions"]

    change = api.get("/api/edge", change_id=finding["change_id"]).json["change"]
    closed = api.get("/api/edge", option_id=episode["id"]).json["option"]
    still_open = api.get("/api/edge", option_id=position["id"]).json["option"]

    assert change["scores"][2]["decision_impact_base"] == finding["decision_impact_base"]
    assert closed["episode"]["realized_pnl_base"] == episode["realized_pnl_base"]
    assert still_open["open_position"]["open_pnl_base"] == position["open_pnl_base"]


def test_a_row_outside_the_window_is_a_bad_request(api, sample):
    episodes = sample.edge["options"]["realized"]["episodes"]
    oldest = min(episodes, key=lambda episode: episode["activity_from"])

    change = api.get("/api/edge", window="90d", change_id=sample.change["id"])
    option = api.get("/api/edge", window="90d", option_id=oldest["id"])

    assert (change.status, change.json["code"]) == (400, "change_not_found")
    assert (option.status, option.json["code"]) == (400, "option_not_found")


@pytest.mark.parametrize(
    ("route", "query", "named"),
    [
        ("", {"window": "30d"}, "window"),
        ("", {"horizon_sessions": 2}, "horizon_sessions"),
        ("", {"limit": 4}, "limit"),
        ("", {"change_id": "option_1"}, "change_id"),
        ("", {"change_id": "change_" + "a" * 128}, "change_id"),
        ("", {"change_id": "change_1", "option_id": "option_1"}, "not both"),
        ("", {"as_of": "2025-06-30"}, "as_of"),
        ("", {"snapshot": "yesterday"}, "yesterday"),
        ("", {"since": "last week"}, "last week"),
        ("", {"currency": "dollars"}, "currency"),
        ("/habits", {"key": "opening"}, "orders"),
        ("/changes", {"limit": 1001}, "limit"),
        ("/changes", {"offset": -1}, "offset"),
        ("/changes", {"sort": "luck"}, "sort"),
        ("/changes", {"date_start": "2025-03-02", "date_end": "2025-03-01"}, "after the last"),
        ("/prices", {}, "symbol"),
    ],
)
def test_a_bad_argument_is_named(api, route, query, named):
    answer = api.get(f"/api/edge{route}", **query)

    assert answer.status in (400, 422)
    assert named in answer.json["message"]


def test_pages_join_up_to_the_whole_list_and_each_has_the_whole_totals(api, sample):
    pages, offset = [], 0
    while offset is not None:
        pages.append(api.get("/api/edge/changes", offset=offset, limit=50).json)
        offset = pages[-1]["next_offset"]

    assert len(pages) > 2
    assert [change for page in pages for change in page["changes"]] == sample.changes
    assert all(page["totals"] == pages[0]["totals"] for page in pages)


@pytest.mark.parametrize("query", [{"limit": 0}, {"offset": 5}, {"offset": 9, "sort": "symbol"}])
def test_an_empty_page_still_has_the_totals(small, query):
    page = small.get("/api/edge/changes", **query).json

    assert pick(page, "changes next_offset total_count") == ([], None, 5)


@pytest.mark.parametrize(
    ("query", "order"),
    [
        ({}, "BCAAo"),
        ({"descending": "true"}, "oAACB"),
        ({"sort": "symbol"}, "AAoBC"),
        ({"sort": "notional"}, "oCAAB"),
        # Unscored rows come last in both directions.
        ({"sort": "impact_1"}, "CABAo"),
        ({"sort": "impact_20", "descending": "true"}, "BACAo"),
        ({"sort": "notional", "descending": "true", "offset": 2, "limit": 2}, "AC"),
        ({"symbol": "acme"}, "AAo"),
        ({"symbol": "ACME 250620C00050000"}, "o"),
        ({"symbol": "NONE"}, ""),
        ({"action": "Exit"}, "A"),
        ({"direction": "short"}, "C"),
        ({"date_start": "2025-03-04", "date_end": "2025-03-05"}, "CA"),
        ({"stocks_only": "true", "action": "open", "direction": "long"}, "BA"),
    ],
)
def test_changes_are_sorted_and_filtered(small, query, order):
    assert symbols(small, **query) == order


def test_totals_cover_what_the_filter_matches(small):
    totals = small.get("/api/edge/changes", symbol="ACME", limit=0).json["totals"]

    # Selling 70 at 50 before a close of 51 is -70. The purchase, +70, is cut short by that sale.
    assert pick(totals, "trade_changes eligible_changes known_notional_base") == (3, 2, 7000)
    assert totals["horizons"][0] == {
        "sessions": 1,
        "sample_count": 1,
        "total_base": -70,
        "notional_coverage_pct": 50,
        "exclusions": {"intervening_change": 1},
        "overlapping_count": 2,
        "overlapping_total_base": 0,
    }


def test_the_total_of_nothing_is_unknown_and_not_zero(small):
    totals = small.get("/api/edge/changes", symbol="NONE").json["totals"]

    assert column(totals["horizons"], "total_base notional_coverage_pct") == [(None, None)] * 3


@pytest.mark.parametrize("window", ["90d", "365d"])
def test_the_totals_agree_with_the_review(api, window):
    review = api.get("/api/edge", window=window).json
    totals = api.get("/api/edge/changes", window=window, limit=0).json["totals"]

    assert totals["trade_changes"] == review["coverage"]["trade_changes"]
    for total, overlapping in zip(
        totals["horizons"], review["overlapping"]["horizons"], strict=True
    ):
        sessions = str(total["sessions"])
        assert total["sample_count"] == review["coverage"]["scored_by_horizon"][sessions]
        assert total["overlapping_total_base"] == pytest.approx(overlapping["total_base"])


def test_the_equity_curve_carries_each_flow_on_the_next_equity_day(small):
    points = small.get("/api/edge/equity").json["points"]

    assert column(points, "day equity_base flow_base") == [
        ("2025-02-28", 100_000, None),
        ("2025-03-14", 105_100, 5000),
        ("2025-04-30", 105_200, 0),
    ]


def test_a_change_is_marked_on_its_own_chart_though_only_larger_ones_fit(small, monkeypatch):
    [line] = small.get("/api/edge/prices", symbol="ACME").json["lines"]
    monkeypatch.setattr("canary.edge.queries.charts.MAX_MARKS", 1)

    for change_id in column(line["marks"], "change_id"):
        [own] = small.get("/api/edge/prices", change_id=change_id).json["lines"]
        assert change_id in column(own["marks"], "change_id")


def test_a_price_chart_marks_each_decision_and_its_horizons(small):
    [line] = small.get("/api/edge/prices", symbol="acme").json["lines"]
    by_id = small.get("/api/edge/prices", change_id=line["marks"][0]["change_id"]).json

    assert column(line["marks"], "day is_purchase price") == [
        ("2025-03-05", True, 50),
        ("2025-03-06", False, 50),
    ]
    assert pick(line["marks"][1]["horizons"][0], "day price") == ("2025-03-07", 51)
    assert dict(zip(line["days"], line["closes"], strict=True))["2025-03-07"] == 51
    assert by_id["lines"] == [line]


def test_a_warm_reader_sees_a_new_snapshot_and_can_still_give_the_old(tmp_path):
    reviewed = Reviewed(tmp_path).add(buy("03-03", 100, 50), closes(50), last="03-31")
    api = ApiClient.of(reviewed.store)
    march = api.get("/api/edge").json

    reviewed.add(statement(held(100), first="04-01"))

    listed = api.get("/api/edge/snapshots").json["snapshots"]
    assert column(listed, "as_of current") == [("2025-04-30", True), ("2025-03-31", False)]
    assert api.get("/api/edge").json["as_of"] == "2025-04-30"
    assert api.get("/api/edge", snapshot=listed[1]["id"]).json == march


def test_no_route_shows_the_account_number(api):
    queries = {"/api/edge/prices": {"symbol": "LARCH"}}
    answers = [api.get(route, **queries.get(route, {})) for route in ROUTES]

    assert {answer.status for answer in answers} == {200}
    assert not any(NUMBER.encode() in answer.body for answer in answers)


def test_the_review_costs_an_index_read_and_an_object_and_when_warm_only_the_read(sample):
    watched = Watched(sample.store)
    api = ApiClient.of(watched)

    api.get("/api/edge")
    assert watched.calls == ["query", "get"]
    api.get("/api/edge", horizon_sessions=1)
    assert watched.calls == ["query", "get", "query"]


COLD_START = """
import json, sys
from pathlib import Path
from canary.common.store.folder import FolderStore
from tests.support.api import ApiClient

state = ApiClient.of(FolderStore(Path(sys.argv[1]))).get("/api/edge").json["state"]
print(json.dumps([state, sorted({"pyarrow", "lxml"} & sys.modules.keys())]))
"""


def test_the_review_needs_neither_pyarrow_nor_lxml(sample, pytestconfig):
    command = [sys.executable, "-c", COLD_START, sample.folder]

    printed = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, check=True)

    assert json.loads(printed.stdout.splitlines()[-1]) == ["current", []]
