"""`canary edge --all`: the full tables of the whole account."""

from collections.abc import Sequence
from decimal import Decimal

from canary.cli.edge.words import show_filled, show_more, show_movements, table_with_ids
from canary.cli.page import Page
from canary.common.figures import money, number, percent, share
from canary.edge.model.account import (
    AgainstNotTrading,
    Attribution,
    OpenStocks,
    Returns,
    SymbolDetail,
    SymbolEffect,
)
from canary.edge.model.changes import PositionMovement
from canary.edge.model.labels import BASES, LACKS, LINES
from canary.edge.model.review import Review


def show_account_tables(
    page: Page,
    review: Review,
    symbols: Sequence[SymbolDetail],
    movements: Sequence[PositionMovement],
) -> None:
    if review.attribution:
        _show_lines(page, review.attribution)
        _show_symbols(page, symbols)
    if review.account:
        page.paragraph(review.account.flows_note or "")
    if review.against_not_trading:
        _show_trading(page, review.against_not_trading, symbols)
    if review.returns:
        _show_returns(page, review.returns)
    if review.open_stocks:
        _show_open_stocks(page, review.open_stocks)
    show_movements(page, movements)


def _cell(value: Decimal | None) -> str:
    return "" if value == 0 else money(value)


def _show_lines(page: Page, result: Attribution) -> None:
    """From opening to closing equity."""
    page.heading(f"Where the result came from, {result.period_from} to {result.period_to}")
    why: dict[str, str] = {
        each.line: "only those that are valued" if each.contract else LACKS[each.reason]
        for each in result.unvalued
    }
    rows = [("Opening equity", money(result.starting_equity_base, signed=False), "")]
    rows.append(("Flows", money(result.external_flows_base), why.get("flows", "")))
    for line, label in LINES.items():
        if (amount := getattr(result, f"{line}_base")) or line in (*why, "unexplained"):
            rows.append((label, money(amount), why.get(line, "")))
    closing = money(result.ending_equity_base, signed=False)
    rows.append(("Closing equity", closing, why.get("equity", "")))
    rows.append(("P/L", money(result.profit_loss_base), "closing less opening equity and flows"))
    page.table(rows, "<><")
    if result.commissions_base:
        page.paragraph(f"Commissions of {money(result.commissions_base)} are inside these.", "dim")
    if result.sales_tax_base:
        page.paragraph(f"Sales tax of {money(result.sales_tax_base)} is inside the fees.", "dim")
    for note in result.notes:
        page.paragraph(note, "dim")
    for each in result.unvalued:
        if each.contract:
            day = f" ({each.day})" * bool(each.day)
            page.paragraph(f"{each.contract} is not valued: {LACKS[each.reason]}{day}.")
    show_more(page, len(result.unvalued), result.unvalued_count)


def _show_symbols(page: Page, symbols: Sequence[SymbolDetail]) -> None:
    if not symbols:
        return
    page.heading("Positions by symbol")
    results = [each.result for each in symbols]
    rows = [
        (
            (each.symbol or "?") + "*" * (not each.complete),
            money(each.total_base),
            *map(_cell, (each.shares_base, each.options_base, each.currency_base)),
            _cell(each.dividends_base),
        )
        for each in results
    ]
    show_filled(page, ("", "Total", "Shares", "Options", "Currency", "Dividends"), rows)
    notes = {
        "The currency's part is inside the total.": any(e.currency_base != 0 for e in results),
        "Dividends are not in the total.": any(e.dividends_base != 0 for e in results),
        "* has a contract that is not valued.": not all(e.complete for e in results),
    }
    page.paragraph(" ".join(note for note, applies in notes.items() if applies), "dim")


def _show_trading(page: Page, view: AgainstNotTrading, symbols: Sequence[SymbolDetail]) -> None:
    effects = [
        e for each in symbols if (e := each.against_not_trading).shares_base or e.options_base
    ]
    if not effects and not view.unavailable:
        return
    page.heading(
        f"Against not trading: {money(view.total_base)}, "
        f"{share(view.covered_pct)} of the traded money"
    )
    page.paragraph(view.label, "dim")
    rows = []
    for each in sorted(effects, key=_size, reverse=True):
        name = (each.symbol or "?") + "*" * (not each.complete)
        parts = (each.purchases_base, each.sales_base, each.deliveries_base)
        known = ["" if part is None else _cell(part) for part in parts]
        rows.append((name, money(each.total_base), *known, _cell(each.options_base)))
    show_filled(page, ("", "Total", "Purchases", "Sales", "Deliveries", "Options"), rows)
    if any(each.purchases_base is None for each in effects):
        page.paragraph("Without a closing price, purchases and sales have only a total.", "dim")
    for lacking in view.unavailable:
        page.paragraph(f"* {lacking.symbol or '?'} is left out: {LACKS[lacking.reason]}.")
    show_more(page, len(view.unavailable), view.unavailable_count)
    if view.largest:
        page.heading("The largest single ones, at the closing price")
        largest = [
            (
                str(each.day),
                each.symbol or "?",
                each.kind,
                number(each.quantity, 4, signed=True),
                money(each.to_end_base),
                each.id * (each.kind != "delivery"),
            )
            for each in view.largest
        ]
        table_with_ids(page, largest, "<<<>><")


def _size(effect: SymbolEffect) -> Decimal:
    return abs(sum(filter(None, (effect.shares_base, effect.options_base)), Decimal()))


def _show_returns(page: Page, returns: Returns) -> None:
    page.heading("Returns for the period, not annualised")
    source = "the broker's" * (returns.time_weighted_source == "broker")
    rates = [
        ("Time-weighted", returns.time_weighted_pct, returns.time_weighted_reason, source),
        ("Money-weighted", returns.money_weighted_pct, returns.money_weighted_reason, ""),
    ]
    rows = [(name, percent(pct), LACKS[why] if why else by) for name, pct, why, by in rates]
    page.table(rows, "<><")
    if (check := returns.broker_check) and not check.agrees:
        page.paragraph(
            f"From {check.first} to {check.last} the broker's time-weighted return is "
            f"{percent(check.broker_time_weighted_pct)}, and Canary's "
            f"{percent(check.time_weighted_pct)}."
        )
    page.heading("The same flows in an index fund")
    if funds := [each for each in returns.benchmarks if each.basis and not each.reason]:
        figures = [
            (e.label, money(e.profit_loss_base), money(e.difference_base), BASES[e.basis or ""])
            for e in funds
        ]
        page.table(figures, "<>><", header=("", "P/L", "Account less fund", ""))
    for reason in dict.fromkeys(each.reason for each in returns.benchmarks if each.reason):
        keys = ", ".join(e.key.upper() for e in returns.benchmarks if e.reason == reason)
        page.paragraph(f"Unknown for {keys}: {LACKS[reason]}.")


def _show_open_stocks(page: Page, held: OpenStocks) -> None:
    if not held.symbol_count:
        return
    page.heading(f"Stocks, open on {held.snapshot_date}: {money(held.known_pnl_base)}")
    rows = [
        (
            each.symbol or "?",
            "" if each.quantity is None else number(each.quantity, 4),
            money(each.value_base, signed=False),
            money(each.open_pnl_base),
        )
        for each in held.by_symbol
    ]
    show_filled(page, ("", "Quantity", "Value", "The broker's open P/L"), rows)
