"""A backtest as a saved page."""

import re
from contextlib import suppress
from typing import TypeVar

from canary.app.page.export import SavedPage
from canary.common.errors import BadInput
from canary.hedging.model.backtests.backtest import (
    BacktestReport,
    Cause,
    Failure,
    WindowPage,
    WindowRow,
)
from canary.hedging.model.backtests.comparison import ComparisonQuery
from canary.hedging.queries.backtests import BacktestReader
from canary.hedging.queries.comparison import compare

MAX_OPENED_DAYS = 200_000
"""Windows keep their days and reasons until these add up. Later ones keep only their row."""
ROWS = 25
"""In a page of windows, as web/hedging/backtest.js asks for them."""
_POINTS = 2000
_FOLDERS = re.compile(r"""(?<=[\s('"])(/|[A-Za-z]:\\)[^'"(),]*[/\\]""")

F = TypeVar("F", Failure, Cause)


def backtest_page(reader: BacktestReader, backtest_id: str) -> tuple[str, int]:
    """The file's text, and how many windows could not be given their days."""
    report = reader.report(backtest_id, points=_POINTS)
    windows = report.windows.model_copy(update={"rows": list(map(_shareable, report.windows.rows))})
    failures = list(map(_without_folders, report.failures))
    report = report.model_copy(update={"windows": windows, "failures": failures})
    path = f"/api/hedging/backtests/{report.id}"
    page = SavedPage(["hedging"], {"backtest": report.id})
    page.add(report.model_copy(update={"windows": _page_of(report.windows.rows, 0)}), path)
    with suppress(BadInput):  # Where there is nothing to compare, the page does not ask.
        against = next((result.label for result in report.results if result.overall), None)
        compared = compare(reader, [report.id], ComparisonQuery(against=against))
        page.add(compared, f"{path}/comparison", against=against)
    for strategy in report.strategies:
        rows = [row for row in report.windows.rows if row.strategy == strategy]
        for offset in range(0, len(rows) or 1, ROWS):
            listed = _page_of(rows, offset)
            page.add(listed, f"{path}/windows", strategy=strategy, offset=offset, limit=ROWS)
    days = left_out = 0
    for row in sorted(report.windows.rows, key=lambda row: row.start):
        days += row.days_recorded
        if days > MAX_OPENED_DAYS:
            left_out += 1
        else:
            _add_window(page, reader, report, row)
    return page.html(f"Backtest {report.id}, {report.start} to {report.end}."), left_out


def _shareable(row: WindowRow) -> WindowRow:
    return row.model_copy(update={"failure": row.failure and _without_folders(row.failure)})


def _without_folders(failure: F) -> F:
    """A decider's own error may name a file, and a saved page is passed on."""
    if failure.code not in ("decision_failed", "agent_failed", "bad_request", "crashed"):
        return failure
    return failure.model_copy(update={"message": _FOLDERS.sub("", failure.message)})


def _page_of(rows: list[WindowRow], offset: int) -> WindowPage:
    end = offset + ROWS
    following = end if end < len(rows) else None
    return WindowPage(rows=rows[offset:end], total=len(rows), offset=offset, next_offset=following)


def _add_window(
    page: SavedPage, reader: BacktestReader, report: BacktestReport, row: WindowRow
) -> None:
    path = f"/api/hedging/backtests/{report.id}/windows/{row.start}"
    detail = reader.window(report.id, row.start, row.strategy)
    page.add(
        detail.model_copy(update={"window": _shareable(detail.window)}), path, strategy=row.strategy
    )
    for day in detail.run.days if detail.run else ():
        if day.has_transcript:
            opened = reader.day(report.id, row.start, day.date, row.strategy)
            page.add(opened, f"{path}/days/{day.date}", strategy=row.strategy)
