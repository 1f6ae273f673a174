"""The flags of `canary edge`, and which view each one asks for."""

import sys
from datetime import date
from typing import Annotated

import typer

from canary.app.wiring.edge import edge_reader
from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.edge.flags import (
    AccountFlag,
    FromFlag,
    PeriodFlag,
    SnapshotFlag,
    ToFlag,
    WindowFlag,
    YearFlag,
    asked,
)
from canary.cli.edge.review import all_tables as support
from canary.cli.edge.review import details, history, summary
from canary.cli.output import print_json
from canary.cli.page import Page
from canary.cli.root import new_app
from canary.cli.saving import ForceFlag, HtmlFile, save_page
from canary.edge.model.queries import ChangeFilter, EdgeQuery, SymbolsQuery
from canary.edge.model.review import Review
from canary.edge.queries.reader import EdgeReader

app = new_app()


@app.command()
def edge(
    context: typer.Context,
    window: WindowFlag = "365d",
    start: FromFlag = None,
    end: ToFlag = None,
    year: YearFlag = None,
    period: PeriodFlag = None,
    horizon: Annotated[
        int | None,
        typer.Option(metavar="1|5|20", help="Sessions after each trade. [default: auto]"),
    ] = None,
    limit: Annotated[int, typer.Option(metavar="1-3", help="How many findings.")] = 3,
    change: Annotated[
        str | None, typer.Option(metavar="ID", help="The whole arithmetic of one decision.")
    ] = None,
    option: Annotated[
        str | None, typer.Option(metavar="ID", help="The broker's facts on one option row.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="The full tables: symbols, groups and options.")
    ] = False,
    account: AccountFlag = None,
    snapshot: SnapshotFlag = None,
    snapshots: Annotated[bool, typer.Option("--snapshots", help="List earlier reviews.")] = False,
    since: Annotated[
        str | None, typer.Option(metavar="ID|DATE", help="What is new since then, or `previous`.")
    ] = None,
    as_of: Annotated[date | None, day_option(help="Review the window that ended then.")] = None,
    html: HtmlFile = None,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the review: the account's result and its sources, trading, decisions and options."""
    if change and option:
        raise typer.BadParameter("Give --change or --option, not both.")
    if since and (as_of or start or end or year or period):
        raise typer.BadParameter("--since takes no --as-of, --from, --to, --year or --period.")
    if html and (change or option or snapshots):
        raise typer.BadParameter(
            "--html writes the whole review, so it takes no --change, --option or --snapshots."
        )
    query = asked(
        EdgeQuery,
        window=window,
        window_end=as_of,
        start=start,
        end=end,
        year=year,
        period=period,
        horizon_sessions=horizon,
        limit=limit,
        change_id=change,
        option_id=option,
        account=account,
        snapshot=snapshot,
        since=since,
    )
    reader = edge_reader(home_of(context))
    if snapshots:
        listing = reader.snapshots(query)
        return print_json(listing) if as_json else history.show_snapshots(Page(), listing)
    review = reader.review(query)
    if html:
        from canary.app.page.review import review_page

        save_page(html, review_page(reader, query), force=force)
    if as_json:
        return print_json(review)
    if everything and review.as_of and not (change or option or since):
        return _show_tables(reader, query, review)
    return show(review, news=bool(since))


def show(review: Review, *, news: bool = False) -> None:
    page = Page()
    if review.change:
        details.show_change(page, review.change, review.base_currency)
    elif review.option:
        details.show_option(page, review.option, review.base_currency)
    elif news and review.as_of:
        history.show_since(page, review)
    else:
        summary.show_summary(page, review)
        summary.show_hints(page, review)


def _show_tables(reader: EdgeReader, query: EdgeQuery, review: Review) -> None:
    from canary.edge.queries.account import movements_of

    pinned = query.as_query(ChangeFilter, snapshot=review.snapshot_id)
    symbols = reader.symbols(pinned.as_query(SymbolsQuery, limit=sys.maxsize))
    published = reader.locate(pinned, ["movements"]).published
    movements = movements_of(published, pinned) if published else []
    support.show_support(Page(), review, symbols.symbols, movements)
