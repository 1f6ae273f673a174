"""What the owner keeps doing, and what the account paid and earned."""

from datetime import date
from typing import Literal

from pydantic import Field

from canary.common.record import Amount, Record
from canary.edge.model.terms import Lack

HabitKey = Literal[
    "opening",
    "adding_at_loss",
    "adding_at_gain",
    "closing_at_gain",
    "closing_at_loss",
    "held_before",
    "delivered",
    "adding_unknown",
    "closing_unknown",
]
CostKey = Literal[
    "commissions",
    "transaction_taxes",
    "conversion_commissions",
    "margin_interest",
    "borrow_fees",
    "withholding",
    "other_fees",
]
IncomeKey = Literal["dividends", "credit_interest", "lending_income", "bond_interest", "other"]


class TripGroup(Record):
    count: int
    total_base: Amount | None = Field(description="Null unless every one has a known result.")
    by_currency: dict[str, Amount] = Field({}, description="Their own, where rates are missing.")
    median_days: Amount | None


class RoundTrips(Record):
    """Stock positions from flat to flat that ended in the period, and those open at its end."""

    winners: TripGroup
    losers: TripGroup
    open: TripGroup = Field(description="Someone who never sells a loser has only winners.")
    unproved_count: int = Field(description="Their start or their cash is not in the statements.")
    assigned_count: int = Field(description="Begun or ended by an option, whose premium is apart.")


class Habit(Record):
    key: HabitKey
    label: str
    count: int
    traded_base: Amount | None
    result_base: Amount | None = Field(description="Null where under 95% of the money has one.")
    reason: Lack | None = Field(description="Why some of the money has no result.")
    covered_pct: Amount | None
    closes_pct: Amount | None = Field(description="The share of the money that has daily closes.")
    beside_index_base: Amount | None = Field(description="Less the same money in SPY.")
    chance_base: Amount | None = Field(description="How far from zero chance alone takes that.")
    beyond_chance: bool | None


class Habits(Record):
    """The closing rows are another view of the others' money, and are never added to them."""

    rows: list[Habit]
    lacking_closes: list[str] = Field(description="Symbols, the most traded first.")
    lacking_closes_count: int
    doubted_closes: list[str] = Field(
        [], description="Symbols whose closes look like a split or disagree with the broker's."
    )
    lacks_rates: bool = Field(description="Some row cannot stand beside SPY without daily rates.")


class WheelCycle(Record):
    """From a first put to the shares being called away, in the underlying's currency."""

    opened_on: date
    closed_on: date | None
    put_count: int
    call_count: int
    premium: Amount | None
    result: Amount | None = Field(description="Null while it is open.")


class Written(Record):
    """Amounts are in the underlying's currency, without dividends or interest on either side."""

    account: str | None = None
    symbol: str | None
    currency: str | None
    result: Amount | None = Field(None, description="Of its shares and options.")
    holding: Amount | None = Field(None, description="Of holding the committed shares instead.")
    difference: Amount | None = None
    difference_base: Amount | None = None
    premium: Amount | None = None
    expired_count: int = 0
    assigned_count: int = 0
    bought_back_count: int = 0
    cycles: list[WheelCycle] = Field([], description="The latest.")
    cycle_count: int = 0
    reason: Lack | None = None


class WrittenOptions(Record):
    """Short puts and covered calls against simply holding the shares."""

    rows: list[Written] = Field(description="The largest difference first.")
    symbol_count: int


class Payments(Record):
    key: CostKey | IncomeKey
    label: str
    amount_base: Amount | None
    count: int | None
    pct_of_equity: Amount | None = Field(description="Of the period's average equity.")


class PaymentRows(Record):
    rows: list[Payments]
    total_base: Amount | None
