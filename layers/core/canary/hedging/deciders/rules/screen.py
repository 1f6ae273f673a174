"""Every pair of a large pool at once, to find the few that are worth testing one by one.

A pair's statistics follow from sums of products of its legs, so each day costs a few operations
on arrays that have one place for each pair. The arrays are Arrow's: numpy is faster, but pyarrow
imports it wherever it is installed, which would slow the start of every other command.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from math import sqrt

import pyarrow as pa
import pyarrow.compute as pc

from canary.hedging.deciders.rules.engle_granger import COLLINEAR
from canary.hedging.deciders.rules.formation import SHORTLIST
from canary.hedging.model.runs.run import Pair

Columns = Collection[Sequence[float]]
"""One series for each symbol, all on the same days."""
_BySymbol = Mapping[str, Sequence[float]]
_Arrays = list[pa.Array]


def closest(paths: _BySymbol, identical: float) -> tuple[list[Pair], int]:
    """The best by the sum of squared gaps, and how many others are over `identical` apart."""
    first, second = _pairs(len(paths))
    distance = pa.repeat(0.0, len(first))
    for day in _days(paths.values()):
        gap = pc.subtract(_take(day, first), _take(day, second))
        distance = pc.add(distance, pc.multiply(gap, gap))
    table = pa.table({"left": first, "right": second, "distance": distance})
    table = table.filter(pc.greater(distance, identical))
    best = _best(table, "distance")
    return _named(best, list(paths)), len(table) - len(best)


def most_cointegrated(
    centred: _BySymbol, *, lags: int, critical: float, max_half_life: float
) -> tuple[list[Pair], int, int]:
    """The best ordered pairs, how many others were tested, and how many of those passed.

    Pairs that pass come first, and then those with a positive slope, each by their statistic.
    """
    table = engle_granger_of_all(centred.values(), lags)
    backward = pc.less_equal(table["slope"], 0.0)
    slow = pc.greater(table["persistence"], 0.5 ** (1 / max_half_life))
    fails = pc.or_(pc.or_(backward, slow), pc.greater_equal(table["statistic"], critical))
    table = table.append_column("backward", backward).append_column("fails", fails)
    best = _best(table, "fails", "backward", "statistic")
    others = len(table) - len(best)
    failing = pc.sum(fails, min_count=0).as_py() - pc.sum(best["fails"], min_count=0).as_py()
    return _named(best, list(centred)), others, others - failing


def engle_granger_of_all(centred: Columns, lags: int) -> pa.Table:
    """`left`, `right`, `slope`, `statistic` and `persistence` of each pair that can be tested."""
    first, second = _pairs(len(centred))
    days, reach = list(_days(centred)), lags + 1
    own = _lagged_products(days, reach)
    # One product for each pair is enough: that of its legs' sum, less each leg's own.
    joint = _lagged_products((pc.add(_take(day, first), _take(day, second)) for day in days), reach)
    cross = [
        both - alone.take(first) - alone.take(second)
        for both, alone in zip(joint, own, strict=True)
    ]
    both_ways = ((first, second), (second, first))
    return pa.concat_tables([_tested(days, own, cross, y, x) for y, x in both_ways])


def _lagged_products(days: Iterable[pa.Array], reach: int) -> _Arrays:
    """By lag, from 0: the sum over all days of one value times another that many days earlier."""
    totals: _Arrays = []
    recent: deque[pa.Array] = deque(maxlen=reach + 1)
    for day in days:
        recent.appendleft(day)
        for lag, earlier in enumerate(recent):
            if lag < len(totals):
                totals[lag] = pc.add(totals[lag], pc.multiply(day, earlier))
            else:
                totals.append(pc.multiply(day, earlier))
    return totals


def _tested(days: _Arrays, own: _Arrays, cross: _Arrays, y: pa.Array, x: pa.Array) -> pa.Table:
    """`own` are the lagged products of each symbol with itself, and `cross` of each pair's legs."""
    count, reach = len(days), len(own) - 1
    slope = pc.divide(cross[0], own[0].take(x) * 2.0)
    lagged = [
        alone.take(y) - slope * (together - slope * alone.take(x))
        for alone, together in zip(own, cross, strict=True)
    ]
    head = [day.take(y) - slope * day.take(x) for day in days[:reach]]
    tail = [day.take(y) - slope * day.take(x) for day in days[-reach:]]
    statistic = _dickey_fuller(lagged, head, tail, count)
    # The AR(1) fit leaves out the last day, and the whole spread adds up to zero.
    mean = tail[-1] * (-1 / (count - 1))
    variation = lagged[0] - tail[-1] * tail[-1] + mean * tail[-1]
    persistence = pc.abs(pc.divide(lagged[1] + mean * head[0], variation))
    table = pa.table(
        {"left": y, "right": x, "slope": slope, "statistic": statistic, "persistence": persistence}
    )
    inexact = pc.greater(lagged[0], own[0].take(y) * COLLINEAR)
    return table.filter(pc.and_(inexact, pc.is_finite(statistic)))


def _dickey_fuller(lagged: _Arrays, head: _Arrays, tail: _Arrays, count: int) -> pa.Array:
    """From the spread's sums of products by lag, and its first and last few values."""
    reach = len(head)

    @cache
    def levels(a: int, b: int) -> pa.Array:
        """The product of two stretches of the spread, which begin on its days `a` and `b`."""
        if a > b:
            return levels(b, a)
        total, lag = lagged[b - a], b - a
        for at in range(a):
            total -= head[at] * head[at + lag]
        for at in range(a, reach - lag):
            total -= tail[at] * tail[at + lag]
        return total

    def product(one: tuple[int, ...], other: tuple[int, ...]) -> pa.Array:
        """A column is one stretch, or one less another."""
        if len(one) > 1:
            return product(one[:1], other) - product(one[1:], other)
        return product(other, one) if len(other) > 1 else levels(*one, *other)

    *earlier, change = ((day + 1, day) for day in range(reach))
    columns = [*earlier, (reach - 1,), change]
    rows = [[product(one, other) for other in columns[at:]] for at, one in enumerate(columns)]
    while len(rows) > 2:  # What an earlier change explains is taken out of the other columns.
        (pivot, *shared), *rows = rows
        for at, row in enumerate(rows):
            share = pc.divide(shared[at], pivot)
            row[:] = [value - share * part for value, part in zip(row, shared[at:], strict=True)]
    (level, both), (total,) = rows
    return pc.divide(both, pc.sqrt(level * total - both * both)) * sqrt(count - 2 * reach)


def _pairs(count: int) -> tuple[pa.Array, pa.Array]:
    """The places of the first and the second leg of every pair."""
    places = pa.array(range(count), pa.int32())
    first = [pa.repeat(places[at], count - 1 - at) for at in range(count)]
    return pa.concat_arrays(first), pa.concat_arrays([places[at + 1 :] for at in range(count)])


def _take(values: pa.Array, places: pa.Array) -> pa.Array:
    """Checking places that `_pairs` made would double the time."""
    return pc.take(values, places, boundscheck=False)


def _days(columns: Columns) -> Iterator[pa.Array]:
    return (pa.array(day, pa.float64()) for day in zip(*columns, strict=True))


def _best(table: pa.Table, *lowest: str) -> pa.Table:
    keys = [(name, "ascending") for name in (*lowest, "left", "right")]
    is_long = len(table) > SHORTLIST
    return table.take(pc.select_k_unstable(table, SHORTLIST, keys)) if is_long else table


def _named(table: pa.Table, symbols: Sequence[str]) -> list[Pair]:
    return sorted(Pair(symbols[row["left"]], symbols[row["right"]]) for row in table.to_pylist())
