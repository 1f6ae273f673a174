"""One thing that happened in the account."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from operator import attrgetter
from typing import Literal, NamedTuple, get_args

from canary.edge.model.terms import Ending
from canary.edge.review.arithmetic import ONE, ZERO, sum_if_known
from canary.edge.review.unknown import required

PostingKind = Literal[
    # What moves a position:
    "order",  # a fill that someone decided
    "booked",  # a fill that the broker booked by itself
    "event",  # an option's end, or its delivery, that no fill carries
    "action",
    "transfer",
    "grant",
    # What belongs to a contract and leaves its position alone:
    "cancelled",  # a cancelled fill or its cancel, which the broker's books hold in between
    "tax",  # charged apart from its trade
    "settlement",  # of an option, in cash
    "spun_off",  # the parent of a spin-off loses value, and keeps its quantity
    # Payments:
    "dividends",
    "withholding",
    "interest",
    "fees",
    "other",
    "sales_tax",
    "conversion_fees",
    "conversion",
    "flow",
    "flow_in_kind",  # securities moved in or out, so no cash did
]
MARGINED_CLASSES = frozenset({"FUT", "CFD", "FXCFD", "FSFOP", "FSOPT"})
"""These have no value of their own: their gains and losses are settled in cash each day."""
_ENDINGS: dict[str | None, Ending] = {ending: ending for ending in get_args(Ending)}


@dataclass(slots=True, eq=False)
class Posting:
    """Only the ledger's own stages write to one. `None` is a value that is not known.

    Amounts are in `currency` unless they end in `_base`. Money that comes in is positive.
    """

    conid: str
    """Empty for a payment that names no contract."""
    kind: PostingKind
    day: date
    """The trading day."""
    statement_day: date
    currency: str | None = None
    rate: Decimal | None = None
    cash: Decimal | None = ZERO
    """Net of its own costs. Of securities that came in or left: less their value."""
    cash_base: Decimal | None = ZERO
    quantity: Decimal | None = ZERO
    price: Decimal | None = None
    traded_base: Decimal | None = ZERO
    commission_base: Decimal | None = ZERO
    costs_base: Decimal | None = ZERO
    """Commission, taxes and `charges_base`. A cost is positive."""
    realized: Decimal | None = None
    """The broker's own P/L."""
    time: datetime | None = None
    close: Decimal | None = None
    """The day's close, as the broker printed it on the fill."""
    asset_class: str | None = None
    multiplier: Decimal | None = None
    side: int = 0
    """+1 or -1, where the row says `BUY` or `SELL`."""
    open_close: str | None = None
    has_costs: bool = True
    """Whether the row gives its commission and taxes, exchange rates aside."""
    taxes_base: Decimal | None = ZERO
    """Those on its own row, which are inside its cash."""
    position: Decimal = ZERO
    """After it."""
    fill_count: int = 0
    """On an order's last fill: how many it has. An order's fills stand together."""
    charges_base: Decimal | None = ZERO
    """Its costs whose cash is in a `tax` or `cancelled` posting."""
    value_base: Decimal | None = None
    """What a corporate action says that its shares were worth."""
    cause: str | None = None
    """How an option ended, a corporate action's kind, a payment's purpose, or a flow's line."""
    group: int | None = None
    """Shared within a day by the rows of one corporate action, or of one option order."""
    sequence: int = 0
    """An option fill's place among the day's."""
    proposal: str | None = None
    """The protection proposal that the fill came from."""
    symbol: str | None = None
    """With the next four, an option's terms as they were that day."""
    underlying: str | None = None
    expiry: date | None = None
    strike: Decimal | None = None
    put_call: str | None = None

    def times(self, factor: Decimal) -> "Posting":
        quantity, cash, base = (
            e and e * factor for e in (self.quantity, self.cash, self.cash_base)
        )
        return replace(self, quantity=quantity, cash=cash, cash_base=base)

    @property
    def realized_base(self) -> Decimal | None:
        return in_base(self.realized, self.rate)

    @property
    def sign(self) -> int:
        """The stated side, else the one that the quantity shows; 0 when neither is known."""
        return self.side or (0 if not self.quantity else 1 if self.quantity > 0 else -1)

    @property
    def ending(self) -> Ending | None:
        """Of an option's end and of its delivery: how it came about."""
        return _ENDINGS.get(self.cause) if self.quantity else None

    @property
    def moment(self) -> str:
        return moment_text(self.day, self.time)


class Sums(NamedTuple):
    quantity: Decimal | None = ZERO
    cash: Decimal | None = ZERO
    cash_base: Decimal | None = ZERO
    commission_base: Decimal | None = ZERO
    traded_base: Decimal | None = ZERO


_SUMMED = list(map(attrgetter, Sums._fields))


def sums_of(postings: Sequence[Posting]) -> Sums:
    return Sums(*[sum_if_known(map(amount, postings)) for amount in _SUMMED])


def base_of(paid: Posting | Sums, day: date | None = None) -> Decimal:
    """Its cash in base currency. Raises `Unknown`."""
    return required(
        paid.cash_base, "query_field_missing" if paid.cash is None else "missing_fx", day
    )


def in_base(amount: Decimal | None, rate: Decimal | None) -> Decimal | None:
    """Zero needs no rate."""
    if not amount or rate is ONE:
        return amount
    return None if rate is None else amount * rate


def moment_text(day: date, time: datetime | None) -> str:
    return (time or day).isoformat()
