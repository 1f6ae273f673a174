"""A strategy's windows as one account, shared equally each day among the windows that are open.

Windows that follow one another are simply chained. Those that overlap are the staggered portfolios
of Gatev, Goetzmann and Rouwenhorst (2006), whose result does not hang on one start date.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from datetime import date
from itertools import accumulate
from operator import mul

from canary.hedging.scoring.account import Account, growths


class Portfolio:
    """It keeps sums by day, so its size follows the range and not the number of windows."""

    def __init__(self) -> None:
        self._gains: dict[date, float] = defaultdict(float)
        self._invested: dict[date, float] = defaultdict(float)
        self._windows: list[tuple[date, date, int, float, float]] = []

    def add(self, window: Account) -> None:
        dates, equity, sides, trades, turnover, paid = window
        for day, growth, side in zip(dates, growths(equity), [*sides[:-1], 0], strict=False):
            self._gains[day] += growth - 1
            self._invested[day] += abs(side)
        if dates:
            self._windows.append((dates[0], dates[-1], trades, turnover, paid))

    def account(self) -> Account:
        dates = sorted(self._gains)
        firsts, lasts = (sorted(window[end] for window in self._windows) for end in (0, 1))
        sharing = {day: bisect_right(firsts, day) - bisect_left(lasts, day) for day in dates}
        equity = list(accumulate((1 + self._gains[day] / sharing[day] for day in dates), mul))
        sides = [
            self._invested[day] / sharing[day] if value else 0
            for day, value in zip(dates, equity, strict=True)
        ]
        trades, turnover, paid = 0, 0.0, 0.0
        for first, last, its_trades, its_turnover, its_paid in self._windows:
            at = bisect_left(dates, first)
            if capital := equity[at - 1] if at else 1.0:
                share = 1 / sharing[dates[(at + bisect_left(dates, last)) // 2]]
                trades, turnover = trades + its_trades, turnover + share * its_turnover
                paid += share * capital * its_paid
        return Account(dates, equity, sides, trades, turnover, paid)
