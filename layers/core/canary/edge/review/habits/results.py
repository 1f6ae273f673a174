"""What each kind of order made: purchases until they were sold, and sales against not selling."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from canary.edge.model.habits import HabitKey
from canary.edge.model.terms import Lack
from canary.edge.review.arithmetic import ONE, ZERO, known, sum_if_known
from canary.edge.review.habits.stocks import Move, Stock
from canary.edge.review.unknown import Figure, Unknown, attempt, or_raise, reason_of, required
from canary.edge.review.valuation.holdings import Holding, Holdings
from canary.edge.review.valuation.to_end import ToEnd

CLOSING_SESSIONS = 60
CLOSING = ("closing_at_gain", "closing_at_loss", "closing_unknown")


class Sale(NamedTuple):
    result: Figure
    end: date
    """The day to which it is followed."""
    daily_lack: Lack | None
    """Why the closes up to that day cannot be compared with its price."""


class Purchases(NamedTuple):
    results: Mapping[HabitKey, Decimal] | Unknown
    """By kind of share. They add up to the stock's result."""
    held: Mapping[date, Mapping[HabitKey, Decimal]]
    """The shares of each kind, after each day on which they moved."""
    opening_value: Decimal | None


def purchases(stock: Stock, moves: Sequence[Move], holdings: Holdings) -> Purchases:
    """A sale takes from each kind of share in proportion."""
    own = list(filter(None, (holdings.by_conid.get(e.contract.conid) for e in stock.histories)))
    opening = sum_if_known(each.opening_value for each in own)
    reported = sum(known(each.opening_quantity for each in own), ZERO)
    position = moves[0].before if moves else reported
    lack = _lack(own, moves)
    if any(each.has_a_cancel_across(holdings.period) for each in stock.histories):
        lack = lack or Unknown("cancelled_later")
    elif position != reported:
        lack = lack or Unknown("position_path_unbalanced")
    shares: dict[HabitKey, Decimal] = {"held_before": position} if position else {}
    results: dict[HabitKey, Decimal] = defaultdict(Decimal)
    results["held_before"] -= opening or ZERO
    latest: HabitKey = "held_before"
    held = {}

    def share_out(cash: Decimal) -> None:
        if len(shares) < 2:
            results[next(iter(shares), latest)] += cash
            return
        per_share = cash / position
        for kind, quantity in shares.items():
            results[kind] += per_share * quantity

    for move in moves:
        cash, after = move.cash_base or ZERO, position + move.quantity
        if move.key and move.key not in CLOSING:
            latest = move.key
            results[latest] += cash
            shares = {**shares, latest: shares.get(latest, ZERO) + move.quantity}
        else:
            share_out(cash)
            left = after / position if position else ZERO
            shares = {kind: quantity * left for kind, quantity in shares.items()} if left else {}
        position, held[move.posting.day] = after, shares
    share_out(sum(known(each.closing_value for each in own), ZERO))
    results[latest] += sum(map(_costs_of_other_periods, own))
    return Purchases(lack or results, held, opening)


def _lack(own: Sequence[Holding], moves: Sequence[Move]) -> Unknown | None:
    if lack := next(filter(None, (each.lack for each in own)), None):
        return lack
    # The stock's own result needs no value for what a merger or a spin-off handed over.
    return Unknown("corporate_action") if any(each.cash_base is None for each in moves) else None


def _costs_of_other_periods(held: Holding) -> Decimal:
    """A tax or a cancel is a cost of its order, unless the two fall into different periods."""
    paid = [each.cash_base for each in held.postings if each.kind in ("tax", "cancelled")]
    return sum(known(paid + [each.charges_base for each in held.postings]), ZERO)


def sale(move: Move, stock: Stock, holdings: Holdings, to_end: ToEnd) -> Sale:
    """Its impact after sixty sessions, or at the period's end if sooner, whatever came later."""
    fill, last = move.posting, to_end.period.last
    prices = holdings.book.of(fill.conid)
    end = min(prices.session_after(fill.day, CLOSING_SESSIONS) or last, last)
    close = attempt(stock.closes.close_after, fill.day, prices.last_session(end))
    daily_lack = reason_of(close)
    try:
        if not stock.is_balanced:
            raise Unknown("position_path_unbalanced")
        rate = required(holdings.ledger.rates.on(fill.currency, end), "missing_fx")
        size = rate * (fill.multiplier or ONE)
        if end == last and (daily_lack or prices.is_marked(last)):
            unit = to_end.unit(fill.conid, fill.statement_day)
        else:
            unit = or_raise(close) * size
        gain = move.quantity * (unit - required(move.price) * size) - or_raise(move.costs_base)
    except Unknown as lack:
        return Sale(lack.with_traceback(None), end, daily_lack or lack.reason)
    return Sale(gain, end, daily_lack)
