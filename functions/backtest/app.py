"""The tasks of a backtest. definition.asl.json calls it to plan, run batches and summarise."""

from functools import cache
from typing import Any

from aws_lambda_powertools import Logger

from canary.app.wiring.backtest import backtest_services
from canary.app.wiring.home import lambda_home
from canary.hedging.jobs.backtest import Services, machine
from canary.hedging.llm.retry import Allowance

logger = Logger()


@cache
def _services() -> Services:
    return backtest_services(lambda_home())


@logger.inject_lambda_context(clear_state=True, log_event=False)
def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    allowance = Allowance(lambda: context.get_remaining_time_in_millis() / 1000)
    outcome = machine.handle(_services(), event, allowance.is_spent)
    brief = {name: value for name, value in outcome.items() if name != "batches"}
    logger.info("Finished a task", task=event["task"], outcome=brief)
    return outcome
