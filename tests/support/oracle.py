"""The true review of a generated account, worked out the slow and obvious way.

It reads the simulation's own ledger and unadjusted prices, never a statement, and shares no code
with the review. It knows only the situations that the generator makes.
"""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from tests.generators.events import eventful, is_open

HORIZONS = (1, 5, 20)


class Movement(NamedTuple):
    time: datetime
    contract: object
    quantity: Decimal
    kind: str
    fills: tuple = ()


class TrueChange(NamedTuple):
    symbol: str
    time: datetime
    action: str
    direction: str
    delta: Decimal
    notional: Decimal
    costs: Decimal
    reasons: list
    impacts: list
    overlapping: list


def window_start(account, days):
    return account.last - timedelta(days=days)


def movements(account):
    ledger = eventful(account.ledger)
    cancelled = [fill.cancels for fill in ledger.fills if fill.cancels]
    orders = {}
    for fill in ledger.fills:
        if fill.contract.category == "STK" and not fill.cancels and fill not in cancelled:
            orders.setdefault(fill.order.number, []).append(fill)
    found = [
        Movement(
            _moment(fills[-1]),
            fills[0].contract,
            sum(f.quantity for f in fills),
            fills[0].kind,
            fills,
        )
        for fills in orders.values()
    ]
    parents = [
        leg._replace(stock=leg.event.stock, quantity=0)
        for leg in ledger.legs
        if leg.event.kind == "SO"
    ]
    actions, transfers = ledger.splits + ledger.legs + parents, ledger.transfers + ledger.grants
    for kind, deliveries in (("action", actions), ("transfer", transfers)):
        found += [
            Movement(datetime.combine(d.day, time()), d.stock, d.quantity, kind) for d in deliveries
        ]
    return sorted(found, key=lambda movement: movement.time)


def _moment(fill):
    """A remainder is stamped on the eve of its corporate action, and follows it."""
    return datetime.combine(fill.reported, time(0, 1)) if fill.kind == "FracShare" else fill.time


def _costs(ledger, fills):
    """Commission, that of a cancelled fill too, and the order's share of the day's tax."""
    order, contract, day = fills[0].order, fills[0].contract, fills[0].time.date()
    that_day = [f for f in ledger.fills if f.contract == contract and f.time.date() == day]
    tax = sum(tax.amount for tax in ledger.taxes if (tax.stock, tax.day) == (contract, day))
    if tax:
        tax *= sum(f.proceeds for f in fills) / sum(f.proceeds for f in that_day)
    return -(tax + sum(f.commission for f in that_day if f.order == order)) * fills[0].rate


def stock_changes(account, days=365):
    everything, changes = movements(account), []
    for move in everything:
        if move.kind != "ExchTrade" or move.fills[0].reported < window_start(account, days):
            continue
        same = [other for other in everything if other.contract == move.contract]
        before = sum(
            p.quantity for p in account.ledger.days[0].positions if p.contract == move.contract
        )
        before += sum(other.quantity for other in same if other.time < move.time)
        later = [
            other
            for other in same
            if other.time > move.time or (not other.fills and other.time.date() == move.time.date())
        ]
        for action, side, delta in _steps(before, before + move.quantity):
            changes.append(_change(account, move, later, action, side, delta))
    return changes


def _steps(before, after):
    if before * after < 0:
        return [("exit", before, -before), ("open", after, after)]
    if before == 0:
        return [("open", after, after)]
    action = "exit" if after == 0 else "add" if abs(after) > abs(before) else "trim"
    return [(action, before, after - before)]


def _change(account, move, later, action, side, delta):
    share = delta / move.quantity
    paid = share * sum(fill.quantity * fill.price for fill in move.fills)
    costs = share * _costs(eventful(account.ledger), move.fills)
    quotes, traded = account.quotes, move.time.date()
    following = (traded + timedelta(days=n) for n in range(1, 45))
    sessions = [day for day in following if day <= account.last and is_open(move.contract, day)]
    reasons, impacts, overlapping = [], [], []
    for horizon in HORIZONS:
        reason, impact, alone = "missing_horizon", None, None
        if len(sessions) >= horizon:
            day = sessions[horizon - 1]
            close, rate = quotes.close(move.contract, day), quotes.rate(move.contract.currency, day)
            value = (delta * close - paid) * rate - costs
            kinds = [other.kind for other in later if other.time.date() <= day]
            reason = kinds and (
                "corporate_action" if kinds[0] == "action" else "intervening_change"
            )
            impact = None if kinds else value
            alone = value if set(kinds) <= {"ExchTrade"} else None
        reasons.append(reason or None)
        impacts.append(impact)
        overlapping.append(alone)
    direction, notional = "long" if side > 0 else "short", abs(paid) * move.fills[0].rate
    symbol = move.contract.symbol
    return TrueChange(
        symbol, move.time, action, direction, delta, notional, costs, reasons, impacts, overlapping
    )


def profit(account, days=365):
    """What the holdings, trades and income made day by day, with no look at equity or flows."""
    ledger, quotes = account.ledger, account.quotes
    start = next(end.day for end in ledger.days if end.day >= window_start(account, days))

    def own_money(day: date):
        """What is left, by that day's close, of everything that did not come from outside."""
        worth = {"USD": Decimal(0), "EUR": Decimal(0)}
        for fill in ledger.fills:
            if fill.reported <= day:
                worth[fill.contract.currency] += fill.proceeds + fill.commission
                worth["EUR"] += fill.quantity if fill.contract.category == "CASH" else 0
        for position in next(end for end in ledger.days if end.day == day).positions:
            worth[position.contract.currency] += position.value
        worth["USD"] += sum(
            p.amount for p in ledger.payments if p.day <= day and "Deposits" not in p.type
        )
        worth["USD"] -= sum(transfer.value for transfer in ledger.transfers if transfer.day <= day)
        return sum(amount * quotes.rate(currency, day) for currency, amount in worth.items())

    return own_money(ledger.days[-1].day) - own_money(start)


def realized(account, category, days=365):
    ledger, start = eventful(account.ledger), window_start(account, days)
    on_trades = sum(
        fill.realized * fill.rate
        for fill in ledger.fills
        if fill.contract.category == category and fill.reported >= start
    )
    legs = (leg for leg in ledger.legs if leg.stock.category == category and leg.day >= start)
    return on_trades + sum(leg.realized for leg in legs)
