"""`canary changes`."""

import io
import sys
from collections.abc import Sequence
from datetime import date
from typing import Annotated

import typer

from canary.app.wiring.edge import edge_reader
from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.edge.export import rows_of, warn_unless_current
from canary.cli.edge.flags import AccountFlag, PeriodFlag, SnapshotFlag, WindowFlag, YearFlag, asked
from canary.cli.edge.words import NONE, days_text, figure, show_movements
from canary.cli.output import note, print_json
from canary.cli.page import Page
from canary.cli.root import new_app
from canary.common.figures import money, number, share
from canary.common.files.csv_out import write_csv
from canary.common.record import PLACES
from canary.common.store.rows import to_table
from canary.edge.model.changes import Change, ChangeList, ChangeTotals, PositionMovement, Score
from canary.edge.model.labels import REASONS, SHORT_REASONS, state_text
from canary.edge.model.queries import ChangeFilter
from canary.edge.model.terms import (
    ELIGIBLE_CLASSES,
    HORIZONS,
    SHORT_ID,
    counted,
    sessions_text,
)
from canary.edge.queries.account import movements_of
from canary.edge.queries.locate import Published
from canary.edge.queries.reader import EdgeReader, change_rows
from canary.edge.queries.sentences.account import covered_days_text

_COLUMNS = ["Date", "Symbol", "Action", "Quantity", "Price"]
_IMPACTS = [f"After {sessions}" for sessions in HORIZONS]

app = new_app()


@app.command()
def changes(
    context: typer.Context,
    symbol: Annotated[str | None, typer.Option(metavar="S", help="Only this symbol.")] = None,
    action: Annotated[str | None, typer.Option(metavar="open|add|trim|exit")] = None,
    direction: Annotated[str | None, typer.Option(metavar="long|short")] = None,
    start: Annotated[date | None, day_option("--start", "--from", help="The first day.")] = None,
    end: Annotated[date | None, day_option("--end", "--to", help="The last day.")] = None,
    year: YearFlag = None,
    period: PeriodFlag = None,
    stocks: Annotated[bool, typer.Option("--stocks", help="Only stocks and ETFs.")] = False,
    sort: Annotated[
        str,
        typer.Option(metavar="BY", help="time, symbol, action, notional, or impact_1, _5 or _20."),
    ] = "time",
    descending: Annotated[bool, typer.Option("--descending", help="The largest first.")] = False,
    window: WindowFlag = "365d",
    account: AccountFlag = None,
    snapshot: SnapshotFlag = None,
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
    query = asked(
        ChangeFilter,
        symbol=symbol,
        action=action,
        direction=direction,
        start=start,
        end=end,
        year=year,
        period=period,
        stocks_only=stocks,
        sort=sort,
        descending=descending,
        window=window,
        account=account,
        snapshot=snapshot,
    )
    reader = edge_reader(home_of(context))
    if as_csv:
        _print_csv(reader, query, movements=movements)
    elif as_json:
        print_json(reader.changes(query))
    else:
        found, dated = reader.locate_changes(query)
        _show(Page(), reader.changes(query), dated, found.published)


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


def _show(
    page: Page, listing: ChangeList, query: ChangeFilter, published: Published | None
) -> None:
    if listing.totals is None or published is None:
        page.paragraph(f"There is no review to list. {listing.next_step}")
        return
    review, held = published.figures, published.evidence
    is_dated = query.date_start or query.date_end
    if not listing.changes and listing.reason == "trade_history_unproved":
        page.paragraph(f"No executions are held. {listing.next_step}")
    elif not listing.changes:
        statements = f"The statements run from {held.first} to {held.last}."
        page.paragraph(
            f"No changes match. {statements if is_dated else covered_days_text(review) or ''}"
        )
    elif is_dated:
        first = max(query.date_start or held.first, held.first)
        page.title(f"Changes from {first} to {min(query.date_end or held.last, held.last)}")
    else:
        page.title(
            f"Changes in the {days_text(review.window, review.requested_from, review.as_of)}"
        )
        page.paragraph(covered_days_text(review) or "")
    _show_changes(page, listing)
    show_movements(page, listing.movements)
    if listing.changes:
        _show_totals(page, listing.totals)
    if any(each.to_end_base for each in listing.changes) or any(
        each.to_end_base for each in listing.movements
    ):
        ending = f"To end: against not making it, at the closing price of {review.as_of}."
        page.paragraph(ending, "dim")
    if listing.changes and listing.state != "current":
        page.blank()
        page.paragraph(f"State: {state_text(listing.state, listing.reason)}. {listing.next_step}")


def _show_changes(page: Page, listing: ChangeList) -> None:
    if others := [each for each in listing.changes if each.asset_class not in ELIGIBLE_CLASSES]:
        is_known = all(each.asset_class for each in others)
        what = (
            "Options and other contracts" if is_known else "Contracts of another or unknown class"
        )
        page.heading(f"{what}, which are not scored")
        _show_table(page, others, [])
    if stocks := [each for each in listing.changes if each.asset_class in ELIGIBLE_CLASSES]:
        currency = listing.base_currency or "base currency"
        page.heading(f"Stocks and ETFs: impact in {currency} after 1, 5 and 20 sessions")
        _show_table(page, stocks, _IMPACTS)
        used = {score.reason for change in stocks for score in change.scores}
        legend = [f"{mark}: {REASONS[why]}" for why, mark in SHORT_REASONS.items() if why in used]
        page.paragraph("; ".join(legend), "dim")
        remarks = ((c.symbol, s.remark) for c in stocks for s in c.scores if s.remark)
        for symbol, remark in dict.fromkeys(remarks):
            page.paragraph(f"* {symbol or '?'}: {remark}", "dim")


def _show_table(page: Page, changes: Sequence[Change], impacts: Sequence[str]) -> None:
    """A narrow terminal goes without the ids' prefix, then prices, quantities and `To end`."""
    to_end = ["To end"] * any(change.to_end_base is not None for change in changes)
    rows = [
        [
            str(change.trading_day),
            change.symbol or "?",
            f"{change.action} {change.direction}",
            number(change.delta_quantity, 4, signed=True),
            number(change.execution_vwap, 4),
            *map(_cell, change.scores[: len(impacts)]),
            *(figure(change.to_end_base) for _ in to_end),
            change.id[:SHORT_ID],
        ]
        for change in changes
    ]
    rows.insert(0, [*_COLUMNS, *impacts, *to_end, "ID"])
    if page.has_edge and not page.fits(rows):
        rows = [[*row[:-1], row[-1].removeprefix("change_")] for row in rows]
    for name in ("Price", "Quantity", *to_end):
        if page.has_edge and not page.fits(rows):
            column = rows[0].index(name)
            rows = [row[:column] + row[column + 1 :] for row in rows]
    page.table(rows[1:], "<<<".ljust(len(rows[0]) - 1, ">") + "<", header=rows[0])


def _cell(score: Score) -> str:
    cell = SHORT_REASONS[score.reason] if score.reason else money(score.decision_impact_base)
    return f"*{cell}" if score.remark else cell


def _show_totals(page: Page, totals: ChangeTotals) -> None:
    page.heading(
        f"{counted(totals.trade_changes, 'change')}, {totals.eligible_changes:,} in stocks and ETFs"
    )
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
    ]
    if totals.eligible_changes:
        header = ("After", "Impact", "Scored", "Of the money", "Ignoring later trades")
        page.table(rows, "<>>>>", header=header)
