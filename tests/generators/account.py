"""The sample account over any days and from any seed, with statements of any period."""

import json
from dataclasses import fields, replace
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from math import prod
from typing import NamedTuple

from canary.common.calendars.nyse import DAY, sessions_between
from canary.sample import account as demo
from canary.sample.books import Books
from canary.sample.contracts import BASE_CURRENCY
from canary.sample.desk import Desk
from canary.sample.habits import TOP_UP_FIRST, all_habits
from canary.sample.quotes import Quotes, previous_weekday
from canary.sample.rows import Heading
from canary.sample.statement import sections, statement_lines

OVERCHARGE = Decimal(25)


class Restatement(NamedTuple):
    """Statements generated before `corrected` overstate one commission of `day`."""

    day: date
    corrected: date


class SampleAccount:
    """The defaults give the demo's year. A later `last` extends the same history.

    About once a year there is a restatement. With `single_currency`, it trades only in dollars.
    """

    walks, books = demo.WALKS, Books
    habits, sections = staticmethod(all_habits), staticmethod(sections)

    def __init__(
        self,
        seed=demo.SEED,
        first=demo.FIRST_DAY,
        last=demo.LAST_DAY,
        number=demo.NUMBER,
        *,
        single_currency=False,
    ):
        self.seed, self.first, self.last, self.number = seed, first, last, number
        self.splits = demo.splits(first, last)
        days = sessions_between(first, last)[TOP_UP_FIRST::240]
        self.restatements = tuple(Restatement(day, day + 9 * DAY) for day in days)
        walks = {
            contract: walk
            for contract, walk in self.walks.items()
            if contract.currency == BASE_CURRENCY or not single_currency
        }
        self.quotes = self.quotes_of(walks)
        self.stocks = tuple(contract for contract in walks if contract.category == "STK")
        self._drafts = {}

    def quotes_of(self, walks):
        return Quotes(self.seed, self.first, self.last, walks, self.splits)

    def split_ratios(self):
        return [(split.stock.symbol, split.day, Decimal(split.ratio)) for split in self.splits]

    @cached_property
    def ledger(self):
        """The final truth, with every restatement made."""
        return self._simulate(overcharged=())

    def statement(self, first=None, last=None, *, generated=None):
        """Activity Flex XML for a period, cut to the account's life.

        `generated` is New York time, and by default the morning after the period.
        """
        first, last = max(first or self.first, self.first), min(last or self.last, self.last)
        if last < first:
            raise ValueError(f"The account has no day from {first} to {last}.")
        generated = generated or datetime.combine(last + DAY, time(5))
        period = between(self._ledger_on(generated.date(), through=last), first, last)
        heading = Heading(self.number, first, last, generated)
        return demo.text_file(statement_lines(heading, self.sections(heading, period, self.quotes)))

    def closes(self, *, through=None, split_adjusted=True):
        """Each stock's and benchmark's closes, as a vendor would give them on `through`."""
        through = through or self.last
        splits = [split for split in self.split_ratios() if split_adjusted and split[1] <= through]
        series = {}
        for stock in self.stocks:  # a reverse split leaves two contracts with one symbol
            series[stock.symbol] = self.quotes.closes[stock] | series.get(stock.symbol, {})
        return {
            symbol: {
                day: close / prod(ratio for of, on, ratio in splits if of == symbol and day < on)
                for day, close in sorted(closes.items())
                if day <= through
            }
            for symbol, closes in (series | self.quotes.benchmarks).items()
        }

    def closes_csv(self, **terms):
        return demo.closes_csv(self.closes(**terms))

    def protection_jsonl(self):
        records = demo.protection_records(self.number, self.ledger.fills)
        return demo.text_file(map(json.dumps, records))

    def _ledger_on(self, day, *, through):
        """The ledger as the broker had it on a day."""
        wrong = tuple(r.day for r in self.restatements if r.day <= through and day < r.corrected)
        if not wrong:
            return self.ledger
        if wrong not in self._drafts:
            self._drafts[wrong] = self._simulate(overcharged=wrong)
        return self._drafts[wrong]

    def _simulate(self, *, overcharged):
        books = self.books(self.quotes, previous_weekday(self.first), demo.OPENING_CASH)
        overcharge(books, set(overcharged))
        desk = Desk(books, self.seed)
        return demo.simulate(desk, self.habits(desk), self.last)


def overcharge(books, days):
    """On these days, the first fill carries a commission that is later restated."""
    usual = books.commission_on

    def commission_on(contract, quantity):
        if books.today not in days:
            return usual(contract, quantity)
        days.remove(books.today)
        return usual(contract, quantity) - OVERCHARGE

    books.commission_on = commission_on


def between(ledger, first, last):
    """What was reported in a period. Its first day end is the one before the period."""
    opening = [end for end in ledger.days if end.day < first][-1]
    rows = {
        field.name: [
            row
            for row in getattr(ledger, field.name)
            if first <= (row.reported if field.name == "fills" else row.day) <= last
        ]
        for field in fields(ledger)
    }
    return replace(ledger, **rows | {"days": [opening, *rows["days"]]})
