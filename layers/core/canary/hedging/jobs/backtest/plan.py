"""Checking a request against the data, and registering it. Nothing is stored for a refusal."""

import json
import re
from datetime import date

from canary.common.calendars.nyse import DAY, previous_session
from canary.common.errors import BadInput
from canary.common.store.base import retry_on_conflict
from canary.common.version import VERSION
from canary.hedging.deciders.rules.formation import fitted_days, prices_begin, with_history
from canary.hedging.jobs.backtest.estimate import estimate
from canary.hedging.jobs.backtest.services import Services
from canary.hedging.jobs.backtest.strategies import expanded
from canary.hedging.jobs.provenance import source_hash
from canary.hedging.model.backtests.backtest import (
    DEFAULT_FORMATION_DAYS,
    ID_PATTERN,
    BacktestRequest,
    BacktestStatus,
    ResumeRequest,
)
from canary.hedging.model.backtests.windows import first_session
from canary.hedging.model.market.view import MarketView
from canary.hedging.store.backtests import TASK_LEASE, Backtest
from canary.hedging.store.market.views import open_market

_MAX_PARAMETER_CHARS = 20_000
_MAX_REQUEST_CHARS = 300_000
"""The request is kept in one item of the index."""


def check_id(backtest_id: str) -> None:
    if not re.fullmatch(ID_PATTERN, backtest_id):
        raise BadInput(
            f"{backtest_id[:90]!r} cannot name a backtest. Use up to 80 letters, digits, "
            "'-', '_' and '.', starting with a letter or a digit."
        )


def plan(services: Services, backtest_id: str, asked: BacktestRequest) -> Backtest:
    """Planning the same request under the same id again gives the same backtest."""
    check_id(backtest_id)
    windows = asked.windows()
    strategies, warnings = expanded(services, asked)
    labelled = asked.model_copy(update={"strategies": strategies})
    labelled.check_size()
    guess = estimate(services, asked)
    backtests, first = services.backtests, first_session(windows[0].start)

    def attempt() -> Backtest:
        version, pin = backtests.pinning(backtest_id)
        pool = [*open_market(services.store, version=version).pool, *(asked.pair or ())]
        view = _narrowed(backtests.market(version, list(dict.fromkeys(pool))), asked)
        traded = view.among(asked.pair) if asked.pair else view
        request = _with_defaults(services, labelled, traded.until(first))
        if found := backtests.find(backtest_id):
            if found.request != request:
                raise BadInput(
                    f"Another backtest is named {backtest_id}. Choose a new name, or remove it "
                    f"with `canary backtest delete {backtest_id}`."
                )
            return found
        _check_end(traded, request.end)
        _check_history(traded, request, first)
        backtest = Backtest(
            id=backtest_id,
            created_at=services.clock(),
            request=request,
            pool=list(view.pool),
            market_version=version,
            canary_version=VERSION,
            window_count=len(windows),
            warnings=warnings,
            estimate=guess,
        )
        backtests.forget_windows(backtest_id)
        backtests.save(backtest, *pin)
        return backtest

    return retry_on_conflict(attempt)


def resume(services: Services, asked: ResumeRequest) -> Backtest:
    limits = asked.model_dump(exclude={"resume"}, exclude_none=True)

    def attempt() -> Backtest:
        backtest = services.backtests.get(asked.resume)
        if backtest.status is BacktestStatus.COMPLETED:
            return backtest
        for choice in backtest.request.strategies:
            services.decider(choice)
            if choice.source_hash not in (None, source_hash(choice)):
                raise BadInput(
                    f"The source of {choice.title} is not what began {backtest.id}, and a resume "
                    "would mix the two. Start a new backtest, or undo the edit.",
                    code="source_changed",
                )
        request = backtest.request.model_copy(update=limits)
        changes = {"request": request, "status": BacktestStatus.RUNNING}
        if asked.max_cost:  # This refuses a limit that no prices would measure.
            changes["estimate"] = estimate(services, request)
        resumed = backtest.model_copy(update=changes)
        # First, or it would show as stopped under the last attempt's lease.
        services.backtests.renew_lease(backtest.id, "", services.clock() + TASK_LEASE)
        services.backtests.save(resumed)
        return resumed

    return retry_on_conflict(attempt)


def _with_defaults(services: Services, asked: BacktestRequest, then: MarketView) -> BacktestRequest:
    """With all parameters, and each source's hash, for a resume. `then` ends on the first day."""
    is_set = "formation_days" in asked.model_fields_set
    days = asked.formation_days if is_set else fitted_days(then, then.pool)
    strategies = []
    for choice in asked.strategies:
        # A user's own class may have a formation of its own, which only the flag overrides.
        own = services.decider(choice).formation_days
        follows = is_set or own == DEFAULT_FORMATION_DAYS
        wanted = {"formation_days": days if follows else own} | choice.parameters
        parameters = services.decider(choice.model_copy(update={"parameters": wanted})).parameters
        if len(json.dumps(parameters)) > _MAX_PARAMETER_CHARS:
            raise BadInput(f"The parameters of {choice.name} are too long to keep.")
        filled_in = {"parameters": parameters, "source_hash": source_hash(choice)}
        strategies.append(choice.model_copy(update=filled_in))
    request = asked.model_copy(update={"formation_days": days, "strategies": strategies})
    if len(json.dumps(request.model_dump(mode="json"))) > _MAX_REQUEST_CHARS:
        raise BadInput(
            f"The parameters of all {len(strategies)} strategies are too long to keep. Shorten "
            "them, or run fewer settings."
        )
    return request


def _narrowed(view: MarketView, asked: BacktestRequest) -> MarketView:
    """Unless symbols are named, those of the pool that were never loaded are left out."""
    symbols = asked.symbols and [*map(view.member, asked.symbols), *(asked.pair or ())]
    loaded = (view.among(symbols) if symbols else view).loaded()
    if absent := [symbol for symbol in symbols or asked.pair or () if symbol not in loaded]:
        raise BadInput(
            f"No prices are loaded for {', '.join(absent[:8])}. Run `canary hedging load PATH`.",
            code="not_loaded",
        )
    if not symbols and len(loaded) < 2:
        raise BadInput(
            f"A pair needs two symbols with prices, and the pool ({', '.join(view.pool)}) has "
            f"{len(loaded)}. Run `canary hedging load PATH`, or set the pool with "
            "`canary hedging pool SYMBOL...`.",
            code="not_loaded",
        )
    view = view.among(symbols or loaded)
    if len(view.pool) < 2:
        raise BadInput(f"A pair needs two symbols, and there is only {view.pool[0]}.")
    return view


def _check_end(view: MarketView, end: date) -> None:
    """One pair must reach the end. A leg that stops sooner only skips days."""
    ends = sorted(day for symbol in view.pool if (day := view.last_date(symbol)))
    if len(ends) > 1 and ends[-2] < previous_session(end + DAY):
        raise BadInput(
            f"The pool's prices end on {ends[-2]}, before {end}. End the backtest there, "
            "or load more prices.",
            code="not_loaded",
        )


def _check_history(view: MarketView, request: BacktestRequest, first: date) -> None:
    """One pair must have it in the first window. Other symbols join when they have."""
    days = max(choice.parameters["formation_days"] for choice in request.strategies)
    try:
        with_history(view.until(first), view.pool, days)
    except BadInput as refusal:
        begin = prices_begin(view, view.pool)
        if begin is None or (earliest := first_session(begin + days * DAY)) <= first:
            raise
        hint = f"A start on {earliest} has that much history."
        raise BadInput(f"{refusal.message} {hint}", code=refusal.code) from None
