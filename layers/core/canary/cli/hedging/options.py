"""What the hedging commands share: where runs live, and their common flags."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from canary.cli.common import home_of
from canary.common.checking import quoted
from canary.common.environment import environment
from canary.common.errors import BadInput
from canary.hedging.model.market.records import ticker
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.result_file import run_id
from canary.hedging.model.runs.run import Pair, Status
from canary.hedging.store.market.views import open_market
from canary.hedging.store.runs import Runs, StoredRuns
from canary.hedging.store.runs_folder import DEFAULT_ROOT, FolderRuns


def option(metavar: str, text: str = "", *names: str, **more: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, **more)


def flags_among(context: typer.Context, names: Iterable[str]) -> dict[str, Any]:
    """Those of the command's flags that were given, by name."""
    values = {name: context.params.get(name) for name in names}
    return {name: value for name, value in values.items() if value not in (None, (), [])}


def folder_at(output_root: Path | None) -> FolderRuns:
    return FolderRuns((output_root or DEFAULT_ROOT).expanduser())


def runs_at(context: typer.Context, output_root: Path | None, in_store: bool) -> Runs:
    if not in_store:
        return folder_at(output_root)
    if day_server():
        raise BadInput("An agent under test has no store. It records in HEDGING_OUTPUT_ROOT.")
    source = context.get_parameter_source("output_root")
    if source and source.name == "COMMANDLINE":
        raise typer.BadParameter("a run lives in the store or in --output-root, not in both.")
    return StoredRuns(home_of(context).store)


def day_server() -> str | None:
    """The address that an agent under test was handed. Its commands read no other market."""
    return environment.mcp_url if environment.as_of else None


def market_of(context: typer.Context) -> MarketView:
    """Up to CANARY_AS_OF."""
    if (url := day_server()) and environment.as_of:
        from canary.hedging.api.client import remote_view

        return remote_view(url, environment.as_of)
    return open_market(home_of(context).store, as_of=environment.as_of)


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


OutputRoot = Annotated[
    Path | None,
    option("DIR", "The folder of result files (results/hedging).", envvar="HEDGING_OUTPUT_ROOT"),
]
InStore = Annotated[bool, typer.Option("--store", help="Keep the run in the store, not a folder.")]
Model = Annotated[str | None, option("NAME", "The name of the run.", parser=parse_model)]
NewStatus = Annotated[Status | None, typer.Option(help="Unchanged if not given.")]
