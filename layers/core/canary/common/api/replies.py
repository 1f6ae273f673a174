"""Replies, and the one shape of an error."""

from typing import Any

from aws_lambda_powertools.event_handler import Response
from pydantic import Field

from canary.common.api.results import json_text
from canary.common.record import Record

Reply = Response[Any]


class Error(Record):
    code: str = Field(description="Stable, for programs.")
    message: str = Field(description="Names the cause, for people.")


def reply(result: Any) -> Reply:
    """A pydantic model, or plain data that may hold models."""
    return rendered(json_text(result))


class LastReply:
    """Writes a record anew only when it differs from the one before. Comparing costs far less."""

    def __init__(self) -> None:
        self._last: tuple[Record, str] | None = None

    def __call__(self, result: Record) -> Reply:
        if self._last is None or self._last[0] != result:
            self._last = result, json_text(result)
        return rendered(self._last[1])


def rendered(text: str, status: int = 200) -> Reply:
    """A text that is JSON already, sent without being parsed again."""
    return Response(status, "application/json", text)
