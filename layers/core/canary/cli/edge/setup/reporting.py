"""`canary reporting`."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from canary.cli.common import Encoding, JsonFlag, home_of
from canary.cli.edge.flags import AccountFlag, asked
from canary.cli.edge.store.accounts import show_accounts
from canary.cli.file_flags import DateFormat
from canary.cli.output import print_json, warn
from canary.cli.page import Page
from canary.cli.root import new_app
from canary.common.health import RefreshHealth
from canary.edge.model.labels import REASONS, state_text
from canary.edge.model.queries import AccountQuery
from canary.edge.model.reporting import EvidenceSummary, Reporting, Requirement
from canary.edge.model.terms import counted
from canary.edge.queries import setup as edge_setup
from canary.edge.queries.reader import EdgeReader
from canary.edge.statements.flex import guide
from canary.edge.statements.flex.manifest import BY_KEY

app = new_app("Check the set-up, or one statement.")


@app.command()
def status(context: typer.Context, account: AccountFlag = None, as_json: JsonFlag = False) -> None:
    """Show the state, the last refresh, what the evidence lacks, and the next step."""
    home = home_of(context)
    report = EdgeReader(home.store, clock=home.clock).reporting(
        asked(AccountQuery, account=account)
    )
    if as_json:
        return print_json(report)
    page = Page()
    page.title(f"State: {state_text(report.state, report.reason)}")
    if report.notice:
        page.paragraph(report.notice)
    page.blank()
    show_accounts(page, report.local, report.account_key)
    _show_refresh(page, report.broker)
    if report.evidence:
        _show_evidence(page, report.evidence)
    _show_missing(page, "Missing", report.missing)
    _show_missing(page, "Optional", report.optional_missing)
    page.section("Refused")
    for refusal in report.local.refused_files:
        page.line(f"{_when(refusal.at)}: {refusal.message}")
    page.section("Next")
    for step in _steps(report) or ["Nothing to do."]:
        page.line(step)
    return None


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
    for warning in result.warnings:
        warn(warning)
    if as_json:
        return print_json(result)
    page = Page()
    for each in result.statements:
        verdict = "lacks what some results need" if each.missing else "has all that Canary needs"
        if each.source == "activity_csv" and not each.missing:
            verdict = "an Activity CSV that adds up, and is enough for a review"
        if each.discrepancies:
            verdict = "disagrees with its own totals"
        page.title(f"{each.account}, {each.first} to {each.last}: {verdict}")
        page.section("Totals")
        for discrepancy in each.discrepancies:
            page.line(discrepancy)
        _show_missing(page, "Missing", each.missing)
        _show_missing(page, "Optional", each.optional_missing)
        _show_unproved(page, each.unproved_sections)
    if result.action:
        page.section("Next")
        page.line(result.action)
    return None


def _steps(report: Reporting) -> list[str]:
    """All of them. What to tick is listed above, so it is not named again."""
    steps = edge_setup.steps_by_cause(report.reason, report.broker, report.evidence)
    for cause in steps.keys() & {"flex_query_incomplete", "trade_history_unproved"}:
        if report.missing:
            steps[cause] = f"{guide.TICK} {edge_setup.after_ticking(report.broker)}"
    return list(steps.values())


def _show_refresh(page: Page, health: RefreshHealth) -> None:
    page.section("Refresh")
    if not health.configured:
        page.line("Not set up. `canary setup` connects the nightly download.")
    if health.attempted_at:
        page.line(
            f"Last tried {_when(health.attempted_at)}; last succeeded {_when(health.succeeded_at)}."
        )
    elif health.configured:
        page.line("Set up, and not yet run.")
    if health.configured and not health.covers_account:
        page.line("The download does not cover this account, which is fed by files.")
    if health.token_expires:
        page.line(f"The Flex token's stated expiry is {health.token_expires}.")
    if health.overrides:
        page.line(f"Taken from the environment: {', '.join(health.overrides)}.")
    if health.price_sources:
        page.line(f"Price sources: {', '.join(health.price_sources)}.")


def _show_evidence(page: Page, evidence: EvidenceSummary) -> None:
    page.section("Evidence")
    page.line(
        f"{counted(evidence.statement_count, 'statement')}, {evidence.first} to {evidence.last}"
    )
    _show_unproved(page, evidence.unproved_sections)
    page.section("Closes")
    for each in evidence.missing_closes:
        listing = f"{each.symbol or '?'} ({each.exchange or each.currency or '?'})"
        marked = ", marked as having no source" * each.marked_no_source
        page.line(f"{listing}, {each.first} to {each.last}: {REASONS[each.reason]}{marked}")
    if more := evidence.missing_closes_count - len(evidence.missing_closes):
        page.line(f"and {more:,} more")


def _show_missing(page: Page, label: str, missing: Sequence[Requirement]) -> None:
    page.section(label)
    for each in missing:
        page.line(guide.explained(each))


def _show_unproved(page: Page, sections: Sequence[str]) -> None:
    if sections:
        page.section("Empty")
        labels = "; ".join(BY_KEY[key].label for key in sections)
        page.line(f"{labels}. Their fields cannot be checked until they have rows.")


def _when(instant: datetime | None) -> str:
    return f"{instant:%Y-%m-%d %H:%M} UTC" if instant else "never"
