"""Reading backtests, for the routes and the command alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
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
    StrategyReport,
    WindowDetail,
    WindowPage,
    WindowRow,
    WindowStatus,
)
from canary.hedging.model.backtests.experiments import ModelUsage
from canary.hedging.model.backtests.windows import overlap
from canary.hedging.model.runs.report import Costs, Curves, DayReport
from canary.hedging.model.runs.run import Figures, Run
from canary.hedging.scoring.report import one_day, report_run
from canary.hedging.store.backtests import Backtest, Backtests, Slot, WindowState
from canary.hedging.store.summaries import ROWS_A_PAGE, WALK_FORWARD, Summary

_NO_SUMMARY: Data = {"results": [], "curves": {}, "warnings": [], "sweep": None, "repeats": []}
_FAILURES = 5
_LASTING = ("not_loaded", "suspected_split", "too_little_history")
"""Failures that follow from the data, which a resume keeps."""


class BacktestReader:
    def __init__(
        self, store: Store, clock: Callable[[], datetime] | None = None, stack: str | None = None
    ) -> None:
        """Without a clock it cannot tell that a backtest has stopped. Commands name the `stack`."""
        self._store, self._clock, self._stack = store, clock, stack
        self._backtests = Backtests(store)
        self._rescored: dict[str, Data] = {}

    def listing(self, offset: int = 0, limit: int | None = None) -> BacktestList:
        found = self._backtests.newest_first()
        stop = len(found) if limit is None else offset + limit
        return BacktestList(
            backtests=[self._entry(backtest) for backtest in found[offset:stop]],
            total=len(found),
            next_offset=stop if stop < len(found) else None,
        )

    def report(
        self, backtest_id: str, *, limit: int | None = None, full_curves: bool = True
    ) -> BacktestReport:
        """`limit` bounds the rows of windows."""
        backtest = self._backtests.get(backtest_id)
        entry, asked = self._entry(backtest), backtest.request
        choices = [choice.model_copy(update={"command": None}) for choice in asked.strategies]
        # A page asks every few seconds while it runs, and each of its rows is then a read.
        limit = 0 if limit and entry.progress and not entry.progress.stopped else limit
        summary, usage = self._summary(backtest), self._backtests.usage(backtest_id)

        def with_curves(result: Data, label: str) -> Data:
            full = full_curves and summary["curves"].get(label)
            return result | {"curves": self._part(full)} if full else result

        if (sweep := summary["sweep"]) and (forward := sweep["walk_forward"]):
            sweep = sweep | {"walk_forward": with_curves(forward, WALK_FORWARD)}
        places, ended = range(backtest.runs), backtest.status is BacktestStatus.INCOMPLETE
        rows = self._rows(backtest, summary, places) if ended else []
        causes = {row.failure.message: row for row in reversed(rows) if row.failure}
        return BacktestReport(
            **dict(entry),
            **backtest.model_dump(include={"canary_version", "pool", "market_version", "estimate"}),
            request=asked.model_copy(update={"strategies": choices}),
            overlapping=overlap(asked.windows()),
            results=[StrategyReport(**with_curves(r, r["label"])) for r in summary["results"]],
            usage=usage if usage.turns else None,
            warnings=summary["warnings"],
            windows=WindowPage.of(self._rows(backtest, summary, places[:limit]), 0, len(places)),
            sweep=sweep,
            repeats=summary["repeats"],
            failures=list(causes.values())[::-1][:_FAILURES],
            resume_command=self._resume_command(backtest, rows, usage),
        )

    def windows(
        self, backtest_id: str, strategy: str | None, offset: int, limit: int
    ) -> WindowPage:
        backtest = self._backtests.get(backtest_id)
        places = range(backtest.runs)
        if strategy:
            first = _place(backtest, strategy) * backtest.window_count
            places = range(first, first + backtest.window_count)
        rows = self._rows(backtest, self._summary(backtest), places[offset:][:limit])
        return WindowPage.of(rows, offset, len(places))

    def window(self, backtest_id: str, start: date, strategy: str | None = None) -> WindowDetail:
        backtest, state = self._state(backtest_id, start, strategy)
        return self.detail(state, backtest.request.costs)

    def detail(self, state: WindowState, costs: Costs) -> WindowDetail:
        report, row = None, state.row
        if (run := state.run) and run.selection:
            run = replace(run, selection=self._opened(run.selection))
            report = report_run(run, costs=costs, with_luck=row.luck is None)
            # The beta and the rank were found on the pinned data, which may be gone by now.
            known = {"scores": row.scores, "rank": row.rank, "luck": row.luck}
            report = report.model_copy(update={name: v for name, v in known.items() if v})
        failed = self._opened({"transcript": state.failed_transcript})["transcript"]
        return WindowDetail(window=row, run=report, failed_transcript=failed)

    def day(
        self, backtest_id: str, start: date, day: date, strategy: str | None = None
    ) -> DayReport:
        if (run := self._state(backtest_id, start, strategy)[1].run) is None:
            raise NotFound(f"The window from {start} has no record for {day}.", code="unknown_day")
        return one_day(replace(run, figures={day: self._opened(run.figures.get(day, {}))}), day)

    def with_transcript(self, run: Run, day: DayReport) -> DayReport:
        transcript = self._opened(run.figures[day.date])["transcript"]
        return DayReport(**dict(day) | {"transcript": transcript})

    def states(self, backtest_id: str) -> Iterator[WindowState]:
        backtest = self._backtests.get(backtest_id)
        marks = self._backtests.marks(backtest_id)
        return self._backtests.windows(backtest, backtest.slots(), marks)

    def curves(self, backtest_id: str) -> Callable[[str], Curves | None]:
        """Reads a strategy's full curves, by its label."""
        summary = self._summary(self._backtests.get(backtest_id))
        held = {result["label"]: result["curves"] for result in summary["results"]}
        held |= summary["curves"]
        return lambda label: held[label] and Curves(**self._part(held[label]))

    def _entry(self, backtest: Backtest) -> BacktestEntry:
        now, running = self._clock and self._clock(), backtest.status is BacktestStatus.RUNNING
        return BacktestEntry(
            **dict(backtest),
            start=backtest.request.start,
            end=backtest.request.end,
            strategies=backtest.labels,
            progress=self._backtests.progress(backtest, now) if running else None,
        )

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
        """What an earlier release scored is worked out again, until a rebuild stores that."""
        if backtest.scored_by and backtest.summary:
            return get_document(self._store, backtest.summary)
        if not backtest.summary or backtest.status is BacktestStatus.RUNNING:
            return _NO_SUMMARY
        if (summary := self._rescored.get(backtest.summary)) is None:
            summary = Summary(self._backtests, backtest, lambda _, part: part).content()
            self._rescored = {backtest.summary: summary}
        return summary

    def _part(self, kept: str | Data) -> Data:
        return get_document(self._store, kept) if isinstance(kept, str) else kept

    def _rows(self, backtest: Backtest, summary: Data, places: range) -> list[WindowRow]:
        if backtest.status is BacktestStatus.RUNNING:
            slots = backtest.slots()[places.start : places.stop]
            states = self._backtests.windows(backtest, slots, self._backtests.marks(backtest.id))
            return [state.row for state in states]
        numbers = {place // ROWS_A_PAGE for place in places}
        pages = {number: self._part(summary["pages"][number])["rows"] for number in numbers}
        return [WindowRow(**pages[at // ROWS_A_PAGE][at % ROWS_A_PAGE]) for at in places]

    def _state(
        self, backtest_id: str, start: date, strategy: str | None
    ) -> tuple[Backtest, WindowState]:
        backtest = self._backtests.get(backtest_id)
        asked = backtest.request
        if strategy is None and len(asked.strategies) > 1:
            raise BadInput(f"Name the strategy: {', '.join(backtest.labels)}.")
        window = next((each for each in asked.windows() if each.start == start), None)
        if window is None:
            raise NotFound(f"No window of {backtest_id} starts on {start}.", code="unknown_window")
        slot = Slot(asked.strategies[_place(backtest, strategy) if strategy else 0], window)
        mark = self._backtests.mark(backtest_id, slot)
        return backtest, self._backtests.window(backtest, slot, mark)

    def _opened(self, figures: Figures) -> Figures:
        """With the transcript in place of its key."""
        key = figures.get("transcript")
        return {**figures, "transcript": self._part(key)["entries"]} if key else figures


def _place(backtest: Backtest, strategy: str) -> int:
    """A strategy is named by its label, or by its decider's name if no other has that."""
    labels = backtest.labels
    names = [choice.name for choice in backtest.request.strategies]
    if strategy in labels:
        return labels.index(strategy)
    if names.count(strategy) == 1:
        return names.index(strategy)
    raise NotFound(
        f"{backtest.id} has no strategy {strategy[:60]!r}, only {', '.join(labels)}.",
        code="unknown_strategy",
    )
