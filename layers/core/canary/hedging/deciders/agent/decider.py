"""A language model that selects and decides by calling the ten tools."""

from datetime import timedelta
from typing import Any, Self

from pydantic import Field, PrivateAttr, field_validator, model_validator

from canary.hedging.deciders.agent import briefing
from canary.hedging.deciders.agent.dialogue import Dialogue, Limits
from canary.hedging.deciders.base import Decider, Decision, Selection, Situation, today
from canary.hedging.deciders.mask import Mask
from canary.hedging.model.conversation import LanguageModel, Options
from canary.hedging.model.market.view import MarketView
from canary.hedging.tools import Tool

_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_LEAST_BUDGET = 1024


class AgentDecider(Decider):
    """Each day is a fresh conversation. Selection has one of its own, with the same limits."""

    model: str = Field(default="", max_length=2100)
    max_turns: int = Field(default=12, ge=1, le=100)
    max_tokens: int = Field(default=300_000, ge=1)
    reply_tokens: int = Field(default=16_000, ge=16)
    retries: int = Field(default=2, ge=0, le=10)
    instructions: str = Field(default="", max_length=8000)
    masked: bool = False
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
    def _effort_or_budget(cls, given: object) -> object:
        if given in (None, *_EFFORTS) or (type(given) is int and given >= _LEAST_BUDGET):
            return given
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

    def cost(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float | None:
        """Prices are per million tokens. The cached ones are among the input."""
        if self.input_price is None or self.output_price is None:
            return None
        saving = 0 if self.cached_price is None else self.input_price - self.cached_price
        full = input_tokens * self.input_price + output_tokens * self.output_price
        return (full - min(cached_tokens, input_tokens) * saving) / 1e6

    def select(self, view: MarketView) -> Selection:
        day = today(view)
        if not self.masked:
            task = briefing.selection_task(day, day - timedelta(self.formation_days), view.pool)
            (pair, reason), talk = self._ask(view, task, briefing.select_pair)
            return Selection(pair, reason, talk.figures, transcript=talk.transcript)
        mask = Mask(view, day, self.formation_days)
        task = briefing.selection_task(today(mask.view), mask.history_from, mask.view.pool)
        (pair, reason), talk = self._ask(mask.view, task, briefing.select_pair, mask)
        figures = {**talk.figures, "masked_as": str(pair)}
        return Selection(mask.real_pair(pair), mask.reveal(reason), figures, True, talk.transcript)

    def decide(self, view: MarketView, situation: Situation) -> Decision:
        mask = Mask(view, situation.started, self.formation_days) if self.masked else None
        if mask:
            view, situation = mask.view, mask.situation(situation)
        task = briefing.decision_task(view, situation)
        (action, reason), talk = self._ask(view, task, briefing.record_decision, mask)
        return Decision(
            action, mask.reveal(reason) if mask else reason, talk.figures, talk.transcript
        )

    def _ask(
        self, view: MarketView, task: str, answer: Tool, mask: Mask | None = None
    ) -> tuple[Any, Dialogue]:
        limits = Limits(self.max_turns, self.max_tokens, self.reply_tokens, self.retries)
        more = f"{briefing.MASKED}\n\n{mask.hide(self.instructions)}" if mask else self.instructions
        dialogue = Dialogue(
            self._client, view, f"{briefing.RULES}\n\n{more}".strip(), answer, limits
        )
        return dialogue.hold(task), dialogue
