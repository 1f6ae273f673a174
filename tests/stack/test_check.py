"""`canary --stack NAME check`, and finding a stack in its region."""

import json
from unittest.mock import patch

import boto3
import pytest
from botocore.client import BaseClient
from botocore.exceptions import ClientError

from canary.app.check.run import redacted
from canary.app.refresh.run import PROBE
from canary.app.tokens import issue_owner_token
from canary.common.errors import StoreUnavailable
from canary.common.store.aws import ParameterSecrets
from tests.support.api import serving
from tests.support.flex import buy, statement
from tests.support.iam import ACCOUNT, REGION
from tests.support.stack import deployed

EMAIL = "trader@example.com"
DENIED = f"User: arn:aws:iam::{ACCOUNT}:user/{EMAIL} is not authorized in account {ACCOUNT}"


class Site:
    """The store in moto, and what else the check looks at. `answers` stand in for
    AWS's, by operation, and `pages` for the API's, by the start of the path."""

    def __init__(self):
        self.answers, self.pages = {}, {}

    def serve(self, event, _context=None):
        for start, status in self.pages.items():
            if event["rawPath"].startswith(start):
                return {"statusCode": status, "headers": {}, "body": "{}"}
        return self.stack.invoke("api", event)

    def complete(self, stack):
        self.stack = stack
        machine = stack.outputs["RefreshStateMachineArn"]
        boto3.client("scheduler").create_schedule(
            Name=f"{stack.name}-refresh",
            ScheduleExpression="cron(30 6 * * ? *)",
            FlexibleTimeWindow={"Mode": "OFF"},
            Target={"Arn": machine, "RoleArn": f"arn:aws:iam::{ACCOUNT}:role/schedule"},
        )
        boto3.client("sns").subscribe(
            TopicArn=stack.outputs["AlarmTopicArn"], Protocol="email", Endpoint=EMAIL
        )
        issue_owner_token(stack.secrets)
        stack.invoke("ingest", stack.drop("inbox/a.xml", statement(buy("03-03", 100, 50))))

    def answering(self):
        call = BaseClient._make_api_call

        def answer(client, operation, request):
            given = self.answers.get(operation)
            if given == DENIED:
                raise ClientError({"Error": {"Code": "AccessDenied", "Message": DENIED}}, operation)
            if callable(given):
                return given(call(client, operation, request))
            return call(client, operation, request) if given is None else given

        return patch.object(BaseClient, "_make_api_call", answer)

    def stored(self):
        versions = boto3.client("s3").list_object_versions(Bucket=self.stack.bucket)
        items = boto3.client("dynamodb").scan(TableName=self.stack.outputs["TableName"])["Items"]
        secrets = boto3.client("ssm").describe_parameters()["Parameters"]
        return versions["Versions"], versions.get("DeleteMarkers"), items, secrets


def at_once(count):
    return {"AccountLimit": {"ConcurrentExecutions": count}}


@pytest.fixture(scope="module")
def whole_site():
    site = Site()
    with (
        serving(site.serve) as url,
        deployed("checked", api_url=url, AlarmEmail=EMAIL) as stack,
        site.answering(),
    ):
        site.complete(stack)
        yield site


@pytest.fixture
def site(whole_site):
    whole_site.answers, whole_site.pages = {"GetAccountSettings": at_once(1000)}, {}
    return whole_site


def troubles(canary):
    outcome = canary("--stack", "checked", "check", "--json")
    report = json.loads(outcome.out[outcome.out.index("{\n") :])  # after the functions' logs
    told = json.dumps(report)
    assert not any(private in told for private in (ACCOUNT, EMAIL, "checked-bucket", "arn:"))
    assert outcome.status == (0 if report["ok"] else 1)
    found = {each["part"]: each for each in report["findings"]}
    return {part: each for part, each in found.items() if each["status"] in ("failed", "warning")}


def test_a_sound_stack_passes_and_is_left_as_it_was(site, canary):
    before = site.stored()

    outcome = canary("--stack", "checked", "check")

    rows = [line.split()[:2] for line in outcome.out.splitlines() if line[:1].islower()]
    assert (outcome.status, len(rows), {status for _, status in rows}) == (0, 11, {"ok"})
    assert ("refresh", {"options": PROBE}) in site.stack.invocations
    assert site.stored() == before
    assert "RefreshFailed" not in outcome.out  # a metric would reset the night's alarm


def changed_stack(**changes):
    return lambda reply: {"Stacks": [reply["Stacks"][0] | changes]}


def test_each_broken_part_is_named_and_stops_no_other(site, canary):
    site.pages = {"/api/edge": 200, "/assets/": 500}
    site.answers = {
        "DescribeStacks": changed_stack(
            Parameters=[{"ParameterKey": "MaxMemoryMB", "ParameterValue": "512"}]
        ),
        "GetBucketVersioning": {"Status": "Suspended"},
        "Query": DENIED,
        "GetSchedule": lambda reply: reply | {"State": "DISABLED"},
        "ListSubscriptionsByTopic": {"Subscriptions": [{"SubscriptionArn": "PendingConfirmation"}]},
        "GetAccountSettings": at_once(10),
    }

    found = troubles(canary)

    expected = {
        "bucket": ("failed", "Versioning is off"),
        "table": ("failed", "AWS refused Query"),
        "api": ("failed", "no token got status 200"),
        "page": ("failed", "got status 500"),
        "schedule": ("failed", "disabled"),
        "refresh": ("failed", "AWS refused Query"),
        "alarms": ("failed", "not confirmed"),
        "memory": ("warning", "512 MB"),
        "concurrency": ("warning", "10 invocations"),
    }
    assert found.keys() == expected.keys()
    for part, (status, words) in expected.items():
        assert (found[part]["status"], words in found[part]["message"]) == (status, True), part


def test_functions_that_cannot_read_their_secrets_fail_and_an_unknown_quota_does_not(
    site, canary, monkeypatch
):
    def unreadable(*_):
        raise StoreUnavailable(DENIED)

    monkeypatch.setattr(ParameterSecrets, "get", unreadable)
    site.stack.module("api")._api.cache_clear()
    site.answers = {"GetAccountSettings": DENIED}

    found = {part: each["status"] for part, each in troubles(canary).items()}

    site.stack.module("api")._api.cache_clear()
    assert found == {"api": "failed", "refresh": "failed", "concurrency": "warning"}


def test_an_account_that_can_run_no_function_fails(site, canary):
    site.answers = {"GetAccountSettings": at_once(0)}

    assert troubles(canary)["concurrency"]["status"] == "failed"


def test_refused_credentials_end_the_check(site, canary):
    site.answers = {"GetCallerIdentity": DENIED}

    assert list(troubles(canary)) == ["credentials"]


def test_a_first_deployment_that_asked_for_too_much_memory_is_told_the_way_out(site, canary):
    reason = "'MemorySize' value failed to satisfy constraint: less than or equal to 512"
    event = {"LogicalResourceId": "ApiFunction", "ResourceStatus": "CREATE_FAILED"}
    reasons = ("Resource creation cancelled", reason)
    site.answers = {
        "DescribeStacks": changed_stack(StackStatus="ROLLBACK_COMPLETE", Outputs=[]),
        "DescribeStackEvents": {
            "StackEvents": [event | {"ResourceStatusReason": each} for each in reasons]
        },
    }

    [(part, finding)] = troubles(canary).items()

    assert part == "outputs"
    assert all(words in finding["message"] for words in (reason, "sam delete", "MaxMemoryMB"))


def test_the_flag_wins_over_aws_region_and_that_over_the_default(site, canary, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    assert "not exist in the region eu-west-1" in canary("--stack", "checked", "edge").err
    assert canary("edge", "--stack", "checked", "--region", REGION, "--json").json["as_of"]

    monkeypatch.setenv("AWS_REGION", REGION)
    monkeypatch.setenv("AWS_DEFAULT_REGION", "eu-west-1")
    assert canary("--stack", "checked", "edge", "--json").json["as_of"]


def test_without_a_region_or_a_stack_the_flag_is_named(canary, monkeypatch):
    monkeypatch.delenv("AWS_DEFAULT_REGION")

    assert "--region" in canary("--stack", "checked", "edge").err
    assert "--region" in canary("--stack", "checked", "check").out
    assert canary("check").status == 2


def test_what_identifies_the_owner_is_taken_out():
    text = f"{DENIED}; U1234567 at https://ab1.execute-api.invalid, AKIAABCDEFGHIJKLMNOP"

    assert redacted(text, {}) == (
        "User: [ARN] is not authorized in account [number]; [account] at https://[API], [key]"
    )
