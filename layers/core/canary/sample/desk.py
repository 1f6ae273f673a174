"""Where the sample trader's orders become fills."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

from canary.sample.books import Books
from canary.sample.chance import Chance, rounded
from canary.sample.contracts import Contract
from canary.sample.ledger import Fill

_CENT = Decimal("0.01")
_SECOND = timedelta(seconds=1)
_OPENING_BELL = time(9, 30)


class Desk:
    def __init__(self, books: Books, seed: int) -> None:
        self.books = books
        self._seed = seed
        self._chance = Chance(seed, "desk")
        self._clock = datetime.min

    @property
    def today(self) -> date:
        return self.books.today

    def chance(self, name: str) -> Chance:
        return Chance(self._seed, f"habit/{name}")

    def held(self, contract: Contract) -> int:
        return int(self.books.held(contract))

    def close(self, contract: Contract) -> Decimal:
        return self.books.quotes.close(contract, self.today)

    def can_trade(self, stock: Contract) -> bool:
        """Whether the stock is listed, and its exchange is open."""
        return self.today in self.books.quotes.closes[stock]

    def shares_for(self, stock: Contract, money: int) -> int:
        return max(10, int(money / self.close(stock)) // 10 * 10)

    def later(self) -> datetime:
        """The time of the next order. A day's orders follow one another."""
        self._clock = max(self._clock, datetime.combine(self.today, _OPENING_BELL))
        self._clock += self._chance.between(60, 2400) * _SECOND
        return self._clock

    def trade(
        self, contract: Contract, quantity: int, *, bucket: str | None = None, at_once: bool = False
    ) -> list[Fill]:
        """Fills an order near the day's close, in up to three parts unless `at_once`."""
        order, at = self.books.new_order(bucket=bucket), self.later()
        price, parts = self._price(contract), self._chance.one_of((1, 1, 2, 3))
        if at_once or abs(quantity) < 30:
            parts = 1
        part = int(quantity / parts)
        sizes = [part] * (parts - 1) + [quantity - part * (parts - 1)]
        step = _CENT if quantity > 0 else -_CENT
        return [
            self.books.trade(order, contract, at + n * _SECOND, size, price + n * step)
            for n, size in enumerate(map(Decimal, sizes))
        ]

    def trade_together(self, legs: dict[Contract, int]) -> None:
        parent, at = self.books.new_order(), self.later()
        for leg, quantity in legs.items():
            order = self.books.new_order(parent=parent)
            self.books.trade(order, leg, at, Decimal(quantity), self._price(leg))

    def _price(self, contract: Contract) -> Decimal:
        price = rounded(float(self.close(contract)) * (1 + 0.006 * self._chance.shock()))
        return max(price, 5 * _CENT)
