"""What a backtest's agents will take, before any of it is spent."""

from collections.abc import Iterator
from datetime import timedelta

from canary.common.calendars.nyse import sessions_between
from canary.common.errors import BadInput
from canary.hedging.deciders.agent.decider import AgentDecider
from canary.hedging.jobs.backtest.services import Services
from canary.hedging.jobs.backtest.strategies import expanded
from canary.hedging.model.backtests.backtest import BacktestRequest
from canary.hedging.model.backtests.experiments import Estimate, money
from canary.hedging.model.conversation import (
    Tokens,
)
from canary.hedging.store.market.views import open_market

# A rule of thumb, not a measurement: three rounds of reading, then the answer.
_TURNS = 4
_PROMPT_TOKENS = 2_500
"""The instructions and the tools, which every turn sends again."""
_RESULT_TOKENS = 2_500
"""What each round adds to the turns after it."""
_PRICE_TOKENS = 10
"""For each day of each symbol, which a selection reads in its first round."""
_REPLY_TOKENS, _REASONED_REPLY_TOKENS = 400, 2_000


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
