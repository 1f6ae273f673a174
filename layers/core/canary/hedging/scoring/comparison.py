"""Whether one strategy beat another: a studentised block bootstrap of their paired daily returns.

Ledoit and Wolf (2008) test two Sharpe ratios in this way. The statistic here is the difference of
the log returns, which has the sign of the difference of the returns themselves.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from math import exp, fsum, inf, log, sinh, sqrt
from operator import itemgetter, mul
from random import Random
from typing import Any

from canary.hedging.model.backtests.experiments import Difference, View
from canary.hedging.model.runs.report import MIN_RETURNS, Curves
from canary.hedging.scoring.account import Account, growths, score_of
from canary.hedging.scoring.statistics import centred, dot

DRAWS = 4999
"""The least p-value is then 0.0002, which can still be significant among 250 comparisons."""
_LEVEL = 0.05
_NOISE = 1e-9


def measure(own: Curves, baseline: Curves, view: View) -> dict[str, Any]:
    """The figures of a `Difference`, but for those that allow for the other comparisons."""
    by_day = [
        dict(zip(curves.dates, growths(getattr(curves.equity, view)), strict=True))
        for curves in (own, baseline)
    ]
    days = [day for day in own.dates if day in by_day[1]]
    if days and own.dates[0] != baseline.dates[0]:
        days = days[1:]  # On its first day a strategy has no return to set against the other's.
    if not days:
        return {"withheld": "It has no day in common with the baseline."}
    ours, theirs = ([growth[day] for day in days] for growth in by_day)
    score, other = (score_of(Account(days, list(accumulate(g, mul)), [])) for g in (ours, theirs))
    figures = {
        "start": days[0],
        "end": days[-1],
        "days": len(days),
        "return_pct": score.cumulative_return_pct,
        "against_return_pct": other.cumulative_return_pct,
        "sharpe": score.sharpe,
        "max_drawdown_pct": score.max_drawdown_pct,
        "difference_pct": score.cumulative_return_pct - other.cumulative_return_pct,
    }
    if min(getattr(own.equity, view) + getattr(baseline.equity, view)) <= 0:
        return figures | {"withheld": "It or the baseline lost all its equity."}
    if len(days) <= MIN_RETURNS:
        return figures | {"sharpe": None, "withheld": f"A test takes {MIN_RETURNS} daily returns."}
    gaps = [log(a / b) for a, b in zip(ours, theirs, strict=True)]
    reach, p_value = bootstrap(gaps)
    if reach > 100:
        return figures | {"withheld": "It differs from the baseline on too few days for a test."}
    # The two ends move apart about their geometric mean, so a swap only turns the signs.
    middle = exp(fsum(map(log, ours + theirs)) / 2)
    low, high = (200 * middle * sinh((fsum(gaps) + end) / 2) for end in (-reach, reach))
    return figures | {"low_pct": low, "high_pct": high, "p_value": p_value}


def bootstrap(gaps: Sequence[float]) -> tuple[float, float]:
    """How far the sum of `gaps` reaches either way at 95%, and the p-value of its being zero."""
    if max(map(abs, gaps)) < _NOISE:
        return 0.0, 1.0
    length = round(len(gaps) ** (1 / 3))
    blocks, around = len(gaps) // length, centred(gaps)
    totals = list(accumulate([*around, *around[:length]], initial=0.0))
    sums = [totals[at + length] - totals[at] for at in range(len(gaps))]
    squares = list(map(mul, sums, sums))
    error = sqrt(dot(sums, sums) / length)
    ratios = []
    for pick in _draws(len(gaps), blocks):
        total = fsum(pick(sums))
        variation = fsum(pick(squares)) - total * total / blocks
        ratios.append(abs(total) / sqrt(variation) if variation > _NOISE**2 else inf)
    ratios.sort()
    as_far = sum(ratio * error >= abs(fsum(gaps)) for ratio in ratios) if error else 0
    return error * ratios[round((1 - _LEVEL) * (DRAWS + 1)) - 1], (1 + as_far) / (1 + DRAWS)


@lru_cache(maxsize=1)
def _draws(days: int, blocks: int) -> list[Callable[[list[float]], Sequence[float]]]:
    """The first days of each resample's blocks. They are seeded, so a table can be made again."""
    chance, firsts = Random(days), list(range(days))
    return [itemgetter(*chance.choices(firsts, k=blocks)) for _ in range(DRAWS)]


def adjusted(differences: Sequence[Difference]) -> list[Difference]:
    """Holm's method: at most a 5% chance that any is called significant wrongly."""
    tested = sorted((each.p_value, each.label) for each in differences if each.p_value is not None)
    scaled = (min((len(tested) - at) * p_value, 1.0) for at, (p_value, _) in enumerate(tested))
    verdicts = {
        label: {"adjusted_p_value": p_value, "significant": p_value <= _LEVEL}
        for (_, label), p_value in zip(tested, accumulate(scaled, max), strict=True)
    }
    return [each.model_copy(update=verdicts.get(each.label)) for each in differences]
