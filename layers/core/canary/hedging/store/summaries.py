"""What a backtest's stored windows add up to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from canary.common.store.base import Data
from canary.hedging.deciders.rules.formation import short_formation
from canary.hedging.model.backtests.backtest import StrategyChoice, StrategyReport, WindowRow
from canary.hedging.model.backtests.experiments import Choice
from canary.hedging.model.backtests.windows import first_session
from canary.hedging.model.runs.run import Strategy
from canary.hedging.scoring.experiments import Agreement, Leaders
from canary.hedging.scoring.performance import thinned
from canary.hedging.scoring.report import caveats
from canary.hedging.scoring.strategy import Tally
from canary.hedging.store.backtests import Backtest, Backtests, Slot

ROWS_A_PAGE = 250
POINTS = 2000
"""In the curves that a summary holds itself. The full ones are documents of their own."""
_POINTS_IN_ALL = 24_000
"""Over all strategies. One reply has room for these."""
WALK_FORWARD = "walk forward"


class Summary:
    """It holds one run at a time, and the full curves of one strategy."""

    def __init__(
        self, backtests: Backtests, backtest: Backtest, put: Callable[[str, Data], Any]
    ) -> None:
        """`put` keeps a large part in a folder, and returns what stands for it."""
        self.rows: list[WindowRow] = []
        self._backtests, self._backtest, self._put = backtests, backtest, put
        self._view, self._asked = backtests.view(backtest), backtest.request
        self._windows, self._marks = backtest.request.windows(), backtests.marks(backtest.id)
        self._remarks: dict[str, list[str]] = {}
        self._curves: Data = {}
        self._leaders = Leaders()

    def content(self) -> Data:
        results, repeats, rows = [], [], self.rows
        for label, choices in groupby(self._asked.strategies, lambda each: each.shared_title):
            agreement = Agreement()
            runs = [self._strategy(choice, agreement) for choice in choices]
            results += runs
            repeats.append(agreement.report(label, runs))
        settings = [result for result in results if result.setting]
        sweep = self._leaders.report(settings, self._walk_forward) if settings else None
        pages = (rows[at : at + ROWS_A_PAGE] for at in range(0, len(rows), ROWS_A_PAGE))
        return {
            "results": [result.model_dump(mode="json") for result in results],
            "curves": self._curves,
            "sweep": sweep and sweep.model_dump(mode="json"),
            "repeats": [each.model_dump(mode="json") for each in repeats if each],
            "warnings": list(dict.fromkeys(self._warnings())),
            "pages": [
                self._put("rows", {"rows": [row.model_dump(mode="json") for row in page]})
                for page in pages
            ],
        }

    def _strategy(self, choice: StrategyChoice, agreement: Agreement) -> StrategyReport:
        slots = (Slot(choice, window) for window in self._windows)
        tally = self._tally(choice, slots, agreement if choice.repeat else None)
        result = tally.report(self._view)
        self.rows += tally.rows
        for remark in tally.remarks():
            self._remarks.setdefault(remark, []).append(choice.title)
        if choice.setting:
            self._leaders.add(result, tally.rows)
        return self._thinned(result)

    def _thinned(self, result: StrategyReport) -> StrategyReport:
        points = min(POINTS, _POINTS_IN_ALL // len(self._asked.strategies))
        if result.curves is None or not (curves := thinned(result.curves, points)).thinned:
            return result
        self._curves[result.label] = self._put("curves", result.curves.model_dump(mode="json"))
        return result.model_copy(update={"curves": curves})

    def _walk_forward(self, choices: Sequence[Choice]) -> StrategyReport:
        settings = {choice.title: choice for choice in self._asked.strategies}
        windows = {window.start: window for window in self._windows}
        slots = (Slot(settings[choice.label], windows[choice.start]) for choice in choices)
        return self._thinned(
            self._tally(StrategyChoice(name=WALK_FORWARD), slots).report(self._view)
        )

    def _tally(
        self, choice: StrategyChoice, slots: Iterable[Slot], agreement: Agreement | None = None
    ) -> Tally:
        tally = Tally(choice, self._asked)
        for state in self._backtests.windows(self._backtest, slots, self._marks):
            tally.add(state.row, state.run, state.draws)
            if agreement and state.run:
                agreement.add(state.row.start, state.run)
        return tally

    def _warnings(self) -> Iterator[str]:
        yield from self._backtest.warnings
        for choice in self._asked.strategies:
            strategy = Strategy(choice.name, choice.parameters)
            yield from caveats(strategy, self._view, self._asked.start, self._asked.end)
        for remark, labels in self._remarks.items():  # The settings of a sweep share most.
            who = " and ".join(labels) if len(labels) < 3 else f"{len(labels)} strategies, each"
            yield f"{who}: {remark}"
        if gaps := [row for row in self.rows if row.days_skipped]:
            yield (
                f"{len(gaps):,} of the runs skipped days on which a leg has no price; the first is "
                f"{gaps[0].left}/{gaps[0].right}, in the window from {gaps[0].start}."
            )
        scored = ((row, row.scores) for row in self.rows if row.scores)
        if ruined := [row for row, s in scored if s.benchmark.ruined_on or s.realistic.ruined_on]:
            yield (
                f"{len(ruined):,} of the runs lost all their equity, and so have no Sharpe ratio; "
                f"the first is {ruined[0].strategy}, in the window from {ruined[0].start}."
            )
        first = self._view.until(first_session(self._windows[0].start))
        yield from short_formation(
            first, self._asked.pair or first.pool, self._asked.formation_days
        )
