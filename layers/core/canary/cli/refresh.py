"""`canary refresh`: the nightly job, now."""

import time
import uuid
from typing import Annotated

import typer

from canary.app.refresh import job
from canary.app.refresh.run import MAX_WAIT_MINUTES, SEE_THE_CAUSE, Options, Run, Task
from canary.app.refresh.services import Services
from canary.app.wiring.home import Home
from canary.cli.common import JsonFlag, home_of
from canary.cli.output import fail, note, print_json, say, wrapped

TERMINAL_WAIT_MINUTES = 3
_NOTHING_SET_UP = """Nothing is set up to refresh.
  canary setup          connects the nightly download from Interactive Brokers
  canary import FILE    reviews a statement that you have downloaded yourself
CANARY_FLEX_TOKEN and CANARY_FLEX_QUERY_ID work in place of `canary setup`."""


def command(
    context: typer.Context,
    force: Annotated[
        bool,
        typer.Option("--force", help="Download even after today's success or a lasting failure."),
    ] = False,
    year: Annotated[
        bool,
        typer.Option("--year", help="Download the whole year now, as after editing the query."),
    ] = False,
    wait: Annotated[
        int,
        typer.Option(
            min=1, max=MAX_WAIT_MINUTES, metavar="MINUTES", help="How long to wait for a statement."
        ),
    ] = TERMINAL_WAIT_MINUTES,
    as_json: JsonFlag = False,
) -> None:
    """Download new statements and closes, and rebuild the review.

    It also updates the hedging pool's prices and advances live runs. One step failing does not
    stop the others, and makes the exit status 1.
    """
    options = Options(force=force, year=year, wait_minutes=wait)
    run = run_refresh(home_of(context), options, Watcher(as_json=as_json))
    if as_json:
        about = {"configured": run.configured, "started_at": run.started_at, "steps": run.results}
        print_json({"ok": run.configured and not run.failures, **about})
    if not run.configured:
        fail(_NOTHING_SET_UP)
    stop_if_failed(run)


class Watcher:
    """Prints each step's result once, and each new reason for waiting."""

    def __init__(self, *, as_json: bool, hide: Task | None = None) -> None:
        self._print = note if as_json else say
        self._routine = {"clean_up", "health", hide}
        self._shown = 0
        self._waiting = ""

    def __call__(self, run: Run) -> None:
        for result in run.results[self._shown :]:
            routine = result.task in self._routine or not run.configured
            if result.status == "failed" or not routine:
                self._print(wrapped(result.message, f"{result.label:<12}{result.status:<9}"))
        self._shown = len(run.results)
        if run.waiting_for:
            how_long = f" Next try in {run.wait_seconds} s." if run.wait_seconds >= 10 else ""
            waiting = wrapped(run.waiting_for + how_long, f"{run.steps[0].label:<21}")
            if waiting != self._waiting:
                note(waiting)
            self._waiting = waiting


def run_refresh(home: Home, options: Options, watch: Watcher) -> Run:
    if home.stack:
        return _on_the_stack(home, options, watch)
    services = Services(home, time.sleep, progress=lambda line: note(wrapped(line, " " * 21)))
    return job.drive(services, job.begin(services, options), watch)


def stop_if_failed(run: Run, verdict: str | None = None) -> None:
    for advice in dict.fromkeys(step.problem.next_step for step in run.results if step.problem):
        if advice != SEE_THE_CAUSE:
            note(wrapped(advice, "Next: "))
    if run.failures:
        fail(verdict or f"The refresh failed at: {', '.join(step.label for step in run.failures)}.")


def _on_the_stack(home: Home, options: Options, watch: Watcher) -> Run:
    from canary.app.execution import ExecutionFailed, start_execution

    name = f"manual-{home.clock():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:6]}"
    execution = start_execution(home, "RefreshStateMachineArn", name, options.model_dump())
    note(f"Started the execution {name}.")

    def show() -> Run | None:
        state = execution.latest_task_output() or {}
        if run := state.get("run") and Run.model_validate(state["run"]):
            watch(run)
        return run or None

    try:
        run = Run.model_validate(execution.follow(show, tell=note)["run"])
    except ExecutionFailed:
        last = show()
        if last is None or last.steps:
            raise
        return last
    watch(run)
    return run
