"""The report of any run: a decider's, or an outside agent's."""

from collections.abc import Iterator
from datetime import date

from canary.common.errors import NotFound
from canary.hedging.model.backtests.backtest import AGENTS, COMMAND
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.report import Costs, DayReport, RunHead, RunReport, SelectionReport
from canary.hedging.model.runs.run import SIDES, Figures, Run, Strategy
from canary.hedging.scoring.luck import draws_of, luck_of
from canary.hedging.scoring.performance import (
    accounts_of,
    curves_of,
    effects_of,
    on_time,
    rank_of,
    scores_of,
)

MEMORY_WARNING = (
    "A language model may remember this period from its training. Only dates after its "
    "training cut-off test its judgement."
)
MASKED_WARNING = (
    "The masked market showed no real symbol, date, price level, volume, news or filing, but the "
    "real daily returns. Of your own text, only the tickers and dates in `instructions` are masked."
)
SAME_DAY_WARNING = (
    "News or filings in the benchmark's layout were visible on their own date, as in the "
    "benchmark, though they may have come out after that day's close."
)
_NOT_FIGURES = ("reason", "transcript")


def report_run(
    run: Run, view: MarketView | None = None, costs: Costs | None = None, *, with_luck: bool = True
) -> RunReport:
    """At the prices in the run. `view` adds the beta and the rank."""
    costs = costs or Costs()
    accounts = accounts_of(run, costs)
    selection = SelectionReport(**run.selection) if run.selection else None
    strategy = run.strategy or Strategy(COMMAND, {})  # Anything may have decided a bare file.
    warnings = list(caveats(strategy, view, run.start, run.end))
    if selection and not selection.passed:
        warnings.append(selection.reason)
    if run.closing and run.scored != run.records:
        warnings.append(
            f"A leg had no price on {run.closing.date}, so the position is valued at its next one."
        )
    return RunReport(
        **dict(head_of(run)),
        parameters=dict(strategy.parameters),
        start=run.start,
        end=run.end,
        costs=costs,
        scores=scores_of(accounts, view),
        effects=effects_of(accounts),
        rank=rank_of(accounts.benchmark, view),
        selection=selection,
        curves=curves_of(accounts),
        days=list(day_reports(run)),
        warnings=warnings,
        luck=luck_of(draws_of(run)) if with_luck else None,
    )


def caveats(
    strategy: Strategy, view: MarketView | None, start: date | None, end: date | None
) -> Iterator[str]:
    """What it may have known of these days. The built-in rules read only prices."""
    name, parameters = strategy
    if name in AGENTS and parameters.get("masked"):
        yield MASKED_WARNING
        return
    if name == "agent":
        yield MEMORY_WARNING
    reads_news = name in AGENTS or ":" in name
    if reads_news and view and start and end and view.sees_same_day(view.pool, start, end):
        yield SAME_DAY_WARNING


def head_of(run: Run) -> RunHead:
    strategy = run.strategy.name if run.strategy else None
    return RunHead(**run.pair._asdict(), model=run.model, status=run.status, strategy=strategy)


def day_reports(run: Run) -> Iterator[DayReport]:
    side = 0
    for day, left, right, action in run.records:
        _, first_left, first_right, _ = run.records[0]
        before, side = side, SIDES.get(action, side)
        figures: Figures = run.figures.get(day, {})
        yield DayReport(
            date=day,
            action=action,
            side=side,
            traded=side != before,
            left_price=left,
            right_price=right,
            spread_pct=round(100 * (left / first_left - right / first_right), 4),
            reason=figures.get("reason"),
            figures={name: value for name, value in figures.items() if name not in _NOT_FIGURES},
            has_transcript="transcript" in figures,
            decided_at=run.decided.get(day),
            on_time=on_time(day, run.decided[day]) if day in run.decided else None,
        )


def one_day(run: Run, day: date) -> DayReport:
    """With its transcript."""
    for found in day_reports(run):
        if found.date == day:
            return DayReport(
                **dict(found) | {"transcript": run.figures.get(day, {}).get("transcript")}
            )
    raise NotFound(f"The run has no record for {day}.", code="unknown_day")
