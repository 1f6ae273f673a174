"""The review over MCP, through the official client."""

import json
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import get_args

import pytest

from canary.edge.api import tools as edge_tools
from canary.edge.api.replies import Part
from canary.edge.api.tools import MAX_REVIEW_CHARACTERS
from tests.support.api import NEWEST, ApiClient, mcp_over_http, mcp_over_stdio, serving
from tests.support.edge_sample import sample_review
from tests.support.flex import buy, held, statement
from tests.support.review import Reviewed, closes, column, pick

TOOLS = {"canary_brief", "canary_edge", "canary_changes", "canary_reporting"}
NOW = datetime(2026, 1, 2, 3, tzinfo=UTC)  # still 1 January in New York


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return sample_review(tmp_path_factory)


@contextmanager
def over_http(reviewed, revision=NEWEST):
    api = ApiClient.of(reviewed.store, clock=lambda: NOW)
    with serving(api.handler) as url, mcp_over_http(f"{url}/mcp/edge", revision=revision) as client:
        yield client


def over_stdio(reviewed, revision):
    env = {"CANARY_HOME": str(reviewed.folder)}
    return mcp_over_stdio("mcp", "edge", revision=revision, env=env)


@pytest.fixture(scope="module")
def client(sample):
    with over_http(sample) as connected:
        yield connected


def answer(client, name, **arguments):
    result = client.call(name, **arguments)
    assert not result.is_error, result.content
    return result.structured_content


@pytest.mark.parametrize("revision", [NEWEST, "2025-06-18"])
@pytest.mark.parametrize("connect", [over_http, over_stdio])
def test_each_tool_answers_as_the_command_does(sample, connect, revision):
    with connect(sample, revision) as client:
        assert client.tools().keys() == TOOLS
        assert answer(client, "canary_edge", full=True) == sample.edge
        assert answer(client, "canary_changes")["changes"] == sample.changes[:10]
        status = sample.ask("reporting", "status")
        assert answer(client, "canary_reporting") == status | {
            "query_steps": [],
            "requirements": [each | {"labels": []} for each in status["requirements"]],
        }
        assert answer(client, "canary_brief")["headline"] == sample.edge["headline"]


def test_each_tool_is_read_only_has_both_schemas_and_says_not_to_grade(client):
    tools = client.tools()

    for tool in tools.values():
        assert tool.annotations.read_only_hint is True
        assert "state" in tool.output_schema["properties"]
        assert not tool.input_schema.get("required")
        assert "Never recompute, add up or grade" in tool.description
    assert tools["canary_edge"].input_schema["properties"].keys() >= {
        *("window", "horizon_sessions", "limit", "change_id", "option_id", "account")
    }
    assert not tools["canary_reporting"].input_schema.get("properties")


@pytest.mark.parametrize(
    ("tool", "characters"),
    [
        ("canary_brief", 2000),
        ("canary_reporting", 8000),
        ("canary_changes", 30_000),
        ("canary_edge", MAX_REVIEW_CHARACTERS),
    ],
)
def test_a_default_reply_fits_a_models_context(client, tool, characters):
    result = client.call(tool)

    assert len(result.content[0].text) <= characters
    assert json.loads(result.content[0].text) == result.structured_content


def test_the_brief_leads_with_the_account(client, sample):
    result = sample.edge["account"]["profit_loss_base"]

    lines = answer(client, "canary_brief")["lines"]

    assert lines[0] == f"2025-01-01 to 2025-12-31, in USD. P/L {result:+,.2f} USD after flows."
    assert {"Return", "Largest sources", "Trading"} < {line.split(":")[0] for line in lines}
    assert "of the traded money" in lines[-3]
    assert lines[-3:] == [
        sample.edge["headline_sentence"],
        "State: current.",
        "Evidence runs to 2025-12-31, 1 day ago.",
    ]


def test_the_list_of_tools_is_short(client):
    listed = [tool.model_dump_json(exclude_none=True) for tool in client.tools().values()]

    assert sum(map(len, listed)) < 12_000


@pytest.mark.parametrize("part", sorted(set(get_args(Part)) - {"change", "option", "since"}))
def test_one_part_is_a_short_answer(client, sample, part):
    result = client.call("canary_edge", part=part)
    whole = answer(client, "canary_edge", part=part, full=True)

    assert len(result.content[0].text) < 15_000
    assert whole.items() <= sample.edge.items()


def test_one_change_is_asked_for_by_its_first_digits(client, sample):
    change = sample.changes[0]

    alone = client.call("canary_edge", part="change", change_id=change["id"][7:15])
    as_released = answer(client, "canary_edge", change_id=change["id"])

    assert alone.structured_content["change"] == as_released["change"] == change
    assert len(alone.content[0].text) < 5000
    assert as_released["options"]["realized"] == sample.edge["options"]["realized"] | {
        "episodes": [],
        "truncated": True,
    }
    assert "full: true" in as_released["abridged"]


def test_how_one_symbols_adds_did_is_one_call(client, sample):
    adds = [c for c in sample.changes if pick(c, "symbol action") == ("LARCH", "add")]
    impacts = [change["scores"][0]["decision_impact_base"] for change in adds]

    reply = answer(client, "canary_changes", symbol="larch", action="add", limit=0)

    assert pick(reply, "total_count changes") == (len(adds), [])
    assert reply["totals"]["horizons"][0]["total_base"] == pytest.approx(sum(filter(None, impacts)))


def test_a_long_review_keeps_the_selected_horizon_and_says_so(client, sample):
    review = answer(client, "canary_edge", horizon_sessions=5)

    assert {h["sessions"] for pattern in review["patterns"] for h in pattern["horizons"]} == {5}
    assert "full: true" in review["abridged"]
    assert review["account"] == sample.edge["account"]


def test_a_review_that_is_still_too_long_keeps_short_lists_and_whole_totals(
    client, sample, monkeypatch
):
    monkeypatch.setattr(edge_tools, "MAX_REVIEW_CHARACTERS", 1)
    whole = sample.edge["options"]["realized"]

    realized = answer(client, "canary_edge")["options"]["realized"]

    assert realized == whole | {"episodes": whole["episodes"][:10], "truncated": True}


def test_a_long_list_of_news_is_cut_to_the_latest(tmp_path):
    fills = [buy(f"04-07 10:{n // 60:02}:{n % 60:02}", 1, 50) for n in range(240)]
    reviewed = Reviewed(tmp_path).add(statement(last="03-31"), closes(50))
    reviewed.add(statement(*fills, held(240), first="04-01"))

    with over_http(reviewed) as client, pytest.MonkeyPatch.context() as patch:
        patch.setattr(edge_tools, "MAX_REVIEW_CHARACTERS", 30_000)
        since = answer(client, "canary_edge", since="previous")["since"]

    assert since["new_count"] == 240
    assert column(since["new_changes"], "executed_at") == [
        f"2025-04-07T10:03:{second}" for second in range(50, 60)
    ]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"change_id": "change_00000000"}, "no change change_00000000"),
        ({"horizon_sessions": True}, "horizon_sessions"),
        ({"change_id": "MSTR"}, "such as change_1a2b3c4d"),
        ({"part": "change"}, "needs change_id"),
        ({"horizon": 5}, "horizon"),
    ],
)
def test_a_bad_argument_is_a_failed_result_that_names_it(client, arguments, named):
    result = client.call("canary_edge", **arguments)

    assert result.is_error
    assert named in result.content[0].text


def test_on_an_empty_store_every_tool_names_the_next_step(tmp_path):
    with over_http(Reviewed(tmp_path)) as client:
        replies = [answer(client, tool) for tool in TOOLS]

    assert column(replies, "reason") == ["flex_configuration_required"] * 4
    assert all("canary import" in (each.get("next_step") or each["action"]) for each in replies)
