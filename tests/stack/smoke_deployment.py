"""The template, deployed to ministack with its layers, and used as its owner would. `make stack`.

Nothing here calls a handler: uploads, executions and requests reach the functions through the
stack's own rule, state machines and API. The tests share one stack, and each brings its own data.
"""

import json
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import boto3
import pytest

from canary.common.net.http import Http
from canary.sample.market import sample_market
from tests.generators.account import SampleAccount
from tests.support import ministack, offline, vendors
from tests.support.api import mcp_over_http
from tests.support.aws import Mailbox
from tests.support.flex_service import QUERY, TOKEN, error
from tests.support.ministack import wait_for
from tests.support.nights import sample_services
from tests.support.template import build_layers, translated

NAME = "trading"
TODAY = date.today()
UPLOADED = SampleAccount(first=date(2025, 1, 1), last=date(2025, 3, 31), number="U0001111")
DOWNLOADED = SampleAccount(first=TODAY - timedelta(days=370), last=TODAY, number="U0002222")


def canary(*words, stack=NAME):
    command = [sys.executable, "-m", "canary", *(["--stack", stack] if stack else []), *words]
    ended = subprocess.run([*map(str, command), "--json"], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return json.loads(ended.stdout)


class Owner:
    def __init__(self):
        (described,) = boto3.client("cloudformation").describe_stacks(StackName=NAME)["Stacks"]
        self.outputs = {each["OutputKey"]: each["OutputValue"] for each in described["Outputs"]}
        self.token = canary("token")["token"]

    def upload(self, name, body):
        boto3.client("s3").put_object(
            Bucket=self.outputs["BucketName"], Key=f"inbox/{name}", Body=body
        )

    def get(self, path, **query):
        headers = {"Authorization": f"Bearer {self.token}"}
        return Http().get(self.outputs["ApiUrl"] + path, params=query, headers=headers).json()


@pytest.fixture(scope="module")
def outside():
    """The broker and the price vendor."""
    with sample_services(DOWNLOADED, lambda: datetime.now(UTC), paced=False) as services:
        yield services


@pytest.fixture(scope="module")
def owner(tmp_path_factory, outside, refused_hosts):
    layers = build_layers(tmp_path_factory.mktemp("layers"))
    with pytest.MonkeyPatch.context() as patch, offline.dead_end_proxy(patch, refused_hosts):
        for name, service in zip(("CANARY_FLEX_URL", "CANARY_EODHD_URL"), outside, strict=True):
            patch.setenv(name, service.url)
        with ministack.running(tmp_path_factory.mktemp("ministack"), patch) as endpoint:
            ministack.deploy(NAME, endpoint, layers, DigestEmail="owner@example.com")
            yield Owner()


def test_every_resource_is_created_but_the_alarm_with_metric_math(owner):
    listed = boto3.client("cloudformation").describe_stack_resources(StackName=NAME)
    created = {
        each["LogicalResourceId"]
        for each in listed["StackResources"]
        if each["ResourceStatus"] == "CREATE_COMPLETE"
    }
    wanted = {name for name, each in translated()["Resources"].items() if "Condition" not in each}

    assert wanted - created == {"RefreshStoppedAlarm"}


def test_an_upload_becomes_the_review_that_a_laptop_builds(owner, tmp_path):
    (tmp_path / "statement.xml").write_bytes(statement := UPLOADED.statement())
    canary("import", tmp_path / "statement.xml", stack=None)

    owner.upload("first quarter.xml", statement)

    review = wait_for(
        lambda: (found := owner.get("/api/edge", account="U****111")).get("fingerprint") and found
    )
    assert review["fingerprint"] == canary("edge", stack=None)["fingerprint"]
    assert owner.get("/api/edge/changes", account="U****111")["changes"]
    assert canary("verify", "--account", "U****111")["identical"]


def test_the_refresh_downloads_statements_and_closes_with_the_stored_keys(
    owner, outside, monkeypatch
):
    ibkr, _ = outside
    with monkeypatch.context() as patch:
        patch.setenv("CANARY_FLEX_TOKEN", TOKEN)
        patch.setenv("CANARY_PRICES_EODHD_TOKEN", vendors.TOKEN)
        patch.setenv("CANARY_PRICE_SOURCE", "eodhd")
        canary("setup", "--query-id", QUERY, "--no-check")
    ibkr.on_collect = [error(1019)]  # not ready yet, so the state machine waits
    topics = [each["TopicArn"] for each in boto3.client("sns").list_topics()["Topics"]]
    mail = Mailbox(next(arn for arn in topics if "Digest" in arn))

    canary("refresh")
    canary("refresh")

    [(subject, text)] = mail.read()
    assert subject.startswith("Canary: the week to")
    assert "U****222" in text

    review = canary("edge", "--account", "U****222")
    assert review["as_of"] > str(TODAY - timedelta(days=7))
    assert {series["source"] for series in canary("prices", "list")["series"]} == {"eodhd"}
    assert owner.get("/api/edge", account="U****222")["fingerprint"] == review["fingerprint"]


def test_a_backtest_gives_the_results_that_a_laptop_does(owner, tmp_path):
    prices = sample_market(first=date(2024, 1, 2), last=date(2025, 6, 30)).prices
    (tmp_path / "prices.csv").write_bytes(prices)
    canary("hedging", "load", tmp_path / "prices.csv", stack=None)
    owner.upload("hedging/prices.csv", prices)
    wait_for(lambda: canary("hedging", "pool")["version"])
    asked = ["--start", "2025-01-02", "--end", "2025-06-30", "--window-days", 60, "--id", "smoke"]

    report = canary("backtest", *asked)

    assert len(report["windows"]["rows"]) == 3
    assert report["results"] == canary("backtest", *asked, stack=None)["results"]
    assert owner.get("/api/hedging/backtests/smoke")["results"] == report["results"]
    days = {"symbol": "AAPL", "date_start": "2025-04-01", "date_end": "2025-04-04"}
    with mcp_over_http(f"{owner.outputs['ApiUrl']}/mcp/hedging", token=owner.token) as client:
        assert len(client.call("get_prices", **days).structured_content["result"]) == 4


def test_the_check_passes(owner):
    findings = canary("check")["findings"]

    assert {each["part"]: each["status"] for each in findings if each["status"] != "ok"} == {
        "alarms": "warning"  # it has no e-mail address
    }
