"""Small statistics over lists of floats. Undefined is `None`, never zero.

Sums use `fsum`: the built-in `sum` rounds differently from Python 3.12 on, and a laptop must
reach the same decisions as Lambda.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from math import cos, fsum, hypot, pi, sqrt, tan
from operator import mul

SESSIONS_A_YEAR = 252
_NOISE = 1e-14
"""A spread of daily returns below this is rounding, not variation."""


def dot(first: Sequence[float], second: Sequence[float]) -> float:
    return fsum(map(mul, first, second))


def mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)


def centred(values: Sequence[float]) -> list[float]:
    middle = mean(values)
    return [value - middle for value in values]


def deviation(values: Sequence[float]) -> float:
    """The sample standard deviation, of two values or more."""
    gaps = centred(values)
    return sqrt(dot(gaps, gaps) / (len(gaps) - 1))


def sharpe_ratio(returns: Sequence[float]) -> float | None:
    """Annualised, with the sample deviation and no risk-free rate. Flat days count."""
    if len(returns) < 2:
        return None
    spread = hypot(*centred(returns)) / sqrt(len(returns) - 1)
    return mean(returns) / spread * sqrt(SESSIONS_A_YEAR) if spread > _NOISE else None


def sharpe_error(returns: Sequence[float]) -> float | None:
    """The standard error of the annualised Sharpe ratio of daily returns.

    Lo's (2002) formula with Mertens' terms for skew and fat tails. Days count as independent.
    """
    if len(returns) < 3:
        return None
    count, gaps = len(returns), centred(returns)
    squares = list(map(mul, gaps, gaps))
    spread = sqrt(mean(squares))
    if spread < _NOISE:
        return None
    ratio = mean(returns) / spread
    skew = dot(squares, gaps) / count / spread**3
    kurtosis = dot(squares, squares) / count / spread**4
    return ratio_error(ratio, count, skew, kurtosis) * sqrt(SESSIONS_A_YEAR)


def ratio_error(ratio: float, count: int, skew: float, kurtosis: float) -> float:
    """Of a Sharpe ratio that is not annualised. The normal distribution's kurtosis is 3."""
    variance = 1 - skew * ratio + (kurtosis - 1) / 4 * ratio**2
    return sqrt(max(variance, 0) / (count - 1))


def student_t(coverage: float, freedom: int) -> float:
    """The distance from zero within which Student's t falls with this probability."""
    # For t = √freedom × tan(angle), the angle's density is a power of its cosine.
    steps = 20_000
    width = pi / 2 / steps
    areas = list(accumulate(cos((at + 0.5) * width) ** (freedom - 1) for at in range(steps)))
    at = bisect_left(areas, wanted := coverage * areas[-1])
    beyond = (areas[at] - wanted) / (areas[at] - areas[at - 1])
    return sqrt(freedom) * tan((at + 1 - beyond) * width)


def beta(returns: Sequence[float], market: Sequence[float]) -> float | None:
    """The least-squares slope of `returns` on the market's returns of the same days."""
    if len(market) < 3:
        return None
    gaps = centred(market)
    spread = dot(gaps, gaps)
    return dot(centred(returns), gaps) / spread if sqrt(spread) > _NOISE else None
