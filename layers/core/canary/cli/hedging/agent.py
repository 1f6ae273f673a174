"""`run`: the date loop for a researcher's own agent."""

import json
import os
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from canary.app.wiring.home import Home
from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.hedging.access import mcp_configuration, private_api
from canary.cli.hedging.mcp import TOKEN_VARIABLE
from canary.cli.hedging.options import AS_OF_VARIABLE, DEFAULT_OUTPUT_ROOT, OutputRoot, parse_model
from canary.cli.hedging.score import print_run
from canary.cli.output import note
from canary.common.files.atomic import write_atomically

if TYPE_CHECKING:
    from canary.hedging.jobs.agent.calls import CallLog
    from canary.hedging.jobs.agent.command import AgentCommand
    from canary.hedging.jobs.agent.loop import Agent


class Transport(StrEnum):
    STDIO = "stdio"
    HTTP = "http"


def run(
    context: typer.Context,
    start: Annotated[date, day_option(help="The first day.")],
    end: Annotated[date, day_option(help="The last day.")],
    agent_cmd: Annotated[str, typer.Option(metavar="CMD", help="Decides and records one day.")],
    model: Annotated[
        str | None,
        typer.Option(
            parser=parse_model,
            metavar="NAME",
            help="The name that the agent records under; needed if the folder has other runs.",
        ),
    ] = None,
    output_root: OutputRoot = None,
    retries: Annotated[
        int, typer.Option(min=0, max=100, metavar="N", help="Further attempts at a failed day.")
    ] = 2,
    timeout: Annotated[
        int, typer.Option(min=1, max=86_400, metavar="SECONDS", help="The limit for one attempt.")
    ] = 1800,
    transport: Annotated[
        Transport, typer.Option(help="The kind of server in the MCP configuration.")
    ] = Transport.STDIO,
    weekends: Annotated[bool, typer.Option("--weekends", help="Visit weekends too.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Run your own agent day by day, and score it.

    CMD is split into words and run without a shell. {date}, {first_day}, {mcp_config}, {mcp_url},
    {model} and {output_root} in it are filled in; if it has none, the first three are appended.
    TARGET_DATE, IS_FIRST_DAY and MCP_CONFIG are also set. Run it again to resume.
    """
    from canary.hedging.jobs.agent.calls import CallLog
    from canary.hedging.jobs.agent.command import AgentCommand
    from canary.hedging.jobs.agent.loop import AgentLoop
    from canary.hedging.scoring.audit import detail_of
    from canary.hedging.store.market.versions import nothing_loaded
    from canary.hedging.store.market.views import open_market
    from canary.hedging.store.runs_folder import FolderRuns

    command, home = AgentCommand.parse(agent_cmd, timeout), home_of(context)
    view = open_market(home.store)
    if not view.loaded():
        raise nothing_loaded()
    runs = FolderRuns((output_root or DEFAULT_OUTPUT_ROOT).expanduser())
    calls = CallLog()
    with _stopped_cleanly(), _agent(home, command, runs.root, transport, calls) as agent:
        loop = AgentLoop(
            runs=runs,
            view=view,
            agent=agent,
            model=model,
            retries=retries,
            sleep=time.sleep,
            tell=note,
            calls=calls,
        )
        finished = loop.run(start, end, weekends=weekends)
    note(f"The run is in {runs.place(finished)}")
    print_run(detail_of(finished, view), as_json=as_json)


@contextmanager
def _agent(
    home: Home, command: "AgentCommand", output_root: Path, transport: Transport, calls: "CallLog"
) -> Iterator["Agent"]:
    from canary.app.tokens import issue_dated_token
    from canary.hedging.jobs.agent.command import agent_environment

    lifetime = timedelta(seconds=command.timeout + 60)
    with private_api(home, calls.note) as (url, secrets), tempfile.TemporaryDirectory() as folder:

        def agent(day: date, first_day: bool, model: str) -> str | None:
            token = issue_dated_token(secrets, day, now=home.clock(), lifetime=lifetime)
            configuration = mcp_configuration(url, token, day, http=transport is Transport.HTTP)
            path = Path(folder, "mcp.json")
            write_atomically(path, json.dumps(configuration, indent=2).encode())
            values = {
                "date": day.isoformat(),
                "first_day": "true" if first_day else "false",
                "mcp_config": str(path),
                "mcp_url": url,
                "model": model,
                "output_root": str(output_root.absolute()),
            }
            limits = {TOKEN_VARIABLE: token, AS_OF_VARIABLE: day.isoformat()}
            return command.run(values, agent_environment(os.environ) | limits)

        yield agent


@contextmanager
def _stopped_cleanly() -> Iterator[None]:
    """The agent has a session of its own, so a signal to the loop would leave it running."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    caught = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    for number in caught:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
