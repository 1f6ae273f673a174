"""The report of any run: a decider's, or an outside agent's."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from canary.common.errors import NotFound
from canary.hedging.model.backtests.backtest import AGENTS, COMMAND
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.report import Costs, DayReport, RunReport, SelectionReport
from canary.hedging.model.runs.run import SIDES, Figures, Run
from canary.hedging.scoring.luck import draws_of, luck_of
from canary.hedging.scoring.performance import (
    accounts_of,
    curves_of,
    effects_of,
    rank_of,
    scores_of,
)
from canary.hedging.scoring.periods import on_time

MEMORY_WARNING = (
    "A language model may remember this period from its training. Only dates after its "
    "training cut-off test its judgement."
)
MASKED_WARNING = (
    "The masked market showed no real symbol, date, price level, volume, news or filing, but the "
    "real daily returns. Of your own text, only the tickers and dates in `instructions` are masked."
)
SEED_WARNING = (
    "A seed reaches only servers that speak Chat Completions. Bedrock and OpenAI's Responses API "
    "take none, and their runs vary regardless."
)
SAME_DAY_WARNING = (
    "News or filings in the benchmark's layout were visible on their own date, as in the "
    "benchmark, though they may have come out after that day's close."
)
_NOT_FIGURES = ("reason", "transcript")
_TRANSCRIPT_CHARS = 1_000_000


def report_run(
    run: Run, view: MarketView | None = None, costs: Costs | None = None, *, with_luck: bool = True
) -> RunReport:
    """At the prices in the run. `view` adds the beta and the rank."""
    costs = costs or Costs()
    accounts = accounts_of(run, costs)
    selection = SelectionReport(**_inline(run.selection)) if run.selection else None
    name, parameters = run.strategy or (COMMAND, {})  # Anything may have decided a bare file.
    warnings = model_warnings(name, parameters)
    if view and run.records:
        warnings += news_warnings(name, parameters, view, run.records[0].date, run.records[-1].date)
    if selection and not selection.passed:
        warnings.append(selection.reason)
    if run.closing and run.scored != run.records:
        warnings.append(
            f"A leg had no price on {run.closing.date}, so the position is valued at its next one."
        )
    return RunReport(
        left=run.pair.left,
        right=run.pair.right,
        model=run.model,
        status=run.status,
        strategy=run.strategy.name if run.strategy else None,
        parameters=dict(run.strategy.parameters) if run.strategy else {},
        start=run.records[0].date if run.records else None,
        end=run.records[-1].date if run.records else None,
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


def model_warnings(strategy: str, parameters: Mapping[str, Any]) -> list[str]:
    if strategy != "agent":
        return [MASKED_WARNING] if strategy == COMMAND and parameters.get("masked") else []
    unsure = not parameters.get("model", "").startswith("ollama:")
    seeded = [SEED_WARNING] if unsure and parameters.get("seed") is not None else []
    return [MASKED_WARNING if parameters.get("masked") else MEMORY_WARNING, *seeded]


def news_warnings(
    strategy: str, parameters: Mapping[str, Any], view: MarketView, start: date, end: date
) -> list[str]:
    """The built-in rules read only prices, and a masked market has nothing else."""
    reads = ":" in strategy or (strategy in AGENTS and not parameters.get("masked"))
    return [SAME_DAY_WARNING] if reads and view.sees_same_day(view.pool, start, end) else []


def _inline(figures: Figures) -> dict[str, Any]:
    """A backtest keeps transcripts apart, and leaves their keys among the figures."""
    entries = figures.get("transcript")
    return {**figures, "transcript": entries if isinstance(entries, list) else None}


def day_reports(run: Run) -> Iterator[DayReport]:
    transcripts = _newest_transcripts(run)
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
            transcript=transcripts.get(day),
            decided_at=run.decided.get(day),
            on_time=on_time(day, run.decided[day]) if day in run.decided else None,
        )


def one_day(run: Run, day: date) -> DayReport:
    """With its transcript, if the run holds that itself."""
    found = next((report for report in day_reports(run) if report.date == day), None)
    if found is None:
        raise NotFound(f"The run has no record for {day}.", code="unknown_day")
    return DayReport(
        **dict(found) | {"transcript": _inline(run.figures.get(day, {}))["transcript"]}
    )


def _newest_transcripts(run: Run) -> dict[Any, Any]:
    """As many as leave the report small enough for one reply."""
    kept, room = {}, _TRANSCRIPT_CHARS
    for day in sorted(run.figures, reverse=True):
        transcript = run.figures[day].get("transcript")
        if isinstance(transcript, list):
            room -= sum(len(entry["text"]) for entry in transcript)
            if room < 0:
                break
            kept[day] = transcript
    return kept
