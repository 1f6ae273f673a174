"""`run`: the date loop for a researcher's own agent."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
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
    from canary.hedging.jobs.agent.run import DEFAULT_MODEL, days_of, run_agent
    from canary.hedging.jobs.provenance import command_hash
    from canary.hedging.jobs.runs import only_model
    from canary.hedging.model.runs.result_file import run_id
    from canary.hedging.store.market.versions import nothing_loaded
    from canary.hedging.store.runs_folder import KEPT_FOLDER

    source, days = command_hash(agent_cmd), days_of(start, end, weekends=weekends)
    home, view, runs = home_of(context), market_of(context), folder_at(output_root)
    if not view.loaded():
        raise nothing_loaded()
    # An agent may have recorded a first run under a name of its own.
    unnamed = runs.root / KEPT_FOLDER / run_id(model or DEFAULT_MODEL)
    model = model or only_model(runs)
    named = unnamed.with_name(run_id(model or DEFAULT_MODEL))
    kept = named if named.exists() else unnamed
    decider = BenchmarkAgent(retries=retries, timeout=timeout, transport=transport)
    working = outside_agent(
        home, decider, agent_cmd, model or DEFAULT_MODEL, kept, threading.Event(), runs.root
    )
    try:
        with stopped_cleanly(), working as agent:
            finished = run_agent(
                runs, view, agent, days, model=model, source_hash=source, tell=note
            )
    finally:
        if kept.exists():
            note(f"The files that the agent wrote are in {kept}")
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
