"""Storing a backtest's report. It replaces the last one in a single write."""

from contextlib import suppress
from functools import partial

from canary.common.errors import Unreadable
from canary.common.store.base import Store, retry_on_conflict
from canary.common.version import VERSION
from canary.hedging.model.backtests.backtest import BacktestStatus
from canary.hedging.store.backtests import Backtest, Backtests
from canary.hedging.store.summaries import Summary


def summarise(backtests: Backtests, backtest_id: str) -> Backtest:
    def attempt() -> Backtest:
        # Read before the windows, so that a slow summary cannot replace a newer one.
        backtest = backtests.get(backtest_id)
        if backtest.status is BacktestStatus.COMPLETED and backtest.scored_by:
            return backtest
        summary = Summary(backtests, backtest, put := partial(backtests.put, backtest_id))
        changes = {"summary": put("summaries", summary.content()), "scored_by": VERSION}
        done = all(row.scores for row in summary.rows)
        changes["status"] = BacktestStatus.COMPLETED if done else BacktestStatus.INCOMPLETE
        backtests.save(backtest := backtest.model_copy(update=changes))
        return backtest

    return retry_on_conflict(attempt)


def upgrade_reports(store: Store) -> None:
    """Store again what an earlier release scored, which until then is worked out on each read."""
    for backtest in (backtests := Backtests(store)).newest_first():
        if not (backtest.scored_by or backtest.status is BacktestStatus.RUNNING):
            with suppress(Unreadable):  # Reading it names the damage.
                summarise(backtests, backtest.id)
