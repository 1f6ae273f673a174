"""Accounts that are large in one way each. `size` is 1 for a usual one, and 10 for ten times it."""

from collections import Counter
from datetime import date
from itertools import cycle, islice
from random import Random

from canary.common.calendars.nyse import sessions_between
from tests.support import flex

LAST = date(2025, 12, 31)
CURRENCIES = "EUR GBP CHF CAD AUD JPY HKD SGD SEK NOK DKK PLN CZK HUF MXN ILS NZD ZAR KRW INR"


class Shape:
    """Rows on evenly spread sessions, with daily equity, closing marks and a price file."""

    def __init__(self, years=1, number=flex.ACCOUNT):
        self.days = [*map(str, sessions_between(date(LAST.year - years + 1, 1, 1), LAST))]
        self.number, self.chance, self.rows, self.contracts = number, Random(years), [], {}

    def spread(self, count, contracts):
        days = (self.days[at * len(self.days) // count] for at in range(count))
        return zip(days, islice(cycle(contracts), count), strict=True)

    def trade(self, count, contracts):
        for at, (day, contract) in enumerate(self.spread(count, contracts)):
            size, price = self.chance.choice((30, 10, -10, -20)), self.chance.randrange(49, 52)
            when = f"{day} {10 + at // 3600 % 6}:{at // 60 % 60:02}:{at % 60:02}"
            self.add(
                flex.buy(when, size, price, contract, ibCommission=-1, fifoPnlRealized=1), contract
            )
        return self

    def add(self, row, contract):
        self.rows.append(row)
        self.contracts[contract["symbol"]] = contract

    def statement(self):
        sizes = Counter()
        for row in self.rows:
            sizes[row.attributes.get("symbol")] += row.moves
        held = [flex.held(sizes[s], each, markPrice=50) for s, each in self.contracts.items()]
        opening = str(date(int(self.days[0][:4]) - 1, 12, 31))
        equity = [flex.equity(d, 10**7 + at % 97) for at, d in enumerate([opening, *self.days])]
        period = {"first": f"{self.days[0][:4]}-01-01", "last": str(LAST), "account": self.number}
        return flex.statement(*self.rows, *held, *equity, **period)

    def closes(self):
        stocks = [s for s, each in self.contracts.items() if each["assetCategory"] == "STK"]
        lines = (
            f"{s},{day},{50 + at % 3 / 4}"
            for s in (*stocks, "SPY")
            for at, day in enumerate(self.days)
        )
        return "\n".join(("symbol,date,close", *lines)).encode()


def stocks(count, **terms):
    names = ("".join(chr(65 + n // 26**place % 26) for place in range(3)) for n in range(count))
    return [flex.stock(f"S{name}", **terms) for name in names]


def symbols(size):
    return [Shape().trade(1_000 * size, stocks(100 * size))]


def one_symbol(size):
    return [Shape().trade(2_000 * size, stocks(1))]


def years(size):
    return [Shape(2 * size).trade(2_000 * size, stocks(20))]


def accounts(size):
    return [Shape(1, f"U555{n:04}").trade(300, stocks(10)) for n in range(3 * size)]


def currencies(size):
    shape, names = Shape(), CURRENCIES.split()[: 2 * size]
    shape.rows += [flex.rate(day, "1.1", name) for name in names for day in shape.days]
    own = [
        e | {"currency": n, "fxRateToBase": "1.1"} for e, n in zip(stocks(20 * size), cycle(names))
    ]
    return [shape.trade(1_000 * size, own)]


def futures(size):
    return [Shape().trade(2_000 * size, stocks(40 * size, assetCategory="FUT", multiplier=50))]


def options(size):
    """Puts on one stock, each left to expire or, one time in ten, assigned."""
    shape, [stock] = Shape(2 * size), stocks(1)
    for at, (day, _) in enumerate(shape.spread(500 * size, [stock])):
        terms = {"underlyingSymbol": stock["symbol"], "underlyingConid": stock["conid"]}
        put = flex.option("P", 50 + at, expiry=day, **terms)
        shape.add(flex.sell(day, 1, 1, put), put)
        shape.add(flex.booked(day, 1, 0, put, notes="Ep" if at % 10 else "A"), put)
        if not at % 10:
            shape.add(flex.booked(day, 100, 50, stock, notes="A"), stock)
            shape.add(flex.sell(f"{day} 17:00", 100, 50, stock), stock)
    return [shape]


def payments(size):
    """With deposits, transfers and splits."""
    shape = Shape().trade(200 * size, held := stocks(50 * size))
    for day, stock in shape.spread(1_000 * size, held):
        shape.rows += [flex.cash(day, 5, "Dividends", **stock), flex.cash(day, 100)]
    for day, stock in shape.spread(50 * size, held):
        shape.rows += [
            flex.corporate_action(day, 10, stock),
            flex.transfer(day, 5, stock, worth=250),
        ]
    return [shape]


SHAPES = (symbols, one_symbol, years, accounts, currencies, futures, options, payments)
