"""`canary edge --all`: the option lists."""

from canary.cli.edge.review.details import contract_text
from canary.cli.edge.words import figure, reasons_text, show_more, status_text, table_with_ids
from canary.cli.page import Page
from canary.common.figures import money, number
from canary.edge.model.options import Cycles, EndedOptions, OpenOptions, Options, RealizedOptions
from canary.edge.model.terms import counted


def show_option_tables(page: Page, options: Options) -> None:
    if (realized := options.realized).total_count:
        page.heading(f"Options, realized: {money(realized.known_pnl_base)} ({_signs(realized)})")
        rows = [
            (
                each.activity_from[:10],
                each.underlying or each.legs[0].symbol or "?",
                each.event_type or each.booked_as or each.lifecycle,
                counted(len(each.legs), "leg"),
                f"{figure(each.realized_pnl_base)} {status_text(each.pnl_status)}",
                each.id,
            )
            for each in realized.episodes
        ]
        table_with_ids(page, rows, "<<<<><")
        show_more(page, len(rows), realized.total_count)
    if (held := options.open).total_count:
        page.heading(
            f"Options, open on {held.snapshot_date}: {money(held.known_pnl_base)} ({_signs(held)})"
        )
        positions = [(contract_text(e), figure(e.open_pnl_base), e.id) for e in held.positions]
        table_with_ids(page, positions, "<><")
        show_more(page, len(positions), held.total_count)
    if options.cycles.completed_count or options.cycles.reasons:
        _show_completed(page, options.cycles)
    if options.ended.total_count:
        _show_ended(page, options.ended)


def _signs(scope: RealizedOptions | OpenOptions) -> str:
    signs = f"{scope.positive_count:,} positive, {scope.negative_count:,} negative"
    unknown = f", {scope.unavailable_count:,} unknown" * bool(scope.unavailable_count)
    return f"{signs}, {scope.flat_count:,} flat{unknown}"


def _show_completed(page: Page, cycles: Cycles) -> None:
    total = money(cycles.known_pnl_base) if cycles.completed_count else "none"
    page.heading(f"Options, completed positions: {total}")
    page.paragraph("This money is already counted as realized." * bool(cycles.cycles), "dim")
    rows = [
        (
            e.symbol or "?",
            e.direction,
            e.opened_at[:10],
            e.closed_at[:10],
            money(e.realized_pnl_base),
        )
        for e in cycles.cycles
    ]
    page.table(rows, "<<<<>")
    show_more(page, len(rows), cycles.completed_count)
    left_out = reasons_text(cycles.reasons)
    page.paragraph(
        f"Contracts still open: {cycles.open_contract_count:,}. Left out: {left_out or 'none'}."
    )


def _show_ended(page: Page, ended: EndedOptions) -> None:
    page.heading(f"Options that expired, or were assigned or exercised: {ended.total_count:,}")
    rows: list[tuple[str, ...]] = [
        (
            each.symbol or "?",
            str(each.ended_on),
            each.ending,
            money(each.premium_base),
            money(each.realized_pnl_base),
        )
        for each in ended.positions
    ]
    rows.append(("All", "", "", money(ended.premium_base), money(ended.known_pnl_base)))
    page.table(rows, "<<<>>", header=("", "", "", "Premium", "Realized"))
    show_more(page, len(ended.positions), ended.total_count)
    for each in ended.positions:
        if each.delivery_id:
            page.paragraph(
                f"{each.symbol} delivered {number(each.delivery_quantity, signed=True)} "
                f"{each.delivery_symbol} at {number(each.delivery_price)}."
            )
    page.paragraph(
        "Never add the two columns: on assignment the broker realizes zero and moves the premium "
        "into the stock's result.",
        "dim",
    )
