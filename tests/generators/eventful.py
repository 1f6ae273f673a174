"""The sample account with corporate actions, grants, taxes, a future and accruals besides."""

from decimal import Decimal

from canary.common.calendars.nyse import sessions_between
from canary.sample.chance import Chance
from canary.sample.contracts import Contract
from canary.sample.desk import Desk
from canary.sample.habits import Habit, swing
from canary.sample.quotes import Walk
from tests.generators.account import SampleAccount
from tests.generators.events import EventfulBooks, EventfulQuotes, Reorganization, sections

PINYON = Contract(990_000_111, "PINYON", exchange="NYSE")
SPROUT = Contract(990_000_112, "SPROUT", exchange="NYSE")
ELDER = Contract(990_000_113, "ELDER")
WILLOW = Contract(990_000_114, "WILLOW")
ASPEN = Contract(990_000_115, "ASPEN", exchange="NYSE")
OLD_LINDEN = Contract(990_000_116, "LINDEN")
LINDEN = Contract(990_000_117, "LINDEN")
WALNUT = Contract(990_000_118, "WALNUT")
CHENE = Contract(990_000_119, "CHENE", currency="EUR", exchange="SBF")
HOLLY = Contract(990_000_120, "HOLLY", currency="GBP", exchange="LSE")
TIMBER = Contract(990_000_121, "TIMBER", exchange="CME", category="FUT", kind="", multiplier=50)

WALKS = {
    PINYON: Walk(90),
    SPROUT: Walk(15),
    ELDER: Walk(55),
    WILLOW: Walk(30),
    ASPEN: Walk(120),
    OLD_LINDEN: Walk(8),
    LINDEN: Walk(8),
    WALNUT: Walk(170),
    CHENE: Walk(64, 0.6),
    HOLLY: Walk(22, 0.6),
    TIMBER: Walk(900, 1.0, 0.004),
}
_REORGANIZATIONS = (
    ("SO", PINYON, SPROUT, Decimal(1)),
    ("TC", ELDER, None, Decimal(1)),
    ("TC", WILLOW, ASPEN, Decimal("0.25")),
    ("RS", OLD_LINDEN, LINDEN, Decimal("0.1")),
)


class EventfulAccount(SampleAccount):
    walks = SampleAccount.walks | WALKS
    books, sections = EventfulBooks, staticmethod(sections)

    def quotes_of(self, walks):
        """With a reorganization of each kind, between the 30th and the 120th session."""
        chance, sessions = (
            Chance(self.seed, "reorganizations"),
            sessions_between(self.first, self.last),
        )
        self.reorganizations = tuple(
            Reorganization(kind, stock, sessions[at], into, ratio)
            for kind, stock, into, ratio in _REORGANIZATIONS
            if (at := chance.between(30, 120)) < len(sessions)
        )
        terms = self.seed, self.first, self.last, walks, self.splits
        return EventfulQuotes(*terms, reorganizations=self.reorganizations)

    def split_ratios(self):
        reverse = [(r.stock.symbol, r.day, r.ratio) for r in self.reorganizations if r.kind == "RS"]
        return super().split_ratios() + reverse

    def habits(self, desk: Desk) -> list[Habit]:
        return super().habits(desk) + eventful_habits(desk)


def eventful_habits(desk: Desk) -> list[Habit]:
    quotes = desk.books.quotes
    abroad = [
        buy_taxed(desk, CHENE),
        swing(desk, HOLLY),
        accrue_dividends(desk, HOLLY),
    ]
    return [
        *(abroad if quotes.currencies else [accrue_dividends(desk, WALNUT)]),
        *(accumulate(desk, stock) for _, stock, _, _ in _REORGANIZATIONS),
        *(_once_listed(desk, stock) for stock in (SPROUT, LINDEN)),
        swing(desk, ASPEN),
        receive_grants(desk, WALNUT),
        trade_futures(desk, TIMBER),
        accrue_interest(desk),
    ]


def accumulate(desk: Desk, stock: Contract) -> Habit:
    """Buys odd lots and never sells, so that a corporate action finds a holding and a remainder."""
    chance = desk.chance(f"accumulate/{stock.symbol}")
    yield chance.between(1, 20)
    while True:
        if desk.can_trade(stock):
            desk.trade(stock, desk.shares_for(stock, 3_000) + chance.between(1, 9))
        yield chance.between(12, 40)


def buy_taxed(desk: Desk, stock: Contract) -> Habit:
    """Buys with one order or two, which share the day's tax, and sells untaxed."""
    chance = desk.chance(stock.symbol)
    while True:
        yield chance.between(10, 35)
        while not desk.can_trade(stock):
            yield 1
        if desk.held(stock) and chance.fraction() < 0.5:
            desk.trade(stock, -desk.held(stock))
            continue
        sizes = [desk.shares_for(stock, 4_000 * n) for n in range(1, chance.between(2, 3))]
        fills = [fill for size in sizes for fill in desk.trade(stock, size)]
        desk.books.tax_purchase(stock, -sum((fill.proceeds for fill in fills), Decimal(0)))


def receive_grants(desk: Desk, stock: Contract) -> Habit:
    """Buys, is granted more, buys again, and moves it all to another broker."""
    chance = desk.chance(stock.symbol)
    while True:
        yield chance.between(5, 25)
        desk.trade(stock, desk.shares_for(stock, 6_000))
        yield chance.between(3, 30)
        desk.books.grant(stock, Decimal("2.5"))
        yield chance.between(3, 30)
        desk.trade(stock, desk.shares_for(stock, 6_000))
        yield chance.between(15, 40)
        desk.books.transfer(stock, -desk.books.held(stock))


def trade_futures(desk: Desk, future: Contract) -> Habit:
    chance = desk.chance(future.symbol)
    while True:
        yield chance.between(5, 30)
        if change := chance.between(-2, 2) - desk.held(future):
            desk.trade(future, change)


def accrue_dividends(desk: Desk, stock: Contract) -> Habit:
    """A dividend is owed for fifteen sessions, and then paid in the stock's own currency."""
    books = desk.books
    while True:
        yield 40
        dividend = round(desk.held(stock) * desk.close(stock) / 100, 2)
        books.dividend_accruals = dividend * books.quotes.rate(stock.currency, desk.today)
        yield 15
        books.dividend_accruals = Decimal(0)
        if dividend:
            books.pay("Dividends", dividend, stock)


def accrue_interest(desk: Desk) -> Habit:
    books = desk.books
    while True:
        for _ in range(22):
            books.interest_accruals += Decimal("1.15")
            yield 1
        books.pay("Broker Interest Received", books.interest_accruals)
        books.interest_accruals = Decimal(0)


def _once_listed(desk: Desk, stock: Contract) -> Habit:
    while not desk.can_trade(stock):
        yield 1
    yield from swing(desk, stock)
