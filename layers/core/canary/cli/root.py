"""The table of commands. Each is imported only when it is run, so that `--help` starts at once."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from canary.app.as_of import check_as_of
from canary.cli.output import fail, guard_output
from canary.common.environment import environment
from canary.common.errors import CanaryError

# Each module, under `canary.cli`, has a function `command`, or else a group of them, `app`.
COMMANDS = {
    "import": ("edge.store.statements", "Keep statements and rebuild the review."),
    "prices": ("prices", "Import, fetch and map daily closes."),
    "edge": ("edge.review.command", "Show the review."),
    "habits": ("edge.habits", "Show what you keep doing, and what it made."),
    "digest": ("edge.digest", "Tell the last week in a few lines."),
    "changes": ("edge.changes", "List every change of position."),
    "protection": ("edge.store.protection", "Import records from your own order tooling."),
    "export": ("edge.export", "Write the review's rows as parquet and CSV."),
    "accounts": ("edge.store.accounts", "List the accounts, or put one away."),
    "verify": ("edge.store.verify", "Check the index, and the review against its originals."),
    "hedging": ("hedging", "Load market data, record runs and score them."),
    "backtest": ("hedging.backtest", "Run deciders over date windows."),
    "demo": ("demo", "Review and backtest generated sample data."),
    "setup": ("edge.setup.command", "Connect the nightly download."),
    "check": ("check", "Prove a deployed stack from end to end."),
    "refresh": ("refresh", "Run the nightly job now."),
    "reporting": ("edge.setup.reporting", "Check the set-up, or one statement."),
    "rebuild": ("edge.store.rebuild", "Build the review again."),
    "serve": ("serve", "Serve the API and the web page on this machine."),
    "mcp": ("mcp", "Serve MCP tools on stdio."),
    "token": ("token", "Issue or replace the API token."),
}


class _LazyGroup(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, (_, summary) in COMMANDS.items():
            self.add_command(TyperCommand(name, help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in COMMANDS:
            check_as_of(args)
            self.add_command(load_command(args[0]), args[0])
        return super().resolve_command(ctx, args)


def load_command(name: str) -> Any:
    module = import_module(f"canary.cli.{COMMANDS[name][0]}")
    if not (loaded := getattr(module, "app", None)):
        loaded = new_app()
        loaded.command(name)(module.command)
    return typer.main.get_command(loaded)


def new_app(summary: str | None = None) -> typer.Typer:
    """With Canary's settings. A summary makes it a group, even of one command."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    if summary:
        app.callback(help=summary, no_args_is_help=True)(lambda: None)
    return app


app = new_app()


@app.callback(cls=_LazyGroup, no_args_is_help=True)
def canary(
    context: typer.Context,
    stack: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            envvar="CANARY_STACK",
            help="Use this deployed stack instead of the folder CANARY_HOME.",
        ),
    ] = None,
    region: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The stack's AWS region, instead of AWS_REGION."),
    ] = None,
) -> None:
    """Review past Interactive Brokers decisions, and test pair-hedging agents.

    New here? Try `canary demo`.
    """
    context.obj = stack


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # Arrow's own allocator holds on to what it has freed: a fifth of a large import's memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    if arguments is None:
        _tune_garbage_collection()
        guard_output()
    try:
        _run(sys.argv[1:] if arguments is None else arguments)
    except Exception as error:
        if environment.debug:
            raise
        fail(_explain(error))
    sys.exit(0)


def _run(words: Sequence[str]) -> None:
    try:
        app(_put_first("--stack", _put_first("--region", words)), prog_name="canary")
    finally:
        if sys.stdout:
            sys.stdout.flush()  # so that a full disk is reported as any other failure


def _tune_garbage_collection() -> None:
    """Looking for cycles among modules, as they load and again at exit, frees nothing."""
    gc.set_threshold(200_000)
    if "import" in sys.argv:
        gc.disable()  # its rows are in use until just before it ends
    atexit.register(gc.freeze)


def _explain(error: Exception) -> str:
    if isinstance(error, CanaryError):
        return error.message
    if isinstance(error, MemoryError):
        return "This machine ran out of memory. Split the file by period, or use a larger machine."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"Unexpected {type(error).__name__}: {error} (CANARY_DEBUG=1 shows where)."


def _put_first(option: str, arguments: Sequence[str]) -> list[str]:
    """The option belongs to `canary` itself, but people also type it after the command."""
    words = list(arguments)
    for at, word in enumerate(words):
        if word == "--":
            break
        width = 1 if word.startswith(f"{option}=") else 2 if word == option else 0
        if width and at + width <= len(words):
            return words[at : at + width] + words[:at] + words[at + width :]
    return words
