"""What a run's decisions earn: as the benchmark scores them, or with costs and later fills."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import accumulate, pairwise
from operator import mul
from typing import NamedTuple

from canary.common.calendars.nyse import is_session
from canary.hedging.model.runs.report import Costs, RunScore
from canary.hedging.model.runs.run import LEG_WEIGHT, SIDES, DayRecord
from canary.hedging.scoring.statistics import sharpe_ratio

_BORROW_YEAR = 360
"""Stock loans accrue by calendar day, over a year of 360."""

Position = tuple[date, float, float, int]
"""A trading day, both legs' prices, and the side wanted from its close on."""


class Account(NamedTuple):
    """One unit of money at the close of each trading day, and what it took to trade it."""

    dates: list[date]
    equity: list[float]
    sides: Sequence[float]
    """The side carried into the next day. Of a portfolio, the share that is in the market."""
    trades: int = 0
    turnover: float = 0.0
    paid: float = 0.0

    @property
    def return_pct(self) -> float:
        return 100 * (self.equity[-1] - 1) if self.equity else 0.0


def positions(records: Iterable[DayRecord]) -> list[Position]:
    """A closed day adds no return: what it decides is filled at the close before it."""
    days: list[Position] = []
    side = 0
    for day, left, right, action in records:
        side = SIDES.get(action, side)
        if is_session(day) or (side and not days):
            days.append((day, left, right, side))
        elif days:
            days[-1] = (*days[-1][:3], side)
    return days


def trade(days: Sequence[Position], costs: Costs | None = None) -> Account:
    """Each entry is sized on its day's equity, and an equity of zero is final.

    Without `costs` the last position is marked, as the benchmark does. With them it is closed.
    """
    wanted_sides = [day[3] for day in days]
    fee_rate = borrow_rate = 0.0
    if costs and days:
        wanted_sides = [*([0] * costs.fill_delay + wanted_sides)[: len(days) - 1], 0]
        fee_rate, borrow_rate = costs.cost_bps / 10_000, costs.borrow_pct / 100 / _BORROW_YEAR
    dates, values, sides = [day[0] for day in days], [0.0] * len(days), [0] * len(days)
    equity = cash = entry_left = entry_right = 1.0
    side, trades, stake, shorted, turnover, paid = 0, 0, 0.0, 0.0, 0.0, 0.0
    for at, (day, left, right, _) in enumerate(days):
        if side:
            if borrow_rate:
                borrow = shorted * borrow_rate * (day - dates[at - 1]).days
                cash, paid = cash - borrow, paid + borrow
            equity = cash + stake * (left / entry_left - right / entry_right)
            shorted = stake * right / entry_right if side > 0 else -stake * left / entry_left
        if (wanted := wanted_sides[at]) != side and equity > 0:
            new = wanted * LEG_WEIGHT * equity
            traded = abs(new - stake * left / entry_left) + abs(new - stake * right / entry_right)
            turnover, trades = turnover + traded / equity, trades + abs(wanted)
            side, stake, shorted, entry_left, entry_right = wanted, new, abs(new), left, right
            equity, paid = equity - traded * fee_rate, paid + traded * fee_rate
            cash = equity
        if equity <= 0:
            break
        values[at], sides[at] = equity, side
    return Account(dates, values, sides, trades, turnover, paid)


def daily_returns(equity: Sequence[float]) -> list[float]:
    """Empty once the equity is gone: a return on nothing has no meaning."""
    if min(equity, default=0.0) <= 0:
        return []
    return [after / before - 1 for before, after in pairwise(equity)]


def growths(equity: Sequence[float]) -> list[float]:
    """Each day's equity over the one before, which at the start is 1. After ruin nothing moves."""
    return [after / before if before > 0 else 1.0 for before, after in pairwise([1.0, *equity])]


def drawdowns(equity: Sequence[float]) -> list[float]:
    """Each day's fall from the peak so far, as a positive fraction. Equity starts at 1."""
    peaks = accumulate(equity, max, initial=1.0)
    next(peaks)
    return [1 - value / peak for value, peak in zip(equity, peaks, strict=True)]


def score_of(account: Account) -> RunScore:
    dates, equity, sides, trades, *_ = account
    earning = len(sides) - 1
    flat = earning - sum(map(abs, sides[:-1]))
    return RunScore(
        cumulative_return_pct=account.return_pct,
        sharpe=sharpe_ratio(daily_returns(equity)),
        max_drawdown_pct=100 * max(drawdowns(equity), default=0.0),
        trades=trades,
        time_in_market_pct=100 * (1 - flat / earning) if earning > 0 else None,
        trading_days=len(dates),
        ruined_on=dates[equity.index(0.0)] if 0.0 in equity else None,
    )


def score_records(records: Iterable[DayRecord]) -> RunScore:
    """The benchmark's figures."""
    return score_of(trade(positions(records)))


class Portfolio:
    """A strategy's windows as one account, shared equally each day among those that are open.

    Windows that follow one another are simply chained. Those that overlap are the staggered
    portfolios of Gatev, Goetzmann and Rouwenhorst (2006), whose result does not hang on one start
    date. It keeps sums by day, so its size follows the range and not the number of windows.
    """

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
