"""The results of experiments: a sweep, a model's repeats and usage, and a comparison."""

from datetime import date
from typing import Any, Literal

from pydantic import Field

from canary.common.record import Record
from canary.hedging.model.runs.report import Curves, Luck, Performance, Views

View = Literal["realistic", "benchmark"]


class Best(Record):
    """The setting with the highest realistic Sharpe ratio, in hindsight."""

    label: str
    setting: dict[str, Any]
    sharpe: float
    sharpe_by_chance: float
    """What the best of that many settings without skill is expected to show."""
    deflated_sharpe: float
    """Bailey and López de Prado's probability that it beats that. From 0.95 it is significant."""


class Choice(Record):
    """One window of a walk forward."""

    start: date
    end: date
    label: str
    earlier_sharpe: float
    """Realistic, over the windows before this one."""
    return_pct: float
    """Realistic, in this window."""


class WalkForward(Record):
    """Each window traded with the setting that had done best in the windows before it."""

    choices: list[Choice]
    overall: Views[Performance]
    luck: Luck | None
    curves: Curves


class Sweep(Record):
    settings: int
    best: Best | None
    walk_forward: WalkForward | None
    withheld: list[str]
    """Why either is None."""


class Interval(Record):
    """A mean, with its 95% confidence interval by Student's t."""

    mean: float
    low: float
    high: float


class Repeats(Record):
    """One model's runs of the same windows. They show its variation, not the market's."""

    label: str
    runs: list[str]
    windows: int
    return_pct: Interval
    realistic_return_pct: Interval
    sharpe: Interval | None
    """Realistic. None unless every run has one, from enough returns."""
    same_pair_pct: float
    """How often two runs chose the same two symbols for a window."""
    same_position_pct: float
    """How often two runs ended a trading day long and short the same symbols, or both flat."""


class ModelUsage(Record):
    turns: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """None unless every model has a price."""


class Estimate(ModelUsage):
    """What the agents will take, by a rule of thumb."""

    conversations: int


def money(cost: float) -> str:
    """In US dollars, as list prices are. A small cost is not rounded to nothing."""
    return f"${cost:,.2f}" if cost >= 1 else f"${cost:.4f}"


class ComparisonQuery(Record):
    against: str | None = Field(default=None, description="The baseline's label; else the first.")
    view: View = "realistic"


class Compared(Record):
    label: str
    """With its backtest's id before it, where another has the same."""
    backtest: str
    canary_version: str | None
    source_hash: str | None
    served_models: list[str]


class Difference(Compared):
    start: date | None = None
    end: date | None = None
    days: int = 0
    return_pct: float | None = None
    against_return_pct: float | None = None
    """The baseline's, on the same days."""
    sharpe: float | None = None
    max_drawdown_pct: float | None = None
    difference_pct: float | None = None
    low_pct: float | None = None
    high_pct: float | None = None
    """With `low_pct`, the difference's 95% interval, taken by itself."""
    p_value: float | None = None
    adjusted_p_value: float | None = None
    """Allowing for the number of comparisons, by Holm's method."""
    significant: bool = False
    withheld: str | None = None
    """Why there is no interval."""


class BacktestComparison(Record):
    against: Compared
    view: View
    market_version: str
    differences: list[Difference]
    method: str
    """In a few sentences, for the foot of a table."""
