"""A contract's orders as decisions: what each traded and cost, and what came after it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from canary.common.record import rounded
from canary.edge.model.terms import Action, Direction, Reason
from canary.edge.review.arithmetic import ZERO, sum_if_known
from canary.edge.review.ledger.ledger import History, change_id, named_orders
from canary.edge.review.ledger.posting import Posting
from canary.edge.review.period import Period
from canary.edge.review.valuation.to_end import ToEnd


class Blockers(NamedTuple):
    """What followed a decision."""

    moved_on: date
    """When the position next moved."""
    reason: Reason
    non_trade_on: date
    """When it next did so without a trade."""


@dataclass(slots=True)
class Decision:
    """An order, or one half of an order that passes through flat."""

    id: str
    fills: Sequence[Posting]
    before: Decimal
    delta: Decimal
    after: Decimal
    vwap: Decimal | None
    close: Decimal | None
    multiplier: Decimal | None
    notional: Decimal | None
    costs: Decimal | None
    to_end: Decimal | None
    realized: Decimal | None
    is_complete: bool
    """Whether the rows give everything that a score needs, exchange rates aside."""
    blockers: Blockers


def decisions_in(history: History, period: Period, to_end: ToEnd) -> list[Decision]:
    orders = orders_in(history, period)
    if not orders:
        return []
    fills = [fill for order, _ in orders for fill in order]
    amounts = iter(to_end.amounts(history.contract.conid, fills))
    decisions = []
    names = named_orders(order for order, _ in orders)
    for (order, name), (_, blockers) in zip(names, orders, strict=True):
        decision = _decision(name, order, amounts, blockers)
        if decision.before * decision.after < ZERO:
            decisions += _exit_and_open(decision, name)
        else:
            decisions.append(decision)
    return decisions


def orders_in(history: History, period: Period) -> list[tuple[Sequence[Posting], Blockers]]:
    """In one pass from the end, so that a contract traded all day costs no more."""
    steps, (first, last) = history.steps, period
    places = [
        at
        for at, step in enumerate(steps)
        if step[-1].fill_count and first <= step[-1].statement_day <= last
    ]
    if not places:
        return []
    start = bisect_left(steps, steps[places[0]][-1].day, key=lambda step: step[-1].day)
    end = bisect_right(steps, last, places[-1] + 1, key=lambda step: step[-1].day)
    ends = [step[-1] for step in steps[start:end]]
    non_trades = {each.day: each for each in reversed(ends) if each.kind not in ("order", "booked")}
    found: list[Blockers] = []
    following, non_trade_on = None, date.max
    for at in reversed(range(len(ends))):
        step, previous, earliest = ends[at], ends[at - 1], following
        if step.day in non_trades:
            earliest, non_trade_on = non_trades[step.day], step.day
        elif at and previous.time == step.time and previous.day == step.day:
            earliest = previous
        is_action = earliest is not None and earliest.kind in ("action", "spun_off")
        reason: Reason = "corporate_action" if is_action else "intervening_change"
        found.append(Blockers(earliest.day if earliest else date.max, reason, non_trade_on))
        following = step
    return [(steps[at], found[start - at - 1]) for at in places]


def _decision(
    name: str, fills: Sequence[Posting], to_end: Iterator[Decimal | None], blockers: Blockers
) -> Decision:
    first = fills[0]
    delta = value = ZERO
    notional: Decimal | None = ZERO
    costs: Decimal | None = ZERO
    worth: Decimal | None = ZERO
    close, multiplier = None, first.multiplier
    is_priced = is_complete = True
    for fill in fills:
        quantity, price, amount = fill.quantity, fill.price, next(to_end)
        delta += quantity or ZERO
        if quantity is None or price is None:
            is_priced, notional = False, None
        else:
            value += quantity * price
            size = _money_traded(fill, quantity, price)
            notional = None if notional is None or size is None else notional + size
        costs = None if costs is None or fill.costs_base is None else costs + fill.costs_base
        if worth is None or amount is None or fill.charges_base is None:
            worth = None
        else:
            worth += amount - fill.charges_base
        close = fill.close or close
        if fill.multiplier != first.multiplier:
            multiplier = None
        is_alike = fill.asset_class == first.asset_class and fill.currency == first.currency
        is_complete = is_complete and is_alike and fill.has_costs and fill.side != 0
    vwap = value / delta if is_priced and delta else None
    has_terms = bool(first.currency) and (vwap or ZERO) > ZERO and (multiplier or ZERO) > ZERO
    after = fills[-1].position
    realized = sum_if_known([f.realized_base for f in fills]) if fills[1:] else first.realized_base
    return Decision(
        change_id(name, 0),
        fills,
        after - delta,
        delta,
        after,
        vwap,
        close,
        multiplier,
        notional,
        costs,
        worth,
        realized,
        is_complete and has_terms,
        blockers,
    )


def _money_traded(fill: Posting, quantity: Decimal, price: Decimal) -> Decimal | None:
    if not (fill.rate and price > ZERO and fill.multiplier and fill.multiplier > ZERO):
        return None
    # Where the price may be in per cent, or principal partly repaid, the proceeds know best.
    if fill.asset_class in ("BOND", "BILL", None):
        return fill.traded_base
    return abs(quantity) * price * fill.multiplier * fill.rate


def _exit_and_open(order: Decision, name: str) -> list[Decision]:
    """Their costs and notionals add up exactly."""

    def divided(amount: Decimal | None) -> tuple[Decimal | None, Decimal | None]:
        if amount is None:
            return None, None
        closing = rounded(amount * abs(order.before) / abs(order.delta))
        return closing, amount - closing

    notionals, costs = divided(order.notional), divided(order.costs)
    return [
        replace(
            order,
            id=change_id(name, half),
            before=before,
            delta=after - before,
            after=after,
            notional=notionals[half],
            costs=costs[half],
            realized=order.realized and (ZERO if half else order.realized),
            to_end=order.to_end and order.to_end * (after - before) / order.delta,
        )
        for half, (before, after) in enumerate([(order.before, ZERO), (ZERO, order.after)])
    ]


def classify(before: Decimal, after: Decimal) -> tuple[Action, Direction]:
    """For a change that does not pass through flat."""
    is_long = (before or after) > ZERO
    direction: Direction = "long" if is_long else "short"
    if not before or not after:
        return ("exit" if before else "open"), direction
    return ("add" if (after > before) == is_long else "trim"), direction
