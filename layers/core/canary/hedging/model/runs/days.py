"""The day check: whether a date is to be recorded for a pair, and at which prices."""

from collections.abc import Iterator
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from canary.common.calendars.nyse import is_session, is_weekday, previous_session
from canary.hedging.model.market.view import MarketView
from canary.hedging.model.runs.run import Action, DayRecord, Pair, Run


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

    def explain(self, pair: Pair, day: date) -> str:
        """Why the day has no record."""
        if self.missing:
            return f"{' and '.join(self.missing)} has no price on {day}"
        return f"prices for {pair} on {day} are not loaded"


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


def last_session(day: date) -> date:
    return day if is_session(day) else previous_session(day)


def weekdays(first: date, last: date) -> Iterator[date]:
    """The days that a run visits: holidays are recorded, and weekends are not."""
    days = map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1))
    return filter(is_weekday, days)


def closing_of(view: MarketView, run: Run, end: date) -> DayRecord | None:
    """A position that a halt kept open past `end` is valued at the leg's next price, if any."""
    day = last_session(end)
    if not run.records or (last := run.records[-1]).date >= day:
        return None
    then = view.pair_prices(run.pair, last_session(last.date))
    lefts, rights = (view.prices(leg, day).prices for leg in run.pair)
    if not (then and lefts and rights):
        return None
    # On the run's own basis: a dividend may have rescaled the view since.
    left, right = last.left_price / then[0] * lefts[0], last.right_price / then[1] * rights[0]
    return DayRecord(day, left, right, Action.HOLD)
