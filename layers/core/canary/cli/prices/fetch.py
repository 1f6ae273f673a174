"""`canary prices fetch`."""

from typing import TYPE_CHECKING, Annotated

import typer

from canary.cli.common import JsonFlag, home_of
from canary.cli.output import note, print_errors, print_json, print_paragraph, warn
from canary.cli.prices.common import rebuild
from canary.common.calendars.nyse import new_york_day
from canary.common.errors import BadInput
from canary.common.figures import some_of

if TYPE_CHECKING:
    from canary.prices.jobs.fetch import FetchReport


def fetch(
    context: typer.Context,
    source: Annotated[
        list[str] | None,
        typer.Option(
            metavar="S",
            help="Such as alpaca, eodhd, cboe, ibkr or yahoo. Several, with commas, are tried "
            "in order. Default: CANARY_PRICE_SOURCE, or what `canary setup` stored.",
        ),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Also ask for complete series and unknown symbols.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Fetch the closes that your trades need, and rebuild the review."""
    # The HTTP client is slow to load, and the other price commands have no use for it.
    from canary.app.wiring.prices import parse_source_names, price_sources
    from canary.edge.jobs.publish import needed_closes
    from canary.prices.jobs.fetch import fetch_closes

    home = home_of(context)
    sources = price_sources(home, parse_source_names(",".join(source)) if source else None)
    if not sources:
        raise BadInput(
            "No price source is set. Give --source (yahoo needs no key), or run `canary setup`."
        )
    needs = needed_closes(home.store)
    today = new_york_day(home.clock())
    report = fetch_closes(home.store, needs, sources, today=today, force=force, progress=note)
    rebuild(home)
    if as_json:
        print_json(report)
    elif needs:
        _describe(report)
    else:
        print_paragraph("No trade needs closes. Import a statement with `canary import` first.")
    for problem in report.problems:
        # A failure that a later source made good is only mentioned.
        is_error = report.failed and problem in report.failures
        (print_errors if is_error else warn)(f"{problem.message} {problem.next_step}")
    if report.failed:
        raise typer.Exit(1)


def _describe(report: "FetchReport") -> None:
    print_paragraph(f"Fetched {len(report.fetched):,} series; {report.complete:,} needed nothing.")
    if report.left:
        print_paragraph(f"Left for the next run: {some_of(report.left)}.")
    if report.failed:
        print_paragraph(f"Not fetched: {some_of(report.failed)}.")
    if report.unavailable:
        print_paragraph(
            f"No listed source has {some_of(report.unavailable)}. Try another source or a file, or "
            "see `canary prices map --help`."
        )
