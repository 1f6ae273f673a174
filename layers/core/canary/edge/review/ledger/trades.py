"""Fills to postings. This is the one place where a fill is priced."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, groupby

from canary.edge.model.evidence import CorporateAction, Fill, OptionEvent, Tax
from canary.edge.model.terms import OPTION_CLASSES, Ending
from canary.edge.review.arithmetic import ZERO, grouped, sum_if_known
from canary.edge.review.evidence.fills import (
    booked_as,
    in_time_order,
    side_of,
    signed_quantity,
    stated_side,
    statement_day,
    taxes_of,
    trading_day,
    unit_value,
)
from canary.edge.review.ledger.charges import rebooking
from canary.edge.review.ledger.executions import STRAY_CANCEL, Executions
from canary.edge.review.ledger.payments import tax_in_currency_of
from canary.edge.review.ledger.posting import MARGINED_CLASSES, Posting, in_base
from canary.edge.review.ledger.protection import Protection
from canary.edge.review.ledger.rates import Rates

ENDINGS: dict[str | None, Ending] = {
    "EXPIRATION": "expiration",
    "EXERCISE": "exercise",
    "ASSIGNMENT": "assignment",
}
"""By the kind of an option event."""


def post_trades(
    executions: Mapping[str, Executions],
    taxes: Iterable[tuple[Tax, Sequence[Fill]]],
    events: Iterable[OptionEvent],
    rates: Rates,
    protection: Protection,
) -> dict[str, list[Posting]]:
    """By conid. A contract's orders are in the sequence of their last fills."""
    ended = {(each.conid, each.day): ENDINGS[each.kind] for each in events if each.kind in ENDINGS}
    taxed = grouped((fills[0].conid, (tax, fills)) for tax, fills in taxes if fills)
    postings: dict[str, list[Posting]] = defaultdict(list)
    options = []
    for conid, rows in executions.items():
        posted = [_priced(fill, rates) for fill in rows.fills]
        others = [_priced(fill, rates) for fill in rows.stray_cancels]
        for posting in others:
            posting.kind, posting.cause, posting.open_close = "booked", STRAY_CANCEL, None
        orders: dict[object, list[Posting]] = {}
        for fill, posting in zip(rows.fills, posted, strict=True):
            if cause := booked_as(fill):
                posting.kind = "booked"
                posting.cause = ended.get((conid, fill.day), cause) if cause == "other" else cause
                others.append(posting)
            else:
                # Taken out and put back, so that an order stands where its last fill does.
                key = (fill.order_id or posting, fill.day, posting.sign)
                orders[key] = order = orders.pop(key, [])
                order.append(posting)
                posting.proposal = protection.proposal_behind(fill)
            if fill.asset_class in OPTION_CLASSES:
                options.append((fill, posting))
        for order in orders.values():
            order[-1].fill_count = len(order) if any(each.quantity for each in order) else 0
        if rows.cancelled or conid in taxed:
            of_fill = dict(zip(map(id, rows.fills), posted, strict=True))
            others += _cancelled(rows, of_fill, rates)
            for tax, fills in taxed[conid]:
                others.append(_tax(tax, [of_fill[id(fill)] for fill in fills], rates))
        postings[conid] = [*others, *chain.from_iterable(orders.values())]
    _join_option_orders(options)
    return postings


def _priced(fill: Fill, rates: Rates) -> Posting:
    day, currency, price = trading_day(fill), fill.currency, fill.price
    rate, quantity = rates.of_row(currency, fill.fx, day), signed_quantity(fill)
    gross, commission, taxes = fill.proceeds, fill.commission, taxes_of(fill)
    if gross is None or fill.asset_class in MARGINED_CLASSES:
        size = unit_value(fill)
        gross = (
            None if quantity is None or price is None or size is None else -quantity * price * size
        )
    if commission and fill.commission_currency not in (None, currency):
        commission_base = in_base(commission, rates.on(fill.commission_currency, day))
        commission = commission_base / rate if commission_base and rate else None
    else:
        commission_base = in_base(commission, rate)
    taxes = taxes and abs(taxes)
    taxes_base = in_base(taxes, rate)
    cash = (
        None if gross is None or commission is None or taxes is None else gross + commission - taxes
    )
    return Posting(
        fill.conid or "",
        "order",
        day,
        fill.report_day or day,
        currency,
        rate,
        cash,
        in_base(cash, rate),
        quantity,
        price,
        in_base(gross and abs(gross), rate),
        commission_base,
        None if commission_base is None or taxes_base is None else taxes_base - commission_base,
        fill.realized_pnl,
        fill.time,
        fill.close_price,
        fill.asset_class,
        fill.multiplier,
        stated_side(fill) or 0,
        fill.open_close,
        fill.commission is not None and taxes is not None,
        taxes_base,
    )


def _cancelled(rows: Executions, posted: Mapping[int, Posting], rates: Rates) -> Iterator[Posting]:
    """What a cancel does not return of the commission is a cost of the rebooking."""
    for fill, cancel in rows.cancelled:
        quantity = signed_quantity(fill)
        undone = fill._replace(
            report_day=statement_day(cancel),
            buy_sell=None,
            quantity=quantity and -quantity,
            proceeds=fill.proceeds and -fill.proceeds,
            commission=cancel.commission or ZERO,
        )
        pair = [_priced(row._replace(taxes=ZERO), rates) for row in (fill, undone)]
        for each in pair:
            each.kind = "cancelled"
            each.side = side_of(fill)
            each.traded_base = ZERO
            each.close = None
        if rebooked := rebooking(fill, cancel, rows.fills):
            _charge(posted[id(rebooked)], sum_if_known(each.costs_base for each in pair))
        yield from pair


def _tax(tax: Tax, fills: Sequence[Posting], rates: Rates) -> Posting:
    """It is shared among the fills by their value."""
    first = fills[0]
    base = in_base(tax.amount, rates.of_row(tax.currency or first.currency, tax.fx, first.day))
    sizes = [abs((fill.quantity or ZERO) * (fill.price or ZERO)) for fill in fills]
    size_of_all = sum(sizes)
    for fill, size in zip(fills, sizes, strict=True):
        if size:
            _charge(fill, base and -base * size / size_of_all)
    cash = tax_in_currency_of(first.currency, first.rate, tax, base)
    day = tax.report_day or first.day
    return Posting(
        first.conid, "tax", first.day, day, first.currency, first.rate, cash, base, side=first.sign
    )


def _charge(fill: Posting, cost: Decimal | None) -> None:
    fill.charges_base = sum_if_known([fill.charges_base, cost])
    fill.costs_base = sum_if_known([fill.costs_base, cost])


def _join_option_orders(options: list[tuple[Fill, Posting]]) -> None:
    """Each leg of a combination has an order id of its own, and the brokerage's id joins them."""
    options.sort(key=lambda pair: in_time_order(pair[0]))
    for _, day in groupby(options, key=lambda pair: pair[0].day):
        orders: dict[object, int] = {}
        for at, (fill, posting) in enumerate(day):
            order = fill.brokerage_order_id or (fill.order_id and ("leg", fill.order_id))
            posting.sequence, posting.group = at, orders.setdefault(order, at) if order else None
            with_option_terms(posting, fill)


def with_option_terms(posting: Posting, row: Fill | OptionEvent | CorporateAction) -> Posting:
    posting.symbol, posting.underlying, posting.expiry = row.symbol, row.underlying, row.expiry
    posting.strike, posting.put_call = row.strike, row.put_call
    return posting
