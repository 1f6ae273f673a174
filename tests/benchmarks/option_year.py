"""A year of option trading for the benchmarks: spreads that are closed, expire or are delivered."""

from datetime import datetime, time, timedelta
from decimal import Decimal

from canary.common.calendars.nyse import DAY, previous_session
from canary.sample.contracts import option
from tests.generators.bulk import BulkAccount

_FRIDAY = 4


class OptionAccount(BulkAccount):
    """About `executions` option fills on at most 100 stocks, and the rows of their ends besides."""

    def _day(self, books, chance, numbers):
        bell = datetime.combine(books.today, time(9, 30))
        for number in numbers[::2]:
            at = bell + timedelta(seconds=(number - numbers.start) * 23_400 // len(numbers))
            stock, _ = self._next_order(chance, number)
            friday = books.today + DAY * (_FRIDAY - books.today.weekday() + chance.one_of((7, 14)))
            strike = 5 * round(self._quotes.close(stock, books.today) / 5) + 5
            right, size = chance.one_of("CP"), Decimal(chance.between(1, 5))
            near, far = (
                option(stock, right, each, previous_session(friday + DAY))
                for each in (strike, strike + 5)
            )
            spread = books.new_order()
            for leg, opening in ((near, -size), (far, size)):
                quantity = -books.held(leg) or opening
                price = self._quotes.close(leg, books.today) + Decimal("0.01")
                order = books.new_order(parent=spread)
                books.trade(order, leg, at, quantity, price)
        # With yesterday's expiries and deliveries.
        yield from books.ledger.fills
        books.ledger.fills.clear()
