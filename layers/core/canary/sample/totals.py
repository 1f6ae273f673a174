"""The sample broker's own summaries of a period: by holding, by currency, and Change in NAV."""

from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal
from itertools import pairwise

from canary.sample.contracts import BASE_CURRENCY, EURO, Contract
from canary.sample.ledger import DEPOSIT, ONE, ZERO, DayEnd, Ledger
from canary.sample.quotes import Quotes

Figures = dict[str, Decimal]

_NAV_LINES = {
    DEPOSIT: "depositsWithdrawals",
    "Dividends": "dividends",
    "Withholding Tax": "withholdingTax",
    "Broker Interest Received": "interest",
    "Broker Interest Paid": "interest",
    "Other Fees": "otherFees",
}
_NEVER_USED = (
    "realized changeInUnrealized costAdjustments transferredPnlAdjustments internalCashTransfers "
    "excessFundSweep debitCardActivity billPay withholding871m withholdingTaxCollected advisorFees "
    "clientFees feesReceivables commissionCreditsRedemption commissionReceivables forexCommissions "
    "taxReceivables salesTax billableSalesTax softDollars netFxTrading linkingAdjustments other "
    "corporateActionProceeds"
)
_ENDS = ("prevCloseQuantity", "prevClosePrice", "closeQuantity", "closePrice")
_CASH_CONIDS = {"USD": 990_000_191, "EUR": 990_000_192, "GBP": 990_000_193}


def mark_to_market(period: Ledger, quotes: Quotes) -> dict[Contract | str, Figures]:
    """Each day's result at that day's rate. What a rate does to a position is left out."""
    results: dict[Contract, Decimal] = defaultdict(Decimal)
    costs: dict[Contract, Decimal] = defaultdict(Decimal)
    for before, end in pairwise(period.days):
        for held in end.positions:
            results[held.contract] += held.value * held.rate
        for held in before.positions:
            results[held.contract] -= held.value * quotes.rate(held.contract.currency, end.day)
        for currency in end.balances:
            rise = quotes.rate(currency, end.day) - quotes.rate(currency, before.day)
            results[_cash(currency)] += before.balances.get(currency, ZERO) * rise
    for fill in period.fills:
        if fill.contract == EURO:
            costs[_cash("EUR")] += fill.commission
        else:
            results[fill.contract] += fill.proceeds * fill.rate
            costs[fill.contract] += fill.commission * fill.rate
    for transfer in period.transfers:
        results[transfer.stock] -= transfer.value
    other: dict[Contract | None, Decimal] = defaultdict(Decimal)
    for payment in period.payments:
        if payment.type != DEPOSIT:
            other[payment.stock] += payment.amount * payment.rate
    opening, closing = (_holdings(period.days[at], quotes) for at in (0, -1))
    summary: dict[Contract | str, Figures] = {}
    for contract in dict.fromkeys([*results, *filter(None, other)]):
        ends = opening.get(contract, (ZERO, ZERO)) + closing.get(contract, (ZERO, ZERO))
        result = _result(results[contract], costs[contract], other[contract])
        summary[contract] = dict(zip(_ENDS, ends, strict=True)) | result
    summary["Interest and fees"] = _result(ZERO, ZERO, other[None])
    summary["Total P/L"] = _result(*(sum(each.values(), ZERO) for each in (results, costs, other)))
    return summary


def cash_report(period: Ledger) -> dict[str, Figures]:
    """An account with one currency has only the summary."""
    opening, closing = period.days[0], period.days[-1]
    deposits = (each.amount * each.rate for each in period.payments if each.type == DEPOSIT)
    report = {
        "BASE_SUMMARY": {
            "startingCash": opening.cash,
            "commissions": _commissions(period),
            "depositWithdrawals": sum(deposits, ZERO),
            "endingCash": closing.cash,
        }
    }
    if set(closing.balances) != {BASE_CURRENCY}:
        for currency, amount in closing.balances.items():
            start = opening.balances.get(currency, ZERO)
            report[currency] = {"startingCash": start, "endingCash": amount}
    return report


def change_in_nav(period: Ledger, marked: Mapping[Contract | str, Figures]) -> Figures:
    opening, closing = period.days[0], period.days[-1]
    lines = {
        "mtm": marked["Total P/L"]["priorOpenMtm"],
        **dict.fromkeys([*_NAV_LINES.values(), *_NEVER_USED.split()], ZERO),
        "assetTransfers": sum((transfer.value for transfer in period.transfers), ZERO),
        "grantActivity": ZERO,
        "changeInDividendAccruals": closing.dividend_accruals - opening.dividend_accruals,
        "changeInInterestAccruals": closing.interest_accruals - opening.interest_accruals,
        "commissions": _commissions(period),
        "transactionTax": ZERO,
    }
    for payment in period.payments:
        lines[_NAV_LINES[payment.type]] += payment.amount * payment.rate
    return {
        "startingValue": opening.equity,
        **lines,
        "fxTranslation": closing.equity - opening.equity - sum(lines.values()),
        "endingValue": closing.equity,
        "twr": _time_weighted_pct(period),
    }


def _time_weighted_pct(period: Ledger) -> Decimal:
    flows = [(p.day, p.amount * p.rate) for p in period.payments if p.type == DEPOSIT]
    flows += [(each.day, each.value) for each in period.transfers]
    growth = ONE
    for before, end in pairwise(period.days):
        growth *= end.equity / (before.equity + sum(flow for day, flow in flows if day == end.day))
    return round(100 * (growth - 1), 9)


def _result(prices: Decimal, commissions: Decimal, other: Decimal) -> Figures:
    """The broker divides the first between trades and prior holdings; nothing here reads that."""
    figures = {"priorOpenMtm": prices, "commissions": commissions, "other": other}
    return {"transactionMtm": ZERO, **figures, "total": prices + commissions + other}


def _holdings(end: DayEnd, quotes: Quotes) -> dict[Contract, tuple[Decimal, Decimal]]:
    """Quantity and price. A currency's price is its rate."""
    cash = {
        _cash(currency): (end.balances.get(currency, ZERO), quotes.rate(currency, end.day))
        for currency in (BASE_CURRENCY, *quotes.currencies)
    }
    return cash | {each.contract: (each.quantity, each.mark) for each in end.positions}


def _cash(currency: str) -> Contract:
    return Contract(_CASH_CONIDS[currency], currency, currency, "", "CASH", "", multiplier=0)


def _commissions(period: Ledger) -> Decimal:
    return sum((fill.commission * fill.rate for fill in period.fills), ZERO)
