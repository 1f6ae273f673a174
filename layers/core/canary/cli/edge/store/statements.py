"""`canary import`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from canary.app.wiring.home import Home
from canary.cli.common import Encoding, JsonFlag, home_of
from canary.cli.file_flags import DateFormat
from canary.cli.output import print_errors, print_json, print_paragraph, print_section, say, warn
from canary.common.figures import counted
from canary.edge.jobs.imports.statements import Imported, import_files
from canary.edge.model.queries import EdgeQuery, PeriodQuery
from canary.edge.queries.reader import EdgeReader


def command(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="FILE", help="Statements, or folders.")],
    date_format: DateFormat = None,
    encoding: Encoding = None,
    as_json: JsonFlag = False,
) -> None:
    """Keep Activity Statements (.csv) or Flex statements (.xml), and rebuild the review.

    They may be zipped or in a folder, may overlap, and may come in any order. A refused file
    stores nothing, and does not stop the others.
    """
    home = home_of(context)
    imported = import_files(
        home.store, paths, now=home.clock(), date_format=date_format, encoding=encoding
    )
    refusals = [refusal.message for refusal in imported.refusals]
    warn(*imported.warnings)
    print_errors(*refusals)
    if as_json:
        periods = [period._asdict() for period in imported.periods]
        remarks = {"warnings": imported.warnings, "refused": refusals}
        print_json({"new": imported.new, "statements": periods, **remarks})
    elif imported.periods:
        _report(home, imported)
    raise typer.Exit(1 if refusals else 0)


def _report(home: Home, imported: Imported) -> None:
    for key in dict.fromkeys(period.account for period in imported.periods):
        own = [period for period in imported.periods if period.account == key]
        first, last = min(each.first for each in own), max(each.last for each in own)
        trades = counted(sum(each.executions for each in own), "execution")
        files = counted(len(own), "file")
        print_paragraph(f"{own[0].masked}: {first} to {last}, {trades} in {files}.")
    if not imported.new:
        print_paragraph("All of it was held already, so nothing changed.")
    reader = EdgeReader(home.store)
    if len(imported.first_accounts) == 1 and sys.stdout.isatty():
        from canary.cli.edge.review.summary import show_summary

        say()
        show_summary(reader.review(EdgeQuery(account=imported.first_accounts[0])))
    elif (found := reader.locate(PeriodQuery())).reason == "account_required":
        print_section("Next", "`canary edge` shows all accounts together, and `--account` one.")
    else:
        print_section("Next", "`canary edge` shows the review.", found.next_step)
