"""The routes of the review."""

from typing import TYPE_CHECKING

from canary.common.api.routing import App
from canary.common.api.services import Services
from canary.edge.model.account import SymbolList
from canary.edge.model.changes import ChangeList
from canary.edge.model.charts import EquityCurve, PriceChart
from canary.edge.model.habit_rows import HabitList
from canary.edge.model.history import SnapshotList
from canary.edge.model.options import OptionList
from canary.edge.model.queries import (
    AccountQuery,
    ChangesQuery,
    EdgeQuery,
    HabitsQuery,
    OptionsQuery,
    PeriodQuery,
    PricesQuery,
    SymbolsQuery,
)
from canary.edge.model.reporting import Reporting
from canary.edge.model.review import Review
from canary.edge.queries.reader import EdgeReader

if TYPE_CHECKING:
    from canary.common.api.mcp import Server


def register(app: App, services: Services) -> None:
    reader = EdgeReader(services.store, clock=services.clock)

    @app.operation("GET", "/api/edge", "The review", query=EdgeQuery, reply=Review)
    def review() -> Review:
        """Answers 200 in every state, with whatever the evidence proves."""
        return reader.review(app.query(EdgeQuery))

    @app.operation("GET", "/api/edge/changes", "Its changes", query=ChangesQuery, reply=ChangeList)
    def changes() -> ChangeList:
        """A page of the window's changes and movements, with totals over all that match."""
        query = app.query(ChangesQuery)
        return reader.changes(query, query.offset, query.limit)

    @app.operation("GET", "/api/edge/symbols", "Its symbols", query=SymbolsQuery, reply=SymbolList)
    def symbols() -> SymbolList:
        """Each symbol's result and its effect against not trading, with its contracts."""
        return reader.symbols(app.query(SymbolsQuery))

    @app.operation("GET", "/api/edge/options", "Its options", query=OptionsQuery, reply=OptionList)
    def options() -> OptionList:
        """A page of all option rows of one kind, with their details, the largest first."""
        return reader.options(app.query(OptionsQuery))

    @app.operation("GET", "/api/edge/habits", "Its habits", query=HabitsQuery, reply=HabitList)
    def habits() -> HabitList:
        """A page of round trips, of a habit's orders, of the wheels' days, or of payments."""
        return reader.habits(app.query(HabitsQuery))

    @app.operation(
        "GET", "/api/edge/snapshots", "Earlier reviews", query=AccountQuery, reply=SnapshotList
    )
    def snapshots() -> SnapshotList:
        """Pass an id as `snapshot` to read that review as it stood."""
        return reader.snapshots(app.query(AccountQuery))

    @app.operation("GET", "/api/edge/equity", "Daily equity", query=PeriodQuery, reply=EquityCurve)
    def equity() -> EquityCurve:
        """Equity and flows over the days of the account result, beside the same flows in SPY."""
        return reader.equity(app.query(PeriodQuery))

    @app.operation("GET", "/api/edge/prices", "A price chart", query=PricesQuery, reply=PriceChart)
    def prices() -> PriceChart:
        """A contract's closes, with its decisions and their horizons marked."""
        return reader.prices(app.query(PricesQuery))

    @app.operation("GET", "/api/reporting", "Set-up health", query=AccountQuery, reply=Reporting)
    def reporting() -> Reporting:
        """The last refresh, what the evidence lacks, and the next step."""
        return reader.reporting(app.query(AccountQuery))

    def server() -> "Server":
        from canary.edge.api.tools import edge_server

        return edge_server(reader, services.clock)

    app.mcp("/mcp/edge", "The review, over MCP", server)
