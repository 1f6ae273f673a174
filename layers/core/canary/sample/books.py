"""The sample broker's bookkeeping: cash, first-in first-out lots, and each day's equity."""

from collections import defaultdict, deque
from datetime import date, datetime, time
from decimal import Decimal
from itertools import count

from canary.sample.contracts import BASE_CURRENCY, EURO, Contract
from canary.sample.ledger import ONE, ZERO, DayEnd, Delivery, Fill, Ledger, Order, Payment, Position
from canary.sample.quotes import Quotes

_BOOKING_TIME = time(16, 20)
_MILLIONTH = Decimal("0.000001")


class Lots:
    """One contract's open lots, oldest first. Quantities and costs are negative when short."""

    def __init__(self) -> None:
        self.quantity = ZERO
        self.cost = ZERO
        self._lots: deque[tuple[Decimal, Decimal]] = deque()

    def move(self, quantity: Decimal, paid: Decimal) -> Decimal:
        """Closes the oldest lots, opens one with what is left, and returns the realized P/L."""
        realized = ZERO
        self.quantity += quantity
        self.cost += paid
        while quantity and self._lots and self._lots[0][0] * quantity < 0:
            held, cost = self._lots.popleft()
            closed = held if abs(held) <= abs(quantity) else -quantity
            cost_share, paid_share = _share(cost, closed, held), _share(paid, -closed, quantity)
            if closed != held:
                self._lots.appendleft((held - closed, cost - cost_share))
            realized -= cost_share + paid_share
            quantity, paid = quantity + closed, paid - paid_share
        if quantity:
            self._lots.append((quantity, paid))
        self.cost += realized
        return realized

    def undo_newest(self) -> None:
        quantity, cost = self._lots.pop()
        self.quantity -= quantity
        self.cost -= cost

    def split(self, ratio: int) -> None:
        self._lots = deque((quantity * ratio, cost) for quantity, cost in self._lots)
        self.quantity *= ratio


def _share(amount: Decimal, part: Decimal, whole: Decimal) -> Decimal:
    return amount if part == whole else (amount * part / whole).quantize(_MILLIONTH)


class Books:
    def __init__(self, quotes: Quotes, today: date, cash: Decimal) -> None:
        self.quotes = quotes
        self.today = today
        self.ledger = Ledger()
        self._cash: dict[str, Decimal] = defaultdict(Decimal, {BASE_CURRENCY: cash})
        self._lots: dict[Contract, Lots] = defaultdict(Lots)
        self._numbers = count(1)

    def held(self, contract: Contract) -> Decimal:
        return self._lots[contract].quantity if contract in self._lots else ZERO

    def new_order(self, *, parent: Order | None = None, bucket: str | None = None) -> Order:
        number = next(self._numbers)
        return Order(number, parent.number if parent else number, bucket)

    def bring_forward(self, stock: Contract, quantity: int) -> None:
        """A holding from before the first statement."""
        self._lots[stock].move(Decimal(quantity), quantity * self.quotes.close(stock, self.today))

    def commission_on(self, contract: Contract, quantity: Decimal) -> Decimal:
        each = Decimal("0.65") if contract.underlying else Decimal("0.005")
        return -max(ONE, abs(quantity) * each)

    def trade(
        self, order: Order, contract: Contract, at: datetime, quantity: Decimal, price: Decimal
    ) -> Fill:
        fill = self._fill(order, contract, at, quantity, price)
        return self._post(fill._replace(commission=self.commission_on(contract, quantity)))

    def rebook(self, fill: Fill, price: Decimal) -> None:
        """Cancels a contract's newest opening fill and books it again. The commission stands."""
        self._lots[fill.contract].undo_newest()
        again = fill._replace(reported=self.today, commission=ZERO, indicator="")
        undone = again._replace(number=next(self._numbers), quantity=-fill.quantity)
        self._settle(
            undone._replace(basis=-fill.basis, kind="TradeCancel", note="Ca", cancels=fill)
        )
        self._post(again._replace(number=next(self._numbers), price=price), -fill.commission)

    def buy_euros(self, at: datetime, euros: int, commission: Decimal) -> None:
        rate, order = self.quotes.rate("EUR", self.today), self.new_order()
        number, size = next(self._numbers), Decimal(euros)
        self._cash["EUR"] += euros
        self._settle(Fill(number, order, EURO, at, self.today, size, rate, commission, ZERO, ONE))

    def pay(self, kind: str, amount: Decimal, stock: Contract | None = None) -> None:
        """In the stock's currency, or else the base one."""
        currency = stock.currency if stock else BASE_CURRENCY
        self._cash[currency] += amount
        number, rate = next(self._numbers), self.quotes.rate(currency, self.today)
        self.ledger.payments.append(
            Payment(number, self.today, kind, amount, stock, currency, rate)
        )

    def transfer(self, stock: Contract, quantity: Decimal) -> None:
        value = quantity * self.quotes.close(stock, self.today)
        self._lots[stock].move(quantity, value)
        self.ledger.transfers.append(
            Delivery(next(self._numbers), self.today, stock, quantity, value)
        )

    def open_day(self, day: date) -> None:
        self.today = day
        for split in self.quotes.splits:
            if split.day == day and (held := self.held(split.stock)):
                self._lots[split.stock].split(split.ratio)
                added = held * (split.ratio - 1)
                self.ledger.splits.append(Delivery(next(self._numbers), day, split.stock, added))

    def close_day(self) -> None:
        day, close, rate = self.today, self.quotes.close, self.quotes.rate
        for contract in [c for c in self._lots if c.expiry == day and self.held(c)]:
            self._expire(contract)
        positions = [
            Position(c, lots.quantity, lots.cost, close(c, day), rate(c.currency, day))
            for c, lots in self._lots.items()
            if lots.quantity
        ]
        cash = sum((held * rate(currency, day) for currency, held in self._cash.items()), ZERO)
        self.ledger.days.append(DayEnd(day, cash, positions, dict(self._cash)))

    def _expire(self, option: Contract) -> None:
        """In the money, the stock changes hands at the strike and takes over the premium."""
        assert option.underlying
        held = self.held(option)
        if not self.quotes.close(option, self.today):
            self._post(self._booking(option, -held, ZERO, "Ep"))
            return
        note, premium = "Ex" if held > 0 else "A", self._lots[option].cost
        shares = held * option.multiplier * (1 if option.kind == "C" else -1)
        self._post(self._booking(option, -held, ZERO, note), -premium)
        self._post(self._booking(option.underlying, shares, option.strike, note), premium)

    def _booking(self, contract: Contract, quantity: Decimal, price: Decimal, note: str) -> Fill:
        at = datetime.combine(self.today, _BOOKING_TIME)
        fill = self._fill(self.new_order(), contract, at, quantity, price)
        return fill._replace(kind="BookTrade", note=note)

    def _fill(
        self, order: Order, contract: Contract, at: datetime, quantity: Decimal, price: Decimal
    ) -> Fill:
        close = self.quotes.close(contract, self.today)
        number, rate = next(self._numbers), self.quotes.rate(contract.currency, self.today)
        return Fill(number, order, contract, at, self.today, quantity, price, ZERO, close, rate)

    def _post(self, fill: Fill, carried_cost: Decimal = ZERO) -> Fill:
        lots = self._lots[fill.contract]
        before, paid = lots.quantity, carried_cost - fill.proceeds - fill.commission
        realized = lots.move(fill.quantity, paid)
        indicator = _indicator(before, lots.quantity)
        fill = fill._replace(indicator=indicator, basis=paid + realized, realized=realized)
        self._settle(fill)
        return fill

    def _settle(self, fill: Fill) -> None:
        self._cash[fill.contract.currency] += fill.proceeds + fill.commission
        self.ledger.fills.append(fill)


def _indicator(before: Decimal, after: Decimal) -> str:
    if before * after < 0:
        return "C;O"
    return "O" if abs(after) > abs(before) else "C"
