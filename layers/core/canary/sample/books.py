"""The sample broker's bookkeeping: cash, first-in first-out lots, and each day's equity."""

from collections import defaultdict
from datetime import date, datetime, time
from decimal import Decimal
from itertools import count

from canary.sample.contracts import BASE_CURRENCY, EURO, Contract
from canary.sample.ledger import ONE, ZERO, DayEnd, Delivery, Fill, Ledger, Order, Payment, Position
from canary.sample.lots import Lots
from canary.sample.quotes import Quotes

_BOOKING_TIME = time(16, 20)


def _indicator(before: Decimal, after: Decimal) -> str:
    if before * after < 0:
        return "C;O"
    return "O" if abs(after) > abs(before) else "C"


class Books:
    def __init__(self, quotes: Quotes, today: date, cash: Decimal) -> None:
        self.quotes = quotes
        self.today = today
        self.ledger = Ledger()
        self._cash: dict[str, Decimal] = defaultdict(Decimal, {BASE_CURRENCY: cash})
        self._lots: dict[Contract, Lots] = defaultdict(Lots)
        self._paid_for: dict[Contract, Decimal] = defaultdict(Decimal)
        self._costs: dict[Contract, Decimal] = defaultdict(Decimal)
        self._numbers = count(1)

    def held(self, contract: Contract) -> Decimal:
        return self._lots[contract].quantity if contract in self._lots else ZERO

    def new_order(self, *, parent: Order | None = None, bucket: str | None = None) -> Order:
        number = next(self._numbers)
        return Order(number, parent.number if parent else number, bucket)

    def bring_forward(self, stock: Contract, quantity: int) -> None:
        """A holding from before the first statement."""
        self._lots[stock].move(Decimal(quantity), quantity * self.quotes.close(stock, self.today))

    def trade(
        self,
        order: Order,
        contract: Contract,
        at: datetime,
        quantity: Decimal,
        price: Decimal,
        commission: Decimal,
    ) -> Fill:
        return self._post(self._fill(order, contract, at, quantity, price, commission))

    def rebook(self, fill: Fill, price: Decimal) -> None:
        """Cancels a contract's newest opening fill and books it again. The commission stands."""
        self._lots[fill.contract].undo_newest()
        self._cash[fill.contract.currency] -= fill.proceeds
        self._paid_for[fill.contract] += fill.proceeds
        again = fill._replace(reported=self.today, commission=ZERO)
        self.ledger.fills.append(
            again._replace(
                number=next(self._numbers),
                quantity=-fill.quantity,
                indicator="",
                basis=-fill.basis,
                kind="TradeCancel",
                note="Ca",
                cancels=fill,
            )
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
        self._paid_for[stock] += value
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
        day, quotes = self.today, self.quotes
        for contract in [c for c in self._lots if c.expiry == day and self.held(c)]:
            self._expire(contract)
        positions = tuple(
            Position(
                c, lots.quantity, lots.cost, quotes.close(c, day), quotes.rate(c.currency, day)
            )
            for c, lots in self._lots.items()
            if lots.quantity
        )
        worth = {
            kind: sum((p.value * p.rate for p in positions if p.contract.category == kind), ZERO)
            for kind in ("STK", "OPT")
        }
        self.ledger.days.append(
            DayEnd(
                day=day,
                cash=sum((held * quotes.rate(c, day) for c, held in self._cash.items()), ZERO),
                stock=worth["STK"],
                options=worth["OPT"],
                positions=positions,
                balances=dict(self._cash),
                paid_for=self._paid_for,
                costs=self._costs,
            )
        )
        self._paid_for, self._costs = defaultdict(Decimal), defaultdict(Decimal)

    def _expire(self, option: Contract) -> None:
        """In the money, the stock changes hands at the strike and takes over the premium."""
        assert option.underlying is not None
        assert option.strike is not None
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
        fill = self._fill(self.new_order(), contract, at, quantity, price, ZERO)
        return fill._replace(kind="BookTrade", note=note)

    def _fill(
        self,
        order: Order,
        contract: Contract,
        at: datetime,
        quantity: Decimal,
        price: Decimal,
        commission: Decimal,
    ) -> Fill:
        close = self.quotes.close(contract, self.today)
        rate = self.quotes.rate(contract.currency, self.today)
        number = next(self._numbers)
        return Fill(
            number, order, contract, at, self.today, quantity, price, commission, close, rate
        )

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
        self._paid_for[fill.contract] -= fill.proceeds
        self._costs[fill.contract] += fill.commission * fill.rate
        self.ledger.fills.append(fill)
