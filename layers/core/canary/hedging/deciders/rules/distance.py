"""The distance method of Gatev, Goetzmann and Rouwenhorst (2006)."""

from itertools import combinations
from math import comb
from typing import NamedTuple

from pydantic import Field

from canary.hedging.deciders.base import (
    Decider,
    Decision,
    DecisionFailed,
    Selection,
    Situation,
    move,
    prices_today,
)
from canary.hedging.deciders.rules.formation import SHORTLIST, formation, side_by_side
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.run import Pair
from canary.hedging.scoring.statistics import deviation, dot

_IDENTICAL = 1e-12


class _Start(NamedTuple):
    left: float
    right: float
    deviation: float


class DistanceDecider(Decider):
    """Pair the two closest price paths; open when they part, and close when they cross."""

    trading_parameters = frozenset({"entry"})

    entry: float = Field(default=2.0, gt=0)

    def select(self, view: MarketView) -> Selection:
        pairs, others = self._candidates(view)
        gaps = {pair: self._gaps(view, pair) for pair in pairs}
        distances = {pair: d for pair, gap in gaps.items() if (d := dot(gap, gap)) > _IDENTICAL}
        if not distances:
            raise DecisionFailed("No pair can be traded: their prices move exactly together.")
        pair = min(distances, key=distances.__getitem__)
        figures = {
            "distance": round(distances[pair], 6),
            "deviation": round(deviation(gaps[pair]), 6),
            "pairs_tested": len(distances) + others,
        }
        # The laggard goes on the left, so that the pair held is a bet on convergence too.
        if gaps[pair][-1] > 0:
            pair = Pair(pair.right, pair.left)
        return Selection(
            pair, f"{pair} kept closest of {figures['pairs_tested']:,} pairs.", figures
        )

    def form(self, view: MarketView, pair: Pair) -> _Start:
        """Both paths start again from 1 on the first day, as in the paper's trading period."""
        gaps = self._gaps(view, pair)
        if dot(gaps, gaps) <= _IDENTICAL:
            raise DecisionFailed(f"{pair} cannot be traded: its prices move exactly together.")
        lefts, rights = view.history(pair, last=1).columns
        return _Start(lefts[0], rights[0], deviation(gaps))

    def decide(self, view: MarketView, situation: Situation) -> Decision:
        side, start = situation.side, situation.formation
        left, right = prices_today(view, situation.pair)
        z = (left / start.left - right / start.right) / start.deviation
        if side * z < 0:
            wanted, why = side, "and their paths have not crossed yet"
        elif abs(z) > self.entry:
            wanted, why = 1 if z < 0 else -1, f"past the entry at {self.entry:g}"
        elif side:
            wanted, why = 0, "so their paths have crossed"
        else:
            wanted, why = 0, f"short of the entry at {self.entry:g}"
        place = "behind" if z < 0 else "ahead of"
        pair = situation.pair
        reason = f"{pair.left} is {abs(z):.2f} deviations {place} {pair.right}, {why}."
        return Decision(move(side, wanted), reason, {"z": round(z, 4)})

    def _candidates(self, view: MarketView) -> tuple[list[Pair], int]:
        """The pairs to measure, and how many others were screened."""
        if comb(len(view.pool), 2) <= SHORTLIST:
            return [Pair(*legs) for legs in combinations(sorted(view.pool), 2)], 0
        from canary.hedging.deciders.rules.screen import closest

        columns = side_by_side(view, self.formation_days).items()
        paths = {symbol: [price / prices[0] for price in prices] for symbol, prices in columns}
        return closest(paths, _IDENTICAL)

    def _gaps(self, view: MarketView, pair: Pair) -> list[float]:
        lefts, rights = formation(view, pair, self.formation_days).columns
        return [a / lefts[0] - b / rights[0] for a, b in zip(lefts, rights, strict=True)]
