"""`canary protection`."""

from pathlib import Path
from typing import Annotated

import typer

from canary.cli.common import Encoding, JsonFlag, home_of
from canary.cli.output import print_json, say, warn
from canary.cli.root import new_app
from canary.common.figures import counted
from canary.edge.jobs.imports.protection import import_protection
from canary.edge.jobs.publish import publish

app = new_app("Link fills to the proposals of your own order tooling. Money is never affected.")


@app.command("import")
def import_records(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the records held for the file's accounts.")
    ] = False,
    encoding: Encoding = None,
    as_json: JsonFlag = False,
) -> None:
    """Keep execution records and proposals from JSON Lines, and rebuild the review.

    docs/method.md gives the format.
    """
    home = home_of(context)
    with file.open("rb") as stream:
        kept = import_protection(
            home.store, str(file), stream, now=home.clock(), replace=replace, encoding=encoding
        )
    publish(home.store, now=home.clock())
    warn(*kept.warnings)
    if as_json:
        print_json(kept._asdict())
    else:
        executions = counted(kept.executions, "execution record")
        say(f"Kept {executions} and {counted(kept.proposals, 'proposal')}.")
