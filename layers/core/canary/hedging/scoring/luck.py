"""How often random decisions do as well as a run's, on its pair and with its amount of trading."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from math import fsum, sqrt
from operator import mul
from random import Random
from typing import NamedTuple

from canary.hedging.model.runs.report import Luck
from canary.hedging.model.runs.run import LEG_WEIGHT, Run
from canary.hedging.scoring.account import daily_returns, positions, trade
from canary.hedging.scoring.statistics import dot

STREAMS = 999
_FEWEST_STREAMS = 99
_TRADES_IN_ALL = 500_000
"""Over all streams. A run with very many trades gets fewer streams, and still answers soon."""
_PLACES = 6
_LEVEL, _STANDARD_ERRORS = 0.05, 1.96

_Prices = tuple[tuple[float, float], ...]
_Trade = tuple[int, int, int]
"""The day of its entry, the day of its exit, and its side."""


class Draws(NamedTuple):
    """One run against its random streams, before costs."""

    own: float
    """What one unit of money grew to."""
    random: Sequence[float]
    total: float
    """Of its daily returns."""
    squares: float


def draws_of(run: Run) -> Draws | None:
    """None if it never held a position overnight. The same run always gets the same streams."""
    days = positions(run.scored)
    trades = list(_trades([side for *_, side in days[:-1]]))
    if not trades:
        return None
    prices, returns = tuple(day[1:3] for day in days), daily_returns(trade(days).equity)
    days_in = sum(last - first for first, last, _ in trades)
    streams = _streams(prices, days_in, len(trades), f"{run.pair} {days[0][0]}")
    own = _growth(prices, trades) if returns else 0.0  # It was ruined, if only within a trade.
    return Draws(own, streams, fsum(returns), dot(returns, returns))


def chain_draws(earlier: Draws | None, later: Draws | None) -> Draws | None:
    """Of two windows that follow one another. Each stream is chained as the run is."""
    if not (earlier and later):
        return earlier or later
    streams = list(map(mul, earlier.random, later.random))
    totals = earlier.total + later.total, earlier.squares + later.squares
    return Draws(earlier.own * later.own, streams, *totals)


def luck_of(draws: Draws | None) -> Luck | None:
    """The run counts as a stream, so no share is zero.

    The share alone is no test. A rule that closes on a gain chooses its own time in the market, and
    on random walks falls in the best 5% up to three times too often. So significance also takes
    daily returns that are two standard errors above zero, which allows for choosing when to stop.
    """
    if draws is None:
        return None
    streams = len(draws.random)
    share = (1 + sum(growth >= draws.own for growth in draws.random)) / (1 + streams)
    clear = draws.total > _STANDARD_ERRORS * sqrt(draws.squares)
    return Luck(share_pct=100 * share, streams=streams, significant=share <= _LEVEL and clear)


def _trades(sides: Sequence[int]) -> Iterator[_Trade]:
    day = 0
    for side, days in groupby(sides):
        first, day = day, day + len(list(days))
        if side:
            yield first, day, side


@lru_cache(maxsize=256)
def _streams(prices: _Prices, days_in: int, trades: int, seed: str) -> tuple[float, ...]:
    """Many settings of a sweep trade a window equally much."""
    chance, count = Random(seed), min(max(_TRADES_IN_ALL // trades, _FEWEST_STREAMS), STREAMS)
    days_out = len(prices) - 1 - days_in
    return tuple(
        _growth(prices, _random_trades(chance, days_in, days_out, trades)) for _ in range(count)
    )


def _random_trades(chance: Random, days_in: int, days_out: int, trades: int) -> Iterator[_Trade]:
    """Every way to cut the days in the market, and to set the flat days between, is as likely."""
    cuts = [0, *sorted(chance.sample(range(1, days_in), trades - 1)), days_in]
    places = sorted(chance.sample(range(days_out + trades), trades))
    last, side = -1, 0
    for number, place in enumerate(places):
        flat = place - number
        first = cuts[number] + flat
        # Without a flat day between them, two trades on one side would be a single trade.
        side = -side if first == last else 1 if chance.random() < 0.5 else -1
        last = cuts[number + 1] + flat
        yield first, last, side


def _growth(prices: _Prices, trades: Iterable[_Trade]) -> float:
    growth = 1.0
    for first, last, side in trades:
        (left, right), (later_left, later_right) = prices[first], prices[last]
        growth *= 1 + side * LEG_WEIGHT * (later_left / left - later_right / right)
        if growth <= 0:
            return 0.0
    return round(min(growth, 1e100), _PLACES)
