"""A backtest as a saved page."""

import re
from bisect import bisect_right
from contextlib import suppress
from itertools import accumulate

from canary.app.page.export import SavedPage
from canary.common.errors import BadInput
from canary.hedging.model.backtests.backtest import BacktestReport, WindowPage, WindowRow
from canary.hedging.model.backtests.experiments import ComparisonQuery
from canary.hedging.queries.backtests import BacktestReader
from canary.hedging.queries.comparison import compare
from canary.hedging.store.backtests import WindowState

MAX_OPENED_DAYS = 200_000
"""Windows keep their days and reasons until these add up. Later ones keep only their row."""
ROWS = 25
"""In a page of windows, as web/hedging/backtest.js asks for them."""
_OUTSIDE = ("decision_failed", "agent_failed", "bad_request", "crashed")
_FOLDERS = re.compile(r"""(?<=[\s('"])(/|[A-Za-z]:\\)[^'"(),]*[/\\]""")


def backtest_page(reader: BacktestReader, backtest_id: str) -> tuple[str, int]:
    """The file's text, and how many windows could not be given their days."""
    report = reader.report(backtest_id, full_curves=False)
    windows = report.windows.model_copy(update={"rows": list(map(_shareable, report.windows.rows))})
    failures = list(map(_shareable, report.failures))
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
    oldest_first = sorted(report.windows.rows, key=lambda row: row.start)
    days = accumulate(row.days_recorded for row in oldest_first)
    opened = oldest_first[: bisect_right(list(days), MAX_OPENED_DAYS)]
    keys = {(row.strategy, row.start) for row in opened}
    for state in reader.states(report.id):
        if (state.row.strategy, state.row.start) in keys:
            _add_window(page, reader, report, state)
    text = page.html(f"Backtest {report.id}, {report.start} to {report.end}.")
    return text, len(oldest_first) - len(opened)


def _shareable(row: WindowRow) -> WindowRow:
    """A decider's own error may name a file, and a saved page is passed on."""
    if not (row.failure and row.failure.code in _OUTSIDE):
        return row
    failure = row.failure.model_copy(update={"message": _FOLDERS.sub("", row.failure.message)})
    return row.model_copy(update={"failure": failure})


def _page_of(rows: list[WindowRow], offset: int) -> WindowPage:
    return WindowPage.of(rows[offset : offset + ROWS], offset, len(rows))


def _add_window(
    page: SavedPage, reader: BacktestReader, report: BacktestReport, state: WindowState
) -> None:
    row, detail = state.row, reader.detail(state, report.request.costs)
    path = f"/api/hedging/backtests/{report.id}/windows/{row.start}"
    page.add(detail.model_copy(update={"window": _shareable(row)}), path, strategy=row.strategy)
    for day in detail.run.days if detail.run else ():
        if day.has_transcript and state.run:
            opened = reader.with_transcript(state.run, day)
            page.add(opened, f"{path}/days/{day.date}", strategy=row.strategy)
