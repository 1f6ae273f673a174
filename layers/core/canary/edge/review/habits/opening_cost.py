"""The broker's cost of what was held before the statements, worked back from its first list."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from canary.edge.review.arithmetic import ONE, ZERO, sum_if_known
from canary.edge.review.ledger.ledger import History
from canary.edge.review.period import Period
from canary.edge.review.valuation.prices import Prices


def opening_cost(prices: Prices, options: Iterable[History]) -> Decimal | None:
    """Of one share. `options` are those on the stock."""
    history = prices.history
    listed = prices.positions[min(prices.positions)] if prices.positions else None
    days, amounts = Period(date.min, listed.day if listed else date.max), []
    for each in history.listed_in(days):
        if each.kind in ("cancelled", "tax") or (each.cause == "split" and not each.cash):
            continue
        is_closing = (each.position - (each.quantity or ZERO)) * (each.quantity or ZERO) < 0
        if each.kind not in ("order", "booked") or (is_closing and not each.realized):
            return None
        amounts += [each.cash, -(each.realized or ZERO)]
        if not each.position:
            days = days._replace(last=each.statement_day)
            break
    else:
        amounts.append((listed and listed.cost_basis) or None)
    basis = sum_if_known([*amounts, *(_premium_handed_on(each, days) for each in options)])
    cost = basis and basis / history.replay.initial / (history.contract.multiplier or ONE)
    return cost if cost and cost > 0 else None


def _premium_handed_on(option: History, days: Period) -> Decimal | None:
    """On delivery the broker moves an option's premium into the stock's cost or result."""
    postings = option.listed_in(days)
    if not any(each.ending in ("assignment", "exercise") for each in postings):
        return ZERO
    if option.replay.initial or postings[-1].position:
        return None
    return sum_if_known([*(p.cash for p in postings), *(-(p.realized or ZERO) for p in postings)])
