"""Withholds a result that the rows contradict."""

from collections.abc import Callable
from decimal import Decimal

from canary.common.figures import money
from canary.edge.review.account.attribution import Sources
from canary.edge.review.account.cash import Cash
from canary.edge.review.account.result import Result
from canary.edge.review.arithmetic import ZERO
from canary.edge.review.unknown import Unknown, amount_of

MAX_UNEXPLAINED = Decimal("0.1")
"""Of equity. It leaves room for accruals, and for what exchange rates do to cash."""
MAX_CASH_GAP = Decimal("0.001")
"""Of equity."""


def checked(result: Result, cash: Cash, sources: Callable[[], Sources]) -> Result:
    if (gain := result.gain) is None:
        return result
    size = max(abs(amount_of(equity) or ZERO) for equity in (result.starting, result.ending))
    lack = Unknown("cash_unbalanced")
    is_unchecked = cash.ledger.flows.check(result.period)[0] == "unchecked"
    if is_unchecked and (missing := _missing_flow(result, gain, size, cash, sources)):
        note = (
            f"No row accounts for {missing}. "
            "That may be a deposit or a withdrawal, so the result is withheld."
        )
        return result._replace(flows=lack, cash_gap=note)
    # Where much is missing from the rows, it may be an opening position.
    if result.is_rebuilt and abs(sources().unexplained(gain) or ZERO) > size * MAX_UNEXPLAINED:
        return result._replace(starting=lack, ending=lack)
    return result


def _missing_flow(
    result: Result, gain: Decimal, size: Decimal, cash: Cash, sources: Callable[[], Sources]
) -> str | None:
    """The money that no row accounts for, in words."""
    if gap := cash.gap(result.period):
        slack = size * MAX_CASH_GAP
        if abs(gap.amount) <= slack:
            return None
        # The reports may span more days than the result, whose own lines can then clear it.
        left = sources().unexplained(gain)
        is_cleared = left is not None and abs(left) <= slack
        return None if is_cleared else f"{money(gap.amount)} of the cash on {gap.period.last}"
    # With no cash to compare, what the holdings leave of equity stands in for it. Where none is
    # listed, the query may as well have left those out.
    if cash.ledger.flows.lists_a_deposit(result.period) or not (own := sources()).rows:
        return None
    left = own.unexplained(gain, "accruals", "cash_currency") or ZERO
    return f"{money(left)} of the change in equity" if abs(left) > size * MAX_UNEXPLAINED else None
