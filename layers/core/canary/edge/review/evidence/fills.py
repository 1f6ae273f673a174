"""What a trade row means, whichever way the broker spelled it."""

import re
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Protocol

from canary.edge.model.evidence import Fill
from canary.edge.review.arithmetic import ZERO

_BOOKED_KINDS = frozenset({"BOOKTRADE", "FRACSHARE"})
_BOOKED_NOTES = {
    "Ep": "expiration",
    "A": "assignment",
    "Ex": "exercise",
    "AEx": "exercise",
    "MEx": "exercise",
    "GEA": "other",  # an exercise or assignment between offsetting positions
    "R": "other",  # a dividend reinvested
    "L": "other",  # a forced liquidation
    "LF": "other",  # that of a fraction of a share
    "B": "other",  # a forced buy-in
}
PRICED_IN_PER_CENT = frozenset({"BOND", "BILL"})
_ACTIONS_ARE_STAMPED = time(20, 25)


class Priced(Protocol):
    @property
    def asset_class(self) -> str | None: ...
    @property
    def multiplier(self) -> Decimal | None: ...


def is_cancel(fill: Fill) -> bool:
    return (fill.kind or "").endswith("CANCEL") or "(CA.)" in (fill.buy_sell or "")


def stated_side(fill: Fill) -> int | None:
    """+1 or -1, when the row says `BUY` or `SELL`."""
    return _side(fill.buy_sell)


def signed_quantity(fill: Fill) -> Decimal | None:
    """How the row moves the position. A cancel undoes the side that it names."""
    side, quantity = _side(fill.buy_sell), fill.quantity
    if side is None or quantity is None or (quantity > ZERO) == ((side > 0) != is_cancel(fill)):
        return quantity
    return -quantity


def side_of(fill: Fill) -> int:
    """The stated side, else the one that the quantity shows; 0 when neither is known."""
    if side := _side(fill.buy_sell):
        return side
    if not fill.quantity:
        return 0
    return 1 if (fill.quantity > 0) != is_cancel(fill) else -1


def booked_as(fill: Fill) -> str | None:
    """Why the broker booked the row by itself; `None` for a trade that someone decided."""
    return _booked_as(fill.kind, fill.notes)


def is_remainder(fill: Fill) -> bool:
    """Whether the row disposes of the fraction that a corporate action left."""
    if fill.kind == "FRACSHARE":
        return True
    # An Activity CSV, or a query without Transaction Type, leaves only the stamp to go by.
    is_stamped = fill.time is not None and fill.time.time() == _ACTIONS_ARE_STAMPED
    return is_stamped and not fill.trade_id and ZERO < abs(fill.quantity or ZERO) < 1


def unit_value(row: Priced) -> Decimal | None:
    """What one unit is worth at a price of 1. Bonds and bills are priced in per cent of par."""
    size = row.multiplier
    return size / 100 if row.asset_class in PRICED_IN_PER_CENT and size and size >= 1 else size


def taxes_of(fill: Fill) -> Decimal | None:
    if fill.taxes is not None:
        return fill.taxes
    if fill.net_cash is None or fill.proceeds is None or fill.commission is None:
        return None
    # Net cash is proceeds plus costs only for these classes, and only within one currency.
    same_currency = fill.commission_currency in (None, fill.currency)
    if same_currency and fill.asset_class in ("STK", "ETF", "OPT", "FOP"):
        return fill.net_cash - fill.proceeds - fill.commission
    return None


def trading_day(fill: Fill) -> date:
    """The trading day of a fill that is known to have one."""
    assert fill.day is not None
    return fill.day


def statement_day(fill: Fill) -> date:
    """The day on which the statement lists this fill."""
    return fill.report_day or trading_day(fill)


def in_time_order(fill: Fill) -> tuple[object, ...]:
    """A sort key that leaves nothing to the order in which the rows arrived."""
    return (
        fill.day,
        fill.time or datetime.min,
        (fill.transaction_id or "").zfill(20),
        fill.execution_id or "",
        fill.trade_id or "",
        fill.order_id or "",
        fill.quantity or 0,
        fill.price or 0,
        fill.rank,
    )


@lru_cache(maxsize=64)
def _side(buy_sell: str | None) -> int | None:
    return {"BUY": 1, "SELL": -1}.get((buy_sell or "").partition("(")[0].strip())


@lru_cache(maxsize=1024)
def _booked_as(kind: str | None, notes: str | None) -> str | None:
    for code in re.split(r"[;,\s]", notes or ""):
        if cause := _BOOKED_NOTES.get(code):
            return cause
    return "other" if kind in _BOOKED_KINDS else None
