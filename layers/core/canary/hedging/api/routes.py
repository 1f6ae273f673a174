"""The hedging tools over HTTP and MCP, and the stored runs."""

from collections.abc import Callable
from typing import Any

from pydantic import Field

from canary.common.api.routing import App
from canary.common.api.services import Services
from canary.common.errors import BadInput, CanaryError, NotFound
from canary.common.record import Record
from canary.hedging.api.backtests import day_in_path
from canary.hedging.api.tools import hedging_server
from canary.hedging.model.runs.detail import RunDetail, RunList
from canary.hedging.model.runs.report import Costs, DayReport
from canary.hedging.model.runs.result_file import run_id
from canary.hedging.model.runs.run import Run
from canary.hedging.scoring.report import one_day
from canary.hedging.store.market.views import MarketReader
from canary.hedging.store.runs import StoredRuns
from canary.hedging.tools import TOOLS, Tool, tool_named


class RunsQuery(Record):
    offset: int = Field(default=0, ge=0)
    limit: int = Field(default=200, ge=1, le=1000)


class RunQuery(Costs):
    reprice: bool = Field(default=False, description="Score the decisions at the loaded prices.")


def register(app: App, services: Services) -> None:
    market = MarketReader(services.store)
    runs = StoredRuns(services.store)

    def call(tool: Tool, arguments: Any) -> Any:
        told = services.on_tool_call or (lambda *_: None)
        try:
            reply = tool.call(market.view(app.as_of), arguments)
        except CanaryError as refusal:
            told(tool.name, arguments, refusal)
            raise
        told(tool.name, arguments, reply)
        return reply

    for tool in TOOLS.values():
        _add_tool(app, call, tool)
    app.mcp("/mcp/hedging", "The hedging tools, over MCP", lambda: hedging_server(call))

    @app.get("/api/hedging/tools/<name>", include_in_schema=False)
    @app.post("/api/hedging/tools/<name>", include_in_schema=False)
    def unknown_tool(name: str) -> None:
        """Only to say which tools there are."""
        tool_named(name)

    @app.operation("GET", "/api/hedging/runs", "The stored runs", query=RunsQuery, reply=RunList)
    def list_runs() -> RunList:
        """In the order of their ids, each with the benchmark's score."""
        asked, summaries = app.query(RunsQuery), runs.summaries()
        end = asked.offset + asked.limit
        return RunList(
            runs=summaries[asked.offset : end],
            total=len(summaries),
            next_offset=end if end < len(summaries) else None,
        )

    @app.operation("GET", "/api/hedging/runs/<id>", "One run", query=RunQuery, reply=RunDetail)
    def one_run(id: str) -> RunDetail:  # noqa: A002 (the path's own name for it)
        """Scores and curves in both cost views, beside the pair held, and each day's reasons."""
        from canary.hedging.scoring.audit import detail_of

        asked = app.query(RunQuery)
        costs = Costs(**asked.model_dump(exclude={"reprice"}))
        return detail_of(stored(id), market.view(), costs, reprice=asked.reprice)

    @app.operation("GET", "/api/hedging/runs/<id>/days/<day>", "A run's day", reply=DayReport)
    def run_day(id: str, day: str) -> DayReport:  # noqa: A002
        """With the agent's transcript, or an outside agent's tool calls."""
        return one_day(stored(id), day_in_path(day))

    def stored(name: str) -> Run:
        run = runs.find(name) if _can_be_an_id(name) else None
        if run is None:
            raise NotFound(f"There is no run {name[:100]!r}. /api/hedging/runs lists them.")
        return run


def _add_tool(app: App, call: Callable[[Tool, Any], Any], tool: Tool) -> None:
    path, summary = f"/api/hedging/tools/{tool.name}", tool.name.replace("_", " ").capitalize()

    def post() -> Any:
        return call(tool, app.json_body())

    def get() -> Any:
        return call(tool, app.query(tool.arguments).model_dump(mode="json", exclude_unset=True))

    post.__doc__ = get.__doc__ = tool.description
    app.operation("POST", path, summary, body=tool.arguments, reply=tool.reply)(post)
    app.operation("GET", path, summary, query=tool.arguments, reply=tool.reply)(get)


def _can_be_an_id(text: str) -> bool:
    try:
        run_id(text)
    except BadInput:
        return False
    return True
