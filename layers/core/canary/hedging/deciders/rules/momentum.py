"""The stronger name against the weaker, and the baseline that only holds."""

from datetime import timedelta
from typing import Literal

from pydantic import Field

from canary.hedging.deciders.base import Decider, Decision, Selection, Situation, move, today
from canary.hedging.deciders.rules.cointegration import CointegrationDecider
from canary.hedging.deciders.rules.distance import DistanceDecider
from canary.hedging.deciders.rules.formation import formation
from canary.hedging.model.backtests.backtest import MAX_FORMATION_DAYS
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.run import Action, Pair


class MomentumDecider(Decider):
    """Stay long whichever leg leads over the look-back, changing sides only on a clear lead."""

    lookback_days: int = Field(default=90, ge=5, le=MAX_FORMATION_DAYS)
    lead_pct: float = Field(default=2.0, ge=0)

    def select(self, view: MarketView) -> Selection:
        start = today(view) - timedelta(self.formation_days)
        gains = {symbol: _gain(view.prices(symbol, start).prices) for symbol in sorted(view.pool)}
        ranked = sorted(gains, key=gains.__getitem__, reverse=True)
        pair = Pair(ranked[0], ranked[-1])
        figures = {
            "left_return_pct": round(gains[pair.left], 4),
            "right_return_pct": round(gains[pair.right], 4),
        }
        passed = gains[pair.left] - gains[pair.right] > self.lead_pct
        reason = (
            f"{pair.left} was the strongest of {len(gains)} names, and {pair.right} the weakest."
            if passed
            else f"No name led another by {self.lead_pct:g} points; {pair} came closest."
        )
        return Selection(pair, reason, figures, passed)

    def decide(self, view: MarketView, situation: Situation) -> Decision:
        lefts, rights = formation(view, situation.pair, self.lookback_days).columns
        lead = _gain(lefts) - _gain(rights)
        leader, laggard = situation.pair if lead >= 0 else situation.pair[::-1]
        if abs(lead) > self.lead_pct:
            wanted, why = 1 if lead > 0 else -1, "more than"
        else:
            wanted, why = situation.side, "short of"
        reason = (
            f"{leader} leads {laggard} by {abs(lead):.2f} points over {self.lookback_days} days, "
            f"{why} the {self.lead_pct:g} that make a clear lead."
        )
        return Decision(move(situation.side, wanted), reason, {"lead_pct": round(lead, 4)})


class HoldDecider(Decider):
    """Select as another decider would, go long the left leg, and never trade again."""

    selection: Literal["momentum", "distance", "cointegration"] = "momentum"

    def select(self, view: MarketView) -> Selection:
        return _SELECTORS[self.selection](formation_days=self.formation_days).select(view)

    def decide(self, view: MarketView, situation: Situation) -> Decision:
        if situation.trades:
            return Decision(Action.HOLD, f"{situation.pair} is held.")
        return Decision(Action.LONG_SHORT, f"{situation.pair} is bought, to be held.")


_SELECTORS: dict[str, type[Decider]] = {
    "momentum": MomentumDecider,
    "distance": DistanceDecider,
    "cointegration": CointegrationDecider,
}


def _gain(prices: tuple[float, ...]) -> float:
    return 100 * (prices[-1] / prices[0] - 1)
