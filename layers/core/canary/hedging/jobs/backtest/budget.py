"""What a backtest's model calls will take, and the limits on them."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from math import inf

from canary.common.calendars.nyse import sessions_between
from canary.common.errors import BadInput, StoreUnavailable
from canary.hedging.deciders.agent.decider import AgentDecider
from canary.hedging.jobs.backtest.services import Services
from canary.hedging.jobs.backtest.strategies import expanded
from canary.hedging.model.backtests.backtest import BacktestRequest
from canary.hedging.model.backtests.experiments import Estimate, ModelUsage, money
from canary.hedging.model.conversation import (
    LanguageModel,
    ModelRefused,
    Reply,
    Tokens,
    ToolSpec,
    Turn,
)
from canary.hedging.store.backtests import Backtest, Backtests
from canary.hedging.store.market.views import open_market

_CHARS_A_TOKEN = 2
"""Few enough to err high."""
# A rule of thumb, not a measurement: three rounds of reading, then the answer.
_TURNS = 4
_PROMPT_TOKENS = 2_500
"""The instructions and the tools, which every turn sends again."""
_RESULT_TOKENS = 2_500
"""What each round adds to the turns after it."""
_PRICE_TOKENS = 10
"""For each day of each symbol, which a selection reads in its first round."""
_REPLY_TOKENS, _REASONED_REPLY_TOKENS = 400, 2_000


class Budget:
    """The count lives in the index, so that it holds across windows, retries and resumes.

    A call starts only if those under way in this process cannot use up a limit, so calls that run
    side by side pass it by no more than one call does.
    """

    def __init__(self, backtests: Backtests, backtest: Backtest, stopping: threading.Event) -> None:
        self._backtests, self._backtest, self._stopping = backtests, backtest, stopping
        self._changed = threading.Condition()
        self._under_way: list[ModelUsage] = []
        self._dearest: float | None = None

    def begin(self, most: ModelUsage) -> None:
        with self._changed:
            self._changed.wait_for(self._has_room)
            self._under_way.append(most)

    def end(self, most: ModelUsage, used: ModelUsage | None) -> None:
        with self._changed:
            self._under_way.remove(most)
            self._changed.notify_all()
            if used:
                self._dearest = max(self._dearest or 0, used.cost or 0)
                # The reply is paid for. Better one call uncounted than its day paid for again.
                with suppress(StoreUnavailable):
                    self._backtests.add_usage(self._backtest.id, used)

    def _has_room(self) -> bool:
        if self._stopping.is_set():
            raise KeyboardInterrupt
        asked, room = self._backtest.request, True
        dearest = inf if self._dearest is None else self._dearest
        held = [
            asked.limits(most.model_copy(update={"cost": max(most.cost or 0, dearest)}))
            for most in self._under_way
        ]
        for flag, (spent, limit) in asked.limits(self._backtests.usage(self._backtest.id)).items():
            if spent >= limit:
                raise ModelRefused(
                    f"The backtest has used up its {flag} of {limit:,.15g}. Resume it with more.",
                    code="backtest_limit",
                )
            room &= spent + sum(each[flag][0] for each in held) < limit
        return room


@dataclass(frozen=True)
class Metered:
    """A model whose calls count against a budget."""

    model: LanguageModel
    budget: Budget
    cost: Callable[[Tokens], float | None]

    def answer(
        self, system: str, turns: Sequence[Turn], tools: Sequence[ToolSpec], max_tokens: int
    ) -> Reply:
        chars = len(repr((system, turns, tools)))
        most, used = self._usage(Tokens(chars // _CHARS_A_TOKEN, max_tokens)), None
        self.budget.begin(most)
        try:
            reply = self.model.answer(system, turns, tools, max_tokens)
            used = self._usage(reply.tokens)
        finally:
            self.budget.end(most, used)
        return reply

    def _usage(self, tokens: Tokens) -> ModelUsage:
        return ModelUsage(
            turns=1, input_tokens=tokens.input, output_tokens=tokens.output, cost=self.cost(tokens)
        )


def estimate(services: Services, asked: BacktestRequest) -> Estimate | None:
    """None without an agent. It needs no prices and calls no model."""
    choices = [choice for choice in expanded(services, asked)[0] if choice.name == "agent"]
    agents = [each for each in map(services.vetted, choices) if isinstance(each, AgentDecider)]
    priced = agents and all(services.cost(agent, Tokens(1, 1)) is not None for agent in agents)
    if asked.max_cost and not priced:
        raise BadInput(
            "--max-cost needs an agent, and a price for each one's model. Give --input-price and "
            "--output-price, or input_price and output_price among a strategy's parameters."
        )
    if not agents:
        return None
    windows = asked.windows()
    days = sum(len(sessions_between(window.start, window.end)) for window in windows)
    history = sessions_between(asked.start - timedelta(asked.formation_days), asked.start)
    prices = len(asked.symbols or open_market(services.store).pool) * len(history)
    kinds = [(days, 0), (0 if asked.pair else len(windows), prices * _PRICE_TOKENS)]
    talks = [(n, agent, *_conversation(agent, read)) for agent in agents for n, read in kinds]
    cost = sum(n * (services.cost(agent, tokens) or 0) for n, agent, _, tokens in talks)
    return Estimate(
        conversations=sum(n for n, *_ in talks),
        turns=sum(n * turns for n, _, turns, _ in talks),
        input_tokens=sum(n * tokens.input for n, *_, tokens in talks),
        output_tokens=sum(n * tokens.output for n, *_, tokens in talks),
        cost=cost if priced else None,
    )


def in_words(guess: Estimate, asked: BacktestRequest) -> Iterator[str]:
    tokens = guess.input_tokens + guess.output_tokens
    cost = "" if guess.cost is None else f", at a cost of {money(guess.cost)}"
    yield (
        f"Rough estimate: {guess.conversations:,} conversations, of {guess.turns:,} turns and "
        f"{tokens:,} tokens in all{cost}. A model may take several times more, or less."
    )
    for flag, (needed, limit) in asked.limits(guess).items():
        if needed > limit:
            yield f"That is over {flag} {limit:,.15g}, where it will stop until it is resumed."


def _conversation(agent: AgentDecider, first_read: int) -> tuple[int, Tokens]:
    """Its turns and its tokens."""
    turns = min(_TURNS, agent.max_turns)
    reply = _REPLY_TOKENS if agent.reasoning in (None, "none") else _REASONED_REPLY_TOKENS
    sent = sum(_PROMPT_TOKENS + earlier * _RESULT_TOKENS for earlier in range(turns))
    sent = min(sent + (turns - 1) * first_read, agent.max_tokens + first_read)
    return turns, Tokens(sent, turns * min(reply, agent.reply_tokens))
