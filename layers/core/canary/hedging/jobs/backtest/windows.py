"""Running windows. Each goes on from its last stored day, so nothing recorded is decided twice."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial

from canary.common.calendars.nyse import DAY, sessions_between
from canary.common.errors import BadInput, CanaryError
from canary.common.store.base import Item, retry_on_conflict
from canary.hedging.deciders import Decider, DecisionFailed, open_run, play, stretches, weekdays
from canary.hedging.deciders.driver import priced_on
from canary.hedging.jobs.backtest.services import Services
from canary.hedging.model.backtests.backtest import Failure, WindowStatus
from canary.hedging.model.backtests.windows import one_after_another
from canary.hedging.model.runs.run import Pair, Run, Status, Strategy
from canary.hedging.scoring.luck import draws_of, luck_of
from canary.hedging.scoring.performance import accounts_of, rank_of, scores_of
from canary.hedging.store.backtests import Backtest, Slot, WindowState


def is_due(mark: Item | None, attempt: str) -> bool:
    """A failed window is tried again by the next attempt, never by the one that it failed in."""
    if mark is None or mark.data["status"] == WindowStatus.UNFINISHED:
        return True
    return bool(mark.data["status"] == WindowStatus.FAILED and mark.data["attempt"] != attempt)


class WindowRunner:
    def __init__(self, services: Services, backtest: Backtest, attempt: str) -> None:
        self._services = services
        self._backtests = services.backtests
        self._backtest = backtest
        self._attempt = attempt
        self._view = services.view(backtest)
        self._pair = Pair(*backtest.request.pair) if backtest.request.pair else None
        self._opened: dict[tuple[date, str, str], Run] = {}
        self._apart = set(one_after_another(backtest.windows()))

    def run(self, slot: Slot, out_of_time: Callable[[], bool] = lambda: False) -> bool:
        """False if time ran out first. Every call stores at least one more stretch of days."""
        return retry_on_conflict(lambda: self._run(slot, out_of_time))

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
        return self._backtests.window(slot, mark) if is_due(mark, self._attempt) else None

    def _run(self, slot: Slot, out_of_time: Callable[[], bool]) -> bool:
        state = self._due(slot)
        if state is None:
            return True
        day = None
        try:
            decider = self._services.decider(slot.strategy, self._backtest)
            if (run := state.run) is None:
                day = self._first_day(slot)
                run = self._open(slot, decider, day)
                state = replace(state, run=run, reached=day - DAY)
                if "transcript" in run.figures[day]["selection"]:
                    state = self._save(slot, state, WindowStatus.UNFINISHED)
            assert state.reached
            ahead = stretches(decider, weekdays(state.reached + DAY, slot.window.end))
            for number, days in enumerate(ahead, 1):
                state = self._played(state, decider, days)
                if number < len(ahead):
                    state = self._save(slot, state, WindowStatus.UNFINISHED)
                    if out_of_time():
                        return False
        except (BadInput, DecisionFailed) as error:
            self._fail(slot, state, error, day)
        else:
            self._complete(slot, state)
        return True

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

    def _played(self, state: WindowState, decider: Decider, days: list[date]) -> WindowState:
        assert state.run
        played = play(self._view, decider, state.run, days)
        skipped = state.row.days_skipped + len(played.skipped)
        row = state.row.model_copy(update={"days_skipped": skipped})
        return replace(state, row=row, run=played.onto(state.run), reached=days[-1])

    def _complete(self, slot: Slot, state: WindowState) -> None:
        assert state.run
        run = replace(
            state.run, status=Status.PARTIAL if state.row.days_skipped else Status.COMPLETED
        )
        accounts = accounts_of(run.records, self._backtest.request.costs)
        scores = scores_of(accounts, self._view)
        rank = rank_of(accounts.benchmark.curve, self._view)
        draws = draws_of(run)
        state = replace(state, run=run, draws=draws if slot.window in self._apart else None)
        luck = luck_of([draws])
        self._save(slot, state, WindowStatus.COMPLETED, scores=scores, rank=rank, luck=luck)

    def _fail(self, slot: Slot, state: WindowState, error: CanaryError, day: date | None) -> None:
        transcript = None
        if isinstance(error, DecisionFailed):
            day = error.day or day
            if error.transcript:
                transcript = self._backtests.put_transcript(self._backtest.id, error.transcript)
        failure = Failure(date=day, code=error.code, message=error.message[:1000])
        self._save(slot, state, WindowStatus.FAILED, transcript, failure=failure)

    def _save(
        self,
        slot: Slot,
        state: WindowState,
        status: WindowStatus,
        failed_transcript: str | None = None,
        **known: object,
    ) -> WindowState:
        row = slot.row(status, days_skipped=state.row.days_skipped, **_facts(state.run), **known)
        state = replace(state, row=row, failed_transcript=failed_transcript)
        return self._backtests.save_window(self._backtest.id, slot, state, self._attempt)


def _facts(run: Run | None) -> dict[str, object]:
    if run is None:
        return {}
    passed = run.figures[min(run.figures)]["selection"]["passed"]
    return {**run.pair._asdict(), "passed": passed, "days_recorded": len(run.records)}
