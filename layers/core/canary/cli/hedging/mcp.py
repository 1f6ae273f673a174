"""`canary mcp hedging`: the ten tools on stdio, over the store, over files, or over an API."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from canary.cli.common import day_option, home_of
from canary.cli.hedging.options import day_server, option
from canary.cli.output import warn
from canary.common.environment import environment
from canary.common.errors import BadInput
from canary.hedging.model.market.view import MarketView
from canary.hedging.store.market.views import MarketReader


def command(
    context: typer.Context,
    as_of: Annotated[date | None, day_option(help="The data ends on this date.")] = None,
    db_path: Annotated[
        Path | None, option("FILE", "Serve this DuckDB file.", envvar="HEDGING_DB_PATH")
    ] = None,
    data_dir: Annotated[
        Path | None, option("DIR", "Or else serve this folder.", envvar="HEDGING_DATA_DIR")
    ] = None,
    url: Annotated[
        str | None, option("URL", "Ask this Canary API, with CANARY_HEDGING_TOKEN.", "--url")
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
        return
    if named := [path.expanduser() for path in (db_path, data_dir) if path]:
        view: Callable[[date | None], MarketView] = _of_files(named).until
    else:
        view = MarketReader(home_of(context).store).view
        if not view(as_of).loaded():
            by = f" by {as_of}" if as_of else ""
            warn(f"The pool has no prices{by}. Run `canary hedging load PATH`.")
    serve_stdio(hedging_server(lambda tool, arguments: tool.call(view(as_of), arguments)))


def _of_files(named: list[Path]) -> MarketView:
    from canary.hedging.data.files import read_paths, view_of

    if (source := next(filter(Path.exists, named), None)) is None:
        raise BadInput(f"There is nothing at {' or '.join(map(str, named))}.")
    batch = read_paths([source])
    warn(*batch.warnings)
    return view_of(batch)
