"""The API: one object that answers HTTP API (version 2.0) events, in Lambda and on loopback."""

import base64
import json
import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from typing import Any
from urllib.parse import parse_qsl

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2

from canary.common.api.access import Gate, Unauthorized, check_origin, is_dated
from canary.common.api.limits import (
    MAX_QUERY_PARAMETERS,
    MAX_REQUEST_BYTES,
    RequestTooLarge,
    check_reply_size,
)
from canary.common.api.routing import App, MethodNotAllowed, Reply, Request
from canary.common.api.services import Services
from canary.common.errors import BadInput, CanaryError

Areas = Mapping[str, Sequence[str]]

# Each module has `register(app, services)`, and is imported when a path of its own is first asked
# for, so that a cold start pays for one area only.
AREAS: Areas = {
    "canary.edge.api.routes": ("/api/edge", "/api/reporting", "/mcp/edge"),
    "canary.hedging.api.routes": ("/api/hedging/tools", "/api/hedging/runs", "/mcp/hedging"),
    "canary.hedging.api.backtests": ("/api/hedging/backtests",),
    "canary.app.page.routes": ("/", "/assets"),
}

# A route may set its own value for any of these.
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Strict-Transport-Security": "max-age=31536000",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}

# Powertools keeps the current event on a class, so even two resolvers must take turns.
_ONE_REQUEST_AT_A_TIME = threading.RLock()

log = logging.getLogger(__name__)


class Api:
    def __init__(self, services: Services, areas: Areas = AREAS) -> None:
        self._services = services
        self._gate = Gate(services)
        self._unloaded = dict(areas)
        self._app = App()
        add = self._app.operation("GET", "/openapi.json", "This description", reply=dict[str, Any])
        add(self._openapi)

    def __call__(self, event: dict[str, Any], context: Any = None) -> dict[str, Any]:
        with _ONE_REQUEST_AT_A_TIME:
            try:
                return self._answer(event, context)
            except CanaryError as error:
                if error.status >= 500:
                    log.error("%s", error.message)
                return refusal(error)
            except Exception:
                log.exception("A request failed.")
                return refusal(CanaryError("The request failed. The log has the cause."))

    def _answer(self, event: dict[str, Any], context: Any) -> dict[str, Any]:
        http = APIGatewayProxyEventV2(event)
        check_origin(http.headers)
        path, query = http.path, _query(event)
        authorization = http.headers.get("authorization", "")
        as_of = self._gate.admit(http.http_method.upper(), path, authorization, query)
        if is_dated(path):
            query = [pair for pair in query if pair[0] != "as_of"]
        request = Request(query=query, body=_body(event), as_of=as_of)
        self._load(lambda root: path == root or path.startswith(f"{root}/"))
        answer = self._app.answer(event, context, request)
        check_reply_size(answer["body"] or "")
        dated = {"Canary-As-Of": as_of.isoformat()} if as_of else {}
        return answer | {"headers": _with_defaults(answer["headers"] | dated)}

    def _load(self, is_wanted: Callable[[str], bool]) -> None:
        """The areas that have a wanted root."""
        for module, roots in list(self._unloaded.items()):
            if any(map(is_wanted, roots)):
                import_module(module).register(self._app, self._services)
                del self._unloaded[module]

    @cached_property
    def _schema(self) -> str:
        from canary.common.api.openapi import describe, is_described

        self._load(is_described)
        return json.dumps(describe(self._app), separators=(",", ":"))

    def _openapi(self) -> Reply:
        headers = {"Vary": "Accept-Encoding"}
        return Response(200, "application/json", self._schema, headers, compress=True)


def refusal(error: CanaryError) -> dict[str, Any]:
    headers = {"Content-Type": "application/json"}
    if isinstance(error, Unauthorized):
        headers["WWW-Authenticate"] = 'Bearer realm="canary"'
    if isinstance(error, MethodNotAllowed):
        headers["Allow"] = ", ".join(error.allowed)
    return {
        "statusCode": error.status,
        "headers": _with_defaults(headers),
        "body": json.dumps({"code": error.code, "message": error.message}),
        "isBase64Encoded": False,
    }


def _with_defaults(headers: dict[str, str]) -> dict[str, str]:
    own = {name.lower() for name in headers}
    return {name: value for name, value in _HEADERS.items() if name.lower() not in own} | headers


def _query(event: dict[str, Any]) -> list[tuple[str, str]]:
    # The gateway joins repeated parameters with commas; only the raw text tells them apart.
    if not (text := event.get("rawQueryString")):
        return list((event.get("queryStringParameters") or {}).items())
    try:
        return parse_qsl(text, keep_blank_values=True, max_num_fields=MAX_QUERY_PARAMETERS)
    except ValueError:
        raise BadInput(f"A query may have up to {MAX_QUERY_PARAMETERS:,} parameters.") from None


def _body(event: dict[str, Any]) -> bytes:
    text: str = event.get("body") or ""
    body = base64.b64decode(text) if event.get("isBase64Encoded") else text.encode(errors="replace")
    if len(body) > MAX_REQUEST_BYTES:
        raise RequestTooLarge
    return body
