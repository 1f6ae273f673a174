"""A sweep, a model's repeats and a training cut-off, in the terminal."""

from collections.abc import Sequence

from canary.cli.hedging.cells import LUCK_HEADS, count, luck_cells, sharpe_cell
from canary.cli.hedging.tables import figure, print_paragraph, print_table
from canary.cli.output import say
from canary.hedging.model.backtests.backtest import BacktestReport, StrategyReport
from canary.hedging.model.backtests.experiments import Interval, Repeats, Sweep, WalkForward
from canary.hedging.model.runs.report import Period

_SETTINGS_SHOWN = 10
_SIGNIFICANT = 0.95


def print_sweep(report: BacktestReport, sweep: Sweep, *, everything: bool) -> None:
    say(f"\nSweep of {count(sweep.settings, 'setting')}, after costs, best first")
    ranked = sorted((each for each in report.results if each.setting), key=_merit, reverse=True)
    shown = ranked if everything else ranked[:_SETTINGS_SHOWN]
    heads = ["Mean" if report.overlapping else "Return", "Sharpe", "Drawdown", "Trades"]
    print_table([["Setting", *heads], *([each.label, *_setting_cells(each)] for each in shown)])
    if len(shown) < len(ranked):
        say(f"The best {len(shown)} only: canary backtest show {report.id} --all")
    if best := sweep.best:
        over = f"{sweep.windows:,} of the {report.window_count:,} windows"
        verdict = "significant" if best.deflated_sharpe >= _SIGNIFICANT else "not significant"
        say()
        print_paragraph(
            f"In hindsight the best is {best.label}, with a Sharpe ratio of {best.sharpe:z.2f}"
            f"{f' over {over}' if sweep.windows < report.window_count else ''}. The best of "
            f"{sweep.settings:,} settings without skill would show about "
            f"{best.sharpe_by_chance:.2f}. Its deflated Sharpe ratio is "
            f"{int(1000 * best.deflated_sharpe) / 1000:.3f}, which is {verdict}: that takes "
            f"{_SIGNIFICANT}."
        )
    if sweep.walk_forward:
        _print_walk_forward(sweep.walk_forward, everything)
    for why in sweep.withheld:
        print_paragraph(why)


def print_repeats(repeats: Repeats) -> None:
    runs, windows = count(len(repeats.runs), "run"), count(repeats.windows, "window")
    say(f"\n{repeats.label}: {runs} of {windows}")
    print_table(
        [
            ["", "Mean", "95% interval"],
            ["Return", *_interval_cells(repeats.return_pct, "%")],
            ["Realistic return", *_interval_cells(repeats.realistic_return_pct, "%")],
            ["Realistic Sharpe", *_interval_cells(repeats.sharpe, "")],
        ]
    )
    print_paragraph(
        f"Two runs chose the same pair {repeats.same_pair_pct:.0f}% of the time, and held the same "
        f"position on {repeats.same_position_pct:.0f}% of days. The interval shows how the model "
        "varies, not how the market does."
    )


def print_cutoff(report: BacktestReport, results: Sequence[StrategyReport]) -> None:
    rows = [["", "Days", "Return", "Sharpe", "Drawdown", "Held"]]
    for result in results:
        if split := result.split:
            rows.append([f"{result.label} before", *_period_cells(split.before)])
            rows.append([f"{result.label} after", *_period_cells(split.after)])
    if len(rows) > 1:
        say(f"\nEither side of the cut-off, {report.request.cutoff}, after costs")
        print_table(rows)


def _print_walk_forward(forward: WalkForward, everything: bool) -> None:
    say("\nWalk forward: each window with the best setting of the windows before it")
    shown = forward.choices if everything else forward.choices[-_SETTINGS_SHOWN:]
    rows = [
        [str(c.start), c.label, f"{c.earlier_sharpe:z.2f}", f"{c.return_pct:+z.2f}%"] for c in shown
    ]
    print_table([["Start", "Setting", "Sharpe before", "Return"], *rows], text_columns=2)
    paid, held = forward.overall.realistic, forward.overall.held_realistic
    say()
    print_table(
        [
            [count(len(forward.choices), "window"), "Return", "Sharpe", *LUCK_HEADS],
            [
                "Walk forward",
                f"{paid.cumulative_return_pct:+z.2f}%",
                sharpe_cell(paid),
                *luck_cells(forward.luck),
            ],
            ["  held", f"{held.cumulative_return_pct:+z.2f}%", sharpe_cell(held), "", ""],
        ]
    )


def _merit(result: StrategyReport) -> float:
    views = result.overall or result.across
    sharpe = views.realistic.sharpe if views else None
    return float("-inf") if sharpe is None else sharpe


def _setting_cells(result: StrategyReport) -> list[str]:
    if result.overall:
        whole = result.overall.realistic
        gain, sharpe, fall = whole.cumulative_return_pct, sharpe_cell(whole), whole.max_drawdown_pct
        return [f"{gain:+z.2f}%", sharpe, f"{fall:.2f}%", f"{whole.trades:,}"]
    if result.across:
        mean = result.across.realistic
        gain, sharpe, fall = mean.return_pct, sharpe_cell(mean), mean.max_drawdown_pct
        return [f"{gain:+z.2f}%", sharpe, f"{fall:.2f}%", f"{mean.trades:.1f}"]
    return ["failed", "", "", ""]


def _interval_cells(interval: Interval | None, unit: str) -> list[str]:
    if interval is None:
        return ["-", "-"]
    mean, low, high = (f"{value:+z.2f}{unit}" for _, value in interval)
    return [mean, f"{low} to {high}"]


def _period_cells(period: Period | None) -> list[str]:
    if period is None:
        return ["-"] * 5
    paid = period.scores.realistic
    return [
        f"{paid.returns:,}",
        figure(paid.cumulative_return_pct, "+z.1f", "%"),
        sharpe_cell(paid, ".1f"),
        figure(paid.max_drawdown_pct, ".1f", "%"),
        figure(period.scores.held_realistic.cumulative_return_pct, "+z.1f", "%"),
    ]
