"""What a decider is. It keeps nothing between days, so a resumed run equals an unbroken one."""

from collections.abc import Mapping, Sequence
from datetime import date
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

from pydantic import ConfigDict, Field

from canary.common.errors import CanaryError
from canary.common.record import Record
from canary.hedging.model.backtests.backtest import (
    DEFAULT_FORMATION_DAYS,
    MAX_FORMATION_DAYS,
    MIN_FORMATION_DAYS,
)
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.run import Action, DayRecord, Figures, Pair, Run

Transcript = Sequence[Mapping[str, str]]

_NO_FIGURES: Figures = MappingProxyType({})


class Selection(NamedTuple):
    pair: Pair
    reason: str = ""
    figures: Figures = _NO_FIGURES
    passed: bool = True
    """False if no pair passed the decider's test, and this is the best of them."""
    transcript: Transcript = ()


class Decision(NamedTuple):
    action: Action
    reason: str = ""
    figures: Figures = _NO_FIGURES
    transcript: Transcript = ()
    extras: Figures = _NO_FIGURES
    """Further keys for the day's record in the result file."""


class Situation(NamedTuple):
    """All that a decider knows of its run."""

    pair: Pair
    started: date
    side: int
    """1 long the left leg, -1 short it, 0 flat."""
    trades: list[DayRecord]
    """The days so far on which the side changed."""
    formation: Any
    """What `form` made of the history up to the first day."""
    run: Run | None = None
    """For an outside agent alone, which is handed its own record."""


class DecisionFailed(CanaryError):
    """The day has no decision. It stays unrecorded, because a failure is not a HOLD."""

    code = "decision_failed"
    day: date | None = None

    def __init__(
        self,
        message: str,
        *,
        code: str | None = None,
        transcript: Transcript = (),
        figures: Figures = _NO_FIGURES,
    ) -> None:
        super().__init__(" ".join(message.split()), code=code)
        self.transcript, self.figures = transcript, figures


class Decider(Record):
    """Its fields are its parameters. Every view that it is handed ends on the day in question."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    trading_parameters: ClassVar[frozenset[str] | None] = None
    """The parameters that `select` never reads. Where they are named, settings of a sweep that
    differ only in them share one selection."""

    formation_days: int = Field(
        default=DEFAULT_FORMATION_DAYS, ge=MIN_FORMATION_DAYS, le=MAX_FORMATION_DAYS
    )

    def select(self, view: MarketView) -> Selection:
        """Choose an ordered pair of `view.pool`."""
        raise NotImplementedError("select is not defined")

    def form(self, view: MarketView, pair: Pair) -> Any:
        """Whatever `decide` needs from the history. The view always ends on the run's first day."""
        return None

    def decide(self, view: MarketView, situation: Situation) -> Decision:
        raise NotImplementedError("decide is not defined")

    @property
    def parameters(self) -> dict[str, Any]:
        """What makes this decider again, defaults included."""
        return self.model_dump(mode="json")


def today(view: MarketView) -> date:
    day = view.as_of
    if day is None:
        raise ValueError("A decider needs a view that ends on its day.")
    return day


def prices_today(view: MarketView, pair: Pair) -> tuple[float, float]:
    prices = view.pair_prices(pair, today(view))
    if prices is None:
        raise DecisionFailed(f"{pair} is not priced on {view.as_of}.", code="not_loaded")
    return prices


def move(side: int, wanted: int) -> Action:
    """The action that turns `side` into `wanted`."""
    return _HOLD if wanted == side else _ACTIONS[wanted]


_HOLD = Action.HOLD
_ACTIONS = {1: Action.LONG_SHORT, -1: Action.SHORT_LONG, 0: Action.CLOSE}
