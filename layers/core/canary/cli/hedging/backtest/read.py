"""`canary backtest list`, `show` and `delete`."""

from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from canary.app.wiring.home import Home
from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.hedging.backtest import export, render
from canary.cli.hedging.options import option
from canary.cli.hedging.render import print_day
from canary.cli.output import print_json, say
from canary.cli.saving import ForceFlag, HtmlFile
from canary.common.errors import StoreUnavailable
from canary.hedging.jobs.backtest.cleanup import clean_up_backtests, delete_backtest
from canary.hedging.model.backtests.backtest import BacktestReport
from canary.hedging.queries.backtests import BacktestReader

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
        export.write_result_files(reader, report, output_root)
    if parquet:
        export.write_parquet(reader, report, parquet, force)
    if html:
        export.write_page(reader, report, html, force)
    return report


def reader_of(home: Home) -> BacktestReader:
    return BacktestReader(home.store, home.clock, home.stack)
