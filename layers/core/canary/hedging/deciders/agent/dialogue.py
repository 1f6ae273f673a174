"""One conversation with a model, from a task to a valid answer or a failure."""

import json
from typing import Any, NamedTuple

from canary.common.errors import BadInput, NotFound
from canary.hedging.deciders.base import DecisionFailed
from canary.hedging.model.conversation import (
    LanguageModel,
    ModelRefused,
    ModelUnavailable,
    Prompt,
    Reply,
    ToolCall,
    ToolResult,
    ToolSpec,
    Turn,
)
from canary.hedging.model.market.view import MarketView
from canary.hedging.tools import TOOLS, Tool, tool_named
from canary.hedging.tools.documents import SectionText, get_filing_section
from canary.hedging.tools.prices import PriceRow, get_prices

MAX_RESULT_CHARS = 40_000
MAX_CALLS_A_TURN = 16


class Limits(NamedTuple):
    turns: int
    tokens: int
    reply_tokens: int
    retries: int


class Dialogue:
    def __init__(
        self, model: LanguageModel, view: MarketView, system: str, answer: Tool, limits: Limits
    ) -> None:
        self._model = model
        self._view = view
        self._system = system
        self._answer = answer
        self._limits = limits
        self._turns: list[Turn] = []
        self.transcript = [entry("system", system)]
        self.figures: dict[str, Any] = dict.fromkeys(
            ("turns", "input_tokens", "output_tokens", "tool_calls", "invalid_answers"), 0
        )

    def hold(self, task: str) -> Any:
        """What the answering tool makes of the model's first valid call to it."""
        prompt = Prompt(task)
        while True:
            reply = self._ask(prompt)
            answers = [call for call in reply.calls if call.name == self._answer.name]
            if reply.calls and not answers:
                prompt = Prompt(results=self._look_up(reply))
                continue
            try:
                return self._accept(reply, answers)
            except BadInput as fault:
                prompt = self._object(reply, fault.message)

    def _ask(self, prompt: Prompt) -> Reply:
        used, limits = self.figures, self._limits
        if used["turns"] >= limits.turns:
            raise self._failure(f"No answer in {limits.turns} turns (max_turns).", "turn_limit")
        if used["input_tokens"] + used["output_tokens"] >= limits.tokens:
            raise self._failure(
                f"No answer in {limits.tokens:,} tokens (max_tokens).", "token_limit"
            )
        if used["turns"] == limits.turns - 1 or self._last_try:
            last_call = f"This is your last turn: call {self._answer.name} now."
            prompt = prompt._replace(text=f"{prompt.text}\n{last_call}".strip())
            prompt = prompt._replace(requires=self._answer.name)
        self._note("user", prompt.text)
        tools = [
            ToolSpec(tool.name, tool.description, tool.input_schema)
            for tool in (*TOOLS.values(), self._answer)
        ]
        self._turns.append(prompt)
        try:
            reply = self._model.answer(self._system, self._turns, tools, limits.reply_tokens)
        except (ModelRefused, ModelUnavailable) as error:
            raise self._failure(error.message, error.code) from error
        self._turns.append(reply)
        used["turns"] += 1
        used["input_tokens"] += reply.tokens.input
        used["output_tokens"] += reply.tokens.output
        used["tool_calls"] += sum(call.name in TOOLS for call in reply.calls)
        if reply.model:
            used["served_model"] = reply.model[:200]
        self._note("model", reply.text)
        for call in reply.calls:
            self._note("call", json.dumps(call.arguments, ensure_ascii=False), call.name)
        return reply

    @property
    def _last_try(self) -> bool:
        return bool(0 < self.figures["invalid_answers"] == self._limits.retries)

    def _accept(self, reply: Reply, answers: list[ToolCall]) -> Any:
        name = self._answer.name
        if not answers:
            cut = " The reply was cut off at its length limit." if reply.cut_short else ""
            raise BadInput(f"No tool was called.{cut} Answer by calling {name}.")
        if len(answers) > 1:
            raise BadInput(f"{name} was called {len(answers)} times. Call it once.")
        return self._answer.call(self._view, answers[0].arguments)

    def _object(self, reply: Reply, fault: str) -> Prompt:
        self.figures["invalid_answers"] += 1
        if (count := self.figures["invalid_answers"]) > self._limits.retries:
            self._note("error", fault)
            never = not any(each["role"] == "call" for each in self.transcript)
            hint = " `canary backtest model --test` checks that it can call one." * never
            raise self._failure(f"Answer {count} was invalid too: {fault}{hint}", "invalid_answer")
        # The protocols insist on a result for every call.
        return Prompt(results=self._look_up(reply, fault)) if reply.calls else Prompt(fault)

    def _look_up(self, reply: Reply, fault: str = "") -> list[ToolResult]:
        results = []
        for at, call in enumerate(reply.calls):
            try:
                if call.name == self._answer.name:
                    raise BadInput(fault)
                if at >= MAX_CALLS_A_TURN:
                    raise BadInput(f"Make at most {MAX_CALLS_A_TURN} calls in one turn.")
                role, content = "result", self._data(call)
            except (BadInput, NotFound) as error:
                role, content = "error", json.dumps({"error": error.message})
            self._note(role, content, call.name)
            results.append(ToolResult(call, content))
        return results

    def _data(self, call: ToolCall) -> str:
        """As JSON, so that no text inside can pose as the end of the data."""
        found = tool_named(call.name).call(self._view, call.arguments)
        text = _as_json({"data": _by_month(found) if call.name == get_prices.name else found})
        if len(text) <= MAX_RESULT_CHARS:
            return text
        if call.name == get_filing_section.name:
            return _first_page(found)
        raise BadInput(
            f"The result has {len(text):,} characters, and the limit is {MAX_RESULT_CHARS:,}. "
            "Narrow the dates, or ask for shorter previews."
        )

    def _note(self, role: str, text: str, tool: str | None = None) -> None:
        if text:
            self.transcript.append(entry(role, text, tool))

    def _failure(self, message: str, code: str) -> DecisionFailed:
        return DecisionFailed(message, code=code, transcript=self.transcript, figures=self.figures)


def entry(role: str, text: str, tool: str | None = None) -> dict[str, str]:
    """A line of a transcript. JSON can carry half of a surrogate pair, which cannot be printed."""
    parts = {"role": role, "text": text} | ({} if tool is None else {"tool": tool})
    return {name: part.encode(errors="replace").decode() for name, part in parts.items()}


def _by_month(rows: list[PriceRow]) -> dict[str, str]:
    """Prices in a fifth of the characters that their rows take."""
    months: dict[str, list[str]] = {}
    for row in rows:
        volume = f" {row['volume'] / 1e6:.3g}" if row["volume"] else ""
        months.setdefault(row["date"][:7], []).append(f"{row['date'][8:]} {row['price']:g}{volume}")
    key = {"each month lists": "day, price and any volume in millions"} if rows else {}
    return key | {month: "; ".join(days) for month, days in months.items()}


def _first_page(section: SectionText) -> str:
    """As much of a long section as a result may hold, and how to go on."""
    chars = min(section["returned_chars"], MAX_RESULT_CHARS)
    while True:
        chars = chars * 9 // 10  # Leaves room for the other fields, and for JSON's escapes.
        page = {"returned_chars": chars, "has_more": True, "content": section["content"][:chars]}
        note = (
            "The section is too long for one result. To read on, call get_filing_section again "
            f"with offset {section['offset'] + chars}."
        )
        if len(text := _as_json({"note": note, "data": {**section, **page}})) <= MAX_RESULT_CHARS:
            return text


def _as_json(result: object) -> str:
    return json.dumps(result, ensure_ascii=False, separators=(",", ":"))
