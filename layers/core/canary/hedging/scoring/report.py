"""The report of any run: a decider's, or an outside agent's."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from canary.common.errors import NotFound
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.positions import side_after
from canary.hedging.model.runs.report import Costs, DayReport, RunReport, SelectionReport
from canary.hedging.model.runs.run import Figures, Run
from canary.hedging.scoring.luck import draws_of, luck_of
from canary.hedging.scoring.performance import accounts_of, curves_of, rank_of, scores_of
from canary.hedging.scoring.periods import on_time

MEMORY_WARNING = (
    "A language model may remember this period from its training. Only dates after its "
    "training cut-off test its judgement."
)
MASKED_WARNING = (
    "A masked model was shown no real symbol, date, price level, volume, news or filing. The daily "
    "returns were the real ones."
)
SEED_WARNING = (
    "A seed reaches only servers that speak Chat Completions. Bedrock and OpenAI's Responses API "
    "take none, and their runs vary regardless."
)
_NOT_FIGURES = ("reason", "selection", "transcript")
_TRANSCRIPT_CHARS = 1_000_000


def report_run(
    run: Run, view: MarketView | None = None, costs: Costs | None = None, *, with_luck: bool = True
) -> RunReport:
    """Scores come from the recorded prices. `view` adds the beta and the rank."""
    costs = costs or Costs()
    accounts = accounts_of(run.records, costs)
    selection = selection_of(run)
    warnings = model_warnings(*run.strategy) if run.strategy else []
    if selection and not selection.passed:
        warnings.append(selection.reason)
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
        rank=rank_of(accounts.benchmark.curve, view),
        selection=selection,
        curves=curves_of(accounts),
        days=list(day_reports(run)),
        warnings=warnings,
        luck=luck_of([draws_of(run)]) if with_luck else None,
    )


def model_warnings(strategy: str, parameters: Mapping[str, Any]) -> list[str]:
    if strategy != "agent":
        return []
    seeded = [] if parameters.get("seed") is None else [SEED_WARNING]
    return [MASKED_WARNING if parameters.get("masked") else MEMORY_WARNING, *seeded]


def selection_of(run: Run) -> SelectionReport | None:
    kept = (figures["selection"] for figures in run.figures.values() if "selection" in figures)
    selection = next(kept, None)
    if selection is None:
        return None
    # A backtest keeps transcripts apart, and leaves their keys here.
    entries = selection.get("transcript")
    return SelectionReport(
        **{**selection, "transcript": entries if type(entries) is list else None}
    )


def day_reports(run: Run) -> Iterator[DayReport]:
    transcripts = _newest_transcripts(run)
    side = 0
    for day, left, right, action in run.records:
        _, first_left, first_right, _ = run.records[0]
        before, side = side, side_after(side, action)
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
    entries = run.figures.get(day, {}).get("transcript")
    return DayReport(**dict(found) | {"transcript": entries if type(entries) is list else None})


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
