"""What the best of many settings is worth after the search, and how a model's repeats differ."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from datetime import date
from itertools import accumulate
from math import comb, e, sqrt
from statistics import NormalDist

from canary.hedging.model.backtests.backtest import StrategyReport, WindowRow
from canary.hedging.model.backtests.experiments import (
    Best,
    Choice,
    Interval,
    Repeats,
    Sweep,
    WalkForward,
)
from canary.hedging.model.runs.report import MIN_RETURNS
from canary.hedging.model.runs.run import Run
from canary.hedging.scoring.account import growths, positions
from canary.hedging.scoring.statistics import SESSIONS_A_YEAR, deviation, mean, student_t

_EULER = 0.5772156649015329
_NORMAL = NormalDist()
_Answers = Counter[tuple[Hashable, Hashable]]
"""How many runs gave each answer on each occasion."""


def sharpe_by_chance(trials: int, spread: float) -> float:
    """The expected maximum of that many Sharpe ratios without skill, given their deviation.

    Bailey and López de Prado (2014), "The deflated Sharpe ratio".
    """
    if trials < 2:
        return 0.0
    near, far = _NORMAL.inv_cdf(1 - 1 / trials), _NORMAL.inv_cdf(1 - 1 / (trials * e))
    return spread * ((1 - _EULER) * near + _EULER * far)


def deflated_sharpe(sharpe: float, error: float, by_chance: float) -> float:
    """The probability that the true ratio is above `by_chance`. `error` is its standard error."""
    return _NORMAL.cdf((sharpe - by_chance) / error)


class Leaders:
    """For each window, the setting with the highest realistic Sharpe ratio before it began."""

    def __init__(self) -> None:
        self._choices: dict[date, Choice] = {}

    def add(self, setting: StrategyReport, rows: Sequence[WindowRow]) -> None:
        if setting.curves is None:
            return
        dates, equity = setting.curves.dates, setting.curves.equity.realistic
        gains = [growth - 1 for growth in growths(equity)[1:]]
        totals = list(accumulate(gains, initial=0.0))
        squares = list(accumulate((gain * gain for gain in gains), initial=0.0))
        for row in rows:
            count = bisect_left(dates, row.start) - 1
            if count < MIN_RETURNS or not (equity[count] and row.scores):
                continue
            if (variation := squares[count] - totals[count] ** 2 / count) <= 0:
                continue
            sharpe = totals[count] / count / sqrt(variation / (count - 1) / SESSIONS_A_YEAR)
            leader = self._choices.get(row.start)
            if leader is None or sharpe > leader.earlier_sharpe:
                self._choices[row.start] = Choice(
                    start=row.start,
                    end=row.end,
                    label=setting.label,
                    earlier_sharpe=sharpe,
                    return_pct=row.scores.realistic.cumulative_return_pct,
                )

    def report(
        self,
        settings: Sequence[StrategyReport],
        follow: Callable[[Sequence[Choice]], StrategyReport],
    ) -> Sweep:
        """`follow` gives the result of trading each window with the setting chosen for it."""
        best = forward = why = None
        if lacking := sum(setting.overall is None for setting in settings):
            why = f"No setting is chosen, because {lacking:,} did not finish every window."
        elif (best := _best(settings)) is None:
            why = f"No setting has a Sharpe ratio: that takes a trade and {MIN_RETURNS} returns."
        elif choices := [self._choices[start] for start in sorted(self._choices)]:
            forward = WalkForward(choices=choices, **dict(follow(choices)))
        else:
            why = (
                "There is no walk forward: it needs a window that follows others with a trade and "
                f"{MIN_RETURNS} returns. Cut the range with --window-days."
            )
        withheld = [why] if why else []
        return Sweep(settings=len(settings), best=best, walk_forward=forward, withheld=withheld)


def _best(settings: Sequence[StrategyReport]) -> Best | None:
    """Every setting has an overall figure."""
    scores = [setting.overall.realistic for setting in settings if setting.overall]
    sharpes = {at: s.usable_sharpe for at, s in enumerate(scores) if s.usable_sharpe is not None}
    best = max(sharpes, key=sharpes.__getitem__, default=None)
    if best is None or not (error := scores[best].sharpe_error):
        return None
    spread = deviation(list(sharpes.values())) if len(sharpes) > 1 else 0.0
    by_chance = sharpe_by_chance(len(settings), spread)
    return Best(
        label=settings[best].label,
        setting=settings[best].setting or {},
        sharpe=sharpes[best],
        sharpe_by_chance=by_chance,
        deflated_sharpe=deflated_sharpe(sharpes[best], error, by_chance),
    )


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
        sharpes = [score.usable_sharpe for score in paid if score.usable_sharpe is not None]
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
