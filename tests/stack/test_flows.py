"""The stack from end to end: the sample events, the real handlers, and commands with --stack."""

import json
import re
from datetime import date

import boto3
import pytest
from openapi_spec_validator import validate

from canary.app.wiring import inbox
from canary.common.errors import StoreUnavailable
from canary.sample.market import sample_market
from tests.generators.account import SampleAccount
from tests.support.api import mcp_over_http, serving
from tests.support.flex import buy, statement
from tests.support.stack import deployed, sample_event

ACCOUNT = SampleAccount(first=date(2025, 1, 2), last=date(2025, 6, 30))


@pytest.fixture
def stack():
    with deployed() as stack:
        yield stack


@pytest.fixture
def files(tmp_path):
    (tmp_path / "statement.xml").write_bytes(ACCOUNT.statement())
    (tmp_path / "closes.csv").write_bytes(ACCOUNT.closes_csv())
    return tmp_path / "statement.xml", tmp_path / "closes.csv"


def figures(review):
    """Less when it was built, and the account's key, which each store makes its own."""
    own = ("built_at", "snapshot_id", "account_key", "accounts")
    return {key: value for key, value in review.items() if key not in own}


def test_the_sample_events_give_the_review_that_the_local_store_gives(stack, files, canary):
    xml, closes = files
    canary("import", xml)
    canary("prices", "import", closes)
    local = canary("edge", "--window", "365d", "--json").json

    stack.drop("inbox/statement.xml", xml.read_bytes())
    assert stack.invoke("ingest", sample_event("ingest"))["outcome"] == "imported"
    stack.invoke("ingest", stack.drop("inbox/closes.csv", closes.read_bytes()))
    event = sample_event("api")
    event["headers"]["authorization"] = f"Bearer {stack.api.token}"
    answer = stack.invoke("api", event)

    assert answer["statusCode"] == 200
    assert local["findings"]
    assert figures(json.loads(answer["body"])) == figures(local)


def test_commands_with_a_stack_use_it_and_leave_the_folder_alone(stack, files, canary, home_folder):
    def run(*arguments):
        outcome = canary("--stack", stack.name, *arguments)
        assert outcome.status == 0, outcome.err
        return outcome

    run("import", files[0])
    run("prices", "import", files[1])
    run("verify")
    review, changes = run("edge", "--json").json, run("changes", "--csv").out
    api = stack.api
    issued = run("token", "--json").json

    assert issued["url"] == stack.outputs["ApiUrl"]
    assert api.get("/api/edge", token=issued["token"]).json == review
    assert len(changes.splitlines()) > 10
    assert not home_folder.exists()


def test_a_stack_that_is_not_there_is_named(stack, canary):
    outcome = canary("--stack", "misspelt", "token")

    assert outcome.status == 1
    assert "misspelt does not exist" in outcome.err


def test_a_new_stack_serves_nothing_until_a_token_is_issued(stack):
    answer = stack.invoke("api", sample_event("api"))

    assert (answer["statusCode"], json.loads(answer["body"])["code"]) == (401, "token_not_issued")


def test_a_warm_review_costs_one_aws_call_and_the_log_holds_no_token(stack, capsys):
    stack.invoke("ingest", stack.drop("inbox/a.xml", statement(buy("03-03", 100, 50))))
    stack.api.get("/api/edge")
    stack.guard.calls.clear()

    assert stack.api.get("/api/edge").status == 200

    assert [action for _, action, _ in stack.guard.calls] == ["dynamodb:Query"]
    log = capsys.readouterr().out
    assert '"path":"/api/edge"' in log
    assert stack.api.token not in log


def test_every_route_answers_under_the_apis_role_and_a_dated_token_opens_only_the_tools(
    stack, canary
):
    market = sample_market(first=date(2025, 1, 2), last=date(2025, 3, 31))
    uploads = {"a.xml": ACCOUNT.statement(), "hedging/a.csv": market.prices, "b.csv": market.news}
    for name, body in uploads.items():
        assert stack.invoke("ingest", stack.drop(f"inbox/{name}", body))["outcome"] == "imported"
    dated = canary("--stack", stack.name, "hedging", "token", "--as-of", "2025-01-06").out.strip()

    document = stack.api.get("/openapi.json", token=None).json
    validate(document)
    paths = document["paths"]
    assert {"/api/edge", "/api/hedging/runs/{id}", "/api/hedging/backtests"} < paths.keys()
    for path in (path for path in paths if path.startswith(("/api/", "/mcp/"))):
        opened = path.startswith(("/api/hedging/tools/", "/mcp/hedging"))
        for method in paths[path]:
            target = re.sub(r"\{\w+\}", "x", path)
            owner, agent, nobody = (
                stack.api.request(method.upper(), target, token=token).status
                for token in (stack.api.token, dated, None)
            )
            assert owner in (200, 400, 404), path
            assert (agent, nobody) == (owner if opened else 403, 401), path
    with serving(stack.api.handler) as url, mcp_over_http(f"{url}/mcp/hedging", token=dated) as mcp:
        days = mcp.call("get_common_trading_dates", date_start="2025-01-01", date_end="2025-03-31")
    assert days.structured_content == {"result": ["2025-01-02", "2025-01-03", "2025-01-06"]}


def test_a_refused_upload_is_not_retried_and_shows_in_the_setup_status(stack):
    answer = stack.invoke("ingest", stack.drop("inbox/cut.xml", b"<FlexQueryResponse><Flex"))

    assert answer["outcome"] == "refused"
    assert "inbox/cut.xml" in answer["message"]
    assert "inbox/cut.xml" in stack.api.get("/api/reporting").body.decode()


def test_a_store_that_does_not_answer_fails_the_call_so_that_lambda_retries(stack):
    event = stack.drop("inbox/a.xml", statement(buy("03-03", 100, 50)))
    boto3.client("dynamodb").delete_table(TableName=stack.outputs["TableName"])

    with pytest.raises(StoreUnavailable):
        stack.invoke("ingest", event)


@pytest.mark.parametrize("sent", ["inbox/Jan+%2B+Feb.xml", "inbox/Jan + Feb.xml"])
def test_a_key_is_found_whether_or_not_the_event_encodes_it(stack, sent):
    event = stack.drop("inbox/Jan + Feb.xml", statement(buy("03-03", 100, 50)))
    event["detail"]["object"]["key"] = sent

    assert stack.invoke("ingest", event)["outcome"] == "imported"


def test_each_of_two_uploads_under_one_name_is_read(stack):
    first = stack.drop("inbox/a.xml", statement(buy("03-03", 100, 50)))
    second = stack.drop("inbox/a.xml", b"<html>")

    outcomes = [stack.invoke("ingest", event)["outcome"] for event in (first, second)]

    assert outcomes == ["imported", "refused"]


def test_an_upload_that_is_gone_or_too_large_is_refused(stack, monkeypatch):
    assert "was deleted" in stack.invoke("ingest", sample_event("ingest"))["message"]

    monkeypatch.setattr(inbox, "MAX_FILE_BYTES", 2**20)
    answer = stack.invoke("ingest", stack.drop("inbox/a.xml", bytes(2**20 + 1)))

    assert answer["message"] == "inbox/a.xml is larger than the limit of 1 MiB."
