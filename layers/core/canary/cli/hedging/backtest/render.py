"""A backtest's report in the terminal."""

from collections.abc import Sequence

from canary.cli.hedging.backtest.render_experiments import print_cutoff, print_repeats, print_sweep
from canary.cli.hedging.cells import (
    LUCK_HEADS,
    LUCK_KEY,
    SHARPE_KEY,
    count,
    luck_cells,
    sharpe_cell,
)
from canary.cli.hedging.tables import (
    figure,
    print_paragraph,
    print_table,
    print_warnings,
    sparkline,
)
from canary.cli.output import note, say
from canary.hedging.model.backtests.backtest import (
    MAX_STRATEGIES,
    Across,
    BacktestEntry,
    BacktestList,
    BacktestReport,
    BacktestStatus,
    StrategyReport,
    WindowRow,
)
from canary.hedging.model.backtests.experiments import money
from canary.hedging.model.runs.report import Costs, Performance

SCORE_HEADS = ("Return", "Sharpe", "Drawdown", "Trades", "Turnover", "Active", "Beta")
_ACROSS_HEADS = ("Mean", "Median", "Worst", "Sharpe", "Drawdown", "Trades", "Active", "Beta")
_WINDOWS_SHOWN = 16
_FAILURES_SHOWN = 5
_SPARK_WIDTH = 48


def print_report(report: BacktestReport, *, all_windows: bool = False) -> None:
    """The answer, on standard output. `print_problems` adds the warnings."""
    say(f"Backtest {report.id}")
    print_paragraph(_scope(report))
    # A sweep's settings have a table of their own.
    single = [result for result in report.results if not result.setting]
    scored = [result for result in single if result.across]
    if scored:
        for view, title in (
            ("benchmark", "Benchmark view: same-day fills, no costs"),
            ("realistic", f"Realistic view: {describe_costs(report.request.costs)}"),
        ):
            say(f"\n{title}")
            print_table(_comparison(scored, view, report.overlapping))
        _print_luck(scored)
        _print_curves(scored)
    if report.sweep:
        print_sweep(report, report.sweep, everything=all_windows)
    for repeats in report.repeats:
        print_repeats(repeats)
    best = report.sweep.best.label if report.sweep and report.sweep.best else None
    shown = [r for r in report.results if all_windows or not r.setting or r.label == best]
    print_cutoff(report, shown)
    _print_windows(report, shown, all_windows)
    if used := report.usage:
        cost = "" if used.cost is None else f" At the prices given, that cost {money(used.cost)}."
        say()
        print_paragraph(
            f"The model took {used.turns:,} turns, {used.input_tokens:,} tokens in and "
            f"{used.output_tokens:,} out.{cost}"
        )
    if any(result.across for result in report.results):
        say()
        print_paragraph(
            "± is one standard error; a Sharpe ratio within two of zero could well be luck. "
            f"{SHARPE_KEY} Held is the same pairs, long the left leg throughout. Active is the "
            "time in the market. Rank is a run's place, before costs, among all ordered pairs "
            f"held. {LUCK_KEY}"
        )


def print_problems(report: BacktestReport) -> None:
    print_warnings(report.warnings)
    failed = [(row, row.failure) for row in report.windows.rows if row.failure]
    for row, failure in failed[:_FAILURES_SHOWN]:
        when = f" on {failure.date}" if failure.date else ""
        note(f"Failed: {row.strategy}, window {row.start}{when}: {failure.message}")
    if len(failed) > _FAILURES_SHOWN:
        note(f"{len(failed) - _FAILURES_SHOWN:,} more failed; --json has every cause.")
    if report.progress and not report.progress.stopped:
        note(f"It is {_state(report)}.")
    elif report.resume_command:
        note(f"It is {_state(report)}. To finish it: {report.resume_command}")
    elif report.status is not BacktestStatus.COMPLETED:
        note("It is incomplete, and a resume would keep the data that those windows lack.")


def print_listing(listing: BacktestList) -> None:
    if not listing.backtests:
        say("No backtests yet. Run one with canary backtest --start D --end D.")
    for entry in listing.backtests:
        say(f"{entry.id}  {_state(entry)}")
        span = f"{entry.start} to {entry.end}, {count(entry.window_count, 'window')}"
        labels = entry.strategies
        named = f"{len(labels)} strategies" if len(labels) > MAX_STRATEGIES else ", ".join(labels)
        say(f"  {span}: {named}")


def _state(entry: BacktestEntry) -> str:
    if (so_far := entry.progress) is None:
        return entry.status.value
    done = f"{so_far.completed + so_far.failed:,} of {count(so_far.total, 'run')} done"
    return f"{'stopped' if so_far.stopped else 'running'}, with {done}"


def describe_costs(costs: Costs) -> str:
    delay = {0: "same-day fills", 1: "next-day fills"}
    fills = delay.get(costs.fill_delay, f"fills {costs.fill_delay} days later")
    return f"{fills}, {costs.cost_bps:g} bps a leg, {costs.borrow_pct:g}% a year to borrow"


def score_cells(score: Performance) -> list[str]:
    return [
        figure(score.cumulative_return_pct, "+.2f", "%"),
        sharpe_cell(score),
        figure(score.max_drawdown_pct, ".2f", "%"),
        f"{score.trades:,}",
        figure(score.turnover, ".1f", "x"),
        figure(score.time_in_market_pct, ".0f", "%"),
        figure(score.beta, "z.2f"),
    ]


def _scope(report: BacktestReport) -> str:
    asked, windows = report.request, count(report.window_count, "window")
    if asked.window_days:
        windows += f" of {count(asked.window_days, 'day')}"
    if asked.step_days and asked.step_days != asked.window_days:
        windows += f", one every {count(asked.step_days, 'day')}"
    pool = ", ".join(report.pool) if len(report.pool) <= 12 else f"{len(report.pool)} symbols"
    pairs = f"the pair {'/'.join(asked.pair)}" if asked.pair else f"pairs from {pool}"
    scope = f"{report.start} to {report.end} in {windows}, with {pairs}."
    if report.overlapping:
        return (
            f"{scope} The windows overlap, so they are not chained: figures are per window. "
            "Luck and experiments are judged on the windows that follow one another."
        )
    return scope


def _comparison(results: Sequence[StrategyReport], view: str, overlapping: bool) -> list[list[str]]:
    rows = [["", *(_ACROSS_HEADS if overlapping else SCORE_HEADS)]]
    for result in results:
        for title, name in ((result.label, view), ("  held", f"held_{view}")):
            if overlapping:
                rows.append([title, *_across_cells(getattr(result.across, name))])
            else:
                rows.append([title, *score_cells(getattr(result.overall, name))])
    return rows


def _across_cells(across: Across) -> list[str]:
    returns = across.return_pct, across.median_return_pct, across.worst_return_pct
    return [
        *(figure(gain, "+.1f", "%") for gain in returns),
        sharpe_cell(across, ".1f"),
        figure(across.max_drawdown_pct, ".1f", "%"),
        figure(across.trades, ".1f"),
        figure(across.time_in_market_pct, ".0f", "%"),
        figure(across.beta, "z.2f"),
    ]


def _print_luck(results: Sequence[StrategyReport]) -> None:
    say("\nHow much could be luck")
    rows = [["", "Beat its pair held", *LUCK_HEADS]]
    for result in results:
        beat = f"{result.beat_held:,} of {count(result.completed, 'window')}"
        rows.append([result.label, beat, *luck_cells(result.luck)])
    print_table(rows)


def _print_curves(results: Sequence[StrategyReport]) -> None:
    curves = {result.label: result.curves.equity.realistic for result in results if result.curves}
    if not curves:
        return
    low, high = min(map(min, curves.values())), max(map(max, curves.values()))
    say(f"\nEquity after costs, on one scale from {low:.2f} to {high:.2f}")
    for label, values in curves.items():
        say(f"{label:{max(map(len, curves))}}  {sparkline(values, low, high, _SPARK_WIDTH)}")


def _print_windows(
    report: BacktestReport, results: Sequence[StrategyReport], all_windows: bool
) -> None:
    labels = {result.label for result in results}
    rows = [row for row in report.windows.rows if row.strategy in labels]
    if report.window_count == 1 and rows:
        say()
        _print_rows("Strategy", [row.strategy for row in rows], rows)
        return
    for result in results:
        rows = [row for row in report.windows.rows if row.strategy == result.label]
        shown = rows if all_windows else rows[-_WINDOWS_SHOWN:]
        say(f"\nWindows of {result.label}")
        _print_rows("Start", [f"{row.start}{'†' * row.short}" for row in shown], shown)
        if len(shown) < report.window_count:
            say(f"The last {len(shown)} only: canary backtest show {report.id} --all")


def _print_rows(head: str, names: Sequence[str], rows: Sequence[WindowRow]) -> None:
    heads = [head, "Pair", "Return", "Realistic", "Held", "Sharpe", "Drawdown", "Rank"]
    print_table([heads, *map(_window_cells, names, rows)], text_columns=2)
    notes = ["* no pair passed the test"] if any(row.passed is False for row in rows) else []
    notes += ["‡ partial: days without a price"] * any(row.days_skipped for row in rows)
    if notes := notes + [f"† short: ends on {row.end}" for row in rows[-1:] if row.short]:
        say("   ".join(notes))


def _window_cells(name: str, row: WindowRow) -> list[str]:
    pair = (
        f"{row.left}/{row.right}{'*' * (row.passed is False)}{'‡' * bool(row.days_skipped)}"
        if row.left
        else "-"
    )
    if row.scores is None:
        return [name, pair, row.status.value, *[""] * 5]
    views = row.scores.benchmark, row.scores.realistic, row.scores.held_benchmark
    return [
        name,
        pair,
        *(figure(score.cumulative_return_pct, "+.2f", "%") for score in views),
        sharpe_cell(row.scores.benchmark, ".1f"),
        figure(row.scores.benchmark.max_drawdown_pct, ".1f", "%"),
        str(row.rank.place) if row.rank else "-",
    ]
