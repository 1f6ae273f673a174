"""A sweep, a model's repeats and conduct, and a training cut-off, in the terminal."""

from collections.abc import Sequence
from math import inf

from canary.cli.hedging.render import (
    LUCK_HEADS,
    SCORE_HEADS,
    figure,
    gain,
    luck_cells,
    score_cells,
    sharpe_cell,
)
from canary.cli.output import print_paragraph, print_table, say
from canary.common.figures import counted
from canary.hedging.model.backtests.backtest import BacktestReport, Conduct, StrategyReport
from canary.hedging.model.backtests.experiments import Interval, Repeats, Sweep, WalkForward
from canary.hedging.model.runs.report import CutoffSide

_SETTINGS_SHOWN = 10
_SIGNIFICANT = 0.95


def print_experiments(
    report: BacktestReport, results: Sequence[StrategyReport], *, everything: bool
) -> None:
    if report.sweep:
        _print_sweep(report, report.sweep, everything)
    for repeats in report.repeats:
        _print_repeats(repeats)
    splits = [(result.label, result.split) for result in results if result.split]
    if splits:
        say(f"\nEither side of the cut-off, {report.request.cutoff}, in the realistic view")
        rows = (
            [f"{label} {side}", *_side_cells(getattr(split, side))]
            for label, split in splits
            for side in ("before", "after")
        )
        print_table(["", "Days", "Return", "Sharpe", "Drawdown", "Pair held"], rows)
    if agents := [[r.label, *_conduct_cells(r.conduct)] for r in results if r.conduct]:
        heads = "Served by", "Conversations", "Used tools", "Invalid answers", "Unanswered"
        say()
        print_table(["Agent", *heads], agents, words=2)


def _print_sweep(report: BacktestReport, sweep: Sweep, everything: bool) -> None:
    say(f"\nSweep of {counted(sweep.settings, 'setting')}, in the realistic view, best first")
    ranked = sorted((each for each in report.results if each.setting), key=_merit, reverse=True)
    shown = ranked if everything else ranked[:_SETTINGS_SHOWN]
    rows = (
        [each.label, *(score_cells(each.overall.realistic) if each.overall else "-" * 7)]
        for each in shown
    )
    print_table(["Setting", *SCORE_HEADS], rows)
    if len(shown) < len(ranked):
        say(f"The best {len(shown)} only: canary backtest show {report.id} --all")
    if best := sweep.best:
        verdict = "significant" if best.deflated_sharpe >= _SIGNIFICANT else "not significant"
        say()
        print_paragraph(
            f"In hindsight the best is {best.label}, with a Sharpe ratio of {best.sharpe:z.2f}. "
            f"The best of {sweep.settings:,} settings without skill would show about "
            f"{best.sharpe_by_chance:.2f}. Its deflated Sharpe ratio is "
            f"{int(1000 * best.deflated_sharpe) / 1000:.3f}, which is {verdict}: that takes "
            f"{_SIGNIFICANT}."
        )
    if sweep.walk_forward:
        _print_walk_forward(sweep.walk_forward, everything)
    for why in sweep.withheld:
        print_paragraph(why)


def _print_walk_forward(forward: WalkForward, everything: bool) -> None:
    say("\nWalk forward: each window with the setting that was best before it")
    shown = forward.choices if everything else forward.choices[-_SETTINGS_SHOWN:]
    rows = ([str(c.start), c.label, f"{c.earlier_sharpe:z.2f}", gain(c.return_pct)] for c in shown)
    print_table(["Start", "Setting", "Sharpe before", "Return"], rows, words=2)
    held = gain(forward.overall.held_realistic.cumulative_return_pct)
    cells = [*score_cells(forward.overall.realistic)[:3], held, *luck_cells(forward.luck)]
    say()
    print_table(
        ["", *SCORE_HEADS[:3], "Pair held", *LUCK_HEADS],
        [[counted(len(forward.choices), "window"), *cells]],
    )


def _print_repeats(repeats: Repeats) -> None:
    runs, windows = counted(len(repeats.runs), "run"), counted(repeats.windows, "window")
    say(f"\n{repeats.label}: {runs} of {windows}")
    rows = [
        ["Return", *_interval_cells(repeats.return_pct, "%")],
        ["Realistic return", *_interval_cells(repeats.realistic_return_pct, "%")],
        ["Realistic Sharpe", *_interval_cells(repeats.sharpe, "")],
    ]
    print_table(["", "Mean", "95% interval"], rows)
    print_paragraph(
        f"Two runs chose the same pair {repeats.same_pair_pct:.0f}% of the time, and held the same "
        f"position on {repeats.same_position_pct:.0f}% of days. The interval shows how the model "
        "varies, not how the market does."
    )


def _merit(result: StrategyReport) -> float:
    sharpe = result.overall.realistic.sharpe if result.overall else None
    return -inf if sharpe is None else sharpe


def _interval_cells(interval: Interval | None, unit: str) -> list[str]:
    if interval is None:
        return ["-", "-"]
    mean, low, high = (f"{value:+z.2f}{unit}" for _, value in interval)
    return [mean, f"{low} to {high}"]


def _side_cells(side: CutoffSide | None) -> list[str]:
    if side is None:
        return ["-"] * 5
    paid = side.scores.realistic
    return [
        f"{paid.returns:,}",
        gain(paid.cumulative_return_pct),
        sharpe_cell(paid),
        figure(paid.max_drawdown_pct, ".2f", "%"),
        gain(side.scores.held_realistic.cumulative_return_pct),
    ]


def _conduct_cells(conduct: Conduct) -> list[str]:
    return [
        ", ".join(conduct.served_models) or "-",
        f"{conduct.conversations:,}",
        f"{conduct.tool_use_pct:.0f}%",
        f"{conduct.invalid_answer_pct:.0f}%",
        counted(conduct.unanswered_days, "day"),
    ]
