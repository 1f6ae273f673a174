"""What a backtest's agents will take, before any of it is spent."""

from collections.abc import Iterator
from math import fsum

from canary.common.calendars.nyse import sessions_between
from canary.common.errors import BadInput
from canary.hedging.deciders.agent.decider import AgentDecider
from canary.hedging.jobs.backtest.services import Services
from canary.hedging.jobs.backtest.strategies import spelt_out
from canary.hedging.model.backtests.backtest import BacktestRequest, ModelUsage
from canary.hedging.model.backtests.experiments import Estimate, money
from canary.hedging.model.backtests.windows import cut_windows

# A rule of thumb, not a measurement: three rounds of reading, then the answer.
_TURNS = 4
_PROMPT_TOKENS = 2_500
"""The instructions and the tools, which every turn sends again."""
_RESULT_TOKENS = 2_500
"""What each round adds to the turns after it."""
_REPLY_TOKENS, _REASONED_REPLY_TOKENS = 400, 2_000


def estimate(services: Services, asked: BacktestRequest) -> Estimate | None:
    """None without an agent. It needs no data and no model."""
    choices = [choice for choice in spelt_out(services, asked)[0] if choice.name == "agent"]
    agents = [each for each in map(services.vetted, choices) if isinstance(each, AgentDecider)]
    priced = [agent for agent in agents if agent.input_price is not None]
    if (asked.max_cost and not priced) or 0 < len(priced) < len(agents):
        raise BadInput(
            "A cost needs an agent, and the prices of each one's model. Give --input-price and "
            "--output-price, or input_price and output_price among a strategy's parameters."
        )
    if not agents:
        return None
    windows = cut_windows(asked.start, asked.end, asked.window_days, asked.step_days)
    each = sum(len(sessions_between(w.start, w.end)) + (not asked.pair) for w in windows)
    needs = list(map(_conversation, agents))
    turns, tokens_in, tokens_out = (each * sum(column) for column in zip(*needs, strict=True))
    costs = [agent.cost(*tokens) or 0 for agent, (_, *tokens) in zip(agents, needs, strict=True)]
    return Estimate(
        conversations=each * len(agents),
        turns=turns,
        input_tokens=tokens_in,
        output_tokens=tokens_out,
        cost=each * fsum(costs) if priced else None,
    )


def in_words(guess: Estimate, asked: BacktestRequest) -> Iterator[str]:
    tokens = guess.input_tokens + guess.output_tokens
    cost = "" if guess.cost is None else f", at a cost of {money(guess.cost)}"
    yield (
        f"Rough estimate: {guess.conversations:,} conversations, of {guess.turns:,} turns and "
        f"{tokens:,} tokens in all{cost}. A model may take several times more, or less."
    )
    for flag, (needed, limit) in asked.limits(ModelUsage(**guess.model_dump())).items():
        if needed > limit:
            yield f"That is over {flag} {limit:,.15g}, where it will stop until it is resumed."


def _conversation(agent: AgentDecider) -> tuple[int, int, int]:
    """Its turns, its tokens in, and its tokens out."""
    turns = min(_TURNS, agent.max_turns)
    reply = _REPLY_TOKENS if agent.reasoning in (None, "none") else _REASONED_REPLY_TOKENS
    tokens_in = sum(_PROMPT_TOKENS + earlier * _RESULT_TOKENS for earlier in range(turns))
    return turns, tokens_in, turns * min(reply, agent.reply_tokens)
