"""Strategies beside one baseline, on the days that both have."""

from datetime import date
from typing import Literal

from pydantic import Field

from canary.common.record import Record

View = Literal["realistic", "benchmark"]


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


class Comparison(Record):
    against: Compared
    view: View
    market_version: str
    differences: list[Difference]
    method: str
    """In a few sentences, for the foot of a table."""
