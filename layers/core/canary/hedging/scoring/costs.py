"""The realistic view: costs on each leg, borrow on the short one, and fills that come later."""

from collections.abc import Sequence
from typing import NamedTuple

from canary.hedging.model.runs.positions import LEG_WEIGHT
from canary.hedging.model.runs.report import Costs
from canary.hedging.model.runs.run import DayRecord
from canary.hedging.scoring.benchmark import Curve, equity_curve, trades_in

_BORROW_YEAR = 360
"""Stock loans accrue by calendar day, over a year of 360."""


class Account(NamedTuple):
    """A curve, with what it took to trade it."""

    curve: Curve
    trades: int = 0
    turnover: float = 0.0
    paid: float = 0.0


def benchmark_account(records: Sequence[DayRecord]) -> Account:
    curve = equity_curve(records)
    free = Costs(cost_bps=0, borrow_pct=0, fill_delay=0)
    return _trade(records, curve, free, close_out=False)._replace(curve=curve)


def realistic_account(records: Sequence[DayRecord], costs: Costs) -> Account:
    """The same decisions. A position still open at the end pays to be closed."""
    return _trade(records, equity_curve(records), costs, close_out=True)


def _trade(records: Sequence[DayRecord], asked: Curve, costs: Costs, close_out: bool) -> Account:
    dates = asked.dates
    by_date = {record.date: record for record in records}
    sides = ([0] * costs.fill_delay + asked.sides)[: len(dates)]
    if close_out and sides:
        sides[-1] = 0
    fee_rate, borrow_rate = costs.cost_bps / 10_000, costs.borrow_pct / 100 / _BORROW_YEAR
    cash, left_shares, right_shares = 1.0, 0.0, 0.0
    side, shorted, turnover, paid = 0, 0.0, 0.0, 0.0
    values = []
    for at, (day, wanted) in enumerate(zip(dates, sides, strict=True)):
        _, left, right, _ = by_date[day]
        if side:
            borrow = shorted * borrow_rate * (day - dates[at - 1]).days
            cash, paid = cash - borrow, paid + borrow
        if wanted != side:
            equity = cash + left_shares * left + right_shares * right
            stake = wanted * LEG_WEIGHT * max(equity, 0.0)
            traded = abs(stake - left_shares * left) + abs(stake + right_shares * right)
            side, left_shares, right_shares = wanted, stake / left, -stake / right
            cash, paid = equity - traded * fee_rate, paid + traded * fee_rate
            turnover += traded / equity if equity > 0 else 0.0
        shorted = -(right_shares * right if side > 0 else left_shares * left)
        values.append(cash + left_shares * left + right_shares * right)
    return Account(Curve(dates, values, sides), trades_in(sides), turnover, paid)
