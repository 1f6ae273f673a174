"""The limits on a backtest's model calls."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf

from canary.common.errors import StoreUnavailable
from canary.hedging.model.backtests.experiments import ModelUsage
from canary.hedging.model.conversation import (
    LanguageModel,
    ModelRefused,
    Reply,
    Tokens,
    ToolSpec,
    Turn,
)
from canary.hedging.store.backtests import Backtest, Backtests

_CHARS_A_TOKEN = 2
"""Few enough to err high."""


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
