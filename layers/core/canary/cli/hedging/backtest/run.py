"""Starting or resuming a backtest, here or on a stack."""

from datetime import date
from typing import Annotated, Any

import typer
from rich import progress

from canary.app.backtest import Request, run_backtest
from canary.app.wiring.backtest import backtest_services
from canary.app.wiring.home import Home
from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.hedging.agent import stopped_cleanly
from canary.cli.hedging.backtest.options import comma_separated, grid_of, strategy_choices
from canary.cli.hedging.backtest.read import OutputRoot, ParquetFolder, present, tidy
from canary.cli.hedging.options import flags_among, option
from canary.cli.hedging.score import BorrowPct, CostBps, FillDelay
from canary.cli.output import console, note, print_json, say, wrapped
from canary.cli.saving import ForceFlag, HtmlFile
from canary.common.checking import checked
from canary.hedging.deciders.factory import built_in
from canary.hedging.jobs.backtest.estimate import estimate, in_words
from canary.hedging.model.backtests.backtest import BacktestRequest, ResumeRequest
from canary.hedging.model.runs.report import Costs

Count = int | None
Amount = float | None
Words = list[str] | None


def backtest(
    context: typer.Context,
    start: Annotated[date | None, day_option(help="The first day.")] = None,
    end: Annotated[date | None, day_option(help="The last day.")] = None,
    strategy: Annotated[Words, option("NAME", "Who decides. Name several to compare them.")] = None,
    agent_cmd: Annotated[Words, option("[LABEL=]CMD", "An outside agent; it may repeat.")] = None,
    param: Annotated[Words, option("NAME=VALUE", "For each strategy that has it.")] = None,
    window_days: Annotated[
        Count, option("N", "Calendar days in a window; else one window.")
    ] = None,
    step_days: Annotated[Count, option("N", "Calendar days between starts, to overlap.")] = None,
    formation_days: Annotated[Count, option("N", "Days of history for selection (365).")] = None,
    symbols: Annotated[Words, option("A,B,...", "Narrow the pool.")] = None,
    pair: Annotated[str | None, option("A,B", "Trade this pair, and select none.")] = None,
    grid: Annotated[Words, option("NAME=A,B,...", "Sweep a parameter; it may repeat.")] = None,
    repeats: Annotated[Count, option("N", "Run a model that many times.")] = None,
    cutoff: Annotated[date | None, day_option(help="Split the scores after this day.")] = None,
    cost_bps: CostBps = None,
    borrow_pct: BorrowPct = None,
    fill_delay: FillDelay = None,
    max_model_turns: Annotated[Count, option("N", "Model calls in all (2,000).")] = None,
    max_model_tokens: Annotated[Count, option("N", "Model tokens in all (10,000,000).")] = None,
    input_price: Annotated[Amount, option("PRICE", "Dollars for a million tokens in.")] = None,
    output_price: Annotated[Amount, option("PRICE", "Dollars for a million tokens out.")] = None,
    max_cost: Annotated[Amount, option("AMOUNT", "Dollars, at those or at list prices.")] = None,
    only_estimate: Annotated[
        bool, typer.Option("--estimate", help="Estimate the model's tokens and cost, and stop.")
    ] = False,
    concurrency: Annotated[Count, option("N", "Agents' windows at once (4; up to 40).")] = None,
    name: Annotated[str | None, option("ID", "Name the backtest.", "--id")] = None,
    resume: Annotated[str | None, option("ID", "Redo what a backtest left unfinished.")] = None,
    output_root: OutputRoot = None,
    parquet: ParquetFolder = None,
    html: HtmlFile = None,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Run deciders over date windows, and score them with and without costs.

    Each window selects a pair on its first trading day, then makes one decision a day.

    A strategy is cointegration (the default), distance, momentum, hold, agent or module:object.
    NAME,entry=1.5 sets one's parameter.
    """
    asked = flags_among(context, BacktestRequest.model_fields)
    prices = flags_among(context, ("input_price", "output_price"))
    param = [*(param or ()), *(f"{which}={price}" for which, price in prices.items())]
    parsed = {
        "strategies": strategy_choices(strategy or [], agent_cmd or [], param),
        "symbols": comma_separated(symbols or []),
        "grid": grid_of(grid or []),
        "costs": flags_among(context, Costs.model_fields),
    }
    asked |= {field: value for field, value in parsed.items() if value}
    if context.invoked_subcommand:
        if any((asked, name, resume, output_root, parquet, html, as_json, only_estimate)):
            context.fail(f"Put the options after {context.invoked_subcommand}.")
        return
    if resume and (asked.keys() - ResumeRequest.model_fields.keys() or name or only_estimate):
        context.fail("--resume keeps the backtest's settings; only its limits can change.")
    if not resume and not (start and end):
        context.fail("Give --start and --end, or --resume ID.")
    request = _request(asked, resume, on_stack=bool(context.find_root().obj))
    home = home_of(context)
    if only_estimate:
        _print_estimate(home, request, as_json)
        return
    with stopped_cleanly():
        backtest_id = run_with_progress(home, request, name)
    report = present(home, backtest_id, output_root, parquet, html, force=force, as_json=as_json)
    if any(result.conduct for result in report.results):  # Its windows were stored day by day.
        tidy(home)
    if report.status != "completed":
        raise typer.Exit(1)


def run_with_progress(home: Home, request: Request, name: str | None) -> str:
    terminal = console(stderr=True)
    columns = progress.TextColumn("Windows"), progress.BarColumn(), progress.MofNCompleteColumn()
    with progress.Progress(
        *columns, console=terminal, transient=True, disable=not terminal.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)

        def advance(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)

        return run_backtest(home, request, name, progress=advance, tell=note)


def _print_estimate(home: Home, request: Any, as_json: bool) -> None:
    guess = estimate(backtest_services(home), request)
    if as_json:
        print_json({"estimate": guess and guess.model_dump()})
    else:
        say(wrapped(" ".join(in_words(guess, request)) if guess else "No strategy uses a model."))


def _request(flags: dict[str, Any], resume: str | None, *, on_stack: bool) -> Request:
    if resume:
        return checked(ResumeRequest, flags | {"resume": resume}, "The backtest")
    request = checked(BacktestRequest, flags, "The backtest")
    if on_stack:  # What can be refused here is refused before AWS is asked anything.
        for choice in request.strategies:
            # With a grid, only whole settings can be judged.
            built_in(choice.name, {} if request.grid else choice.parameters)
    return request
