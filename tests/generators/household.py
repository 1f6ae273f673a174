"""Five years of three accounts in two currencies, with the true sums kept beside the statements.

The main account is in dollars and the second in euros. The third opens late, with a balance. Every
few weeks money comes in, or moves from one to another.
"""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from math import prod
from random import Random

from canary.common.calendars.nyse import is_session
from tests.support import flex

FIRST, LAST = date(2021, 1, 1), date(2025, 12, 31)
DAY = timedelta(days=1)


@dataclass
class Account:
    number: str
    base: str
    stock: dict
    first: date
    cash: Decimal
    shares: int = 0
    price: Decimal = Decimal(50)
    rows: list = field(default_factory=list)
    equity: dict = field(default_factory=dict)
    flows: Counter = field(default_factory=Counter)

    def move(self, day, amount):
        self.cash += amount
        self.flows[day] += amount
        self.rows.append(flex.cash(str(day), amount, currency=self.base))

    def close(self, day):
        self.equity[day] = self.cash + self.shares * self.price
        self.rows.append(flex.equity(str(day), self.equity[day]))


class Household:
    def __init__(self, seed):
        chance, rate = Random(seed), Decimal("1.2")
        late = date(2022, 1, 1) + chance.randrange(700) * DAY
        baum = flex.stock("BAUM", currency="EUR", listingExchange="IBIS")
        self.accounts = [
            Account("U1111111", "USD", flex.ACME, FIRST, Decimal(400_000)),
            Account("U2222222", "EUR", baum, FIRST, Decimal(60_000)),
            Account("U3333333", "USD", flex.ACME, _weekday_from(late), Decimal(20_000)),
        ]
        self.rates, self.outside = {}, Counter()
        self.days = [
            day
            for n in range(-1, (LAST - FIRST).days + 1)
            if (day := FIRST + n * DAY).weekday() < 5
        ]
        for day, following in zip(self.days, [*self.days[1:], None], strict=True):
            rate = self.rates[day] = round(rate * Decimal(1 + chance.gauss(0, 0.004)), 4)
            held = [each for each in self.accounts if day >= each.first]
            for each in held:
                each.price = round(each.price * Decimal(1 + chance.gauss(0.0003, 0.012)), 2)
                if is_session(day) and chance.random() < 0.03:
                    size = chance.randrange(-each.shares, 200) or 1
                    each.cash -= size * each.price + 1
                    each.shares += size
                    each.rows.append(
                        flex.buy(
                            str(day),
                            size,
                            each.price,
                            each.stock,
                            ibCommission=-1,
                            fifoPnlRealized=1,
                        )
                    )
            if held and chance.random() < 0.05:
                amount, (source, target) = (
                    Decimal(chance.randrange(500, 2000)),
                    chance.sample(held, 2),
                )
                target.move(day, amount)
                dollars = amount * self.rate(target.base, "USD", day)
                if chance.random() < 0.5 and source.base == "USD":
                    source.move(day, -dollars)
                else:
                    self.outside[day] += dollars
            for each in self.accounts:
                if each in held or following == each.first:
                    each.close(day)
            self.accounts[0].rows.append(flex.rate(str(day), rate))

    def statements(self):
        return [
            flex.statement(
                *each.rows,
                flex.held(each.shares, each.stock, markPrice=each.price),
                first=str(each.first),
                last=str(LAST),
                account=each.number,
                base=each.base,
            )
            for each in self.accounts
        ]

    def rate(self, source, target, day):
        dollars = {"USD": 1, "EUR": self.rates[day]}
        return Decimal(dollars[source]) / dollars[target]

    def equity(self, day, currency):
        held = [each for each in self.accounts if day >= each.first or each.first == FIRST]
        return sum(each.equity[day] * self.rate(each.base, currency, day) for each in held)

    def flow(self, day, currency):
        """Only what came from outside, and the late account's balance."""
        late, amount = self.accounts[-1], self.outside[day] * self.rate("USD", currency, day)
        if day == late.first:
            opening = min(late.equity)
            amount += late.equity[opening] * self.rate("USD", currency, opening)
        return amount

    def result(self, first, last, currency="USD"):
        """The gain, the flows and the time-weighted return in per cent."""
        days = [
            max(d for d in self.days if d < first),
            *(d for d in self.days if first <= d <= last),
        ]
        equity = [self.equity(day, currency) for day in days]
        flows = [self.flow(day, currency) for day in days[1:]]
        growth = prod(b / (a + flow) for a, b, flow in zip(equity, equity[1:], flows, strict=False))
        return equity[-1] - equity[0] - sum(flows), sum(flows), 100 * (growth - 1)


def _weekday_from(day):
    return day + max(7 - day.weekday(), 0) * DAY if day.weekday() > 4 else day
