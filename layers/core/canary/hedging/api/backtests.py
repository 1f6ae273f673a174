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
from canary.hedging.model.backtests.experiments import BacktestComparison, ComparisonQuery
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

    @app.operation("GET", _ROOT, "The backtests")
    def backtests(query: PageQuery) -> BacktestList:
        """Newest first."""
        return reader.listing(query.offset, query.limit)

    @app.operation("GET", f"{_ROOT}/<backtest_id>", "A backtest's report")
    def report(backtest_id: str) -> BacktestReport:
        """With the first page of its windows."""
        return reader.report(backtest_id, limit=ROWS, full_curves=False)

    @app.operation("GET", f"{_ROOT}/<backtest_id>/windows", "Its windows")
    def windows(backtest_id: str, query: WindowsQuery) -> WindowPage:
        """Ordered by strategy, then by start."""
        return reader.windows(backtest_id, query.strategy, query.offset, query.limit)

    @app.operation("GET", f"{_ROOT}/<backtest_id>/comparison", "Who won")
    def comparison(backtest_id: str, query: CompareQuery) -> BacktestComparison:
        """Each strategy's difference from a baseline, with its interval."""
        return compare(reader, [backtest_id, *filter(None, query.others.split(","))], query)

    @app.operation("GET", _WINDOW, "One window's run")
    def window(backtest_id: str, start: str, query: StrategyQuery) -> WindowDetail:
        """Its curves, its selection, and each day's action and reason."""
        return reader.window(backtest_id, day_in_path(start), query.strategy)

    @app.operation("GET", f"{_WINDOW}/days/<day>", "One day")
    def decision(backtest_id: str, start: str, day: str, query: StrategyQuery) -> DayReport:
        """With the agent's transcript."""
        return reader.day(backtest_id, day_in_path(start), day_in_path(day), query.strategy)


def day_in_path(text: str) -> date:
    day = iso_day(text)
    if day is None:
        raise BadInput(f"{text[:40]!r} is not a date of the form YYYY-MM-DD.")
    return day
