"""A contract's sessions and closes: one outside series together with the broker's own."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from canary.common.calendars.nyse import DAY, is_weekday
from canary.edge.model.terms import HORIZONS, PriceCheck, Reason
from canary.edge.review.arithmetic import ONE
from canary.edge.review.ledger import Ledger
from canary.edge.review.price_check import (
    NEAR,
    Closes,
    Shifts,
    check_price,
    is_far_from_fill,
    large_moves,
)
from canary.prices.model.closes import CloseSeries

MAX_DAYS_BETWEEN_CLOSES = 10
SPLIT_LIKE = Decimal("1.8")
UNIT_LIKE = Decimal(20)
"""Pence that turn into pounds move a hundredfold, even in a series that is adjusted for splits."""
MAX_MOVES_NAMED = 3
BROKER = "broker"

Horizon = tuple[date | None, Decimal | None, str | None, Reason | None]
"""The session, its close, where that came from, and what is wrong with it."""


class Outlook(NamedTuple):
    """What the closes say about the sessions after one trade."""

    check: PriceCheck
    factor: Decimal | None
    horizons: Sequence[Horizon]
    series: "Series"
    remarks: Mapping[date, str] | None = None
    """By horizon day."""


def broker_closes(ledger: Ledger) -> dict[str, Closes]:
    closes: dict[str, dict[date, Decimal]] = defaultdict(dict)
    for row in sorted(ledger.evidence.broker_closes, key=lambda row: row.generated):
        usable = row.day and row.day <= ledger.as_of and (row.price or 0) > 0
        if usable and row.day and row.price and (conid := ledger.contracts.conid_of(row)):
            closes[conid][row.day] = row.price
    return dict(closes)


class Series:
    def __init__(
        self,
        outside: CloseSeries | None,
        broker: Closes,
        exchange_days: Sequence[date] | None,
        as_of: date,
        on_fills: Closes | None = None,
    ) -> None:
        """Without `exchange_days`, only the closes tell the sessions. `on_fills` are the closes
        that the broker printed on trades."""
        given = outside.closes if outside else {}
        if given and (max(given) > as_of or min(given.values()) <= 0):
            given = {day: close for day, close in given.items() if day <= as_of and close > 0}
        sessions = frozenset(exchange_days or ())
        self.outside = _on_sessions(given, sessions)
        self.broker = broker
        self.source = outside.source if outside and self.outside else BROKER
        self._split_adjusted = bool(outside and outside.split_adjusted)
        self._has_calendar = exchange_days is not None
        self._sessions = (
            sorted({*self.outside, *broker}) if exchange_days is None else exchange_days
        )
        self._broker_ends = max(broker, default=date.min)
        self._as_of = as_of
        self._brokers = brokers = {**(on_fills or {}), **broker}
        self._shifts = Shifts(given, brokers, sessions)
        self._outside_moves = large_moves(self.outside)
        # The broker leaves out days on which nothing was held, so most of its gaps are no one day.
        moves = large_moves(brokers) if broker else {}
        self._broker_moves = {
            day: move
            for day, move in moves.items()
            if day in broker and self._sessions[bisect_left(self._sessions, day) - 1] in brokers
        }

    def after(self, day: date, broker_close: Decimal | None, vwap: Decimal | None) -> Outlook:
        close = self.outside.get(day)
        check, factor = check_price(broker_close, close, vwap)
        flaw: Reason = "price_mismatch"
        if close is None and self._is_off_scale_near(day):
            check, factor = "mismatch", None
        if self._shifts.near(day):
            check, factor, flaw = "mismatch", None, "price_shifted"
        start, suspect_from = bisect_right(self._sessions, day), date.max
        if close is None or self._jumps:
            suspect_from = self._first_split_like_day(day, broker_close or vwap)
        horizons = [self._horizon(day, start, n, factor, flaw, suspect_from) for n in HORIZONS]
        has_moves = self._outside_moves or self._broker_moves
        remarks = self._remarks(day, horizons) if has_moves else {}
        return Outlook(check, factor, horizons, self, remarks)

    def _horizon(
        self,
        traded: date,
        start: int,
        count: int,
        factor: Decimal | None,
        flaw: Reason,
        suspect_from: date,
    ) -> Horizon:
        """`flaw` is why there is no `factor`."""
        if start + count > len(self._sessions):
            return None, None, None, self._why_no_session(traded, start, count)
        day = self._sessions[start + count - 1]
        if not self.outside and day > self._broker_ends:
            return day, None, None, "market_data_unavailable"
        gap = not self._has_calendar and self._has_gap(traded, start, count)
        if day in self.broker:
            return day, self.broker[day], BROKER, "price_gap" if gap else None
        close = self.outside.get(day)
        if close is None or factor is None:
            is_absent = (gap or close is None) and flaw != "price_shifted"
            return day, None, None, "price_gap" if is_absent else flaw
        problem: Reason | None = "price_gap" if gap else None
        if not gap and suspect_from <= day:
            problem = "suspected_split"
        return day, close if factor is ONE else close * factor, self.source, problem

    def _is_off_scale_near(self, traded: date) -> bool:
        """Without the trading day's close, the nearest that can be checked has to agree."""
        shared = self._brokers.keys() & self.outside.keys()
        day = min(shared, key=lambda day: (abs(day - traded), day < traded), default=None)
        return day is not None and abs(self._brokers[day] / self.outside[day] - 1) > NEAR

    def _remarks(self, traded: date, horizons: Sequence[Horizon]) -> dict[date, str]:
        remarks = {}
        for day, _, source, _ in horizons:
            moves = self._broker_moves if source == BROKER else self._outside_moves
            if day and (since := [(on, by) for on, by in moves.items() if traded < on <= day]):
                remarks[day] = _remark(since)
        return remarks

    def _why_no_session(self, traded: date, start: int, count: int) -> Reason:
        if not self.outside and not self.broker:
            return "market_data_unavailable"
        if self.outside or self._has_calendar:
            return "missing_horizon"
        # The broker's closes stop when the position is sold. Weekdays show whether time is up.
        lacking, day = start + count - len(self._sessions), max(traded, self._broker_ends)
        while lacking:
            day += DAY
            lacking -= is_weekday(day)
        return "market_data_unavailable" if day <= self._as_of else "missing_horizon"

    def _has_gap(self, traded: date, start: int, count: int) -> bool:
        days = [traded, *self._sessions[start : start + count]]
        return any((b - a).days > MAX_DAYS_BETWEEN_CLOSES for a, b in pairwise(days))

    def _first_split_like_day(self, traded: date, price: Decimal | None) -> date:
        if not self.outside:
            return date.max
        jumps_after = traded
        if traded not in self.outside:
            # Nothing was checked, so the first close has to be near the fill itself.
            at = bisect_right(self._outside_days, traded)
            if at < len(self._outside_days) and price and price > 0:
                jumps_after = self._outside_days[at]
                if is_far_from_fill(self.outside[jumps_after], price):
                    return jumps_after
        at = bisect_right(self._jumps, jumps_after)
        return self._jumps[at] if at < len(self._jumps) else date.max

    @cached_property
    def _outside_days(self) -> list[date]:
        return sorted(self.outside)

    @cached_property
    def _jumps(self) -> list[date]:
        least = UNIT_LIKE if self._split_adjusted else SPLIT_LIKE
        return [day for day, move in self._outside_moves.items() if max(move, 1 / move) >= least]


def _on_sessions(closes: Closes, sessions: frozenset[date]) -> Closes:
    """Without a calendar, only a weekend that repeats the close before it is known to be filler."""
    if sessions:
        closed = closes.keys() - sessions
        first = min(sessions)
        filler = {day for day in closed if day > first}
        return {d: close for d, close in closes.items() if d not in filler} if filler else closes
    return {
        day: close
        for day, close in closes.items()
        if is_weekday(day) or close not in (closes.get(day - DAY), closes.get(day - 2 * DAY))
    }


def _remark(moves: Sequence[tuple[date, Decimal]]) -> str:
    named = [
        f"{'rose' if move > 1 else 'fell'} {abs(move - 1):,.0%} on {day}"
        for day, move in moves[:MAX_MOVES_NAMED]
    ]
    more = ", among other such moves" * (len(moves) > MAX_MOVES_NAMED)
    return (
        f"The close {' and '.join(named)}{more}. "
        "A split, a spin-off or a change of unit would look the same."
    )


def best_outlook(
    candidates: Sequence[Series], day: date, broker_close: Decimal | None, vwap: Decimal | None
) -> Outlook:
    """Of several sources, the first that was checked and prices the most horizons."""
    if len(candidates) == 1:
        return candidates[0].after(day, broker_close, vwap)
    return max(
        (series.after(day, broker_close, vwap) for series in candidates),
        key=lambda outlook: (
            sum(problem is None for *_, problem in outlook.horizons),
            outlook.check in ("verified", "rescaled"),
        ),
    )
