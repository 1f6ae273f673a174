"""The review over MCP, through the official client."""

import json
import re
from contextlib import contextmanager
from datetime import UTC, date, datetime
from typing import get_args

import pytest

from canary.common.calendars.nyse import sessions_between
from canary.edge.api.replies import Part
from tests.generators.account import SampleAccount
from tests.generators.household import Household
from tests.support.api import NEWEST, ApiClient, mcp_over_http, mcp_over_stdio, serving
from tests.support.edge_sample import sample_review
from tests.support.flex import buy, held, statement
from tests.support.review import Reviewed, closes, column, decision, letters, pick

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
        assert answer(client, "canary_changes", full=True)["changes"] == sample.changes[:10]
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
        ("canary_changes", 12_000),
        ("canary_edge", 12_000),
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
    everything = answer(client, "canary_edge", part=part, full=True)

    assert len(result.content[0].text) < 12_000
    assert everything.pop("sentences").items() <= sample.edge["sentences"].items()
    assert everything.items() <= sample.edge.items()


def test_one_change_is_asked_for_by_its_first_digits(client, sample):
    change = sample.changes[0]

    result = client.call("canary_edge", change_id=change["id"][7:15])

    assert result.structured_content["change"] == change
    assert len(result.content[0].text) < 5000


def test_how_one_symbols_adds_did_is_one_call(client, sample):
    adds = [c for c in sample.changes if pick(c, "symbol action") == ("LARCH", "add")]
    impacts = [change["scores"][0]["decision_impact_base"] for change in adds]

    reply = answer(client, "canary_changes", symbol="larch", action="add", limit=0)

    assert pick(reply, "total_count changes") == (len(adds), [])
    assert reply["totals"]["horizons"][0]["total_base"] == pytest.approx(sum(filter(None, impacts)))


def test_the_default_review_has_every_total_and_says_where_the_rows_are(client, sample):
    review, realized = answer(client, "canary_edge"), sample.edge["options"]["realized"]

    assert pick(review, "account headline") == pick(sample.edge, "account headline")
    assert review["options"]["realized"] == {n: realized[n] for n in realized if n != "episodes"}
    assert review["calendar"]["years"] == sample.edge["calendar"]["years"]
    assert "ask for each as a `part`" in review["abridged"]


def test_patterns_keep_the_selected_horizon_and_say_so(client, sample):
    reply = answer(client, "canary_edge", part="patterns", horizon_sessions=5)

    assert [column(each["horizons"], "sessions total_base") for each in reply["patterns"]] == [
        column(each["horizons"][1:2], "sessions total_base") for each in sample.edge["patterns"]
    ]
    assert "only the selected horizon_sessions" in reply["abridged"]


def test_short_pages_of_changes_lead_through_every_one(client, sample):
    ids, offset = [], 0
    while offset is not None:
        page = answer(client, "canary_changes", offset=offset)
        ids, offset = ids + column(page["changes"], "id"), page["next_offset"]

    assert ids == column(sample.changes, "id")
    assert len(answer(client, "canary_changes", limit=40)["changes"]) == 40


@pytest.fixture(scope="module")
def household(tmp_path_factory):
    """Five years of three accounts, and a busy year of a fourth."""
    made = Household(3)
    reviewed = Reviewed(tmp_path_factory.mktemp("household")).add(made.statements())
    busy = Reviewed(tmp_path_factory.mktemp("busy")).add(
        made.statements(), SampleAccount().statement()
    )
    with over_http(reviewed) as client, over_http(busy) as busy_client:
        yield made, client, busy_client


def test_this_year_over_all_accounts_is_one_call(household):
    made, client, _ = household
    gain = made.result(date(2025, 1, 1), date(2025, 12, 31))[0]

    brief = answer(client, "canary_brief", account="all", period="ytd")

    assert 'account "all" and period "ytd"' in client.tools()["canary_brief"].description
    assert brief["lines"][0] == (
        f"3 accounts, 2025-01-01 to 2025-12-31, in USD. P/L {gain:+,.2f} USD after flows."
    )
    assert sum(bool(re.match(r"U\*+\d+: P/L", line)) for line in brief["lines"]) == 3


@pytest.mark.parametrize("part", [None, *sorted(set(get_args(Part)) - {"change", "option"})])
def test_five_years_of_all_accounts_fit_too(household, part):
    days = {"since": "2021-01-01"} if part == "since" else {"period": "all"}

    result = household[2].call("canary_edge", account="all", part=part, **days)

    assert not result.is_error
    assert len(result.content[0].text) < 12_000


@pytest.mark.parametrize(
    ("number", "reason"), [(1111111, "market_data"), (7654321, "account_unknown")]
)
def test_an_account_number_is_not_repeated_even_as_a_number(household, number, reason):
    result = household[1].call("canary_brief", account=number)

    assert result.structured_content["reason"].startswith(reason)
    assert str(number) not in result.content[0].text


def test_a_long_calendar_keeps_every_year_and_the_latest_months(household):
    reply = answer(household[1], "canary_edge", account="all", period="all", part="calendar")

    assert column(reply["calendar"]["years"], "period") == [str(y) for y in range(2021, 2026)]
    assert column(reply["calendar"]["months"], "period")[::35] == ["2023-01", "2025-12"]
    assert "Cut to 36 rows, the latest if dated: months." in reply["abridged"]


def test_the_brief_names_a_habit_only_beyond_chance(client, sample, tmp_path):
    days = sessions_between(date(2025, 3, 3), date(2025, 3, 21))
    picks = [decision(f"S{letters(n)}", 300, day=str(day)) for n, day in enumerate(days)]
    lucky = Reviewed(tmp_path).add(picks, closes(500, of="SPY"))
    with over_http(lucky) as connected:
        told = [line for line in answer(connected, "canary_brief")["lines"] if "chance" in line]

    assert told == [lucky.edge["sentences"]["habits"]["opening"]]
    assert "beyond what chance gives" in told[0]
    assert "chance" not in " ".join(answer(client, "canary_brief")["lines"])


def test_a_long_list_of_news_is_cut_to_the_latest(tmp_path):
    fills = [buy(f"04-07 10:{n // 60:02}:{n % 60:02}", 1, 50) for n in range(240)]
    reviewed = Reviewed(tmp_path).add(statement(last="03-31"), closes(50))
    reviewed.add(statement(*fills, held(240), first="04-01"))

    with over_http(reviewed) as client:
        since = answer(client, "canary_edge", since="previous")["since"]

    assert since["new_count"] == 240
    assert column(since["new_changes"], "executed_at") == [
        f"2025-04-07T10:03:{second}" for second in range(48, 60)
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
