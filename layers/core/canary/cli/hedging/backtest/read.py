"""`canary backtest list`, `show` and `delete`, and the forms in which a report is handed over."""

from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from canary.app.wiring.home import Home
from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.hedging.backtest import render
from canary.cli.hedging.options import option
from canary.cli.hedging.render import print_day
from canary.cli.output import note, print_json, say, warn
from canary.cli.saving import ForceFlag, HtmlFile, save_files, save_page
from canary.common.errors import StoreUnavailable
from canary.common.figures import counted
from canary.hedging.jobs.backtest.cleanup import clean_up_backtests, delete_backtest
from canary.hedging.jobs.runs import import_run
from canary.hedging.model.backtests.backtest import BacktestReport
from canary.hedging.model.runs.run import Figures
from canary.hedging.queries.backtests import BacktestReader
from canary.hedging.store.runs_folder import FolderRuns

Id = Annotated[str, typer.Argument(metavar="ID")]
OutputRoot = Annotated[Path | None, option("DIR", "Write result files, under DIR/<window start>/.")]
ParquetFolder = Annotated[Path | None, option("DIR", "Write the report as parquet tables in DIR.")]


def list_backtests(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the backtests, newest first."""
    (print_json if as_json else render.print_listing)(reader_of(home_of(context)).listing())


def show(
    context: typer.Context,
    backtest_id: Id,
    window: Annotated[date | None, day_option(help="Show the window that starts then.")] = None,
    day: Annotated[date | None, day_option(help="With --window: one day's reasons.")] = None,
    strategy: Annotated[str | None, option("LABEL", "With --window: whose run to show.")] = None,
    all_windows: Annotated[bool, typer.Option("--all", help="Every window and setting.")] = False,
    output_root: OutputRoot = None,
    parquet: ParquetFolder = None,
    html: HtmlFile = None,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a backtest's report, one window's run, or one day's decision."""
    if window is None and (day or strategy):
        context.fail("--day and --strategy need --window.")
    if window and (output_root or parquet or html):
        context.fail(
            "--output-root, --parquet and --html write the whole backtest: leave out --window."
        )
    reader = reader_of(home := home_of(context))
    if window and day:
        (print_json if as_json else print_day)(reader.day(backtest_id, window, day, strategy))
    elif window:
        detail = reader.window(backtest_id, window, strategy)
        (print_json if as_json else render.print_window)(detail)
    else:
        files = output_root, parquet, html
        present(home, backtest_id, *files, force=force, as_json=as_json, all_windows=all_windows)


def delete(context: typer.Context, backtest_id: Id) -> None:
    """Remove a backtest, and let go of the data that it held. A running one stops."""
    home = home_of(context)
    delete_backtest(home.store, backtest_id)
    say(f"Deleted the backtest {backtest_id}.")
    tidy(home)


def tidy(home: Home) -> None:
    """The command has done its work, so a failed clean-up is left to the next one."""
    with suppress(StoreUnavailable):
        clean_up_backtests(home.store, now=home.clock())


def present(
    home: Home,
    backtest_id: str,
    output_root: Path | None = None,
    parquet: Path | None = None,
    html: Path | None = None,
    *,
    force: bool = False,
    as_json: bool = False,
    all_windows: bool = False,
) -> BacktestReport:
    """Print the report, then write the files asked for."""
    report = (reader := reader_of(home)).report(backtest_id)
    if as_json:
        print_json(report)
    else:
        render.print_report(report, all_windows=all_windows)
    render.print_problems(report)
    if output_root:
        _write_result_files(reader, report, output_root)
    if parquet:
        _write_parquet(reader, report, parquet, force)
    if html:
        _write_page(reader, report, html, force)
    return report


def reader_of(home: Home) -> BacktestReader:
    return BacktestReader(home.store, home.clock, home.stack)


def _write_result_files(reader: BacktestReader, report: BacktestReport, root: Path) -> None:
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


def _write_parquet(
    reader: BacktestReader, report: BacktestReport, folder: Path, force: bool
) -> None:
    from canary.common.store.parquet import table_bytes
    from canary.hedging.queries.tables import backtest_tables

    tables = backtest_tables(report, reader.states(report.id))
    files = {folder / f"{name}.parquet": table_bytes(table) for name, table in tables.items()}
    save_files(files, force=force)
    note(f"Wrote {', '.join(path.name for path in files)} in {folder}.")


def _write_page(reader: BacktestReader, report: BacktestReport, file: Path, force: bool) -> None:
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
