"""/openapi.json: Powertools' outline of the routes, filled in from their pydantic models."""

import json
import re
from typing import Any

from aws_lambda_powertools.event_handler.openapi.models import HTTPBearer
from pydantic import Field, TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from canary.common.api.access import is_dated, is_public
from canary.common.api.arguments import shape_of
from canary.common.api.routing import App, Operation
from canary.common.api.services import INTERFACE_VERSION
from canary.common.record import Record

Json = dict[str, Any]

_COMPONENTS = "#/components/schemas/"
_ERRORS = {
    400: "An argument cannot be used.",
    401: "The token is missing, wrong or expired.",
    403: "The token does not open this route.",
    404: "There is no such route, tool or stored result.",
    413: "The request or its reply is too large.",
    503: "The store did not answer, or cannot be read.",
}
_AS_OF = {
    "name": "as_of",
    "in": "query",
    "required": False,
    "description": "The data ends on this date, or on a dated token's if that is earlier.",
    "schema": {"type": "string", "format": "date"},
}
_BEARER = (
    "The owner's token, from `canary token`, opens everything. A dated token, from "
    "`canary hedging token`, opens the hedging tools up to its date."
)


class Error(Record):
    code: str = Field(description="Stable, for programs.")
    message: str = Field(description="Names the cause, for people.")


def is_described(path: str) -> bool:
    """Everything but the web page and its files."""
    return path.startswith(("/api", "/mcp", "/openapi.json"))


def describe(app: App) -> Json:
    document: Json = json.loads(
        app.get_openapi_json_schema(
            title="Canary",
            version=INTERFACE_VERSION,
            summary="A read-only review of past trading decisions, and market tools for agents.",
            security_schemes={"bearer": HTTPBearer(description=_BEARER)},
            security=[{"bearer": []}],
        )
    )
    schemas, definitions = _schemas(app.operations)
    for operation in app.operations:
        path = re.sub(r"<(\w+)>", r"{\1}", operation.rule)
        entry = document["paths"][path][operation.method.lower()]
        parameters = entry.get("parameters", []) + _query(operation, schemas, definitions)
        entry["parameters"] = parameters + ([_AS_OF] if is_dated(path) else [])
        if operation.body is not None:
            entry["requestBody"] = {"content": _json(schemas[operation.body, "validation"])}
        entry["responses"] = _responses(operation, schemas)
        if is_public(operation.method, path):
            entry["security"] = []
    document["paths"] = {
        path: each for path, each in document["paths"].items() if is_described(path)
    }
    document["components"]["schemas"] = definitions
    return document


def _schemas(operations: list[Operation]) -> tuple[dict[Any, Json], Json]:
    """Generated together, so that models that share a name are told apart."""
    wanted: list[tuple[Any, JsonSchemaMode]] = [(Error, "serialization")]
    for each in operations:
        wanted += [(each.query, "validation"), (each.body, "validation")]
        wanted += [(each.reply, "serialization")]
    schemas, shared = TypeAdapter.json_schemas(
        [(kind, mode, TypeAdapter(kind)) for kind, mode in dict.fromkeys(wanted) if kind],
        ref_template=_COMPONENTS + "{model}",
    )
    return schemas, shared["$defs"]


def _query(operation: Operation, schemas: dict[Any, Json], definitions: Json) -> list[Json]:
    if operation.query is None:
        return []
    model = definitions[schemas[operation.query, "validation"]["$ref"].removeprefix(_COMPONENTS)]
    parameters = []
    for name, field in operation.query.model_fields.items():
        schema = _without_null(model["properties"][name])
        parameter = {"name": name, "in": "query", "required": field.is_required()}
        if field.description:
            parameter["description"] = field.description
        is_json = shape_of(field.annotation) is dict
        parameters.append(
            parameter | ({"content": _json(schema)} if is_json else {"schema": schema})
        )
    return parameters


def _without_null(schema: Json) -> Json:
    """A query has no null: a parameter is left out instead."""
    rest = {key: value for key, value in schema.items() if key != "anyOf" and value is not None}
    choices = [each for each in schema.get("anyOf", []) if each != {"type": "null"}]
    return rest | (choices[0] if len(choices) == 1 else {"anyOf": choices} if choices else {})


def _responses(operation: Operation, schemas: dict[Any, Json]) -> Json:
    answer: Json = {"description": "The answer."}
    if operation.reply is not None:
        answer["content"] = _json(schemas[operation.reply, "serialization"])
    error = _json(schemas[Error, "serialization"])
    statuses = (400, 404) if is_public(operation.method, operation.rule) else _ERRORS
    responses = {"200": answer} | {
        str(status): {"description": _ERRORS[status], "content": error} for status in statuses
    }
    if operation.rule.startswith("/mcp/"):
        responses["202"] = {"description": "A notification was accepted."}
        for status in ("400", "404"):
            responses[status] = {"description": "A JSON-RPC error.", "content": _json({})}
    return responses


def _json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}
