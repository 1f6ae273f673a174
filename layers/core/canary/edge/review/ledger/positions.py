"""What the account held at a day's close: the broker's nearest report, and what moved since."""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain
from operator import add, sub

from canary.edge.model.evidence import Evidence, MarkToMarket
from canary.edge.review.arithmetic import ZERO, grouped, sum_if_known
from canary.edge.review.evidence.contracts import Contract
from canary.edge.review.evidence.contradictions import equity_line, unlisted_holdings
from canary.edge.review.ledger.posting import Posting
from canary.edge.review.period import CoveredDays, Period, close_before, nearest_report, proving

Held = Mapping[str, Decimal | None]
"""Quantities by conid. What is not listed is flat, and `None` is a row without a quantity."""


class Anchors:
    """The broker's lists of open positions."""

    def __init__(self, reports: Evidence) -> None:
        self.unlisted = unlisted_holdings(reports)
        listing = proving(reports.statements, "open_positions")
        by_day: dict[date, dict[str, Decimal | None]] = {each.last: {} for each in listing}
        self._listed_on: dict[str, list[date]] = defaultdict(list)
        for row in reports.open_positions:
            if row.conid is None:
                by_day.pop(row.day, None)  # it could be any contract, so "not listed" is not flat
            elif (held := by_day.get(row.day)) is not None:
                held[row.conid] = sum_if_known([held.get(row.conid, ZERO), row.quantity])
                self._listed_on[row.conid].append(row.day)
        self.by_day = {
            day: held for day, held in sorted(by_day.items()) if held or day not in self.unlisted
        }
        self._days_of_line = {
            line: [day for day in self.by_day if line not in self.unlisted.get(day, ())]
            for line in ("stock", "options", None)
        }

    def of(self, contract: Contract, moved_on: Sequence[date]) -> tuple[dict[date, Decimal], bool]:
        """The contract's known quantities, from the list before its life to the one after, and
        whether every list knows it."""
        days = self._days_of_line[equity_line(contract.asset_class)]
        life = [*moved_on, *self._listed_on.get(contract.conid, ())]
        start = max(bisect_left(days, min(life, default=date.max)) - 1, 0)
        around = days[start : bisect_right(days, max(life, default=date.max)) + 1]
        listed = ((day, self.by_day[day].get(contract.conid, ZERO)) for day in around)
        held = {day: quantity for day, quantity in listed if quantity is not None}
        return held, len(held) == len(around) and len(days) == len(self.by_day)

    def latest(self, day: date) -> date | None:
        return max((each for each in self.by_day if each <= day), default=None)


class Positions:
    def __init__(
        self, reports: Evidence, anchors: Anchors, postings: Mapping[str, Sequence[Posting]]
    ) -> None:
        self._conids = postings.keys()
        self._postings = list(chain.from_iterable(postings.values()))
        self._day_at = [each.statement_day for each in self._postings].__getitem__
        self._by_day = array("I", sorted(range(len(self._postings)), key=self._day_at))
        self._reports: dict[date, Held] = _summaries(reports) | anchors.by_day
        self._days = sorted(self._reports)
        self._nearest: dict[date, date | None] = {}
        self._known: dict[Period, bool] = {}
        self._held = dict(self._reports)
        self._replayed_to: dict[date, date] = {}
        self._unlisted = {day: anchors.unlisted.get(day, ()) for day in anchors.by_day}
        self.traded = CoveredDays(proving(reports.statements, "trades.conid"))
        """The days whose trades can be followed."""

    def are_known(self, period: Period) -> bool:
        """Whether every contract that was held or moved in the period can be listed."""
        if period not in self._known:
            ends = map(self._report, (period.opening, period.last))
            self._known[period] = self.traded.covers(period) and all(ends)
        return self._known[period]

    def of(self, contract: Contract, day: date) -> Decimal | None:
        report = self._report(day)
        if report is None or equity_line(contract.asset_class) in self._unlisted.get(report, ()):
            return None
        return self._replayed(report, day).get(contract.conid, ZERO)

    def may_hold(self, contract: Contract, day: date) -> bool:
        """Whether a report shows it as held, or leaves that in doubt."""
        return self._report(day) is not None and self.of(contract, day) != ZERO

    def postings_in(self, period: Period) -> dict[str, Sequence[Posting]]:
        """By conid, of each contract that moved in it or may have been held at one of its ends."""
        moved = grouped((each.conid, each) for each in self._moved_in(period))
        conids = set(moved)
        for day in (period.opening, period.last):
            if report := self._report(day):
                is_in_doubt = self._unlisted.get(report)
                conids.update(self._conids if is_in_doubt else self._replayed(report, day))
        return {conid: moved.get(conid, ()) for conid in sorted(conids & self._conids)}

    def _replayed(self, report: date, day: date) -> Held:
        """From the day last replayed to, so that a run of months is replayed once."""
        if day not in self._held:
            start = self._replayed_to.get(report, report)
            held, move = dict(self._held[start]), add if start < day else sub
            for each in self._moved_in(Period.between_closes(start, day)):
                if each.quantity and (before := held.get(each.conid, ZERO)) is not None:
                    held[each.conid] = move(before, each.quantity)
            self._held[day] = {conid: size for conid, size in held.items() if size != ZERO}
            self._replayed_to[report] = day
        return self._held[day]

    def _moved_in(self, period: Period) -> list[Posting]:
        """Each contract's in the order in which they happened."""
        days = period.opening, period.last
        start, end = (bisect_right(self._by_day, day, key=self._day_at) for day in days)
        return [self._postings[at] for at in sorted(self._by_day[start:end])]

    def _report(self, day: date) -> date | None:
        if day not in self._nearest:
            self._nearest[day] = nearest_report(self._days, day, self.traded)
        return self._nearest[day]


def is_contract(row: MarkToMarket) -> bool:
    return row.asset_class not in (None, "CASH")


def _summaries(reports: Evidence) -> dict[date, Held]:
    """Each mark-to-market summary lists all that was held at its two ends."""
    classed = (row for row in reports.mark_to_market if row.asset_class)
    summaries = grouped(((row.generated, row.first, row.last), row) for row in classed)
    found: dict[date, Held] = {}
    for (_, first, last), rows in sorted(summaries.items()):
        rows = list(filter(is_contract, rows))
        for day, end in ((close_before(first), "opening_quantity"), (last, "closing_quantity")):
            if all(row.conid and getattr(row, end) is not None for row in rows):
                held: dict[str, Decimal] = defaultdict(Decimal)
                for row in rows:
                    held[row.conid or ""] += getattr(row, end)
                found[day] = dict(held)
    return found
