"""`run`: the date loop for a researcher's own agent."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from typing import Annotated, Literal

import typer

from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.hedging.options import Model, OutputRoot, folder_at, market_of, option
from canary.cli.hedging.score import show_run
from canary.cli.output import note


def run(
    context: typer.Context,
    start: Annotated[date, day_option(help="The first day.")],
    end: Annotated[date, day_option(help="The last day.")],
    agent_cmd: Annotated[str, typer.Option(metavar="CMD", help="Decides and records one day.")],
    model: Model = None,
    output_root: OutputRoot = None,
    retries: Annotated[int, option("N", "Further attempts at a failed day.", min=0, max=100)] = 2,
    timeout: Annotated[int, option("SECONDS", "For one attempt.", min=1, max=86_400)] = 1800,
    transport: Annotated[
        Literal["stdio", "http"], typer.Option(help="The kind of server in the MCP configuration.")
    ] = "stdio",
    weekends: Annotated[bool, typer.Option("--weekends", help="Visit weekends too.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Run your own agent day by day, and score it.

    CMD is split into words and run without a shell. {date}, {first_day}, {mcp_config}, {mcp_url},
    {model}, {output_root}, {pair} and {prompt} in it are filled in; if it has none, the first three
    are appended. Run it again to resume. --model is needed if the folder has other runs.
    """
    from canary.app.agent import outside_agent
    from canary.hedging.deciders.agent.outside import BenchmarkAgent
    from canary.hedging.jobs.agent.run import days_of, run_agent

    runs, days = folder_at(output_root), days_of(start, end, weekends=weekends)
    agent = BenchmarkAgent(retries=retries, timeout=timeout, transport=transport)
    outside = partial(outside_agent, home_of(context), agent, results=runs.root)
    with stopped_cleanly():
        finished = run_agent(runs, market_of(context), agent_cmd, days, model, outside, note)
    note(f"The run is in {runs.place(finished)}")
    show_run(context, finished, as_json=as_json)


@contextmanager
def stopped_cleanly() -> Iterator[None]:
    """An agent has a session of its own, so a signal to Canary would leave it running."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    caught = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    for number in caught:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
