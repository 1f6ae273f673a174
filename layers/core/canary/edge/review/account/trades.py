"""Everything that moved a contract's quantity or brought it cash, summed once for all periods."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from operator import itemgetter
from typing import Literal, NamedTuple

from canary.edge.model.evidence import CorporateAction, Fill, Grant, OptionEvent, Tax, Transfer
from canary.edge.model.terms import OPTION_CLASSES
from canary.edge.review.account.period import Period
from canary.edge.review.arithmetic import ONE, ZERO, whole
from canary.edge.review.corporate import Action
from canary.edge.review.fills import signed_quantity, statement_day, taxes_of, unit_value
from canary.edge.review.flows import booked_on, value_of
from canary.edge.review.fx import Rates
from canary.edge.review.ledger import History, Ledger
from canary.edge.review.orders import in_base
from canary.edge.review.timeline import directed

MARGINED_CLASSES = frozenset({"FUT", "CFD", "FXCFD", "FSFOP", "FSOPT"})
"""These have no value of their own: their gains and losses are settled in cash each day."""

Kind = Literal["order", "booked", "adjustment", "action", "transfer"]
"""An adjustment is a cancelled fill, its cancel, or a tax that is charged apart from its trade."""


class Entry(NamedTuple):
    day: date
    """Its statement day."""
    quantity: Decimal | None
    cash: Decimal | None
    """Net of costs, in the contract's currency. Of a transfer or a grant: less its value."""
    cash_base: Decimal | None
    commission_base: Decimal | None
    traded_base: Decimal | None
    kind: Kind
    row: Fill | OptionEvent | CorporateAction | Transfer | Grant
    place: int = -1
    """Of an order: its place among the contract's movements."""


class Sums(NamedTuple):
    quantity: Decimal | None = ZERO
    cash: Decimal | None = ZERO
    cash_base: Decimal | None = ZERO
    commission_base: Decimal | None = ZERO
    traded_base: Decimal | None = ZERO


_Money = tuple[Decimal | None, Decimal | None, Decimal | None, Decimal | None]
"""The cash, the cash in base currency, the commission and the size of an entry."""

_DAY = itemgetter(0)
_AMOUNTS = [itemgetter(Entry._fields.index(name)) for name in Sums._fields]


def entries_by_contract(
    ledger: Ledger, taxes: Iterable[tuple[Tax, Sequence[Fill]]]
) -> dict[str, list[Entry]]:
    """In the order of their statement days."""
    entries = defaultdict(list)
    for history in ledger.histories:
        entries[history.contract.conid] = list(_executed(history, ledger.rates))
    for tax, fills in taxes:
        if fills and (day := tax.report_day or tax.day):
            base = in_base(tax.amount, ledger.rates.of_row(fills[0].currency, tax.fx, day))
            entry = Entry(day, ZERO, tax.amount, base, ZERO, ZERO, "adjustment", fills[0])
            entries[fills[0].conid or ""].append(entry)
    for entry in _without_execution(ledger):
        entries[ledger.contracts.conid_of(entry.row) or ""].append(entry)  # type: ignore[arg-type]
    return {conid: sorted(each, key=_DAY) for conid, each in entries.items() if conid}


def places(entries: Sequence[Entry], period: Period) -> slice:
    return slice(*(bisect_right(entries, day, key=_DAY) for day in period))


def sums_of(entries: Sequence[Entry]) -> Sums:
    return Sums(*(whole(map(amount, entries)) for amount in _AMOUNTS)) if entries else Sums()


def _executed(history: History, rates: Rates) -> Iterator[Entry]:
    executions = history.executions
    for place, movement in enumerate(history.movements):
        if order := movement.order:
            money = _money(order[0], rates)
            if len(order) > 1:
                columns = zip(money, *[_money(fill, rates) for fill in order[1:]], strict=True)
                money = tuple(map(whole, columns))  # type: ignore[assignment]
            yield Entry(
                movement.statement_day, movement.quantity, *money, "order", order[-1], place
            )
    for fill in executions.booked + executions.stray_cancels:
        yield Entry(
            statement_day(fill), signed_quantity(fill), *_money(fill, rates), "booked", fill
        )
    # The broker's books hold a cancelled fill until its cancel, which may not return its costs.
    for fill, cancel in executions.cancelled:
        quantity = signed_quantity(fill)
        undone = fill._replace(
            buy_sell=None,
            quantity=quantity and -quantity,
            proceeds=fill.proceeds and -fill.proceeds,
            commission=cancel.commission or ZERO,
            taxes=ZERO,
        )
        for row, day in ((fill._replace(taxes=ZERO), fill), (undone, cancel)):
            cash, base, commission, _ = _money(row, rates)
            moved = signed_quantity(row)
            yield Entry(statement_day(day), moved, cash, base, commission, ZERO, "adjustment", fill)


def _money(fill: Fill, rates: Rates) -> _Money:
    day = fill.day or date.max
    fx = rates.of_row(fill.currency, fill.fx, day)
    gross, commission, taxes = fill.proceeds, fill.commission, taxes_of(fill)
    if gross is None or fill.asset_class in MARGINED_CLASSES:
        quantity, size = signed_quantity(fill), unit_value(fill)
        if quantity is None or fill.price is None or size is None:
            return None, None, None, None
        gross = -quantity * fill.price * size
    if commission and fill.commission_currency not in (None, fill.currency):
        charged = rates.on(fill.commission_currency, day)
        commission = commission * charged / fx if charged and fx else None
    if commission is None or taxes is None:
        return None, None, in_base(commission, fx), in_base(abs(gross), fx)
    cash = gross + commission - abs(taxes) if taxes else gross + commission
    if fx is ONE:
        return cash, cash, commission, abs(gross)
    return cash, in_base(cash, fx), in_base(commission, fx), in_base(abs(gross), fx)


def _without_execution(ledger: Ledger) -> Iterator[Entry]:
    evidence, rates = ledger.evidence, ledger.rates
    settlements = [e for e in evidence.option_events if e.kind == "CASH SETTLEMENT"]
    for event in (*ledger.events, *settlements):
        if event.day:
            fx = rates.of_row(event.currency, event.fx, event.day)
            quantity = ZERO if event.kind == "CASH SETTLEMENT" else event.quantity
            gross, commission = _proceeds(event), event.commission or ZERO
            cash = None if gross is None else gross + commission
            base, paid, size = (in_base(e, fx) for e in (cash, commission, gross and abs(gross)))
            yield Entry(event.day, quantity, cash, base, paid, size, "booked", event)
    for action in ledger.actions:
        for row in action.rows:
            cash = _paid(action, row)
            base = in_base(cash, rates.of_row(row.currency, row.fx, action.day))
            yield Entry(action.day, row.quantity or ZERO, cash, base, ZERO, ZERO, "action", row)
    for transfer in evidence.transfers:
        if transfer.quantity and (day := booked_on(transfer)):
            fx = rates.of_row(transfer.currency, transfer.fx, day)
            own = directed(transfer, transfer.position_value)
            base = directed(transfer, transfer.position_value_base)
            base = in_base(own, fx) if base is None else base
            own = own or (base and (base / fx if fx else None))
            moved = directed(transfer, transfer.quantity)
            yield Entry(day, moved, own and -own, base and -base, ZERO, ZERO, "transfer", transfer)
    for grant in evidence.grants:
        if not grant.is_vesting and (day := grant.report_day or grant.day):
            own = value_of(grant)
            base = in_base(own, rates.of_row(grant.currency, grant.fx, day))
            moved = grant.quantity
            yield Entry(day, moved, own and -own, base and -base, ZERO, ZERO, "transfer", grant)


def _proceeds(event: OptionEvent) -> Decimal | None:
    if event.proceeds is not None or event.kind == "CASH SETTLEMENT":
        return event.proceeds
    if event.asset_class in OPTION_CLASSES:
        return ZERO  # an option ends at no price
    quantity, size = event.quantity, unit_value(event)
    return -quantity * event.price * size if quantity and event.price and size else None


def _paid(action: Action, row: CorporateAction) -> Decimal | None:
    """Unstated proceeds are none only where the action gave other shares instead."""
    if row.proceeds is not None:
        return row.proceeds
    gives_shares = len({each.quantity > 0 for each in action.rows if each.quantity}) == 2
    return ZERO if gives_shares or action.kind in ("split", "rename", "spin_off") else None
