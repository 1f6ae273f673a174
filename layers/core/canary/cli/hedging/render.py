"""A run and one of its days in the terminal, and the cells that a backtest's report shares."""

from collections.abc import Mapping, Sequence
from typing import Any

from canary.cli.output import GAP, print_paragraph, print_table, say
from canary.hedging.model.runs.report import (
    MIN_RETURNS,
    DayReport,
    Effects,
    LiveRecord,
    Luck,
    Part,
    Performance,
    RunDetail,
    RunReport,
    RunScore,
    TranscriptEntry,
)

SCORE_HEADS = ("Return", "Sharpe", "Drawdown", "Trades", "Turnover", "Active", "Beta")
LUCK_HEADS = ("Random as good", "Significant")


def figure(value: float | None, form: str, unit: str = "") -> str:
    return "-" if value is None else f"{value:{form}}{unit}"


def gain(value: float | None, places: int = 2) -> str:
    return figure(value, f"+z.{places}f", "%")


def sharpe_cell(score: RunScore | Part, places: int = 2) -> str:
    """With its standard error. None is printed from too few returns."""
    returns = score.returns if isinstance(score, Part) else score.trading_days - 1
    if score.sharpe is None or returns < MIN_RETURNS:
        return "-"
    error = getattr(score, "sharpe_error", None)
    return f"{score.sharpe:z.{places}f}" + ("" if error is None else f" ±{error:.2f}")


def score_cells(score: Performance, places: int = 2) -> list[str]:
    return [
        gain(score.cumulative_return_pct, places),
        sharpe_cell(score, places),
        figure(score.max_drawdown_pct, f".{places}f", "%"),
        f"{score.trades:,}",
        figure(score.turnover, ".1f", "x"),
        figure(score.time_in_market_pct, ".0f", "%"),
        figure(score.beta, "z.2f"),
    ]


def effect_cells(effects: Effects | None) -> list[str]:
    points = (effects.cost_effect_pct, effects.delay_effect_pct) if effects else (None, None)
    return [figure(each, "+z.2f") for each in points]


def luck_cells(luck: Luck | None) -> list[str]:
    return [f"{luck.share_pct:.1f}%", "yes" if luck.significant else "no"] if luck else ["-", "-"]


def print_scores(run: RunReport) -> None:
    titles = ("Benchmark", "Realistic", "Pair held", "Held, realistic")
    views = zip(titles, run.scores, strict=True)
    say()
    print_table(
        ["", *SCORE_HEADS], ([title, *score_cells(score, 3)] for title, (_, score) in views)
    )
    say()
    costs, delay = effect_cells(run.effects)
    print_paragraph(
        f"The benchmark fills the same day at no cost. Realistic is {run.costs.describe()}: "
        f"its costs make {costs} points, and its delay {delay}."
    )
    if run.rank:
        say(f"Rank {run.rank.place} among the pool's {run.rank.pairs} ordered pairs, each held.")
    if luck := run.luck:
        print_paragraph(
            f"Of {luck.streams:,} random decision streams with the same pair, time in the market "
            f"and number of trades, {luck.share_pct:.1f}% did at least as well. "
            f"{'That is significant at 5%.' if luck.significant else 'That could be luck.'}"
        )


def print_run(run: RunDetail) -> None:
    say(f"{run.left}/{run.right} by {run.model} ({run.status})")
    if run.start is None:
        return
    basis = "loaded" if run.repriced else "recorded"
    say(f"{run.start} to {run.end}, {run.trading_days} trading days, at the {basis} prices")
    print_scores(run)
    if own := run.recorded:
        print_paragraph(
            "On the run's own days and prices, its return would be "
            f"{gain(own.cumulative_return_pct, 3)}, and its drawdown {own.max_drawdown_pct:.3f}%."
        )
    if any(day.has_transcript for day in run.days):
        say("--day DATE shows a day's tool calls.")
    if run.live_record:
        _print_live(run.live_record)


def _print_live(live: LiveRecord) -> None:
    def cells(days: int, part: Part | None) -> list[str]:
        earned = [gain(part.cumulative_return_pct), sharpe_cell(part)] if part else ["-", "-"]
        return [f"{days:,}", *earned]

    rows = [
        ["Live: before the next open", *cells(live.days_on_time, live.on_time)],
        ["Filled in later", *cells(live.days_late + live.days_untimed, live.filled_in)],
    ]
    say()
    print_table(["Decided", "Days", "Return", "Sharpe"], rows)


def print_day(day: DayReport) -> None:
    say(f"{day.date}  {day.action}  at {day.left_price:g} and {day.right_price:g}")
    print_paragraph(f"Reason: {grounds(day.reason, day.figures) or 'none was recorded.'}")
    if day.decided_at:
        when = "before" if day.on_time else "after"
        say(f"Decided at {day.decided_at:%Y-%m-%d %H:%M} UTC, {when} the next session opened.")
    print_transcript(day.transcript or [])


def grounds(reason: str | None, figures: Mapping[str, Any]) -> str:
    listed = ", ".join(f"{name}={value}" for name, value in figures.items())
    return f"{reason or ''}{f' ({listed})' if listed else ''}".strip()


def print_transcript(entries: Sequence[TranscriptEntry]) -> None:
    for entry in entries:
        say()
        print_paragraph(f"[{entry.role}{f' {entry.tool}' if entry.tool else ''}]")
        say("\n".join(f"{GAP}{line}" for line in entry.text.splitlines()))
