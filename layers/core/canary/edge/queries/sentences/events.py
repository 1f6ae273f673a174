"""Single things that happened, each named by its contract, and the result of their days."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from canary.common.figures import money, number, percent
from canary.edge.model.changes import PositionMovement
from canary.edge.model.habit_rows import Payment
from canary.edge.model.history import Decision, Since
from canary.edge.model.labels import ENDINGS, LACKS, PAYMENTS, label
from canary.edge.model.options import EndedOption
from canary.edge.review.period import close_before

_OPTION_SYMBOL = re.compile(r"(\S+) *(\d\d)(\d\d)(\d\d)([CP])(\d{8})")
_VERBS = {
    "assignment": ("received on assignment", "assigned away"),
    "exercise": ("received on exercise", "delivered on exercise"),
    "delivery": ("received", "delivered"),
    "transfer": ("transferred in", "transferred out"),
    "grant": ("granted", "taken from a grant"),
    "booked": ("booked in by the broker", "booked out by the broker"),
}
"""For what came into a position, and for what left it."""


class Events(NamedTuple):
    label: str
    texts: Sequence[str]
    """The latest last."""
    in_all: int

    def latest(self, most: int) -> list[str]:
        shown = self.texts[-most:]
        earlier = self.in_all - len(shown)
        return [*[f"{earlier:,} earlier, and then:"] * (earlier > 0), *shown]


def events_of(since: Since, base: str | None, *, with_days: bool = True) -> list[Events]:
    """Trades, options that ended, movements, income and charges."""

    def told(day: object, account: str | None, text: str) -> str:
        return dated(day if with_days else "", account, text)

    trades = [told(e.executed_at, e.account, trade_text(e, base)) for e in since.trades]
    ended = [told(e.ended_on, e.account, ended_text(e, base)) for e in since.ended_options]
    moved = [told(e.date, e.account, movement_text(e)) for e in since.new_movements]
    paid = [told(e.day, e.account, payment_text(e)) for e in since.payments]
    income, costs = money(since.income_base, base), money(since.costs_base, base)
    totals = f"income {income}, costs {costs} with commissions"
    return [
        Events("Trades", trades, since.trade_count),
        Events("Options", ended, since.ended_count),
        Events("Movements", moved, since.new_movement_count),
        Events("Payments", paid, since.payment_count or 0),
        Events("In all", [totals] * bool(paid or since.costs_base), 0),
    ]


def dated(day: object, account: str | None, text: str) -> str:
    return " ".join(filter(None, (str(day)[:10], account, text)))


def contract_name(symbol: str | None) -> str:
    """`ACME  250620P00045000` is `ACME 2025-06-20 45 put`."""
    if not (found := _OPTION_SYMBOL.fullmatch(symbol or "")):
        return symbol or "?"
    root, year, month, day, right, thousandths = found.groups()
    strike = number(Decimal(thousandths) / 1000)
    return f"{root} 20{year}-{month}-{day} {strike} {'call' if right == 'C' else 'put'}"


def trade_text(trade: Decision, base: str | None) -> str:
    side = "Bought" if trade.quantity > 0 else "Sold"
    price = f" at {number(trade.price, 4)} {trade.currency or ''}".rstrip() * bool(trade.price)
    realized = f", realized {money(trade.realized_pnl_base, base)}" * bool(trade.realized_pnl_base)
    return f"{side} {number(abs(trade.quantity), 4)} {contract_name(trade.symbol)}{price}{realized}"


def ended_text(option: EndedOption, base: str | None) -> str:
    held = f"{number(abs(option.quantity))} {option.direction} {contract_name(option.symbol)}"
    return f"{held} {ENDINGS[option.ending]}, premium {money(option.premium_base, base)}"


def payment_text(payment: Payment) -> str:
    source = f", {contract_name(payment.symbol)}" * bool(payment.symbol)
    return f"{label(PAYMENTS, payment.kind)}{source}: {money(payment.amount, payment.currency)}"


def since_text(since: Since, currency: str | None) -> str:
    if since.first > since.last:
        return f"The statements have no day after {since.as_of}."
    days = f"{since.first} to {since.last}"
    if since.profit_loss_since_base is None:
        return f"P/L unknown for {days}: {LACKS[since.reason or 'result_unknown']}."
    rate = f" ({percent(since.time_weighted_pct)})" * (since.time_weighted_pct is not None)
    flows = f" of {money(since.flows_base)}" * bool(since.flows_base)
    flows += " (rebuilt)" * since.rebuilt
    made = f"P/L {money(since.profit_loss_since_base, currency)}{rate} after flows{flows}, {days}."
    if close_before(since.first) <= since.as_of:
        return made
    return f"{made} The statements prove no result from {since.as_of} until then."


def movement_text(movement: PositionMovement) -> str:
    """As in `3,400 MSTR assigned away at 290 USD`."""
    symbol, quantity = contract_name(movement.symbol), movement.quantity
    if not quantity:
        return f"{symbol}: {movement_kind(movement)}"
    if movement.kind == "corporate_action":
        verb = f"{'added' if quantity > 0 else 'removed'} by a {movement_kind(movement)}"
    else:
        verb = (_VERBS.get(movement.cause or "") or _VERBS[movement.kind])[quantity < 0]
    price = f" at {number(movement.price, 4)} {movement.currency or ''}" if movement.price else ""
    return f"{number(abs(quantity), 4)} {symbol} {verb}{price}".strip()


def movement_kind(movement: PositionMovement) -> str:
    kind = movement.kind if movement.cause in (None, "other") else movement.cause
    return str(kind).replace("spin_off", "spin-off").replace("_", " ")
