"""The rows behind the habits. They are worked out when asked for, and are not stored."""

from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from pydantic import Field

from canary.common.record import Amount, Record
from canary.edge.model.habits import HabitKey, Written
from canary.edge.model.listing import Page
from canary.edge.model.terms import Direction, Lack

Outcome = Literal["winner", "loser", "open", "unproved"]
DailyLack = Literal["closes", "adjusted", "index", "rates"]
"""What would set orders beside SPY: the stock's closes, adjusted ones, SPY's, or daily rates."""
HabitKind = Literal["round_trips", "orders", "wheel_days", "payments"]


class RoundTrip(Record):
    symbol: str | None
    currency: str | None
    direction: Direction
    outcome: Outcome
    opened_on: date | None
    closed_on: date | None
    days: int | None
    result: Amount | None = Field(description="In its own currency.")
    result_base: Amount | None
    largest_quantity: Amount
    add_count: int
    is_assigned: bool = Field(description="Whether an option's delivery began or ended it.")
    worst_base: Amount | None
    best_base: Amount | None
    account: str | None = None


class HabitOrder(Record):
    key: HabitKey
    change_id: str | None
    day: date
    symbol: str | None
    quantity: Amount
    price: Amount | None
    traded_base: Amount | None
    result_base: Amount | None = Field(description="Of a sale. Purchases have one only together.")
    account: str | None = None


class WheelDay(Record):
    """Since the period's opening, in the underlying's currency."""

    symbol: str | None
    day: date
    result: Amount = Field(description="The shares' and the premium so far, open options aside.")
    holding: Amount
    account: str | None = None


class Payment(Record):
    day: date
    kind: str = Field(description="A key of `costs` or of `income`.")
    symbol: str | None
    currency: str | None
    amount: Amount | None
    rate: Amount | None
    amount_base: Amount | None
    account: str | None = None


HabitRow = RoundTrip | HabitOrder | WheelDay | Payment


class HabitList(Page):
    """Round trips and orders have the largest first, and the others the oldest."""

    rows: list[HabitRow] = []


class HabitDetails(NamedTuple):
    round_trips: list[RoundTrip]
    orders: list[HabitOrder]
    wheel_days: list[WheelDay]
    payments: list[Payment]


class Trip(NamedTuple):
    """As much of a `RoundTrip` as the figures need."""

    outcome: Outcome
    currency: str | None
    days: int | None
    result: Decimal | None
    result_base: Decimal | None
    is_assigned: bool


class Tally(NamedTuple):
    """One stock's orders of one habit."""

    key: HabitKey
    symbol: str | None
    order_count: int
    traded_base: Decimal | None
    result_base: Decimal | None
    """Of those that have one."""
    reason: Lack | None
    """Why some have none."""
    unknown_base: Decimal | None
    """The money of those."""
    unpriced_base: Decimal | None
    """The money of those that cannot be set beside SPY."""
    daily_lacks: frozenset[DailyLack]


class DayExcess(NamedTuple):
    key: HabitKey
    day: date
    excess_base: Decimal | None


class HabitTables(NamedTuple):
    """What the figures are added up from, for one account or for several."""

    trips: list[Trip]
    tallies: list[Tally]
    excess: list[DayExcess]
    written: list[Written]
    are_known: bool
    """Whether the stocks are sure to be all those held."""
    lacks_index: bool
