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
    ModelUsage,
    StrategyReport,
    WindowDetail,
    WindowPage,
    WindowRow,
    WindowStatus,
)
from canary.hedging.model.backtests.experiments import Sweep
from canary.hedging.model.backtests.windows import overlap
from canary.hedging.model.runs.report import DayReport, SelectionReport
from canary.hedging.scoring.performance import thinned
from canary.hedging.scoring.report import day_reports, report_run
from canary.hedging.store.backtests import ROWS_A_PAGE, Backtest, Backtests, Slot, WindowState

_NO_SUMMARY: Data = {"results": [], "warnings": [], "pages": []}
_CAUSES = 10
_LASTING = ("not_loaded", "too_little_history")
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
        summary, usage = self._summary(backtest), self._backtests.usage(backtest_id)
        sweep = Sweep.model_validate(summary["sweep"]) if summary.get("sweep") else None
        if sweep and (forward := sweep.walk_forward) and points:
            forward = forward.model_copy(update={"curves": thinned(forward.curves, points)})
            sweep = sweep.model_copy(update={"walk_forward": forward})
        ended = backtest.status is BacktestStatus.INCOMPLETE
        rows = self._page(backtest, summary, None, 0, None).rows if ended else []
        return BacktestReport(
            **dict(self._entry(backtest)),
            request=backtest.request,
            pool=backtest.pool,
            market_version=backtest.market_version,
            overlapping=overlap(backtest.windows()),
            results=[self._result(backtest, summary, each, points) for each in summary["results"]],
            usage=usage if usage.turns else None,
            warnings=summary["warnings"],
            windows=self._page(backtest, summary, None, 0, limit),
            sweep=sweep,
            repeats=summary.get("repeats", []),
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
        report = None
        if state.run:
            report = report_run(
                state.run, costs=backtest.request.costs, with_luck=state.row.luck is None
            )
            # The beta and the rank were found on the pinned data, which may be gone by now.
            known = {
                "scores": state.row.scores or report.scores,
                "rank": state.row.rank,
                "luck": state.row.luck or report.luck,
            }
            selection = state.run.figures[min(state.run.figures)]["selection"]
            transcript = self._transcript(selection.get("transcript"))
            chosen = SelectionReport(**{**selection, "transcript": transcript})
            report = report.model_copy(update=known | {"selection": chosen})
        failed = self._transcript(state.failed_transcript)
        return WindowDetail(window=state.row, run=report, failed_transcript=failed)

    def day(
        self, backtest_id: str, start: date, day: date, strategy: str | None = None
    ) -> DayReport:
        run = self._state(backtest_id, start, strategy)[1].run
        for found in day_reports(run) if run else ():
            if run and found.date == day:
                transcript = self._transcript(run.figures.get(day, {}).get("transcript"))
                return DayReport(**dict(found) | {"transcript": transcript})
        raise NotFound(f"The window from {start} has no record for {day}.", code="unknown_day")

    def states(self, backtest_id: str) -> Iterator[WindowState]:
        backtest, _ = self._backtests.get(backtest_id)
        marks = self._backtests.marks(backtest_id)
        return (self._backtests.window(slot, marks.get(slot.key)) for slot in backtest.slots())

    def _entry(self, backtest: Backtest) -> BacktestEntry:
        if backtest.status is not BacktestStatus.RUNNING:
            return backtest.entry()
        progress = self._backtests.progress(backtest, self._clock() if self._clock else None)
        return backtest.entry().model_copy(update={"progress": progress})

    def _result(
        self, backtest: Backtest, summary: Data, stored: Data, points: int | None
    ) -> StrategyReport:
        if points is None and (whole := summary.get("curves", {}).get(stored["label"])):
            stored = stored | {"curves": get_document(self._store, whole)}
        if stored["across"] and "fewest_returns" not in stored["across"]["benchmark"]:
            # The first release did not count them.
            fewest = min(len(sessions_between(w.start, w.end)) for w in backtest.windows()) - 1
            for view in stored["across"].values():
                view["fewest_returns"] = fewest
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
        return get_document(self._store, backtest.summary) if backtest.summary else _NO_SUMMARY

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
        total = total if summary["pages"] else 0
        stop = total if limit is None else min(total, offset + limit)
        places = range(base + offset, base + stop)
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


def _place(backtest: Backtest, strategy: str) -> int:
    labels = backtest.entry().strategies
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
