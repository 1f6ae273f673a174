"""One call from the state machine: its state comes in, and its next state goes out.

In: `{"options": ...}` at first, then `{"run": ...}`; either with `crash` when the call before
this one raised or died. Out: `next` is `step`, `wait`, `succeed` or `fail`.
"""

from contextlib import suppress
from typing import Any, Literal

from canary.app.refresh import health, job, probe
from canary.app.refresh.run import Options, Run
from canary.app.refresh.services import Services
from canary.common.checking import checked
from canary.common.crash import cause_of, ran_out_of_memory
from canary.common.errors import BadInput, CanaryError
from canary.common.record import Record


class State(Record):
    next: Literal["step", "wait", "succeed", "fail"]
    run: Run | None = None
    cause: str = ""
    probe: bool = False
    """It only tried the function out, so it leaves the health and the metrics alone."""

    @property
    def ended(self) -> bool:
        return self.next in ("succeed", "fail")


def next_state(services: Services, event: dict[str, Any]) -> State:
    crash = cause_of(event["crash"]) if "crash" in event else None
    if event.get("options") == probe.INPUT:
        cause = crash or probe.fault(services)
        return State(next="fail" if cause else "succeed", cause=cause or "", probe=True)
    if "run" in event:
        run = Run.model_validate(event["run"])
        if crash and ran_out_of_memory(event["crash"]):
            return _after(job.after_running_out_of_memory(services, run))
        return _after(
            job.after_crash(services, run, crash) if crash else job.advance(services, run)
        )
    if crash:
        problem = job.problem_at("Start", "step_crashed")
        with suppress(CanaryError):  # the store may be the very thing that failed
            health.record_abandoned(services.store, problem, services.clock())
        return State(next="fail", cause=crash)
    try:
        options = _options(event.get("options", {}))
    except BadInput as error:
        return State(next="fail", cause=error.message)
    return _after(job.begin(services, options))


def _options(values: Any) -> Options:
    if isinstance(values, dict):  # the console fills in a comment
        values = {name: value for name, value in values.items() if name != "Comment"}
    return checked(Options, values, "The input")


def _after(run: Run) -> State:
    if run.steps:
        return State(next="wait" if run.wait_seconds else "step", run=run)
    cause = " ".join(f"{result.label}: {result.message}" for result in run.failures)
    return State(next="fail" if cause else "succeed", run=run, cause=cause)
