"""Outside closes against the broker's own, so that a later split or pence is never a finding."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Mapping
from datetime import date
from decimal import Decimal
from itertools import pairwise

from canary.common.calendars.nyse import DAY
from canary.edge.model.terms import PriceCheck
from canary.edge.review.arithmetic import ONE

EXACT = Decimal("0.001")
NEAR = Decimal("0.03")
FAR_FROM_FILL = Decimal("1.4")
MAX_RATIO = 1000
LARGE_MOVE = Decimal("0.25")
SPLIT_LIKE_FALL = Decimal("0.82")
"""Of the close before: a 5-for-4 split leaves 0.8, on a day that may have risen."""

Closes = Mapping[date, Decimal]

_SAME_CLOSE = Decimal("0.0001")
_AROUND = 40 * DAY
"""Twenty sessions and their holidays. A file may be a day off in summer alone."""
_SATURDAY, _SUNDAY = 5, 6
_MONTH = 21

_UNEVEN_SPLITS = [
    Decimal(a) / b for pair in ((3, 2), (4, 3), (5, 4), (5, 2)) for a, b in (pair, pair[::-1])
]


def check_price(
    broker_close: Decimal | None, outside_close: Decimal | None, vwap: Decimal | None
) -> tuple[PriceCheck, Decimal | None]:
    """The verdict, and what to multiply the outside closes by."""
    if not outside_close:
        return "unverified", ONE
    if not broker_close:
        if vwap and vwap > 0 and is_far_from_fill(outside_close, vwap):
            return "mismatch", None
        return "unverified", ONE
    if broker_close == outside_close:
        return "verified", ONE
    ratio = broker_close / outside_close
    if abs(ratio - 1) <= EXACT:
        return "verified", ONE
    for exact in _splits_near(ratio):
        if abs(ratio / exact - 1) <= EXACT:
            return "rescaled", exact
    return ("rescaled", ratio) if abs(ratio - 1) <= NEAR else ("mismatch", None)


def is_far_from_fill(close: Decimal, price: Decimal) -> bool:
    return max(close, price) > min(close, price) * FAR_FROM_FILL


def is_split_apart(one: Decimal, other: Decimal) -> bool:
    """Whether two prices of one day differ by more than a venue or a dividend would explain."""
    return abs(one / other - 1) > 3 * NEAR and check_price(one, other, None)[0] == "rescaled"


def large_moves(closes: Closes) -> dict[date, Decimal]:
    """Each close that rose over a quarter or fell like a split, as a multiple of the one before."""
    days = sorted(closes)
    values, moves = list(map(closes.__getitem__, days)), {}
    for start in range(0, len(days), _MONTH):
        month = values[start : start + _MONTH + 1]
        if min(month) <= max(month) * SPLIT_LIKE_FALL:  # few months range so far
            for at, (before, close) in enumerate(pairwise(month), start + 1):
                if not before * SPLIT_LIKE_FALL < close <= before * (1 + LARGE_MOVE):
                    moves[days[at]] = close / before
    return moves


class Shifts:
    """Where outside closes are dated a day early or late.

    Such a close is near enough to the broker's to pass for another venue's, so one day cannot
    show it. The broker's closes around it can, and so can a week that runs from Sunday to Thursday.
    """

    def __init__(self, outside: Closes, broker: Closes, sessions: Collection[date]) -> None:
        self._weekends = _displaced_weekends(outside, sessions)
        self.closes_agree = all(outside.get(day, close) == close for day, close in broker.items())
        """On every day that both list, whether or not the exchange was open."""
        votes = [] if self.closes_agree else [_votes(outside, broker, step) for step in (-1, 1)]
        self._votes = [each for each in votes if any(vote > 0 for _, vote in each)]
        self.are_found = bool(self._weekends or self._votes)

    def near(self, day: date) -> bool:
        if not self.are_found:
            return False
        first, last = day - _AROUND, day + _AROUND
        if bisect_left(self._weekends, day - 7 * DAY) < bisect_right(self._weekends, last):
            return True
        for votes in self._votes:
            around = sum(vote for on, vote in votes if first <= on <= last)
            if (around or sum(vote for _, vote in votes)) > 0:
                return True
        return False


def _displaced_weekends(closes: Closes, sessions: Collection[date]) -> list[date]:
    """Saturdays that stand in for a Monday, and Sundays for a Friday."""
    weekend = sorted(day for day in closes.keys() - sessions if day.weekday() >= _SATURDAY)
    displaced = []
    for day in weekend:
        away = -DAY if day.weekday() == _SUNDAY else DAY
        beyond = {closes.get(day + n * away) for n in (1, 2)}
        if day + 2 * away not in sessions:
            continue
        # With closed days filled in, the three equal closes of a weekend are a day off instead.
        run = {closes.get(day + n * DAY) for n in ((0, 1, 2) if away == DAY else (-1, -2, -3))}
        is_run_displaced = len(run) == 1 and closes[day] != closes.get(day - DAY, closes[day])
        if beyond == {None} or is_run_displaced:
            displaced.append(day)
    # A filled file has both days of every weekend, and a few may look displaced by chance.
    filled = sum(day + DAY in closes for day in weekend if day.weekday() == _SATURDAY)
    return displaced if len(displaced) > filled / 3 else []


def _votes(outside: Closes, broker: Closes, step: int) -> list[tuple[date, int]]:
    """+1 where the broker's close is the outside one `step` rows away, and -1 where it is not."""
    days, votes, before = sorted(outside), [], (ONE, ONE)
    for at, day in enumerate(days):
        if day not in broker or not 0 <= at + step < len(days):
            continue
        ratios = broker[day] / outside[day], broker[day] / outside[days[at + step]]
        own, other = map(_distance, ratios, before)
        if other <= _SAME_CLOSE and 4 * other < own:
            votes.append((day, 1))
        elif other > min(own, EXACT):
            votes.append((day, -1))
        before = ratios
    return votes


def _distance(ratio: Decimal, previous: Decimal) -> Decimal:
    """From 1, from a split's ratio, or from the previous day's, which dividends may have set."""
    scales = [ONE, previous] if abs(ratio - 1) <= NEAR else [ONE, previous, *_splits_near(ratio)]
    return min(abs(ratio / scale - 1) for scale in scales)


def _splits_near(ratio: Decimal) -> list[Decimal]:
    if ratio <= 0:
        return []
    nearest = Decimal(min(max(round(max(ratio, 1 / ratio)), 2), MAX_RATIO))
    return [nearest if ratio > 1 else 1 / nearest, *_UNEVEN_SPLITS]
