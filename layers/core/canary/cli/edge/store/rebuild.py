"""`canary rebuild`."""

from typing import Annotated

import typer

from canary.app import recovery
from canary.cli.common import JsonFlag, home_of
from canary.cli.output import print_json, say, warn
from canary.common.errors import Unreadable
from canary.common.figures import counted
from canary.edge.jobs.publish import publish
from canary.hedging.jobs.backtest.summary import upgrade_reports
from canary.prices.store.closes import read_book


def command(
    context: typer.Context,
    from_originals: Annotated[
        bool,
        typer.Option(
            "--from-originals",
            help="Read every kept statement again first, and recover a lost or damaged index.",
        ),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Build the review again, after an interrupted job or an upgrade."""
    home = home_of(context, checked=not from_originals)
    recovered = recovery.from_originals(home.store, now=home.clock()) if from_originals else None
    if recovered:
        _report(recovered, as_json)
    try:
        built = publish(home.store, now=home.clock(), force=True)
    except Unreadable as error:
        if from_originals:
            raise
        raise Unreadable(f"{error.message} Try `canary rebuild --from-originals`.") from error
    upgrade_reports(home.store)
    warn(*read_book(home.store).set_aside.values())
    if as_json:
        print_json({"rebuilt": built} | ({"recovered": recovered} if recovered else {}))
    else:
        say(f"Rebuilt {counted(len(built), 'review')}." if built else "No statement is held yet.")


def _report(recovered: recovery.Recovered, as_json: bool) -> None:
    warn(*recovered.unread)
    statements = counted(recovered.statements, "statement file")
    if recovered.damaged:
        warn(f"The index's damaged items were left out: {', '.join(recovered.damaged)}.")
    if recovered.not_recovered:
        warn(
            f"Only the old index leads to the {', '.join(recovered.not_recovered)}. Their files "
            "stay, and clean-up spares them: a backup of that index brings them back."
        )
    if as_json:
        return
    if recovered.damaged:
        say("Made a new index, from the sound items of the old one and from the originals.")
    elif recovered.new_index:
        say(f"Made a new index, with {statements} and {recovered.price_series:,} price series.")
        say("If you use the nightly download, run `canary setup` again: its settings were there.")
    elif recovered.statements:
        say(f"Took in {statements} that the index did not list.")
