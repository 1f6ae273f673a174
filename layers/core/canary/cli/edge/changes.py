"""`canary changes`."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import starmap
from typing import Annotated, Any

import pyarrow as pa
import pyarrow.compute as pc
import typer

from canary.app.wiring.edge import edge_reader
from canary.cli.common import JsonFlag, home_of
from canary.cli.edge.export import warn_unless_current, write_table
from canary.cli.edge.flags import with_query
from canary.cli.edge.tables import NONE, figure, show_movements, show_rows
from canary.cli.output import GAP, note, print_heading, print_json, print_paragraph, screen_width
from canary.common.environment import environment
from canary.common.figures import counted, money, number, share
from canary.common.record import PLACES
from canary.common.store.rows import to_table
from canary.edge.model.changes import ChangeTotals, PositionMovement
from canary.edge.model.labels import REASONS, SHORT_REASONS, state_text
from canary.edge.model.queries import ChangeFilter
from canary.edge.model.terms import ELIGIBLE_CLASSES, HORIZONS, SHORT_ID, sessions_text
from canary.edge.queries.changes import change_rows, matching
from canary.edge.queries.lists import movements_of
from canary.edge.queries.locate import Located, Published
from canary.edge.queries.sentences.account import covered_days_text


@with_query
def command(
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
    found, query = reader.locate_changes(reader.all_unless_chosen(query))
    if (published := found.published) is None:
        tell = note if as_csv else print_paragraph  # a CSV's reader gets no sentence
        return tell(f"There is no review to list. {found.next_step}")
    if not as_csv:
        return _show(found, published, query)
    warn_unless_current(found)
    if movements:
        table = to_table(PositionMovement, movements_of(published, query), PLACES)
    else:
        table = change_rows(published, query)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # it is a file's content, whatever the locale
    return write_table(sys.stdout, table)


def _show(found: Located, published: Published, query: ChangeFilter) -> None:
    """The rows come from the table, as records would fill the memory."""
    figures, table = published.figures, change_rows(published, query)
    held = figures.covered_from or figures.requested_from
    first = max(query.date_start or held, held)
    last = min(query.date_end or figures.as_of, figures.as_of)
    if not len(table) and found.reason == "trade_history_unproved":
        print_paragraph("No executions are held.")
    else:
        what = "Changes" if len(table) else "No changes match"
        print_paragraph(f"{what} from {first} to {last}.", "bold")
    if not (query.date_start or query.date_end):
        print_paragraph(covered_days_text(figures))
    _show_changes(table, figures.base_currency or "base currency")
    show_movements(movements := movements_of(published, query))
    if len(table):
        _show_totals(matching(published, query).totals())
    if table["to_end_base"].null_count < len(table) or any(e.to_end_base for e in movements):
        ending = f"To end: against not making it, at the closing price of {figures.as_of}."
        print_paragraph(ending, "dim")
    if found.state != "current":
        print_heading(f"State: {state_text(found.state, found.reason)}.")
        print_paragraph(found.next_step)


def _show_changes(table: pa.Table, currency: str) -> None:
    is_stock = pc.is_in(table["asset_class"], pa.array(ELIGIBLE_CLASSES))
    stocks, others = table.filter(is_stock), table.filter(pc.invert(is_stock))
    is_known = not others["asset_class"].null_count
    what = "Options and other contracts" if is_known else "Contracts of another or unknown class"
    _show_table(f"{what}, which are not scored", others, ())
    heading = f"Stocks and ETFs: impact in {currency} after 1, 5 and 20 sessions"
    _show_table(heading, stocks, HORIZONS)
    used = {why for n in HORIZONS for why in stocks[f"reason_{n}"].unique().to_pylist()}
    legend = [f"{mark}: {REASONS[why]}" for why, mark in SHORT_REASONS.items() if why in used]
    print_paragraph("; ".join(legend), "dim")
    remarks = (row for n in HORIZONS for row in _rows(stocks, "symbol", f"remark_{n}") if row[1])
    for symbol, remark in dict.fromkeys(remarks):
        print_paragraph(f"* {symbol or '?'}: {remark}", "dim")


def _show_table(heading: str, table: pa.Table, horizons: Sequence[int]) -> None:
    """A narrow terminal goes without prices, then quantities and `To end`. A pipe has them all."""

    def cells(cell: Callable[..., str], *names: str) -> list[str]:
        return list(starmap(cell, _rows(table, *names)))

    columns = {
        "Date": cells(str, "trading_day"),
        "Account": cells(str, "account") if "account" in table.column_names else [""] * len(table),
        "Symbol": cells(lambda symbol: symbol or "?", "symbol"),
        "Action": cells("{} {}".format, "action", "direction"),
        "Quantity": cells(lambda quantity: number(quantity, 4, signed=True), "delta_quantity"),
        "Price": cells(lambda price: number(price, 4), "execution_vwap"),
        **{
            f"After {n}": cells(_impact, f"decision_impact_base_{n}", f"reason_{n}", f"remark_{n}")
            for n in horizons
        },
        "To end": cells(figure, "to_end_base"),
        "ID": cells(lambda name: name[:SHORT_ID].removeprefix("change_"), "id"),
    }
    has_edge = sys.stdout.isatty() or environment.has_columns
    for spared in ("Price", "Quantity", "To end") if has_edge else ():
        widest = [max([name, *texts], key=len) for name, texts in columns.items() if any(texts)]
        if len(GAP.join(widest)) > screen_width():
            del columns[spared]
    show_rows(heading, list(columns), zip(*columns.values(), strict=True), words=4)


def _rows(table: pa.Table, *names: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(table[name].to_pylist() for name in names), strict=True)


def _impact(impact: Decimal | None, reason: str | None, remark: str | None) -> str:
    return "*" * bool(remark) + (SHORT_REASONS[reason] if reason else money(impact))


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
