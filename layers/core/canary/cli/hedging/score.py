"""`score`: the figures of any result file, or several side by side."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from canary.cli.common import JsonFlag, day_option
from canary.cli.hedging.options import flags_among, market_of, option
from canary.cli.hedging.render import SCORE_HEADS, gain, print_day, print_run, score_cells
from canary.cli.output import print_json, print_table, say, warn
from canary.common.checking import checked
from canary.common.environment import environment
from canary.common.errors import BadInput
from canary.hedging.model.runs.report import Costs, RunDetail
from canary.hedging.model.runs.run import Run
from canary.hedging.scoring.audit import detail_of
from canary.hedging.scoring.report import one_day
from canary.hedging.store.runs_folder import KEPT_FOLDER, read_result

Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Result files, or folders.")]
CostBps = Annotated[float | None, option("BPS", "Basis points on each leg's trade (5).")]
BorrowPct = Annotated[float | None, option("PCT", "The yearly fee on the short leg (0.5).")]
FillDelay = Annotated[int | None, option("DAYS", "Trading days from a decision to its fill (1).")]
Reprice = Annotated[bool, typer.Option("--reprice", help="Refuse a run that loaded prices lack.")]
OneDay = Annotated[date | None, day_option("--day", help="Show one day, with its tool calls.")]


def score(
    context: typer.Context,
    paths: Files,
    cost_bps: CostBps = None,
    borrow_pct: BorrowPct = None,
    fill_delay: FillDelay = None,
    reprice: Reprice = False,
    day: OneDay = None,
    as_json: JsonFlag = False,
) -> None:
    """Score result files, beside their pair held.

    Wherever prices are loaded, they are used, and the run is ranked among all pairs. Without any,
    the recorded prices are.
    """
    costs, files = _costs(context), result_files(paths)
    runs = [_until(read_result(path), environment.as_of) for path in files]
    if len(runs) == 1:
        show_run(context, runs[0], reprice=reprice, day=day, as_json=as_json)
        return
    if day:
        raise typer.BadParameter("--day shows one run: give one file.")
    view = market_of(context)
    details = [detail_of(run, view, costs, reprice=reprice) for run in runs]
    named = list(zip(files, details, strict=True))
    warn(*(f"{path}: {warning}" for path, detail in named for warning in detail.warnings))
    if len({(detail.start, detail.end) for detail in details}) > 1:
        warn("The runs cover different dates, so their returns do not compare.")
    if as_json:
        print_json({"runs": [{"file": str(p)} | d.model_dump(mode="json") for p, d in named]})
    else:
        _print_side_by_side(named)


def _until(run: Run, day: date | None) -> Run:
    if day is None:
        return run
    if not (records := tuple(record for record in run.records if record.date <= day)):
        raise BadInput(f"The run of {run.model} has no record by CANARY_AS_OF, {day}.")
    return replace(run, records=records, closing=None)


def _costs(context: typer.Context) -> Costs:
    return checked(Costs, flags_among(context, Costs.model_fields), "The costs")


def result_files(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        inside = (
            p for p in path.rglob("hedging_*.json") if KEPT_FOLDER not in p.relative_to(path).parts
        )
        found = sorted(inside) if path.is_dir() else [path]
        if not found:
            raise BadInput(f"{path} holds no result file named hedging_*.json.")
        files += found
    return list(dict.fromkeys(files))


def show_run(
    context: typer.Context,
    run: Run,
    *,
    as_json: bool,
    reprice: bool = False,
    day: date | None = None,
) -> None:
    if day:
        (print_json if as_json else print_day)(one_day(run, day))
    else:
        detail = detail_of(run, market_of(context), _costs(context), reprice=reprice)
        warn(*detail.warnings)
        (print_json if as_json else print_run)(detail)


def _print_side_by_side(named: Sequence[tuple[Path, RunDetail]]) -> None:
    models = Counter(run.model for _, run in named)
    rows = (
        [
            str(Path(path.parent.name, run.model)) if models[run.model] > 1 else run.model,
            f"{run.left}/{run.right}",
            *score_cells(run.scores.benchmark)[:4],
            gain(run.scores.realistic.cumulative_return_pct),
            gain(run.scores.held_benchmark.cumulative_return_pct),
            f"{run.rank.place}/{run.rank.pairs}" if run.rank else "-",
            gain((run.recorded or run).cumulative_return_pct),
        ]
        for path, run in sorted(named, key=lambda each: -each[1].cumulative_return_pct)
    )
    heads = ["Model", "Pair", *SCORE_HEADS[:4], "Realistic", "Pair held", "Rank", "Own prices"]
    print_table(heads, rows, words=2)
    say(f"\nRealistic is {named[0][1].costs.describe()}.")
