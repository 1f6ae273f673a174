"""The accounts' equity and flows as one account's, in which a transfer between them cancels."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from canary.common.calendars.nyse import DAY, previous_session
from canary.edge.model.evidence import Equity, Evidence, NavChange, Statement
from canary.edge.review.account.result import Result
from canary.edge.review.arithmetic import ONE, ZERO
from canary.edge.review.household.members import Member, days_of, entered_on, has_a_gap, left_on
from canary.edge.review.ledger.ledger import Ledger, Notice
from canary.edge.review.ledger.posting import Posting
from canary.edge.review.ledger.rates import Rates
from canary.edge.review.period import Period, last_weekday
from canary.edge.review.unknown import Figure, Unknown, attempt, or_raise, required

_LONG_WEEKEND = 4 * DAY
_SECTIONS = ("cash_transactions", "transfers", "equity", "trades")


class _Account:
    """One account's part of the sums."""

    def __init__(self, member: Member, days: Period, rates: Rates) -> None:
        if has_a_gap(member, days):
            raise Unknown("result_unknown")
        self._ledger, self._own, self._rates = member.book.ledger, member.days, rates
        self._entered, self._left = entered_on(member, days), left_on(member, days)
        self._result, equity = member.built.review.figures.attribution, self._ledger.equity
        self._on = {day: equity.on[day] for day in equity.closes_of(self._own)}
        self._on[self._own.opening] = required(self._result.starting_equity_base, "result_unknown")
        self._on[self._own.last] = required(self._result.ending_equity_base, "result_unknown")
        self.days = sorted(self._on)

    def equity(self, day: date) -> Decimal:
        if (self._entered and day < self._entered) or (self._left and day > self._left):
            return ZERO
        latest = self.days[max(bisect_right(self.days, day) - 1, 0)]
        if latest != day and not self._stands_until(latest, day):
            raise Unknown("no_daily_equity")
        return self._converted(self._on[latest], day)

    def _stands_until(self, valued: date, day: date) -> bool:
        """Daily equity may skip a holiday. A statement's end stands only for the weekend after."""
        between = Period.between_closes(valued, day)
        is_daily = self._ledger.equity.is_daily(between)
        last_move = previous_session(day + DAY) if is_daily else last_weekday(day)
        return valued >= last_move and self._ledger.flows.total(between) == 0

    def is_daily(self, day: date) -> bool:
        near = Period(day - _LONG_WEEKEND, day)
        return not self._own.holds(day) or self._ledger.equity.has_daily(near)

    @property
    def has_dated_flows(self) -> bool:
        return not isinstance(self._ledger.flows.by_day(self._own), Unknown)

    def flows(self) -> Iterator[tuple[date, Decimal]]:
        own, in_all = self._own, required(self._result.external_flows_base, "result_unknown")
        if self._entered:
            yield own.first, self._converted(self._on[own.opening], own.opening)
        if self._left:
            yield own.last + DAY, -self._converted(self._on[own.last], own.last)
        if self._ledger.base == self._rates.base and not self.has_dated_flows:
            yield own.last, in_all
            return
        for day, amount in or_raise(self._ledger.flows.by_day(own)).items():
            # What moved in the common currency needs no rate, so both sides of a transfer agree.
            exact = [
                (each.cash, each.cash_base)
                for each in self._ledger.payments_in(Period(day, day))
                if each.kind.startswith("flow") and each.currency == self._rates.base
                if each.cash and each.cash_base
            ]
            rest = amount - sum(base for _, base in exact)
            yield day, sum((cash for cash, _ in exact), self._converted(rest, day))

    def _converted(self, amount: Decimal, day: date) -> Decimal:
        return self._rates.converted(amount, self._ledger.base, day)


def joint_account(members: Sequence[Member], rates: Rates) -> tuple[Ledger, Result]:
    """A ledger of nothing but the summed equity and the flows, and its result."""
    days = days_of(members)
    accounts = attempt(lambda: [_Account(each, days, rates) for each in members])

    def equity(day: date) -> Figure:
        return attempt(lambda: sum((each.equity(day) for each in or_raise(accounts)), ZERO))

    starting, ending = equity(days.opening), equity(days.last)
    flows = attempt(lambda: sorted(flow for each in or_raise(accounts) for flow in each.flows()))
    in_all = flows if isinstance(flows, Unknown) else sum((amount for _, amount in flows), ZERO)
    result = Result(days, starting, in_all, ending, False)
    if isinstance(accounts, Unknown) or isinstance(flows, Unknown) or result.gain is None:
        return _ledger(days, rates, [], [], [], is_dated=False), result

    daily, apart, is_after_a_gap = [], [], False
    for day in sorted({day for each in accounts for day in each.days}):
        if isinstance(total := equity(day), Unknown):
            is_after_a_gap = True
            continue
        if is_after_a_gap or not all(each.is_daily(day) for each in accounts):
            # As at the end of a statement without daily equity, so that no drawdown is invented.
            apart.append(NavChange(day + DAY, day, None, total, None, None, None, 0))
        else:
            daily.append(Equity(day, total, rates.base, 0))
        is_after_a_gap = False
    is_dated = all(each.has_dated_flows for each in accounts)
    return _ledger(days, rates, daily, apart, flows, is_dated=is_dated), result


def _ledger(
    days: Period,
    rates: Rates,
    daily: Sequence[Equity],
    apart: Sequence[NavChange],
    flows: Sequence[tuple[date, Decimal]],
    *,
    is_dated: bool,
) -> Ledger:
    statement = Statement(days.opening, days.last, rates.base, _SECTIONS, _SECTIONS, (), 0)
    return Ledger(
        base=rates.base,
        histories={},
        payments=[
            Posting("", "flow", day, day, rates.base, ONE, amount, amount, cause="deposits")
            for day, amount in flows
        ],
        quotes=rates.quotes,
        daily_closes={},
        reports=Evidence(statements=[statement], equity=daily, nav_changes=apart),
        notices=[] if is_dated else [Notice("undated_flow", days.last)],
        has_links=True,
    )
