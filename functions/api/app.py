"""The HTTP API's function."""

from functools import cache
from typing import Any

from aws_lambda_powertools import Logger

from canary.app.api import Api
from canary.app.wiring.home import lambda_home

logger = Logger()


@cache
def _api() -> Api:
    return Api(lambda_home())


def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    request = event["requestContext"]
    logger.set_correlation_id(request.get("requestId"))
    answer = _api()(event, context)
    # Headers, queries and bodies hold tokens and holdings, so they stay out of the log.
    logger.info(
        "Answered",
        method=request["http"]["method"],
        path=event["rawPath"][:200],
        status=answer["statusCode"],
        source_ip=request["http"].get("sourceIp"),
    )
    return answer
