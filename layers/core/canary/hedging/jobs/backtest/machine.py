"""The tasks of the state machine. Only an id and a few counters pass between them."""

from collections.abc import Callable
from typing import Any

from canary.common.checking import checked
from canary.common.crash import cause_of
from canary.common.errors import BadInput, NotFound
from canary.hedging.jobs.backtest.plan import plan, resume
from canary.hedging.jobs.backtest.services import Services
from canary.hedging.jobs.backtest.summary import summarise
from canary.hedging.jobs.backtest.windows import WindowRunner, is_due
from canary.hedging.model.backtests.backtest import (
    BacktestRequest,
    BacktestStatus,
    ResumeRequest,
    WindowStatus,
)
from canary.hedging.store.backtests import TASK_LEASE, Slot

MAX_BATCHES = 40
MAX_CALLS = 640
"""Over all batches. With every retry used up, that still fits an execution's 25,000 events."""

_THROTTLED = "Lambda.TooManyRequestsException"

Event = dict[str, Any]


def handle(services: Services, event: Event, out_of_time: Callable[[], bool]) -> Event:
    match event.get("task"):
        case "plan":
            return _plan(services, event["name"], event["input"])
        case "run":
            return _run(services, event["batch"], out_of_time)
        case "give_up":
            return _give_up(services, event["batch"])
        case "summarise":
            return _summarise(services, event["id"])
    raise BadInput("This function takes only the tasks of the backtest state machine.")


def _plan(services: Services, name: str, asked: Any) -> Event:
    """AWS keeps an execution's `name` for 90 days, so the backtest's id comes in the input."""
    try:
        if isinstance(asked, dict) and "resume" in asked:
            backtest = resume(services, checked(ResumeRequest, asked, "The input"))
        else:
            backtest_id = str(asked.pop("id", name)) if isinstance(asked, dict) else name
            backtest = plan(services, backtest_id, checked(BacktestRequest, asked, "The input"))
    except (BadInput, NotFound) as refusal:
        return {"refused": True, "cause": refusal.message}
    count = 0 if backtest.status is BacktestStatus.COMPLETED else min(backtest.runs, MAX_BATCHES)
    shared = {"id": backtest.id, "attempt": name, "of": count, "calls": MAX_CALLS // (count or 1)}
    if count:
        _renew_lease(services, shared)
    batches = [shared | {"number": number} for number in range(count)]
    return {
        "refused": False,
        "id": backtest.id,
        "batches": batches,
        "concurrency": backtest.request.concurrency,
    }


def _renew_lease(services: Services, batch: Event) -> None:
    services.backtests.renew_lease(batch["id"], batch["attempt"], services.clock() + TASK_LEASE)


def _due(services: Services, batch: Event) -> tuple[list[Slot], WindowRunner]:
    backtest = services.backtests.get(batch["id"])
    _renew_lease(services, batch)
    due = [
        slot
        for slot in backtest.slots()[batch["number"] :: batch["of"]]
        if is_due(services.backtests.mark(backtest.id, slot), batch["attempt"])
    ]
    return due, WindowRunner(services, backtest, batch["attempt"])


def _run(services: Services, batch: Event, out_of_time: Callable[[], bool]) -> Event:
    due, runner = _due(services, batch)
    for at, slot in enumerate(due):
        if (at and out_of_time()) or not runner.run(slot, out_of_time):
            return _next(batch, more=True)
    return _next(batch, more=False)


def _give_up(services: Services, batch: Event) -> Event:
    """Windows run in order, so the first one due is the one that the calls died in."""
    due, runner = _due(services, batch)
    crash = batch.pop("crash")
    if crash.get("Error") == _THROTTLED:  # No call began, so no window is at fault.
        return _next(batch, more=bool(due), calls=2)
    if due:
        runner.give_up(due[0], cause_of(crash))
    return _next(batch, more=len(due) > 1, calls=2)


def _next(batch: Event, *, more: bool, calls: int = 1) -> Event:
    left = batch["calls"] - calls
    return batch | {"calls": left, "more": more and left > 0}


def _summarise(services: Services, backtest_id: str) -> Event:
    backtest = summarise(services.backtests, backtest_id)
    statuses = [mark.data["status"] for mark in services.backtests.marks(backtest_id).values()]
    completed, failed = statuses.count(WindowStatus.COMPLETED), statuses.count(WindowStatus.FAILED)
    return {
        "id": backtest_id,
        "status": backtest.status.value,
        "completed": completed,
        "failed": failed,
        "unfinished": backtest.runs - completed - failed,
    }
