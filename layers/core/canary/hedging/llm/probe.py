"""One small call that tells whether a model can call a tool."""

from canary.common.record import Record
from canary.hedging.model.conversation import LanguageModel, Prompt, ToolSpec

_TOOL = ToolSpec(
    "report_number",
    "Report a number.",
    {"type": "object", "properties": {"number": {"type": "integer"}}, "required": ["number"]},
)
_REPLY_TOKENS = 2000
"""Room for a model that reasons first."""


class Probe(Record):
    model: str
    calls_tools: bool
    message: str
    input_tokens: int
    output_tokens: int


def probe(name: str, model: LanguageModel) -> Probe:
    task = Prompt(f"Call the tool {_TOOL.name} with the number 7.")
    reply = model.answer("You answer by calling tools.", [task], [_TOOL], _REPLY_TOKENS)
    called = [call for call in reply.calls if call.name == _TOOL.name]
    works = any(isinstance(call.arguments, dict) and "number" in call.arguments for call in called)
    if works:
        message = f"{name} can call a tool."
    elif reply.calls:
        message = f"{name} made a call, but not a valid one of the tool that it was offered."
    elif reply.cut_short:
        message = f"{name} called no tool in the {_REPLY_TOKENS:,} tokens that it was allowed."
    else:
        message = (
            f"{name} called no tool, and said {' '.join(reply.text.split())[:200]!r}. The agent "
            "needs a model that calls tools. A server may also drop them without a word: llama.cpp "
            "does so without --jinja, or with a chat template that has no tools."
        )
    return Probe(
        model=name,
        calls_tools=works,
        message=message,
        input_tokens=reply.tokens.input,
        output_tokens=reply.tokens.output,
    )
