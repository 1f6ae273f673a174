"""/api/hedging/backtests. Rows are paged and curves bounded, so that any backtest fits a reply."""

from datetime import date

from pydantic import Field

from canary.common.api.routing import App
from canary.common.api.services import Services
from canary.common.checking import iso_day
from canary.common.environment import environment
from canary.common.errors import BadInput
from canary.common.record import Record
from canary.hedging.model.backtests.backtest import (
    BacktestList,
    BacktestReport,
    WindowDetail,
    WindowPage,
)
from canary.hedging.model.backtests.comparison import Comparison, ComparisonQuery
from canary.hedging.model.runs.report import DayReport
from canary.hedging.queries.backtests import BacktestReader
from canary.hedging.queries.comparison import compare

ROWS = 200
_ROOT = "/api/hedging/backtests"
_WINDOW = f"{_ROOT}/<backtest_id>/windows/<start>"


class PageQuery(Record):
    offset: int = Field(default=0, ge=0)
    limit: int = Field(default=ROWS, ge=1, le=1000)


class StrategyQuery(Record):
    strategy: str | None = Field(default=None, description="A strategy's label.")


class WindowsQuery(PageQuery, StrategyQuery):
    pass


class CompareQuery(ComparisonQuery):
    others: str = Field(default="", max_length=2000, description="More ids, with commas.")


def register(app: App, services: Services) -> None:
    reader = BacktestReader(services.store, services.clock, environment.stack)

    @app.operation("GET", _ROOT, "The backtests", query=PageQuery, reply=BacktestList)
    def backtests() -> BacktestList:
        """Newest first."""
        page = app.query(PageQuery)
        return reader.listing(page.offset, page.limit)

    @app.operation("GET", f"{_ROOT}/<backtest_id>", "A backtest's report", reply=BacktestReport)
    def report(backtest_id: str) -> BacktestReport:
        """With the first page of its windows."""
        return reader.report(backtest_id, limit=ROWS, full_curves=False)

    @app.operation(
        "GET", f"{_ROOT}/<backtest_id>/windows", "Its windows", query=WindowsQuery, reply=WindowPage
    )
    def windows(backtest_id: str) -> WindowPage:
        """Ordered by strategy, then by start."""
        page = app.query(WindowsQuery)
        return reader.windows(backtest_id, page.strategy, page.offset, page.limit)

    @app.operation(
        "GET", f"{_ROOT}/<backtest_id>/comparison", "Who won", query=CompareQuery, reply=Comparison
    )
    def comparison(backtest_id: str) -> Comparison:
        """Each strategy's difference from a baseline, with its interval."""
        asked = app.query(CompareQuery)
        return compare(reader, [backtest_id, *filter(None, asked.others.split(","))], asked)

    @app.operation("GET", _WINDOW, "One window's run", query=StrategyQuery, reply=WindowDetail)
    def window(backtest_id: str, start: str) -> WindowDetail:
        """Its curves, its selection, and each day's action and reason."""
        return reader.window(backtest_id, day_in_path(start), app.query(StrategyQuery).strategy)

    @app.operation("GET", f"{_WINDOW}/days/<day>", "One day", query=StrategyQuery, reply=DayReport)
    def decision(backtest_id: str, start: str, day: str) -> DayReport:
        """With the agent's transcript."""
        return reader.day(
            backtest_id, day_in_path(start), day_in_path(day), app.query(StrategyQuery).strategy
        )


def day_in_path(text: str) -> date:
    day = iso_day(text)
    if day is None:
        raise BadInput(f"{text[:40]!r} is not a date of the form YYYY-MM-DD.")
    return day
