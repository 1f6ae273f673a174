"""Each part of a deployed stack, tried with the owner's credentials. Nothing is written."""

import re
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from canary.app.execution import start_execution
from canary.app.refresh.run import PROBE
from canary.app.wiring.home import Home, aws_client
from canary.common.net.http import Http, Reply
from canary.common.store.identity import check_index

Status = Literal["ok", "warning", "failed", "skipped"]
Verdict = tuple[Status, str]

_USUAL_MEMORY_MB = 3008
_ENOUGH_AT_ONCE = 50


@dataclass(frozen=True)
class Deployed:
    home: Home
    parameters: Mapping[str, str]

    def client(self, service: str) -> Any:
        return aws_client(service, self.home.region)

    def get(self, path: str, headers: Mapping[str, str] | None = None) -> Reply:
        return Http(timeout=35).get(self.home.outputs["ApiUrl"] + path, headers=headers)


def bucket(stack: Deployed) -> Verdict:
    s3, name = stack.client("s3"), stack.home.outputs["BucketName"]
    s3.list_objects_v2(Bucket=name, MaxKeys=1)
    if s3.get_bucket_versioning(Bucket=name).get("Status") != "Enabled":
        return "failed", "Versioning is off, so nothing deleted can be brought back. Switch it on."
    return "ok", "It can be listed, and keeps old versions."


def table(stack: Deployed) -> Verdict:
    check_index(stack.home.store)
    return "ok", "The index can be read, and belongs to the bucket."


def api(stack: Deployed) -> Verdict:
    """A wrong token makes the function read its secret, which no token at all does not."""
    for headers in ({}, {"Authorization": "Bearer not-the-token"}):
        reply, sent = stack.get("/api/edge", headers), "a wrong token" if headers else "no token"
        code = body.get("code") if isinstance(body := reply.json(), dict) else None
        if reply.status != 401 or code not in ("unauthorized", "token_not_issued"):
            return "failed", (
                f"A request with {sent} got status {reply.status}, not Canary's refusal (401). "
                "The log group ApiLogs has the cause."
            )
    if code == "token_not_issued":
        name = stack.home.stack
        return "warning", f"It refuses everyone until you run `canary --stack {name} token`."
    return "ok", "It refuses a request with no token, and one with a wrong token."


def page(stack: Deployed) -> Verdict:
    reply = stack.get("/")
    assets = re.findall(r"/assets/[\w.-]+", reply.text)
    if reply.status != 200 or not assets:
        return "failed", f"The address got status {reply.status}, and not Canary's page."
    for path in assets:
        asset = stack.get(path, {"Accept-Encoding": "gzip"})
        if asset.status != 200 or not asset.body:
            return "failed", f"The page's file {path} got status {asset.status}."
    return "ok", "It loads, with its script and its style sheet."


def schedule(stack: Deployed) -> Verdict:
    found = stack.client("scheduler").get_schedule(Name=f"{stack.home.stack}-refresh")
    if found["State"] != "ENABLED":
        return "failed", "It is disabled, so no refresh starts. Enable it in EventBridge Scheduler."
    if found["Target"]["Arn"] != stack.home.outputs["RefreshStateMachineArn"]:
        return "failed", "It starts something other than this stack's refresh."
    zone = found.get("ScheduleExpressionTimezone") or "UTC"
    return "ok", f"It starts the refresh at {found['ScheduleExpression']}, {zone}."


def refresh(stack: Deployed) -> Verdict:
    name = f"check-{uuid.uuid4().hex[:12]}"
    start_execution(stack.home, "RefreshStateMachineArn", name, PROBE).follow()
    return "ok", "An execution ran, in which the function read the store and its settings."


def alarms(stack: Deployed) -> Verdict:
    topic = stack.home.outputs["AlarmTopicArn"]
    held = stack.client("sns").list_subscriptions_by_topic(TopicArn=topic)["Subscriptions"]
    if any(each["SubscriptionArn"].startswith("arn:") for each in held):
        return "ok", "They go to a confirmed subscription."
    if any(each["SubscriptionArn"] == "PendingConfirmation" for each in held):
        return "failed", "The subscription is not confirmed. Follow the link in AWS's e-mail."
    if stack.parameters.get("AlarmEmail"):
        return "failed", (
            "The subscription has lapsed or was cancelled. Subscribe to the stack's topic again "
            "in the SNS console."
        )
    return "warning", "They reach nobody. Deploy with AlarmEmail to be told of failures."


def memory(stack: Deployed) -> Verdict:
    """No call tells an account's cap, but a deployment above it would have failed."""
    most = int(stack.parameters.get("MaxMemoryMB", _USUAL_MEMORY_MB))
    accepted = f"The account accepted functions of {most:,} MB"
    if most < _USUAL_MEMORY_MB:
        return "warning", f"{accepted}, which a large statement can outgrow (MaxMemoryMB)."
    return "ok", f"{accepted}."


def concurrency(stack: Deployed) -> Verdict:
    limits = stack.client("lambda").get_account_settings()["AccountLimit"]
    free = limits.get("UnreservedConcurrentExecutions", limits["ConcurrentExecutions"])
    allowed = f"The account runs {free:,} invocations at once"
    if free >= _ENOUGH_AT_ONCE:
        return "ok", f"{allowed}."
    return "warning" if free else "failed", (
        f"{allowed}, so a backtest or many uploads can crowd out the API. Ask for more in "
        "Service Quotas."
    )


PARTS: dict[str, Callable[[Deployed], Verdict]] = {
    part.__name__: part
    for part in (bucket, table, api, page, schedule, refresh, alarms, memory, concurrency)
}
