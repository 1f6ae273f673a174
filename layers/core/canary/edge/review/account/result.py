"""The account's gain or loss, once what was moved in or out is removed."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain, pairwise
from operator import attrgetter
from typing import NamedTuple

from canary.common.record import rounded, rounded_or_none
from canary.edge.model.charts import EquityPoint
from canary.edge.model.evidence import NAV_FLOWS, NAV_RESULTS, NavChange
from canary.edge.model.review import Account, BrokerCheck
from canary.edge.review import method
from canary.edge.review.account.cash import Cash
from canary.edge.review.arithmetic import CENT, ZERO, known, less
from canary.edge.review.ledger.flow_totals import SOME_DEPOSITS
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.period import CoveredDays, Period, last_weekday, proving
from canary.edge.review.unknown import Figure, Unknown, amount_of, attempt, or_raise, reason_of
from canary.edge.review.valuation.holdings import Holdings


class Result(NamedTuple):
    period: Period
    starting: Figure
    flows: Figure
    ending: Figure
    is_rebuilt: bool
    """Whether equity is added up from positions and cash, for want of the broker's."""
    cash_gap: str | None = None
    """Why the flows are withheld, in a sentence."""

    @property
    def gain(self) -> Decimal | None:
        return less(amount_of(self.ending), amount_of(self.starting), amount_of(self.flows))


def brokers_result(ledger: Ledger, period: Period) -> Result | None:
    """`None` unless the broker gives equity at both of the period's ends."""
    starting, ending = map(ledger.equity.on.get, (period.opening, period.last))
    if starting is None or ending is None or period.first > period.last:
        return None
    return Result(period, starting, ledger.flows.total(period), ending, False)


def rebuilt_result(holdings: Holdings, cash: Cash) -> Result:
    ledger, period = holdings.ledger, holdings.period

    def equity(day: date) -> Decimal:
        # With nothing to check the sum, a split that the query leaves out would pass unseen.
        actions = CoveredDays(proving(ledger.reports.statements, "corporate_actions"))
        if not holdings.are_known or not actions.covers(period):
            raise Unknown("query_field_missing")
        if ledger.flows.unlisted.days(cash.replayed_over(day)):
            raise Unknown("flows_undated")
        amount = cash.value(day)
        for each in holdings.by_conid.values():
            value = each.closing_value if day == period.last else each.opening_value
            lack = each.lack or Unknown("query_field_missing")
            amount += or_raise(lack if value is None else value)
        return amount

    starting, ending = attempt(equity, period.opening), attempt(equity, period.last)
    return Result(period, starting, ledger.flows.total(period), ending, True)


def account_of(ledger: Ledger, asked: Period, result: Result) -> Account | None:
    """Only a result from the broker's own equity is one."""
    starting, ending = amount_of(result.starting), amount_of(result.ending)
    if result.is_rebuilt or starting is None or ending is None:
        return None
    check, note = (
        ("withheld", result.cash_gap) if result.cash_gap else ledger.flows.check(result.period)
    )
    return Account(
        base_currency=ledger.base,
        requested_from=asked.first,
        actual_from=result.period.opening,
        actual_to=result.period.last,
        starting_equity_base=rounded(starting),
        ending_equity_base=rounded(ending),
        external_flows_base=rounded_or_none(amount_of(result.flows)),
        profit_loss_base=rounded_or_none(result.gain),
        reason=reason_of(result.flows),
        definition=method.METHOD.account_definition,
        broker_check=_broker_check(ledger, result.period),
        flows_check=check,
        flows_note=note,
    )


def gate_equity(ledger: Ledger, result: Result) -> Decimal | None:
    """What the headline's gates are sized on: the broker's opening equity, or the first funding."""
    totals = [ledger.equity.on[day] for day in ledger.equity.closes_of(result.period)]
    if result.is_rebuilt or totals[0] < 0:
        return None
    return next((total for total in totals if total > 0), None)


def equity_rows(
    ledger: Ledger, days: Sequence[date], drawdowns: Mapping[date, Decimal]
) -> list[EquityPoint]:
    flows = (ledger.flows.total(Period.between_closes(*pair)) for pair in pairwise(days))
    return [
        EquityPoint(
            day=day,
            equity_base=rounded(ledger.equity.on[day]),
            flow_base=rounded_or_none(flow),
            drawdown_pct=rounded_or_none(drawdowns.get(day)),
        )
        for day, flow in zip(days, chain([None], map(amount_of, flows)), strict=False)
    ]


def _broker_check(ledger: Ledger, period: Period) -> BrokerCheck | None:
    """Over periods that do not overlap, newest first: an older one may be restated."""
    compared: list[tuple[Decimal, Decimal]] = []
    taken: set[date] = set()
    doubted = {each.generated for each in ledger.reports.statements if each.discrepancies}
    for change in sorted(ledger.reports.nav_changes, key=attrgetter("generated"), reverse=True):
        if change.first and change.last and period.holds(last_weekday(change.last)):
            stated = Period(change.first, change.last)
            is_free = change.generated not in doubted and taken.isdisjoint(stated.days())
            if is_free and (found := _own_and_stated(ledger, change)):
                compared.append(found)
                taken.update(stated.days())
    if not compared:
        return None
    own, brokers = (sum(amounts, ZERO) for amounts in zip(*compared, strict=True))
    return BrokerCheck(
        first=min(taken),
        last=max(taken),
        periods=len(compared),
        profit_loss_base=rounded(own),
        broker_profit_loss_base=rounded(brokers),
        difference_base=rounded(own - brokers),
        agrees=all(abs(one - other) <= CENT for one, other in compared),
    )


def _own_and_stated(ledger: Ledger, change: NavChange) -> tuple[Decimal, Decimal] | None:
    period, brokers = ledger.equity.spanned_by(change), _stated_result(change)
    result = brokers_result(ledger, period) if period else None
    if result is None or result.gain is None or brokers is None:
        return None
    own = result.gain
    if SOME_DEPOSITS in ledger.flows.unlisted.lines(result.period):
        # Where the broker's total overruled the rows, it is the rows that are compared with it.
        own += ledger.flows.unlisted.total(result.period) or ZERO
    return own, brokers


def _stated_result(change: NavChange) -> Decimal | None:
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
