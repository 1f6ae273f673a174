"""`step`: one day of a run, by a strategy or by the caller's own action."""

from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.hedging import options
from canary.cli.hedging.options import InStore, Model, NewStatus, OutputRoot, option
from canary.cli.output import print_json, print_paragraph, say, warn
from canary.hedging.model.market.records import pool_symbols
from canary.hedging.model.runs.run import Action

if TYPE_CHECKING:
    from canary.hedging.deciders import Decider
    from canary.hedging.jobs.step import StepResult

MANUAL = "manual"

Leg = Annotated[str | None, option("TICKER", "Choose the pair.", parser=options.parse_symbol)]


def step(
    context: typer.Context,
    day: Annotated[date | None, day_option("--date", help="Default: the newest priced.")] = None,
    first_day: Annotated[bool, typer.Option("--first-day", help="Start a new run.")] = False,
    strategy: Annotated[
        str | None,
        option("NAME", "As in `canary backtest`. A run keeps it.", parser=options.parse_strategy),
    ] = None,
    param: Annotated[list[str] | None, option("NAME=VALUE", "A parameter of the strategy.")] = None,
    formation_days: Annotated[int | None, option("N", "Calendar days of history for it.")] = None,
    symbols: Annotated[str | None, option("A,B,...", "Select the pair among these only.")] = None,
    action: Annotated[
        Action | None, typer.Option(case_sensitive=False, help="Decide yourself.")
    ] = None,
    left: Leg = None,
    right: Leg = None,
    model: Model = None,
    status: NewStatus = None,
    live: Annotated[
        bool | None,
        typer.Option("--live/--no-live", help="Have the nightly refresh go on. Implies --store."),
    ] = None,
    output_root: OutputRoot = None,
    in_store: InStore = False,
    as_json: JsonFlag = False,
) -> None:
    """Decide and record one day of a run.

    A weekend or a holiday records HOLD at the previous close. A day without both prices records
    nothing. Without --model, a run is named after its strategy.
    """
    from canary.app.wiring.models import open_decider
    from canary.hedging.deciders.factory import built_in, top_module
    from canary.hedging.jobs.live import keep_decider_folder
    from canary.hedging.jobs.runs import only_model
    from canary.hedging.jobs.step import StepRequest, no_run, step_run
    from canary.hedging.model.backtests.backtest import DEFAULT_STRATEGY

    if bool(left) != bool(right):
        raise typer.BadParameter("give both --left and --right, or neither.")
    if action and (strategy or param) and (left or not first_day):
        raise typer.BadParameter("give --action or --strategy: only one of them can decide.")
    parameters = options.parse_parameters(
        [*(param or ()), *[f"formation_days={formation_days}"] * (formation_days is not None)]
    )
    if strategy and context.find_root().obj:
        built_in(strategy, parameters)  # Refused before AWS is asked anything.
    runs = options.runs_at(context, output_root, in_store or live is not None)
    if first_day:
        model = model or (MANUAL if action else strategy or DEFAULT_STRATEGY)
    elif action and not model and runs.find(MANUAL):
        model = MANUAL
    model = model or strategy or only_model(runs)
    if model is None:
        raise no_run(None)
    view = options.market_of(context)
    if symbols:
        view = view.among(pool_symbols([symbols], "--symbols"))
    asked = StepRequest(
        model=model,
        day=day,
        first_day=first_day,
        pair=options.pair_of(left, right) if left and right else None,
        action=action,
        strategy=strategy,
        parameters=parameters,
        status=status,
        live=live,
        clock=lambda: home_of(context).clock(),
    )

    def decider(name: str, parameters: Mapping[str, Any]) -> "Decider":
        made = open_decider(home := home_of(context), name, parameters)
        if live and (module := top_module(name)):
            keep_decider_folder(home.store, asked.model, module)
        return made

    result = step_run(runs, view, asked, decider)
    warn(*result.warnings)
    if action and result.action not in (action, None):
        warn(f"{result.date} is a {result.reason}, so HOLD is recorded, not {action}.")
    (print_json if as_json else _print)(result)


def _print(result: "StepResult") -> None:
    if result.selection:
        print_paragraph(f"Selected {result.left}/{result.right}. {result.selection}")
    if result.action is None:
        print_paragraph(f"Nothing is recorded ({result.reason}): {result.explanation}.")
        return
    prices = ", ".join(f"{leg} {price:.2f}" for leg, price in result.prices.items())
    say(f"{result.date}  {result.action}  {prices}")
    if result.explanation:
        print_paragraph(f"Reason: {result.explanation}")
    say(f"Record {result.total_records} of {result.path}{' (live)' if result.live else ''}")
