"""A conversation with a language model that calls tools, in no vendor's spelling."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from canary.common.errors import CanaryError


class ToolSpec(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: Any
    """An object if the model kept to the rules; otherwise whatever it sent."""


class ToolResult(NamedTuple):
    call: ToolCall
    content: str


class Prompt(NamedTuple):
    """Our turn: words, or the results of the calls in the reply before it."""

    text: str = ""
    results: Sequence[ToolResult] = ()
    requires: str | None = None
    """The tool that the reply must call."""


class Tokens(NamedTuple):
    input: int
    output: int
    """Reasoning included."""
    cached: int = 0
    """Those of the input that were read from the vendor's cache."""
    written: int = 0
    """Those of the input that were written to it."""


class Reply(NamedTuple):
    text: str
    calls: Sequence[ToolCall]
    tokens: Tokens
    cut_short: bool = False
    model: str | None = None
    """As the server names it."""
    native: Any = None
    """The message as the vendor wants it back, signed reasoning included."""


Turn = Prompt | Reply


class Options(NamedTuple):
    """None leaves it to the model, or for `timeout` to the client."""

    temperature: float | None = None
    seed: int | None = None
    reasoning: str | int | None = None
    """An effort, or a budget of tokens."""
    timeout: float | None = None
    """Seconds to wait for one reply."""


class LanguageModel(Protocol):
    def answer(
        self, system: str, turns: Sequence[Turn], tools: Sequence[ToolSpec], max_tokens: int
    ) -> Reply:
        """One paid call. `max_tokens` bounds the reply."""


class ModelUnavailable(CanaryError):
    """Throttled or down, even after waiting. It may answer later."""

    status = 503
    code = "model_unavailable"


class ModelRefused(CanaryError):
    """Asking again will not help: a wrong key, an unknown model, a spent allowance."""

    status = 502
    code = "model_refused"
