"""`canary setup`: connect the nightly download."""

import sys
import time
from dataclasses import replace
from datetime import date
from typing import Annotated

import typer

from canary.app.refresh import health, job, steps
from canary.app.refresh.run import Options, Run, StepResult
from canary.app.refresh.services import Services
from canary.app.refresh.settings import FlexSettings, is_saved, save_settings
from canary.app.wiring.home import Home
from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.edge.setup.answers import Answers, from_flags, from_questions
from canary.cli.edge.setup.guide import query_guide, token_guide
from canary.cli.output import fail, note, print_json, say, warn, wrapped
from canary.cli.refresh import TERMINAL_WAIT_MINUTES, Watcher, run_refresh, stop_if_failed
from canary.common.store.health import read_health
from canary.edge.jobs.publish import publish
from canary.edge.model.queries import AccountQuery
from canary.edge.model.reporting import Requirement
from canary.edge.queries.reader import EdgeReader
from canary.edge.statements.flex.faults import NOT_VALIDATED
from canary.edge.statements.flex.guide import TICK, explained
from canary.prices.store.settings import write_source_names


def command(
    context: typer.Context,
    query_id: Annotated[
        str | None, typer.Option(metavar="ID[,ID]", help="The Activity Flex query, or several.")
    ] = None,
    token_stdin: Annotated[
        bool, typer.Option("--token-stdin", help="Read the token from standard input.")
    ] = False,
    token_expires: Annotated[
        date | None, day_option(help="When the token ends, for a warning in good time.")
    ] = None,
    price_source: Annotated[
        str | None, typer.Option(metavar="NAME[,NAME]", help="Vendors of closes in order, or none.")
    ] = None,
    no_check: Annotated[
        bool, typer.Option("--no-check", help="Save the settings without a download.")
    ] = False,
    guide: Annotated[
        bool, typer.Option("--guide", help="Only print what to tick in the Client Portal.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Connect the nightly download, check it with the first year, and store the secrets.

    Without flags it asks. In a script, give the token in CANARY_FLEX_TOKEN or on standard input;
    it has no flag, which keeps it out of the shell's history. What you leave out stays as it is.
    """
    if guide:
        say(f"{query_guide(fields=True)}\n\n{token_guide()}")
        return
    home = home_of(context)
    adjusting = token_expires is not None or price_source is not None
    if at_a_terminal() and not (adjusting or token_stdin or query_id is not None):
        answers = from_questions(home)
    else:
        answers = from_flags(
            home,
            token=_token_from_stdin() if token_stdin else None,
            queries=query_id,
            expires=token_expires,
            sources=price_source,
            may_ask=at_a_terminal(),
        )
    flex = answers.flex
    only_prices = price_source is not None and not (flex.token or flex.queries or token_expires)
    if not (flex.complete or only_prices):
        _say_what_is_missing(flex)
    check = flex.complete and not no_check and not (adjusting and is_saved(home.store, flex))
    _apply(home, answers, check=check, as_json=as_json)


def at_a_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _apply(home: Home, answers: Answers, *, check: bool, as_json: bool) -> None:
    runs = [_try_out(home, answers.flex, as_json)] if check else []
    refused = any(_is_refusal(result) for run in runs for result in run.failures)
    if not refused:
        _save(home, answers)
        _record(home, answers, runs[0] if runs else None)
        if runs and not runs[0].failures:
            options = Options(wait_minutes=TERMINAL_WAIT_MINUTES)
            runs.append(run_refresh(home, options, Watcher(as_json=as_json, hide="statement")))
    missing = _lacking(home) if runs[1:] else []
    if as_json:
        report = {
            "saved": not refused,
            "queries": len(answers.flex.queries),
            "token_expires": answers.flex.token_expires,
            "price_sources": answers.sources,
            "missing": missing,
            "steps": [result for run in runs for result in run.results],
        }
        print_json(report)
    elif not refused:
        say(_summary(home, answers, missing))
    if refused:
        stop_if_failed(runs[0], "IBKR refused these settings, so they were not saved.")
    elif len(runs) == 1:
        stop_if_failed(runs[0], "The settings are saved, but the download could not check them.")
    elif runs:
        stop_if_failed(runs[1])


def _is_refusal(failure: StepResult) -> bool:
    """A token that IBKR cannot validate yet may be right, and it has ended the one before it."""
    code = failure.problem and failure.problem.code
    return failure.permanent and code != NOT_VALIDATED.code


def _try_out(home: Home, flex: FlexSettings, as_json: bool) -> Run:
    """Downloads with settings that are not saved yet, and leaves the health alone."""
    services = Services(home, time.sleep, new_flex=flex)
    options = Options(year=True, wait_minutes=TERMINAL_WAIT_MINUTES)
    run = job.new_run(services, options, steps.statement_steps(services))
    run = job.drive(services, run, Watcher(as_json=as_json))
    if run.failures:  # no refresh follows, and another query's statement may have been kept
        publish(home.store, now=home.clock())
    return run


def _save(home: Home, answers: Answers) -> None:
    for name, key in answers.keys.items():
        home.secrets.put(name, key)
    write_source_names(home.store, answers.sources)
    if answers.flex.complete:
        save_settings(home.store, home.secrets, answers.flex)


def _record(home: Home, answers: Answers, trial: Run | None) -> None:
    """The health describes the settings that the next refresh will use."""
    saved = replace(answers.flex, overrides=())
    flex = saved if home.stack else Services(home).flex()
    services = Services(home, new_flex=flex, new_sources=answers.sources)
    health.record_settings(services)
    if trial and trial.failures:
        health.note(home.store, attempted_at=trial.started_at)
        health.record(services, trial)
    for variable, differs in {
        "CANARY_FLEX_TOKEN": flex.token != saved.token,
        "CANARY_FLEX_QUERY_ID": flex.queries != saved.queries,
        "CANARY_FLEX_TOKEN_EXPIRES": flex.token_expires != saved.token_expires,
    }.items():
        if differs and variable in flex.overrides:
            warn(f"{variable} wins over what was saved. Change or unset it.")


def _lacking(home: Home) -> list[Requirement]:
    """In the accounts that the queries deliver. One that was imported says nothing about them."""
    reader, keys = EdgeReader(home.store), read_health(home.store).accounts or [None]
    reports = [reader.reporting(AccountQuery(account=key)) for key in keys]
    return list({each.key: each for report in reports for each in report.missing}.values())


def _summary(home: Home, answers: Answers, missing: list[Requirement]) -> str:
    flex = answers.flex
    rows = {"Sources": ", ".join(answers.sources) or "none, so most exits cannot be scored"}
    if flex.complete:
        expiry = flex.token_expires or "on a day not stated, so nothing will warn you"
        rows = {"Queries": ", ".join(flex.queries), "Token": f"expires {expiry}", **rows}
    where = f"in the stack {home.stack}" if home.stack else "on this machine"
    lines = ["", f"Saved {where}:", *(f"  {name:<9}{value}" for name, value in rows.items())]
    if home.stack:
        lines.append("The stack refreshes every morning.")
    else:
        lines.append("Run `canary refresh` every day after 05:00 New York time.")
    if missing:
        command = f"canary --stack {home.stack}" if home.stack else "canary"
        lines += [
            "",
            "The query lacks these:",
            *(wrapped(explained(each), "  - ") for each in missing),
            wrapped(f"{TICK} Then run `{command} refresh --year`."),
        ]
    return "\n".join(lines)


def _token_from_stdin() -> str:
    if not (token := sys.stdin.readline(1000).strip()):
        fail("Standard input holds no token.")
    return token


def _say_what_is_missing(flex: FlexSettings) -> None:
    ways = []
    if not flex.queries:
        note(query_guide() + "\n")
        ways.append("the query's id with --query-id")
    if not flex.token:
        note(token_guide() + "\n")
        ways.append("the token in CANARY_FLEX_TOKEN or with --token-stdin")
    advice = f"Give {', and '.join(ways)}. At a terminal, `canary setup` alone asks."
    fail(wrapped(advice, " " * 7).lstrip())
