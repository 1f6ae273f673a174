"""Daily closes from outside the broker's statements, as the review receives them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from statistics import median
from typing import NamedTuple

INDEX_FUNDS = ("SPY", "QQQ", "DIA")
BENCHMARKS = (*INDEX_FUNDS, "VIX")

_CONFIRMS = Decimal("0.001")


class Listing(NamedTuple):
    """What the statements say about a stock or ETF: enough to find its closes elsewhere."""

    conid: str
    symbol: str
    former_symbols: tuple[str, ...] = ()
    exchange: str | None = None
    currency: str | None = None
    isin: str | None = None


class NeededCloses(NamedTuple):
    """The days over which some change needs a listing's closes."""

    listing: Listing
    first: date
    last: date


@dataclass(frozen=True, kw_only=True)
class CloseSeries:
    """Closes on one adjustment basis. A change is scored against one series, never a splice."""

    source: str
    """`file`, or the vendor's name. Never a file's name: results show it."""
    split_adjusted: bool
    """Whether that is known: from a vendor, an adjusted column or `prices import --adjusted`."""
    closes: Mapping[date, Decimal]
    disputed: Mapping[date, tuple[Decimal, ...]] = field(default_factory=dict)
    """The days on which imported files differ, which `closes` leaves out, with the closes in
    question: two if the files agree otherwise, and this series' own if another contradicts it
    throughout. The user's way out is `canary prices import --replace` of the right file."""

    def decided_by(self, broker: Mapping[date, Decimal]) -> "CloseSeries":
        """The series with the disputed closes that the broker's confirm. Call it before scoring.

        `broker` has all the broker's closes of the contract, those printed on fills included. A
        close is confirmed if the broker's is within 0.1%, on the scale of the undisputed days. A
        series that is confirmed wherever it can be checked wins all its days against its rival.
        """
        checked = [day for day in self.disputed if broker.get(day, 0) > 0]
        if not checked:
            return self
        scales = [broker[day] / self.closes[day] for day in broker.keys() & self.closes.keys()]
        scale = (median(scales) if scales else 0) or Decimal(1)
        won = {}
        for day in checked:
            off, close = min(
                (abs(each * scale / broker[day] - 1), each) for each in self.disputed[day]
            )
            if off <= _CONFIRMS:
                won[day] = close
        rivalled = {day: each[0] for day, each in self.disputed.items() if len(each) == 1}
        verdicts = {day in won for day in checked if day in rivalled}
        won |= rivalled if verdicts == {True} else {}
        disputed = {day: each for day, each in self.disputed.items() if day not in won}
        return replace(self, closes=dict(sorted({**self.closes, **won}.items())), disputed=disputed)


@dataclass(frozen=True, kw_only=True)
class OutsideCloses:
    by_conid: Mapping[str, Sequence[CloseSeries]] = field(default_factory=dict)
    """Each contract's series, the preferred source first."""
    benchmarks: Mapping[str, Sequence[CloseSeries]] = field(default_factory=dict)
    """Keyed by the symbols of `BENCHMARKS`."""
    total_return: Mapping[str, Sequence[CloseSeries]] = field(default_factory=dict)
    """The closes adjusted for dividends, of those `INDEX_FUNDS` that have any. Not for scores."""
    without_source: frozenset[str] = frozenset()
    """Conids that the user has marked as having no source."""
