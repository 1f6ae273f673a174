"""A contract's orders as decisions, each with the position before and after it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate

from canary.common.record import rounded
from canary.edge.review.arithmetic import ZERO
from canary.edge.review.ledger import History, Ledger, Span
from canary.edge.review.orders import Terms, terms_of
from canary.edge.review.scoring import Blockers, blockers_of
from canary.edge.review.timeline import Movement


@dataclass(slots=True)
class Decision:
    """An order, or one half of an order that passes through flat."""

    movement: Movement
    name: str
    before: Decimal
    delta: Decimal
    after: Decimal
    terms: Terms
    blockers: Blockers
    to_end: Decimal | None
    half: int = 0


def decisions_of(
    ledger: Ledger, history: History, span: Span, to_end: Sequence[Decimal | None]
) -> list[Decision]:
    """Those that the span holds. `to_end` has an amount for each of the contract's movements."""
    movements = history.movements
    places = [at for at, m in enumerate(movements) if m.order and span.holds(m.statement_day)]
    if not places:
        return []
    orders = [movements[at] for at in places]
    held = list(accumulate([each.quantity for each in movements], initial=history.replay.initial))
    priced = [terms_of(each.order, ledger.rates, ledger.charges) for each in orders]
    blockers, decisions = blockers_of(movements), []
    for at, order, name, terms in zip(places, orders, _names(orders), priced, strict=True):
        before, after = held[at], held[at + 1]
        whole = Decision(
            order, name, before, order.quantity, after, terms, blockers[at], to_end[at]
        )
        decisions += _reversal(whole) if before * after < ZERO else [whole]
    return decisions


def _names(orders: Iterable[Movement]) -> list[str]:
    """By its first fill, so that a change keeps its id when more fills or prices arrive."""
    ranks: dict[str, int] = {}
    names = []
    for each in orders:
        first = each.order[0]
        when = first.time or first.day
        name = f"{first.conid} {when and when.isoformat()} {each.quantity > ZERO}"
        rank = ranks[name] = ranks.get(name, -1) + 1
        names.append(f"{name} {rank}")
    return names


def _reversal(whole: Decision) -> list[Decision]:
    """An exit and an open, whose costs and notional add up exactly."""
    start, quantity, end, terms = whole.before, whole.delta, whole.after, whole.terms
    share = abs(start), abs(quantity)
    notionals, costs = _divided(terms.notional, *share), _divided(terms.costs, *share)
    return [
        Decision(
            whole.movement,
            whole.name,
            before,
            delta,
            after,
            terms._replace(notional=notionals[half], costs=costs[half]),
            whole.blockers,
            whole.to_end and whole.to_end * delta / quantity,
            half,
        )
        for half, (before, delta, after) in enumerate([(start, -start, ZERO), (ZERO, end, end)])
    ]


def _divided(
    amount: Decimal | None, part: Decimal, whole: Decimal
) -> tuple[Decimal | None, Decimal | None]:
    if amount is None:
        return None, None
    closing = rounded(amount * part / whole)
    return closing, amount - closing
