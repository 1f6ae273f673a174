"""Reading backtests, for the routes and the command alike."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from math import ceil

from canary.common.calendars.nyse import sessions_between
from canary.common.errors import BadInput, NotFound
from canary.common.store.base import Data, Store
from canary.common.store.documents import get_document
from canary.hedging.model.backtests.backtest import (
    BacktestEntry,
    BacktestList,
    BacktestReport,
    BacktestStatus,
    Cause,
    StrategyReport,
    WindowDetail,
    WindowPage,
    WindowRow,
    WindowStatus,
)
from canary.hedging.model.backtests.experiments import ModelUsage, Sweep
from canary.hedging.model.backtests.windows import overlap
from canary.hedging.model.runs.report import Costs, Curves, DayReport, SelectionReport
from canary.hedging.model.runs.run import Run
from canary.hedging.scoring.performance import thinned
from canary.hedging.scoring.report import one_day, report_run
from canary.hedging.store.backtests import ROWS_A_PAGE, Backtest, Backtests, Slot, WindowState

_NO_SUMMARY: Data = {"results": [], "curves": {}, "warnings": [], "pages": [], "repeats": []}
_CAUSES = 10
_LASTING = ("not_loaded", "suspected_split", "too_little_history")
"""Failures that follow from the data, which a resume keeps."""


class BacktestReader:
    def __init__(
        self, store: Store, clock: Callable[[], datetime] | None = None, stack: str | None = None
    ) -> None:
        """Without a clock it cannot tell that a backtest has stopped. Commands name the `stack`."""
        self._store = store
        self._backtests = Backtests(store)
        self._clock = clock
        self._stack = stack

    def listing(self, offset: int = 0, limit: int | None = None) -> BacktestList:
        found = self._backtests.newest_first()
        stop = len(found) if limit is None else offset + limit
        return BacktestList(
            backtests=[self._entry(backtest) for backtest in found[offset:stop]],
            total=len(found),
            next_offset=stop if stop < len(found) else None,
        )

    def report(
        self, backtest_id: str, *, limit: int | None = None, points: int | None = None
    ) -> BacktestReport:
        """`limit` bounds the rows of windows, and `points` each strategy's curves."""
        backtest, _ = self._backtests.get(backtest_id)
        entry, asked = self._entry(backtest), backtest.request
        choices = [choice.model_copy(update={"command": None}) for choice in asked.strategies]
        # A page asks every few seconds while it runs, and each of its rows is then a read.
        limit = 0 if limit and entry.progress and not entry.progress.stopped else limit
        summary, usage = self._summary(backtest), self._backtests.usage(backtest_id)
        sweep = Sweep.model_validate(summary["sweep"]) if summary.get("sweep") else None
        if sweep and (forward := sweep.walk_forward) and points:
            forward = forward.model_copy(update={"curves": thinned(forward.curves, points)})
            sweep = sweep.model_copy(update={"walk_forward": forward})
        ended = backtest.status is BacktestStatus.INCOMPLETE
        rows = self._page(backtest, summary, None, 0, None).rows if ended else []
        return BacktestReport(
            **dict(entry),
            request=asked.model_copy(update={"strategies": choices}),
            canary_version=backtest.canary_version,
            pool=backtest.pool,
            market_version=backtest.market_version,
            overlapping=overlap(backtest.windows()),
            results=[self._result(summary, each, points) for each in summary["results"]],
            usage=usage if usage.turns else None,
            warnings=summary["warnings"],
            windows=self._page(backtest, summary, None, 0, limit),
            sweep=sweep,
            repeats=summary["repeats"],
            estimate=backtest.estimate,
            failures=_causes(rows),
            resume_command=self._resume_command(backtest, rows, usage),
        )

    def windows(
        self, backtest_id: str, strategy: str | None, offset: int, limit: int | None
    ) -> WindowPage:
        backtest, _ = self._backtests.get(backtest_id)
        return self._page(backtest, self._summary(backtest), strategy, offset, limit)

    def window(self, backtest_id: str, start: date, strategy: str | None = None) -> WindowDetail:
        backtest, state = self._state(backtest_id, start, strategy)
        return self.detail(state, backtest.request.costs)

    def detail(self, state: WindowState, costs: Costs) -> WindowDetail:
        report = None
        if (run := state.run) and run.selection:
            report = report_run(run, costs=costs, with_luck=state.row.luck is None)
            # The beta and the rank were found on the pinned data, which may be gone by now.
            known = {
                "scores": state.row.scores or report.scores,
                "rank": state.row.rank,
                "luck": state.row.luck or report.luck,
            }
            transcript = self._transcript(run.selection.get("transcript"))
            chosen = SelectionReport(**{**run.selection, "transcript": transcript})
            report = report.model_copy(update=known | {"selection": chosen})
        failed = self._transcript(state.failed_transcript)
        return WindowDetail(window=state.row, run=report, failed_transcript=failed)

    def day(
        self, backtest_id: str, start: date, day: date, strategy: str | None = None
    ) -> DayReport:
        if (run := self._state(backtest_id, start, strategy)[1].run) is None:
            raise NotFound(f"The window from {start} has no record for {day}.", code="unknown_day")
        return self.with_transcript(run, one_day(run, day))

    def with_transcript(self, run: Run, day: DayReport) -> DayReport:
        transcript = self._transcript(run.figures.get(day.date, {}).get("transcript"))
        return DayReport(**dict(day) | {"transcript": transcript})

    def states(self, backtest_id: str) -> Iterator[WindowState]:
        backtest, _ = self._backtests.get(backtest_id)
        return self._backtests.windows(backtest.slots(), self._backtests.marks(backtest_id))

    def curves(self, backtest_id: str) -> Callable[[str], Curves | None]:
        """Reads a strategy's full curves, by its label."""
        summary = self._summary(self._backtests.get(backtest_id)[0])
        stored = {result["label"]: result for result in summary["results"]}
        return lambda label: self._result(summary, stored[label], None).curves

    def _entry(self, backtest: Backtest) -> BacktestEntry:
        if backtest.status is not BacktestStatus.RUNNING:
            return backtest.entry()
        progress = self._backtests.progress(backtest, self._clock() if self._clock else None)
        return backtest.entry().model_copy(update={"progress": progress})

    def _result(self, summary: Data, stored: Data, points: int | None) -> StrategyReport:
        if points is None and (full := summary["curves"].get(stored["label"])):
            stored = stored | {"curves": get_document(self._store, full)}
        result = StrategyReport.model_validate(stored)
        if result.curves and points:
            return result.model_copy(update={"curves": thinned(result.curves, points)})
        return result

    def _resume_command(
        self, backtest: Backtest, rows: Sequence[WindowRow], usage: ModelUsage
    ) -> str | None:
        left = [row for row in rows if row.status is not WindowStatus.COMPLETED]
        hopeless = all(row.failure and row.failure.code in _LASTING for row in left)
        if backtest.status is not BacktestStatus.RUNNING and hopeless:
            return None
        words = ["canary backtest --resume", backtest.id]
        # Enough for the rest at the pace so far, with as much again to spare.
        days = sum(len(sessions_between(row.start, row.end)) + 1 for row in rows)
        done = sum(row.days_recorded + (row.left is not None) for row in rows)
        times = max(ceil(2 * days / (done or 1)), 2)
        for flag, (used, limit) in backtest.request.limits(usage).items():
            if used >= limit:
                words += [flag, f"{ceil(times * used * 100) / 100:.15g}"]
        return " ".join(words + (["--stack", self._stack] if self._stack else []))

    def _summary(self, backtest: Backtest) -> Data:
        stored = get_document(self._store, backtest.summary) if backtest.summary else {}
        summary = _NO_SUMMARY | stored
        return summary if backtest.canary_version else _upgraded(backtest, summary)

    def _page(
        self,
        backtest: Backtest,
        summary: Data,
        strategy: str | None,
        offset: int,
        limit: int | None,
    ) -> WindowPage:
        base, total = 0, backtest.window_count * len(backtest.request.strategies)
        if strategy:
            base, total = _place(backtest, strategy) * backtest.window_count, backtest.window_count
        stop = total if limit is None else min(total, offset + limit)
        places = range(base + offset, base + stop)
        if backtest.status is BacktestStatus.RUNNING:
            slots = backtest.slots()[places.start : places.stop]
            states = self._backtests.windows(slots, self._backtests.marks(backtest.id))
            rows = [state.row for state in states]
        else:
            pages = {
                number: get_document(self._store, summary["pages"][number])["rows"]
                for number in {place // ROWS_A_PAGE for place in places}
            }
            rows = [WindowRow(**pages[at // ROWS_A_PAGE][at % ROWS_A_PAGE]) for at in places]
        following = stop if stop < total else None
        return WindowPage(rows=rows, total=total, offset=offset, next_offset=following)

    def _state(
        self, backtest_id: str, start: date, strategy: str | None
    ) -> tuple[Backtest, WindowState]:
        backtest, _ = self._backtests.get(backtest_id)
        labels = backtest.entry().strategies
        if strategy is None and len(labels) > 1:
            raise BadInput(f"Name the strategy: {', '.join(labels)}.")
        window = next((each for each in backtest.windows() if each.start == start), None)
        if window is None:
            raise NotFound(f"No window of {backtest_id} starts on {start}.", code="unknown_window")
        slot = Slot(backtest.request.strategies[_place(backtest, strategy or labels[0])], window)
        return backtest, self._backtests.window(slot, self._backtests.mark(backtest_id, slot))

    def _transcript(self, key: str | None) -> list[Data] | None:
        return self._backtests.transcript(key) if key else None


def _upgraded(backtest: Backtest, summary: Data) -> Data:
    """Before format 3, a strategy was scored on whichever of its windows had finished."""
    fewest = min(len(sessions_between(w.start, w.end)) for w in backtest.windows()) - 1
    figures = ("beat_held", "rank_percentile", "across", "overall", "curves", "luck", "split")
    for result in summary["results"]:
        if result["failed"] or result["unfinished"]:
            result |= dict.fromkeys(figures)
            summary["curves"].pop(result["label"], None)
            summary |= {"sweep": None} if result.get("setting") else {}
            summary["repeats"] = [r for r in summary["repeats"] if result["label"] not in r["runs"]]
        for view in (result["across"] or {}).values():
            view.setdefault("fewest_returns", fewest)
    return summary


def _place(backtest: Backtest, strategy: str) -> int:
    """A strategy is named by its label, or by its decider's name if no other has that."""
    labels = backtest.entry().strategies
    names = [choice.name for choice in backtest.request.strategies]
    if strategy not in labels and names.count(strategy) == 1:
        return names.index(strategy)
    if strategy not in labels:
        raise NotFound(
            f"{backtest.id} has no strategy {strategy[:60]!r}, only {', '.join(labels)}.",
            code="unknown_strategy",
        )
    return labels.index(strategy)


def _causes(rows: Sequence[WindowRow]) -> list[Cause]:
    """The commonest first."""
    failed: dict[tuple[str, str], list[WindowRow]] = {}
    for row in rows:
        if row.failure:
            failed.setdefault((row.failure.code, row.failure.message), []).append(row)
    commonest = sorted(failed.items(), key=lambda each: -len(each[1]))[:_CAUSES]
    return [
        Cause(
            code=code,
            message=message,
            windows=len(same),
            strategy=same[0].strategy,
            start=same[0].start,
        )
        for (code, message), same in commonest
    ]
