"""Series for drawing. No figure of the review is computed from them."""

from datetime import date

from canary.common.record import Amount, Record
from canary.edge.model.listing import Listing
from canary.edge.model.terms import Action, Direction


class EquityPoint(Record):
    day: date
    equity_base: Amount
    flow_base: Amount | None
    """Moved in or out since the point before; none on the first, or when it cannot be valued."""
    drawdown_pct: Amount | None = None
    """Of the time-weighted index, from its peak so far."""


class FundPoint(Record):
    day: date
    value_base: Amount


class EquityCurve(Listing):
    base_currency: str | None = None
    points: list[EquityPoint] = []
    same_flows: list[FundPoint] = []
    """The opening equity and the same flows in SPY, on each session."""


class HorizonMark(Record):
    sessions: int
    day: date
    price: float


class DecisionMark(Record):
    change_id: str
    day: date
    action: Action
    direction: Direction
    is_purchase: bool
    price: float | None
    horizons: list[HorizonMark]


class PriceLine(Record):
    """One contract. Every price is brought to the basis of its latest decision."""

    symbol: str | None
    currency: str | None
    source: str | None
    days: list[date]
    closes: list[float]
    marks: list[DecisionMark]
    mark_count: int
    """More than `marks` holds, when only the largest decisions are marked."""


class PriceChart(Listing):
    lines: list[PriceLine] = []
