"""What one account's statements say, row by row. `None` is a value that the broker did not give.

Rows are named tuples because a year can hold hundreds of thousands of them. Each has
`generated`, its statement's time of generation as the number yyyymmddHHMMSS. Rows of broker events
also carry `query`, which tells apart queries that selected different fields, and `rank`, their
place among equal rows of their statement. A new field goes last, with a default, so that tables
stored without it still load.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal, NamedTuple, get_args

PLACES = 18
"""Digits kept after the point. The broker prints about nine."""

BASE_SUMMARY = "BASE_SUMMARY"
"""The `currency` of the Cash Report's row for all currencies together, in base currency."""

Source = Literal["flex", "activity_csv"]


class Statement(NamedTuple):
    first: date
    last: date
    currency: str | None
    present: tuple[str, ...]
    """Sections that are there at the right level of detail, with or without rows."""
    observed: tuple[str, ...]
    """Those that have rows."""
    gaps: tuple[str, ...]
    """What the query lacks, as `section` or `section.attribute`."""
    generated: int
    source: Source = "flex"
    model: str | None = None
    """The model portfolio that it is confined to, or those that were summed."""
    discrepancies: tuple[str, ...] = ()
    """Where it disagrees with its own totals, each as a sentence."""
    query: str = ""
    """Of an Activity CSV: the `query` of its rows, which no other statement's have."""
    alias: str | None = None
    """The owner's name for the account. No result shows it."""


class Fill(NamedTuple):
    conid: str | None
    symbol: str | None
    asset_class: str | None
    currency: str | None
    isin: str | None
    exchange: str | None
    multiplier: Decimal | None
    underlying: str | None
    expiry: date | None
    strike: Decimal | None
    put_call: str | None
    day: date | None
    """The trading day."""
    time: datetime | None
    """As printed; `None` without a time of day."""
    report_day: date | None
    kind: str | None
    buy_sell: str | None
    open_close: str | None
    notes: str | None
    quantity: Decimal | None
    price: Decimal | None
    close_price: Decimal | None
    commission: Decimal | None
    commission_currency: str | None
    taxes: Decimal | None
    proceeds: Decimal | None
    net_cash: Decimal | None
    realized_pnl: Decimal | None
    fx: Decimal | None
    transaction_id: str | None
    execution_id: str | None
    trade_id: str | None
    order_id: str | None
    brokerage_order_id: str | None
    original_transaction_id: str | None
    original_trade_id: str | None
    query: str
    rank: int
    generated: int
    underlying_conid: str | None = None
    model: str | None = None
    day_inferred: bool = False
    """The row gave no trading day, so `day` is that of its timestamp."""


class Position(NamedTuple):
    conid: str | None
    symbol: str | None
    asset_class: str | None
    currency: str | None
    isin: str | None
    exchange: str | None
    multiplier: Decimal | None
    underlying: str | None
    expiry: date | None
    strike: Decimal | None
    put_call: str | None
    report_day: date | None
    quantity: Decimal | None
    mark_price: Decimal | None
    cost_basis: Decimal | None
    open_pnl: Decimal | None
    fx: Decimal | None
    day: date
    """Its statement's last day."""
    generated: int
    underlying_conid: str | None = None
    value: Decimal | None = None
    """In its own currency. Right for bonds too, whose prices are in per cent."""


class Equity(NamedTuple):
    day: date | None
    total: Decimal | None
    currency: str | None
    generated: int
    cash: Decimal | None = None
    stock: Decimal | None = None
    options: Decimal | None = None
    dividend_accruals: Decimal | None = None
    interest_accruals: Decimal | None = None


class CashRow(NamedTuple):
    kind: str | None
    amount: Decimal | None
    currency: str | None
    fx: Decimal | None
    report_day: date | None
    settle_day: date | None
    day: date | None
    transaction_id: str | None
    query: str
    rank: int
    generated: int
    conid: str | None = None
    symbol: str | None = None
    purpose: str | None = None
    """What its description says that it was for."""


class Transfer(NamedTuple):
    conid: str | None
    currency: str | None
    direction: str | None
    quantity: Decimal | None
    cash: Decimal | None
    position_value_base: Decimal | None
    fx: Decimal | None
    report_day: date | None
    settle_day: date | None
    day: date | None
    transaction_id: str | None
    query: str
    rank: int
    generated: int
    kind: str | None = None
    symbol: str | None = None
    asset_class: str | None = None
    isin: str | None = None
    exchange: str | None = None
    multiplier: Decimal | None = None
    underlying: str | None = None
    expiry: date | None = None
    strike: Decimal | None = None
    put_call: str | None = None
    underlying_conid: str | None = None
    price: Decimal | None = None
    """Usually zero, which is no price."""
    position_value: Decimal | None = None
    """In its own currency."""


class CorporateAction(NamedTuple):
    conid: str | None
    currency: str | None
    quantity: Decimal | None
    fx: Decimal | None
    report_day: date | None
    day: date | None
    transaction_id: str | None
    query: str
    rank: int
    generated: int
    kind: str | None = None
    """The broker's code: `FS`, `RS`, `SO`, `TC`, `IC` and so on."""
    action_id: str | None = None
    symbol: str | None = None
    asset_class: str | None = None
    isin: str | None = None
    exchange: str | None = None
    multiplier: Decimal | None = None
    underlying: str | None = None
    expiry: date | None = None
    strike: Decimal | None = None
    put_call: str | None = None
    underlying_conid: str | None = None
    description: str | None = None
    """Begins with the contract that it happened to: `OLD(ISIN) SPINOFF 1 FOR 4 (NEW, ...)`."""
    proceeds: Decimal | None = None
    value: Decimal | None = None
    realized_pnl: Decimal | None = None


class OptionEvent(NamedTuple):
    conid: str | None
    symbol: str | None
    asset_class: str | None
    currency: str | None
    isin: str | None
    exchange: str | None
    multiplier: Decimal | None
    underlying: str | None
    expiry: date | None
    strike: Decimal | None
    put_call: str | None
    day: date | None
    kind: str | None
    quantity: Decimal | None
    price: Decimal | None
    commission: Decimal | None
    realized_pnl: Decimal | None
    fx: Decimal | None
    trade_id: str | None
    query: str
    rank: int
    generated: int
    underlying_conid: str | None = None
    proceeds: Decimal | None = None


class Instrument(NamedTuple):
    conid: str | None
    symbol: str | None
    asset_class: str | None
    currency: str | None
    isin: str | None
    exchange: str | None
    multiplier: Decimal | None
    underlying: str | None
    expiry: date | None
    strike: Decimal | None
    put_call: str | None
    generated: int


class Rate(NamedTuple):
    day: date | None
    from_currency: str | None
    to_currency: str | None
    rate: Decimal | None
    generated: int


class BrokerClose(NamedTuple):
    conid: str | None
    symbol: str | None
    isin: str | None
    currency: str | None
    day: date | None
    price: Decimal | None
    fx: Decimal | None
    generated: int


class NavChange(NamedTuple):
    """The broker's own account of one period."""

    first: date | None
    last: date | None
    starting: Decimal | None
    ending: Decimal | None
    deposits: Decimal | None
    internal_transfers: Decimal | None
    asset_transfers: Decimal | None
    generated: int
    currency: str | None = None
    twr: Decimal | None = None
    """The time-weighted return, in per cent."""
    debit_card: Decimal | None = None
    bill_pay: Decimal | None = None
    grants: Decimal | None = None
    donations: Decimal | None = None
    paxos_transfers: Decimal | None = None
    excess_fund_sweep: Decimal | None = None
    linking_adjustments: Decimal | None = None
    mark_to_market: Decimal | None = None
    realized: Decimal | None = None
    change_in_unrealized: Decimal | None = None
    cost_adjustments: Decimal | None = None
    transferred_pnl: Decimal | None = None
    corporate_action_proceeds: Decimal | None = None
    dividends: Decimal | None = None
    withholding: Decimal | None = None
    withholding_871m: Decimal | None = None
    withholding_collected: Decimal | None = None
    dividend_accruals: Decimal | None = None
    interest: Decimal | None = None
    interest_accruals: Decimal | None = None
    broker_fees: Decimal | None = None
    broker_fee_accruals: Decimal | None = None
    advisor_fees: Decimal | None = None
    client_fees: Decimal | None = None
    other_fees: Decimal | None = None
    fee_receivables: Decimal | None = None
    commissions: Decimal | None = None
    commission_credits: Decimal | None = None
    commission_receivables: Decimal | None = None
    forex_commissions: Decimal | None = None
    transaction_tax: Decimal | None = None
    tax_receivables: Decimal | None = None
    sales_tax: Decimal | None = None
    billable_sales_tax: Decimal | None = None
    soft_dollars: Decimal | None = None
    net_fx_trading: Decimal | None = None
    fx_translation: Decimal | None = None
    other_income: Decimal | None = None
    other: Decimal | None = None
    unknown_lines: tuple[str, ...] = ()
    """Labels of an Activity CSV that may be flows or results."""


NAV_FLOWS = (
    "deposits",
    "internal_transfers",
    "asset_transfers",
    "debit_card",
    "bill_pay",
    "grants",
    "donations",
    "paxos_transfers",
    "excess_fund_sweep",
    "linking_adjustments",
)
"""The lines of a `NavChange` that move money in or out."""

NAV_RESULTS = NavChange._fields[
    NavChange._fields.index("mark_to_market") : NavChange._fields.index("other") + 1
]
"""The lines that are gains and losses."""


class CashBalance(NamedTuple):
    """One currency's row of the Cash Report, in that currency."""

    first: date
    last: date
    currency: str | None
    starting: Decimal | None
    """At the close before `first`."""
    ending: Decimal | None
    generated: int
    deposits: Decimal | None = None
    account_transfers: Decimal | None = None
    internal_transfers: Decimal | None = None
    debit_card: Decimal | None = None
    bill_pay: Decimal | None = None
    commissions: Decimal | None = None
    transaction_tax: Decimal | None = None
    sales_tax: Decimal | None = None
    fx_translation: Decimal | None = None


class MarkToMarket(NamedTuple):
    """A row of the broker's mark-to-market summary. Prices are in the contract's currency, and
    results in base currency. A `CASH` row has a currency as its symbol, and its rate as the price.
    """

    first: date
    last: date
    generated: int
    conid: str | None = None
    symbol: str | None = None
    asset_class: str | None = None
    currency: str | None = None
    isin: str | None = None
    exchange: str | None = None
    multiplier: Decimal | None = None
    underlying: str | None = None
    underlying_conid: str | None = None
    expiry: date | None = None
    strike: Decimal | None = None
    put_call: str | None = None
    label: str | None = None
    """What a row without a contract is for, such as `Other Fees` or `Total P/L`."""
    opening_quantity: Decimal | None = None
    opening_price: Decimal | None = None
    """At the close before `first`. Zero, which is no price, where none was held."""
    closing_quantity: Decimal | None = None
    closing_price: Decimal | None = None
    position_pnl: Decimal | None = None
    transaction_pnl: Decimal | None = None
    commissions: Decimal | None = None
    other: Decimal | None = None
    total: Decimal | None = None
    total_with_accruals: Decimal | None = None


class BaseTotal(NamedTuple):
    """A sum in base currency: of one contract, or of the trades of one class and currency."""

    first: date
    last: date
    generated: int
    kind: Literal["realized", "cash"]
    amount: Decimal
    conid: str | None
    asset_class: str | None
    currency: str | None


class Tax(NamedTuple):
    """A sales tax on a fee, or a transaction tax on a trade. A charge is negative."""

    amount: Decimal | None
    currency: str | None
    fx: Decimal | None
    day: date | None
    query: str
    rank: int
    generated: int
    report_day: date | None = None
    transaction_id: str | None = None
    conid: str | None = None
    symbol: str | None = None
    quantity: Decimal | None = None
    trade_id: str | None = None
    source: str | None = None
    """`STANDALONE` for a transaction tax that is charged apart from the trade's row."""


class Grant(NamedTuple):
    """Shares that the broker awarded, vested, withheld or took back."""

    conid: str | None
    symbol: str | None
    asset_class: str | None
    currency: str | None
    isin: str | None
    multiplier: Decimal | None
    kind: str | None
    """The broker's wording, such as `STOCK AWARD GRANT FOR CASH DEPOSIT`."""
    quantity: Decimal | None
    price: Decimal | None
    value: Decimal | None
    fx: Decimal | None
    report_day: date | None
    day: date | None
    """Of the award."""
    query: str
    rank: int
    generated: int
    exchange: str | None = None

    @property
    def is_vesting(self) -> bool:
        """A vesting names shares that the account has held since their award."""
        return "VESTING" in (self.kind or "")


@dataclass(frozen=True, kw_only=True)
class Evidence:
    statements: Sequence[Statement] = ()
    trades: Sequence[Fill] = ()
    open_positions: Sequence[Position] = ()
    equity: Sequence[Equity] = ()
    cash_transactions: Sequence[CashRow] = ()
    transfers: Sequence[Transfer] = ()
    corporate_actions: Sequence[CorporateAction] = ()
    option_events: Sequence[OptionEvent] = ()
    instruments: Sequence[Instrument] = ()
    conversion_rates: Sequence[Rate] = ()
    broker_closes: Sequence[BrokerClose] = ()
    nav_changes: Sequence[NavChange] = ()
    cash_balances: Sequence[CashBalance] = ()
    mark_to_market: Sequence[MarkToMarket] = ()
    sales_taxes: Sequence[Tax] = ()
    transaction_taxes: Sequence[Tax] = ()
    grants: Sequence[Grant] = ()
    base_totals: Sequence[BaseTotal] = ()


ROW_TYPES: dict[str, Any] = {
    name: get_args(rows)[0] for name, rows in Evidence.__annotations__.items()
}
