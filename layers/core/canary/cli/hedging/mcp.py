"""`canary mcp hedging`: the ten tools on stdio, over the store, over files, or over an API."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from canary.cli.common import day_option, home_of
from canary.cli.hedging.options import day_server
from canary.cli.output import warn
from canary.common.environment import environment
from canary.common.errors import BadInput

if TYPE_CHECKING:
    from canary.hedging.tools import Tool

Call = Callable[["Tool", Any], Any]


def command(
    context: typer.Context,
    as_of: Annotated[date | None, day_option(help="The data ends on this date.")] = None,
    db_path: Annotated[
        Path | None,
        typer.Option(metavar="FILE", envvar="HEDGING_DB_PATH", help="Serve this DuckDB file."),
    ] = None,
    data_dir: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            envvar="HEDGING_DATA_DIR",
            help="Serve this folder's files, if there is no DuckDB file.",
        ),
    ] = None,
    url: Annotated[
        str | None,
        typer.Option(
            "--url", metavar="URL", help="Ask this Canary API, with CANARY_HEDGING_TOKEN."
        ),
    ] = None,
) -> None:
    """The ten hedging tools.

    They read the store, unless files are named: those are served as they are, and nothing is kept.
    """
    from canary.common.api.mcp_transports import serve_stdio
    from canary.hedging.api.client import RemoteServer
    from canary.hedging.api.tools import hedging_server

    if limit := environment.as_of:
        as_of = min(as_of or limit, limit)
    if url := url or day_server():
        serve_stdio(RemoteServer(url, as_of))
    elif db_path or data_dir:
        serve_stdio(hedging_server(_from_files(db_path, data_dir, as_of)))
    else:
        serve_stdio(hedging_server(_from_store(context, as_of)))


def _from_store(context: typer.Context, as_of: date | None) -> Call:
    from canary.hedging.store.market.views import MarketReader

    market = MarketReader(home_of(context).store)
    view = market.view(as_of)
    if not view.loaded():
        by = f" by {as_of}" if as_of else ""
        warn(f"The pool has no prices{by}. Run `canary hedging load PATH`.")
    return lambda tool, arguments: tool.call(market.view(as_of), arguments)


def _from_files(db_path: Path | None, data_dir: Path | None, as_of: date | None) -> Call:
    from canary.hedging.data.files import read_paths, view_of

    named = [path.expanduser() for path in (db_path, data_dir) if path]
    source = next((path for path in named if path.exists()), None)
    if source is None:
        raise BadInput(f"There is nothing at {' or '.join(map(str, named))}.")
    batch = read_paths([source])
    for warning in batch.warnings:
        warn(warning)
    view = view_of(batch).until(as_of)
    return lambda tool, arguments: tool.call(view, arguments)
