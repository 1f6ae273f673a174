"""`score`: the figures of any result file, or several side by side."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from canary.cli.common import JsonFlag, day_option, home_of
from canary.cli.hedging.tables import (
    figure,
    print_paragraph,
    print_table,
    print_warnings,
    sparkline,
)
from canary.cli.output import print_json, say
from canary.common.errors import BadInput

if TYPE_CHECKING:
    from canary.hedging.model.runs.detail import RunDetail
    from canary.hedging.model.runs.report import Costs, LiveRecord, Performance
    from canary.hedging.model.runs.run import Run

CostBps = Annotated[
    float | None, typer.Option(metavar="BPS", help="The cost of each leg's trade, in basis points.")
]
BorrowPct = Annotated[
    float | None, typer.Option(metavar="PCT", help="The yearly fee on the short leg, in per cent.")
]
FillDelay = Annotated[
    int | None, typer.Option(metavar="DAYS", help="Trading days from a decision to its fill.")
]

_CURVE_WIDTH = 56
Reprice = Annotated[
    bool, typer.Option("--reprice", help="Score the decisions at the loaded prices.")
]
OneDay = Annotated[
    date | None, day_option("--day", help="Show one day's decision, with its tool calls.")
]


def score(
    context: typer.Context,
    paths: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Result files, or folders of them.")
    ],
    cost_bps: CostBps = None,
    borrow_pct: BorrowPct = None,
    fill_delay: FillDelay = None,
    reprice: Reprice = False,
    day: OneDay = None,
    as_json: JsonFlag = False,
) -> None:
    """Score result files, beside their pair held.

    The recorded prices are used, so no data is needed. Where prices are loaded, they are compared
    with the recorded ones, and a run whose returns agree with them is ranked among all pairs.
    """
    from canary.hedging.scoring.audit import detail_of
    from canary.hedging.store.market.views import open_market
    from canary.hedging.store.runs_folder import read_result

    costs, files = costs_of(cost_bps, borrow_pct, fill_delay), result_files(paths)
    runs = [read_result(path) for path in files]
    if day and len(runs) > 1:
        raise typer.BadParameter("--day shows one run: give one file.")
    if day:
        print_one_day(runs[0], day, as_json=as_json)
        return
    view = open_market(home_of(context).store)
    details = [detail_of(run, view, costs, reprice=reprice) for run in runs]
    if len(details) == 1:
        print_run(details[0], as_json=as_json)
        return
    named = list(zip(files, details, strict=True))
    for path, detail in named:
        print_warnings(detail.warnings, f"{path}: ")
    if len({(detail.start, detail.end) for detail in details}) > 1:
        print_warnings(["The runs cover different dates, so their returns do not compare."])
    if as_json:
        print_json({"runs": [{"file": str(p)} | d.model_dump(mode="json") for p, d in named]})
    else:
        _print_comparison(named)


def costs_of(cost_bps: float | None, borrow_pct: float | None, fill_delay: int | None) -> "Costs":
    from canary.common.checking import checked
    from canary.hedging.model.runs.report import Costs

    given = {"cost_bps": cost_bps, "borrow_pct": borrow_pct, "fill_delay": fill_delay}
    return checked(Costs, {k: v for k, v in given.items() if v is not None}, "The costs")


def result_files(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        found = [path]
        if path.is_dir():
            found = sorted(path.rglob("hedging_*.json"))
        if not found:
            raise BadInput(f"{path} holds no result file named hedging_*.json.")
        files += found
    return list(dict.fromkeys(files))


def print_one_day(run: "Run", day: date, *, as_json: bool) -> None:
    from canary.cli.hedging.backtest.render_window import print_day
    from canary.hedging.scoring.report import one_day

    (print_json if as_json else print_day)(one_day(run, day))


def print_run(run: "RunDetail", *, as_json: bool) -> None:
    from canary.cli.hedging.cells import SHARPE_KEY, has_sharpe, luck_sentence, sharpe_alone

    print_warnings(run.warnings)
    if as_json:
        print_json(run)
        return
    say(f"{run.left}/{run.right} by {run.model} ({run.status})")
    if run.start is None:
        return
    basis = ", at the loaded prices" if run.repriced else ""
    say(f"{run.start} to {run.end}, {run.trading_days} trading days{basis}\n")
    lines: dict[str, Callable[[Performance], str]] = {
        "Cumulative return": lambda p: figure(p.cumulative_return_pct, ".3f", "%"),
        "Sharpe ratio": lambda p: sharpe_alone(p, ".3f"),
        "  standard error": lambda p: figure(p.sharpe_error if has_sharpe(p) else None, ".3f"),
        "Maximum drawdown": lambda p: figure(p.max_drawdown_pct, ".3f", "%"),
        "Trades": lambda p: str(p.trades),
        "Time in the market": lambda p: figure(p.time_in_market_pct, ".0f", "%"),
    }
    views = run.scores
    columns = (views.benchmark, views.held_benchmark, views.realistic, views.held_realistic)
    rows = [["", "Benchmark", "", "Realistic", ""], ["", "run", "pair held", "run", "pair held"]]
    print_table(rows + [[label, *map(shown, columns)] for label, shown in lines.items()])
    say()
    _print_curves({"Equity": run.curves.equity.benchmark, "Held": run.curves.equity.held_benchmark})
    if run.rank:
        say(f"Rank {run.rank.place} among the pool's {run.rank.pairs} ordered pairs, each held.")
    if run.luck:
        print_paragraph(luck_sentence(run.luck))
    if run.sharpe is not None and not has_sharpe(run):
        say(SHARPE_KEY)
    if any(day.has_transcript for day in run.days):
        say("--day DATE shows a day's tool calls.")
    _print_key(run.costs)
    if run.live_record:
        _print_live(run.live_record)


def _print_live(live: "LiveRecord") -> None:
    from canary.cli.hedging.cells import sharpe_cell

    rows = [["Trading days", "Decided", "Return", "Sharpe"]]
    for title, days, part in (
        ("Before the next open", live.days_on_time, live.on_time),
        ("Filled in later", live.days_late + live.days_untimed, live.filled_in),
    ):
        gain = figure(part.cumulative_return_pct if part else None, "+z.2f", "%")
        rows.append([title, f"{days:,}", gain, sharpe_cell(part) if part else "-"])
    say()
    print_table(rows)
    untimed = f" Days without a recorded time ({live.days_untimed:,}) count as filled in."
    print_paragraph(
        "Only days decided before the next session opened are a live record."
        + (untimed if live.days_untimed else "")
    )


def _print_curves(curves: dict[str, list[float]]) -> None:
    """On one scale, so that they can be compared."""
    values = [value for curve in curves.values() for value in curve]
    if len(values) <= len(curves):
        return
    low, high = min(values), max(values)
    for label, curve in curves.items():
        line = sparkline(curve, low, high, _CURVE_WIDTH)
        say(f"{label:<6}  {curve[0]:.3f} {line} {curve[-1]:.3f}")
    say()


def _print_comparison(named: Sequence[tuple[Path, "RunDetail"]]) -> None:
    from canary.cli.hedging.cells import sharpe_alone

    models = [run.model for _, run in named]
    rows = [
        ["Model", "Pair", "Return", "Sharpe", "Drawdown", "Trades", "In", "Held", "Net", "Rank"]
    ]
    for path, run in sorted(named, key=lambda each: -each[1].cumulative_return_pct):
        shared = models.count(run.model) > 1 and path.parent.name
        rows.append(
            [
                f"{path.parent.name}/{run.model}" if shared else run.model,
                f"{run.left}/{run.right}",
                figure(run.cumulative_return_pct, ".2f", "%"),
                sharpe_alone(run),
                figure(run.max_drawdown_pct, ".2f", "%"),
                str(run.trades),
                figure(run.time_in_market_pct, ".0f", "%"),
                figure(run.scores.held_benchmark.cumulative_return_pct, ".2f", "%"),
                figure(run.scores.realistic.cumulative_return_pct, ".2f", "%"),
                f"{run.rank.place}/{run.rank.pairs}" if run.rank else "-",
            ]
        )
    print_table(rows, text_columns=2)
    say()
    print_paragraph(
        "In: time in the market. Held: the return of the pair merely held. Net: the realistic "
        "return. Rank: among the pool's ordered pairs, each held."
    )
    _print_key(named[0][1].costs)


def _print_key(costs: "Costs") -> None:
    days = f"{costs.fill_delay} trading day{'' if costs.fill_delay == 1 else 's'} later"
    print_paragraph(
        f"The benchmark fills the same day at no cost. The realistic view fills {days}, and pays "
        f"{costs.cost_bps:g} bps on each leg's trade and {costs.borrow_pct:g}% a year to borrow."
    )
