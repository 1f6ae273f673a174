"""What each kind of order made: purchases until they were sold, and sales against not selling."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from canary.edge.model.habits import HabitKey
from canary.edge.review.arithmetic import ONE, ZERO, known, sum_if_known
from canary.edge.review.habits.stocks import Move, Stock
from canary.edge.review.valuation.daily import DailyCloses
from canary.edge.review.valuation.holdings import Holdings
from canary.edge.review.valuation.to_end import ToEnd

CLOSING_SESSIONS = 60
CLOSING = ("closing_at_gain", "closing_at_loss", "closing_unknown")


class Sale(NamedTuple):
    result: Decimal | None
    end: date
    """The day to which it is followed."""


class Purchases(NamedTuple):
    results: Mapping[HabitKey, Decimal] | None
    """By kind of share. They add up to the stock's result, and are `None` where it has none."""
    held: Mapping[date, Mapping[HabitKey, Decimal]]
    """The shares of each kind, after each day on which they moved."""
    opening_value: Decimal | None


def purchases(stock: Stock, moves: Sequence[Move], holdings: Holdings) -> Purchases:
    """A sale takes from each kind of share in proportion."""
    own = [
        holdings.by_conid[c]
        for h in stock.histories
        if (c := h.contract.conid) in holdings.by_conid
    ]
    opening = sum_if_known(each.opening_value for each in own)
    position = moves[0].before if moves else sum(known(each.opening_quantity for each in own), ZERO)
    shares: dict[HabitKey, Decimal] = {"held_before": position} if position else {}
    results: dict[HabitKey, Decimal] = defaultdict(Decimal)
    results["held_before"] -= opening or ZERO
    latest: HabitKey = "held_before"
    held = {}

    def share_out(cash: Decimal) -> None:
        if len(shares) < 2:
            results[next(iter(shares), latest)] += cash
            return
        for kind, quantity in shares.items():
            results[kind] += cash * quantity / position

    for move in moves:
        cash, after = move.cash_base or ZERO, position + move.quantity
        if move.key and move.key not in CLOSING:
            latest, results[move.key] = move.key, results[move.key] + cash
            shares = {**shares, move.key: shares.get(move.key, ZERO) + move.quantity}
        else:
            share_out(cash)
            left = after / position if position else ZERO
            shares = {kind: quantity * left for kind, quantity in shares.items()} if left else {}
        position, held[move.posting.day] = after, shares
    share_out(sum(known(each.closing_value for each in own), ZERO))
    # A tax or a cancel is a cost of its order, unless the two fall into different periods.
    apart = [
        each
        for holding in own
        for each in holding.postings
        if each.kind != "order" or each.charges_base
    ]
    results[latest] += sum(
        known(p.cash_base if p.kind in ("tax", "cancelled") else p.charges_base for p in apart)
    )
    is_known = all(each.result is not None for each in own) and None not in (
        m.cash_base for m in moves
    )
    return Purchases(results if is_known else None, held, opening)


def sale(move: Move, closes: DailyCloses, holdings: Holdings, to_end: ToEnd) -> Sale:
    """Its impact after sixty sessions, or at the period's end if sooner, whatever came later."""
    fill, last = move.posting, to_end.period.last
    prices, rates = holdings.book.of(fill.conid), holdings.ledger.rates
    end = min(prices.session_after(fill.day, CLOSING_SESSIONS) or last, last)
    close, rate = (
        closes.close_after(fill.day, prices.last_session(end)),
        rates.on(fill.currency, end),
    )
    size = rate and rate * (fill.multiplier or ONE)
    unit, paid = close and size and close * size, move.price and size and move.price * size
    if end == last and (unit is None or prices.is_marked(last)):
        unit = to_end.known_unit(fill.conid, fill.statement_day)
    costs = (
        fill.costs_base
        if len(move.fills) == 1
        else sum_if_known([e.costs_base for e in move.fills])
    )
    if unit is None or paid is None or costs is None or prices.history.replay.imbalance:
        return Sale(None, end)
    in_all = fill.quantity if len(move.fills) == 1 else sum(known(e.quantity for e in move.fills))
    return Sale(move.quantity * (unit - paid - costs / (in_all or move.quantity)), end)
