"""The broker's own totals of flows, and what they show that no row does.

Bill payments and card spending have no rows, and a query can leave out deposits. A total says how
much moved in its period but not on which day, so it completes the flows of some periods and not of
others.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from canary.edge.model.evidence import BASE_SUMMARY, NAV_FLOWS, Evidence
from canary.edge.review.arithmetic import CENT, ZERO
from canary.edge.review.period import Period
from canary.edge.review.unknown import Figure

SOME_DEPOSITS = "some_deposits"
"""Stands for a line, where deposits have rows that do not come to the broker's total."""

_RATE_ROUNDING = Decimal("0.0001")
_LINES = {"internal_transfers": "transfers", "asset_transfers": "transfers"}
_NAMES = {
    "deposits": "deposits and withdrawals",
    SOME_DEPOSITS: "deposits and withdrawals",
    "transfers": "transfers",
    "debit_card": "debit card spending",
    "bill_pay": "bill payments",
    "grants": "stock grants",
    "unknown": "a line of an unknown kind",
}


class Flow(NamedTuple):
    day: date
    amount: Figure
    """In base currency."""
    line: str


class Totals(NamedTuple):
    period: Period
    generated: int
    lines: Mapping[str, Decimal]
    """Only those that the query selected."""
    unknown_lines: tuple[str, ...] = ()
    has_every_transfer: bool = False
    """Whether it leaves out no internal transfer, whose row may look like a deposit's."""


def flow_totals(evidence: Evidence) -> list[Totals]:
    """Change in NAV's, and the Cash Report's for a period without it. The newest first."""
    found = {}
    for row in evidence.cash_balances:
        if row.currency == BASE_SUMMARY:
            lines = _lines(row, ("deposits", "debit_card", "bill_pay"))
            days, has_every_transfer = (row.first, row.last), row.internal_transfers == 0
            found[days] = Totals(
                Period(*days), row.generated, lines, has_every_transfer=has_every_transfer
            )
    for nav in evidence.nav_changes:
        if nav.first and nav.last and (lines := _lines(nav, NAV_FLOWS)):
            days, has_every_transfer = (nav.first, nav.last), nav.internal_transfers is not None
            found[days] = Totals(
                Period(*days), nav.generated, lines, nav.unknown_lines, has_every_transfer
            )
    stated = (each for each in found.values() if each.lines)
    return sorted(stated, key=lambda each: (each.generated, each.period), reverse=True)


def names_of(lines: Iterable[str]) -> str:
    return " and ".join(sorted({_NAMES.get(line, line.replace("_", " ")) for line in lines}))


class _Shortfall(NamedTuple):
    totals: Totals
    amount: Decimal | None
    lines: set[str]
    """Those with a total and no row. Without any, the rows only lack an exchange rate."""
    days: set[date]
    """On which it may have moved."""


class UnlistedFlows:
    """Each total gives the difference between two points of the running sum of unlisted flows.
    The sum over a period is known when a chain of totals links its two ends."""

    def __init__(self, totals: Iterable[tuple[Totals, Sequence[Flow]]]) -> None:
        compared = list(filter(None, (_shortfall(*each) for each in totals)))
        self._short = [each for each in compared if each.days]
        doubtful = set().union(*(each.days for each in self._short))
        for each in compared:
            if doubtful and not each.days and "deposits" in each.totals.lines:
                doubtful.difference_update(each.totals.period.weekdays())
        self._days = sorted(doubtful)
        self._sums = self._running_sums()

    def total(self, period: Period) -> Decimal | None:
        start, end = self._ends(period)
        if start == end:
            return ZERO
        (chain, before), (other, after) = (self._sums.get(at, (at, ZERO)) for at in (start, end))
        return after - before if chain == other else None

    def days(self, period: Period) -> list[date]:
        """The days on which one may have moved."""
        return self._days[slice(*self._ends(period))]

    def lines(self, period: Period) -> set[str]:
        days = self.days(period)
        return {line for each in self._short if each.days.intersection(days) for line in each.lines}

    def _ends(self, period: Period) -> tuple[int, int]:
        return bisect_left(self._days, period.first), bisect_right(self._days, period.last)

    def _running_sums(self) -> dict[int, tuple[int, Decimal]]:
        """By the number of doubtful days passed: the chain's first point, and the sum since it."""
        steps = defaultdict(list)
        for totals, amount, _, _ in self._short:
            start, end = self._ends(totals.period)
            if amount is not None:
                steps[start].append((end, amount))
                steps[end].append((start, -amount))
        sums: dict[int, tuple[int, Decimal]] = {}
        for chain in steps:
            waiting = [(chain, ZERO)]
            for at, reached in waiting:
                if at not in sums:
                    sums[at] = chain, reached
                    waiting += [(to, reached + amount) for to, amount in steps[at]]
        return sums


def _shortfall(totals: Totals, flows: Sequence[Flow]) -> _Shortfall | None:
    """`None` when the two cannot be compared, or differ only by rounding or a transfer's value."""
    if totals.unknown_lines:
        return _Shortfall(totals, None, {"unknown"}, set(totals.period.weekdays()))
    listed = {flow.line for flow in flows}
    absent = {line for line, amount in totals.lines.items() if amount and line not in listed}
    if "deposits" in listed and totals.has_every_transfer and _deposits_differ(totals, flows):
        absent.add(SOME_DEPOSITS)
    if absent & {"deposits", SOME_DEPOSITS} and may_hold_a_transfer(totals, flows):
        return None
    flows = [flow for flow in flows if flow.line in totals.lines]
    # Over all lines at once, since the broker and the rows may file one flow under two names.
    amount = sum(totals.lines.values(), ZERO)
    amount -= sum((flow.amount for flow in flows if isinstance(flow.amount, Decimal)), ZERO)
    unvalued = {flow.day for flow in flows if not isinstance(flow.amount, Decimal)}
    if not unvalued and abs(amount) <= CENT:
        return _Shortfall(totals, ZERO, set(), set())
    days = unvalued.union(totals.period.weekdays() if absent else ())
    return _Shortfall(totals, amount, absent, days) if days else None


def may_hold_a_transfer(totals: Totals, flows: Sequence[Flow]) -> bool:
    """The broker files some under deposits, so a total without their line may prove nothing."""
    return "transfers" not in totals.lines and any(flow.line == "transfers" for flow in flows)


def _deposits_differ(totals: Totals, flows: Sequence[Flow]) -> bool:
    rows = [flow.amount for flow in flows if flow.line == "deposits"]
    valued = [amount for amount in rows if isinstance(amount, Decimal)]
    if "deposits" not in totals.lines or len(valued) < len(rows):
        return False
    slack = CENT + _RATE_ROUNDING * sum(map(abs, valued))
    return abs(totals.lines["deposits"] - sum(valued)) > slack


def _lines(row: object, names: Iterable[str]) -> dict[str, Decimal]:
    lines: dict[str, Decimal] = defaultdict(Decimal)
    for name in names:
        if (amount := getattr(row, name)) is not None:
            lines[_LINES.get(name, name)] += amount
    return dict(lines)
