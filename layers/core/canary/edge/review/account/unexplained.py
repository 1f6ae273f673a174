"""Withholds a result that the rows contradict."""

from collections.abc import Callable
from decimal import Decimal

from canary.common.figures import money
from canary.edge.review.account.attribution import Sources
from canary.edge.review.account.cash import Cash
from canary.edge.review.account.result import Result, brokers_result
from canary.edge.review.arithmetic import ZERO, known
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.period import Period, close_before
from canary.edge.review.unknown import Unknown, amount_of

MAX_UNEXPLAINED = Decimal("0.1")
"""Of equity. It leaves room for accruals."""
MAX_CASH_GAP = Decimal("0.001")
"""Of equity."""

SourcesIn = Callable[[Period], Sources]


def checked(result: Result, cash: Cash, sources: SourcesIn) -> Result:
    if (gain := result.gain) is None:
        return result
    lack = Unknown("cash_unbalanced")
    is_unchecked = cash.ledger.flows.check(result.period)[0] == "unchecked"
    if is_unchecked and (missing := _missing_flow(result, gain, cash, sources)):
        note = (
            f"No row accounts for {missing}. "
            "That may be a deposit or a withdrawal, so the result is withheld."
        )
        return result._replace(flows=lack, cash_gap=note)
    # Where much is missing from the rows, it may be an opening position.
    left = sources(result.period).unexplained(gain) if result.is_rebuilt else None
    if left and abs(left) > _size(result) * MAX_UNEXPLAINED:
        return result._replace(starting=lack, ending=lack)
    return result


def _missing_flow(result: Result, gain: Decimal, cash: Cash, sources: SourcesIn) -> str | None:
    """The money that no row accounts for, in words."""
    slack = _size(result) * MAX_CASH_GAP
    # The evidence may span more days than the result, whose own lines can then clear it.
    if gap := cash.gap(result.period):
        if abs(gap.amount) <= slack:
            return None
        missing = f"{money(gap.amount)} of the cash on {gap.period.last}"
        left = sources(result.period).unexplained(gain)
    elif in_equity := _missing_in_equity(result, cash.ledger, sources):
        missing, left = in_equity, _left(result, sources)
    else:
        return None
    return None if left is not None and abs(left) <= slack else missing


def _missing_in_equity(result: Result, ledger: Ledger, sources: SourcesIn) -> str | None:
    """With no cash to compare, what the holdings leave of equity stands in for it."""
    # Where no holding is listed, the query may have left the holdings out too.
    if not ledger.histories:
        return None
    for each in filter(None, (result, _of_whole_statements(ledger, result.period))):
        left = _left(each, sources) or ZERO
        beyond = abs(left) - _size(each) * MAX_UNEXPLAINED
        if beyond > 0 and beyond > _room_for_rates(each, ledger, sources(each.period)):
            first, last = each.period
            return f"{money(left)} of the change in equity from {first} to {last}"
    return None


def _of_whole_statements(ledger: Ledger, period: Period) -> Result | None:
    """A part of a statement may lack the prices to show a flow that the whole of it shows."""
    stated = (Period(s.first, s.last) for s in ledger.reports.statements if s.first and s.last)
    around = [period, *(s for s in stated if s.first <= period.last and period.first <= s.last)]
    opening, last = min(close_before(s.first) for s in around), max(s.last for s in around)
    days = ledger.equity.closes_of(Period.between_closes(opening, last))
    return brokers_result(ledger, Period.between_closes(days[0], days[-1])) if days else None


def _left(result: Result, sources: SourcesIn) -> Decimal | None:
    if (gain := result.gain) is None:
        return None
    return sources(result.period).unexplained(gain, "accruals", "cash_currency")


def _room_for_rates(result: Result, ledger: Ledger, sources: Sources) -> Decimal:
    """What the known rates could do to unknown balances: all the equity, and a loan besides."""
    if amount_of(sources.lines["cash_currency"]) is not None:
        return ZERO
    days = [result.period.opening, *result.period.weekdays()]
    quoted = (known(ledger.rates.on(currency, day) for day in days) for currency in ledger.foreign)
    swing = max((max(rates) / min(rates) - 1 for rates in quoted if rates), default=ZERO)
    held = sum(
        max(abs(row.opening_value_base or ZERO), abs(row.closing_value_base or ZERO))
        for row in sources.rows.values()
    )
    return swing * (_size(result) + held)


def _size(result: Result) -> Decimal:
    return max(abs(amount_of(equity) or ZERO) for equity in (result.starting, result.ending))
