"""Every section and attribute that Canary reads from an Activity statement, and what for.

The reader, the set-up check and the field reference all come from this one list.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto

VERSION = "flex-activity-1"


class Kind(Enum):
    TEXT = auto()
    CODE = auto()
    """Text whose letter case means nothing."""
    ID = auto()
    NUMBER = auto()
    DAY = auto()
    MOMENT = auto()
    TIME = auto()
    DESCRIPTION = auto()
    """Text that is cut short rather than refused."""
    PURPOSE = auto()
    """A description, of which only the kind of payment is kept."""


@dataclass(frozen=True)
class Field:
    attribute: str
    label: str
    """As the Client Portal names it."""
    column: str
    kind: Kind
    needed_for: str
    required: bool = False
    spellings: tuple[str, ...] = ()
    """Other attributes that say the same, used where this one is blank."""
    instead: tuple[str, ...] = ()
    """Attributes that together make this one unnecessary."""
    strict: bool = True
    """Whether a malformed value refuses the file. Otherwise it is missing."""


@dataclass(frozen=True)
class Section:
    key: str
    label: str
    container: str
    row: str
    needed_for: str
    fields: tuple[Field, ...]
    level: str | None = None
    required: bool = True


def _need(field: Field, needed_for: str | None = None, instead: tuple[str, ...] = ()) -> Field:
    return replace(field, required=True, needed_for=needed_for or field.needed_for, instead=instead)


def _extras(needed_for: str, *fields: Field | tuple[str, str, str]) -> tuple[Field, ...]:
    """Fields that never cost a file its import. A triple is a number's attribute, label, column."""
    return tuple(
        replace(each, needed_for=needed_for, strict=False)
        if isinstance(each, Field)
        else Field(*each, NUMBER, needed_for, strict=False)
        for each in fields
    )


TEXT, CODE, ID, NUMBER, DAY, MOMENT, TIME, DESCRIPTION, PURPOSE = Kind

_SCORES = "decision scores"
_REPLAY = "positions before and after each trade"
_FLOWS = "account P/L after deposits and withdrawals"
_ONCE = "counting a row once across overlapping statements"
_TERMS = "option contract terms"
_LISTING = "finding the right listing's closes"
_CANCELS = "dropping a cancelled fill"
_OPEN = "open option results"
_EVENTS = "option exercises, assignments and expiries"
_CLOSES = "scores from the broker's own closes"
_NAV = "checking account P/L against the broker's"
_RATES = "exchange rates on days without activity"
_SOURCES = "where the result came from"
_GROUPS = "options under their underlying"
_MOVEMENTS = "naming and valuing a movement"
_BALANCES = "currency gains on cash, and the result where equity is missing"
_MARKS = "opening values and rates, and the broker's result for each symbol"
_SALES_TAX = "sales tax among the fees"
_TRADE_TAX = "stamp duty and transaction taxes in a decision's costs"
_GRANTS = "granted shares, in positions and as a flow"

_CONID = Field("conid", "Conid", "conid", ID, _REPLAY)
_SYMBOL = Field("symbol", "Symbol", "symbol", TEXT, _LISTING)
_CLASS = Field("assetCategory", "Asset Class", "asset_class", CODE, "telling stocks from options")
_CURRENCY = Field("currency", "Currency", "currency", CODE, "amounts in base currency")
_FX = Field("fxRateToBase", "FX Rate To Base", "fx", NUMBER, "amounts in base currency")
_ISIN = Field("isin", "ISIN", "isin", CODE, _LISTING)
_EXCHANGE = Field("listingExchange", "Listing Exchange", "exchange", CODE, _LISTING)
_MULTIPLIER = Field("multiplier", "Multiplier", "multiplier", NUMBER, _SCORES)
_QUANTITY = Field("quantity", "Quantity", "quantity", NUMBER, _REPLAY)
_REPORT_DAY = Field("reportDate", "Report Date", "report_day", DAY, "the day a row was booked")
_SETTLE_DAY = Field("settleDate", "Settle Date", "settle_day", DAY, "dating a flow")
_DATE_TIME = Field("dateTime", "Date/Time", "day", DAY, "dating a row")
_TRANSACTION = Field("transactionID", "Transaction ID", "transaction_id", ID, _ONCE)
_TRADE_ID = Field("tradeID", "Trade ID", "trade_id", ID, _ONCE, spellings=("tradeId",))
_CONTRACT_TERMS = (
    _ISIN,
    _EXCHANGE,
    Field("underlyingSymbol", "Underlying Symbol", "underlying", TEXT, _TERMS),
    Field("expiry", "Expiry", "expiry", DAY, _TERMS),
    Field("strike", "Strike", "strike", NUMBER, _TERMS),
    Field("putCall", "Put/Call", "put_call", CODE, _TERMS),
)
_UNDERLYING = Field("underlyingConid", "Underlying Conid", "underlying_conid", ID, _GROUPS,
                    strict=False)  # fmt: skip
_TYPE = Field("type", "Type", "kind", CODE, _MOVEMENTS)
_DATE = Field("date", "Date", "day", DAY, "dating a row")
_MODEL = Field("model", "Model", "model", TEXT, "telling model portfolios apart", strict=False)

NAV_FLOW_LINES = (
    ("debitCardActivity", "Debit Card Activity", "debit_card"),
    ("billPay", "Bill Pay", "bill_pay"),
    ("grantActivity", "Grant Activity", "grants"),
    ("donations", "Donations", "donations"),
    ("paxosTransfers", "Paxos Transfers", "paxos_transfers"),
    ("excessFundSweep", "Excess Fund Sweep", "excess_fund_sweep"),
    ("linkingAdjustments", "Linking Adjustments", "linking_adjustments"),
)
NAV_RESULT_LINES = (
    ("mtm", "Mark-to-Market", "mark_to_market"),
    ("realized", "Realized", "realized"),
    ("changeInUnrealized", "Change in Unrealized", "change_in_unrealized"),
    ("costAdjustments", "Cost Adjustments", "cost_adjustments"),
    ("transferredPnlAdjustments", "Transferred P/L Adjustments", "transferred_pnl"),
    ("corporateActionProceeds", "Corporate Action Proceeds", "corporate_action_proceeds"),
    ("dividends", "Dividends", "dividends"),
    ("withholdingTax", "Withholding Tax", "withholding"),
    ("withholding871m", "871(m) Withholding", "withholding_871m"),
    ("withholdingTaxCollected", "Withholding Tax Collected", "withholding_collected"),
    ("changeInDividendAccruals", "Change in Dividend Accruals", "dividend_accruals"),
    ("interest", "Interest", "interest"),
    ("changeInInterestAccruals", "Change in Interest Accruals", "interest_accruals"),
    ("brokerFees", "Broker Fees", "broker_fees"),
    ("changeInBrokerFeeAccruals", "Change in Broker Fee Accruals", "broker_fee_accruals"),
    ("advisorFees", "Advisor Fees", "advisor_fees"),
    ("clientFees", "Client Fees", "client_fees"),
    ("otherFees", "Other Fees", "other_fees"),
    ("feesReceivables", "Fees Receivables", "fee_receivables"),
    ("commissions", "Commissions", "commissions"),
    ("commissionCreditsRedemption", "Commission Credits Redemption", "commission_credits"),
    ("commissionReceivables", "Commission Receivables", "commission_receivables"),
    ("forexCommissions", "Forex Commissions", "forex_commissions"),
    ("transactionTax", "Transaction Tax", "transaction_tax"),
    ("taxReceivables", "Tax Receivables", "tax_receivables"),
    ("salesTax", "Sales Tax", "sales_tax"),
    ("billableSalesTax", "Billable Sales Tax", "billable_sales_tax"),
    ("softDollars", "Soft Dollars", "soft_dollars"),
    ("netFxTrading", "Net FX Trading", "net_fx_trading"),
    ("fxTranslation", "FX Translation", "fx_translation"),
    ("otherIncome", "Other Income", "other_income"),
    ("other", "Other", "other"),
)

# fmt: off
SECTIONS = (
    Section(
        "trades", "Trades", "Trades", "Trade", "decisions, and realized stock and option results",
        level="EXECUTION",
        fields=(
            _need(_CONID), _need(_SYMBOL), _need(_CLASS), _need(_CURRENCY), _need(_FX),
            _need(_MULTIPLIER), _need(_QUANTITY),
            Field("dateTime", "Date/Time", "time", MOMENT, "the order of one day's trades", True,
                  instead=("tradeDate", "tradeTime")),
            Field("buySell", "Buy/Sell", "buy_sell", CODE, _SCORES, True),
            Field("tradePrice", "Trade Price", "price", NUMBER, _SCORES, True),
            Field("ibCommission", "IB Commission", "commission", NUMBER, _SCORES, True,
                  spellings=("IBCommission",)),
            Field("taxes", "Taxes", "taxes", NUMBER, _SCORES, True,
                  instead=("netCash", "proceeds")),
            Field("ibOrderID", "IB Order ID", "order_id", ID, "one decision for each order", True,
                  spellings=("orderID",)),
            Field("transactionType", "Transaction Type", "kind", CODE,
                  "telling your trades from the broker's bookings", True),
            Field("openCloseIndicator", "Open/Close Indicator", "open_close", CODE,
                  "completed option positions", True),
            Field("fifoPnlRealized", "Realized P/L", "realized_pnl", NUMBER,
                  "realized stock and option results", True),
            Field("tradeDate", "Trade Date", "day", DAY, "the session of an overnight trade"),
            _REPORT_DAY,
            Field("closePrice", "Close Price", "close_price", NUMBER,
                  "checking outside closes against the broker's"),
            Field("ibCommissionCurrency", "IB Commission Currency", "commission_currency", CODE,
                  "commission charged in another currency", spellings=("IBCommissionCurrency",)),
            Field("proceeds", "Proceeds", "proceeds", NUMBER, "taxes, where they are not given"),
            Field("netCash", "Net Cash", "net_cash", NUMBER, "taxes, where they are not given"),
            Field("notes", "Notes/Codes", "notes", TEXT,
                  "recognising reinvestments and forced liquidations"),
            _TRANSACTION, _TRADE_ID,
            Field("ibExecID", "IB Execution ID", "execution_id", ID, "protection links",
                  spellings=("execID",)),
            Field("brokerageOrderID", "Brokerage Order ID", "brokerage_order_id", ID,
                  "keeping the legs of an option order together"),
            Field("origTransactionID", "Orig Transaction ID", "original_transaction_id", ID,
                  _CANCELS),
            Field("origTradeID", "Orig Trade ID", "original_trade_id", ID, _CANCELS),
            *_CONTRACT_TERMS, _UNDERLYING, _MODEL,
        ),
    ),
    Section(
        "open_positions", "Open Positions", "OpenPositions", "OpenPosition",
        "every decision score, and open option results",
        level="SUMMARY",
        fields=(
            _need(_CONID),
            Field("position", "Quantity", "quantity", NUMBER, _REPLAY, True),
            Field("fifoPnlUnrealized", "Unrealized P/L", "open_pnl", NUMBER, _OPEN, True),
            _CLASS, _SYMBOL, _CURRENCY, _FX, _REPORT_DAY, replace(_MULTIPLIER, needed_for=_TERMS),
            Field("markPrice", "Mark Price", "mark_price", NUMBER, _OPEN),
            Field("costBasisMoney", "Cost Basis Money", "cost_basis", NUMBER, _OPEN),
            *_CONTRACT_TERMS, _UNDERLYING,
            _MODEL, *_extras(_SOURCES, ("positionValue", "Position Value", "value")),
        ),
    ),
    Section(
        "equity", "Net Asset Value (NAV) in Base",
        "EquitySummaryInBase", "EquitySummaryByReportDateInBase",
        "account P/L, the headline and findings",
        fields=(
            Field("reportDate", "Report Date", "day", DAY, "account P/L", True),
            Field("total", "Total", "total", NUMBER, "account P/L", True),
            replace(_CURRENCY, needed_for="the base currency"), _MODEL,
            *_extras("checking positions against equity", ("cash", "Cash", "cash"),
                     ("stock", "Stock", "stock"), ("options", "Options", "options")),
            *_extras("accruals in the result",
                     ("dividendAccruals", "Dividend Accruals", "dividend_accruals"),
                     ("interestAccruals", "Interest Accruals", "interest_accruals")),
        ),
    ),
    Section(
        "cash_transactions", "Cash Transactions", "CashTransactions", "CashTransaction", _FLOWS,
        level="DETAIL",
        fields=(
            Field("type", "Type", "kind", CODE, _FLOWS, True),
            Field("amount", "Amount", "amount", NUMBER, _FLOWS, True),
            _need(_CURRENCY, _FLOWS), _need(_FX, _FLOWS), _need(_REPORT_DAY, _FLOWS, ("dateTime",)),
            _SETTLE_DAY, replace(_DATE_TIME, spellings=("date",)), _TRANSACTION,
            *_extras("dividends beside their symbol", _CONID, _SYMBOL),
            *_extras("interest and fees by kind",
                     Field("description", "Description", "purpose", PURPOSE, "")),
        ),
    ),
    Section(
        "transfers", "Transfers", "Transfers", "Transfer",
        "account P/L after cash and securities moved in or out",
        fields=(
            _need(_CONID), _need(_QUANTITY), _need(_FX, _FLOWS),
            _need(_REPORT_DAY, _FLOWS, ("date",)),
            Field("direction", "Direction", "direction", CODE, _FLOWS, True),
            Field("cashTransfer", "Cash Transfer", "cash", NUMBER, _FLOWS, True),
            Field("positionAmountInBase", "Position Amount in Base", "position_value_base", NUMBER,
                  _FLOWS, True),
            Field("date", "Date", "day", DAY, "dating a row", spellings=("dateTime",)),
            _SETTLE_DAY, _CURRENCY, _TRANSACTION,
            *_extras(_MOVEMENTS, _TYPE, _SYMBOL, _CLASS, _MULTIPLIER, *_CONTRACT_TERMS, _UNDERLYING,
                     ("transferPrice", "Transfer Price", "price"),
                     ("positionAmount", "Position Amount", "position_value")),
        ),
    ),
    Section(
        "corporate_actions", "Corporate Actions", "CorporateActions", "CorporateAction",
        "positions through splits and mergers",
        level="DETAIL",
        fields=(
            _need(_CONID), _need(_QUANTITY), _need(_REPORT_DAY, "the day that holdings changed"),
            _DATE_TIME, _CURRENCY, _FX, _TRANSACTION,
            *_extras(_MOVEMENTS, _TYPE, _SYMBOL, _CLASS, _MULTIPLIER, *_CONTRACT_TERMS, _UNDERLYING,
                     ("value", "Value", "value")),
            *_extras("joining the contracts of a merger or a spin-off",
                     Field("actionID", "Action ID", "action_id", ID, ""),
                     Field("description", "Description", "description", DESCRIPTION, "",
                           spellings=("actionDescription",))),
            *_extras("cash and results of mergers and redemptions",
                     ("proceeds", "Proceeds", "proceeds"),
                     ("fifoPnlRealized", "Realized P/L", "realized_pnl")),
        ),
    ),
    Section(
        "option_events", "Option Exercises, Assignments and Expirations", "OptionEAE", "OptionEAE",
        _EVENTS,
        fields=(
            _need(_CONID), _need(_QUANTITY),
            Field("date", "Date", "day", DAY, _EVENTS, True),
            Field("transactionType", "Transaction Type", "kind", CODE, _EVENTS, True),
            Field("realizedPnl", "Realized P/L", "realized_pnl", NUMBER, "an event's result"),
            Field("tradePrice", "Trade Price", "price", NUMBER, "an event's price"),
            Field("commisionsAndTax", "Comm/Tax", "commission", NUMBER, "an event's costs",
                  spellings=("commissionsAndTax",)),
            _CLASS, _SYMBOL, _CURRENCY, _FX, _TRADE_ID, replace(_MULTIPLIER, needed_for=_TERMS),
            *_CONTRACT_TERMS, _UNDERLYING,
            *_extras("the cash that settles an index option", ("proceeds", "Proceeds", "proceeds")),
        ),
    ),
    Section(
        "instruments", "Financial Instrument Information", "SecuritiesInfo", "SecurityInfo",
        "listings and contract terms that the other rows lack",
        fields=(_need(_CONID, _LISTING), _SYMBOL, _CLASS, _CURRENCY, _MULTIPLIER, *_CONTRACT_TERMS),
    ),
    Section(
        "conversion_rates", "Include Currency Rates", "ConversionRates", "ConversionRate", _RATES,
        required=False,
        fields=(
            Field("reportDate", "Report Date", "day", DAY, _RATES),
            Field("fromCurrency", "From Currency", "from_currency", CODE, _RATES),
            Field("toCurrency", "To Currency", "to_currency", CODE, _RATES),
            Field("rate", "Rate", "rate", NUMBER, _RATES),
        ),
    ),
    Section(
        "broker_closes", "Prior Period Positions", "PriorPeriodPositions", "PriorPeriodPosition",
        _CLOSES,
        required=False,
        fields=(
            Field("date", "Date", "day", DAY, _CLOSES),
            Field("price", "Price", "price", NUMBER, _CLOSES),
            replace(_CONID, needed_for=_CLOSES), _SYMBOL, _ISIN, _CURRENCY, _FX,
        ),
    ),
    Section(
        "nav_changes", "Change in NAV", "ChangeInNAV", "ChangeInNAV", _NAV,
        required=False,
        fields=(
            Field("fromDate", "From Date", "first", DAY, _NAV),
            Field("toDate", "To Date", "last", DAY, _NAV),
            Field("startingValue", "Starting Value", "starting", NUMBER, _NAV),
            Field("endingValue", "Ending Value", "ending", NUMBER, _NAV),
            Field("depositsWithdrawals", "Deposits/Withdrawals", "deposits", NUMBER, _NAV),
            Field("internalCashTransfers", "Internal Cash Transfers", "internal_transfers", NUMBER,
                  _NAV),
            Field("assetTransfers", "Asset Transfers", "asset_transfers", NUMBER, _NAV),
            *_extras("the base currency", _CURRENCY),
            *_extras("checking the time-weighted return", ("twr", "TWR", "twr")),
            *_extras("flows that no other section lists", *NAV_FLOW_LINES),
            *_extras("checking " + _SOURCES, *NAV_RESULT_LINES),
        ),
    ),
    Section(
        "cash_balances", "Cash Report", "CashReport", "CashReportCurrency", _BALANCES,
        required=False,
        fields=(
            *_extras(_BALANCES, _CURRENCY, ("startingCash", "Starting Cash", "starting"),
                     ("endingCash", "Ending Cash", "ending")),
            *_extras("checking flows against the broker's",
                     ("depositWithdrawals", "Deposits/Withdrawals", "deposits"),
                     ("accountTransfers", "Account Transfers", "account_transfers"),
                     ("internalTransfers", "Internal Transfers", "internal_transfers"),
                     ("debitCardActivity", "Debit Card Activity", "debit_card"),
                     ("billPay", "Bill Pay", "bill_pay")),
            *_extras("checking " + _SOURCES, ("commissions", "Commissions", "commissions"),
                     ("transactionTax", "Transaction Tax", "transaction_tax"),
                     ("salesTax", "Sales Tax", "sales_tax"),
                     ("fxTranslationGainLoss", "FX Translation Gain/Loss", "fx_translation")),
        ),
    ),
    Section(
        "mark_to_market", "Mark-to-Market Performance Summary in Base",
        "MTMPerformanceSummaryInBase", "MTMPerformanceSummaryUnderlying", _MARKS,
        required=False,
        fields=(
            *_extras("naming a row's contract", _CONID, _SYMBOL, _CLASS, _MULTIPLIER,
                     *_CONTRACT_TERMS, _UNDERLYING,
                     Field("description", "Description", "label", DESCRIPTION, "")),
            *_extras("values and rates at both ends of the period",
                     ("prevCloseQuantity", "Previous Close Quantity", "opening_quantity"),
                     ("prevClosePrice", "Previous Close Price", "opening_price"),
                     ("closeQuantity", "Close Quantity", "closing_quantity"),
                     ("closePrice", "Close Price", "closing_price")),
            *_extras("the broker's result for each symbol",
                     ("priorOpenMtm", "Prior Open MTM", "position_pnl"),
                     ("transactionMtm", "Transaction MTM", "transaction_pnl"),
                     ("commissions", "Commissions", "commissions"), ("other", "Other", "other"),
                     ("total", "Total", "total"),
                     ("totalWithAccruals", "Total with Accruals", "total_with_accruals")),
        ),
    ),
    Section(
        "sales_taxes", "Sales Tax", "SalesTaxes", "SalesTax", _SALES_TAX,
        required=False,
        fields=_extras(_SALES_TAX, ("salesTax", "Sales Tax", "amount"), _CURRENCY, _FX, _DATE,
                       _TRANSACTION),
    ),
    Section(
        "transaction_taxes", "Transaction Fees", "TransactionTaxes", "TransactionTax", _TRADE_TAX,
        required=False,
        fields=_extras(_TRADE_TAX, ("taxAmount", "Tax Amount", "amount"), _CURRENCY, _FX, _DATE,
                       _REPORT_DAY, _CONID, _SYMBOL, _QUANTITY, _TRADE_ID,
                       Field("source", "Source", "source", CODE, "")),
    ),
    Section(
        "grants", "Grant Activity", "StockGrantActivities", "StockGrantActivity", _GRANTS,
        required=False,
        fields=_extras(_GRANTS, _CONID, _SYMBOL, _CLASS, _CURRENCY, _ISIN, _MULTIPLIER, _FX,
                       _EXCHANGE, _REPORT_DAY, _QUANTITY, ("price", "Price", "price"),
                       ("value", "Value", "value"),
                       Field("awardDate", "Award Date", "day", DAY, ""),
                       Field("activityDescription", "Activity Description", "kind", CODE, "")),
    ),
    Section(
        "account_information", "Account Information", "AccountInformation", "AccountInformation",
        "the base currency",
        required=False,
        fields=(replace(_CURRENCY, needed_for="the base currency"), _MODEL,
                *_extras("naming the account by its alias",
                         Field("acctAlias", "Account Alias", "alias", DESCRIPTION, ""))),
    ),
)
# fmt: on

BY_KEY = {section.key: section for section in SECTIONS}
