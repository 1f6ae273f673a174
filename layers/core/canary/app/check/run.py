"""The order of the check. Once the stack is found, one part failing stops no other."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from canary.app.check.parts import PARTS, Deployed, Verdict
from canary.app.check.report import CheckReport, Finding, redacted
from canary.app.wiring.home import aws_client, aws_region, describe_stack, outputs_of, stack_home
from canary.common.errors import CanaryError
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
_SKIPPED: Verdict = ("skipped", "Not tried.")
_ONLY_INFORMS = ("concurrency",)
"""Being unable to ask about these does not mean that anything is broken."""


def check_stack(stack: str, region: str | None, watch: Callable[[Finding], object]) -> CheckReport:
    with suppress(CanaryError), aws_errors():  # the first part reports a bad profile
        region = aws_region(region)
    outputs: dict[str, str] = {}
    findings = []
    for part, (status, message) in _verdicts(stack, region, outputs):
        findings.append(Finding(part=part, status=status, message=redacted(message, outputs)))
        watch(findings[-1])
    return CheckReport(
        ok=all(each.status != "failed" for each in findings),
        stack=redacted(stack, {}),
        region=region,
        version=VERSION,
        findings=findings,
    )


def _verdicts(
    stack: str, region: str | None, outputs: dict[str, str]
) -> Iterator[tuple[str, Verdict]]:
    """Fills `outputs` as soon as they are known."""
    found: dict[str, Any] = {}

    def find() -> Verdict:
        found.update(describe_stack(stack, region))
        outputs.update(outputs_of(found))
        return _deployment(found, region)

    signed_in = _verdict_of(partial(_credentials, region))
    yield "credentials", signed_in
    yield "outputs", _verdict_of(find) if signed_in[0] == "ok" else _SKIPPED
    if not {"BucketName", "TableName"} <= outputs.keys():
        yield from ((part, _SKIPPED) for part in PARTS)
        return
    parameters = {
        each["ParameterKey"]: each["ParameterValue"] for each in found.get("Parameters", [])
    }
    deployed = Deployed(stack_home(stack, region), parameters)
    for part, check in PARTS.items():
        status, message = _verdict_of(partial(check, deployed))
        if status == "failed" and part in _ONLY_INFORMS:
            status = "warning"
        yield part, (status, message)


def _verdict_of(check: Callable[[], Verdict]) -> Verdict:
    try:
        with aws_errors():
            return check()
    except CanaryError as error:
        return "failed", error.message
    except Exception as error:  # the other parts are still worth reporting
        return "failed", f"It could not be tried ({type(error).__name__}: {error})."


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
