"""`canary mcp edge`."""

import typer

from canary.cli.common import home_of


def command(context: typer.Context) -> None:
    """Serve the review's four read-only tools."""
    from canary.app.wiring.edge import edge_reader
    from canary.common.api.mcp_transports import serve_stdio
    from canary.edge.api.tools import edge_server

    home = home_of(context)
    serve_stdio(edge_server(edge_reader(home), home.clock))
