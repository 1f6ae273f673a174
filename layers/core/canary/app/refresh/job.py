"""The order of the steps, and the rule that one failing never stops the others."""

import logging
import math
import uuid
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from canary.app.refresh import digest, health, steps
from canary.app.refresh.run import (
    HEDGING_TASKS,
    SEE_THE_CAUSE,
    Options,
    Outcome,
    Progress,
    Run,
    Step,
    StepResult,
    Wait,
    failed,
)
from canary.app.refresh.services import Services
from canary.common.crash import MORE_MEMORY, cause_of, out_of_memory, ran_out_of_memory
from canary.common.errors import CanaryError
from canary.common.health import Problem

log = logging.getLogger("canary.refresh")
log.addHandler(logging.NullHandler())

_WORK: dict[str, Callable[[Services, Run], Outcome | Wait]] = {
    "statement": steps.statement,
    "closes": steps.closes,
    "publish": steps.review,
    "pool": partial(steps.fetch_for_pool, "prices"),
    "filings": partial(steps.fetch_for_pool, "filings"),
    "news": partial(steps.fetch_for_pool, "news"),
    "live_runs": steps.live_runs,
    "clean_up": steps.clean,
    "health": health.record,
    "digest": digest.send,
}


def begin(services: Services, options: Options) -> Run:
    """Plan a run, and note in the health that it has begun."""
    run = new_run(services, options, steps.plan(services))
    health.record_settings(services, attempted_at=run.started_at)
    return run


def new_run(services: Services, options: Options, plan: Sequence[Step]) -> Run:
    now, configured = services.clock(), True
    with suppress(CanaryError):  # a bad setting is a setting, and its step will name it
        flex = services.flex()
        configured = bool(flex.token or flex.queries or services.source_names())
    return Run(
        id=uuid.uuid4().hex,
        started_at=now,
        options=options,
        configured=configured or any(step.task in HEDGING_TASKS for step in plan),
        steps=tuple(plan),
        progress=Progress(since=now),
    )


def advance(services: Services, run: Run) -> Run:
    """Do one piece of work. Call again after `wait_seconds`, for as long as `steps` remain."""
    step = run.steps[0]
    try:
        result = _WORK[step.task](services, run)
    except CanaryError as error:
        result = failed(problem_at(step.label, error.code), error.message)
    except MemoryError:
        result = _out_of_memory(step)
    except Exception as error:
        log.exception("The step %s broke", step.label)
        cause = f"Unexpected {type(error).__name__}: {error}"
        result = failed(problem_at(step.label, "internal_error"), cause)
    if isinstance(result, Outcome):
        return _finish_step(services, run, result)
    counts = Counter(run.progress.counts) + Counter(result.counted)
    waiting = {
        "wait_seconds": math.ceil(result.seconds),
        "waiting_for": result.reason,
        "progress": Progress(since=run.progress.since, counts=counts),
    }
    return run.model_copy(update=waiting)


def after_crash(services: Services, run: Run, crash: Mapping[str, str]) -> Run:
    """Go on without the current step, whose process died."""
    if ran_out_of_memory(crash):
        return _finish_step(services, run, _out_of_memory(run.steps[0]))
    problem = problem_at(run.steps[0].label, "step_crashed")
    return _finish_step(services, run, failed(problem, cause_of(crash)))


def drive(services: Services, run: Run, watch: Callable[[Run], object] = lambda _: None) -> Run:
    """What the state machine does, in this process."""
    while run.steps:
        if run.wait_seconds:
            services.sleep(run.wait_seconds)
        run = advance(services, run)
        watch(run)
    return run


def problem_at(label: str, code: str) -> Problem:
    """The cause itself can name paths, buckets and accounts, so the API is told only its code."""
    message = f"The refresh failed at the step {label}."
    return Problem(code=code, message=message, next_step=SEE_THE_CAUSE)


def _out_of_memory(step: Step) -> Outcome:
    problem = Problem(
        code="out_of_memory",
        message=f"The refresh failed at the step {step.label}. {out_of_memory()}",
        next_step=f"On a stack, {MORE_MEMORY}. Otherwise do the work on a machine with more: "
        "`canary --stack NAME import FILE`, `prices fetch` and `rebuild` run where you type them.",
    )
    return failed(problem, out_of_memory())


def _finish_step(services: Services, run: Run, outcome: Outcome) -> Run:
    step = run.steps[0]
    moved_on = {
        "steps": run.steps[1:],
        "results": (*run.results, StepResult(task=step.task, label=step.label, **dict(outcome))),
        "progress": Progress(since=services.clock()),
        "wait_seconds": 0,
        "waiting_for": "",
    }
    return run.model_copy(update=moved_on)
