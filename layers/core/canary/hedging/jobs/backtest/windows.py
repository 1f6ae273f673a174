"""Running windows. Each goes on from its last stored day, so nothing recorded is decided twice."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from canary.common.calendars.nyse import DAY, sessions_between
from canary.common.errors import BadInput, CanaryError
from canary.common.store.base import Item, retry_on_conflict
from canary.hedging.deciders.agent.base import Agent
from canary.hedging.deciders.agent.decider import AgentDecider
from canary.hedging.deciders.agent.outside import CommandDecider
from canary.hedging.deciders.base import Decider, DecisionFailed
from canary.hedging.deciders.driver import OutOfTime, advance, open_run, priced_on
from canary.hedging.jobs.backtest.budget import Budget, Metered
from canary.hedging.jobs.backtest.services import AGENT_FILES, Services
from canary.hedging.model.backtests.backtest import Failure, WindowStatus
from canary.hedging.model.backtests.windows import one_after_another
from canary.hedging.model.runs.days import weekdays
from canary.hedging.model.runs.result_file import run_id
from canary.hedging.model.runs.run import Pair, Run, Status, Strategy
from canary.hedging.store.backtests import Backtest, Slot, WindowState


def is_due(mark: Item | None, attempt: str) -> bool:
    """A failed window is tried again by the next attempt, never by the one that it failed in."""
    if mark is None or mark.data["status"] == WindowStatus.UNFINISHED:
        return True
    return bool(mark.data["status"] == WindowStatus.FAILED and mark.data["attempt"] != attempt)


class WindowRunner:
    def __init__(self, services: Services, backtest: Backtest, attempt: str) -> None:
        self.stopping = threading.Event()
        """Once set, windows in other threads end before their next call or start."""
        self._services = services
        self._backtests = services.backtests
        self._backtest = backtest
        self._attempt = attempt
        self._view = services.backtests.view(backtest)
        self._budget = Budget(services.backtests, backtest, self.stopping)
        self._pair = Pair(*backtest.request.pair) if backtest.request.pair else None
        self._opened: dict[tuple[date, str, str], Run] = {}
        self._apart = set(one_after_another(backtest.request.windows()))

    def run(self, slot: Slot, out_of_time: Callable[[], bool] = lambda: False) -> bool:
        """False if time ran out first. Every call stores at least one more stretch of days."""
        try:
            retry_on_conflict(lambda: self._run(slot, out_of_time))
        except OutOfTime:
            return False
        return True

    def give_up(self, slot: Slot, cause: str) -> None:
        """Record a failure that the window itself could not, such as a crash."""

        def attempt() -> None:
            if state := self._due(slot):
                self._fail(slot, state, CanaryError(cause, code="crashed"), None)

        retry_on_conflict(attempt)

    def _due(self, slot: Slot) -> WindowState | None:
        mark = self._backtests.mark(self._backtest.id, slot)
        if mark is None:
            self._backtests.get(self._backtest.id)  # Stops here if it was deleted meanwhile.
        due = is_due(mark, self._attempt)
        return self._backtests.window(self._backtest, slot, mark) if due else None

    def _run(self, slot: Slot, out_of_time: Callable[[], bool]) -> None:
        if (due := self._due(slot)) is None:
            return
        state, first = due, None

        def save(run: Run) -> Run:
            nonlocal state
            state = self._save(slot, _reached(slot, state, run))
            return state.run or run

        try:
            first = self._first_day(slot)
            with self._decider(slot) as decider:
                if (run := state.run) is None:
                    run = self._open(slot, decider, first)
                    state = replace(state, run=run)
                    run = save(run) if isinstance(decider, Agent) else run  # It is paid for.
                days = weekdays(run.end + DAY if run.end else first, slot.window.end)
                run = advance(self._view, decider, run, days, save, out_of_time)
        except (BadInput, DecisionFailed) as error:
            self._fail(slot, state, error, first)
        else:
            self._complete(slot, state, run)

    def _decider(self, slot: Slot) -> AbstractContextManager[Decider]:
        services, choice = self._services, slot.strategy
        decider = services.decider(choice)
        if isinstance(decider, CommandDecider) and services.outside and choice.command:
            kept = AGENT_FILES / self._backtest.id / run_id(slot.label) / str(slot.window.start)
            return services.outside(decider, choice.command, slot.label, kept, self.stopping)
        if isinstance(decider, AgentDecider):
            # The cost of only some models would pass for that of all.
            priced = self._backtest.estimate and self._backtest.estimate.cost is not None
            cost = partial(services.cost, decider) if priced else lambda _: None
            metered = Metered(decider.client, self._budget, cost)
            decider = decider.speaking_to(decider.model, metered)
        return nullcontext(decider)

    def _open(self, slot: Slot, decider: Decider, day: date) -> Run:
        name, parameters = slot.strategy.name, decider.parameters
        select = partial(open_run, self._view, decider, day, name=name, pair=self._pair)
        if decider.trading_parameters is None:
            return select(model=slot.label)
        selecting = {k: v for k, v in parameters.items() if k not in decider.trading_parameters}
        if (key := (day, name, repr(selecting))) not in self._opened:
            self._opened[key] = select(model=slot.label)
        return replace(self._opened[key], model=slot.label, strategy=Strategy(name, parameters))

    def _first_day(self, slot: Slot) -> date:
        view = self._view.among(self._pair) if self._pair else self._view
        for day in sessions_between(slot.window.start, slot.window.end):
            if len(priced_on(view, day)) > 1:
                return day
        raise BadInput("No day of this window has prices for two symbols.", code="not_loaded")

    def _complete(self, slot: Slot, state: WindowState, run: Run) -> None:
        skipped = len(list(weekdays(run.records[0].date, slot.window.end))) - len(run.records)
        run = replace(run, status=Status.PARTIAL if skipped else Status.COMPLETED)
        state = _reached(slot, state, run, days_skipped=skipped)
        state = state.scored(self._backtest.request.costs, self._view)
        self._save(slot, state if slot.window in self._apart else replace(state, draws=None))

    def _fail(self, slot: Slot, state: WindowState, error: CanaryError, day: date | None) -> None:
        transcript, figures = None, {}
        if isinstance(error, DecisionFailed):
            day, figures = error.day or day, dict(error.figures)
            if error.transcript:
                transcript = self._backtests.put_transcript(self._backtest.id, error.transcript)
        failure = Failure(date=day, code=error.code, message=error.message[:1000], figures=figures)
        state = _reached(slot, state, state.run, status=WindowStatus.FAILED, failure=failure)
        self._save(slot, replace(state, failed_transcript=transcript))

    def _save(self, slot: Slot, state: WindowState) -> WindowState:
        return self._backtests.save_window(self._backtest.id, slot, state, self._attempt)


def _reached(slot: Slot, state: WindowState, run: Run | None, **known: Any) -> WindowState:
    if run and run.selection:
        known |= run.pair._asdict()
        known |= {"passed": run.selection["passed"], "days_recorded": len(run.records)}
    return WindowState(row=slot.row(**known), run=run, version=state.version)
