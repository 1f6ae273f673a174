"""An account that sells winners early, holds losers, averages down and runs a wheel."""

from datetime import date
from decimal import Decimal

from canary.sample import contracts
from canary.sample.habits import move_cash, run_a_wheel
from tests.generators.account import SampleAccount

_STOCKS = (contracts.ALDER, contracts.BIRCH, contracts.CEDAR, contracts.HAZEL, contracts.LARCH)


class StubbornAccount(SampleAccount):
    def __init__(self, seed=1, first=date(2021, 1, 1)):
        super().__init__(seed, first, single_currency=True)

    def habits(self, desk):
        stocks = [take_gains_and_average_down(desk, stock) for stock in _STOCKS]
        return [*stocks, run_a_wheel(desk, contracts.YEW), move_cash(desk)]


def take_gains_and_average_down(desk, stock):
    """Sells at 5% above its cost, adds at each fall of 10%, and gives up after a year."""
    while True:
        yield 5
        paid = [desk.close(stock)]
        desk.trade(stock, shares := desk.shares_for(stock, 10_000))
        for _ in range(250):
            yield 1
            if desk.close(stock) > sum(paid) / len(paid) * Decimal("1.05"):
                break
            if desk.close(stock) < paid[-1] * Decimal("0.9") and len(paid) < 4:
                paid.append(desk.close(stock))
                desk.trade(stock, shares)
        desk.trade(stock, -desk.held(stock))
