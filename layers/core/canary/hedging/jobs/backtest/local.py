"""A planned backtest, run to its end in this process."""

import queue
import sys
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import chain

from canary.hedging.jobs.backtest.services import Services
from canary.hedging.jobs.backtest.summary import summarise
from canary.hedging.jobs.backtest.windows import WindowRunner
from canary.hedging.model.backtests.backtest import AGENTS, BacktestStatus
from canary.hedging.store.backtests import Backtest, Slot

_LEASE = timedelta(seconds=20)


def run_here(
    services: Services,
    backtest: Backtest,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Backtest:
    if backtest.status is BacktestStatus.COMPLETED:
        return summarise(services.backtests, backtest.id)
    attempt, slots = uuid.uuid4().hex, backtest.slots()
    with _leased(services, backtest.id, attempt):
        runner = WindowRunner(services, backtest, attempt)
        waiting = [slot for slot in slots if slot.strategy.name in AGENTS]
        working = [slot for slot in slots if slot.strategy.name not in AGENTS]
        progress(0, len(slots))
        ends = chain(map(runner.run, working), _side_by_side(runner, waiting, backtest))
        for done, _ in enumerate(ends, 1):
            progress(done, len(slots))
        return summarise(services.backtests, backtest.id)


def _side_by_side(
    runner: WindowRunner, slots: Sequence[Slot], backtest: Backtest
) -> Iterator[None]:
    """Yields as each window ends. An interruption does not wait for a model's reply."""
    left, ended = iter(slots), queue.SimpleQueue[BaseException | None]()

    def work() -> None:
        while (slot := next(left, None)) and not runner.stopping.is_set():
            try:
                runner.run(slot)
                ended.put(None)
            except BaseException as error:
                ended.put(error)

    count = min(backtest.request.concurrency, len(slots))
    threads = [threading.Thread(target=work, daemon=True) for _ in range(count)]
    try:
        for thread in threads:
            thread.start()
        for _ in slots:
            if error := ended.get():
                raise error
            yield
    finally:
        runner.stopping.set()
        for thread in threads:  # Long enough to end an outside agent.
            thread.join(2 / count)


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
