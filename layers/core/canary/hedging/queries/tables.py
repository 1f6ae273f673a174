"""A backtest as flat tables, for parquet files and notebooks."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from canary.hedging.model.backtests.backtest import BacktestReport, WindowRow
from canary.hedging.model.runs.report import Curves, Effects, Luck, Part, Performance, Views
from canary.hedging.scoring.report import report_run
from canary.hedging.store.backtests import WindowState

Row = dict[str, Any]

_SCORES, _EQUITY = list(Performance.model_fields), list(Views.model_fields)
_LUCK = ["luck_share_pct", "luck_significant"]
_WINDOW = ["short", "passed", "status", "left", "right", "failure"]
_DAY = ["date", "action", "side", "left_price", "right_price", "spread_pct", "reason", "figures"]
# Listed, so that a column of nulls or a table without rows keeps its types.
_TABLES = {
    "overall": ["strategy", "view", *_SCORES, *_LUCK, *Effects.model_fields],
    "equity": ["strategy", "date", *_EQUITY],
    "windows": ["strategy", "start", "end", *_WINDOW, "view", *_SCORES, "rank_place", *_LUCK],
    "days": ["strategy", "start", *_DAY, *_EQUITY],
    "walk_forward": ["strategy", "start", "end", "earlier_sharpe", "return_pct"],
    "starts": ["strategy", "start", "return_pct", "realistic_return_pct"],
    "cutoff": ["strategy", "start", "end", "period", "view", *Part.model_fields],
}
_TYPES = {
    **dict.fromkeys(("strategy", "view", "period", "status", "failure"), pa.string()),
    **dict.fromkeys(("left", "right", "action", "reason", "figures"), pa.string()),
    **dict.fromkeys(("date", "start", "end", "ruined_on"), pa.date32()),
    **dict.fromkeys(("short", "passed", "luck_significant"), pa.bool_()),
    **dict.fromkeys(("trades", "trading_days", "rank_place", "returns"), pa.int64()),
    "side": pa.int8(),
}
"""Any other column is a float."""


def backtest_tables(report: BacktestReport, states: Iterable[WindowState]) -> dict[str, pa.Table]:
    overall = [
        {"strategy": result.label, "view": view, **dict(score), **_luck(result.luck)}
        | dict(result.effects or ())
        for result in report.results
        for view, score in result.overall or ()
    ]
    equity = [
        {"strategy": result.label, "date": day, **values}
        for result in report.results
        for day, values in _equity(result.curves).items()
    ]
    batches: dict[str, Iterable[list[Row]]] = {
        "overall": [overall],
        "equity": [equity],
        "windows": [[flat for row in report.windows.rows for flat in _window_rows(row)]],
        "days": (list(_day_rows(report, state)) for state in states),
    }
    if report.sweep and (forward := report.sweep.walk_forward):
        batches["walk_forward"] = [[dict(c) | {"strategy": c.label} for c in forward.choices]]
    if report.overlapping:
        batches["starts"] = [
            [{"strategy": r.label, **dict(s)} for s in r.starts] for r in report.results
        ]
    if report.request.cutoff:
        batches["cutoff"] = [list(_cutoff_rows(report))]
    tables = {name: _table(_TABLES[name], rows) for name, rows in batches.items()}
    return {name: _with_settings(table, report) for name, table in tables.items()}


def _with_settings(table: pa.Table, report: BacktestReport) -> pa.Table:
    """A column for each parameter of the grid, and one for the repeat."""
    choices = report.request.strategies
    columns = {name: [(c.setting or {}).get(name) for c in choices] for name in report.request.grid}
    if report.request.repeats > 1:
        columns["repeat"] = [choice.repeat for choice in choices]
    places = {choice.title: at for at, choice in enumerate(choices)}
    rows = pa.array(map(places.__getitem__, table["strategy"].to_pylist()), pa.int32())
    for name, values in columns.items():
        kinds = {float if type(value) is int else type(value) for value in values} - {type(None)}
        if len(kinds) > 1 or not kinds <= {float, bool, str}:
            values = [None if value is None else json.dumps(value) for value in values]
        taken = any(name in known for known in _TABLES.values())
        table = table.append_column(f"grid_{name}" if taken else name, pa.array(values).take(rows))
    return table


def _luck(luck: Luck | None) -> Row:
    return {f"luck_{name}": value for name, value in luck or ()}


def _cutoff_rows(report: BacktestReport) -> Iterator[Row]:
    for result in report.results:
        for name in ("before", "after"):
            if period := getattr(result.split, name, None):
                keys = {"strategy": result.label, "period": name, **dict(period)}
                yield from (keys | {"view": view} | dict(part) for view, part in period.scores)


def _table(columns: list[str], batches: Iterable[list[Row]]) -> pa.Table:
    schema = pa.schema([(name, _TYPES.get(name, pa.float64())) for name in columns])
    parts = [pa.RecordBatch.from_pylist(rows, schema) for rows in batches]
    return pa.Table.from_batches(parts, schema)


def _window_rows(row: WindowRow) -> list[Row]:
    shared = dict(row) | {
        "failure": row.failure and row.failure.message,
        "rank_place": row.rank and row.rank.place,
        **_luck(row.luck),
    }
    return [shared | {"view": view} | dict(score) for view, score in row.scores or ()] or [shared]


def _day_rows(report: BacktestReport, state: WindowState) -> Iterator[Row]:
    if state.run:
        run = report_run(
            replace(state.run, selection=None), costs=report.request.costs, with_luck=False
        )
        equity = _equity(run.curves)
        keys = state.row.model_dump(include={"strategy", "start"})
        for day in run.days:
            yield keys | dict(day) | {"figures": json.dumps(day.figures)} | equity.get(day.date, {})


def _equity(curves: Curves | None) -> dict[Any, Row]:
    if curves is None:
        return {}
    return {
        day: {view: values[at] for view, values in curves.equity}
        for at, day in enumerate(curves.dates)
    }
