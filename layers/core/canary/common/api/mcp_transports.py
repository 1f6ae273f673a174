"""MCP's two transports: Streamable HTTP, answered with plain JSON, and stdio."""

import base64
import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stdout, suppress
from typing import Any, BinaryIO

from canary.common.api import mcp
from canary.common.api.arguments import parse_json
from canary.common.api.limits import (
    MAX_REQUEST_BYTES,
    ReplyTooLarge,
    RequestTooLarge,
    check_reply_size,
)
from canary.common.api.mcp import Json, ProtocolError, Server
from canary.common.api.results import json_text
from canary.common.checking import quoted
from canary.common.errors import BadInput

MAX_BATCH = 50


def answer_http(server: Server, headers: Mapping[str, str], body: bytes) -> tuple[int, str]:
    """The status and body that answer one POST. Header names are looked up in lower case."""

    def answer(message: Any) -> Json | None:
        try:
            if mcp.is_request(message):
                _check_headers(message, headers)
        except ProtocolError as error:
            return error.reply_to(message)
        return server.answer(message)

    reply = _answer_text(body, answer)
    if not reply:
        return 202, ""
    text = json_text(reply)
    try:
        check_reply_size(text)
    except ReplyTooLarge as error:
        if isinstance(reply, list):
            raise
        del reply["result"]["structuredContent"]
        reply["result"] |= mcp.failure(error.message)
        text = json_text(reply)
    return _status(reply, headers), text


def serve_stdio(
    server: Server, source: BinaryIO | None = None, sink: BinaryIO | None = None
) -> None:
    """Answers a message a line, until the host closes either stream."""
    sink = sink or sys.stdout.buffer
    # A stray print would break the protocol.
    with redirect_stdout(sys.stderr), suppress(BrokenPipeError, KeyboardInterrupt):
        for line in _lines(source or sys.stdin.buffer):
            if reply := _answer_text(line, server.answer):
                sink.write(json.dumps(reply, separators=(",", ":")).encode() + b"\n")
                sink.flush()


def _lines(source: BinaryIO) -> Iterator[bytes]:
    """Of a line that is too long, only enough is kept to refuse it."""
    while line := source.readline(MAX_REQUEST_BYTES + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = source.readline(MAX_REQUEST_BYTES)
        if line.strip():
            yield line


def _answer_text(text: bytes, answer: Callable[[Any], Json | None]) -> Json | list[Json] | None:
    if len(text) > MAX_REQUEST_BYTES:
        return ProtocolError(mcp.INVALID_REQUEST, RequestTooLarge().message).reply_to(None)
    try:
        message = parse_json(text, "The message")
    except BadInput as error:
        return ProtocolError(mcp.PARSE_ERROR, error.message).reply_to(None)
    if not isinstance(message, list):
        return answer(message)
    # Only 2025-03-26 has batches.
    if not 0 < len(message) <= MAX_BATCH:
        cause = f"A batch holds 1 to {MAX_BATCH} messages."
        return ProtocolError(mcp.INVALID_REQUEST, cause).reply_to(None)
    return [reply for each in message if (reply := answer(each))]


def _check_headers(request: Json, headers: Mapping[str, str]) -> None:
    """From 2026-07-28 headers repeat parts of the body, and a proxy may have acted on them."""
    declared, named = headers.get("mcp-protocol-version"), mcp.revision_of(request)
    if request["method"] == "initialize":
        return
    if declared is not None:
        mcp.check_revision(declared)
    if named is None and declared not in mcp.STATELESS_REVISIONS:
        return
    params = request.get("params") or {}
    if declared in mcp.STATELESS_REVISIONS:
        mcp.check_envelope(params)
    expected = {"MCP-Protocol-Version": named, "Mcp-Method": request["method"]}
    if request["method"] == "tools/call":
        expected["Mcp-Name"] = params.get("name")
    for header, value in expected.items():
        sent = headers.get(header.lower())
        if (_decoded(sent) if header == "Mcp-Name" else sent) != value:
            cause = f"The {header} header must match the message, which says {quoted(value)}."
            raise ProtocolError(mcp.HEADER_MISMATCH, cause)


def _decoded(header: str | None) -> str | None:
    """A name that a header cannot carry as it is comes as `=?base64?...?=`."""
    if wrapped := re.fullmatch(r"=\?base64\?(.*)\?=", header or ""):
        with suppress(ValueError):
            return base64.b64decode(wrapped[1], validate=True).decode()
        return None
    return header


def _status(reply: Json | list[Json], headers: Mapping[str, str]) -> int:
    if isinstance(reply, list) or "error" not in reply:
        return 200
    code = reply["error"]["code"]
    if headers.get("mcp-protocol-version") in mcp.STATELESS_REVISIONS:
        return 404 if code == mcp.METHOD_NOT_FOUND else 400
    # An older client takes 404 for the end of its session, and reads errors only from a 200.
    return 200 if code in (mcp.METHOD_NOT_FOUND, mcp.INVALID_PARAMS) else 400
