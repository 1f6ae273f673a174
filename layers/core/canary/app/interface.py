"""`Canary`: the commands' jobs and queries, for notebooks and scripts. See docs/python.md.

Each method imports what it needs, so that reading a review loads no parser.
"""

import warnings
from collections.abc import Mapping, Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

from canary.app.as_of import check_as_of
from canary.app.wiring.edge import edge_reader
from canary.app.wiring.home import folder_home, open_home
from canary.common.checking import checked, refuse_unknown
from canary.common.collector import without_collector
from canary.common.errors import BadInput
from canary.common.record import Record
from canary.common.store.identity import check_index
from canary.edge.model.queries import ChangeFilter, EdgeQuery, PeriodQuery
from canary.edge.model.review import Review
from canary.edge.queries.locate import Located, Published

if TYPE_CHECKING:
    import pyarrow as pa

    from canary.common.files.intake import FileOptions
    from canary.edge.jobs.imports.statements import Imported
    from canary.hedging.deciders import Decider
    from canary.hedging.model.backtests.backtest import BacktestEntry, BacktestReport
    from canary.hedging.model.backtests.experiments import BacktestComparison
    from canary.hedging.model.market.records import Loaded
    from canary.hedging.model.runs.report import RunDetail
    from canary.hedging.queries.backtests import BacktestReader
    from canary.prices.jobs.imports import ImportedPrices

    Strategy = str | Mapping[str, Any] | Decider | type[Decider]

File = str | PathLike[str]
Day = date | str
R = TypeVar("R", bound=Record)


class PeriodArguments(TypedDict, total=False):
    """Which account, and which days: a window, a year, a period, or a start and an end."""

    account: str | None
    window: str
    year: int | None
    period: str | None
    start: Day | None
    end: Day | None
    currency: str | None
    snapshot: str | None


class Canary:
    """The store that the `canary` command uses, or the folder `home`, or a deployed `stack`."""

    def __init__(
        self, *, home: File | None = None, stack: str | None = None, region: str | None = None
    ) -> None:
        check_as_of()
        if home is not None and stack is not None:
            raise BadInput("Give a home or a stack, not both.")
        self._home = open_home(stack, region) if home is None else folder_home(*_paths([home]))
        self._store = self._home.store
        self._edge = edge_reader(self._home)
        check_index(self._store)

    def import_statements(
        self, *paths: File, date_format: str | None = None, encoding: str | None = None
    ) -> "Imported":
        """Keep statements, and rebuild the review. A refused file raises once the rest are kept."""
        from canary.edge.jobs.imports.statements import import_files

        now = self._home.clock()
        with without_collector():
            imported = import_files(
                self._store, _paths(paths), now=now, date_format=date_format, encoding=encoding
            )
        _raise(imported.refusals)
        return imported

    def import_prices(
        self,
        *paths: File,
        symbol: str | None = None,
        date_format: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        adjusted: bool = False,
        replace: bool = False,
    ) -> "list[ImportedPrices]":
        """Keep daily closes, and rebuild the review. A refused file raises as a statement does."""
        from canary.edge.jobs.publish import publish
        from canary.prices.jobs.imports import import_price_paths

        options = _file_options(symbol, date_format, decimal, encoding, adjusted)
        kept, refusals = import_price_paths(self._store, _paths(paths), options, replace=replace)
        if kept:
            with without_collector():
                publish(self._store, now=self._home.clock())
        _raise(refusals)
        return kept

    def review(
        self,
        *,
        since: Day | None = None,
        horizon_sessions: int | None = None,
        limit: int = 3,
        change_id: str | None = None,
        option_id: str | None = None,
        **period: Unpack[PeriodArguments],
    ) -> Review:
        """What GET /api/edge returns. It answers in every state, so look at its `state`."""
        query = _edge_query(
            EdgeQuery,
            period,
            since=since and str(since),
            horizon_sessions=horizon_sessions,
            limit=limit,
            change_id=change_id,
            option_id=option_id,
        )
        with without_collector():
            return self._edge.review(query)

    def changes(
        self,
        *,
        symbol: str | None = None,
        action: str | None = None,
        direction: str | None = None,
        stocks_only: bool = False,
        sort: str = "time",
        descending: bool = False,
        **period: Unpack[PeriodArguments],
    ) -> "pa.Table":
        """A row for each change of position, with its scores, as `canary changes --csv` has it."""
        from canary.edge.queries.changes import change_rows

        query = _edge_query(
            ChangeFilter,
            period,
            symbol=symbol,
            action=action,
            direction=direction,
            stocks_only=stocks_only,
            sort=sort,
            descending=descending,
        )
        with without_collector():
            found, query = self._edge.locate_changes(query)
        return change_rows(_published(found), query)

    def tables(self, **period: Unpack[PeriodArguments]) -> "dict[str, pa.Table]":
        """The tables that `canary export` writes, by name: movements, round_trips, payments..."""
        from canary.edge.store.exports import EXPORTED_TABLES, export_tables

        with without_collector():
            held = _published(self._edge.locate(_edge_query(PeriodQuery, period), EXPORTED_TABLES))
            return export_tables(held.contents, with_links=held.with_links)

    def load_market(
        self,
        *paths: File,
        symbol: str | None = None,
        date_format: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        columns: Mapping[str, str] | None = None,
        replace: bool = False,
        adjusted: bool = False,
    ) -> "Loaded":
        """Keep prices, news and filings for hedging. If a file is refused, nothing is kept."""
        from canary.hedging.jobs.market import load_paths
        from canary.hedging.model.market.records import ticker

        if symbol is not None and ticker(symbol) is None:
            raise BadInput(f"{symbol[:40]!r} is not a ticker.")
        options = _file_options(symbol, date_format, decimal, encoding, adjusted)
        options = options._replace(columns=columns or {})
        return load_paths(self._store, _paths(paths), options, replace=replace)

    def backtest(
        self,
        start: Day | None = None,
        end: Day | None = None,
        strategies: "Strategy | Sequence[Strategy] | None" = None,
        *,
        name: str | None = None,
        **settings: Any,
    ) -> "BacktestReport":
        """Run a backtest to its end. `settings` are those of the state machine's input."""
        from canary.app.backtest import run_backtest
        from canary.hedging.model.backtests.backtest import BacktestRequest, ResumeRequest

        asked = {"start": start, "end": end, **settings}
        if strategies is not None:
            several = strategies if isinstance(strategies, list | tuple) else [strategies]
            asked["strategies"] = list(map(_choice, several))
        request: BacktestRequest | ResumeRequest = (
            _asked(ResumeRequest, **asked)
            if "resume" in asked
            else _asked(BacktestRequest, **asked)
        )
        return self.backtest_report(run_backtest(self._home, request, name))

    def backtests(self) -> "list[BacktestEntry]":
        """The stored backtests, newest first."""
        return self._backtests.listing().backtests

    def backtest_report(self, backtest_id: str) -> "BacktestReport":
        """The report of a stored backtest, with all its windows."""
        return self._backtests.report(backtest_id)

    def backtest_tables(self, backtest_id: str) -> "dict[str, pa.Table]":
        """The tables that `canary backtest show ID --parquet DIR` writes, by name."""
        from canary.hedging.queries.tables import backtest_tables

        return backtest_tables(
            self.backtest_report(backtest_id), self._backtests.states(backtest_id)
        )

    def compare(
        self, backtest_id: str, *others: str, against: str | None = None, view: str = "realistic"
    ) -> "BacktestComparison":
        """Every strategy of these backtests against the first, or the one labelled `against`."""
        from canary.hedging.model.backtests.experiments import ComparisonQuery
        from canary.hedging.queries.comparison import compare

        asked = _asked(ComparisonQuery, against=against, view=view)
        return compare(self._backtests, [backtest_id, *others], asked)

    def score(self, path: File, *, reprice: bool = False, **costs: float) -> "RunDetail":
        """A result file, as `canary hedging score` reports it. `costs` are named as its flags."""
        from canary.hedging.model.runs.report import Costs
        from canary.hedging.scoring.audit import detail_of
        from canary.hedging.store.market.views import open_market
        from canary.hedging.store.runs_folder import read_result

        try:
            run = read_result(*_paths([path]))
        except OSError as error:
            raise BadInput(f"{error.filename}: {error.strerror}.") from None
        return detail_of(run, open_market(self._store), _asked(Costs, **costs), reprice=reprice)

    @property
    def _backtests(self) -> "BacktestReader":
        from canary.hedging.queries.backtests import BacktestReader

        return BacktestReader(self._store, self._home.clock, self._home.stack)


def _paths(paths: Sequence[File]) -> list[Path]:
    if not paths:
        raise BadInput("Name at least one file or folder.")
    return [Path(path).expanduser() for path in paths]


def _asked(model: type[R], /, **values: Any) -> R:
    return checked(model, {name: value for name, value in values.items() if value is not None})


def _edge_query(model: type[R], period: PeriodArguments, /, **values: Any) -> R:
    refuse_unknown(period, [*PeriodArguments.__annotations__, *values], "argument")
    return _asked(model, **period, **values)


def _raise(refusals: Sequence[BadInput]) -> None:
    if refusals:
        raise BadInput(" ".join(each.message for each in refusals), code=refusals[0].code)


def _published(found: Located) -> Published:
    """A table has no place for the review's state."""
    if found.published is None:
        raise BadInput(f"There is no review. {found.next_step}", code=found.reason)
    if found.state != "current":
        warnings.warn(f"The review is {found.state}. {found.next_step}", stacklevel=3)
    return found.published


def _file_options(
    symbol: str | None, order: str | None, mark: str | None, encoding: str | None, adjusted: bool
) -> "FileOptions":
    from canary.common.files.dates import date_order
    from canary.common.files.intake import FileOptions
    from canary.common.files.numbers import DecimalMark

    if mark not in (None, *DecimalMark):
        raise BadInput("decimal is point or comma.")
    decimal = DecimalMark(mark) if mark else None
    return FileOptions(symbol, date_order(order) if order else None, decimal, encoding, adjusted)


def _choice(strategy: Any) -> Any:
    """A decider is stored by name, so that a resumed backtest can make it again."""
    from canary.hedging.deciders import Decider

    if isinstance(strategy, Decider):
        return {"name": _choice(type(strategy)), "parameters": strategy.parameters}
    if isinstance(strategy, type):
        return f"{strategy.__module__}:{strategy.__qualname__}"
    return strategy
