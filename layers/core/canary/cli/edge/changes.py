"""`canary changes`."""

import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from canary.app.wiring.edge import edge_reader
from canary.cli.common import JsonFlag, home_of
from canary.cli.edge.export import rows_of, warn_unless_current
from canary.cli.edge.flags import with_query
from canary.cli.edge.tables import NONE, figure, show_movements, show_rows
from canary.cli.output import GAP, note, print_heading, print_json, print_paragraph, screen_width
from canary.cli.root import new_app
from canary.common.environment import environment
from canary.common.figures import counted, money, number, share
from canary.common.files.csv_out import write_csv
from canary.common.record import PLACES
from canary.common.store.rows import to_table
from canary.edge.model.changes import Change, ChangeList, ChangeTotals, PositionMovement, Score
from canary.edge.model.labels import REASONS, SHORT_REASONS, state_text
from canary.edge.model.queries import ChangeFilter
from canary.edge.model.review import Figures
from canary.edge.model.terms import ELIGIBLE_CLASSES, HORIZONS, SHORT_ID, sessions_text
from canary.edge.queries.account import movements_of
from canary.edge.queries.reader import EdgeReader, change_rows
from canary.edge.queries.sentences.account import covered_days_text

_IMPACTS = [f"After {sessions}" for sessions in HORIZONS]

app = new_app()


@app.command()
@with_query
def changes(
    context: typer.Context,
    query: ChangeFilter,
    as_json: JsonFlag = False,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print CSV, a row for each change.")
    ] = False,
    movements: Annotated[
        bool, typer.Option("--movements", help="With --csv, a row for each movement instead.")
    ] = False,
) -> None:
    """List the changes of position with their impacts, then deliveries and other movements."""
    if as_json and as_csv:
        raise typer.BadParameter("Give --json or --csv, not both.")
    if movements and not as_csv:
        raise typer.BadParameter("--movements goes with --csv. The list and --json have them.")
    reader = edge_reader(home_of(context))
    if as_json:
        return print_json(reader.changes(query))
    query = reader.all_unless_chosen(query)
    if as_csv:
        return _print_csv(reader, query, movements=movements)
    found, dated = reader.locate_changes(query)
    if found.published is None:
        return print_paragraph(f"There is no review to list. {found.next_step}")
    return _show(reader.changes(query), dated, found.published.figures)


def _print_csv(reader: EdgeReader, query: ChangeFilter, *, movements: bool) -> None:
    found, query = reader.locate_changes(query)
    if found.published is None:
        note(f"There is no review to list. {found.next_step}")
        return
    warn_unless_current(found)
    if movements:
        rows = movements_of(found.published, query)
        table = to_table(PositionMovement, rows, PLACES)
    else:
        table = change_rows(found.published, query)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # it is a file's content, whatever the locale
    write_csv(sys.stdout, table.column_names, rows_of(table))


def _show(listing: ChangeList, query: ChangeFilter, figures: Figures) -> None:
    held = figures.covered_from or figures.requested_from
    first = max(query.date_start or held, held)
    last = min(query.date_end or figures.as_of, figures.as_of)
    if not listing.changes and listing.reason == "trade_history_unproved":
        print_paragraph("No executions are held.")
    else:
        found = "Changes" if listing.changes else "No changes match"
        print_paragraph(f"{found} from {first} to {last}.", "bold")
    if not (query.date_start or query.date_end):
        print_paragraph(covered_days_text(figures))
    _show_changes(listing)
    show_movements(listing.movements)
    if listing.changes and listing.totals:
        _show_totals(listing.totals)
    rows: list[Change | PositionMovement] = [*listing.changes, *listing.movements]
    if any(each.to_end_base for each in rows):
        ending = f"To end: against not making it, at the closing price of {figures.as_of}."
        print_paragraph(ending, "dim")
    if listing.state != "current":
        print_heading(f"State: {state_text(listing.state, listing.reason)}.")
        print_paragraph(listing.next_step)


def _show_changes(listing: ChangeList) -> None:
    others = [each for each in listing.changes if each.asset_class not in ELIGIBLE_CLASSES]
    is_known = all(each.asset_class for each in others)
    what = "Options and other contracts" if is_known else "Contracts of another or unknown class"
    _show_table(f"{what}, which are not scored", others, [])
    stocks = [each for each in listing.changes if each.asset_class in ELIGIBLE_CLASSES]
    currency = listing.base_currency or "base currency"
    heading = f"Stocks and ETFs: impact in {currency} after 1, 5 and 20 sessions"
    _show_table(heading, stocks, _IMPACTS)
    used = {score.reason for change in stocks for score in change.scores}
    legend = [f"{mark}: {REASONS[why]}" for why, mark in SHORT_REASONS.items() if why in used]
    print_paragraph("; ".join(legend), "dim")
    remarks = ((c.symbol, s.remark) for c in stocks for s in c.scores if s.remark)
    for symbol, remark in dict.fromkeys(remarks):
        print_paragraph(f"* {symbol or '?'}: {remark}", "dim")


def _show_table(heading: str, changes: Sequence[Change], impacts: Sequence[str]) -> None:
    """A narrow terminal goes without prices, then quantities and `To end`. A pipe has them all."""
    columns = {
        "Date": [str(each.trading_day) for each in changes],
        "Account": [each.account or "" for each in changes],
        "Symbol": [each.symbol or "?" for each in changes],
        "Action": [f"{each.action} {each.direction}" for each in changes],
        "Quantity": [number(each.delta_quantity, 4, signed=True) for each in changes],
        "Price": [number(each.execution_vwap, 4) for each in changes],
        **{name: [_cell(each.scores[at]) for each in changes] for at, name in enumerate(impacts)},
        "To end": [figure(each.to_end_base) for each in changes],
        "ID": [each.id[:SHORT_ID].removeprefix("change_") for each in changes],
    }
    for spared in ("Price", "Quantity", "To end"):
        widest = [max([name, *cells], key=len) for name, cells in columns.items() if any(cells)]
        has_edge = sys.stdout.isatty() or environment.has_columns
        if has_edge and len(GAP.join(widest)) > screen_width():
            del columns[spared]
    show_rows(heading, list(columns), zip(*columns.values(), strict=True), words=4)


def _cell(score: Score) -> str:
    cell = SHORT_REASONS[score.reason] if score.reason else money(score.decision_impact_base)
    return f"*{cell}" if score.remark else cell


def _show_totals(totals: ChangeTotals) -> None:
    count = counted(totals.trade_changes, "change")
    print_heading(f"{count}, {totals.eligible_changes:,} in stocks and ETFs")
    rows = [
        (
            sessions_text(each.sessions),
            figure(each.total_base),
            f"{each.sample_count:,}",
            share(each.notional_coverage_pct),
            f"{figure(each.overlapping_total_base)} ({each.overlapping_count:,})"
            if each.overlapping_count
            else NONE,
        )
        for each in totals.horizons
        if totals.eligible_changes
    ]
    show_rows("", ("After", "Impact", "Scored", "Of the money", "Ignoring later trades"), rows)
