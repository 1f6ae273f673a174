"""Deciders by name."""

from collections.abc import Callable, Mapping
from typing import Any

from canary.common.checking import checked, did_you_mean
from canary.common.errors import BadInput
from canary.hedging.deciders.agent.decider import AgentDecider
from canary.hedging.deciders.agent.outside import CommandDecider
from canary.hedging.deciders.base import Decider
from canary.hedging.deciders.own import OwnDecider
from canary.hedging.deciders.rules.cointegration import CointegrationDecider
from canary.hedging.deciders.rules.distance import DistanceDecider
from canary.hedging.deciders.rules.momentum import HoldDecider, MomentumDecider
from canary.hedging.model.backtests.backtest import COMMAND
from canary.hedging.model.conversation import LanguageModel, Options

DECIDERS: dict[str, type[Decider]] = {
    "hold": HoldDecider,
    "distance": DistanceDecider,
    "cointegration": CointegrationDecider,
    "momentum": MomentumDecider,
    "agent": AgentDecider,
    COMMAND: CommandDecider,
}

Models = Callable[[str, Options], tuple[str, LanguageModel]]
"""A model's full name and its client, from the name asked for: empty means the configured one."""


def is_own(name: str) -> bool:
    return ":" in name


def top_module(name: str) -> str | None:
    """The module or package that a user's own decider is in."""
    return name.partition(":")[0].partition(".")[0] if is_own(name) else None


def make_decider(
    name: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    models: Models | None = None,
    allow_own: bool = False,
) -> Decider:
    """`name` is one of `DECIDERS` or, with `allow_own`, `module:object`."""
    if allow_own and is_own(name):
        return OwnDecider.load(name, parameters or {})
    if allow_own and name == COMMAND:
        raise BadInput("An outside agent is started by its --agent-cmd, and by nothing else.")
    decider = built_in(name, parameters or {})
    if not isinstance(decider, AgentDecider):
        return decider
    if models is None:
        raise BadInput("The strategy agent needs a language model, and none is at hand here.")
    return decider.speaking_to(*models(decider.model, decider.options))


def built_in(name: str, parameters: Mapping[str, Any]) -> Decider:
    """Needs no store and no model, so it can vet a strategy before a stack is asked anything."""
    if is_own(name) or name == COMMAND:
        raise BadInput(
            f"The strategy {name} is your own code, which a stack does not have. Run it "
            "without --stack or CANARY_STACK.",
            code="local_only",
        )
    if name not in DECIDERS:
        raise BadInput(
            f"There is no strategy {name[:60]!r}.{did_you_mean(name, DECIDERS)} "
            f"The strategies are {', '.join(list(DECIDERS)[:-1])}, or your own as module:object."
        )
    return checked(DECIDERS[name], dict(parameters), f"The strategy {name}")
