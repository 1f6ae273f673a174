"""Any model of pydantic-ai's, behind our own conversation. The loop stays ours."""

import asyncio
import json
import os
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic_ai import exceptions as errors
from pydantic_ai import messages
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from canary.hedging.llm.retry import Busy, Sleep, retry
from canary.hedging.model.conversation import (
    ModelRefused,
    Prompt,
    Reply,
    Tokens,
    ToolCall,
    ToolSpec,
    Turn,
)

_SCHEMA_KEYS = ("type", "properties", "required")
"""Nova may ignore a tool whose schema has any other key at the top."""
_CHARS_A_TOKEN = 3
"""For a server that reports no usage. It errs high, so that limits still hold."""
_SMALL_REPLY = 4096
_NO_ROOM = re.compile(
    "too large|context (length|size)|must be less than|model limit", re.IGNORECASE
)
_TRANSIENT = (
    errors.ModelRateLimitError,
    errors.ModelUnavailableError,
    errors.ModelServerError,
    errors.ModelConnectionError,
    errors.ModelRequestTimeout,
    errors.ModelEmptyResponseError,
    errors.ModelInvalidResponseError,
)


@dataclass(repr=False)
class Client:
    """It has no repr, which would show the key."""

    model: Model
    settings: dict[str, Any]
    key: str | None
    sleep: Sleep
    instead: dict[str, Model]
    """Other ways to reach the model, by the words that a refusal asks in."""
    _longest: int | None = None
    _can_require: bool = True

    def answer(
        self, system: str, turns: Sequence[Turn], tools: Sequence[ToolSpec], max_tokens: int
    ) -> Reply:
        # Reasoning that led to nothing is refused when it is sent back.
        kept = [t for t in turns if isinstance(t, Prompt) or t.text or t.calls]
        history = [t.native if isinstance(t, Reply) else _request(system, t) for t in kept]
        required = turns[-1].requires if isinstance(turns[-1], Prompt) else None
        response = retry(lambda: self._ask(history, tools, required, max_tokens), self.sleep)
        used = response.usage
        return Reply(
            text=self._without_keys(response.text or "").strip(),
            calls=[
                ToolCall(c.tool_call_id, c.tool_name, _arguments(c)) for c in response.tool_calls
            ],
            tokens=Tokens(
                used.input_tokens or len(repr((system, turns, tools))) // _CHARS_A_TOKEN,
                used.output_tokens or len(repr(response.parts)) // _CHARS_A_TOKEN,
                used.cache_read_tokens,
                used.cache_write_tokens,
            ),
            cut_short=response.finish_reason == "length",
            model=response.model_name,
            native=response,
        )

    def _ask(
        self,
        history: list[messages.ModelMessage],
        tools: Sequence[ToolSpec],
        required: str | None,
        max_tokens: int,
    ) -> messages.ModelResponse:
        forced = [required] if required and self._can_require else None
        limit = min(max_tokens, self._longest or max_tokens)
        wanted = {"max_tokens": limit, "tool_choice": forced} | self.settings
        settings: Any = {name: value for name, value in wanted.items() if value is not None}
        # A model that cannot be made to call a tool is offered no other.
        offered = [tool for tool in tools if forced or required in (None, tool.name)]
        request = model_request(
            self.model,
            history,
            model_settings=settings,
            model_request_parameters=ModelRequestParameters(function_tools=_definitions(offered)),
            instrument=False,
        )
        try:
            return asyncio.run_coroutine_threadsafe(request, _event_loop()).result()
        except errors.ModelAuthenticationError as error:
            # The server's own words may quote part of a key. Bedrock's name what the role lacks.
            said = (
                _cause(error) if self.model.system == "bedrock" else "The key is missing or wrong."
            )
            raise ModelRefused(f"{said} See canary backtest model --key.") from None
        except Exception as error:  # Each vendor's SDK may raise its own.
            cause = self._without_keys(_cause(error))[:400]
            if isinstance(error, _TRANSIENT) or getattr(error, "status_code", 0) in (408, 424):
                raise Busy(cause, getattr(error, "retry_after", None) or 0) from None
            if words := next((words for words in self.instead if words in cause), None):
                self.model = self.instead.pop(words)
            elif limit > _SMALL_REPLY and _NO_ROOM.search(cause):
                self._longest = _SMALL_REPLY
            elif forced:
                self._can_require = False
            else:
                raise ModelRefused(cause) from None
        return self._ask(history, tools, required, max_tokens)

    def _without_keys(self, text: str) -> str:
        named = (value for name, value in os.environ.items() if name.endswith(("_KEY", "_TOKEN")))
        for key in filter(None, (self.key, *(value for value in named if len(value) >= 8))):
            text = text.replace(key, "…")
        return text


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """One for all threads, as connections belong to a loop. A notebook's own is left alone."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _request(system: str, prompt: Prompt) -> messages.ModelRequest:
    parts: list[messages.ModelRequestPart] = [
        messages.ToolReturnPart(result.call.name, result.content, result.call.id)
        for result in prompt.results
    ]
    words = [messages.UserPromptPart(prompt.text)] if prompt.text else []
    return messages.ModelRequest([*parts, *words], instructions=system)


def _definitions(tools: Sequence[ToolSpec]) -> list[ToolDefinition]:
    return [
        ToolDefinition(
            name=name,
            description=description,
            parameters_json_schema={key: schema[key] for key in _SCHEMA_KEYS if key in schema},
            strict=False,  # Strict mode would make every optional argument required.
        )
        for name, description, schema in tools
    ]


def _arguments(call: messages.ToolCallPart) -> Any:
    """What is no JSON object stays as it came, for the tool to refuse."""
    try:
        arguments = call.args_as_dict(raise_if_invalid=True)
        json.dumps(arguments, allow_nan=False)
    except (ValueError, AssertionError):
        return str(call.args)
    return arguments


def _cause(error: Exception) -> str:
    if not isinstance(error, errors.ModelHTTPError):
        return " ".join(f"The model cannot be called: {error}".split())
    body = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
    said = body.get("message", body) if isinstance(body, dict) else body
    return " ".join(f"The model's endpoint answered {error.status_code}: {said}".split())


_event_loop()  # Before any two threads could each make one.
