import json
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from canary.app.wiring.home import open_home
from canary.hedging.jobs.runs import upsert
from canary.hedging.store.runs import StoredRuns
from canary.hedging.tools import TOOLS
from tests.support.api import ApiClient, mcp_over_http, mcp_over_stdio, serving
from tests.support.hedging import (
    CALLS,
    PAIR,
    january,
    load,
    load_small_market,
    record,
    small_view,
    write_small_market,
)

TOOL = "/api/hedging/tools/"
LATER = CALLS["get_prices"] | {"date_end": "2025-01-15"}
EXPECTED = {name: tool.call(small_view(), CALLS[name]) for name, tool in TOOLS.items()}


@pytest.fixture
def api(store):
    return ApiClient.of(load_small_market(store))


def over_mcp(api, name, arguments, **options):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    message["params"] = {"name": name, "arguments": arguments}
    return api.post("/mcp/hedging", message, **options).json["result"]


def assert_serves_every_tool(client):
    assert list(client.tools()) == list(TOOLS)
    for name, arguments in CALLS.items():
        content = client.call(name, **arguments).structured_content
        assert content.get("result", content) == TOOLS[name].call(small_view(january(8)), arguments)
    assert client.call("get_news_by_id", symbol="AAPL", id="5").structured_content == {
        "result": None
    }
    refusal = client.call("get_prices", **LATER)
    assert refusal.is_error
    assert "date_end 2025-01-15 is after as_of 2025-01-08" in refusal.content[0].text


def test_post_and_get_give_the_tools_own_reply(api):
    for name, arguments in CALLS.items():
        query = {k: json.dumps(v) if isinstance(v, dict) else v for k, v in arguments.items()}
        assert api.post(TOOL + name, arguments).json == EXPECTED[name]
        assert api.get(TOOL + name, **query).json == EXPECTED[name]
    assert api.post(TOOL + "get_news_by_id", {"symbol": "AAPL", "id": "x"}).body == b"null"


def test_errors_have_a_code_and_name_the_cause(api):
    unknown = api.post(TOOL + "get_price", {})
    assert (unknown.status, unknown.json["code"]) == (404, "unknown_tool")
    misspelt = api.post(TOOL + "get_prices", {"datestart": "2025-01-06"})
    assert misspelt.status == 400
    assert "Did you mean date_start?" in misspelt.json["message"]
    assert api.post(TOOL + "get_prices", [1]).status == 400
    assert api.post(TOOL + "get_prices", LATER, as_of="2025-01-08").json["code"] == "after_as_of"


def test_a_reply_too_large_for_lambda_is_refused_with_advice_and_pages_work(api, store):
    header = "symbol,date,document_type,mda_content\n"
    load(store, "f.csv", header + "AAPL,2024-11-01,10-K," + "x" * 6_100_000 + "\n")
    whole = CALLS["get_filing_section"] | {"limit": None}
    refusal = api.post(TOOL + "get_filing_section", whole)
    assert (refusal.status, refusal.json["code"]) == (413, "reply_too_large")
    result = over_mcp(api, "get_filing_section", whole)
    assert result["isError"]
    assert "offset and limit" in result["content"][0]["text"]
    assert api.post(TOOL + "get_filing_section", whole | {"limit": 3}).json["content"] == "xxx"


@pytest.mark.parametrize("query", [{}, {"as_of": "2025-01-15"}, {"as_of": "9999-12-31"}])
def test_a_dated_token_cannot_be_stretched_on_any_tool_or_transport(api, query):
    options = {"token": api.dated_token(january(8)), **query}
    later = {"date_end": "2025-01-15", "target_date": "2025-01-14", "date": "2025-01-14", "id": "5"}
    for name, tool in TOOLS.items():
        arguments = {key: later.get(key, value) for key, value in CALLS[name].items()}
        by_the_owner = api.post(TOOL + name, arguments, as_of="2025-01-08").json
        assert api.post(TOOL + name, arguments, **options).json == by_the_owner
        if "prices" not in arguments:
            assert api.get(TOOL + name, **arguments, **options).json == by_the_owner
        limited = over_mcp(api, name, arguments, as_of="2025-01-08")
        assert over_mcp(api, name, arguments, **options) == limited
        if later.keys() & tool.arguments.model_fields.keys():
            assert by_the_owner != api.post(TOOL + name, arguments).json
        assert api.post(TOOL + name, arguments | {"as_of": "2025-01-15"}, **options).status == 400


def test_a_dated_token_opens_no_other_route(api):
    token = api.dated_token(january(8))
    closed = 0
    for path, methods in api.get("/openapi.json").json["paths"].items():
        if path.startswith(("/api/", "/mcp/")) and not path.startswith((TOOL, "/mcp/hedging")):
            for method in methods:
                answer = api.request(method.upper(), re.sub(r"\{\w+\}", "m", path), token=token)
                assert answer.status == 403, path
                closed += 1
    assert closed >= 8


def test_the_commands_token_works_until_it_expires_and_its_date_cannot_be_edited(canary, store):
    token = canary("hedging", "token", "--as-of", "2025-01-08", "--hours", 2).out.strip()

    def status(token, hours=0):
        now = datetime.now(UTC) + timedelta(hours=hours)
        api = ApiClient.of(store, secrets=open_home().secrets, clock=lambda: now)
        return api.get(TOOL + "get_stock_pool", token=token).status

    assert (status(token), status(token, hours=3)) == (200, 401)
    assert status(token.replace("2025-01-08", "2025-01-15")) == 401


def test_the_official_client_calls_every_tool_over_http(api):
    token = api.dated_token(january(8))
    with serving(api.handler) as url, mcp_over_http(f"{url}/mcp/hedging", token=token) as client:
        assert_serves_every_tool(client)


def test_the_official_client_calls_every_tool_over_stdio(api):
    with mcp_over_stdio("mcp", "hedging", "--as-of", "2025-01-08", revision="2025-06-18") as client:
        assert_serves_every_tool(client)


def test_files_are_served_without_touching_the_store(tmp_path, home_folder):
    folder = write_small_market(tmp_path / "data")
    env = {"HEDGING_DATA_DIR": str(folder), "CANARY_AS_OF": "2025-01-08"}
    flags = ["--db-path", tmp_path / "absent.duckdb", "--as-of", "2025-01-15"]
    with mcp_over_stdio("mcp", "hedging", *flags, env=env) as client:
        assert_serves_every_tool(client)
    assert not home_folder.exists()


def test_a_stored_run_comes_ready_to_draw(api, store):
    runs = StoredRuns(store)
    upsert(runs, "GPT-5.4", PAIR, record(6, "SHORT_LONG"))
    runs.update("GPT-5.4", lambda run: replace(run, figures={january(6): {"reason": "Why"}}))
    upsert(runs, "GPT-5.4", PAIR, record(7))
    (listed,) = api.get("/api/hedging/runs").json["runs"]
    assert (listed["id"], listed["total_records"]) == ("gpt-5_4", 2)
    run = api.get("/api/hedging/runs/gpt-5_4", cost_bps=0, borrow_pct=0).json
    assert run["cumulative_return_pct"] == listed["score"]["cumulative_return_pct"]
    assert run["curves"]["equity"]["benchmark"] == [1, 0.95]
    assert run["curves"]["equity"]["held_benchmark"] == [1, 1.05]
    assert run["curves"]["equity"]["realistic"] == [1, 1]
    assert run["curves"]["drawdown_pct"]["benchmark"] == [0, 5]
    assert [(day["spread_pct"], day["reason"]) for day in run["days"]] == [(0, "Why"), (10, None)]
    assert (run["rank"]["place"], run["rank"]["pairs"]) == (2, 2)


def test_runs_are_paged_and_an_unknown_one_is_not_found(api, store):
    for model in "abc":
        upsert(StoredRuns(store), model, PAIR, record(6))
    page = api.get("/api/hedging/runs", offset=1, limit=1).json
    assert ([run["id"] for run in page["runs"]], page["total"], page["next_offset"]) == (
        ["b"],
        3,
        2,
    )
    assert [api.get(f"/api/hedging/runs/{name}").status for name in ("z", "z" * 500)] == [404, 400]
