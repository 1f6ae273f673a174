"""The benchmark's scores: fills at the same day's close, fixed shares and no costs."""

import math
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import accumulate, pairwise
from typing import NamedTuple

from canary.common.calendars.nyse import is_session
from canary.hedging.model.runs.positions import LEG_WEIGHT, side_after
from canary.hedging.model.runs.run import Action, DayRecord, Score

SESSIONS_A_YEAR = 252

# A deviation this small is rounding error, and dividing by it would give a huge Sharpe ratio.
_NO_VARIATION = 1e-14


class Curve(NamedTuple):
    """A run at the close of each trading day."""

    dates: list[date]
    equity: list[float]
    sides: list[int]
    """The side carried into the next trading day."""


def equity_curve(records: Iterable[DayRecord]) -> Curve:
    """Each entry is sized on the equity of its day. The last position is marked, not closed."""
    dates, values, sides = curve = Curve([], [], [])
    equity = entry_equity = entry_left = entry_right = 1.0
    side, stake = 0, 0.0
    for day, left, right, action in records:
        if side:
            equity = entry_equity + stake * (left / entry_left - right / entry_right)
        wanted = side_after(side, action)
        if wanted != side:
            side, entry_equity, entry_left, entry_right = wanted, equity, left, right
            stake = side * LEG_WEIGHT * max(equity, 0.0)
        # A closed day adds no return, but a run may open on one, at the previous close.
        if is_session(day) or (side and not dates):
            dates.append(day)
            values.append(equity)
            sides.append(side)
        elif sides:
            sides[-1] = side
    return curve


def held(records: Iterable[DayRecord]) -> list[DayRecord]:
    """The baseline: long the left leg and short the right, from the first trading day on."""
    days = (record for record in records if is_session(record.date))
    return [
        DayRecord(day, left, right, Action.HOLD if at else Action.LONG_SHORT)
        for at, (day, left, right, _) in enumerate(days)
    ]


def daily_returns(equity: Sequence[float]) -> list[float]:
    """Empty once the equity has been zero or less: a return on nothing has no meaning."""
    if min(equity, default=0.0) <= 0:
        return []
    return [after / before - 1 for before, after in pairwise(equity)]


def sharpe_ratio(returns: Sequence[float]) -> float | None:
    """Annualised, with the sample deviation and no risk-free rate. Flat days count."""
    if len(returns) < 2:
        return None
    mean = math.fsum(returns) / len(returns)
    deviation = math.hypot(*[value - mean for value in returns]) / math.sqrt(len(returns) - 1)
    return mean / deviation * math.sqrt(SESSIONS_A_YEAR) if deviation > _NO_VARIATION else None


def drawdowns(equity: Sequence[float]) -> list[float]:
    """Each day's fall from the peak so far, as a positive fraction. Equity starts at 1."""
    peaks = accumulate(equity, max, initial=1.0)
    next(peaks)
    return [1 - value / peak for value, peak in zip(equity, peaks, strict=True)]


def trades_in(sides: Sequence[int]) -> int:
    """Positions opened. A flip opens one."""
    return sum(1 for before, after in pairwise([0, *sides]) if after and after != before)


def score_curve(curve: Curve) -> Score:
    dates, equity, sides = curve
    earning = sides[:-1]
    ruined = (day for day, value in zip(dates, equity, strict=True) if value <= 0)
    return Score(
        cumulative_return_pct=100 * (equity[-1] - 1) if equity else 0.0,
        sharpe=sharpe_ratio(daily_returns(equity)),
        max_drawdown_pct=100 * max(drawdowns(equity), default=0.0),
        trades=trades_in(sides),
        time_in_market_pct=100 * (1 - earning.count(0) / len(earning)) if earning else None,
        trading_days=len(dates),
        ruined_on=next(ruined, None),
    )


def score_records(records: Iterable[DayRecord]) -> Score:
    return score_curve(equity_curve(records))
