"""Which steps a run has, and the short ones that only call another job."""

from contextlib import suppress
from datetime import timedelta

from canary.app.refresh.download import Download
from canary.app.refresh.run import SEE_THE_CAUSE, Outcome, Run, Step, Wait, failed
from canary.app.refresh.services import Services
from canary.app.wiring.pool import fetcher_for
from canary.app.wiring.prices import price_sources
from canary.common.environment import environment
from canary.common.errors import CanaryError
from canary.common.figures import some_of
from canary.common.health import Problem
from canary.edge.jobs.publish import needed_closes, publish
from canary.edge.jobs.upkeep.cleanup import clean_up
from canary.hedging.jobs.backtest.cleanup import clean_up_backtests
from canary.hedging.jobs.fetch.run import Fetch
from canary.hedging.jobs.live import advance_live_runs
from canary.hedging.jobs.market import clean_up_market
from canary.hedging.llm.retry import Allowance
from canary.hedging.model.market.records import Kind
from canary.hedging.store.market.fetch_log import kept_up
from canary.hedging.store.market.versions import current_version
from canary.hedging.store.runs import StoredRuns
from canary.prices.jobs.fetch import fetch_closes

STEP_SECONDS = 900
"""All that a Lambda has."""
WORK_SECONDS = 480
"""After this a step begins no new symbol."""
_VENDOR_PAUSE = 300


def plan(services: Services) -> list[Step]:
    store = services.store
    steps = [
        *statement_steps(services),
        Step(task="closes", label="Closes"),
        Step(task="publish", label="Review"),
    ]
    kinds, loaded = kept_up(store), current_version(store)
    with suppress(CanaryError):  # the closes step reports a bad setting
        if (loaded or "prices" in kinds) and services.source_names():
            steps.append(Step(task="pool", label="Pool prices"))
    if "filings" in kinds:
        steps.append(Step(task="filings", label="Filings"))
    if "news" in kinds:
        steps.append(Step(task="news", label="News"))
    if loaded and any(summary.live for summary in StoredRuns(store).summaries()):
        steps.append(Step(task="live_runs", label="Live runs"))
    steps += [Step(task="clean_up", label="Clean-up"), Step(task="health", label="Health")]
    if environment.digest_topic:  # last, so that it tells this night's health
        steps.append(Step(task="digest", label="Digest"))
    return steps


def statement_steps(services: Services) -> list[Step]:
    count = 1
    with suppress(CanaryError):  # the step itself reports a bad setting
        flex = services.flex()
        count = len(flex.queries) if flex.complete else 1
    return [
        Step(task="statement", label=f"Query {at + 1}" if count > 1 else "Statement", query=at)
        for at in range(count)
    ]


def statement(services: Services, run: Run) -> Outcome | Wait:
    flex, at = services.flex(), run.steps[0].query
    if flex.complete and at < len(flex.queries):
        return Download(services, run, flex).advance()
    if flex.complete:
        return Outcome(status="skipped", message="The query is no longer in the settings.")
    if not (flex.token or flex.queries):
        return Outcome(status="skipped", message="No Flex query is set up.")
    lacking, variable = ("query id", "QUERY_ID") if flex.token else ("token", "TOKEN")
    return failed(
        Problem(
            code="flex_configuration_required",
            message=f"The Flex {lacking} is missing.",
            next_step=f"Run `canary setup`, or set CANARY_FLEX_{variable}.",
        )
    )


def closes(services: Services, run: Run) -> Outcome | Wait:
    if not (sources := price_sources(services.home, sleep=services.sleep)):
        return Outcome(status="skipped", message="No price source is set up.")
    report = fetch_closes(
        services.store,
        needed_closes(services.store),
        sources,
        today=run.today,
        seconds=WORK_SECONDS,
        progress=services.progress,
    )
    left = f"Left for later: {some_of(report.left)}."
    if report.left and run.has_rounds_left:
        limited = any(problem.code == "price_rate_limited" for problem in report.problems)
        if report.out_of_time or (limited and run.can_wait(_VENDOR_PAUSE, services.clock())):
            return Wait(0 if report.out_of_time else _VENDOR_PAUSE, left, ["rounds"])
    sentences = [
        f"{len(report.fetched)} series fetched, {report.complete} already complete.",
        *(problem.message for problem in report.problems),
        *([left] if report.left else []),
        *([f"No source has {some_of(report.unavailable)}."] if report.unavailable else []),
    ]
    # A failure that a later source made good is only mentioned.
    problem = report.failures[0] if report.failures and report.failed else None
    return Outcome(
        status="failed" if problem else "partial" if report.left or report.unavailable else "done",
        message=" ".join(sentences),
        problem=problem,
        unfinished=bool(report.left),
    )


def review(services: Services, _run: Run) -> Outcome:
    if publish(services.store, now=services.clock()):
        return Outcome(status="done", message="Rebuilt. `canary edge` shows it.")
    return Outcome(status="skipped", message="No evidence has changed.")


def fetch_for_pool(kind: Kind, services: Services, run: Run) -> Outcome | Wait:
    fetcher = fetcher_for(services.home, kind, sleep=services.sleep)
    deadline = services.clock() + timedelta(seconds=WORK_SECONDS)
    fetch = Fetch(services.store, kind, services.clock, deadline, services.progress)
    report = fetch.run(fetcher)
    for remark in (*report.errors, *report.warnings):
        services.progress(remark)  # In full, since a step's message is cut short.
    message = " ".join([*report.errors[:3], *report.sentences(), *report.warnings])[:1000]
    if fetch.requests.out_of_time and report.added and run.has_rounds_left:
        return Wait(0, message, ["rounds"])
    if fetch.failures:
        problem = Problem(
            code=fetch.failures[0].code if kind == "prices" else f"{kind}_fetch_failed",
            message=fetch.failures[0].message,
            next_step=f"The next refresh tries again, as does `canary hedging fetch {kind}`.",
        )
        return failed(problem, message)
    if report.left or report.unavailable:
        return Outcome(status="partial", message=message)
    return Outcome(status="done" if report.added else "skipped", message=message)


def live_runs(services: Services, run: Run) -> Outcome | Wait:
    deadline = services.clock() + timedelta(seconds=STEP_SECONDS)
    allowance = Allowance(lambda: (deadline - services.clock()).total_seconds())
    advanced = advance_live_runs(
        services.store,
        services.deciders,
        today=run.today,
        out_of_time=allowance.is_spent,
        clock=services.clock,
    )
    behind = [one.model for one in advanced if one.unfinished]
    if behind and run.has_rounds_left:
        return Wait(0, f"Still catching up: {some_of(behind)}.", ["rounds"])
    if causes := [f"{one.model}: {one.failure}" for one in advanced if one.failure]:
        problem = Problem(
            code="live_run_failed",
            message="A live hedging run could not be advanced.",
            next_step=SEE_THE_CAUSE,
        )
        return failed(problem, " ".join(causes))
    if behind:
        return Outcome(status="partial", message=f"Left for later: {some_of(behind)}.")
    if moved := [one.model for one in advanced if one.days_recorded]:
        return Outcome(status="done", message=f"Advanced {some_of(moved)}.")
    return Outcome(status="skipped", message="No new session has prices.")


def clean(services: Services, _run: Run) -> Outcome:
    store, now = services.store, services.clock()
    removed = sum(job(store, now=now) for job in (clean_up, clean_up_backtests, clean_up_market))
    if not removed:
        return Outcome(status="skipped", message="Nothing to remove.")
    return Outcome(status="done", message=f"Removed what nothing needs any more ({removed} files).")
