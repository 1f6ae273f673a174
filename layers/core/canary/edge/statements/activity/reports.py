"""The broker's own accounts of the period: Change in NAV, the Cash Report, and mark-to-market."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import pairwise
from typing import Any

from canary.common.files.cells import heading_key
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
from canary.edge.statements.activity.sheet import Row
from canary.edge.statements.activity.source import VALUE, Source
from canary.edge.statements.activity.trades import TRADES
from canary.edge.statements.activity.values import agree, total
from canary.edge.statements.flex.manifest import NAV_FLOW_LINES, NAV_RESULT_LINES

NAV = "Net Asset Value"
NAV_CHANGE = "Change in NAV"
CASH_REPORT = "Cash Report"
SUMMARY = "Mark-to-Market Performance Summary"
PERFORMANCE = "Realized & Unrealized Performance Summary"
CLASS = "Asset Class"
PNL = "Mark-to-Market P/L"


def _by_key(labels: dict[str, str]) -> dict[str, str]:
    return {heading_key(label): field for label, field in labels.items()}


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
_ACCRUALS = {"dividendaccruals": "dividend_accruals", "interestaccruals": "interest_accruals"}


def _summed(
    source: Source, rows: Sequence[Row], field_of: Callable[[Row], str | None], heading: str
) -> dict[str, Any]:
    lines: dict[str, Any] = {}
    for row in rows:
        if (field := field_of(row)) and (amount := source.number(row, heading)) is not None:
            lines[field] = lines.get(field, 0) + amount
    return lines


def nav_lines(source: Source) -> list[Decimal | None]:
    """The starting value and every line that leads from it to the ending one."""
    rows = source.sheet.data(NAV_CHANGE)
    return [source.number(row, VALUE) for row in rows if _nav_line(row) != "ending"]


def read_nav_change(source: Source) -> NavChange | None:
    rows = source.sheet.data(NAV_CHANGE, "Field Name", VALUE)
    lines = _summed(source, rows, _nav_line, VALUE)
    unknown = [row for row in rows if not _nav_line(row) and source.number(row, VALUE)]
    if not lines:
        return None
    # An unused line is left out, which is known to mean zero only if the others add up.
    adds_up = {"starting", "ending"} <= lines.keys() and agree(lines["ending"], nav_lines(source))
    unused = dict.fromkeys(NAV_FLOWS + NAV_RESULTS, Decimal(0) if adds_up else None)
    return source.record(
        NavChange,
        **unused | lines,
        currency=source.base,
        twr=_time_weighted_return(source),
        unknown_lines=tuple(row.text("Field Name")[:60] for row in unknown[:10]),
    )


def cash_report(source: Source) -> dict[str | None, list[Row]]:
    """Each currency's lines, up to its ending cash."""
    report: dict[str | None, list[Row]] = defaultdict(list)
    rows: list[Row] = []
    for row in source.sheet.data(CASH_REPORT, "Currency Summary", "Currency", "Total"):
        # Inside the base summary, a sales tax bears the currency's own code.
        if not (rows and cash_line(rows[-1]) != "ending" and cash_line(row) == "sales_tax"):
            is_summary = row.key("Currency").startswith("base")
            rows = report[BASE_SUMMARY if is_summary else row.currency()]
        if not rows or cash_line(rows[-1]) != "ending":
            rows.append(row)
    return report


def cash_line(row: Row) -> str | None:
    return _CASH_LINES.get(row.key("Currency Summary"))


def read_cash_balances(source: Source) -> Iterator[CashBalance]:
    for currency, rows in cash_report(source).items():
        lines = _summed(source, rows, cash_line, "Total")
        yield source.record(CashBalance, currency=currency, **lines)


def read_summary(source: Source, moved: Mapping[str | None, Decimal]) -> Iterator[MarkToMarket]:
    """Its rows have no currency, so `moved` tells apart the contracts that share a symbol."""
    listed: set[str | None] = set()
    rows = source.sheet.data(SUMMARY, "Asset Category", "Symbol")
    found = (source.contracts.named(class_in(row), row.text("Symbol")) for row in rows)
    unnamed = moved.keys() - {each.conid for contracts in found for each in contracts}
    for row in rows:
        held, named = source.number(row, "Current Quantity"), row.text("Symbol")
        opening = source.number(row, "Prior Quantity")
        about: dict[str, Any] = {"label": row.text("Asset Category")[:60]}
        contract = None
        if named and class_in(row) == "CASH":
            about = {"symbol": row.currency("Symbol"), "asset_class": "CASH"}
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
            about = {"currency": source.contracts.currencies.get(contract.conid)}
        yield source.record(
            MarkToMarket,
            contract,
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
    total_of, base = partial(BaseTotal, source.first, source.last, source.generated), source.base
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
            proceeds, fees = source.number(row, "Proceeds"), source.number(row, "Comm/Fee")
            realized = source.number(row, "Realized P/L")
            about = None, class_in(own), own.text("Currency")
            if proceeds is not None and fees is not None:
                yield total_of("cash", proceeds + fees, *about)
            if realized is not None:
                yield total_of("realized", realized, *about)


def closing_rates(source: Source) -> dict[str | None, Decimal]:
    rows = (row for row in source.sheet.data(SUMMARY) if class_in(row) == "CASH")
    rates = {row.currency("Symbol"): source.number(row, "Current Price") for row in rows}
    return {currency: rate for currency, rate in rates.items() if rate and rate > 0}


def equity_rows(source: Source) -> Sequence[Row]:
    return [row for row in source.sheet.rows(NAV) if row.has("Current Total")]


def read_accruals(source: Source) -> Iterator[Equity]:
    """At both ends, for a period that several files make up. The totals are in Change in NAV."""
    rows = [row for row in equity_rows(source) if row.kind == "data"]
    ends = {"Prior Total": close_before(source.first), "Current Total": source.last}
    for heading, day in ends.items():
        accruals = {
            field: total(source.number(row, heading) for row in rows if row.key(CLASS) == key)
            for key, field in _ACCRUALS.items()
        }
        if rows and rows[0].has(heading):
            yield source.record(Equity, day=day, **accruals)


def _nav_line(row: Row) -> str | None:
    return _NAV_LINES.get(row.key("Field Name"))


def _time_weighted_return(source: Source) -> Decimal | None:
    heading = "Time Weighted Rate of Return"
    rows = (row for row in source.sheet.data(NAV) if row.has(heading))
    if (row := next(rows, None)) is None or (rate := source.number(row, heading)) is None:
        return None
    if "%" in row.text(heading):
        return rate
    return rate * 100 if abs(rate) < 2 else None  # a workbook holds 12% as 0.12; 12 could be either
