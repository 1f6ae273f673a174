"""One small call that tells whether a model can call a tool."""

from canary.hedging.model.conversation import LanguageModel, Prompt, ToolSpec

_TOOL = ToolSpec(
    "report_number",
    "Report a number.",
    {"type": "object", "properties": {"number": {"type": "integer"}}, "required": ["number"]},
)
_REPLY_TOKENS = 2000
"""Room for a model that reasons first."""


def probe(name: str, model: LanguageModel) -> tuple[bool, str]:
    task = Prompt(f"Call the tool {_TOOL.name} with the number 7.")
    reply = model.answer("You answer by calling tools.", [task], [_TOOL], _REPLY_TOKENS)
    sent = [call.arguments for call in reply.calls if call.name == _TOOL.name]
    if any(isinstance(arguments, dict) and "number" in arguments for arguments in sent):
        return True, f"{name} can call a tool."
    return False, (
        f"{name} made no valid call in {reply.tokens.output:,} tokens, and said "
        f"{reply.text[:200]!r}. The agent needs a model that calls tools. A server may drop them "
        "without a word: llama.cpp does without --jinja, or with a chat template that has no tools."
    )
