"""A backtest's report, its list and one of its windows, in the terminal."""

from collections.abc import Sequence
from statistics import median

from canary.cli.hedging.backtest.render_experiments import print_experiments
from canary.cli.hedging.render import (
    LUCK_HEADS,
    SCORE_HEADS,
    effect_cells,
    figure,
    gain,
    grounds,
    luck_cells,
    print_scores,
    print_transcript,
    score_cells,
    sharpe_cell,
)
from canary.cli.output import GAP, note, print_paragraph, print_table, say, warn, wrapped
from canary.common.figures import counted
from canary.hedging.model.backtests.backtest import (
    MAX_STRATEGIES,
    BacktestEntry,
    BacktestList,
    BacktestReport,
    BacktestStatus,
    StrategyReport,
    WindowDetail,
    WindowRow,
)
from canary.hedging.model.backtests.experiments import money

_WINDOWS_SHOWN = 16


def print_report(report: BacktestReport, *, all_windows: bool = False) -> None:
    """The answer, on standard output. `print_problems` adds the warnings."""
    say(f"Backtest {report.id}")
    print_paragraph(_scope(report))
    # A sweep's settings have a table of their own.
    if scored := [result for result in report.results if result.overall and not result.setting]:
        _print_views(report, scored)
        say("\nWhat costs and the delay each add, in points, and how much could be luck")
        print_table(["", "Costs", "Delay", "Beat held", *LUCK_HEADS], map(_yardsticks, scored))
    if staggered := [result for result in scored if result.starts]:
        say("\nRealistic returns from each start date alone")
        print_table(["", "Starts", "Worst", "Median", "Best"], map(_spread, staggered))
    best = report.sweep.best.label if report.sweep and report.sweep.best else None
    shown = [r for r in report.results if all_windows or not r.setting or r.label == best]
    print_experiments(report, shown, everything=all_windows)
    _print_windows(report, [result.label for result in shown] or report.strategies, all_windows)
    if scored:
        say("\n± is one standard error. Held is the same pairs, long the left leg throughout.")
    if used := report.usage:
        cost = "" if used.cost is None else f", at a cost of {money(used.cost)}"
        tokens = f"{used.input_tokens:,} tokens in and {used.output_tokens:,} out"
        say(f"\nThe model took {counted(used.turns, 'turn')}, {tokens}{cost}.")


def print_problems(report: BacktestReport) -> None:
    warn(*report.warnings)
    for row in report.failures:
        assert row.failure
        when = f" on {row.failure.date}" if row.failure.date else ""
        said = f"Failed: {row.strategy}, window {row.start}{when}: {row.failure.message}"
        note(wrapped(said, hang=GAP, width=2000))
    if more := sum(result.failed for result in report.results) - len(report.failures):
        note(f"{more:,} more failed; --json has every cause.")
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
        span = f"{entry.start} to {entry.end}, {counted(entry.window_count, 'window')}"
        labels = entry.strategies
        named = f"{len(labels)} strategies" if len(labels) > MAX_STRATEGIES else ", ".join(labels)
        say(f"  {span}: {named}")


def print_window(detail: WindowDetail) -> None:
    row, run = detail.window, detail.run
    say(f"{row.strategy}, {row.start} to {row.end}{' (short)' * row.short}: {row.status}")
    if row.days_skipped:
        say(f"Partial: {counted(row.days_skipped, 'day')} without a price.")
    if run and (chosen := run.selection):
        print_paragraph(f"{run.left}/{run.right}. {grounds(chosen.reason, chosen.figures)}")
        if chosen.left_out:
            print_paragraph(f"Left out, for want of prices: {', '.join(chosen.left_out)}.")
        if row.scores:
            print_scores(run)
        else:
            say(f"It did not reach its end, so it has no score. Days recorded: {len(run.days):,}.")
        trades = [day for day in run.days if day.traded]
        say("\nTrades" if trades else "\nNo trades.")
        for day in trades:
            print_paragraph(f"{day.date} {day.action}: {grounds(day.reason, day.figures)}")
        warn(*run.warnings)
    if row.failure:
        say()
        print_paragraph(f"Failed on {row.failure.date or 'no one day'}: {row.failure.message}")
        print_transcript(detail.failed_transcript or [])


def _state(entry: BacktestEntry) -> str:
    if (so_far := entry.progress) is None:
        return entry.status.value
    done = f"{so_far.completed + so_far.failed:,} of {counted(so_far.total, 'run')} done"
    return f"{'stopped' if so_far.stopped else 'running'}, with {done}"


def _scope(report: BacktestReport) -> str:
    asked, windows = report.request, counted(report.window_count, "window")
    if asked.window_days:
        windows += f" of {counted(asked.window_days, 'day')}"
    if asked.step_days and asked.step_days != asked.window_days:
        windows += f", one every {counted(asked.step_days, 'day')}"
    pool = ", ".join(report.pool) if len(report.pool) <= 12 else f"{len(report.pool)} symbols"
    pairs = f"the pair {'/'.join(asked.pair)}" if asked.pair else f"pairs from {pool}"
    staggered = " Each day the account is shared among the open windows." * report.overlapping
    return f"{report.start} to {report.end} in {windows}, with {pairs}.{staggered}"


def _print_views(report: BacktestReport, results: Sequence[StrategyReport]) -> None:
    views = {"benchmark": "same-day fills, no costs", "realistic": report.request.costs.describe()}
    for view, terms in views.items():
        scores = {result.label: dict(result.overall) for result in results if result.overall}
        rows = [
            [label, *score_cells(each[view]), gain(each[f"held_{view}"].cumulative_return_pct)]
            for label, each in scores.items()
        ]
        say(f"\n{view.capitalize()} view: {terms}")
        print_table(["", *SCORE_HEADS, "Held"], rows)


def _yardsticks(result: StrategyReport) -> list[str]:
    beat = f"{result.beat_held:,} of {result.completed:,}"
    return [result.label, *effect_cells(result.effects), beat, *luck_cells(result.luck)]


def _spread(result: StrategyReport) -> list[str]:
    starts = [start.realistic_return_pct for start in result.starts]
    return [result.label, f"{len(starts):,}", *(gain(of(starts)) for of in (min, median, max))]


def _print_windows(report: BacktestReport, labels: Sequence[str], all_windows: bool) -> None:
    by_label: dict[str, list[WindowRow]] = {}
    for row in report.windows.rows:
        by_label.setdefault(row.strategy, []).append(row)
    if report.window_count == 1:
        say()
        _print_rows("Strategy", {label: by_label[label][0] for label in labels})
    for label in labels if report.window_count > 1 else ():
        rows = by_label[label][0 if all_windows else -_WINDOWS_SHOWN :]
        say(f"\nWindows of {label}")
        _print_rows("Start", {f"{row.start}{'†' * row.short}": row for row in rows})
        if len(rows) < report.window_count:
            say(f"The last {len(rows)} only: canary backtest show {report.id} --all")


def _print_rows(head: str, named: dict[str, WindowRow]) -> None:
    heads = [head, "Pair", "Return", "Realistic", "Held", "Sharpe", "Drawdown", "Rank"]
    print_table(heads, ([name, *_window_cells(row)] for name, row in named.items()), words=2)
    rows = list(named.values())
    notes = ["* no pair passed the test"] if any(row.passed is False for row in rows) else []
    notes += ["‡ partial: days without a price"] * any(row.days_skipped for row in rows)
    if notes := notes + [f"† short: ends on {row.end}" for row in rows[-1:] if row.short]:
        say("   ".join(notes))


def _window_cells(row: WindowRow) -> list[str]:
    marks = "*" * (row.passed is False) + "‡" * bool(row.days_skipped)
    pair = f"{row.left}/{row.right}{marks}" if row.left else "-"
    if row.scores is None:
        return [pair, row.status.value, *[""] * 5]
    views = row.scores.benchmark, row.scores.realistic, row.scores.held_benchmark
    return [
        pair,
        *(gain(score.cumulative_return_pct) for score in views),
        sharpe_cell(row.scores.benchmark),
        figure(row.scores.benchmark.max_drawdown_pct, ".1f", "%"),
        f"{row.rank.place}/{row.rank.pairs}" if row.rank else "-",
    ]
