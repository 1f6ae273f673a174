"""One day of a run. The command, the nightly refresh and backtests all take this step."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.days import Reason, check_day
from canary.hedging.model.runs.run import Action, DayRecord, Pair

_TRADING_DAY = Reason.TRADING_DAY


class Skipped(NamedTuple):
    """Why a day has no record."""

    date: date
    reason: Reason
    missing: tuple[str, ...]

    def explain(self, pair: Pair) -> str:
        if self.missing:
            return f"{' and '.join(self.missing)} has no price on {self.date}"
        return f"prices for {pair} on {self.date} are not loaded"


def take_step(
    view: MarketView, pair: Pair, day: date, decide: Callable[[MarketView], Action]
) -> DayRecord | Skipped:
    """`decide` is asked only on a trading day, and is handed a view that ends on that day."""
    today = view.until(day)
    reason, prices, missing = check_day(today, pair, day)
    if prices is None:
        return Skipped(day, reason, missing)
    action = decide(today) if reason is _TRADING_DAY else Action.HOLD
    return DayRecord(day, prices[0], prices[1], action)
