"""A language model that selects and decides by calling the ten tools."""

import json
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

from pydantic import Field, PrivateAttr, field_validator, model_validator

from canary.common.errors import BadInput, NotFound
from canary.hedging.deciders.agent import briefing
from canary.hedging.deciders.agent.base import Agent
from canary.hedging.deciders.base import Decision, DecisionFailed, Selection, Situation, today
from canary.hedging.model.conversation import (
    LanguageModel,
    ModelRefused,
    ModelUnavailable,
    Options,
    Prompt,
    Reply,
    Tokens,
    ToolCall,
    ToolResult,
    ToolSpec,
    Turn,
)
from canary.hedging.model.market.view import MarketView
from canary.hedging.tools import TOOLS, Tool

MAX_CALLS_A_TURN = 16
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_LEAST_BUDGET = 1024


class AgentDecider(Agent):
    """Each day is a fresh conversation. Selection has one of its own, with the same limits."""

    model: str = Field(default="", max_length=2100)
    max_turns: int = Field(default=12, ge=1, le=100)
    max_tokens: int = Field(default=300_000, ge=1)
    reply_tokens: int = Field(default=16_000, ge=16)
    temperature: float | None = Field(default=None, ge=0, le=2)
    seed: int | None = None
    reasoning: str | int | None = None
    timeout: float | None = Field(default=None, gt=0, le=3600)
    input_price: float | None = Field(default=None, ge=0)
    output_price: float | None = Field(default=None, ge=0)
    cached_price: float | None = Field(default=None, ge=0)

    _client: LanguageModel = PrivateAttr()

    @field_validator("reasoning", mode="before")
    @classmethod
    def _effort_or_budget(cls, value: object) -> object:
        if value in (None, *_EFFORTS) or (type(value) is int and value >= _LEAST_BUDGET):
            return value
        raise ValueError(f"should be one of {', '.join(_EFFORTS)}, or tokens from {_LEAST_BUDGET}")

    @model_validator(mode="after")
    def _priced_in_full(self) -> Self:
        prices = self.input_price, self.output_price
        if None in prices and (*prices, self.cached_price).count(None) < 3:
            raise ValueError("a cost takes both input_price and output_price")
        return self

    @property
    def options(self) -> Options:
        return Options(self.temperature, self.seed, self.reasoning, self.timeout)

    @property
    def client(self) -> LanguageModel:
        return self._client

    def speaking_to(self, model: str, client: LanguageModel) -> "AgentDecider":
        agent = self.model_copy(update={"model": model})
        agent._client = client
        return agent

    def cost(self, tokens: Tokens) -> float | None:
        """At its own prices, which are per million tokens. None without them."""
        if self.input_price is None or self.output_price is None:
            return None
        saving = 0 if self.cached_price is None else self.input_price - self.cached_price
        full = tokens.input * self.input_price + tokens.output * self.output_price
        return (full - min(tokens.cached, tokens.input) * saving) / 1e6

    def ask_pair(self, view: MarketView, history_from: date, rules: str) -> Selection:
        task = briefing.selection_task(today(view), history_from, view.pool)
        return Selection(**_Dialogue(self, view, rules, briefing.select_pair).hold(task))

    def ask_action(self, view: MarketView, situation: Situation, rules: str) -> Decision:
        task = briefing.decision_task(view, situation)
        return Decision(**_Dialogue(self, view, rules, briefing.record_decision).hold(task))


@dataclass
class _Dialogue:
    """One conversation with the model, from a task to a valid answer or a failure."""

    agent: AgentDecider
    view: MarketView
    system: str
    answer: Tool

    def __post_init__(self) -> None:
        self._turns: list[Turn] = []
        self.transcript = [briefing.entry("system", self.system)]
        self.figures: dict[str, Any] = dict.fromkeys(
            ("turns", "input_tokens", "output_tokens", "tool_calls", "invalid_answers"), 0
        )

    def hold(self, task: str) -> dict[str, Any]:
        """What the answering tool makes of the model's first valid call to it, with its figures."""
        prompt = Prompt(task)
        while True:
            reply = self._ask(prompt)
            answers = [call for call in reply.calls if call.name == self.answer.name]
            if reply.calls and not answers:
                prompt = Prompt(results=self._look_up(reply))
                continue
            try:
                answer = self._accept(reply, answers)
                return {**answer, "figures": self.figures, "transcript": self.transcript}
            except BadInput as fault:
                prompt = self._object(reply, fault.message)

    def _ask(self, prompt: Prompt) -> Reply:
        used, agent = self.figures, self.agent
        if used["turns"] >= agent.max_turns:
            raise self._failure(f"No answer in {agent.max_turns} turns (max_turns).", "turn_limit")
        if used["input_tokens"] + used["output_tokens"] >= agent.max_tokens:
            raise self._failure(
                f"No answer in {agent.max_tokens:,} tokens (max_tokens).", "token_limit"
            )
        is_last_try = 0 < used["invalid_answers"] == agent.retries
        if is_last_try or used["turns"] == agent.max_turns - 1:
            text = f"{prompt.text}\nThis is your last turn: call {self.answer.name} now."
            prompt = Prompt(text.strip(), prompt.results, requires=self.answer.name)
        self._note("user", prompt.text)
        tools = [
            ToolSpec(tool.name, tool.description, tool.input_schema)
            for tool in (*TOOLS.values(), self.answer)
        ]
        self._turns.append(prompt)
        try:
            reply = agent.client.answer(self.system, self._turns, tools, agent.reply_tokens)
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

    def _accept(self, reply: Reply, answers: list[ToolCall]) -> Any:
        name = self.answer.name
        if not answers:
            cut = " The reply was cut off at its length limit." if reply.cut_short else ""
            raise BadInput(f"No tool was called.{cut} Answer by calling {name}.")
        if len(answers) > 1:
            raise BadInput(f"{name} was called {len(answers)} times. Call it once.")
        return self.answer.call(self.view, answers[0].arguments)

    def _object(self, reply: Reply, fault: str) -> Prompt:
        self.figures["invalid_answers"] += 1
        if (count := self.figures["invalid_answers"]) > self.agent.retries:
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
                if call.name == self.answer.name:
                    raise BadInput(fault)
                if at >= MAX_CALLS_A_TURN:
                    raise BadInput(f"Make at most {MAX_CALLS_A_TURN} calls in one turn.")
                role, content = "result", briefing.result_text(self.view, call.name, call.arguments)
            except (BadInput, NotFound) as error:
                role, content = "error", json.dumps({"error": error.message})
            self._note(role, content, call.name)
            results.append(ToolResult(call, content))
        return results

    def _note(self, role: str, text: str, tool: str | None = None) -> None:
        if text:
            self.transcript.append(briefing.entry(role, text, tool))

    def _failure(self, message: str, code: str) -> DecisionFailed:
        return DecisionFailed(message, code=code, transcript=self.transcript, figures=self.figures)
