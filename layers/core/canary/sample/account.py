"""A generated trading account, and the files that its owner would import."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from hashlib import sha256

from canary.common.calendars.nyse import DAY, is_session, new_york, sessions_between
from canary.sample import contracts
from canary.sample.books import Books
from canary.sample.desk import Desk
from canary.sample.habits import TOP_UP_EVERY, TOP_UP_FIRST, Habit, all_habits
from canary.sample.ledger import Fill, Ledger
from canary.sample.quotes import Quotes, Split, Walk, previous_weekday, weekdays
from canary.sample.rows import Heading, order_reference, plain
from canary.sample.statement import sections, statement_lines

SEED = 6
FIRST_DAY = date(2025, 1, 1)
LAST_DAY = date(2025, 12, 31)
NUMBER = "U0001234"

OPENING_CASH = Decimal(220_000)
# Ten sessions after a top-up, so that the split cuts that decision's longest horizon short.
_FIRST_SPLIT = TOP_UP_FIRST + TOP_UP_EVERY + 10
WALKS = {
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


class SampleAccount:
    """The demo's year, with a split, a transfer and a cancelled fill."""

    def __init__(self) -> None:
        self.quotes = Quotes(SEED, FIRST_DAY, LAST_DAY, WALKS, splits(FIRST_DAY, LAST_DAY))
        desk = Desk(Books(self.quotes, previous_weekday(FIRST_DAY), OPENING_CASH), SEED)
        self.ledger = simulate(desk, all_habits(desk), LAST_DAY)

    def statement(self) -> bytes:
        heading = Heading(NUMBER, FIRST_DAY, LAST_DAY, datetime.combine(LAST_DAY + DAY, time(5)))
        return text_file(statement_lines(heading, sections(heading, self.ledger, self.quotes)))

    def closes_csv(self) -> bytes:
        series = {stock.symbol: closes for stock, closes in self.quotes.closes.items()}
        for stock, on, ratio in self.quotes.splits:
            closes = series[stock.symbol].items()
            series[stock.symbol] = {day: c / ratio if day < on else c for day, c in closes}
        return closes_csv(series | self.quotes.benchmarks)

    def protection_jsonl(self) -> bytes:
        return text_file(map(json.dumps, protection_records(NUMBER, self.ledger.fills)))


def splits(first: date, last: date) -> tuple[Split, ...]:
    """About one a year."""
    days = sessions_between(first, last)[_FIRST_SPLIT::240]
    return tuple(Split(contracts.MAPLE, day, 2) for day in days)


def simulate(desk: Desk, habits: Iterable[Habit], last: date) -> Ledger:
    books = desk.books
    books.bring_forward(contracts.MAPLE, 120)
    books.close_day()
    waits = dict.fromkeys(habits, 0)
    for day in weekdays(books.today + DAY, last):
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
    lines = (f"{s},{day},{plain(c)}" for s, closes in series.items() for day, c in closes.items())
    return text_file(("symbol,date,close", *lines))


def text_file(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def protection_records(account: str, fills: Iterable[Fill]) -> Iterator[dict[str, object]]:
    """One proposal for each order that the tooling placed, and one record for each of its fills."""
    owner = {"account": account, "mode": "live"}
    proposed = set()
    for fill in fills:
        if not (reference := order_reference(fill)):
            continue
        order = {"order_reference": reference, "preview_token": _digest(reference)}
        if reference not in proposed:
            proposed.add(reference)
            yield {"kind": "proposal", **owner, **order, **_proposal(fill)}
        execution = {"execution_id": fill.execution_id, "conid": str(fill.contract.conid)}
        yield {"kind": "execution", **owner, **execution, **order}


def _proposal(fill: Fill) -> dict[str, object]:
    submitted = fill.time.replace(tzinfo=new_york()) - timedelta(seconds=20)
    return {
        "type": "submitted",
        "time": submitted.isoformat(),
        "bucket": fill.order.bucket,
        "key": f"{fill.order.bucket}:{fill.contract.conid}",
        "revision": "1",
        "policy_id": "generated-sample-policy",
        "policy_version": "1",
        "policy_fingerprint": _digest("generated-sample-policy"),
    }


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:24]
