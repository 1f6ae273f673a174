"""A language model that selects and decides by calling the ten tools."""

from datetime import date
from typing import Any, Self

from pydantic import Field, PrivateAttr, field_validator, model_validator

from canary.hedging.deciders.agent import briefing
from canary.hedging.deciders.agent.base import Agent
from canary.hedging.deciders.agent.dialogue import Dialogue, Limits
from canary.hedging.deciders.base import Decision, Selection, Situation, today
from canary.hedging.model.conversation import LanguageModel, Options, Tokens
from canary.hedging.model.market.view import MarketView
from canary.hedging.tools import Tool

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
        return Selection(**self._ask(view, rules, task, briefing.select_pair))

    def ask_action(self, view: MarketView, situation: Situation, rules: str) -> Decision:
        task = briefing.decision_task(view, situation)
        return Decision(**self._ask(view, rules, task, briefing.record_decision))

    def _ask(self, view: MarketView, rules: str, task: str, answer: Tool) -> dict[str, Any]:
        limits = Limits(self.max_turns, self.max_tokens, self.reply_tokens, self.retries)
        talk = Dialogue(self._client, view, rules, answer, limits)
        return {**talk.hold(task), "figures": talk.figures, "transcript": talk.transcript}
