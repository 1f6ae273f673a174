"""What the sample broker has on record."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from canary.sample.contracts import Contract

ZERO = Decimal(0)
ONE = Decimal(1)
DEPOSIT = "Deposits/Withdrawals"


class Order(NamedTuple):
    number: int
    parent: int
    """Shared by the legs of a combination."""
    bucket: str | None = None
    """Set when the owner's protection tooling placed the order."""


class Fill(NamedTuple):
    number: int
    order: Order
    contract: Contract
    time: datetime
    reported: date
    quantity: Decimal
    price: Decimal
    commission: Decimal
    """Negative, as the broker prints it."""
    close: Decimal
    rate: Decimal
    indicator: str = ""
    basis: Decimal = ZERO
    realized: Decimal = ZERO
    kind: str = "ExchTrade"
    note: str = ""
    cancels: "Fill | None" = None

    @property
    def proceeds(self) -> Decimal:
        return -self.quantity * self.price * self.contract.multiplier

    @property
    def execution_id(self) -> str:
        return f"0000c0de.{self.number:08x}.01.01" if self.kind == "ExchTrade" else ""


class Payment(NamedTuple):
    """Cash that no trade's own row carries."""

    number: int
    day: date
    type: str
    amount: Decimal
    stock: Contract | None
    currency: str
    rate: Decimal


class Delivery(NamedTuple):
    """Shares that come or go without a trade: by a transfer or a split."""

    number: int
    day: date
    stock: Contract
    quantity: Decimal
    value: Decimal = ZERO


class Position(NamedTuple):
    contract: Contract
    quantity: Decimal
    cost: Decimal
    mark: Decimal
    rate: Decimal

    @property
    def value(self) -> Decimal:
        return self.quantity * self.mark * self.contract.multiplier


class DayEnd(NamedTuple):
    """The account at a weekday's close, in the base currency."""

    day: date
    cash: Decimal
    positions: list[Position]
    balances: Mapping[str, Decimal]
    """Cash in each currency's own units."""
    dividend_accruals: Decimal = ZERO
    interest_accruals: Decimal = ZERO

    def worth(self, category: str) -> Decimal:
        held = (each for each in self.positions if each.contract.category == category)
        return sum((each.value * each.rate for each in held), ZERO)

    @property
    def equity(self) -> Decimal:
        accruals = self.dividend_accruals + self.interest_accruals
        return self.cash + self.worth("STK") + self.worth("OPT") + accruals


@dataclass
class Ledger:
    fills: list[Fill] = field(default_factory=list)
    payments: list[Payment] = field(default_factory=list)
    transfers: list[Delivery] = field(default_factory=list)
    splits: list[Delivery] = field(default_factory=list)
    days: list[DayEnd] = field(default_factory=list)
    """From the weekday before the first."""
