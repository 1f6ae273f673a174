"""One step of the nightly refresh. definition.asl.json calls it until the run has ended."""

import json
from functools import cache
from typing import Any

from aws_lambda_powertools import Logger
from aws_lambda_powertools.logging.utils import copy_config_to_registered_loggers
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

from canary.app.refresh import health, job
from canary.app.refresh.machine import State, next_state
from canary.app.refresh.services import Services
from canary.app.wiring.home import lambda_home
from canary.common.errors import CanaryError
from canary.edge.store.refusals import with_accounts_masked

logger = Logger()
copy_config_to_registered_loggers(logger, include={job.log.name})


@cache
def _services() -> Services:
    return Services(lambda_home(), progress=logger.info)


@logger.inject_lambda_context(clear_state=True, log_event=False)
def handler(event: dict[str, Any], _context: Any) -> dict[str, Any]:
    state = next_state(_services(), event)
    _log(state)
    if state.ended and not state.probe:
        _emit_metrics(state)
    return state.model_dump(mode="json")


def _log(state: State) -> None:
    run = state.run
    if state.probe:
        logger.info("Tried out for `canary check`", cause=state.cause)
        return
    if run is None:
        logger.error("The refresh could not begin", cause=state.cause)
        return
    logger.append_keys(run=run.id)
    if run.waiting_for:
        logger.info("Waiting", reason=run.waiting_for, seconds=run.wait_seconds)
    elif run.results:
        result = run.results[-1]
        log = logger.error if result.status == "failed" else logger.info
        log("Finished a step", result=json.loads(with_accounts_masked(result.model_dump_json())))
    else:
        logger.info("Began", steps=[step.label for step in run.steps])


def _emit_metrics(state: State) -> None:
    values = {"RefreshFailed": int(state.next == "fail")}
    try:
        values |= health.gauges(_services())
    except CanaryError as error:
        logger.warning("The evidence's age and the token's days are unknown", code=error.code)
    metrics = EphemeralMetrics()
    for name, value in values.items():
        metrics.add_metric(name, MetricUnit.Count, value)
    metrics.flush_metrics()
