"""What the sample trader does. Each habit acts, then yields the sessions until it acts again.

No habit looks ahead or has any skill: gains and losses are whatever the seeded prices make them.
"""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import cycle

from canary.common.calendars.nyse import DAY, previous_session
from canary.sample import contracts
from canary.sample.contracts import Contract
from canary.sample.desk import Desk
from canary.sample.ledger import DEPOSIT

Habit = Iterator[int]


def all_habits(desk: Desk) -> list[Habit]:
    return [
        # First, because its exchange closes early in New York's day.
        *([swing(desk, contracts.TANNE)] if desk.books.quotes.currencies else []),
        swing(desk, contracts.ALDER),
        swing(desk, contracts.BIRCH),
        swing(desk, contracts.CEDAR),
        swing(desk, contracts.GROVE),
        sell_short(desk, contracts.HAZEL),
        scale_in_and_out(desk, contracts.LARCH),
        collect_dividends(desk, contracts.MAPLE),
        top_up(desk, contracts.MAPLE),
        transfer_and_sell(desk, contracts.ROWAN),
        trade_options(desk, contracts.SPRUCE),
        hold_options(desk, contracts.GROVE),
        move_cash(desk),
        run_a_wheel(desk, contracts.YEW),
    ]


def swing(desk: Desk, stock: Contract) -> Habit:
    """Mostly leaves a month between trades, so that most of them can be scored."""
    chance = desk.chance(stock.symbol)
    yield chance.between(1, 25)
    while True:
        while not desk.can_trade(stock):
            yield 1
        held = desk.held(stock)
        action = chance.one_of(("add", "add", "trim", "exit", "exit")) if held else "open"
        if action in ("open", "add"):
            desk.trade(stock, desk.shares_for(stock, chance.between(8_000, 22_000)))
        elif action == "trim":
            desk.trade(stock, -max(1, held // 2), bucket=chance.one_of(("risk_reduction", None)))
        else:
            desk.trade(stock, -held, bucket=chance.one_of(("trailing_stop", None)))
        yield chance.between(17, 40)


def sell_short(desk: Desk, stock: Contract) -> Habit:
    """Sells short, adds, reverses into a long position with one order, and sells that."""
    chance = desk.chance(stock.symbol)
    while True:
        yield chance.between(10, 30)
        desk.trade(stock, -desk.shares_for(stock, 12_000))
        yield chance.between(22, 30)
        desk.trade(stock, -desk.shares_for(stock, 8_000))
        yield chance.between(22, 30)
        desk.trade(stock, desk.shares_for(stock, 10_000) - desk.held(stock), at_once=True)
        yield chance.between(22, 30)
        desk.trade(stock, -desk.held(stock))


def scale_in_and_out(desk: Desk, stock: Contract) -> Habit:
    """Trades in bursts, so that each trade but the last is overtaken by the next."""
    chance = desk.chance(stock.symbol)
    while True:
        yield chance.between(25, 45)
        for wait in (0, 1, 3, chance.between(24, 35)):
            desk.trade(stock, desk.shares_for(stock, chance.between(12_000, 20_000)))
            yield wait
        for wait, parts_left in ((1, 3), (2, 2), (1, 1)):
            desk.trade(stock, -(desk.held(stock) // parts_left))
            yield wait


def collect_dividends(desk: Desk, stock: Contract) -> Habit:
    yield 30
    while True:
        dividend = round(desk.held(stock) * desk.close(stock) * Decimal("0.004"), 2)
        desk.books.pay("Dividends", dividend, stock)
        desk.books.pay("Withholding Tax", round(dividend * Decimal("-0.15"), 2), stock)
        yield 63


TOP_UP_FIRST, TOP_UP_EVERY = 50, 60


def top_up(desk: Desk, stock: Contract) -> Habit:
    """Adds to a long-term holding on a fixed schedule. The broker rebooks every fourth fill."""
    yield TOP_UP_FIRST
    for rebooked in cycle((False, False, True, False)):
        [fill] = desk.trade(stock, desk.shares_for(stock, 9_000), at_once=True)
        yield 2
        if rebooked:
            desk.books.rebook(fill, fill.price - Decimal("0.04"))
        yield TOP_UP_EVERY - 2


def transfer_and_sell(desk: Desk, stock: Contract) -> Habit:
    while True:
        yield 70
        desk.books.transfer(stock, Decimal(400))
        yield 45
        desk.trade(stock, -150, bucket="risk_reduction")
        yield 80
        desk.trade(stock, -250)
        yield 57


def trade_options(desk: Desk, stock: Contract) -> Habit:
    """A bought option, a spread, a put that should expire and one that should be assigned."""
    for right in cycle("CP"):
        yield 6
        bought = _option(desk, stock, right, 1.0, days=60)
        desk.trade(bought, 4)
        yield 8
        desk.trade(bought, -1, bucket="theta_hygiene")
        yield 7
        desk.trade(bought, -3, bucket="option_exit_review")
        yield 4
        spread = {
            _option(desk, stock, "C", 0.95, days=45): 5,
            _option(desk, stock, "C", 1.10, days=45): -5,
        }
        desk.trade_together(spread)
        yield 15
        desk.trade_together({leg: -quantity for leg, quantity in spread.items()})
        yield 3
        desk.trade(_option(desk, stock, "P", 0.85, days=21), -3)
        yield 22
        desk.trade(_option(desk, stock, "P", 1.12, days=14), -2)
        yield 28
        if held := desk.held(stock):
            desk.trade(stock, -held)
        yield 20


def hold_options(desk: Desk, stock: Contract) -> Habit:
    """Always holds a call and a put with months to run, and replaces them before they expire."""
    yield 12
    while True:
        held = [
            _option(desk, stock, "C", 1.05, days=240),
            _option(desk, stock, "P", 0.95, days=240),
        ]
        for option in held:
            desk.trade(option, 2)
        yield 100
        for option in held:
            desk.trade(option, -2)


def run_a_wheel(desk: Desk, stock: Contract) -> Habit:
    """Writes puts until the shares are assigned, and then calls until they are called away."""
    yield 8
    while True:
        right, moneyness = ("C", 1.02) if desk.held(stock) else ("P", 0.99)
        written = _option(desk, stock, right, moneyness, days=25)
        desk.trade(written, -2)
        while desk.held(written):
            yield 1
        yield 1


def move_cash(desk: Desk) -> Habit:
    if "EUR" in desk.books.quotes.currencies:
        desk.books.buy_euros(desk.later(), 30_000, Decimal(-2))
    for amount in cycle((20_000, 0, 5_000, 0, -8_000, 0, 5_000)):
        yield 21
        desk.books.pay("Broker Interest Received", Decimal("148.20"))
        desk.books.pay("Broker Interest Paid", Decimal("-21.35"))
        desk.books.pay("Other Fees", Decimal("-4.50"))
        if amount:
            desk.books.pay(DEPOSIT, Decimal(amount))


def _option(desk: Desk, stock: Contract, right: str, moneyness: float, *, days: int) -> Contract:
    strike = round(float(desk.close(stock)) * moneyness)
    return contracts.option(stock, right, strike, _expiry_from(desk.today + days * DAY))


def _expiry_from(day: date) -> date:
    """The last session of that day's week."""
    return previous_session(day + (5 - day.weekday()) % 7 * DAY)
