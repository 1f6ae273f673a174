"""Trade the spread of the most cointegrated pair back to its mean."""

from functools import lru_cache
from itertools import permutations
from math import log, perm
from typing import NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from canary.hedging.deciders.base import (
    Decider,
    Decision,
    DecisionFailed,
    Selection,
    Situation,
    move,
    prices_today,
)
from canary.hedging.deciders.rules.engle_granger import (
    Centred,
    Cointegration,
    adjusted_p_value,
    critical_value,
    engle_granger,
    half_life,
    p_value,
)
from canary.hedging.deciders.rules.formation import SHORTLIST, formation, side_by_side
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.run import Pair
from canary.hedging.scoring.statistics import deviation

_LEVELS = (0.01, 0.05, 0.1)
_UNTESTABLE = "its prices are constant, or move exactly together"


class _Line(NamedTuple):
    hedge_ratio: float
    intercept: float
    deviation: float

    def z(self, left: float, right: float) -> float:
        hedge_ratio, intercept, spread = self
        return (log(left) - hedge_ratio * log(right) - intercept) / spread


class CointegrationDecider(Decider):
    """The left leg's log price is fitted to the right leg's once, over the formation."""

    trading_parameters = frozenset({"entry", "exit", "stop"})

    entry: float = Field(default=2.0, gt=0)
    exit: float = Field(default=0.5, ge=0)
    stop: float = Field(default=4.0, gt=0)
    level: float = 0.05
    lags: int = Field(default=1, ge=0, le=10)
    max_half_life: float = Field(default=30.0, gt=0)

    @field_validator("level")
    @classmethod
    def _tabulated(cls, level: float) -> float:
        if level not in _LEVELS:
            raise ValueError("should be 0.01, 0.05 or 0.1")
        return level

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.exit < self.entry < self.stop:
            raise ValueError(
                f"exit ({self.exit}), entry ({self.entry}) and stop ({self.stop}) "
                "should rise in that order"
            )
        return self

    def select(self, view: MarketView) -> Selection:
        pairs, others, others_passing = self._candidates(view)
        tests = {pair: test for pair in pairs if (test := self._test(view, pair))}
        if not tests:
            raise DecisionFailed(f"No pair can be tested: {_UNTESTABLE}.")
        passing = [pair for pair, test in tests.items() if self._passes(test)]
        pair = min(passing or tests, key=lambda p: (tests[p].hedge_ratio <= 0, tests[p].statistic))
        test, life, tested = tests[pair], half_life(tests[pair].spread), len(tests) + others
        adjusted = adjusted_p_value(test.statistic, len(test.spread), tested)
        figures = {
            "statistic": round(test.statistic, 4),
            "critical_value": round(critical_value(self.level, len(test.spread)), 4),
            "p_value": round(p_value(test.statistic), 6),
            "adjusted_p_value": round(adjusted, 6),
            "hedge_ratio": round(test.hedge_ratio, 4),
            "half_life": None if life is None else round(life, 2),
            "pairs_tested": tested,
            "pairs_passing": len(passing) + others_passing,
            "pairs_by_chance": round(self.level * tested, 1),
        }
        if not passing:
            reason = f"No pair passed the cointegration test; {pair} came closest."
            return Selection(pair, reason, figures, passed=False)
        verdict = "could be chance" if adjusted > self.level else "is unlikely to be chance"
        reason = (
            f"{pair} is the most cointegrated of {tested:,} ordered pairs. Allowing for that many "
            f"tests, p is {f'{adjusted:.3f}' if adjusted >= 0.001 else 'under 0.001'}, so it "
            f"{verdict}. {figures['pairs_passing']:,} passed, where chance alone may pass about "
            f"{self.level * tested:,.0f}."
        )
        return Selection(pair, reason, figures)

    def form(self, view: MarketView, pair: Pair) -> _Line:
        test = self._test(view, pair)
        if test is None:
            raise DecisionFailed(f"{pair} cannot be tested: {_UNTESTABLE}.")
        return _Line(test.hedge_ratio, test.intercept, deviation(test.spread))

    def decide(self, view: MarketView, situation: Situation) -> Decision:
        side, (left, right) = situation.side, situation.pair
        z = situation.formation.z(*prices_today(view, situation.pair))
        if abs(z) >= self.stop:
            wanted, why = 0, f"past the stop at {self.stop:g}"
        elif side * z < -self.exit:
            wanted, why = side, f"not yet back to the exit at {self.exit:g}"
        elif abs(z) < self.entry and side:
            wanted, why = 0, f"and has come back through the exit at {self.exit:g}"
        elif abs(z) < self.entry:
            wanted, why = 0, f"short of the entry at {self.entry:g}"
        elif self._stopped_out(view, situation, z):
            wanted, why = 0, f"and has not been inside the entry at {self.entry:g} since the stop"
        else:
            wanted, why = 1 if z < 0 else -1, f"past the entry at {self.entry:g}"
        value = "cheap" if z < 0 else "dear"
        reason = f"{left} is {abs(z):.2f} deviations {value} against {right}, {why}."
        return Decision(move(side, wanted), reason, {"z": round(z, 4)})

    def _candidates(self, view: MarketView) -> tuple[list[Pair], int, int]:
        """The pairs to test, and how many others were screened, and passed there.

        The test is not symmetric, so each pair is tried both ways round.
        """
        if perm(len(view.pool), 2) <= SHORTLIST:
            return [Pair(*legs) for legs in permutations(sorted(view.pool), 2)], 0, 0
        from canary.hedging.deciders.rules.screen import most_cointegrated

        columns = side_by_side(view, self.formation_days).items()
        logs = {symbol: Centred.of(list(map(log, prices))) for symbol, prices in columns}
        moving = {symbol: each.gaps for symbol, each in logs.items() if each.variation}
        if len(moving) < 2:
            return [], 0, 0
        critical = critical_value(self.level, max(map(len, moving.values())))
        return most_cointegrated(
            moving, lags=self.lags, critical=critical, max_half_life=self.max_half_life
        )

    def _test(self, view: MarketView, pair: Pair) -> Cointegration | None:
        left, right = formation(view, pair, self.formation_days).columns
        return engle_granger(_logs(tuple(left)), _logs(tuple(right)), self.lags)

    def _passes(self, test: Cointegration) -> bool:
        # With a negative ratio the line calls for two longs, which this pair trade cannot hold.
        if test.hedge_ratio <= 0 or test.statistic >= critical_value(self.level, len(test.spread)):
            return False
        life = half_life(test.spread)
        return life is not None and life <= self.max_half_life

    def _stopped_out(self, view: MarketView, situation: Situation, z: float) -> bool:
        """Whether this excursion has reached the stop. It is read from the prices."""
        lefts, rights = view.history(situation.pair, situation.started).columns
        sign = 1 if z > 0 else -1
        for left, right in zip(reversed(lefts), reversed(rights), strict=True):
            distance = sign * situation.formation.z(left, right)
            if not self.entry <= distance < self.stop:
                return bool(distance >= self.stop)
        return False


@lru_cache(maxsize=128)
def _logs(prices: tuple[float, ...]) -> Centred:
    """A symbol's prices are the same in every pair whose legs share their dates."""
    return Centred.of(list(map(log, prices)))
