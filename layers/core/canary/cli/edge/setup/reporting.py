"""`canary reporting`."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from canary.cli.common import Encoding, JsonFlag, home_of
from canary.cli.edge.flags import with_query
from canary.cli.edge.store.accounts import show_accounts
from canary.cli.file_flags import DateFormat
from canary.cli.output import print_json, print_paragraph, print_section, say, warn
from canary.cli.root import new_app
from canary.common.figures import counted
from canary.common.health import RefreshHealth
from canary.edge.model.labels import REASONS, state_text
from canary.edge.model.queries import AccountQuery
from canary.edge.model.reporting import EvidenceSummary, Reporting
from canary.edge.queries import setup as edge_setup
from canary.edge.queries.reader import EdgeReader
from canary.edge.statements.flex import guide
from canary.edge.statements.flex.manifest import BY_KEY

app = new_app("Check the set-up, or one statement.")


@app.command()
@with_query
def status(context: typer.Context, query: AccountQuery, as_json: JsonFlag = False) -> None:
    """Show the state, the last refresh, what the evidence lacks, and the next step."""
    home = home_of(context)
    report = EdgeReader(home.store, clock=home.clock).reporting(query)
    if as_json:
        print_json(report)
        return
    print_paragraph(f"State: {state_text(report.state, report.reason)}", "bold")
    print_paragraph(report.notice)
    say()
    show_accounts(report.local, report.account_key)
    _show_refresh(report.broker)
    if report.evidence:
        _show_evidence(report.evidence)
    print_section("Missing", *map(guide.explained, report.missing))
    print_section("Optional", *map(guide.explained, report.optional_missing))
    print_section("Refused", *(f"{_when(e.at)}: {e.message}" for e in report.local.refused_files))
    print_section("Next", *_steps(report) or ["Nothing to do."])


@app.command()
def check(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A statement: .csv, .xml or .zip.")],
    date_format: DateFormat = None,
    encoding: Encoding = None,
    as_json: JsonFlag = False,
) -> None:
    """Say what one statement lacks, and what ticking it would unlock. Stores nothing."""
    from canary.edge.jobs.imports.check import check_file

    with file.open("rb") as stream:
        result = check_file(str(file), stream, date_format, encoding)
    warn(*result.warnings)
    if as_json:
        print_json(result)
        return
    for each in result.statements:
        verdict = "lacks what some results need" if each.missing else "has all that Canary needs"
        if each.source == "activity_csv" and not each.missing:
            verdict = "an Activity CSV that adds up, and is enough for a review"
        if each.discrepancies:
            verdict = "disagrees with its own totals"
        print_paragraph(f"{each.account}, {each.first} to {each.last}: {verdict}", "bold")
        print_section("Totals", *each.discrepancies)
        print_section("Missing", *map(guide.explained, each.missing))
        print_section("Optional", *map(guide.explained, each.optional_missing))
        _show_unproved(each.unproved_sections)
    print_section("Next", result.action)


def _steps(report: Reporting) -> list[str]:
    """All of them. What to tick is listed above, so it is not named again."""
    steps = edge_setup.steps_by_cause(report.reason, report.broker, report.evidence)
    for cause in steps.keys() & {"flex_query_incomplete", "trade_history_unproved"}:
        if report.missing:
            steps[cause] = f"{guide.TICK} {edge_setup.after_ticking(report.broker)}"
    return list(steps.values())


def _show_refresh(health: RefreshHealth) -> None:
    tried = f"Last tried {_when(health.attempted_at)}; last succeeded {_when(health.succeeded_at)}."
    facts = {
        "Not set up. `canary setup` connects the nightly download.": not health.configured,
        tried: health.attempted_at,
        "Set up, and not yet run.": health.configured and not health.attempted_at,
        "The download does not cover this account, which is fed by files.": health.configured
        and not health.covers_account,
        f"The Flex token's stated expiry is {health.token_expires}.": health.token_expires,
        f"Taken from the environment: {', '.join(health.overrides)}.": health.overrides,
        f"Price sources: {', '.join(health.price_sources)}.": health.price_sources,
    }
    print_section("Refresh", *(fact for fact, holds in facts.items() if holds))


def _show_evidence(evidence: EvidenceSummary) -> None:
    statements = counted(evidence.statement_count, "statement")
    print_section("Evidence", f"{statements}, {evidence.first} to {evidence.last}")
    _show_unproved(evidence.unproved_sections)
    lines = [
        f"{e.symbol or '?'} ({e.exchange or e.currency or '?'}), {e.first} to {e.last}: "
        f"{REASONS[e.reason]}{', marked as having no source' * e.marked_no_source}"
        for e in evidence.missing_closes
    ]
    more = evidence.missing_closes_count - len(lines)
    print_section("Closes", *lines, f"and {more:,} more" * bool(more))


def _show_unproved(sections: Sequence[str]) -> None:
    if labels := "; ".join(BY_KEY[key].label for key in sections):
        print_section("Empty", f"{labels}. Their fields cannot be checked until they have rows.")


def _when(instant: datetime | None) -> str:
    return f"{instant:%Y-%m-%d %H:%M} UTC" if instant else "never"
