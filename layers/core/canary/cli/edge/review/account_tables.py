"""`canary edge --all`: the full tables of the account's result, its trading and its stocks."""

from collections.abc import Sequence
from decimal import Decimal

from canary.cli.edge.tables import in_part, show_rows, unless_zero
from canary.cli.output import print_heading, print_paragraph
from canary.common.figures import money, number, percent
from canary.edge.model.account import AgainstNotTrading, Attribution, Returns, SymbolDetail
from canary.edge.model.labels import BASES, LACKS, LINES
from canary.edge.model.review import Review
from canary.edge.model.sentences import Sentences
from canary.edge.model.terms import SHORT_ID


def show_account_tables(
    review: Review, sentences: Sentences, symbols: Sequence[SymbolDetail]
) -> None:
    if review.attribution:
        _show_lines(review.attribution)
        _show_symbols(symbols)
    if review.against_not_trading and sentences.trading:
        print_heading("Against not trading")
        print_paragraph(sentences.trading)
        _show_trading(review.against_not_trading, symbols)
    if review.returns and sentences.returns:
        print_heading("Returns")
        print_paragraph(sentences.returns)
        _show_returns(review.returns)
    if sentences.stocks:
        print_heading("Stocks, by the broker's figures")
        print_paragraph(sentences.stocks)
        _show_stocks(review, sentences.open_stocks_day)


def _show_lines(result: Attribution) -> None:
    why: dict[str, str] = {
        each.line: "only those that are valued" if each.contract else LACKS[each.reason]
        for each in result.unvalued
    }
    rows = [
        ("Opening equity", money(result.starting_equity_base, signed=False), None),
        ("Flows", money(result.external_flows_base), why.get("flows")),
        *(
            (label, money(amount), why.get(line))
            for line, label in LINES.items()
            if (amount := getattr(result, f"{line}_base")) or line in (*why, "unexplained")
        ),
        ("Closing equity", money(result.ending_equity_base, signed=False), why.get("equity")),
        ("P/L", money(result.profit_loss_base), None),
    ]
    show_rows("Where the result came from", (), rows)
    if result.commissions_base:
        print_paragraph(f"Commissions of {money(result.commissions_base)} are inside these.", "dim")
    if result.sales_tax_base:
        print_paragraph(f"Sales tax of {money(result.sales_tax_base)} is inside the fees.", "dim")
    unvalued = [(e.contract, LACKS[e.reason], str(e.day or "")) for e in result.unvalued]
    unlisted, contracts = result.unvalued_count - len(unvalued), [e for e in unvalued if e[0]]
    show_rows("Not valued", (), contracts, words=3, total_count=len(contracts) + unlisted)


def _show_symbols(symbols: Sequence[SymbolDetail]) -> None:
    results = [each.result for each in symbols]
    rows = (
        (
            each.symbol or "?",
            money(each.total_base),
            *map(unless_zero, (each.shares_base, each.options_base, each.currency_base)),
            unless_zero(each.dividends_base),
        )
        for each in results
    )
    heads = ("", "Total", "Shares", "Options", "Of it currency", "Dividends besides")
    show_rows("Positions by symbol", heads, rows)


def _show_trading(view: AgainstNotTrading, symbols: Sequence[SymbolDetail]) -> None:
    print_paragraph(view.label, "dim")
    effects = [each.against_not_trading for each in symbols]
    effects.sort(key=lambda e: -abs(sum(filter(None, (e.shares_base, e.options_base)), Decimal())))
    rows = (
        (
            each.symbol or "?",
            money(each.total_base),
            *map(unless_zero, (each.purchases_base, each.sales_base, each.deliveries_base)),
            unless_zero(each.options_base),
        )
        for each in effects
        if each.shares_base or each.options_base
    )
    show_rows("", ("", "Total", "Purchases", "Sales", "Deliveries", "Options"), rows)
    left_out = ((e.account, e.symbol or "?", LACKS[e.reason]) for e in view.unavailable)
    show_rows("Left out of that", (), left_out, words=3, total_count=view.unavailable_count)
    largest = (
        (
            str(each.day),
            each.symbol or "?",
            each.kind,
            number(each.quantity, 4, signed=True),
            money(each.to_end_base),
            each.id[:SHORT_ID] * (each.kind != "delivery"),
        )
        for each in view.largest
    )
    show_rows("The largest single trades, at the closing price", (), largest, words=3)


def _show_returns(returns: Returns) -> None:
    if returns.time_weighted_source == "broker":
        print_paragraph("The time-weighted return is the broker's own.")
    if returns.time_weighted_reason and returns.money_weighted_pct is not None:
        print_paragraph(f"No time-weighted return: {LACKS[returns.time_weighted_reason]}.")
    if (check := returns.broker_check) and not check.agrees:
        print_paragraph(
            f"From {check.first} to {check.last} the broker's time-weighted return is "
            f"{percent(check.broker_time_weighted_pct)}, and Canary's "
            f"{percent(check.time_weighted_pct)}."
        )
    funds = (
        (
            each.label,
            LACKS[each.reason] if each.reason else BASES.get(each.basis or ""),
            *map(money, (each.profit_loss_base, each.difference_base)),
        )
        for each in returns.benchmarks
    )
    heads = ("", "", "P/L", "Account less fund")
    show_rows("The same flows in an index fund", heads, funds, words=2)


def _show_stocks(review: Review, open_on: str | None) -> None:
    if realized := review.realized_stocks:
        rows = (
            (e.symbol or "?", e.account, money(e.realized_pnl_base), in_part(e.pnl_status))
            for e in realized.by_symbol
        )
        show_rows("", ("", "", "Realized", ""), rows, words=2, total_count=realized.symbol_count)
    if held := review.open_stocks:
        positions = (
            (
                each.symbol or "?",
                each.account,
                "" if each.quantity is None else number(each.quantity, 4),
                money(each.value_base, signed=False),
                money(each.open_pnl_base),
                in_part(each.pnl_status),
            )
            for each in held.by_symbol
        )
        heads = ("", "", "Quantity", "Value", "Open P/L", "")
        show_rows(f"Stocks, open on {open_on}", heads, positions, words=2)
