"""One call from the state machine: its state comes in, and its next state goes out.

In: `{"options": ...}` at first, then `{"run": ...}`; either with `crash` when the call before
this one raised or died. Out: `next` is `step`, `wait`, `succeed` or `fail`.
"""

from contextlib import suppress
from importlib import import_module
from typing import Any, Literal

from canary.app.refresh import health, job
from canary.app.refresh.run import PROBE, Options, Run
from canary.app.refresh.services import Services
from canary.app.wiring.prices import price_sources
from canary.common.checking import checked
from canary.common.crash import cause_of
from canary.common.errors import BadInput, CanaryError
from canary.common.record import Record
from canary.common.store.identity import check_index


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
    if event.get("options") == PROBE:
        cause = crash or _fault(services)
        return State(next="fail" if cause else "succeed", cause=cause or "", probe=True)
    if "run" in event:
        run = Run.model_validate(event["run"])
        if crash:
            return _after(job.after_crash(services, run, event["crash"]))
        return _after(job.advance(services, run))
    if crash:
        problem = job.problem_at("Start", "step_crashed")
        with suppress(CanaryError):  # the store may be the very thing that failed
            health.note(services.store, attempted_at=services.clock(), partial_failure=problem)
        return State(next="fail", cause=crash)
    try:
        options = _options(event.get("options", {}))
    except BadInput as error:
        return State(next="fail", cause=error.message)
    return _after(job.begin(services, options))


def _fault(services: Services) -> str | None:
    """Why the function could not do a night's work. It writes nothing and calls no service."""
    for library in ("lxml.etree", "pyarrow.compute", "pyarrow.parquet"):
        import_module(library)
    try:
        check_index(services.store)
        services.store.get("snapshots/absent")
        services.flex()
        price_sources(services.home)
    except CanaryError as error:
        return error.message
    return None


def _options(values: Any) -> Options:
    if isinstance(values, dict):  # the console fills in a comment
        values = {name: value for name, value in values.items() if name != "Comment"}
    return checked(Options, values, "The input")


def _after(run: Run) -> State:
    if run.steps:
        return State(next="wait" if run.wait_seconds else "step", run=run)
    cause = " ".join(f"{result.label}: {result.message}" for result in run.failures)
    return State(next="fail" if cause else "succeed", run=run, cause=cause)
