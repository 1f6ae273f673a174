"""What the hedging commands share: where runs live, and their common flags."""

import json
import sys
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from canary.cli.common import home_of
from canary.common.environment import environment
from canary.common.errors import BadInput
from canary.hedging.model.market.records import ticker
from canary.hedging.model.runs.result_file import run_id
from canary.hedging.model.runs.run import Pair

if TYPE_CHECKING:
    from canary.hedging.store.runs import Runs

AS_OF_VARIABLE = "CANARY_AS_OF"
DEFAULT_OUTPUT_ROOT = Path("results/hedging")

OutputRoot = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        envvar="HEDGING_OUTPUT_ROOT",
        help=f"The folder of result files; {DEFAULT_OUTPUT_ROOT} if not given.",
    ),
]
InStore = Annotated[bool, typer.Option("--store", help="Keep the run in the store, not a folder.")]


def runs_at(context: typer.Context, output_root: Path | None, in_store: bool) -> "Runs":
    from canary.hedging.store.runs import StoredRuns
    from canary.hedging.store.runs_folder import FolderRuns

    if not in_store:
        return FolderRuns((output_root or DEFAULT_OUTPUT_ROOT).expanduser())
    source = context.get_parameter_source("output_root")
    if source and source.name == "COMMANDLINE":
        raise typer.BadParameter("a run lives in the store or in --output-root, not in both.")
    return StoredRuns(home_of(context).store)


def inherited_as_of() -> date | None:
    """The day to which `canary hedging run` limits its agent."""
    return environment.as_of


def parse_parameter(text: str) -> tuple[str, Any]:
    """A strategy's NAME=VALUE. The value is JSON if it can be, and otherwise text."""
    name, equals, value = text.partition("=")
    if not (equals and name.strip()):
        raise typer.BadParameter(
            f"a parameter is NAME=VALUE, such as entry=1.5, not {text[:60]!r}."
        )
    try:
        parsed = json.loads(value, parse_constant=str)
    except (ValueError, RecursionError):
        parsed = value.strip()
    return name.strip().replace("-", "_"), parsed


def parse_parameters(texts: Iterable[str]) -> dict[str, Any]:
    from canary.common.checking import quoted

    parameters: dict[str, Any] = {}
    for name, value in map(parse_parameter, texts):
        if parameters.setdefault(name, value) != value:
            raise BadInput(
                f"{name} is given twice, as {quoted(parameters[name])} and as {quoted(value)}. "
                "To try several values in a backtest, use --grid."
            )
    return parameters


def parse_strategy(text: str) -> str:
    """A built-in name may be typed in any case, but `module:object` is Python."""
    return text.strip() if ":" in text else text.strip().lower()


def parse_model(text: str) -> str:
    try:
        run_id(text)
    except BadInput as error:
        raise typer.BadParameter(error.message) from None
    return text


def parse_symbol(text: str) -> str:
    symbol = ticker(text)
    if symbol is None:
        raise typer.BadParameter(f"{text[:40]!r} is not a ticker.")
    return symbol


def pair_of(left: str, right: str) -> Pair:
    if left == right:
        raise typer.BadParameter(f"--left and --right are both {left}. They must differ.")
    return Pair(left, right)


def this_program() -> list[str]:
    """Starts this installation of Canary, whatever the caller's folder and Python variables."""
    return [sys.executable, "-E", "-P", "-m", "canary"]
