"""Options held at the opening run their course in an account that does not trade."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from canary.edge.model.terms import OPTION_CLASSES
from canary.edge.review.arithmetic import ONE, ZERO
from canary.edge.review.evidence.contracts import CASH_SETTLED, Contract
from canary.edge.review.evidence.fills import unit_value
from canary.edge.review.ledger.posting import Posting, in_base
from canary.edge.review.unknown import Unknown, required
from canary.edge.review.valuation.holdings import Holding, Holdings
from canary.edge.review.valuation.prices import PriceBook

_IN_THE_MONEY = Decimal("0.01")


class Untouched(NamedTuple):
    """What would have been booked to the account without any trade."""

    postings: Mapping[str, Sequence[Posting]]
    """By conid."""
    shared: Mapping[Posting, Decimal]
    """The account's own postings among those, each with the share of it that is."""
    lacks: Mapping[str, Unknown]
    """By conid, the options whose end is not known."""


def untouched(holdings: Holdings) -> Untouched:
    postings, shared, lacks = defaultdict(list), defaultdict[Posting, Decimal](Decimal), {}
    for conid, held in holdings.by_conid.items():
        is_option = held.contract.asset_class in OPTION_CLASSES
        if not is_option or not held.opening_quantity or held.flaw:
            continue
        try:
            for posting, part, is_own in list(_course(held, held.opening_quantity, holdings)):
                postings[posting.conid].append(replace(posting.times(part), kind="event"))
                if is_own:
                    shared[posting] += part
        except Unknown as lack:
            lacks[conid] = lack.with_traceback(None)
    return Untouched(postings, shared, lacks)


def _course(
    held: Holding, opening: Decimal, holdings: Holdings
) -> Iterator[tuple[Posting, Decimal, bool]]:
    """Each posting, its share, and whether the account has it too. The oldest lot ends first."""
    contract, left, kept = held.contract, opening, opening
    for each in held.postings:
        if each.ending and each.quantity and kept * each.quantity < 0:
            ended = min(kept, -each.quantity, key=abs)
            yield from _same_end(each, ended, held, holdings)
            left, kept = left - ended, kept - ended
        elif each.quantity and each.kind != "cancelled":
            kept = min(kept, each.position, key=abs) if kept * each.position > 0 else ZERO
            if each.kind in ("transfer", "action") and left * each.quantity < 0:
                left -= min(left, -each.quantity, key=abs)
    if left and contract.expiry and contract.expiry <= holdings.period.last:
        at_expiry = [p for p in held.postings if p.ending and p.day >= contract.expiry]
        if at_expiry and left * (at_expiry[0].quantity or ZERO) < 0:
            for each, part, _ in _same_end(at_expiry[0], left, held, holdings):
                yield each, part, False
        else:
            for each in _at_expiry(contract, contract.expiry, left, holdings.book):
                yield each, ONE, False


def _same_end(
    end: Posting, contracts: Decimal, held: Holding, holdings: Holdings
) -> Iterator[tuple[Posting, Decimal, bool]]:
    """The end of `contracts` of an option, as the broker booked it, and what that delivered."""
    option, share = held.contract, abs(contracts / required(end.quantity))
    yield end, share, True
    settlements = [p for p in held.postings if p.kind == "settlement" and p.day == end.day]
    yield from ((each, share, True) for each in settlements)
    if end.ending == "expiration" or settlements or end.cash:
        return
    underlying = holdings.by_conid.get(option.underlying_conid or "")
    due = contracts * _delivers(option, underlying.contract if underlying else None)
    for each in underlying.postings if underlying else ():
        is_delivery = each.kind in ("booked", "event") and each.day == end.day
        is_due = due * (each.quantity or ZERO) > 0
        if is_delivery and is_due and each.price in (option.strike, None):
            part = min(due, each.quantity or ZERO, key=abs)
            yield each, part / required(each.quantity), True
            due -= part
    if due:
        raise Unknown("delivery_unknown", end.day)


def _at_expiry(
    option: Contract, day: date, contracts: Decimal, book: PriceBook
) -> Iterator[Posting]:
    """By the underlying's close."""
    prices = book.of(required(option.underlying_conid, "market_data_unavailable", day))
    size = required(unit_value(prices.contract))
    close, strike = prices.unit(day) / size, required(option.strike)
    units = contracts * _delivers(option, prices.contract)
    is_call = required(option.put_call).startswith("C")
    rate = book.ledger.rates.on(option.currency, day)

    def booked(contract: Contract, quantity: Decimal, cash: Decimal) -> Posting:
        currency, base = contract.currency, in_base(cash, rate)
        return Posting(contract.conid, "event", day, day, currency, rate, cash, base, quantity)

    if (close - strike if is_call else strike - close) < _IN_THE_MONEY:
        yield booked(option, -contracts, ZERO)
    elif CASH_SETTLED.fullmatch(option.underlying or ""):
        yield booked(option, -contracts, units * size * (close - strike))
    else:
        yield booked(option, -contracts, ZERO)
        yield booked(prices.contract, units, -units * size * strike)


def _delivers(option: Contract, underlying: Contract | None) -> Decimal:
    """How many of the underlying one long contract receives."""
    size = required(option.multiplier) / ((underlying and underlying.multiplier) or ONE)
    return size if required(option.put_call).startswith("C") else -size
