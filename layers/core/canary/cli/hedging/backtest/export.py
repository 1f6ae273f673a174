"""A backtest as files: the benchmark's result files, and parquet tables."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from canary.cli.saving import save_files
from canary.common.errors import BadInput
from canary.hedging.model.backtests.backtest import BacktestReport
from canary.hedging.model.runs.run import Figures, Run
from canary.hedging.store.backtests import WindowState
from canary.hedging.store.runs_folder import FolderRuns


def write_result_files(backtest_id: str, states: Iterable[WindowState], root: Path) -> int:
    """A file is replaced only by the same run, or by that run carried further."""
    written = 0
    for state in states:
        if (run := state.run) is None or not run.records:
            continue
        folder = FolderRuns(root / state.row.start.isoformat())
        old = folder.find(run.model)
        if old and (old.pair, old.records) != (run.pair, run.records[: len(old.records)]):
            raise BadInput(
                f"{folder.path(old)} holds another run, and was left as it is. The backtest is "
                f"stored: write it elsewhere with canary backtest show {backtest_id} "
                "--output-root DIR."
            )
        folder.update(run.model, partial(_replacement, run))
        written += 1
    return written


def write_parquet(
    report: BacktestReport, states: Iterable[WindowState], folder: Path, *, force: bool
) -> list[str]:
    from canary.common.store.parquet import table_bytes
    from canary.hedging.queries.tables import backtest_tables

    tables = backtest_tables(report, states)
    files = {folder / f"{name}.parquet": table_bytes(table) for name, table in tables.items()}
    save_files(files, force=force)
    return [path.name for path in files]


def _replacement(run: Run, _old: Run | None) -> Run:
    """Transcripts stay in the store, where their keys mean something."""

    def bare(figures: Figures) -> Figures:
        return {name: value for name, value in figures.items() if name != "transcript"}

    figures = {day: bare(values) for day, values in run.figures.items()}
    return replace(run, figures=figures, selection=run.selection and bare(run.selection))
