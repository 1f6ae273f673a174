"""The broker's own accounts of the period: Change in NAV, the Cash Report, and mark-to-market."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import pairwise
from typing import Any

from canary.edge.model.evidence import (
    BASE_SUMMARY,
    NAV_FLOWS,
    NAV_RESULTS,
    BaseTotal,
    CashBalance,
    Equity,
    MarkToMarket,
    NavChange,
)
from canary.edge.review.period import close_before
from canary.edge.statements.activity.cash import DEPOSITS
from canary.edge.statements.activity.contracts import class_in
from canary.edge.statements.activity.heading import VALUE, currency_in
from canary.edge.statements.activity.sheet import Row, key_of
from canary.edge.statements.activity.source import Source, agree, terms, total
from canary.edge.statements.activity.trades import TRADES
from canary.edge.statements.flex.manifest import NAV_FLOW_LINES, NAV_RESULT_LINES

NAV = "Net Asset Value"
NAV_CHANGE = "Change in NAV"
CASH_REPORT = "Cash Report"
SUMMARY = "Mark-to-Market Performance Summary"
PERFORMANCE = "Realized & Unrealized Performance Summary"
CLASS = "Asset Class"
PNL = "Mark-to-Market P/L"


def _by_key(labels: dict[str, str]) -> dict[str, str]:
    return {key_of(label): field for label, field in labels.items()}


_NAV_LINES = _by_key(
    {label: field for _, label, field in NAV_FLOW_LINES + NAV_RESULT_LINES}
    | {
        "Starting Value": "starting",
        "Ending Value": "ending",
        DEPOSITS: "deposits",
        "Position Transfers": "asset_transfers",
        "Asset Transfers": "asset_transfers",
        "Internal Cash Transfers": "internal_transfers",
        "Realized P/L": "realized",
        "Change in Unrealized P/L": "change_in_unrealized",
        "Payment In Lieu of Dividends": "dividends",
        "Transaction Fees": "transaction_tax",
        "Commission Adjustments": "commissions",
        "Other FX Translations": "fx_translation",
    }
)
_CASH_LINES = _by_key(
    {
        "Starting Cash": "starting",
        "Ending Cash": "ending",
        "Deposits": "deposits",
        "Withdrawals": "deposits",
        "Account Transfers": "account_transfers",
        "Internal Transfers": "internal_transfers",
        "Debit Card Activity": "debit_card",
        "Bill Pay": "bill_pay",
        "Commissions": "commissions",
        "Transaction Fees": "transaction_tax",
        "Sales Tax": "sales_tax",
        **dict.fromkeys(("Billable Sales Tax", "GST", "HST", "VAT"), "sales_tax"),
        "Cash FX Translation Gain/Loss": "fx_translation",
    }
)


def nav_lines(source: Source) -> list[Decimal | None]:
    """The starting value and every line that leads from it to the ending one."""
    rows = source.sheet.data(NAV_CHANGE)
    return [source.number(row, VALUE) for row in rows if _nav_line(row) != "ending"]


def read_nav_change(source: Source) -> NavChange | None:
    lines: dict[str, Any] = {}
    unknown = []
    for row in source.sheet.data(NAV_CHANGE, "Field Name", VALUE):
        amount, field = source.number(row, VALUE), _nav_line(row)
        if field and amount is not None:
            lines[field] = lines.get(field, 0) + amount
        elif amount:
            unknown.append(row.text("Field Name")[:60])
    if not lines:
        return None
    # An unused line is left out, which is known to mean zero only if the others add up.
    adds_up = {"starting", "ending"} <= lines.keys() and agree(lines["ending"], nav_lines(source))
    unused = dict.fromkeys(NAV_FLOWS + NAV_RESULTS, Decimal(0) if adds_up else None)
    return NavChange(
        **{"starting": None, "ending": None} | unused | lines,
        first=source.heading.first,
        last=source.heading.last,
        generated=source.heading.generated,
        currency=source.heading.currency,
        twr=_time_weighted_return(source),
        unknown_lines=tuple(unknown[:10]),
    )


def cash_report(source: Source) -> dict[str | None, list[Row]]:
    """Each currency's lines, up to its ending cash."""
    report: dict[str | None, list[Row]] = defaultdict(list)
    rows: list[Row] = []
    for row in source.sheet.data(CASH_REPORT, "Currency Summary", "Currency", "Total"):
        # Inside the base summary, a sales tax bears the currency's own code.
        if not (rows and cash_line(rows[-1]) != "ending" and cash_line(row) == "sales_tax"):
            is_summary = key_of(row.text("Currency")).startswith("base")
            rows = report[BASE_SUMMARY if is_summary else currency_in(row)]
        if not rows or cash_line(rows[-1]) != "ending":
            rows.append(row)
    return report


def cash_line(row: Row) -> str | None:
    return _CASH_LINES.get(key_of(row.text("Currency Summary")))


def read_cash_balances(source: Source) -> Iterator[CashBalance]:
    first, last, generated = source.heading[2:]
    for currency, rows in cash_report(source).items():
        lines: dict[str, Any] = {}
        for row in rows:
            if (field := cash_line(row)) and (amount := source.number(row, "Total")) is not None:
                lines[field] = lines.get(field, 0) + amount
        lines = {"starting": None, "ending": None} | lines
        yield CashBalance(first=first, last=last, currency=currency, generated=generated, **lines)


def read_summary(source: Source, moved: Mapping[str | None, Decimal]) -> Iterator[MarkToMarket]:
    """Its rows have no currency, so `moved` tells apart the contracts that share a symbol."""
    first, last, generated = source.heading[2:]
    listed: set[str | None] = set()
    rows = source.sheet.data(SUMMARY, "Asset Category", "Symbol")
    found = (source.contracts.named(class_in(row), row.text("Symbol")) for row in rows)
    unnamed = moved.keys() - {each.conid for contracts in found for each in contracts}
    for row in rows:
        held, named = source.number(row, "Current Quantity"), row.text("Symbol")
        opening = source.number(row, "Prior Quantity")
        about: dict[str, Any] = {"label": row.text("Asset Category")[:60]}
        if named and class_in(row) == "CASH":
            about = {"symbol": currency_in(row, "Symbol"), "asset_class": "CASH"}
        elif named:
            change = (held or 0) - (opening or 0)
            contract = min(
                source.contracts.named(class_in(row), named),
                key=lambda each: (moved.get(each.conid, 0) != change, each.conid in listed),
            )
            if contract.conid not in moved:
                contract = source.contracts.renamed(
                    contract, [c for c in unnamed if moved[c] == change]
                )
            listed.add(contract.conid)
            about = terms(contract) | {"currency": source.contracts.currencies.get(contract.conid)}
        yield MarkToMarket(
            first,
            last,
            generated,
            opening_quantity=opening,
            opening_price=source.number(row, "Prior Price"),
            closing_quantity=held,
            closing_price=source.number(row, "Current Price"),
            position_pnl=source.number(row, f"{PNL} Position"),
            transaction_pnl=source.number(row, f"{PNL} Transaction"),
            commissions=source.number(row, f"{PNL} Commissions"),
            other=source.number(row, f"{PNL} Other"),
            total=source.number(row, f"{PNL} Total"),
            **about,
        )


def read_base_totals(source: Source) -> Iterator[BaseTotal]:
    """Each stock's realized P/L, and the row under each foreign total of Trades."""
    (first, last, generated), base = source.heading[2:], source.heading.currency
    total_of = partial(BaseTotal, first, last, generated)
    for row in source.sheet.data(PERFORMANCE):
        amount, symbol = source.number(row, "Realized Total"), row.text("Symbol")
        if amount is not None and symbol and class_in(row) == "STK":
            contract, *others = source.contracts.named("STK", symbol)
            if not others:
                yield total_of("realized", amount, contract.conid, None, None)
    for own, row in pairwise(source.sheet.rows(TRADES)):
        if own.kind != "total" or row.kind != "total" or own.text("Currency") in ("", base):
            continue
        if row.text("Currency") == base or f"in {base}" in " ".join(row.cells[2:5]):
            proceeds, fees, realized = (
                source.number(row, h) for h in ("Proceeds", "Comm/Fee", "Realized P/L")
            )
            about = None, class_in(own), own.text("Currency")
            if proceeds is not None and fees is not None:
                yield total_of("cash", proceeds + fees, *about)
            if realized is not None:
                yield total_of("realized", realized, *about)


def closing_rates(source: Source) -> dict[str | None, Decimal]:
    rows = (row for row in source.sheet.data(SUMMARY) if class_in(row) == "CASH")
    rates = {currency_in(row, "Symbol"): source.number(row, "Current Price") for row in rows}
    return {currency: rate for currency, rate in rates.items() if rate and rate > 0}


def equity_rows(source: Source) -> Sequence[Row]:
    return [row for row in source.sheet.rows(NAV) if row.has("Current Total")]


def read_accruals(source: Source) -> Iterator[Equity]:
    """At both ends, for a period that several files make up. The totals are in Change in NAV."""
    rows = [row for row in equity_rows(source) if row.kind == "data"]
    first, last, generated = source.heading[2:]
    for day, heading in ((close_before(first), "Prior Total"), (last, "Current Total")):
        dividends, interest = (
            total(source.number(row, heading) for row in rows if key_of(row.text(CLASS)) == name)
            for name in ("dividendaccruals", "interestaccruals")
        )
        if rows and rows[0].has(heading):
            yield Equity(
                day, None, None, generated, dividend_accruals=dividends, interest_accruals=interest
            )


def _nav_line(row: Row) -> str | None:
    return _NAV_LINES.get(key_of(row.text("Field Name")))


def _time_weighted_return(source: Source) -> Decimal | None:
    heading = "Time Weighted Rate of Return"
    rows = (row for row in source.sheet.data(NAV) if row.has(heading))
    if (row := next(rows, None)) is None or (rate := source.number(row, heading)) is None:
        return None
    if "%" in row.text(heading):
        return rate
    return rate * 100 if abs(rate) < 2 else None  # a workbook holds 12% as 0.12; 12 could be either
