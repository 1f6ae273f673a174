"""The check, reported in words that are safe to paste into a bug report.

Once the stack is found, one part failing stops no other.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from canary.app.check.parts import PARTS, Deployed, Status, Verdict
from canary.app.wiring.home import aws_client, aws_region, describe_stack, outputs_of, stack_home
from canary.common.errors import CanaryError
from canary.common.record import Record
from canary.common.store.aws import aws_errors
from canary.common.version import VERSION

_OUTPUTS = (
    "ApiUrl",
    "BucketName",
    "TableName",
    "RefreshStateMachineArn",
    "BacktestStateMachineArn",
    "FailureQueueUrl",
    "AlarmTopicArn",
)
_PRIVATE = {
    r"arn:aws[\w-]*:[^\s\"',)]+": "[ARN]",
    r"[\w.+-]+@[\w-]+(\.[\w-]+)+": "[e-mail]",
    r"\bA[KS]IA\w{12,}": "[key]",
    r"(?<![A-Za-z])D?[UFI]\d{6,}": "[account]",
    r"\d{12,}": "[number]",
    r"\w+\.execute-api\.[\w.-]+": "[API]",
}
_SKIPPED: Verdict = ("skipped", "Not tried.")
_ONLY_INFORMS = ("concurrency",)
"""Being unable to ask about these does not mean that anything is broken."""


class Finding(Record):
    part: str
    status: Status
    message: str


class CheckReport(Record):
    ok: bool
    """No part failed."""
    stack: str
    region: str | None
    version: str
    findings: list[Finding]


def check_stack(stack: str, region: str | None, watch: Callable[[Finding], object]) -> CheckReport:
    with suppress(CanaryError), aws_errors():  # the first part reports a bad profile
        region = aws_region(region)
    described: dict[str, Any] = {}
    findings: list[Finding] = []

    def report(part: str, status: Status, message: str) -> None:
        message = redacted(message, outputs_of(described))
        findings.append(Finding(part=part, status=status, message=message))
        watch(findings[-1])

    def find() -> Verdict:
        described.update(describe_stack(stack, region))
        return _deployment(described, region)

    report("credentials", *_verdict_of(partial(_credentials, region)))
    report("outputs", *_verdict_of(find) if findings[0].status == "ok" else _SKIPPED)
    deployed = None
    if {"BucketName", "TableName"} <= outputs_of(described).keys():
        values = {e["ParameterKey"]: e["ParameterValue"] for e in described.get("Parameters", [])}
        deployed = Deployed(stack_home(stack, region), values)
    for part, check in PARTS.items():
        on_error: Status = "warning" if part in _ONLY_INFORMS else "failed"
        report(part, *_verdict_of(partial(check, deployed), on_error) if deployed else _SKIPPED)
    return CheckReport(
        ok=all(each.status != "failed" for each in findings),
        stack=redacted(stack, {}),
        region=region,
        version=VERSION,
        findings=findings,
    )


def redacted(text: str, outputs: Mapping[str, str]) -> str:
    """AWS's own messages quote the account, the user and the stack's addresses."""
    for name, value in outputs.items():
        text = text.replace(value, f"[{name}]")
    for pattern, instead in _PRIVATE.items():
        text = re.sub(pattern, instead, text)
    return text


def _verdict_of(check: Callable[[], Verdict], on_error: Status = "failed") -> Verdict:
    try:
        with aws_errors():
            return check()
    except CanaryError as error:
        return on_error, error.message
    except Exception as error:  # the other parts are still worth reporting
        return on_error, f"It could not be tried ({type(error).__name__}: {error})."


def _credentials(region: str | None) -> Verdict:
    aws_client("sts", region).get_caller_identity()
    return "ok", f"AWS accepts them, and the region is {region}."


def _deployment(stack: Mapping[str, Any], region: str | None) -> Verdict:
    status, outputs = stack["StackStatus"], outputs_of(stack)
    lacking = ", ".join(name for name in _OUTPUTS if name not in outputs)
    if "ROLLBACK" in status or "FAILED" in status:
        return "failed" if lacking else "warning", _why_it_failed(stack, region)
    if status.endswith("IN_PROGRESS"):
        return "failed" if lacking else "warning", f"The stack is {status}. Wait for it to end."
    if lacking:
        return "failed", f"The stack lacks {lacking}. Run `sam build && sam deploy` again."
    return "ok", f"The stack is {status}, with every output."


def _why_it_failed(stack: Mapping[str, Any], region: str | None) -> str:
    events = aws_client("cloudformation", region).describe_stack_events(StackName=stack["StackId"])
    reasons = [
        f"{event['LogicalResourceId']}: {reason}"
        for event in events["StackEvents"]  # newest first
        if event["ResourceStatus"].endswith("FAILED")
        and "cancelled" not in (reason := event.get("ResourceStatusReason", ""))
    ]
    sentences = [f"The last deployment failed ({stack['StackStatus']}).", *reasons[:1]]
    if stack["StackStatus"] == "ROLLBACK_COMPLETE":
        sentences.append("Run `sam delete` before deploying again.")
    if reasons and "MemorySize" in reasons[0]:
        sentences.append("Deploy with MaxMemoryMB at the limit that AWS names.")
    return " ".join(sentences)
