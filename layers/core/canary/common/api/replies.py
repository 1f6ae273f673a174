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


def rendered(text: str, status: int = 200) -> Reply:
    """A text that is JSON already, sent without being parsed again."""
    return Response(status, "application/json", text)
