"""Deposits, income, charges and taxes. Of a description only the contract that it names is kept."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from canary.edge.model.evidence import BASE_SUMMARY, CashBalance, CashRow, Fill, Tax
from canary.edge.statements.activity.contracts import class_in
from canary.edge.statements.activity.sheet import Row
from canary.edge.statements.activity.source import Source
from canary.edge.statements.activity.values import CENT
from canary.edge.statements.flex.values import purpose_of

DEPOSITS = "Deposits & Withdrawals"
TRANSACTION_FEES = "Transaction Fees"

# By the line of Change in NAV that sums them: each section, with the kind that Flex gives its rows.
FAMILIES = {
    "deposits": {DEPOSITS: "DEPOSITS/WITHDRAWALS"},
    "dividends": {
        "Dividends": "DIVIDENDS",
        "Payment In Lieu Of Dividends": "PAYMENT IN LIEU OF DIVIDENDS",
    },
    "withholding": {"Withholding Tax": "WITHHOLDING TAX"},
    "interest": {
        "Interest": "BROKER INTEREST RECEIVED",
        "Broker Interest Received": "BROKER INTEREST RECEIVED",
        "Broker Interest Paid": "BROKER INTEREST PAID",
        "Bond Interest Received": "BOND INTEREST RECEIVED",
        "Bond Interest Paid": "BOND INTEREST PAID",
    },
    "other_fees": {
        "Fees": "OTHER FEES",
        "Other Fees": "OTHER FEES",
        "Advisor Fees": "ADVISOR FEES",
        "CYEP/Broker Fees": "BROKER FEES",
    },
    "commissions": {"Commission Adjustments": "COMMISSION ADJUSTMENTS"},
}

SUBJECT = re.compile(r"([^(]{1,40}?) ?\((\w{6,12})\)")
"""How a description begins that is about a contract: `AAPL(US0378331005)`."""


class Inside(NamedTuple):
    """The taxes of one currency that Comm/Fee holds already."""

    transaction_tax: bool = False
    sales_tax: Decimal = Decimal(0)


def read_cash(source: Source, family: str) -> list[CashRow]:
    """A custom statement can list the same rows twice, in two layouts."""
    layouts: dict[object, list[CashRow]] = {}
    for section, kind in FAMILIES[family].items():
        for row in source.sheet.data(section, "Currency", "Amount"):
            layouts.setdefault((section, row.has("Code")), []).append(_cash_row(source, row, kind))
    rows: list[CashRow] = []
    for layout in layouts.values():
        listed = Counter((row.currency, row.day, row.amount) for row in rows)
        for each in layout:
            listed[each.currency, each.day, each.amount] -= 1
            if listed[each.currency, each.day, each.amount] < 0:
                rows.append(each)
    return rows


def _cash_row(source: Source, row: Row, kind: str) -> CashRow:
    amount, description = source.number(row, "Amount"), row.text("Description")
    if amount is None:
        raise row.refusal("the row has no Amount. If the file was cut short, get it again.")
    settle_day = source.day(row, "Settle Date")
    day = source.day(row, "Date") or settle_day
    if kind == "DIVIDENDS" and "in lieu" in description.lower():
        kind = "PAYMENT IN LIEU OF DIVIDENDS"
    elif kind == "BROKER INTEREST RECEIVED" and amount < 0:
        kind = "BROKER INTEREST PAID"
    subject = SUBJECT.match(description)
    lent = "lending_income" if kind == "BROKER FEES" and amount > 0 else None
    return source.record(
        CashRow,
        source.contracts.listed(subject[2], subject[1]) if subject else None,
        kind=kind,
        amount=amount,
        currency=row.currency(),
        report_day=source.booked(day),
        settle_day=settle_day,
        day=day,
        purpose=purpose_of(description) or lent,
    )


def read_transaction_taxes(source: Source, inside: Mapping[str | None, Inside]) -> Iterator[Tax]:
    for row in source.sheet.data(TRANSACTION_FEES, "Currency", "Amount"):
        currency, day = row.currency(), source.day(row, "Date/Time")
        # Without a Cash Report to tell, it is inside Comm/Fee, as in the real files that are known.
        if currency not in inside or inside[currency].transaction_tax:
            continue
        booked, symbol = source.booked(day), row.text("Symbol")
        yield source.record(
            Tax,
            source.contracts.find(class_in(row), symbol, currency, booked) if symbol else None,
            amount=source.number(row, "Amount"),
            currency=currency,
            day=day,
            report_day=booked,
            quantity=source.number(row, "Quantity"),
            source="STANDALONE",
        )


def read_sales_taxes(
    source: Source, balances: Sequence[CashBalance], inside: Mapping[str | None, Inside]
) -> Iterator[Tax]:
    """The file gives only each currency's total, so the rows have no day of their own."""
    for currency, balance in _by_currency(source, balances).items():
        amount = (balance.sales_tax or 0) - inside[currency].sales_tax
        if abs(amount) >= CENT:
            yield source.record(Tax, amount=amount, currency=currency, report_day=source.last)


def taxes_in_commissions(
    source: Source,
    fills: Sequence[Fill],
    refunds: Sequence[CashRow],
    balances: Sequence[CashBalance],
) -> dict[str | None, Inside]:
    """By currency. Comm/Fee shows it by coming to more than the Cash Report's commissions."""
    charged: dict[str | None, Decimal] = defaultdict(Decimal)
    for fill in fills:
        charged[fill.commission_currency] += fill.commission or 0
    for row in refunds:
        charged[row.currency] += row.amount or 0
    found, zero = {}, Decimal(0)
    for currency, balance in _by_currency(source, balances).items():
        more = zero if balance.commissions is None else charged[currency] - balance.commissions
        tax = balance.transaction_tax or zero
        low, high = sorted((balance.sales_tax or zero, zero))
        # The reading that leaves less unexplained, once sales tax has taken what it can.
        readings = [(rest, min(max(rest, low), high)) for rest in (more, more - tax)]
        rest, sales_tax = min(readings, key=lambda each: abs(each[0] - each[1]))
        found[currency] = Inside(rest != more, sales_tax)
    return found


def _by_currency(source: Source, balances: Sequence[CashBalance]) -> dict[str | None, CashBalance]:
    own = {each.currency: each for each in balances if each.currency != BASE_SUMMARY}
    return own if own or not balances else {source.base: balances[0]}
