"""The whole account: where its result came from, what trading added, and its returns.

These stand beside the decision scores, and are never added to them or to each other.
"""

from datetime import date
from typing import Literal

from pydantic import ConfigDict, Field

from canary.common.record import Amount, Record
from canary.edge.model.listing import Page
from canary.edge.model.terms import Lack, PnlStatus

Line = Literal[
    "equity",
    "flows",
    "positions",
    "dividends",
    "withholding",
    "interest",
    "fees",
    "other",
    "cash_currency",
    "accruals",
]


class Unvalued(Record):
    account: str | None = None
    line: Line
    symbol: str | None = Field(None, description="Of a position: the row of `by_symbol`.")
    contract: str | None = Field(None, description="Of a position: its own symbol.")
    reason: Lack
    day: date | None = Field(None, description="The day that lacks a mark or a rate.")


class _Symbol(Record):
    symbol: str | None
    symbol_count: int = Field(1, description="More in the last row of a long list, `Others`.")
    shares_base: Amount | None = Field(description="Every contract that is not an option.")
    options_base: Amount | None
    total_base: Amount | None = Field(description="Null unless it is `complete`.")
    complete: bool = Field(description="False when shares or options leave out some contract.")


class SymbolResult(_Symbol):
    """Even without `complete`, its two parts count towards `positions_base`."""

    currency_base: Amount | None = Field(description="The part that exchange rates made.")
    shares_currency_base: Amount | None
    options_currency_base: Amount | None
    dividends_base: Amount | None = Field(description="A memo: not part of the total.")
    commissions_base: Amount | None = Field(description="A memo: inside the total already.")


class Attribution(Record):
    """The lines that are known and `unexplained_base` add up to `profit_loss_base`."""

    period_from: date = Field(description="The period runs from this day's close.")
    period_to: date
    source: Literal["evidence", "broker_summary"]
    rebuilt: bool = Field(description="Equity was added up from positions and cash.")
    starting_equity_base: Amount | None
    external_flows_base: Amount | None
    ending_equity_base: Amount | None
    profit_loss_base: Amount | None
    positions_base: Amount | None
    dividends_base: Amount | None
    withholding_base: Amount | None
    interest_base: Amount | None
    fees_base: Amount | None
    other_base: Amount | None
    cash_currency_base: Amount | None
    accruals_base: Amount | None
    translation_base: Amount | None = Field(
        None, description="Of all accounts together: what rates did to those in another currency."
    )
    unexplained_base: Amount | None
    commissions_base: Amount | None = Field(description="A memo: inside the lines already.")
    sales_tax_base: Amount | None = Field(
        default=None, description="A memo: inside the fees already. Null unless some is listed."
    )
    unvalued: list[Unvalued]
    unvalued_count: int
    by_symbol: list[SymbolResult] = Field(description="The largest gain or loss first.")
    symbol_count: int
    notes: list[str] = Field(description="What a reader must know about these figures.")


class SymbolEffect(_Symbol):
    purchases_base: Amount | None = Field(description="With the next two, `shares_base`.")
    sales_base: Amount | None
    deliveries_base: Amount | None = Field(
        description="Whatever the broker booked by itself, less what it would have without a trade."
    )


class Unavailable(Record):
    account: str | None = None
    symbol: str | None
    reason: Lack
    group: str | None = Field(description="The row of `by_symbol` that leaves it out.")
    traded_base: Amount | None


class TradeEffect(Record):
    account: str | None = None
    id: str = Field(description="A change's or a movement's.")
    symbol: str | None
    day: date
    kind: Literal["purchase", "sale", "delivery"]
    quantity: Amount
    price: Amount | None
    to_end_base: Amount


class AgainstNotTrading(Record):
    """Against keeping the opening holdings untouched, over the period of the attribution."""

    label: str
    total_base: Amount | None = Field(description="Null where under 95% of the money is covered.")
    known_base: Amount | None = Field(None, description="The part that is known.")
    covered_pct: Amount | None
    unavailable: list[Unavailable] = Field(description="The most traded money first.")
    unavailable_count: int
    by_symbol: list[SymbolEffect] = Field(description="The largest gain or loss first.")
    symbol_count: int
    largest: list[TradeEffect]


class SameFlows(Record):
    """The opening equity and every flow, put into an index fund instead."""

    key: str
    label: str
    basis: Literal["total_return", "price_only"] | None
    ending_value_base: Amount | None = None
    profit_loss_base: Amount | None = None
    difference_base: Amount | None = Field(None, description="The account's P/L less the fund's.")
    reason: Lack | None = None


class ReturnCheck(Record):
    """Canary's time-weighted return beside the broker's, over the broker's period."""

    first: date
    last: date
    time_weighted_pct: Amount
    broker_time_weighted_pct: Amount
    agrees: bool


class Drawdown(Record):
    """The deepest fall of the time-weighted index from a peak, so a withdrawal is no loss."""

    max_pct: Amount
    peak_on: date | None
    trough_on: date | None
    recovered_on: date | None = Field(description="Null if not yet.")
    current_pct: Amount


class Returns(Record):
    """For the period of the attribution. Only one of over a year has yearly rates."""

    time_weighted_pct: Amount | None
    time_weighted_source: Literal["daily_equity", "broker"] | None
    time_weighted_reason: Lack | None
    time_weighted_annual_pct: Amount | None = None
    flat_days: int = Field(0, description="Days that began nearly empty or in debit: no return.")
    broker_check: ReturnCheck | None
    money_weighted_pct: Amount | None
    money_weighted_reason: Lack | None
    money_weighted_annual_pct: Amount | None = None
    drawdown: Drawdown | None = None
    benchmarks: list[SameFlows]


class CalendarRow(Record):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    period: str = Field(description="`2025-03`, `2025`, or a statement's two days.")
    from_: date = Field(alias="from", description="The first day, included.")
    to: date
    partial: bool = Field(description="It has only some days of its month or year.")
    profit_loss_base: Amount | None
    flows_base: Amount | None
    ending_equity_base: Amount | None
    time_weighted_pct: Amount | None
    index_pct: Amount | None = Field(description="SPY's return, in base currency.")


class AccountCalendar(Record):
    """Months add up to years, and years to the period's result."""

    months: list[CalendarRow] = []
    years: list[CalendarRow] = []
    statements: list[CalendarRow] = Field([], description="Of those that have no daily equity.")
    year_to_date: CalendarRow | None = Field(None, description="To the period's last day.")
    index_basis: Literal["total_return", "price_only"] | None = None


class OpenStock(Record):
    account: str | None = None
    symbol: str | None
    symbol_count: int = Field(1, description="More in the last row of a long list, `Others`.")
    quantity: Amount | None
    value_base: Amount | None
    open_pnl_base: Amount | None
    pnl_status: PnlStatus
    missing_evidence: list[str]


class OpenStocks(Record):
    """The broker's own unrealized P/L on stocks and ETFs, since they were bought."""

    snapshot_date: date | None
    known_pnl_base: Amount | None
    pnl_status: PnlStatus
    by_symbol: list[OpenStock] = Field(description="The largest gain or loss first.")
    symbol_count: int


class ContractResult(Record):
    account: str | None = None
    symbol: str | None
    asset_class: str | None
    currency: str | None
    opening_quantity: Amount | None
    closing_quantity: Amount | None
    opening_value_base: Amount | None
    closing_value_base: Amount | None
    traded_base: Amount | None
    result_base: Amount | None
    result_reason: Lack | None
    effect_base: Amount | None
    effect_reason: Lack | None


class SymbolDetail(Record):
    symbol: str | None
    result: SymbolResult
    against_not_trading: SymbolEffect
    contracts: list[ContractResult] = Field(description="Shares first, then the largest.")
    contract_count: int


class SymbolList(Page):
    """Every symbol of the attribution, the largest gain or loss first."""

    symbols: list[SymbolDetail] = []
