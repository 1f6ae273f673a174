"""Writing to a run. Its pair is fixed, and its status changes only when one is given."""

from dataclasses import replace

from canary.common.errors import BadInput
from canary.hedging.model.runs.result_file import MAX_RECORDS
from canary.hedging.model.runs.run import DayRecord, Pair, Run, Status
from canary.hedging.store.runs import Runs

_KEEP_BOTH = "Give --model to keep both, or --replace."


def upsert(
    runs: Runs, model: str, pair: Pair, record: DayRecord, *, status: Status | None = None
) -> Run:
    """Add a day, or replace it. Prices, calendar and first-day rules are the caller's concern."""

    def change(old: Run | None) -> Run:
        run = old or Run(pair=pair, model=model)
        check_pair(runs, run, pair)
        run = run.with_records(record)
        if len(run.records) > MAX_RECORDS:
            raise BadInput(f"A run holds up to {MAX_RECORDS:,} records.")
        return replace(run, model=model, status=status or run.status)

    return runs.update(model, change)


def check_pair(runs: Runs, run: Run, pair: Pair) -> None:
    if run.pair != pair:
        raise BadInput(
            f"{runs.place(run)} is a run of {run.pair}, and a run's pair and its order never "
            f"change. To start one of {pair}: {runs.way_to_start_again(run)}",
            code="pair_is_fixed",
        )


def only_model(runs: Runs) -> str | None:
    """For a command that is given no model."""
    models = runs.models()
    if len(models) > 1:
        raise BadInput(f"There are runs of {', '.join(models)[:300]}. Name one with --model.")
    return models[0] if models else None


def check_import(old: Run | None, run: Run, way_out: str = _KEEP_BOTH) -> None:
    """A run may repeat or extend the one that is there."""
    if old and (old.pair != run.pair or not set(old.records) <= set(run.records)):
        raise BadInput(
            f"A different run of {run.model} is there already ({old.pair}, "
            f"{len(old.records)} records). {way_out}"
        )


def import_run(runs: Runs, run: Run, *, overwrite: bool = False, way_out: str = _KEEP_BOTH) -> Run:
    def change(old: Run | None) -> Run:
        if old is None or overwrite:
            return run
        check_import(old, run, way_out)
        figures = {**old.figures, **run.figures}
        return replace(
            run,
            strategy=run.strategy or old.strategy,
            live=old.live,
            selection=run.selection or old.selection,
            figures=figures,
            decided={**run.decided, **old.decided},
        )

    return runs.update(run.model, change)
