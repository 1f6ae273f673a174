"""A stock's sessions and closes: one outside series together with the broker's own."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from canary.common.calendars.nyse import DAY, is_weekday
from canary.edge.model.terms import HORIZONS, PriceCheck, Reason
from canary.edge.review.arithmetic import ONE, ZERO
from canary.edge.review.period import Period
from canary.edge.review.valuation.checks import (
    LARGE_MOVE,
    NEAR,
    Closes,
    Shifts,
    check_price,
    is_far_from_fill,
    is_split_apart,
    large_moves,
)
from canary.prices.model.basis import is_split_size
from canary.prices.model.closes import CloseSeries

MAX_DAYS_BETWEEN_CLOSES = 10
SPLIT_LIKE = Decimal("1.8")
UNIT_LIKE = Decimal(20)
"""Pence that turn into pounds move a hundredfold, even in a series that is adjusted for splits."""
MAX_MOVES_NAMED = 3
BROKER = "broker"


class Sessions(NamedTuple):
    """An exchange's."""

    days: Sequence[date]
    members: frozenset[date]


class BrokerCloses(NamedTuple):
    closes: Closes
    daily: Sequence[date]
    """The days of Prior Period Positions, which has every session while a stock is held."""
    marked: Collection[date]
    """The days on which it was valued as a holding, and not only on a fill."""
    actions: Sequence[date]
    """The days of its corporate actions."""
    was_flat: Callable[[date, date], bool]
    """Whether none was held at some close from one day until before another. Only then can a
    split pass without a row."""


class Trade(NamedTuple):
    """What a series is checked against."""

    day: date
    close: Decimal | None
    """As the broker printed it on the fill."""
    price: Decimal | None


class Horizon(NamedTuple):
    day: date | None
    close: Decimal | None
    source: str | None
    problem: Reason | None
    remark: str | None = None


class LaterCloses(NamedTuple):
    """What the closes say about each of `HORIZONS` after one trade."""

    check: PriceCheck
    factor: Decimal | None
    horizons: Sequence[Horizon]
    series: "Series | None" = None


class Line(NamedTuple):
    """A period's closes and the one before it, as floats: to draw, and for statistics."""

    factor: Decimal
    days: Sequence[date]
    closes: Sequence[float]

    def between(self, first: date, last: date) -> tuple[Sequence[date], Sequence[float]]:
        span = slice(bisect_left(self.days, first), bisect_right(self.days, last))
        return self.days[span], self.closes[span]


class Series:
    def __init__(
        self, outside: CloseSeries | None, brokers: BrokerCloses, sessions: Sessions | None
    ) -> None:
        """Without an exchange's `sessions`, the days that have a close stand in for them."""
        listed = _positive(outside.closes if outside else {})
        self.outside = _on_sessions(listed, sessions)
        self.broker = broker = _positive(brokers.closes)
        self.source = outside.source if outside and self.outside else BROKER
        self.is_split_adjusted = bool(outside and outside.split_adjusted)
        self.shifts = Shifts(listed, broker, sessions.members if sessions else ())
        self._has_calendar = sessions is not None
        self._outside_days = sorted(self.outside)
        self._daily, self._marked, self._actions, self._was_flat = brokers[1:]
        self.begins = self._outside_days[0] if self.outside else date.max
        self.sessions = sessions.days if sessions else sorted({*self.outside, *self._daily})
        self._moves = large_moves(self.outside) if self.outside else self._brokers_moves()
        least = UNIT_LIKE if self.is_split_adjusted else SPLIT_LIKE
        # A move on the day of a corporate action has its cause.
        moves = [
            (d, by) for d, by in self._moves.items() if self.outside and d not in self._actions
        ]
        self._jumps = [day for day, move in moves if max(move, 1 / move) >= least]
        self._doubts = [
            d for d, move in moves if is_split_size(move) and not self.is_split_adjusted
        ]
        self._line = Line(ONE, [], array("d"))

    def line(self, period: Period, factor: Decimal) -> Line:
        """One that spans the period. It is kept, since the chart and the habits both need it."""
        closes, line = self.outside or self.broker, self._line
        days = self._outside_days or sorted(closes)
        days = days[max(bisect_left(days, period.first) - 1, 0) : bisect_right(days, period.last)]
        if line.factor != factor or any(end not in line.days for end in days[:1] + days[-1:]):
            values = [closes[day] if factor == ONE else closes[day] * factor for day in days]
            line = self._line = Line(factor, days, array("d", map(float, values)))
        return line

    def after(self, trade: Trade, through: date) -> LaterCloses:
        """No horizon lies after `through`."""
        day, close = trade.day, self.outside.get(trade.day)
        check, factor = check_price(trade.close, close, trade.price)
        flaw: Reason = "price_mismatch"
        if check == "verified" and self._fits_a_neighbour(day, trade.close or ZERO):
            check = "unverified"
        if close is None and self._is_off_scale_near(day):
            check, factor = "mismatch", None
        if self.shifts.near(day):
            check, factor, flaw = "mismatch", None, "price_shifted"
        start = bisect_right(self.sessions, day)
        suspect_from = self.first_suspect_day(day, factor or ONE, trade.close or trade.price)
        horizons = [
            self._horizon(day, start, count, through, factor, flaw, suspect_from)
            for count in HORIZONS
        ]
        if self._moves:
            horizons = [each._replace(remark=self._remark(day, each.day)) for each in horizons]
        return LaterCloses(check, factor, horizons, self)

    def first_suspect_day(self, traded: date, factor: Decimal, price: Decimal | None) -> date:
        """From when the outside closes may be on another scale than on the trading day."""
        if traded not in self.outside and price and price > 0:
            # Nothing was checked, so the first close has to be near the fill itself.
            at = bisect_right(self._outside_days, traded)
            if at < len(self._outside_days):
                traded = self._outside_days[at]
                if is_far_from_fill(self.outside[traded], price):
                    return traded
        if not self._moves:
            return date.max
        doubts = (d for d in self._doubts if d > traded and not self._is_confirmed(d, factor))
        return min(next(doubts, date.max), next((d for d in self._jumps if d > traded), date.max))

    def _is_confirmed(self, moved: date, factor: Decimal) -> bool:
        """Whether it was held that day, and the broker's next close is on the series' scale."""
        if self._was_flat(moved - DAY, moved):
            return False
        later = self._shared_days[bisect_left(self._shared_days, moved) :][:1]
        return any(abs(self.broker[d] / self.outside[d] / factor - 1) <= NEAR for d in later)

    def _fits_a_neighbour(self, day: date, close: Decimal) -> bool:
        """Then a series that is one row off would pass as well."""
        at, off = bisect_left(self._outside_days, day), abs(self.outside[day] - close)
        around = self._outside_days[max(at - 1, 0) : at + 2]
        return any(abs(self.outside[each] - close) <= off for each in around if each != day)

    def _horizon(
        self,
        traded: date,
        start: int,
        count: int,
        through: date,
        factor: Decimal | None,
        flaw: Reason,
        suspect_from: date,
    ) -> Horizon:
        """`flaw` is why there is no `factor`."""
        at = start + count - 1
        if at >= len(self.sessions) or (day := self.sessions[at]) > through:
            return Horizon(None, None, None, self._why_no_session(traded, start, count, through))
        problem: Reason | None = None
        if not self._has_calendar and self._has_gap(traded, start, count):
            problem = "price_gap"
        outside, brokers = self.outside.get(day), self.broker.get(day)
        close = outside if factor is ONE else outside and factor and outside * factor
        if not problem and suspect_from <= day and close:
            problem = "suspected_split"
        # After a split while none was held, the broker's close is that of another share.
        is_other = brokers and close and close != brokers and is_split_apart(brokers, close)
        is_other = is_other and self._was_flat(traded, day)
        if brokers and (not is_other or any(traded < on <= day for on in self._actions)):
            is_confirmed = problem == "suspected_split" and day in self._marked
            is_confirmed = is_confirmed and not self._was_flat(traded, day)
            return Horizon(day, brokers, BROKER, None if is_confirmed else problem)
        if day < self.begins and day > self._daily_end(through):
            return Horizon(day, None, None, "market_data_unavailable")
        if close is None:
            is_absent = (problem or outside is None) and flaw != "price_shifted"
            return Horizon(day, None, None, "price_gap" if is_absent else flaw)
        return Horizon(day, close, self.source, problem)

    def _is_off_scale_near(self, traded: date) -> bool:
        """Without the trading day's close, the nearest that can be checked has to agree."""
        at = bisect_left(self._shared_days, traded)
        near = self._shared_days[max(at - 1, 0) : at + 1]
        day = min(near, key=lambda day: (abs(day - traded), day < traded), default=None)
        return day is not None and abs(self.broker[day] / self.outside[day] - 1) > NEAR

    @cached_property
    def is_exact(self) -> bool:
        """Whether it has some of the broker's closes, and all of those to the digit."""
        shared = self.broker.keys() & self.outside.keys()
        on_sessions = (self.broker[day] == self.outside[day] for day in shared)
        return bool(shared) and (self.shifts.closes_agree or all(on_sessions))

    @cached_property
    def _shared_days(self) -> list[date]:
        return sorted(self.broker.keys() & self.outside.keys())

    def _why_no_session(self, traded: date, start: int, count: int, through: date) -> Reason:
        has_outside, ends = self.begins <= through, self._daily_end(through)
        if not has_outside and ends == date.min:
            return "market_data_unavailable"
        if has_outside or self._has_calendar or ends >= through:
            return "missing_horizon"
        # The broker's closes stop when the position is sold. Weekdays show whether time is up.
        since = Period.between_closes(max(traded, ends), through)
        is_due = len(list(since.weekdays())) >= start + count - bisect_right(self.sessions, through)
        return "market_data_unavailable" if is_due else "missing_horizon"

    def _daily_end(self, through: date) -> date:
        at = bisect_right(self._daily, through)
        return self._daily[at - 1] if at else date.min

    def _has_gap(self, traded: date, start: int, count: int) -> bool:
        days = [traded, *self.sessions[start : start + count]]
        return any((b - a).days > MAX_DAYS_BETWEEN_CLOSES for a, b in pairwise(days))

    def _brokers_moves(self) -> dict[date, Decimal]:
        """The broker leaves out days on which nothing was held, so most of its gaps are no day."""
        sessions, moves = self.sessions, large_moves(self.broker) if self.sessions else {}
        return {
            d: by
            for d, by in moves.items()
            if sessions[bisect_left(sessions, d) - 1] in self.broker
        }

    def _remark(self, traded: date, horizon: date | None) -> str | None:
        moves = [
            (day, by)
            for day, by in self._moves.items()
            if horizon
            and traded < day <= horizon
            and (day in self._doubts or abs(by - 1) > LARGE_MOVE)
        ]
        named = [
            f"{'rose' if move > 1 else 'fell'} {abs(move - 1):,.0%} on {day}"
            for day, move in moves[:MAX_MOVES_NAMED]
        ]
        more = ", among other such moves" * (len(moves) > MAX_MOVES_NAMED)
        doubt = "A split, a spin-off or a change of unit would look the same."
        return f"The close {' and '.join(named)}{more}. {doubt}" if moves else None


def _positive(closes: Closes) -> Closes:
    if closes and min(closes.values()) <= 0:
        return {day: close for day, close in closes.items() if close > 0}
    return closes


def _on_sessions(closes: Closes, sessions: Sessions | None) -> Closes:
    """Without a calendar, only a weekend that repeats the close before it is known to be filler."""
    if sessions is None:
        return {
            day: close
            for day, close in closes.items()
            if is_weekday(day) or close not in (closes.get(day - DAY), closes.get(day - 2 * DAY))
        }
    if sessions.members.issuperset(closes):
        return closes
    return {day: close for day, close in closes.items() if day in sessions.members}
