"""What the best of many settings is worth, once the search for it is allowed for."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from itertools import accumulate
from math import e, sqrt
from statistics import NormalDist

from canary.hedging.model.backtests.backtest import StrategyReport, WindowRow
from canary.hedging.model.backtests.experiments import Best, Choice, Sweep, WalkForward
from canary.hedging.model.runs.report import MIN_RETURNS
from canary.hedging.scoring.account import growths
from canary.hedging.scoring.statistics import SESSIONS_A_YEAR, deviation

_EULER = 0.5772156649015329
_NORMAL = NormalDist()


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
        elif (best := _best({setting.label: setting for setting in settings})) is None:
            why = f"No setting has a Sharpe ratio: that takes a trade and {MIN_RETURNS} returns."
        elif choices := [self._choices[start] for start in sorted(self._choices)]:
            forward = WalkForward(choices=choices, **dict(follow(choices)))
        else:
            why = (
                "There is no walk forward: it needs a window that follows others with a trade and "
                f"{MIN_RETURNS} returns. Cut the range with --window-days."
            )
        return Sweep(
            settings=len(settings),
            best=best,
            walk_forward=forward,
            withheld=[why] if why else [],
        )


def _best(settings: Mapping[str, StrategyReport]) -> Best | None:
    scores = {label: each.overall.realistic for label, each in settings.items() if each.overall}
    sharpes = {
        label: score.sharpe
        for label, score in scores.items()
        if score.sharpe is not None and score.trading_days > MIN_RETURNS
    }
    label = max(sharpes, key=sharpes.__getitem__, default=None)
    if label is None or not (error := scores[label].sharpe_error):
        return None
    spread = deviation(list(sharpes.values())) if len(sharpes) > 1 else 0.0
    by_chance = sharpe_by_chance(len(settings), spread)
    return Best(
        label=label,
        setting=settings[label].setting or {},
        sharpe=sharpes[label],
        sharpe_by_chance=by_chance,
        deflated_sharpe=deflated_sharpe(sharpes[label], error, by_chance),
    )
