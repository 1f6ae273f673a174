"""A backtest as files: the benchmark's result files, parquet tables, and one web page."""

from pathlib import Path

from canary.cli.output import note, warn
from canary.cli.saving import save_files, save_page
from canary.common.figures import counted
from canary.hedging.jobs.runs import import_run
from canary.hedging.model.backtests.backtest import BacktestReport
from canary.hedging.model.runs.run import Figures
from canary.hedging.queries.backtests import BacktestReader
from canary.hedging.store.runs_folder import FolderRuns


def write_result_files(reader: BacktestReader, report: BacktestReport, root: Path) -> None:
    """A file is replaced only by the same run, or by that run carried further."""
    written = 0
    way_out = (
        f"The one in {root} was left as it is. The backtest is stored: write it elsewhere with "
        f"canary backtest show {report.id} --output-root DIR."
    )
    for state in reader.states(report.id):
        if (run := state.run) and run.records:
            folder = FolderRuns(root / str(state.row.start))
            import_run(folder, run.with_figures(_bare), way_out=way_out)
            written += 1
    note(f"Wrote {counted(written, 'result file')} under {root}.")


def write_parquet(
    reader: BacktestReader, report: BacktestReport, folder: Path, force: bool
) -> None:
    from canary.common.store.parquet import table_bytes
    from canary.hedging.queries.tables import backtest_tables

    tables = backtest_tables(report, reader.states(report.id))
    files = {folder / f"{name}.parquet": table_bytes(table) for name, table in tables.items()}
    save_files(files, force=force)
    note(f"Wrote {', '.join(path.name for path in files)} in {folder}.")


def write_page(reader: BacktestReader, report: BacktestReport, file: Path, force: bool) -> None:
    from canary.app.page.backtest import MAX_OPENED_DAYS, backtest_page

    text, left_out = backtest_page(reader, report.id)
    save_page(file, text, force=force)
    if left_out:
        warn(
            f"A page holds up to {MAX_OPENED_DAYS:,} days, so the last {left_out:,} of its "
            "windows cannot be opened in it. `canary serve` opens them all."
        )


def _bare(figures: Figures) -> Figures:
    """Transcripts stay in the store, where their keys mean something."""
    return {name: value for name, value in figures.items() if name != "transcript"}
