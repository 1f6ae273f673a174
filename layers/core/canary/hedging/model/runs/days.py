"""The day check: whether a date is to be recorded for a pair, and at which prices."""

from datetime import date
from enum import StrEnum
from typing import NamedTuple

from canary.common.calendars.nyse import is_session, is_weekday, previous_session
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.run import Pair


class Reason(StrEnum):
    TRADING_DAY = "trading_day"
    WEEKEND = "weekend"
    HOLIDAY = "holiday"
    NOT_LOADED = "not_loaded"
    MISSING_LEG = "missing_leg"


class DayCheck(NamedTuple):
    reason: Reason
    prices: tuple[float, float] | None = None
    """The prices to record: the previous session's on a closed day. None: record nothing."""
    missing: tuple[str, ...] = ()


_NOT_LOADED = DayCheck(Reason.NOT_LOADED)


def check_day(view: MarketView, pair: Pair, day: date) -> DayCheck:
    if not is_session(day):
        prices = view.pair_prices(pair, previous_session(day))
        if prices is None or day > (view.as_of or day):
            return _NOT_LOADED
        return DayCheck(Reason.HOLIDAY if is_weekday(day) else Reason.WEEKEND, prices)
    if prices := view.pair_prices(pair, day):
        return DayCheck(Reason.TRADING_DAY, prices)
    latest = latest_common_date(view, pair)
    missing = tuple(leg for leg in pair if not view.prices(leg, day, day).dates)
    if latest is None or latest < day or len(missing) == 2:
        return _NOT_LOADED
    return DayCheck(Reason.MISSING_LEG, None, missing)


def latest_common_date(view: MarketView, pair: Pair) -> date | None:
    """The earlier of the two legs' last dates."""
    left, right = view.last_date(pair.left), view.last_date(pair.right)
    return min(left, right) if left and right else None
