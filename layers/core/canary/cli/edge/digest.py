"""`canary digest`."""

import typer

from canary.app.wiring.edge import edge_reader
from canary.cli.common import JsonFlag, home_of
from canary.cli.edge.flags import with_query
from canary.cli.output import print_json, print_paragraph
from canary.common.calendars.nyse import new_york_day
from canary.edge.model.queries import DigestQuery
from canary.edge.queries.digest import digest_of


@with_query
def command(context: typer.Context, query: DigestQuery, as_json: JsonFlag = False) -> None:
    """Tell the statements' last seven days: result, trades, payments, and what needs attention."""
    home = home_of(context)
    found = digest_of(edge_reader(home), query, new_york_day(home.clock()))
    if as_json:
        print_json(found)
        return
    for line in found.lines:
        print_paragraph(line)
