"""One window's run, and one day's decision, in the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from canary.cli.hedging.backtest.render import SCORE_HEADS, describe_costs, score_cells
from canary.cli.hedging.cells import count, luck_sentence
from canary.cli.hedging.tables import print_paragraph, print_table, print_warnings
from canary.cli.output import say
from canary.hedging.model.backtests.backtest import WindowDetail
from canary.hedging.model.runs.report import DayReport, RunReport, TranscriptEntry


def print_window(detail: WindowDetail) -> None:
    row = detail.window
    say(f"{row.strategy}, {row.start} to {row.end}{' (short)' * row.short}: {row.status}")
    if row.days_skipped:
        say(f"Partial: {count(row.days_skipped, 'day')} without a price.")
    if detail.run:
        _print_run(detail.run, scored=row.scores is not None)
    if row.failure:
        say()
        print_paragraph(f"Failed on {row.failure.date or 'no one day'}: {row.failure.message}")
        _print_transcript(detail.failed_transcript or [])


def print_day(day: DayReport) -> None:
    say(f"{day.date}  {day.action}  at {day.left_price:g} and {day.right_price:g}")
    print_paragraph(_why(day.reason, day.figures) or "No reason was recorded.")
    if day.decided_at:
        when = "before" if day.on_time else "after"
        say(f"Decided at {day.decided_at:%Y-%m-%d %H:%M} UTC, {when} the next session opened.")
    _print_transcript(day.transcript or [])


def _print_run(run: RunReport, *, scored: bool) -> None:
    if run.selection:
        why = _why(run.selection.reason, run.selection.figures)
        print_paragraph(f"{run.left}/{run.right}. {why}")
        if left_out := run.selection.left_out:
            print_paragraph(f"Left out, for want of prices: {', '.join(left_out)}.")
    if scored:
        say()
        titles = ("Benchmark", "Realistic", "Held", "Held, realistic")
        rows = [[t, *score_cells(score)] for t, (_, score) in zip(titles, run.scores, strict=True)]
        print_table([["", *SCORE_HEADS], *rows])
        say(f"Realistic: {describe_costs(run.costs)}.")
        if run.luck:
            print_paragraph(luck_sentence(run.luck))
    else:
        say(f"It did not reach its end, so it has no score. Days recorded: {len(run.days):,}.")
    trades = [day for day in run.days if day.traded]
    say("\nTrades" if trades else "\nNo trades.")
    for day in trades:
        print_paragraph(f"{day.date}  {day.action:10}  {_why(day.reason, day.figures)}")
    print_warnings(run.warnings)


def _why(reason: str | None, figures: Mapping[str, Any]) -> str:
    listed = ", ".join(f"{name}={value}" for name, value in figures.items())
    return f"{reason or ''}{f' ({listed})' if listed else ''}".strip()


def _print_transcript(entries: Sequence[TranscriptEntry]) -> None:
    for entry in entries:
        say(f"\n[{entry.role}{f' {entry.tool}' if entry.tool else ''}]")
        say("\n".join(f"  {line}" for line in entry.text.splitlines()))
