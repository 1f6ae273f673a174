"""`canary mcp`: the tools of /mcp/edge and /mcp/hedging, on stdio."""

import typer

from canary.cli.common import home_of
from canary.cli.hedging import mcp as mcp_hedging
from canary.cli.root import new_app

app = new_app("Serve MCP tools on stdio, for a host that starts its servers itself.")


@app.command()
def edge(context: typer.Context) -> None:
    """Serve the review's four read-only tools."""
    from canary.app.wiring.edge import edge_reader
    from canary.common.api.mcp_transports import serve_stdio
    from canary.edge.api.tools import edge_server

    home = home_of(context)
    serve_stdio(edge_server(edge_reader(home), home.clock))


app.command("hedging")(mcp_hedging.command)
