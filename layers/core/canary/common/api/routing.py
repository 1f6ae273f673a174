"""What an area of routes is written against: Powertools' resolver, with Canary's conventions.

def register(app: App, services: Services) -> None:
    @app.operation("GET", "/api/things/<name>", "One thing")
    def thing(name: str, query: ThingQuery) -> Thing:
        return read_thing(services.store, name, query)

    app.mcp("/mcp/things", "The things, over MCP", lambda: things_server(services.store))
"""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any, get_type_hints
from urllib.parse import unquote

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver, Response
from aws_lambda_powertools.event_handler.exceptions import NotFoundError
from aws_lambda_powertools.event_handler.openapi.exceptions import RequestValidationError
from pydantic import BaseModel

from canary.common.api.arguments import from_query, parse_json
from canary.common.api.results import json_text
from canary.common.checking import describe_faults, quoted, refuse_unknown
from canary.common.errors import BadInput, CanaryError, NotFound

if TYPE_CHECKING:
    from canary.common.api.mcp import Server

Handler = Callable[..., Any]
Reply = Response[Any]


class MethodNotAllowed(CanaryError):
    status = 405
    code = "method_not_allowed"

    def __init__(self, path: str, allowed: list[str]) -> None:
        super().__init__(f"{quoted(path)} takes {' or '.join(allowed)}.")
        self.allowed = allowed


@dataclass(frozen=True, kw_only=True)
class Request:
    """A request that the access check has admitted."""

    query: list[tuple[str, str]]
    """Without `as_of` on the paths where the access check reads it."""
    body: bytes
    as_of: date | None


@dataclass(frozen=True)
class Operation:
    """What /openapi.json says of a route, beyond what Powertools reads from its handler."""

    method: str
    rule: str
    query: type[BaseModel] | None
    body: Any
    reply: Any

    def serves(self, path: str) -> bool:
        return re.fullmatch(re.sub(r"<\w+>", "[^/]+", re.escape(self.rule)), path) is not None


class App(APIGatewayHttpResolver):
    def __init__(self) -> None:
        super().__init__(enable_validation=True, debug=False)
        self.operations: list[Operation] = []
        self.not_found(self._no_route)
        self.exception_handler(Exception)(_pass_on)

    def operation(
        self,
        method: str,
        rule: str,
        summary: str,
        *,
        query: type[BaseModel] | None = None,
        body: Any = None,
        reply: Any = None,
    ) -> Callable[[Handler], None]:
        """Adds a route. The handler's docstring describes it, and its annotations are the schema's
        types, unless they are named here.

        It takes the path's `<parameters>`, and the checked `query` if there is one. It returns a
        model, plain data or a `Reply`, or raises a `CanaryError`.
        """

        def add(handler: Handler) -> None:
            types = get_type_hints(handler)
            asked, answered = query or types.get("query"), reply or types.get("return")
            self._add(Operation(method, rule, asked, body, answered), summary, handler)

        return add

    def mcp(self, rule: str, summary: str, server: Callable[[], "Server"]) -> None:
        """Serves MCP over Streamable HTTP. `server` is called for each request."""

        def answer() -> Reply:
            """One JSON-RPC message of the Model Context Protocol. There are no sessions."""
            from canary.common.api.mcp_transports import answer_http

            status, text = answer_http(server(), self.current_event.headers, self._admitted.body)
            return json_reply(text, status) if text else Response(status, body="")

        self._add(Operation("POST", rule, None, dict[str, Any], Any), summary, answer)

    @property
    def as_of(self) -> date | None:
        """The last date that this request may see: the earlier of its token's and its own."""
        return self._admitted.as_of

    def json_body(self) -> Any:
        """An empty body counts as `{}`."""
        return parse_json(self._admitted.body.strip() or b"{}")

    def answer(self, event: dict[str, Any], context: Any, request: Request) -> dict[str, Any]:
        self.context["admitted"] = request
        return self.resolve(event, context)

    @property
    def _admitted(self) -> Request:
        request: Request = self.context["admitted"]
        return request

    def _add(self, operation: Operation, summary: str, handler: Handler) -> None:
        def route(**path: Any) -> Reply:
            values: dict[str, Any] = {name: _decoded(value) for name, value in path.items()}
            if operation.query:
                values["query"] = from_query(operation.query, self._admitted.query)
            else:
                refuse_unknown((name for name, _ in self._admitted.query), (), "parameter")
            result = handler(**values)
            return result if isinstance(result, Response) else json_reply(json_text(result))

        # Powertools validates the path. A reply is a validated model already, so it is spared.
        parameters = inspect.signature(handler, eval_str=True).parameters
        in_path = [each for name, each in parameters.items() if name != "query"]
        route.__signature__ = inspect.Signature(in_path)  # type: ignore[attr-defined]
        words = [operation.method.lower(), *operation.rule.replace(".", "/").split("/")]
        self.route(
            operation.rule,
            operation.method,
            summary=summary,
            description=inspect.getdoc(handler),
            operation_id="_".join(word.strip("<>") for word in words if word not in ("", "api")),
        )(route)
        self.operations.append(operation)

    def _no_route(self, _: NotFoundError) -> Reply:
        path = self.current_event.path
        if allowed := sorted(each.method for each in self.operations if each.serves(path)):
            raise MethodNotAllowed(path, allowed)
        raise NotFound(f"There is nothing at {quoted(path)}. /openapi.json lists the routes.")


def json_reply(text: str, status: int = 200) -> Reply:
    return Response(status, "application/json", text)


def _decoded(value: Any) -> Any:
    return unquote(value) if isinstance(value, str) else value


def _pass_on(error: Exception) -> Reply:
    """Errors leave the resolver, so that they are all worded and logged in one place."""
    if isinstance(error, RequestValidationError):
        raise BadInput(describe_faults(error.errors())) from None
    raise error
