"""A backtest run to its end: in this process, or on a stack's state machine."""

import secrets
from collections.abc import Callable

from canary.app.wiring.backtest import backtest_services
from canary.app.wiring.home import Home
from canary.common.errors import BadInput, StoreUnavailable
from canary.hedging.jobs.backtest import plan, resume, run_here
from canary.hedging.jobs.backtest.estimate import estimate, in_words
from canary.hedging.jobs.backtest.plan import check_id
from canary.hedging.jobs.backtest.services import AGENT_FILES
from canary.hedging.model.backtests.backtest import BacktestRequest, ResumeRequest
from canary.hedging.store.backtests import Backtests

Request = BacktestRequest | ResumeRequest
Progress = Callable[[int, int], None]
Tell = Callable[[str], object]


def run_backtest(
    home: Home,
    request: Request,
    name: str | None = None,
    progress: Progress = lambda _done, _total: None,
    tell: Tell = lambda _: None,
) -> str:
    """Returns the backtest's id."""
    fresh = f"{home.clock():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    backtest_id = request.resume if isinstance(request, ResumeRequest) else name or fresh
    check_id(backtest_id)
    services = backtest_services(home)
    if isinstance(request, BacktestRequest) and (guess := estimate(services, request)):
        tell("\n".join(in_words(guess, request)))
    if home.stack:
        execution = fresh if backtest_id == fresh else f"{backtest_id[:50]}-{fresh}"
        _on_stack(home, request, backtest_id, execution, progress, tell)
        return backtest_id
    if isinstance(request, ResumeRequest):
        planned = resume(services, request)
    else:
        planned = plan(services, backtest_id, request)
    try:
        run_here(services, planned, progress)
    except (KeyboardInterrupt, StoreUnavailable):
        tell(f"Stopped. Go on with: canary backtest --resume {backtest_id}")
        raise
    if (kept := AGENT_FILES / backtest_id).exists():
        tell(f"The files that each window's agent wrote are in {kept}")
    return backtest_id


def _on_stack(
    home: Home, request: Request, backtest_id: str, execution: str, progress: Progress, tell: Tell
) -> None:
    from canary.app.execution import ExecutionFailed, start_execution

    backtests = Backtests(home.store)

    def poll() -> None:
        if found := backtests.find(backtest_id):
            so_far = backtests.progress(found, None)
            progress(so_far.completed + so_far.failed, so_far.total)

    payload = request.model_dump(mode="json", exclude_unset=True)
    if isinstance(request, BacktestRequest):
        payload["id"] = backtest_id
    started = start_execution(home, "BacktestStateMachineArn", execution, payload)
    tell(f"Started the execution {execution}.")
    try:
        started.follow(poll, tell=tell)
    except ExecutionFailed as failure:
        if failure.code == "BadInput":
            raise BadInput(failure.cause) from None
        raise
