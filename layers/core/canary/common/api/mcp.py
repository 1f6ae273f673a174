"""A Model Context Protocol server of read-only tools. It keeps no state between messages.

Up to 2025-11-25 a client opens with `initialize`. From 2026-07-28 there is no handshake, and each
request names its revision in `_meta`.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from canary.common.api.arguments import from_json
from canary.common.api.results import json_data, json_text
from canary.common.api.services import INTERFACE_VERSION
from canary.common.checking import quoted, refuse_unknown
from canary.common.errors import BadInput, CanaryError

Json = dict[str, Any]

HANDSHAKE_REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_REVISIONS = ("2026-07-28",)
REVISIONS = HANDSHAKE_REVISIONS + STATELESS_REVISIONS

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
HEADER_MISMATCH = -32020
UNSUPPORTED_REVISION = -32022

_META = "io.modelcontextprotocol/"
_CAPABILITIES = {"tools": {"listChanged": False}}
_CACHING = {"ttlMs": 300_000, "cacheScope": "private"}
_READ_ONLY = {
    "readOnlyHint": True,
    "destructiveHint": False,
    "idempotentHint": True,
    "openWorldHint": False,
}

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel] | Json
    """A model, of which `call` gets an instance; or a JSON schema, and `call` checks the dict."""
    reply: Any
    """The type that `call` returns (`Review`, `list[Price]`, `News | None`), or a JSON schema."""
    call: Callable[[Any], Any]
    """A `CanaryError` reaches the caller as a failed tool result, with its message."""
    read_only: bool = True


class ProtocolError(Exception):
    def __init__(self, code: int, message: str, data: Json | None = None) -> None:
        super().__init__(message)
        self.error = {"code": code, "message": message} | ({"data": data} if data else {})

    def reply_to(self, message: Any) -> Json:
        return {"jsonrpc": "2.0", "id": _id_of(message), "error": self.error}


class Server:
    """Cheap to make, so that each request can have one that ends at its own date."""

    def __init__(self, name: str, tools: Sequence[Tool], instructions: str = "") -> None:
        self._identity = {"name": name, "version": INTERFACE_VERSION}
        self._tools = {tool.name: tool for tool in tools}
        self._about: Json = {"capabilities": _CAPABILITIES}
        if instructions:
            self._about["instructions"] = instructions

    def answer(self, message: Any) -> Json | None:
        """The reply to one JSON-RPC message, or None if it calls for none."""
        try:
            if not is_request(message):
                return None
            method, params = message["method"], message.get("params") or {}
            result = self._result(method, params, revision_of(message))
        except ProtocolError as error:
            return error.reply_to(message)
        return {"jsonrpc": "2.0", "id": message["id"], "result": result}

    def _result(self, method: str, params: Json, revision: Any) -> Json:
        if method == "initialize":
            asked = params.get("protocolVersion")
            agreed = asked if asked in HANDSHAKE_REVISIONS else HANDSHAKE_REVISIONS[-1]
            return {"protocolVersion": agreed, "serverInfo": self._identity} | self._about
        if revision is not None:
            check_revision(revision)
        stateless = revision in STATELESS_REVISIONS or method == "server/discover"
        if stateless:
            check_envelope(params)
        if method == "server/discover":
            result = {"supportedVersions": list(REVISIONS)} | self._about | _CACHING
        elif method == "tools/list":
            result = {"tools": [_listing(tool) for tool in self._tools.values()]}
            result |= _CACHING if stateless else {}
        elif method == "tools/call":
            result = self._call(params.get("name"), params.get("arguments"))
        elif method == "ping" and not stateless:
            result = {}
        else:
            raise ProtocolError(METHOD_NOT_FOUND, f"Unknown method {quoted(method)}.")
        if stateless:
            result |= {"resultType": "complete", "_meta": {f"{_META}serverInfo": self._identity}}
        return result

    def _call(self, name: Any, arguments: Any) -> Json:
        if not isinstance(name, str):
            raise ProtocolError(INVALID_PARAMS, "params.name must be the name of a tool.")
        try:
            refuse_unknown([name], self._tools, "tool")
        except BadInput as error:
            raise ProtocolError(INVALID_PARAMS, error.message) from None
        tool = self._tools[name]
        try:
            result = tool.call(_checked(tool, {} if arguments is None else arguments))
            return _presented(tool, json_data(result))
        except CanaryError as error:
            return failure(error.message)
        except Exception:
            log.exception("The tool %s failed.", name)
            return failure("The tool failed. The server's log has the cause.")


def is_request(message: Any) -> bool:
    """False for a notification or a response. Raises for anything that is not JSON-RPC."""
    if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
        raise ProtocolError(INVALID_REQUEST, 'A message is an object with "jsonrpc": "2.0".')
    if "method" not in message and message.keys() & {"result", "error"}:
        return False
    if not isinstance(message.get("method"), str):
        raise ProtocolError(INVALID_REQUEST, "method must be a string.")
    if "id" not in message:
        return False
    if _id_of(message) is None:
        raise ProtocolError(INVALID_REQUEST, "id must be a string or an integer.")
    if not isinstance(message.get("params"), dict | None):
        raise ProtocolError(INVALID_PARAMS, "params must be an object.")
    return True


def revision_of(request: Json) -> Any:
    """The revision that a request names itself, which those after a handshake do not."""
    meta = (request.get("params") or {}).get("_meta")
    return meta.get(f"{_META}protocolVersion") if isinstance(meta, dict) else None


def check_envelope(params: Json) -> None:
    """With no handshake, each request says what the handshake would have."""
    meta = params.get("_meta")
    for name, kind in (("protocolVersion", str), ("clientCapabilities", dict)):
        if not (isinstance(meta, dict) and isinstance(meta.get(_META + name), kind)):
            raise ProtocolError(INVALID_PARAMS, f"params._meta must have {_META}{name}.")


def check_revision(revision: Any) -> None:
    if revision not in REVISIONS:
        raise ProtocolError(
            UNSUPPORTED_REVISION,
            f"The protocol revision {quoted(revision)} is not supported.",
            {"supported": list(REVISIONS), "requested": str(revision)[:80]},
        )


def failure(cause: str) -> Json:
    return {"content": [{"type": "text", "text": cause}], "isError": True}


def _id_of(message: Any) -> str | int | None:
    value = message.get("id") if isinstance(message, dict) else None
    return value if type(value) in (str, int) else None


def _checked(tool: Tool, arguments: Any) -> Any:
    if not isinstance(tool.arguments, dict):
        return from_json(tool.arguments, arguments)
    if not isinstance(arguments, dict):
        raise BadInput("The arguments must be a JSON object.")
    return arguments


def _presented(tool: Tool, value: Any) -> Json:
    """A reply that is no object is wrapped, as the official SDK's servers do it."""
    return {
        "content": [{"type": "text", "text": json_text(value)}],
        "structuredContent": value if _replies_with_object(tool) else {"result": value},
        "isError": False,
    }


def _listing(tool: Tool) -> Json:
    output = _schema(tool.reply, "serialization")
    if not _replies_with_object(tool):
        # References point at the root, so the definitions stay there.
        inner = {key: value for key, value in output.items() if key != "$defs"}
        shared = {"$defs": output["$defs"]} if "$defs" in output else {}
        output = {"type": "object", "properties": {"result": inner}, "required": ["result"]}
        output |= shared
    return {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": _schema(tool.arguments, "validation") | {"additionalProperties": False},
        "outputSchema": {"type": "object"} | output,
        "annotations": _READ_ONLY | {"readOnlyHint": tool.read_only},
    }


def _replies_with_object(tool: Tool) -> bool:
    kind = tool.reply
    if isinstance(kind, type) and issubclass(kind, BaseModel) and not kind.__pydantic_root_model__:
        return True  # without the cost of its schema
    return _schema(kind, "serialization").get("type") == "object"


def _schema(kind: Any, mode: JsonSchemaMode) -> Json:
    return kind if isinstance(kind, dict) else _generated_schema(kind, mode)


@cache
def _generated_schema(kind: Any, mode: JsonSchemaMode) -> Json:
    return TypeAdapter(kind).json_schema(mode=mode)
