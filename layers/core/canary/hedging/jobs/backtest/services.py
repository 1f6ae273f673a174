"""What a backtest's steps are handed, and the meter on its model calls."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from canary.common.errors import StoreUnavailable
from canary.common.store.base import Store
from canary.hedging.deciders import Decider, Models, is_own, make_decider
from canary.hedging.deciders.agent.decider import AgentDecider
from canary.hedging.deciders.factory import built_in
from canary.hedging.model.backtests.backtest import StrategyChoice
from canary.hedging.model.conversation import ModelRefused, Reply, ToolSpec, Turn
from canary.hedging.model.market.records import Pool
from canary.hedging.model.market.view import MarketView
from canary.hedging.store.backtests import Backtest, Backtests
from canary.hedging.store.market.versions import read_manifest
from canary.hedging.store.market.views import FileCache, StoredMarket

_CACHE_BYTES = 768 * 2**20
"""Every window reads the whole pool, so it must all stay: 500 symbols over 30 years."""


@dataclass(frozen=True, kw_only=True)
class Services:
    store: Store
    clock: Callable[[], datetime]
    models: Models | None = None
    allow_own: bool = False
    """Whether `module:object` may be imported."""

    @cached_property
    def backtests(self) -> Backtests:
        return Backtests(self.store)

    @cached_property
    def _files(self) -> FileCache:
        return FileCache(_CACHE_BYTES)

    def view(self, backtest: Backtest) -> MarketView:
        """The data and the pool as they were at the start, whatever has changed since."""
        return self.market(backtest.market_version, backtest.pool)

    def market(self, version: str, symbols: Sequence[str]) -> MarketView:
        manifest = read_manifest(self.store, version)
        pool = Pool(manifest.pool.name, tuple(symbols))
        return MarketView(StoredMarket(self.store, manifest, self._files), pool)

    def vetted(self, choice: StrategyChoice) -> Decider:
        """The decider, or its refusal of the parameters. An agent gets no model."""
        if self.allow_own and is_own(choice.name):
            return self.decider(choice)
        return built_in(choice.name, choice.parameters)

    def decider(self, choice: StrategyChoice, backtest: Backtest | None = None) -> Decider:
        """With `backtest`, model calls count against its limits."""
        made = make_decider(
            choice.name, choice.parameters, models=self.models, allow_own=self.allow_own
        )
        if backtest and isinstance(made, AgentDecider):
            return made.speaking_to(made.model, _Meter(made, self.backtests, backtest))
        return made


@dataclass(frozen=True)
class _Meter:
    """The count lives in the index, so that it holds across windows, retries and resumes."""

    agent: AgentDecider
    backtests: Backtests
    backtest: Backtest

    def answer(
        self, system: str, turns: Sequence[Turn], tools: Sequence[ToolSpec], max_tokens: int
    ) -> Reply:
        used, asked = self.backtests.usage(self.backtest.id), self.backtest.request
        for flag, (spent, limit) in asked.limits(used).items():
            if spent >= limit:
                raise ModelRefused(
                    f"The backtest has used up its {flag} of {limit:,.15g}. Resume it with more.",
                    code="backtest_limit",
                )
        reply = self.agent.client.answer(system, turns, tools, max_tokens)
        cost = self.agent.cost(reply.input_tokens, reply.output_tokens, reply.cached_tokens)
        # The reply is paid for. Better one call uncounted than its whole day paid for again.
        with suppress(StoreUnavailable):
            self.backtests.add_usage(
                self.backtest.id,
                turns=1,
                input_tokens=reply.input_tokens,
                output_tokens=reply.output_tokens,
                **({} if cost is None else {"cost": cost}),
            )
        return reply
