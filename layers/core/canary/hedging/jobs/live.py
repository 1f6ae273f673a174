"""Live runs: each night, their deciders catch up on the sessions that they have missed."""

import sys
from collections.abc import Callable, Mapping
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any

from canary.common.calendars.nyse import DAY
from canary.common.errors import BadInput, CanaryError, StoreUnavailable
from canary.common.record import Record
from canary.common.store.base import Data, Store, update
from canary.hedging.deciders.base import Decider
from canary.hedging.deciders.driver import OutOfTime, advance
from canary.hedging.deciders.factory import top_module
from canary.hedging.jobs.provenance import folder_of
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.days import latest_common_date, weekdays
from canary.hedging.model.runs.result_file import run_id
from canary.hedging.model.runs.run import Run, Status
from canary.hedging.scoring.audit import restated
from canary.hedging.store.market.views import open_market
from canary.hedging.store.runs import DECIDER_FOLDERS, StoredRuns

Deciders = Callable[[str, Mapping[str, Any]], Decider]


class Advanced(Record):
    model: str
    days_recorded: int
    unfinished: bool = False
    """Time ran out first. Another call goes on from there."""
    failure: str | None = None


def keep_decider_folder(store: Store, model: str, module: str) -> None:
    """The nightly refresh starts in another folder, and without the shell's `PYTHONPATH`."""
    folder = str(folder_of(sys.modules[module]) or Path.cwd())
    others = [
        run.model
        for run in StoredRuns(store).summaries()
        if run.live and run.id != run_id(model) and top_module(run.strategy or "") == module
    ]

    def change(folders: Data | None) -> Data:
        if others and (kept := (folders or {}).get(module, folder)) != folder:
            raise BadInput(
                f"The live run {others[0]} uses another module named {module}, in {kept}. The "
                "refresh can load only one: rename this one, or stop that run with --no-live."
            )
        return (folders or {}) | {module: folder}

    update(store, *DECIDER_FOLDERS, change)


def advance_live_runs(
    store: Store,
    deciders: Deciders,
    *,
    today: date | None = None,
    out_of_time: Callable[[], bool] = lambda: False,
    clock: Callable[[], datetime] | None = None,
) -> list[Advanced]:
    """One entry for each live run. A run that fails keeps its days, and the others go on."""
    runs, view = StoredRuns(store), open_market(store, as_of=today)
    live = [s.model for s in runs.summaries() if s.live and s.status is not Status.COMPLETED]
    return [_advance(runs, view, model, deciders, out_of_time, clock) for model in live]


def _advance(
    runs: StoredRuns,
    view: MarketView,
    model: str,
    deciders: Deciders,
    out_of_time: Callable[[], bool],
    clock: Callable[[], datetime] | None,
) -> Advanced:
    stored, recorded = None, 0

    def save(run: Run) -> Run:
        nonlocal stored, recorded
        assert stored
        new = run.records[len(stored.records) :]
        run = run.decided_at(clock(), new) if clock else run
        stored = runs.update(model, partial(_unless_changed, stored, run))
        recorded += len(new)
        return stored

    try:
        stored = runs.find(model)
        if stored is None or stored.strategy is None or not stored.records:
            raise BadInput("It has no strategy, or no first day.")
        if (latest := latest_common_date(view, stored.pair)) is None:
            raise BadInput(f"Prices for {stored.pair} are not loaded.")
        if days := list(weekdays(stored.records[-1].date + DAY, latest)):
            if out_of_time():
                raise OutOfTime
            # A split or a dividend rescales past adjusted prices. Old and new must never be mixed.
            run, decider = restated(stored, view), deciders(*stored.strategy)
            save(advance(view, decider, run, days, save, out_of_time))
    except OutOfTime:
        return Advanced(model=model, days_recorded=recorded, unfinished=True)
    except StoreUnavailable:
        raise
    except CanaryError as error:
        return Advanced(model=model, days_recorded=recorded, failure=error.message)
    return Advanced(model=model, days_recorded=recorded)


def _unless_changed(read: Run, advanced: Run, stored: Run | None) -> Run:
    if stored is not None and stored.records == advanced.records:
        return stored
    if stored != read:
        raise CanaryError("Another job changed it meanwhile. The next refresh goes on.")
    return advanced
