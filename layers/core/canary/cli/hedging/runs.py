"""`runs`: the runs in the store, which the API and the web page show."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from canary.cli.common import JsonFlag, home_of
from canary.cli.hedging import score
from canary.cli.hedging.options import Model, OutputRoot, folder_at, market_of, parse_model
from canary.cli.hedging.render import gain, sharpe_cell
from canary.cli.output import print_json, print_table, say, warn
from canary.cli.root import new_app
from canary.common.errors import BadInput
from canary.hedging.jobs.runs import check_import, import_run
from canary.hedging.model.runs.report import RunList
from canary.hedging.model.runs.result_file import run_id
from canary.hedging.model.runs.run import Run
from canary.hedging.scoring.audit import record_doubts, summary_of
from canary.hedging.store.runs import StoredRuns
from canary.hedging.store.runs_folder import read_result

app = new_app("Import, list and show the runs in the store.")

Id = Annotated[str, typer.Argument(parser=parse_model, metavar="ID", help="The id or the model.")]


@app.command("import")
def import_files(
    context: typer.Context,
    paths: score.Files,
    model: Model = None,
    overwrite: Annotated[
        bool, typer.Option("--replace", help="Replace a different run of the same model.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Bring result files into the store, which holds one run for each model."""
    stored = _stored(context)
    runs: dict[str, tuple[Path, Run]] = {}
    for path in score.result_files(paths):
        run = read_result(path)
        run = replace(run, model=model or run.model, live=False)
        other, same = runs.setdefault(run_id(run.model), (path, run))
        if same != run:
            raise BadInput(
                f"{other} and {path} would both be the run {run_id(run.model)}. "
                "Import them one by one, each with its own --model."
            )
        if not overwrite:
            check_import(stored.find(run.model), run)
    kept = [import_run(stored, run, overwrite=overwrite) for _, run in runs.values()]
    view = market_of(context)
    warn(*(f"{run.model}: {doubt}" for run in kept for doubt in record_doubts(run, view)))
    summaries = [summary_of(run, view) for run in kept]
    (print_json if as_json else _print_list)(RunList(runs=summaries, total=len(kept)))


@app.command("list")
def list_runs(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the stored runs."""
    (print_json if as_json else _print_list)(_stored(context).listing(market_of(context)))


@app.command()
def show(
    context: typer.Context,
    run: Id,
    cost_bps: score.CostBps = None,
    borrow_pct: score.BorrowPct = None,
    fill_delay: score.FillDelay = None,
    reprice: score.Reprice = False,
    day: score.OneDay = None,
    as_json: JsonFlag = False,
) -> None:
    """Score a stored run."""
    score.show_run(context, _stored(context).get(run), reprice=reprice, day=day, as_json=as_json)


@app.command()
def export(context: typer.Context, run: Id, output_root: OutputRoot = None) -> None:
    """Write a stored run as a result file."""
    found, folder = replace(_stored(context).get(run), live=False), folder_at(output_root)
    say(folder.place(import_run(folder, found, way_out="Choose another --output-root.")))


@app.command()
def delete(context: typer.Context, run: Id) -> None:
    """Remove a run from the store."""
    _stored(context).delete(run)
    say(f"Deleted the run {run_id(run)}.")


def _stored(context: typer.Context) -> StoredRuns:
    return StoredRuns(home_of(context).store)


def _print_list(listing: RunList) -> None:
    if not listing.runs:
        say("The store holds no runs. `canary hedging runs import FILE` brings one in.")
        return
    rows = (
        [
            run.id,
            f"{run.left}/{run.right}",
            f"live {run.days_on_time or 0}/{run.score.trading_days}" if run.live else run.status,
            str(run.start_date or "-"),
            str(run.end_date or "-"),
            gain(run.score.cumulative_return_pct),
            sharpe_cell(run.score),
            gain((run.recorded or run.score).cumulative_return_pct),
        ]
        for run in listing.runs
    )
    print_table(
        ["Id", "Pair", "Status", "First", "Last", "Return", "Sharpe", "Own prices"], rows, words=5
    )
    if any(run.live for run in listing.runs):
        say("live N/M: N of its M trading days were decided before the next session opened.")
