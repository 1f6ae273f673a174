"""Single things that happened, each named by its contract, and the result of their days."""

from canary.common.figures import money, number, percent
from canary.edge.model.changes import PositionMovement
from canary.edge.model.history import Since
from canary.edge.model.labels import LACKS

_VERBS = {
    "assignment": ("received on assignment", "assigned away"),
    "exercise": ("received on exercise", "delivered on exercise"),
    "delivery": ("received", "delivered"),
    "transfer": ("transferred in", "transferred out"),
    "grant": ("granted", "taken from a grant"),
    "booked": ("booked in by the broker", "booked out by the broker"),
}
"""For what came into a position, and for what left it."""


def since_text(since: Since, currency: str | None) -> str:
    if since.first > since.last:
        return f"The statements have no day after {since.as_of}."
    days = f"{since.first} to {since.last}"
    if since.profit_loss_since_base is None:
        return f"P/L unknown for {days}: {LACKS[since.reason or 'result_unknown']}."
    rate = f" ({percent(since.time_weighted_pct)})" * (since.time_weighted_pct is not None)
    flows = f" of {money(since.flows_base)}" * bool(since.flows_base)
    return f"P/L {money(since.profit_loss_since_base, currency)}{rate} after flows{flows}, {days}."


def movement_text(movement: PositionMovement) -> str:
    """As in `3,400 MSTR assigned away at 290 USD`."""
    symbol, quantity = movement.symbol or "?", movement.quantity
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
