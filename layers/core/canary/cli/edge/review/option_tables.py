"""`canary edge --all`: the option lists."""

from canary.cli.edge.tables import in_part, reasons_text, show_rows
from canary.cli.output import print_paragraph
from canary.common.figures import counted, money
from canary.edge.model.labels import ENDINGS
from canary.edge.model.options import Cycles, EndedOptions, OpenOptions, Options, RealizedOptions
from canary.edge.model.terms import SHORT_ID
from canary.edge.queries.sentences.events import contract_name


def show_option_tables(options: Options, open_on: str | None) -> None:
    realized, held = options.realized, options.open
    episodes = (
        (
            each.activity_from[:10],
            each.underlying or each.legs[0].symbol or "?",
            each.event_type or each.booked_as or each.lifecycle,
            counted(len(each.legs), "leg"),
            money(each.realized_pnl_base),
            in_part(each.pnl_status),
            each.id[:SHORT_ID],
        )
        for each in realized.episodes
    )
    heading = f"Options, realized: {money(realized.total_base)} ({_signs(realized)})"
    show_rows(heading, (), episodes, words=4, total_count=realized.total_count)
    positions = (
        (contract_name(each.symbol), each.account, money(each.open_pnl_base), each.id[:SHORT_ID])
        for each in held.positions
    )
    heading = f"Options, open on {open_on} ({_signs(held)})"
    show_rows(heading, (), positions, words=2, total_count=held.total_count)
    _show_completed(options.cycles)
    if options.ended.total_count:
        _show_ended(options.ended)


def _signs(scope: RealizedOptions | OpenOptions) -> str:
    signs = f"{scope.positive_count:,} positive, {scope.negative_count:,} negative"
    unknown = f", {scope.unavailable_count:,} unknown" * bool(scope.unavailable_count)
    return f"{signs}, {scope.flat_count:,} flat{unknown}"


def _show_completed(cycles: Cycles) -> None:
    rows = (
        (
            contract_name(each.symbol),
            each.direction,
            each.opened_at[:10],
            each.closed_at[:10],
            money(each.realized_pnl_base),
            in_part(each.pnl_status),
        )
        for each in cycles.cycles
    )
    heading = "Options, completed positions, which are counted as realized already"
    show_rows(heading, (), rows, words=4, total_count=cycles.completed_count)
    if cycles.reasons:
        print_paragraph(f"Left out of the completed positions: {reasons_text(cycles.reasons)}.")


def _show_ended(ended: EndedOptions) -> None:
    rows = (
        (
            contract_name(each.symbol),
            str(each.ended_on),
            ENDINGS[each.ending],
            money(each.premium_base),
            money(each.realized_pnl_base),
        )
        for each in ended.positions
    )
    heading = f"Options that expired, or were assigned or exercised: {ended.total_count:,}"
    heads = ("", "", "", "Premium", "Realized")
    show_rows(heading, heads, rows, words=3, total_count=ended.total_count)
    print_paragraph(
        "Never add the two columns: on assignment the broker realizes zero and moves the premium "
        "into the stock's result.",
        "dim",
    )
