"""The steps that keep the hedging pool's prices, filings and news up to date."""

from datetime import timedelta
from functools import partial

from canary.app.refresh.run import Outcome, Run, Wait
from canary.app.refresh.services import WORK_SECONDS, Services
from canary.common.health import Problem
from canary.hedging.jobs.fetch.prices import fetch_prices
from canary.hedging.jobs.fetch.run import Fetch, Fetcher
from canary.hedging.model.market.records import Kind

_ROUNDS = 6
"""How often a step that ran out of time carries on, before the rest is left to the next run."""


def update(services: Services, run: Run) -> Outcome | Wait:
    return _fetch(services, run, "prices", partial(fetch_prices, sources=services.price_sources()))


def filings(services: Services, run: Run) -> Outcome | Wait:
    return _fetch(services, run, "filings", services.fetcher("filings"))


def news(services: Services, run: Run) -> Outcome | Wait:
    return _fetch(services, run, "news", services.fetcher("news"))


def _fetch(services: Services, run: Run, kind: Kind, fetcher: Fetcher) -> Outcome | Wait:
    deadline = services.clock() + timedelta(seconds=WORK_SECONDS)
    fetch = Fetch(services.store, kind, services.clock, deadline, services.progress)
    report = fetch.run(fetcher)
    for remark in (*report.errors, *report.warnings):
        services.progress(remark)  # In full, since a step's message is cut short.
    message = " ".join([*report.errors[:3], *report.sentences(), *report.warnings])[:1000]
    if fetch.requests.out_of_time and report.added and run.progress.waits.get(kind, 0) < _ROUNDS:
        return Wait(0, message, run.progress.after_waiting(kind))
    if fetch.failures:
        problem = Problem(
            code=fetch.failures[0].code if kind == "prices" else f"{kind}_fetch_failed",
            message=fetch.failures[0].message,
            next_step=f"The next refresh tries again, as does `canary hedging fetch {kind}`.",
        )
        return Outcome(status="failed", message=message, problem=problem)
    if report.left or report.unavailable:
        return Outcome(status="partial", message=message)
    return Outcome(status="done" if report.added else "skipped", message=message)
