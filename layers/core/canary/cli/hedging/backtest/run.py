"""Starting or resuming a backtest, here or on a stack."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from canary.app.wiring.home import Home
from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.hedging.agent import stopped_cleanly
from canary.cli.hedging.backtest.options import (
    OutputRoot,
    ParquetFolder,
    comma_separated,
    grid_of,
    strategy_choices,
)
from canary.cli.hedging.backtest.read import present, tidy
from canary.cli.hedging.options import without_none
from canary.cli.hedging.score import BorrowPct, CostBps, FillDelay
from canary.cli.output import console, note, print_json, say, wrapped
from canary.cli.saving import ForceFlag, HtmlFile

if TYPE_CHECKING:
    from canary.hedging.model.backtests.backtest import BacktestRequest, ResumeRequest


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


def backtest(
    context: typer.Context,
    start: Annotated[date | None, day_option(help="The first day.")] = None,
    end: Annotated[date | None, day_option(help="The last day.")] = None,
    strategy: Annotated[
        list[str] | None,
        _option(
            "NAME",
            "cointegration (the default), distance, momentum, hold, agent or module:object. "
            "Name several to compare them; NAME,entry=1.5 sets one's parameter.",
        ),
    ] = None,
    agent_cmd: Annotated[
        list[str] | None,
        _option("[LABEL=]CMD", "An outside agent, as in `canary hedging run`. It may be repeated."),
    ] = None,
    param: Annotated[
        list[str] | None, _option("NAME=VALUE", "A parameter, for each strategy that has it.")
    ] = None,
    window_days: Annotated[
        int | None, _option("N", "Calendar days in a window. Without it there is one window.")
    ] = None,
    step_days: Annotated[
        int | None, _option("N", "Calendar days between starts. Fewer than a window overlap.")
    ] = None,
    formation_days: Annotated[
        int | None, _option("N", "Calendar days of history for selection (365, if loaded).")
    ] = None,
    symbols: Annotated[list[str] | None, _option("A,B,...", "Narrow the pool.")] = None,
    pair: Annotated[str | None, _option("A,B", "Trade this pair, and select none.")] = None,
    grid: Annotated[
        list[str] | None,
        _option("NAME=A,B,...", "Sweep a parameter. Repeat it to run every combination."),
    ] = None,
    repeats: Annotated[int | None, _option("N", "Run a model that many times.")] = None,
    cutoff: Annotated[
        date | None, day_option(help="Split the scores at a model's training cut-off.")
    ] = None,
    cost_bps: CostBps = None,
    borrow_pct: BorrowPct = None,
    fill_delay: FillDelay = None,
    max_model_turns: Annotated[
        int | None, _option("N", "Model calls in the whole backtest (2,000).")
    ] = None,
    max_model_tokens: Annotated[
        int | None, _option("N", "Model tokens in the whole backtest (10,000,000).")
    ] = None,
    input_price: Annotated[
        float | None, _option("PRICE", "The model's price for a million tokens in.")
    ] = None,
    output_price: Annotated[
        float | None, _option("PRICE", "The model's price for a million tokens out.")
    ] = None,
    max_cost: Annotated[
        float | None, _option("AMOUNT", "What the models may cost, at those or their list prices.")
    ] = None,
    only_estimate: Annotated[
        bool, typer.Option("--estimate", help="Estimate the model's tokens and cost, and stop.")
    ] = False,
    concurrency: Annotated[
        int | None, _option("N", "Agents' windows, or a stack's batches, at once (4; up to 40).")
    ] = None,
    name: Annotated[str | None, _option("ID", "Name the backtest.", "--id")] = None,
    resume: Annotated[str | None, _option("ID", "Redo what a backtest left unfinished.")] = None,
    output_root: OutputRoot = None,
    parquet: ParquetFolder = None,
    html: HtmlFile = None,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Run deciders over date windows, and score them with and without costs.

    Each window selects a pair on its first trading day, then makes one decision a day.
    """
    limits = without_none(
        max_model_turns=max_model_turns,
        max_model_tokens=max_model_tokens,
        max_cost=max_cost,
        concurrency=concurrency,
    )
    prices = without_none(input_price=input_price, output_price=output_price)
    param = [*(param or ()), *(f"{which}={price}" for which, price in prices.items())]
    chosen = strategy or agent_cmd or param
    asked = without_none(
        start=start,
        end=end,
        strategies=strategy_choices(strategy or [], agent_cmd or [], param) if chosen else None,
        window_days=window_days,
        step_days=step_days,
        formation_days=formation_days,
        symbols=comma_separated(symbols) if symbols else None,
        pair=pair,
        grid=grid_of(grid) if grid else None,
        repeats=repeats,
        cutoff=cutoff,
        costs=without_none(cost_bps=cost_bps, borrow_pct=borrow_pct, fill_delay=fill_delay) or None,
    )
    if context.invoked_subcommand:
        if any((asked, limits, name, resume, output_root, parquet, html, as_json, only_estimate)):
            context.fail(f"Put the options after {context.invoked_subcommand}.")
        return
    if resume and (asked or name or only_estimate):
        context.fail("--resume keeps the backtest's settings; only its limits can change.")
    if not resume and not (start and end):
        context.fail("Give --start and --end, or --resume ID.")
    request = _request(asked | limits, resume, on_stack=bool(context.find_root().obj))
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


def run_with_progress(
    home: Home, request: "BacktestRequest | ResumeRequest", name: str | None = None
) -> str:
    from rich import progress

    from canary.app.backtest import run_backtest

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
    from canary.app.wiring.backtest import backtest_services
    from canary.hedging.jobs.backtest.estimate import estimate, in_words

    guess = estimate(backtest_services(home), request)
    if as_json:
        print_json({"estimate": guess and guess.model_dump()})
    else:
        say(wrapped(" ".join(in_words(guess, request)) if guess else "No strategy uses a model."))


def _request(
    flags: dict[str, Any], resume: str | None, *, on_stack: bool
) -> "BacktestRequest | ResumeRequest":
    from canary.common.checking import checked
    from canary.hedging.deciders.factory import built_in
    from canary.hedging.model.backtests.backtest import BacktestRequest, ResumeRequest

    if resume:
        return checked(ResumeRequest, flags | {"resume": resume}, "The backtest")
    request = checked(BacktestRequest, flags, "The backtest")
    if on_stack:  # What can be refused here is refused before AWS is asked anything.
        for choice in request.strategies:
            # With a grid, only whole settings can be judged.
            built_in(choice.name, {} if request.grid else choice.parameters)
    return request
