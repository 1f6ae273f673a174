"""`canary hedging run`: one window of an outside agent, kept as a result file."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from threading import Event
from time import monotonic

from canary.common.calendars.nyse import is_weekday
from canary.common.errors import BadInput, CanaryError
from canary.hedging.deciders.base import Decider, DecisionFailed
from canary.hedging.deciders.driver import advance, open_run, priced_on
from canary.hedging.jobs.agent.folder import move_kept
from canary.hedging.jobs.provenance import command_hash
from canary.hedging.jobs.runs import only_model
from canary.hedging.model.backtests.backtest import COMMAND
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.days import Reason, check_day, closing_of, last_session
from canary.hedging.model.runs.run import Run, Status, Strategy
from canary.hedging.store.market.versions import nothing_loaded
from canary.hedging.store.runs_folder import FolderRuns

DEFAULT_MODEL = "agent"
MAX_DAYS = 36_600
_SAVING_SHARE = 0.1
"""Of the time, at most. A save writes every transcript again, so a quick agent gets fewer."""


def days_of(start: date, end: date, *, weekends: bool) -> list[date]:
    if not 0 <= (end - start).days < MAX_DAYS:
        raise BadInput(f"--end must be on or after --start, and within {MAX_DAYS:,} days of it.")
    days = (start + timedelta(offset) for offset in range((end - start).days + 1))
    return [day for day in days if weekends or is_weekday(day)]


def run_agent(
    runs: FolderRuns,
    view: MarketView,
    command: str,
    days: list[date],
    model: str | None,
    outside: Callable[[str, str, Path, Event], AbstractContextManager[Decider]],
    tell: Callable[[str], None],
) -> Run:
    """It resumes after the last record. Without `model`, the agent's file names the run.

    `outside` sets the agent to work, from its command, name, kept files and stop signal.
    """
    strategy = Strategy(COMMAND, {"source_hash": command_hash(command)})
    if not view.loaded():
        raise nothing_loaded()
    if not model and (model := only_model(runs)) and not runs.kept_files(model).exists():
        # Format 3 may hold the files of a run that the agent named under the default name.
        move_kept(runs.kept_files(DEFAULT_MODEL), runs.kept_files(model))

    def save(run: Run) -> Run:
        nonlocal model
        if not run.records:
            return run
        first = run.figures.get(run.records[0].date, {})
        model = model or first.get("recorded_as", run.model)
        run = replace(run, model=model, strategy=strategy)
        return runs.update(run.model, lambda _: run)

    run = runs.find(model) if model else None
    if run and run.records:
        _check_resume(runs, view, run, strategy, days)
        tell(f"Resuming {runs.place(run)} after {run.records[-1].date}.")
        ahead, model = [day for day in days if day > run.records[-1].date], run.model
    else:
        priced = (at for at, day in enumerate(days) if priced_on(view, last_session(day))[1:])
        run, ahead = None, days[next(priced, len(days)) :]
        if not ahead:
            raise BadInput("No pair of the pool has prices on any day from --start to --end.")
    name = model or DEFAULT_MODEL
    try:
        with outside(command, name, runs.kept_files(name), Event()) as agent:
            return _record(view, agent, run, ahead, name, save, tell)
    finally:  # The files are kept under the run's name, which the agent may only now have given.
        move_kept(runs.kept_files(name), kept := runs.kept_files(model or name))
        if kept.exists():
            tell(f"The files that the agent wrote are in {kept}")


def _record(
    view: MarketView,
    agent: Decider,
    run: Run | None,
    ahead: list[date],
    name: str,
    save: Callable[[Run], Run],
    tell: Callable[[str], None],
) -> Run:
    next_save = 0.0
    try:
        run = run or open_run(view, agent, ahead[0], name=COMMAND, model=name)
        for day in ahead:
            if not (check := check_day(view, run.pair, day)).prices:
                tell(f"{day}  skipped: {check.explain(run.pair, day)}")
                continue
            run = advance(view, agent, replace(run, status=Status.IN_PROGRESS), [day])
            if (began := monotonic()) >= next_save:
                run = save(run)
                next_save = began + (monotonic() - began) / _SAVING_SHARE
            tell(f"{day}  {run.pair}  {run.records[-1].action}")
    except BaseException as failure:
        if run:
            save(replace(run, status=Status.PARTIAL))
        if not isinstance(failure, DecisionFailed):
            raise
        raise CanaryError(
            f"The agent did not record {failure.day or ahead[0]}. {failure.message} "
            "Run the same command again to resume.",
            code=failure.code,
        ) from None
    closing = closing_of(view, run, ahead[-1]) if ahead else run.closing
    if ahead and not closing and check_day(view, run.pair, ahead[-1]).reason is Reason.NOT_LOADED:
        tell("The run is partial: load the last days' prices, and run this again.")
        return save(replace(run, status=Status.PARTIAL))
    return save(replace(run, status=Status.COMPLETED, closing=closing))


def _check_resume(
    runs: FolderRuns, view: MarketView, run: Run, strategy: Strategy, days: list[date]
) -> None:
    """An unfinished run that does not say what decided it is taken over."""
    view.pair(*run.pair)
    known = run.strategy is not None and run.strategy.name == COMMAND
    if days and days[-1] < run.records[0].date:
        fault = f"starts on {run.records[0].date}, after --end"
    elif known and run.strategy != strategy:
        fault = "was decided by another command, or by its script before an edit"
    elif not known and run.status is Status.COMPLETED:
        fault = "is completed by an unknown command (if by this one, set its status to partial)"
    else:
        return
    raise BadInput(
        f"{runs.place(run)} {fault}, so this cannot resume it. Delete the file, or choose another "
        "--model or --output-root.",
        code="run_exists",
    )
