"""What a backtest's steps are handed."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from threading import Event

from canary.common.checking import checked
from canary.common.store.base import Store
from canary.hedging.deciders.agent.decider import AgentDecider
from canary.hedging.deciders.agent.outside import CommandDecider
from canary.hedging.deciders.base import Decider
from canary.hedging.deciders.factory import Models, built_in, make_decider
from canary.hedging.model.backtests.backtest import StrategyChoice
from canary.hedging.model.conversation import Tokens
from canary.hedging.store.backtests import Backtests
from canary.hedging.store.model_settings import default_model
from canary.hedging.store.runs_folder import DEFAULT_ROOT, KEPT_FOLDER

Outside = Callable[[CommandDecider, str, str, Path, Event], AbstractContextManager[Decider]]
"""Sets an outside agent to work, from its decider, command, label, kept files and stop signal."""
AGENT_FILES = DEFAULT_ROOT.with_name(KEPT_FOLDER)

_CACHE_BYTES = 768 * 2**20
"""Every window reads the whole pool, so it must all stay: 500 symbols over 30 years."""


@dataclass(frozen=True, kw_only=True)
class Services:
    store: Store
    clock: Callable[[], datetime]
    models: Models | None = None
    list_price: Callable[[str, Tokens], float | None] = lambda model, tokens: None
    allow_own: bool = False
    """Whether `module:object` may be imported."""
    outside: Outside | None = None
    """None where no command may be started."""

    @cached_property
    def backtests(self) -> Backtests:
        return Backtests(self.store, _CACHE_BYTES)

    def vetted(self, choice: StrategyChoice) -> Decider:
        """The decider, or its refusal of the parameters. An agent gets no model."""
        return (
            built_in("agent", choice.parameters) if choice.name == "agent" else self.decider(choice)
        )

    def decider(self, choice: StrategyChoice) -> Decider:
        if choice.command and self.outside:
            return checked(CommandDecider, choice.parameters, "The outside agent")
        return make_decider(
            choice.name, choice.parameters, models=self.models, allow_own=self.allow_own
        )

    def cost(self, agent: AgentDecider, tokens: Tokens) -> float | None:
        if (own := agent.cost(tokens)) is not None:
            return own
        model = agent.model or default_model(self.store)
        return self.list_price(model, tokens) if model else None
