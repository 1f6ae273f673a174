"""`canary backtest list`, `show` and `delete`, and the forms in which a report is handed over."""

from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from canary.app.wiring.home import Home
from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.hedging.backtest.options import OutputRoot, ParquetFolder
from canary.cli.output import (
    note,
    print_json,
    say,
    warn,
)
from canary.cli.saving import ForceFlag, HtmlFile, save_page
from canary.common.errors import StoreUnavailable

if TYPE_CHECKING:
    from canary.hedging.model.backtests.backtest import BacktestReport


def list_backtests(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the backtests, newest first."""
    from canary.cli.hedging.backtest.render import print_listing
    from canary.hedging.queries.backtests import BacktestReader

    home = home_of(context)
    listing = BacktestReader(home.store, home.clock).listing()
    (print_json if as_json else print_listing)(listing)


def show(
    context: typer.Context,
    backtest_id: Annotated[str, typer.Argument(metavar="ID")],
    window: Annotated[date | None, day_option(help="Show the window that starts then.")] = None,
    day: Annotated[date | None, day_option(help="With --window: one day's reasons.")] = None,
    strategy: Annotated[
        str | None, typer.Option(metavar="LABEL", help="With --window: whose run to show.")
    ] = None,
    all_windows: Annotated[
        bool, typer.Option("--all", help="List every window and setting.")
    ] = False,
    output_root: OutputRoot = None,
    parquet: ParquetFolder = None,
    html: HtmlFile = None,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a backtest's report, one window's run, or one day's decision."""
    from canary.cli.hedging.backtest.render import print_window
    from canary.cli.hedging.render import print_day
    from canary.hedging.queries.backtests import BacktestReader

    if window is None and (day or strategy):
        context.fail("--day and --strategy need --window.")
    if window and (output_root or parquet or html):
        context.fail(
            "--output-root, --parquet and --html write the whole backtest: leave out --window."
        )
    home = home_of(context)
    reader = BacktestReader(home.store)
    if window and day:
        (print_json if as_json else print_day)(reader.day(backtest_id, window, day, strategy))
    elif window:
        (print_json if as_json else print_window)(reader.window(backtest_id, window, strategy))
    else:
        present(
            home,
            backtest_id,
            as_json=as_json,
            all_windows=all_windows,
            output_root=output_root,
            parquet=parquet,
            html=html,
            force=force,
        )


def delete(
    context: typer.Context, backtest_id: Annotated[str, typer.Argument(metavar="ID")]
) -> None:
    """Remove a backtest, and let go of the data that it held. A running one stops."""
    from canary.hedging.jobs.backtest.cleanup import delete_backtest

    home = home_of(context)
    delete_backtest(home.store, backtest_id)
    say(f"Deleted the backtest {backtest_id}.")
    tidy(home)


def tidy(home: Home) -> None:
    """The command has done its work, so a failed clean-up is left to the next one."""
    from canary.hedging.jobs.backtest.cleanup import clean_up_backtests

    with suppress(StoreUnavailable):
        clean_up_backtests(home.store, now=home.clock())


def present(
    home: Home,
    backtest_id: str,
    *,
    as_json: bool = False,
    all_windows: bool = False,
    output_root: Path | None = None,
    parquet: Path | None = None,
    html: Path | None = None,
    force: bool = False,
) -> "BacktestReport":
    """Print the report, then write the files asked for."""
    from canary.cli.hedging.backtest.export import write_parquet, write_result_files
    from canary.cli.hedging.backtest.render import print_problems, print_report
    from canary.hedging.queries.backtests import BacktestReader

    reader = BacktestReader(home.store, home.clock, home.stack)
    report = reader.report(backtest_id)
    if as_json:
        print_json(report)
    else:
        print_report(report, all_windows=all_windows)
    print_problems(report)
    if output_root:
        count = write_result_files(backtest_id, reader.states(backtest_id), output_root)
        note(f"Wrote {count:,} result file{'s' * (count != 1)} under {output_root}.")
    if parquet:
        names = write_parquet(report, reader.states(backtest_id), parquet, force=force)
        note(f"Wrote {', '.join(names)} in {parquet}.")
    if html:
        from canary.app.page.backtest import MAX_OPENED_DAYS, backtest_page

        text, left_out = backtest_page(reader, backtest_id)
        save_page(html, text, force=force)
        if left_out:
            warn(
                f"A page holds up to {MAX_OPENED_DAYS:,} days, so the last {left_out:,} of its "
                "windows cannot be opened in it. `canary serve` opens them all."
            )
    return report
