"""How much a model's runs of the same windows differ."""

from collections import Counter
from collections.abc import Hashable, Sequence
from datetime import date
from math import comb, sqrt

from canary.hedging.model.backtests.backtest import StrategyReport
from canary.hedging.model.backtests.experiments import Interval, Repeats
from canary.hedging.model.runs.report import MIN_RETURNS
from canary.hedging.model.runs.run import Run
from canary.hedging.scoring.account import positions
from canary.hedging.scoring.statistics import deviation, mean, student_t

_Answers = Counter[tuple[Hashable, Hashable]]
"""How many runs gave each answer on each occasion."""


class Agreement:
    """What the runs of one strategy chose: a pair in each window, and a position on each day."""

    def __init__(self) -> None:
        self._pairs: _Answers = Counter()
        self._positions: _Answers = Counter()

    def add(self, start: date, run: Run) -> None:
        self._pairs[start, frozenset(run.pair)] += 1
        held = {1: tuple(run.pair), -1: run.pair[::-1], 0: ()}
        self._positions.update(((start, d), held[side]) for d, *_, side in positions(run.records))

    def report(self, label: str, runs: Sequence[StrategyReport]) -> Repeats | None:
        """None unless every run finished every window."""
        scores = [run.overall for run in runs if run.overall]
        if len(scores) < max(len(runs), 2):
            return None
        paid = [score.realistic for score in scores]
        sharpes = [s.sharpe for s in paid if s.sharpe is not None and s.trading_days > MIN_RETURNS]
        return Repeats(
            label=label,
            runs=[run.label for run in runs],
            windows=runs[0].completed,
            return_pct=_interval([score.benchmark.cumulative_return_pct for score in scores]),
            realistic_return_pct=_interval([score.cumulative_return_pct for score in paid]),
            sharpe=_interval(sharpes) if len(sharpes) == len(runs) else None,
            same_pair_pct=_same_pct(self._pairs),
            same_position_pct=_same_pct(self._positions),
        )


def _interval(values: Sequence[float]) -> Interval:
    middle = mean(values)
    reach = student_t(0.95, len(values) - 1) * deviation(values) / sqrt(len(values))
    return Interval(mean=middle, low=middle - reach, high=middle + reach)


def _same_pct(answers: _Answers) -> float:
    """Over all occasions, the share of the pairs of runs that gave the same answer."""
    runs: Counter[Hashable] = Counter()
    for (occasion, _), count in answers.items():
        runs[occasion] += count
    same, pairs = (sum(comb(count, 2) for count in each.values()) for each in (answers, runs))
    return 100 * same / pairs if pairs else 0.0
