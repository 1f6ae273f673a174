"""`canary edge`, and which view each of its flags asks for."""

import sys
from typing import Annotated

import typer

from canary.app.wiring.edge import edge_reader
from canary.cli.common import JsonFlag, home_of
from canary.cli.edge.flags import with_query
from canary.cli.edge.review import details, history
from canary.cli.edge.review.account_tables import show_account_tables
from canary.cli.edge.review.decision_tables import show_decision_tables
from canary.cli.edge.review.months import show_months
from canary.cli.edge.review.option_tables import show_option_tables
from canary.cli.edge.review.summary import show_summary
from canary.cli.edge.tables import show_movements, show_title
from canary.cli.output import print_json, print_section
from canary.cli.saving import ForceFlag, HtmlFile, save_page
from canary.edge.model.queries import ChangeFilter, EdgeQuery, SymbolsQuery
from canary.edge.model.review import Review
from canary.edge.model.sentences import Sentences
from canary.edge.queries.lists import movements_of
from canary.edge.queries.reader import EdgeReader


@with_query
def command(
    context: typer.Context,
    query: EdgeQuery,
    months: Annotated[bool, typer.Option("--months", help="Each month and year.")] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="The full tables: symbols, decisions and options.")
    ] = False,
    snapshots: Annotated[bool, typer.Option("--snapshots", help="List earlier reviews.")] = False,
    html: HtmlFile = None,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the review: the account's result and its sources, trading, decisions and options.

    Several accounts are shown together, unless one is chosen. --json asks for a choice.
    """
    is_narrow = query.change_id or query.option_id or snapshots
    if html and is_narrow:
        raise typer.BadParameter(
            "--html writes the whole review, so it takes no --change, --option or --snapshots."
        )
    if months and (is_narrow or query.since):
        raise typer.BadParameter("--months takes no --change, --option, --since or --snapshots.")
    reader = edge_reader(home_of(context))
    if snapshots:
        listing = reader.snapshots(query)
        return print_json(listing) if as_json else history.show_snapshots(listing)
    if html:
        from canary.app.page.review import review_page

        save_page(html, review_page(reader, reader.all_unless_chosen(query)), force=force)
    if as_json:
        return print_json(reader.review(query))
    query = reader.all_unless_chosen(query)
    return _show(reader, query, months=months, everything=everything)


def _show(reader: EdgeReader, query: EdgeQuery, *, months: bool, everything: bool) -> None:
    review = reader.review_with_habits(query) if months else reader.review(query)
    sentences = review.sentences
    if review.change:
        details.show_change(review.change, review.base_currency)
    elif review.option and review.option.episode:
        details.show_episode(review.option.episode, review.base_currency)
    elif review.option and review.option.open_position:
        details.show_position(review.option.open_position, review.base_currency)
    elif sentences and query.since:
        history.show_since(review, sentences, everything=everything)
    elif sentences and review.calendar and (months or everything):
        if months:
            show_months(review, sentences, review.calendar)
        else:
            show_title(review)
        if everything:
            _show_tables(reader, query, review, sentences)
    else:
        show_summary(review)


def _show_tables(
    reader: EdgeReader, query: EdgeQuery, review: Review, sentences: Sentences
) -> None:
    pinned = query.as_query(ChangeFilter, snapshot=review.snapshot_id or query.snapshot)
    symbols = reader.symbols(pinned.as_query(SymbolsQuery, limit=sys.maxsize)).symbols
    published = reader.locate(pinned, ["movements"]).published
    print_section("Note", *sentences.cautions, *sentences.notes)
    show_account_tables(review, sentences, symbols)
    show_movements(movements_of(published, pinned) if published else [])
    show_decision_tables(review)
    if review.options:
        show_option_tables(review.options, sentences.open_options_day)
