"""What the built-in agent and an outside one share: the mask, and a day without an answer."""

from datetime import date, timedelta
from typing import Literal

from pydantic import Field

from canary.hedging.deciders.agent import briefing
from canary.hedging.deciders.base import (
    Decider,
    Decision,
    DecisionFailed,
    Selection,
    Situation,
    today,
)
from canary.hedging.deciders.mask import Mask
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.run import Action

_UNANSWERED = ("invalid_answer", "turn_limit", "token_limit", "agent_failed")
"""The agent's own failures. An endpoint that is down, or a spent budget, is never a HOLD."""


class Agent(Decider):
    """Its subclasses see only the market that the agent may see."""

    instructions: str = Field(default="", max_length=8000)
    masked: bool = False
    retries: int = Field(default=2, ge=0, le=100)
    on_invalid: Literal["fail", "hold"] = "fail"

    def ask_pair(self, view: MarketView, history_from: date, rules: str) -> Selection:
        raise NotImplementedError

    def ask_action(self, view: MarketView, situation: Situation, rules: str) -> Decision:
        raise NotImplementedError

    def select(self, view: MarketView) -> Selection:
        if not self.masked:
            return self.ask_pair(view, today(view) - timedelta(self.formation_days), self._rules())
        mask = Mask(view, today(view), self.formation_days)
        chosen = self.ask_pair(mask.view, mask.history_from, self._rules(mask))
        return chosen._replace(
            pair=mask.real_pair(chosen.pair),
            reason=mask.reveal(chosen.reason),
            figures={**chosen.figures, "masked_as": str(chosen.pair)},
        )

    def decide(self, view: MarketView, situation: Situation) -> Decision:
        try:
            if not self.masked:
                return self.ask_action(view, situation, self._rules())
            mask = Mask(view, situation.started, self.formation_days)
            made = self.ask_action(mask.view, mask.situation(situation), self._rules(mask))
            return made._replace(reason=mask.reveal(made.reason))
        except DecisionFailed as failure:
            if self.on_invalid == "fail" or failure.code not in _UNANSWERED:
                raise
            figures = {**failure.figures, "unanswered": True}
            reason = f"Held for want of an answer. {failure.message}"
            return Decision(Action.HOLD, reason, figures, failure.transcript)

    def _rules(self, mask: Mask | None = None) -> str:
        more = f"{briefing.MASKED}\n\n{mask.hide(self.instructions)}" if mask else self.instructions
        return f"{briefing.RULES}\n\n{more}".strip()
