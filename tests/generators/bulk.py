"""A generated year with any number of executions, for measuring speed and memory."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import BinaryIO

from canary.common.calendars.nyse import DAY, sessions_between
from canary.sample.account import FIRST_DAY, LAST_DAY, NUMBER, SEED, closes_csv
from canary.sample.books import Books
from canary.sample.chance import Chance, rounded
from canary.sample.contracts import Contract
from canary.sample.ledger import Fill
from canary.sample.quotes import Quotes, Walk, previous_weekday, weekdays
from canary.sample.rows import Heading
from canary.sample.statement import sections, statement_lines
from tests.generators.activity.statement import period_csv

_OPENING_BELL = time(9, 30)
_SECONDS_OPEN = 23_400
_LARGEST_POSITION = 1_000


class BulkAccount:
    """Exactly `executions` stock fills, spread evenly over the years, in orders of one to three.

    Every symbol is traded if there are executions enough. Some are traded far more than others,
    so that there are both isolated and overlapping decisions.
    """

    def __init__(self, executions: int, symbols: int, *, seed: int = SEED, years: int = 1) -> None:
        if executions < 0 or symbols < 1:
            raise ValueError(f"Cannot make {executions} executions over {symbols} symbols.")
        self._executions, self._seed = executions, seed
        self._stocks = [Contract(991_000_000 + n, _symbol(n)) for n in range(symbols)]
        walks = {stock: Walk(20 + n * 37 % 280) for n, stock in enumerate(self._stocks)}
        self._first = first = FIRST_DAY.replace(year=FIRST_DAY.year - years + 1)
        self._heading = Heading(NUMBER, first, LAST_DAY, datetime.combine(LAST_DAY + DAY, time(5)))
        self._quotes = Quotes(seed, first, LAST_DAY, walks, ())

    def write_statement(self, stream: BinaryIO, *, broker_closes: bool = False) -> None:
        """`broker_closes` adds a row per holding and day."""
        books = self._books()
        books.ledger.fills = list(self._year(books))
        contents = sections(self._heading, books.ledger, self._quotes) | {"OptionEAE": ()}
        if not broker_closes:
            del contents["PriorPeriodPositions"]
        lines = statement_lines(self._heading, contents)
        stream.writelines(f"{line}\n".encode() for line in lines)

    def activity_csv(self) -> bytes:
        """The same year with a row for each order."""
        books = self._books()
        books.ledger.fills = list(self._year(books))
        return period_csv(self._heading, books.ledger, self._quotes)

    def closes_csv(self) -> bytes:
        series = {stock.symbol: closes for stock, closes in self._quotes.closes.items()}
        return closes_csv(series | self._quotes.benchmarks)

    def _books(self) -> Books:
        cash = Decimal(1_000_000 + 100_000 * len(self._stocks))
        return Books(self._quotes, previous_weekday(self._first), cash)

    def _year(self, books: Books) -> Iterator[Fill]:
        sessions = sessions_between(self._first, LAST_DAY)
        due = {day: self._executions * n // len(sessions) for n, day in enumerate(sessions, 1)}
        chance, done = Chance(self._seed, "bulk"), 0
        books.close_day()
        for day in weekdays(self._first, LAST_DAY):
            books.open_day(day)
            if day in due:
                yield from self._day(books, chance, range(done, due[day]))
                done = due[day]
            books.close_day()

    def _day(self, books: Books, chance: Chance, numbers: range) -> Iterator[Fill]:
        bell = datetime.combine(books.today, _OPENING_BELL)
        number = numbers.start
        while number < numbers.stop:
            stock, parts = self._next_order(chance, number)
            parts = min(parts, numbers.stop - number)
            order, size = books.new_order(), _size(chance, books.held(stock), parts)
            price = float(self._quotes.close(stock, books.today)) * (1 + 0.006 * chance.shock())
            for part in range(parts):
                second = (number + part - numbers.start) * _SECONDS_OPEN // len(numbers)
                at, paid = bell + timedelta(seconds=second), rounded(price + part / 100)
                yield books.trade(order, stock, at, size, paid)
            books.ledger.fills.clear()
            number += parts

    def _next_order(self, chance: Chance, number: int) -> tuple[Contract, int]:
        if number < len(self._stocks):
            return self._stocks[number], 1
        draw = chance.fraction()
        return self._stocks[int(draw * draw * len(self._stocks))], chance.one_of((1, 1, 2, 3))


def _size(chance: Chance, held: Decimal, parts: int) -> Decimal:
    """The signed size of each fill: mostly long, sometimes an exit, never without bound."""
    if held and parts == 1 and chance.fraction() < 0.2:
        return -held
    buying = chance.fraction() < 0.7 - float(held) / _LARGEST_POSITION
    return Decimal(chance.between(1, 10) * (10 if buying else -10))


def _symbol(number: int) -> str:
    """GENAAA, GENAAB and so on: longer than any real US ticker."""
    return "GEN" + "".join(chr(ord("A") + number // 26**place % 26) for place in (2, 1, 0))
