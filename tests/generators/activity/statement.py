"""A period of the ledger as the Activity Statement CSV that anyone can download."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import groupby

from canary.common.calendars.nyse import DAY, previous_session
from canary.sample import totals
from canary.sample.contracts import BASE_CURRENCY, Contract
from canary.sample.ledger import DEPOSIT, ZERO, Ledger, Payment
from canary.sample.quotes import Quotes
from canary.sample.rows import Heading, plain
from canary.sample.statement import LABEL
from tests.generators import events
from tests.generators.account import SampleAccount, between
from tests.generators.activity.trades import CATEGORIES, Line, name_of, summed, trades
from tests.generators.events import Leg

OWNER = "Generated Sample"

_NAV_LINES = {
    "startingValue": "Starting Value",
    "mtm": "Mark-to-Market",
    "depositsWithdrawals": "Deposits & Withdrawals",
    "assetTransfers": "Position Transfers",
    "grantActivity": "Grant Activity",
    "dividends": "Dividends",
    "withholdingTax": "Withholding Tax",
    "changeInDividendAccruals": "Change in Dividend Accruals",
    "interest": "Interest",
    "changeInInterestAccruals": "Change in Interest Accruals",
    "otherFees": "Other Fees",
    "commissions": "Commissions",
    "transactionTax": "Transaction Fees",
    "fxTranslation": "Other FX Translations",
    "endingValue": "Ending Value",
}
_CASH_SECTIONS = {
    DEPOSIT: "Deposits & Withdrawals",
    "Other Fees": "Fees",
    "Dividends": "Dividends",
    "Withholding Tax": "Withholding Tax",
    "Broker Interest Received": "Interest",
    "Broker Interest Paid": "Interest",
}
_FIELDS = "Field Name,Field Value"


def activity_csv(
    account: SampleAccount, first: date | None = None, last: date | None = None
) -> bytes:
    """The same period as `account.statement(first, last)` gives in XML, once it is restated."""
    first, last = first or account.first, last or account.last
    heading = Heading(account.number, first, last, datetime.combine(last + DAY, time(5)))
    return period_csv(heading, between(account.ledger, first, last), account.quotes)


def period_csv(heading: Heading, period: Ledger, quotes: Quotes) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        map(_cell, line) for line in _lines(heading, events.eventful(period), quotes)
    )
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d, %H:%M:%S}"
    return plain(value) if isinstance(value, Decimal) else value


def _section(name: str, header: str, rows: Iterable[Sequence[object]]) -> Iterator[Line]:
    """One with nothing to report is left out."""
    for at, row in enumerate(rows):
        if not at:
            yield (name, "Header", *header.split(","))
        yield (name, "Data", *row)


def _lines(heading: Heading, period: Ledger, quotes: Quotes) -> Iterator[Line]:
    account, first, last, generated = heading
    about = {
        "BrokerName": LABEL,
        "Title": "Activity Statement",
        "Period": " - ".join(f"{day:%B} {day.day}, {day.year}" for day in (first, last)),
        "WhenGenerated": f"{_cell(generated)} EST",
    }
    yield from _section("Statement", _FIELDS, about.items())
    owner = {"Name": OWNER, "Account": account, "Base Currency": BASE_CURRENCY}
    yield from _section("Account Information", _FIELDS, owner.items())
    marked = events.mark_to_market(period, quotes)
    yield from _net_asset_value(period, events.change_in_nav(period, marked))
    yield from _summary(marked)
    yield from _section("Cash Report", "Currency Summary,Currency,Total", _cash_report(period))
    yield from _positions(period)
    yield from trades(period.fills)
    yield from _movements(period)
    yield from _cash(period)
    listed = [each for each in marked if isinstance(each, Contract) and each.category != "CASH"]
    yield from _section(
        "Financial Instrument Information",
        "Asset Category,Symbol,Description,Conid,Security ID,Underlying,Listing Exch,Multiplier",
        map(_instrument, listed),
    )


def _net_asset_value(period: Ledger, change: totals.Figures) -> Iterator[Line]:
    classes = {
        "Cash ": lambda end: end.cash,
        "Stock": lambda end: end.worth("STK"),
        "Options": lambda end: end.worth("OPT"),
        "Dividend Accruals": lambda end: end.dividend_accruals,
        "Interest Accruals": lambda end: end.interest_accruals,
        "Total": lambda end: end.equity,
    }
    ends = (period.days[0], period.days[-1])
    rows = ((label, *map(amount, ends)) for label, amount in classes.items())
    yield from _section("Net Asset Value", "Asset Class,Prior Total,Current Total", rows)
    yield from _section("Net Asset Value", "Time Weighted Rate of Return", [[f"{change['twr']}%"]])
    lines = ((label, change[line]) for line, label in _NAV_LINES.items())
    yield from _section("Change in NAV", _FIELDS, (x for x in lines if x[1] or "Value" in x[0]))


def _summary(marked: dict[Contract | str, totals.Figures]) -> Iterator[Line]:
    held = ("prevCloseQuantity", "closeQuantity", "prevClosePrice", "closePrice")
    results = ("priorOpenMtm", "transactionMtm", "commissions", "other", "total")
    parts = ("Position", "Transaction", "Commissions", "Other", "Total")
    rows: list[Sequence[object]] = []
    for subject, figures in marked.items():
        if isinstance(subject, Contract):
            about = (CATEGORIES[subject.category], name_of(subject))
            rows.append((*about, *(figures[each] for each in held + results)))
        elif subject != "Total P/L":
            rows.append((subject, *[""] * 5, *(figures[each] for each in results)))
    name = "Mark-to-Market Performance Summary"
    header = "Asset Category,Symbol,Prior Quantity,Current Quantity,Prior Price,Current Price,"
    yield from _section(name, header + ",".join(f"Mark-to-Market P/L {x}" for x in parts), rows)
    yield ("Total P/L for Statement Period", *[""] * 11, marked["Total P/L"]["total"])


def _cash_report(period: Ledger) -> Iterator[Sequence[object]]:
    for currency, figures in totals.cash_report(period).items():
        is_base = currency == "BASE_SUMMARY"
        lines: dict[str, Decimal] = defaultdict(Decimal, {"Starting Cash": figures["startingCash"]})
        charges = [("Commissions", f.contract.currency, f.commission, f.rate) for f in period.fills]
        charges += [("Transaction Fees", t.currency, t.amount, t.rate) for t in period.taxes]
        charges += [
            ("Deposits" if p.type == DEPOSIT else p.type, p.currency, p.amount, p.rate)
            for p in period.payments
        ]
        for label, paid_in, amount, rate in charges:
            if is_base or paid_in == currency:
                lines[label] += amount * rate if is_base else amount
        lines["Trades and translation"] = figures["endingCash"] - sum(lines.values())
        lines["Ending Cash"] = figures["endingCash"]
        name = "Base Currency Summary" if is_base else currency
        yield from ((label, name, amount) for label, amount in lines.items())


def _positions(period: Ledger) -> Iterator[Line]:
    name = "Open Positions"
    header = "DataDiscriminator,Asset Category,Currency,Symbol,Quantity,Mult,Close Price,"
    rows = sorted(
        (
            *("Summary", CATEGORIES[p.contract.category], p.contract.currency, name_of(p.contract)),
            *(p.quantity, p.contract.multiplier, p.mark, p.cost, p.value, p.value - p.cost),
        )
        for p in period.days[-1].positions
    )
    for group, grouped in groupby(rows, key=lambda row: row[1:3]):
        own = list(grouped)
        yield from _section(name, header + "Cost Basis,Value,Unrealized P/L", own)
        yield (name, "Total", "", *group, *[""] * 4, *summed(row[7:] for row in own))


def _movements(period: Ledger) -> Iterator[Line]:
    actions: list[Sequence[object]] = [
        (
            *_action(s.stock, s.day, s.day - DAY, f"{s.stock.symbol}({s.stock.isin}) Split"),
            *(s.quantity, ZERO, ZERO, ZERO),
        )
        for s in period.splits
    ]
    actions += [
        (
            *_action(leg.stock, leg.day, previous_session(leg.day), _deed(leg)),
            *(leg.quantity, leg.proceeds, leg.value, leg.realized),
        )
        for leg in period.legs
    ]
    header = "Asset Category,Currency,Report Date,Date/Time,Description,Quantity,Proceeds,Value"
    yield from _section("Corporate Actions", f"{header},Realized P/L", actions)
    transfers = (
        (
            *("Stocks", BASE_CURRENCY, t.stock.symbol, t.day, "ACATS"),
            *("In" if t.quantity > 0 else "Out", t.quantity, t.value, ZERO),
        )
        for t in period.transfers
    )
    header = "Asset Category,Currency,Symbol,Date,Type,Direction,Qty,Market Value,Cash Amount"
    yield from _section("Transfers", header, transfers)
    award = "Stock Award Grant for Cash Deposit"
    grants = (
        (g.stock.symbol, g.day, award, g.day, g.quantity, g.value / g.quantity, g.value)
        for g in period.grants
    )
    header = "Symbol,Report Date,Description,Award Date,Quantity,Price,Value"
    yield from _section("Grant Activity", header, grants)


def _action(stock: Contract, day: date, eve: date, deed: str) -> Sequence[object]:
    text = f"{deed} ({stock.symbol}, {stock.description}, {stock.isin})"
    return "Stocks", stock.currency, day, datetime.combine(eve, time(20, 25)), text


def _deed(leg: Leg) -> str:
    words = {"SO": "Spinoff", "RS": "Split", "TC": "Merged(Acquisition)"}[leg.event.kind]
    return f"{leg.event.stock.symbol}({leg.event.stock.isin}) {words}"


def _cash(period: Ledger) -> Iterator[Line]:
    taxes = (
        ("Stocks", t.currency, t.day, t.stock and t.stock.symbol, t.type, t.amount)
        for t in period.taxes
    )
    header = "Asset Category,Currency,Date/Time,Symbol,Description,Amount"
    yield from _section("Transaction Fees", header, taxes)
    for kind, name in _CASH_SECTIONS.items():
        payments = sorted((p for p in period.payments if p.type == kind), key=lambda p: p.currency)
        rows: list[Sequence[object]] = []
        for currency, grouped in groupby(payments, key=lambda payment: payment.currency):
            own = list(grouped)
            rows += [(currency, each.day, _described(each), each.amount) for each in own]
            rows.append(("Total", "", "", sum(each.amount for each in own)))
        dated = "Settle Date" if kind == DEPOSIT else "Date"
        yield from _section(name, f"Currency,{dated},Description,Amount", rows)


def _described(payment: Payment) -> str:
    if payment.stock:
        return f"{payment.stock.symbol}({payment.stock.isin}) Cash Dividend"
    return f"Transfer by {OWNER}" if payment.type == DEPOSIT else payment.type


def _instrument(contract: Contract) -> Sequence[object]:
    return (
        *(CATEGORIES[contract.category], contract.symbol, contract.description, contract.conid),
        *(contract.isin, (contract.underlying or contract).symbol, contract.exchange),
        contract.multiplier,
    )
