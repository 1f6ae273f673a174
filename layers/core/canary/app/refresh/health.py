"""What the refresh tells the review's state and the alarms about itself."""

from contextlib import suppress
from typing import Any

from canary.app.refresh.logbook import Logbook, read_logbook
from canary.app.refresh.run import HEDGING_TASKS, Outcome, Run
from canary.app.refresh.services import Services
from canary.app.refresh.settings import FlexSettings
from canary.common.calendars.nyse import new_york_day
from canary.common.errors import BadInput
from canary.common.store.base import Store
from canary.common.store.health import update_health
from canary.edge.queries.overdue import naming_overrides
from canary.edge.store.accounts import read_catalog


def note(store: Store, **changes: Any) -> None:
    update_health(store, lambda health: health.model_copy(update=changes))


def record_settings(services: Services, **more: Any) -> None:
    """What follows from the settings and the logbook alone. A step reports a bad setting."""
    facts: dict[str, Any] = {}
    with suppress(BadInput):
        facts["price_sources"] = tuple(services.source_names())
        if not facts["price_sources"]:
            facts["market_data_backfill_pending"] = False
    with suppress(BadInput):
        facts |= _of_downloads(services.flex(), read_logbook(services.store))
    note(services.store, **facts | more)


def record(services: Services, run: Run) -> Outcome:
    results = [result for result in run.results if result.task not in HEDGING_TASKS]
    passing = [result for result in results if result.problem and not result.permanent]
    worst = min(passing, key=lambda result: result.status != "failed", default=None)
    changes: dict[str, Any] = {"partial_failure": worst and worst.problem}
    for closes in (result for result in results if result.task == "closes"):
        changes["market_data_backfill_pending"] = closes.unfinished
    download_failed = any(result.task == "statement" for result in run.failures)
    if download_failed and read_catalog(services.store).accounts:
        # With a review to show, the cause says more than "still downloading" would.
        changes["statement_backfill_pending"] = False
    if run.configured and all(result.task in HEDGING_TASKS for result in run.failures):
        changes["succeeded_at"] = services.clock()
    record_settings(services, **changes)
    return Outcome(status="done", message="Recorded.")


def gauges(services: Services) -> dict[str, int]:
    """The metrics that are known. The age is the stalest query's, so that one cannot hide it."""
    flex, today = services.flex(), new_york_day(services.clock())
    logbook = read_logbook(services.store)
    days = [day for query in flex.queries if (day := logbook.coverage_of(query).last_day)]
    known = {"EvidenceAgeDays": (today - min(days)).days} if days else {}
    if flex.token_expires:
        known["TokenDaysLeft"] = (flex.token_expires - today).days
    return known


def _of_downloads(flex: FlexSettings, logbook: Logbook) -> dict[str, Any]:
    queries = flex.queries if flex.complete else ()
    token = logbook.token(flex.token_mark)
    holds = [token.hold, *(token.query(query).hold for query in queries)]
    failure = next((hold.problem for hold in holds if hold and queries), None)
    coverages = [logbook.coverage_of(query) for query in queries]
    years = [coverage.year_fetched_at for coverage in coverages]
    accounts = [logbook.accounts.get(query, []) for query in queries]
    facts: dict[str, Any] = {
        "configured": flex.complete,
        "token_expires": flex.token_expires,
        "token_unproved": flex.complete and token.unproved,
        "overrides": flex.overrides,
        "permanent_failure": failure and naming_overrides(failure, flex.overrides),
        "statement_backfill_pending": not all(years),
        "downloaded_at": min(filter(None, (each.fetched_at for each in coverages)), default=None),
        "accounts": tuple(sorted(set().union(*accounts))) if accounts and all(accounts) else None,
    }
    if all(years) and years:
        facts["full_year_fetched_at"] = min(filter(None, years))
    return facts
