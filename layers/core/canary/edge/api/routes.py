"""The routes of the review. Each is described by its reader's docstring."""

from typing import TYPE_CHECKING

from canary.common.api.routing import App
from canary.common.api.services import Services
from canary.edge.model.changes import ChangeList
from canary.edge.model.queries import ChangesQuery
from canary.edge.queries.reader import EdgeReader

if TYPE_CHECKING:
    from canary.common.api.mcp import Server


def register(app: App, services: Services) -> None:
    reader = EdgeReader(services.store, clock=services.clock)

    def changes(query: ChangesQuery) -> ChangeList:
        """A page of the window's changes and movements, with totals over all that match."""
        return reader.changes(query, query.offset, query.limit)

    def server() -> "Server":
        from canary.edge.api.tools import edge_server

        return edge_server(reader, services.clock)

    app.operation("GET", "/api/edge", "The review")(reader.review)
    app.operation("GET", "/api/edge/changes", "Its changes")(changes)
    app.operation("GET", "/api/edge/symbols", "Its symbols")(reader.symbols)
    app.operation("GET", "/api/edge/options", "Its options")(reader.options)
    app.operation("GET", "/api/edge/habits", "Its habits")(reader.habits)
    app.operation("GET", "/api/edge/snapshots", "Earlier reviews")(reader.snapshots)
    app.operation("GET", "/api/edge/equity", "Daily equity")(reader.equity)
    app.operation("GET", "/api/edge/prices", "A price chart")(reader.prices)
    app.operation("GET", "/api/reporting", "Set-up health")(reader.reporting)
    app.mcp("/mcp/edge", "The review, over MCP", server)
