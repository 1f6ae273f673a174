"""Deleting a backtest, and removing the documents that no backtest needs."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime

from canary.common.store.base import Conflict, Store, retry_on_conflict
from canary.common.store.sweep import sweep
from canary.hedging.jobs.market import GRACE
from canary.hedging.model.backtests.backtest import BacktestStatus
from canary.hedging.store.backtests import FOLDER, WINDOW_FOLDER, Backtests


def delete_backtest(store: Store, backtest_id: str) -> None:
    """Its documents are left to the clean-up, so that a reader can finish."""
    backtests = Backtests(store)
    retry_on_conflict(lambda: backtests.delete(backtest_id))
    with suppress(Conflict):  # A new backtest of that name, or the clean-up, sees to the rest.
        backtests.forget_windows(backtest_id)


def clean_up_backtests(store: Store, *, now: datetime) -> int:
    """Remove deleted backtests' documents and windows' earlier states, and count them.

    An agent's window is stored again after each day. Anything under a day old is spared.
    """
    before, old = now - GRACE, defaultdict(list)
    for key, written_at in store.objects(f"{FOLDER}/"):
        if written_at < before:
            old[key.split("/")[1]].append(key)
    return sum(_clean_up(store, name, keys, before) for name, keys in old.items())


def _clean_up(store: Store, backtest_id: str, keys: list[str], before: datetime) -> int:
    backtests = Backtests(store)
    found = backtests.find(backtest_id)
    if found is None:
        try:
            backtests.forget_windows(backtest_id)
        except Conflict:
            return 0
    elif found.status is BacktestStatus.RUNNING:
        return 0
    else:
        needed = {mark.data["document"] for mark in backtests.marks(backtest_id).values()}
        keys = [key for key in keys if key.split("/")[2] == WINDOW_FOLDER and key not in needed]
    return sweep(
        store, keys, before=before, index_moved=lambda: backtests.find(backtest_id) != found
    )
