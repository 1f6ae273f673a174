"""The account's gain or loss, once what was moved in or out is removed."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from canary.common.calendars.nyse import DAY, previous_session
from canary.common.record import rounded
from canary.edge.model.evidence import NAV_FLOWS, NAV_RESULTS, Evidence, NavChange
from canary.edge.model.review import Account, BrokerCheck
from canary.edge.model.rows import EquityRow
from canary.edge.review import method
from canary.edge.review.account.period import Period, close_before, covered_period
from canary.edge.review.arithmetic import ZERO, known
from canary.edge.review.flow_totals import CENT, SOME_DEPOSITS
from canary.edge.review.flows import Flows
from canary.edge.review.ledger import Ledger, Span
from canary.edge.review.periods import Days

_WEEK = timedelta(days=7)


class _Compared(NamedTuple):
    first: date
    last: date
    own: Decimal
    brokers: Decimal


class AccountBook:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.flows = Flows(ledger)
        evidence = ledger.evidence
        rows = {row.day: row.total for row in evidence.equity if row.day and row.total is not None}
        stand_ins = dict(_stand_ins(evidence))
        self._stand_ins = stand_ins.keys() - rows.keys()
        totals = sorted((stand_ins | rows).items())
        self.has_equity = bool(totals)
        self.equity = {day: total for day, total in totals if day <= ledger.as_of}
        self._days = list(self.equity)

    def result(self, span: Span) -> Account | None:
        days = self._proved_days(span)
        if len(days) < 2:
            return None
        opening, closing = self.equity[days[0]], self.equity[days[-1]]
        flows = self.flows.between(days[0], days[-1])
        valued = flows if isinstance(flows, Decimal) else None
        check, note = self.flows.check(days[0], days[-1])
        return Account(
            base_currency=self._ledger.rates.base,
            requested_from=span.first,
            actual_from=days[0],
            actual_to=days[-1],
            starting_equity_base=rounded(opening),
            ending_equity_base=rounded(closing),
            external_flows_base=None if valued is None else rounded(valued),
            profit_loss_base=None if valued is None else rounded(closing - opening - valued),
            reason=None if isinstance(flows, Decimal) else flows,
            definition=method.METHOD.account_definition,
            broker_check=self._broker_check(span),
            flows_check=check,
            flows_note=note,
        )

    def period(self, span: Span) -> Period:
        """That of the account's result; without one, what the statements cover."""
        days, base = self._proved_days(span), self._ledger.rates.base
        if len(days) >= 2:
            return Period(days[0], days[-1])
        statements = self._ledger.evidence.statements
        return covered_period([each for each in statements if each.currency in (None, base)], span)

    def yardstick(self, span: Span) -> Decimal | None:
        """The equity that materiality is measured against: the opening, or the first funding."""
        totals = [self.equity[day] for day in self._proved_days(span)]
        if len(totals) < 2 or totals[0] < 0:
            return None
        return next((total for total in totals if total > 0), None)

    def curve(self, span: Span) -> list[EquityRow]:
        days = self._equity_days(span)
        rows = [EquityRow(day, rounded(self.equity[day]), None) for day in days[:1]]
        for before, day in pairwise(days):
            flow = self.flows.between(before, day)
            valued = rounded(flow) if isinstance(flow, Decimal) else None
            rows.append(EquityRow(day, rounded(self.equity[day]), valued))
        return rows

    def has_daily_equity(self, period: Period) -> bool:
        """False where Change in NAV stands in for it."""
        return not any(period.opening <= day <= period.closing for day in self._stand_ins)

    def spanned_by(self, change: NavChange) -> Period | None:
        """The equity dates at the two ends of the broker's period."""
        if not change.first or not change.last:
            return None
        start, end = (bisect_left(self._days, day) - 1 for day in (change.first, change.last + DAY))
        return Period(self._days[start], self._days[end]) if 0 <= start < end else None

    def _equity_days(self, span: Span) -> list[date]:
        start = bisect_left(self._days, span.first)
        earlier = self._days[start - 1] if start else date.min
        if span.name == "period":
            # A period that was asked for by its dates includes the whole of its first day.
            start -= earlier >= previous_session(span.first)
        elif len(self._days) - start < 2:
            # An annual statement opens a few days before the window that ends with it.
            start -= earlier in self._stand_ins and span.first - earlier <= _WEEK
        return self._days[start:]

    def _proved_days(self, span: Span) -> list[date]:
        """The window's equity dates since the last weekday that no statement covers."""
        days = self._equity_days(span)
        if len(days) < 2:
            return days
        statements = self._ledger.evidence.statements
        gap = Days(days[0] + DAY, days[-1]).last_weekday_without(statements)
        return days[bisect_left(days, gap) :] if gap else days

    def _broker_check(self, span: Span) -> BrokerCheck | None:
        """Over periods that do not overlap, newest first: an older one may be restated."""
        compared: list[_Compared] = []
        changes = self._ledger.evidence.nav_changes
        for change in sorted(changes, key=lambda each: each.generated, reverse=True):
            first, last = change.first, change.last
            if not first or not last or not span.holds(last):
                continue
            overlaps = any(first <= each.last and each.first <= last for each in compared)
            if not overlaps and (period := self._compare(change, first, last)):
                compared.append(period)
        if not compared:
            return None
        own = sum((period.own for period in compared), ZERO)
        brokers = sum((period.brokers for period in compared), ZERO)
        return BrokerCheck(
            first=min(period.first for period in compared),
            last=max(period.last for period in compared),
            periods=len(compared),
            profit_loss_base=rounded(own),
            broker_profit_loss_base=rounded(brokers),
            difference_base=rounded(own - brokers),
            agrees=all(abs(period.own - period.brokers) <= CENT for period in compared),
        )

    def _compare(self, change: NavChange, first: date, last: date) -> _Compared | None:
        period, brokers = self.spanned_by(change), _brokers_result(change)
        statements = self._ledger.evidence.statements
        doubted = (s for s in statements if s.discrepancies and s.generated == change.generated)
        if period is None or brokers is None or any(doubted):
            return None
        flows = self.flows.between(*period)
        if not isinstance(flows, Decimal):
            return None
        if SOME_DEPOSITS in self.flows.unlisted.lines(*period):
            # Where the broker's total overruled the rows, it is the rows that are compared with it.
            flows -= self.flows.unlisted.between(*period) or ZERO
        own = self.equity[period.closing] - self.equity[period.opening] - flows
        return _Compared(first, last, own, brokers)


def _stand_ins(evidence: Evidence) -> Iterator[tuple[date, Decimal]]:
    """Change in NAV's two ends, for the statements that have no equity rows. The newest last."""
    daily = {(each.first, each.last) for each in evidence.statements if "equity" in each.observed}
    for change in sorted(evidence.nav_changes, key=lambda each: each.generated):
        if change.first and change.last and (change.first, change.last) not in daily:
            ends = (close_before(change.first), change.starting), (change.last, change.ending)
            yield from ((day, total) for day, total in ends if total is not None)


def _brokers_result(change: NavChange) -> Decimal | None:
    """`None` where a line that the query left out, or that Canary does not know, may be a flow."""
    usual = change.deposits, change.internal_transfers, change.asset_transfers
    if change.starting is None or change.ending is None or None in usual or change.unknown_lines:
        return None
    flows = [getattr(change, line) for line in NAV_FLOWS]
    result = change.ending - change.starting - sum(known(flows), ZERO)
    if None in flows and change.mark_to_market is not None:
        lines = sum(known(getattr(change, line) for line in NAV_RESULTS), ZERO)
        return result if abs(result - lines) <= CENT else None
    return result
