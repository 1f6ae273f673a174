"""One day of a run, with the first-day rules: pick the pair once, then decide and record."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any

from canary.common.calendars.nyse import is_session
from canary.common.errors import BadInput
from canary.common.record import Record
from canary.hedging.deciders.base import Decider
from canary.hedging.deciders.driver import Fixed, advance, open_run
from canary.hedging.deciders.rules.formation import fitted_days, short_formation
from canary.hedging.jobs.live import Deciders
from canary.hedging.jobs.runs import check_pair
from canary.hedging.model.backtests.backtest import DEFAULT_FORMATION_DAYS, DEFAULT_STRATEGY
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.days import Reason, check_day, latest_common_date
from canary.hedging.model.runs.result_file import YEARS
from canary.hedging.model.runs.run import Action, Pair, Run, Status, Strategy
from canary.hedging.scoring.audit import price_doubts
from canary.hedging.store.runs import Runs


@dataclass(frozen=True, kw_only=True)
class StepRequest:
    model: str
    day: date | None = None
    """None: the newest date that has prices."""
    first_day: bool = False
    pair: Pair | None = None
    """None on a first day: the strategy selects one."""
    action: Action | None = None
    """None: the strategy decides."""
    strategy: str | None = None
    """None: the run's own, or on a first day the default."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    status: Status | None = None
    live: bool | None = None
    clock: Callable[[], datetime] | None = None
    """Tells a live run when the day was decided."""


class StepResult(Record):
    date: date
    left: str
    right: str
    model: str
    reason: Reason
    action: Action | None
    """None if nothing was recorded."""
    prices: dict[str, float]
    explanation: str | None
    """Why this action, or why none."""
    selection: str | None
    """Why this pair, on the day that it was selected."""
    path: str | None
    total_records: int
    live: bool
    warnings: list[str]


def step_run(runs: Runs, view: MarketView, asked: StepRequest, deciders: Deciders) -> StepResult:
    run = runs.find(asked.model)
    _check_first_day(runs, asked, run)
    pair = run.pair if run else asked.pair
    if run and asked.pair:
        check_pair(runs, run, asked.pair)
    if pair:
        view.pair(*pair)
    day = asked.day or _newest_day(view, pair)
    if day.year not in YEARS:
        raise BadInput(f"The date {day} is not between {YEARS[0]} and {YEARS[-1]}.")
    if run and run.records and day < run.records[0].date:
        raise BadInput(
            f"The run starts on {run.records[0].date}, when its pair was chosen. "
            f"A decision for {day} would rest on later data."
        )
    warnings: list[str] = []
    if run is None:
        asked, warnings = _with_fitted_formation(view.until(day), asked, deciders)
        run = _open(view, asked, day, deciders)
    if asked.action:
        decider: Decider = Fixed(action=asked.action)
    else:
        run, decider = _with_decider(run, asked, deciders)
    # The whole view, as only later data can tell a leg that is missing from one that is late.
    check, action = check_day(view, run.pair, day), None
    if check.prices:
        run = _record(runs, asked, advance(view, decider, run, [day]), day)
        action = next(record.action for record in run.records if record.date == day)
    selected = action and day == run.records[0].date
    return StepResult(
        date=day,
        **run.pair._asdict(),
        model=run.model,
        reason=check.reason,
        action=action,
        prices=dict(zip(run.pair, check.prices or (), strict=False)),
        explanation=run.figures.get(day, {}).get("reason")
        if action
        else check.explain(run.pair, day),
        selection=run.selection["reason"] if selected and run.selection else None,
        path=runs.place(run) if run.records else None,
        total_records=len(run.records),
        live=run.live,
        # After a split or a dividend, earlier records are on another basis than today's.
        warnings=[*warnings, *price_doubts(run, view)],
    )


def _check_first_day(runs: Runs, asked: StepRequest, run: Run | None) -> None:
    if asked.first_day and run:
        raise BadInput(
            f"{runs.place(run)} already exists, and --first-day would overwrite that run. "
            f"{runs.way_to_start_again(run)}",
            code="run_exists",
        )
    if not asked.first_day and run is None:
        raise no_run(asked.model)


def no_run(model: str | None) -> BadInput:
    return BadInput(
        f"There is no run{f' of {model}' if model else ''} yet, and so no pair. Start one with "
        "--first-day, or check --model, and --output-root or --store.",
        code="no_run",
    )


def _newest_day(view: MarketView, pair: Pair | None) -> date:
    loaded = view.loaded()
    symbols = pair or (loaded if len(loaded) > 1 else view.pool)
    if absent := [symbol for symbol in symbols if view.last_date(symbol) is None]:
        raise BadInput(
            f"No prices are loaded for {', '.join(absent)}. Run `canary hedging load PATH`"
            + ("." if pair else ", or set the pool with `canary hedging pool`."),
            code="not_loaded",
        )
    if pair and (latest := latest_common_date(view, pair)):
        return latest
    for day in filter(is_session, reversed(view.history(symbols).dates)):
        return day
    raise BadInput("The pool's symbols have no date in common. Give --date.", code="not_loaded")


def _with_fitted_formation(
    view: MarketView, asked: StepRequest, deciders: Deciders
) -> tuple[StepRequest, list[str]]:
    """As in a backtest, a formation that was not asked for shrinks to the prices that there are."""
    if "formation_days" in asked.parameters or (asked.pair and asked.action):
        return asked, []
    symbols = asked.pair or view.pool
    own = deciders(asked.strategy or DEFAULT_STRATEGY, asked.parameters).formation_days
    if own != DEFAULT_FORMATION_DAYS or (days := fitted_days(view, symbols)) == own:
        return asked, []
    parameters = {**asked.parameters, "formation_days": days}
    return replace(asked, parameters=parameters), short_formation(view, symbols, days)


def _open(view: MarketView, asked: StepRequest, day: date, deciders: Deciders) -> Run:
    if asked.pair:
        return Run(pair=asked.pair, model=asked.model)
    name = asked.strategy or DEFAULT_STRATEGY
    run = open_run(view, deciders(name, asked.parameters), day, name=name, model=asked.model)
    return replace(run, strategy=None) if asked.action else run


def _with_decider(run: Run, asked: StepRequest, deciders: Deciders) -> tuple[Run, Decider]:
    own = run.strategy
    if not (own or asked.strategy or asked.first_day):
        raise BadInput(f"The run of {run.model} has no strategy. Give --action or --strategy.")
    name = asked.strategy or (own.name if own else DEFAULT_STRATEGY)
    kept = own.parameters if own and own.name == name else {}
    decider = deciders(name, {**kept, **asked.parameters})
    if own and (name != own.name or any(decider.parameters.get(k) != kept[k] for k in kept)):
        raise BadInput(
            f"The run of {run.model} is decided by {own.name}, with the parameters of its first "
            "day. Leave out --strategy and --param, or start another run with --model."
        )
    return replace(run, strategy=Strategy(name, decider.parameters)), decider


def _record(runs: Runs, asked: StepRequest, run: Run, day: date) -> Run:
    """Lay the day of `run` over the run that is kept."""
    if asked.live and run.strategy is None:
        raise BadInput("--live needs a run that a strategy decides. Give --strategy.")
    record = next(record for record in run.records if record.date == day)
    figures = {day: run.figures[day]} if day in run.figures else None

    def change(old: Run | None) -> Run:
        # Checked again: another step may have started or deleted the run meanwhile.
        _check_first_day(runs, asked, old)
        new = old or run
        check_pair(runs, new, run.pair)
        new = replace(
            new.with_records(record, figures=figures),
            strategy=run.strategy,
            status=asked.status or new.status,
            live=new.live if asked.live is None else asked.live,
        )
        return new.decided_at(asked.clock(), [record]) if new.live and asked.clock else new

    return runs.update(asked.model, change)
