"""The hedging tools over HTTP and MCP, and the stored runs."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic import BaseModel, Field

from canary.common.api.routing import App
from canary.common.api.services import Services
from canary.hedging.api.backtests import PageQuery, day_in_path
from canary.hedging.api.tools import hedging_server
from canary.hedging.model.runs.report import Costs, DayReport, RunDetail, RunList
from canary.hedging.scoring.audit import detail_of
from canary.hedging.scoring.report import one_day
from canary.hedging.store.market.views import MarketReader
from canary.hedging.store.runs import StoredRuns
from canary.hedging.tools import TOOLS, Tool, tool_named


class RunQuery(Costs):
    reprice: bool = Field(default=False, description="Refuse a run that loaded prices lack.")


def register(app: App, services: Services) -> None:
    market = MarketReader(services.store)
    runs = StoredRuns(services.store)
    add_tools(app, lambda tool, arguments: tool.call(market.view(app.as_of), arguments))

    @app.operation("GET", "/api/hedging/runs", "The stored runs")
    def list_runs(query: PageQuery) -> RunList:
        """In the order of their ids, each with the benchmark's score at the loaded prices."""
        return runs.listing(market.view(), **dict(query))

    @app.operation("GET", "/api/hedging/runs/<id>", "One run")
    def one_run(id: str, query: RunQuery) -> RunDetail:  # noqa: A002 (the path's name)
        """Scores and curves in both cost views, beside the pair held, and each day's reasons."""
        costs = Costs(**query.model_dump(exclude={"reprice"}))
        return detail_of(runs.get(id), market.view(), costs, reprice=query.reprice)

    @app.operation("GET", "/api/hedging/runs/<id>/days/<day>", "A run's day")
    def run_day(id: str, day: str) -> DayReport:  # noqa: A002
        """With the agent's transcript, or an outside agent's tool calls."""
        return one_day(runs.get(id), day_in_path(day))


def add_tools(
    app: App,
    call: Callable[[Tool, Any], Any],
    answers: Sequence[Tool] = (),
    task: Callable[[], str] = str,
) -> None:
    for tool in (*TOOLS.values(), *answers):
        _add_tool(app, call, tool)
    about = "The hedging tools, over MCP"
    app.mcp("/mcp/hedging", about, lambda: hedging_server(call, answers, task()))

    @app.get("/api/hedging/tools/<name>", include_in_schema=False)
    @app.post("/api/hedging/tools/<name>", include_in_schema=False)
    def unknown_tool(name: str) -> None:
        """Only to say which tools there are."""
        tool_named(name)


def _add_tool(app: App, call: Callable[[Tool, Any], Any], tool: Tool) -> None:
    path, summary = f"/api/hedging/tools/{tool.name}", tool.name.replace("_", " ").capitalize()

    def post() -> Any:
        return call(tool, app.json_body())

    def get(query: BaseModel) -> Any:
        return call(tool, query.model_dump(mode="json", exclude_unset=True))

    post.__doc__ = get.__doc__ = tool.description
    app.operation("POST", path, summary, body=tool.arguments, reply=tool.reply)(post)
    app.operation("GET", path, summary, query=tool.arguments, reply=tool.reply)(get)
