"""The Engle-Granger test: do two series drift together, so that their spread keeps coming back?

The residual of a fitted line looks more stationary than it is, so the ordinary Dickey-Fuller
tables would pass too many pairs. The thresholds here are MacKinnon's for two series and a constant.
"""

from collections.abc import Sequence
from math import copysign, erfc, log, log1p, sqrt
from operator import sub
from typing import NamedTuple

from canary.hedging.scoring.statistics import centred, dot, mean

# MacKinnon (2010), "Critical values for cointegration tests": polynomials in 1/T, by level.
_CRITICAL = {
    0.01: (-3.89644, -10.9519, -33.527),
    0.05: (-3.33613, -6.1101, -6.823),
    0.10: (-3.04445, -4.2412, -2.720),
}
# MacKinnon (1994): polynomials in the statistic, which give the p-value's normal quantile.
_SMALL_P = (2.92, 1.5012, 0.039796)
_LARGE_P = (2.1945, 0.64695, -0.29198, -0.042377)
_LOWEST, _JOIN, _HIGHEST = -18.86, -2.62, 0.92

COLLINEAR = 1e-12
"""A column with less than this share of its variation left is explained by the others."""


class Cointegration(NamedTuple):
    """The line `y = intercept + hedge_ratio × x`, and how its residual, the spread, behaves."""

    hedge_ratio: float
    intercept: float
    statistic: float
    spread: list[float]


class Centred(NamedTuple):
    """What the test needs of one series, worked out once for all the pairs that it is in."""

    mean: float
    gaps: list[float]
    variation: float
    """Zero for a constant series, whatever rounding leaves."""

    @classmethod
    def of(cls, values: Sequence[float]) -> "Centred":
        if not values or min(values) == max(values):
            return cls(0.0, [], 0.0)
        gaps = centred(values)
        return cls(mean(values), gaps, dot(gaps, gaps))


def engle_granger(y: Centred, x: Centred, lags: int = 1) -> Cointegration | None:
    """`None` where there is nothing to test: a constant series, an exact fit, too few days."""
    if len(y.gaps) < 2 * lags + 4 or not x.variation:
        return None
    together = dot(x.gaps, y.gaps)
    slope = together / x.variation
    if y.variation - slope * together <= COLLINEAR * y.variation:
        return None
    spread = [b - slope * a for a, b in zip(x.gaps, y.gaps, strict=True)]
    statistic = _dickey_fuller(spread, lags)
    if statistic is None:
        return None
    return Cointegration(slope, y.mean - slope * x.mean, statistic, spread)


def p_value(statistic: float) -> float:
    """The chance of a statistic this low between two unrelated random walks."""
    if not _LOWEST <= statistic <= _HIGHEST:
        return 0.0 if statistic < _LOWEST else 1.0
    quantile = _polynomial(_SMALL_P if statistic <= _JOIN else _LARGE_P, statistic)
    return erfc(-quantile / sqrt(2)) / 2


def critical_value(level: float, days: int) -> float:
    """The statistic must lie below this at the level 0.01, 0.05 or 0.10."""
    return _polynomial(_CRITICAL[level], 1 / (days - 1))


def adjusted_p_value(statistic: float, days: int, tests: int) -> float:
    """At most the chance of a statistic this low in any of so many tests of unrelated walks.

    This is Bonferroni's bound, which holds although pairs share legs. It reads the far tail, where
    `p_value` is too small for a short series, so the statistic is first shrunk as Student's t is.
    """
    shrunk = copysign(sqrt(days * log1p(statistic**2 / days)), statistic)
    return min(tests * p_value(shrunk), 1.0)


def half_life(spread: Sequence[float]) -> float | None:
    """Sessions in which a gap halves under a fitted AR(1); `None` if it does not shrink."""
    before = centred(spread[:-1])
    variation = dot(before, before)
    persistence = abs(dot(before, spread[1:]) / variation) if variation else 1.0
    if persistence >= 1:
        return None
    return log(0.5) / log(persistence) if persistence else 0.0


def _dickey_fuller(spread: Sequence[float], lags: int) -> float | None:
    """The t-statistic of yesterday's level in a regression of today's change, with no constant."""
    changes = list(map(sub, spread[1:], spread))
    earlier = [changes[lags - lag : -lag] for lag in range(1, lags + 1)]
    columns = [*earlier, spread[lags:-1], changes[lags:]]
    # The last entry of a Cholesky row is what is left of that column after those before it.
    factor: list[list[float]] = []
    for column in columns:
        row: list[float] = []
        for other, above in zip(columns, factor, strict=False):
            row.append((dot(column, other) - dot(row, above)) / above[-1])
        total = dot(column, column)
        left = total - dot(row, row)
        if left <= COLLINEAR * total:
            return None
        factor.append([*row, sqrt(left)])
    *_, explained, unexplained = factor[-1]
    return explained / unexplained * sqrt(len(columns[0]) - lags - 1)


def _polynomial(coefficients: Sequence[float], at: float) -> float:
    total = 0.0
    for coefficient in reversed(coefficients):
        total = total * at + coefficient
    return total
