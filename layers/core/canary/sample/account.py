"""A generated trading account, and the files that its owner would import."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from math import prod
from typing import NamedTuple

from canary.common.calendars.nyse import DAY, is_session, sessions_between
from canary.sample import contracts
from canary.sample.books import Books
from canary.sample.contracts import BASE_CURRENCY
from canary.sample.desk import Desk
from canary.sample.habits import TOP_UP_EVERY, TOP_UP_FIRST, Habit, all_habits
from canary.sample.ledger import Ledger
from canary.sample.protection import protection_records
from canary.sample.quotes import Quotes, Reorganization, Split, Walk, previous_weekday, weekdays
from canary.sample.rows import plain
from canary.sample.statement import Heading, statement_lines

SEED = 6
FIRST_DAY = date(2025, 1, 1)
LAST_DAY = date(2025, 12, 31)
NUMBER = "U0001234"

_OPENING_CASH = Decimal(220_000)
_STATEMENTS_READY = time(5)
_RESTATED_AFTER = 9 * DAY
_SESSIONS_A_YEAR = 240
# Ten sessions after a top-up, so that the split cuts that decision's longest horizon short.
_FIRST_SPLIT = TOP_UP_FIRST + TOP_UP_EVERY + 10
_WALKS = {
    contracts.ALDER: Walk(84, 1.2),
    contracts.BIRCH: Walk(46, 0.8, 0.012),
    contracts.CEDAR: Walk(152, 1.4, 0.018),
    contracts.GROVE: Walk(118, 1.0, 0.005),
    contracts.HAZEL: Walk(63, 1.1, 0.02),
    contracts.LARCH: Walk(37, 1.6, 0.024),
    contracts.MAPLE: Walk(340, 1.0, 0.012, 0.0006),
    contracts.ROWAN: Walk(58, 0.7, 0.011),
    contracts.SPRUCE: Walk(126, 1.1),
    contracts.TANNE: Walk(72, 0.6, 0.014),
    contracts.YEW: Walk(64, 0.9, 0.015),
}


class Restatement(NamedTuple):
    """Statements generated before `corrected` overstate one commission of `day`."""

    day: date
    corrected: date


class SampleAccount:
    """The defaults give the demo's year. A later `last` extends the same history.

    About once a year there is a split, a transfer, a cancelled fill and a restatement. With
    `single_currency`, it trades only in dollars.
    """

    walks = _WALKS

    def __init__(
        self,
        seed: int = SEED,
        first: date = FIRST_DAY,
        last: date = LAST_DAY,
        number: str = NUMBER,
        *,
        single_currency: bool = False,
    ) -> None:
        if last < first:
            raise ValueError(f"The account would end on {last}, before it begins on {first}.")
        self.seed, self.first, self.last, self.number = seed, first, last, number
        sessions = sessions_between(first, last)
        self.splits = tuple(
            Split(contracts.MAPLE, day, 2) for day in sessions[_FIRST_SPLIT::_SESSIONS_A_YEAR]
        )
        self.restatements = tuple(
            Restatement(day, day + _RESTATED_AFTER)
            for day in sessions[TOP_UP_FIRST::_SESSIONS_A_YEAR]
        )
        self.reorganizations = self.plan_reorganizations(sessions)
        walks = {
            contract: walk
            for contract, walk in self.walks.items()
            if contract.currency == BASE_CURRENCY or not single_currency
        }
        self.quotes = Quotes(seed, first, last, walks, self.splits, self.reorganizations)
        self.stocks = tuple(contract for contract in walks if contract.category == "STK")
        self._drafts: dict[tuple[date, ...], Ledger] = {}

    def plan_reorganizations(self, sessions: Sequence[date]) -> tuple[Reorganization, ...]:
        return ()

    def habits(self, desk: Desk) -> list[Habit]:
        return all_habits(desk)

    @cached_property
    def ledger(self) -> Ledger:
        """The final truth, with every restatement made."""
        return self._simulate(overcharged=())

    def statement(
        self,
        first: date | None = None,
        last: date | None = None,
        *,
        generated: datetime | None = None,
    ) -> bytes:
        """Activity Flex XML for a period, cut to the account's life.

        `generated` is New York time, and by default the morning after the period.
        """
        first, last = max(first or self.first, self.first), min(last or self.last, self.last)
        if last < first:
            raise ValueError(f"The account has no day from {first} to {last}.")
        generated = generated or datetime.combine(last + DAY, _STATEMENTS_READY)
        period = self._ledger_on(generated.date(), through=last).between(first, last)
        heading = Heading(self.number, first, last, generated)
        return _file(statement_lines(heading, period.fills, period, self.quotes))

    def closes(
        self, *, through: date | None = None, split_adjusted: bool = True
    ) -> dict[str, dict[date, Decimal]]:
        """Each stock's and benchmark's closes, as a vendor would give them on `through`."""
        through = through or self.last
        splits = [(s.stock.symbol, s.day, Decimal(s.ratio)) for s in self.splits]
        splits += [(r.stock.symbol, r.day, r.ratio) for r in self.reorganizations if r.kind == "RS"]
        splits = [split for split in splits if split_adjusted and split[1] <= through]
        series: dict[str, dict[date, Decimal]] = {}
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

    def closes_csv(self, *, through: date | None = None, split_adjusted: bool = True) -> bytes:
        return closes_csv(self.closes(through=through, split_adjusted=split_adjusted))

    def protection_jsonl(self, *, through: date | None = None) -> bytes:
        fills = self.ledger.between(self.first, through or self.last).fills
        return _file(json.dumps(record) for record in protection_records(self.number, fills))

    def _ledger_on(self, day: date, *, through: date) -> Ledger:
        """The ledger as the broker had it on a day."""
        wrong = tuple(r.day for r in self.restatements if r.day <= through and day < r.corrected)
        if not wrong:
            return self.ledger
        if wrong not in self._drafts:
            self._drafts[wrong] = self._simulate(overcharged=wrong)
        return self._drafts[wrong]

    def _simulate(self, *, overcharged: Collection[date]) -> Ledger:
        books = Books(self.quotes, previous_weekday(self.first), _OPENING_CASH)
        books.bring_forward(contracts.MAPLE, 120)
        books.close_day()
        desk = Desk(books, self.seed, overcharged)
        waits = dict.fromkeys(self.habits(desk), 0)
        for day in weekdays(self.first, self.last):
            books.open_day(day)
            if is_session(day):
                for habit, wait in waits.items():
                    while not wait:
                        wait = next(habit)
                    waits[habit] = wait - 1
            books.close_day()
        return books.ledger


def closes_csv(series: Mapping[str, Mapping[date, Decimal]]) -> bytes:
    """One long file for `canary prices import`."""
    lines = (
        f"{symbol},{day},{plain(close)}"
        for symbol, closes in series.items()
        for day, close in closes.items()
    )
    return _file(("symbol,date,close", *lines))


def _file(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
