"""A planned backtest, run to its end in this process."""

import sys
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from canary.hedging.jobs.backtest.services import Services
from canary.hedging.jobs.backtest.summary import summarise
from canary.hedging.jobs.backtest.windows import WindowRunner
from canary.hedging.model.backtests.backtest import BacktestStatus
from canary.hedging.store.backtests import Backtest

_LEASE = timedelta(seconds=20)


def run_here(
    services: Services,
    backtest: Backtest,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Backtest:
    if backtest.status is BacktestStatus.COMPLETED:
        return summarise(services, backtest.id)
    attempt, slots = uuid.uuid4().hex, backtest.slots()
    with _leased(services, backtest.id, attempt):
        runner = WindowRunner(services, backtest, attempt)
        for done, slot in enumerate(slots):
            progress(done, len(slots))
            runner.run(slot)
        progress(len(slots), len(slots))
        return summarise(services, backtest.id)


@contextmanager
def _leased(services: Services, backtest_id: str, attempt: str) -> Iterator[None]:
    """Renewed from a thread, because one call of a model may take minutes."""
    ended = threading.Event()

    def renew(length: timedelta) -> None:
        services.backtests.renew_lease(backtest_id, attempt, services.clock() + length)

    def keep_renewing() -> None:
        while not ended.wait(_LEASE.total_seconds() / 4):
            renew(_LEASE)

    renew(_LEASE)
    thread = threading.Thread(target=keep_renewing, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
        if isinstance(sys.exception(), KeyboardInterrupt | SystemExit):
            renew(timedelta())  # So that it shows as stopped at once.
