"""Each habit beside the same money in SPY, and beside what chance gives.

These are statistics over every stock and day, so they are floats. No result is taken from them.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import accumulate
from math import fsum, isnan, nan, sqrt
from operator import add, mul, sub, truediv

from canary.common.calendars.nyse import previous_session, sessions_between
from canary.edge.model.habits import HabitKey
from canary.edge.model.labels import HABITS
from canary.edge.model.terms import Lack
from canary.edge.review.arithmetic import ONE
from canary.edge.review.period import Period
from canary.edge.review.valuation.daily import DailyCloses
from canary.edge.review.valuation.prices import PriceBook

BESIDE_THE_MARKET = tuple(HABITS)[:5]
CHANCE = 2.6
"""Standard errors. With five rows, 1.96 raises a false alarm in one year of seven."""


class Excess:
    """By habit, each day's gain over SPY, summed over the stocks."""

    def __init__(self, book: PriceBook, period: Period) -> None:
        self._rates = book.ledger.rates
        self.days = [previous_session(period.first), *sessions_between(*period)]
        self._places = {day: at for at, day in enumerate(self.days)}
        self._in_base: dict[str | None, list[float]] = {}
        held = (each.closes for each in book.outside.benchmarks.get("SPY", ()))
        spy = max(held, key=lambda closes: sum(day in closes for day in self.days), default={})
        self._spy = [float(spy.get(day) or nan) for day in self.days]
        values = self._converted(self._spy, "USD")
        self._growth = list(map(truediv, values[1:], values))
        self.has_index = not all(map(isnan, self._spy))
        self.totals: dict[HabitKey, list[float]] = {}

    def of(self, closes: DailyCloses, currency: str | None) -> "StockExcess":
        if not self.has_index or not closes.closes:
            return StockExcess(self, closes, [], [])
        values = self._converted(own := closes.on(self.days), currency)
        per_share = list(map(sub, values[1:], map(mul, values, self._growth)))
        for day in filter(self._places.get, closes.unknown_moves):
            per_share[self._places[day] - 1] = 0.0
        return StockExcess(self, closes, per_share, _gaps_in(own))

    def place(self, day: date) -> int:
        """That of the last close up to `day`."""
        return self._places.get(day) or max(bisect_right(self.days, day) - 1, 0)

    def lack(self, start: int, end: int, no_close: Sequence[int]) -> Lack:
        """Why some day between two places has no excess."""
        if bisect_left(no_close, start) < bisect_right(no_close, end):
            return "price_gap"
        return "market_data_unavailable" if isnan(sum(self._spy[start : end + 1])) else "missing_fx"

    def _converted(self, values: list[float], currency: str | None) -> list[float]:
        if currency == self._rates.base:
            return values
        if currency not in self._in_base:
            self._in_base[currency] = [
                float(self._rates.on(currency, day) or nan) for day in self.days
            ]
        return list(map(mul, values, self._in_base[currency]))


class StockExcess:
    """One stock's. Day `n` is the move from the close of `days[n]` to the next."""

    def __init__(
        self, excess: Excess, closes: DailyCloses, per_share: list[float], no_close: list[int]
    ) -> None:
        self._excess, self._closes, self.has_closes = excess, closes, bool(per_share)
        self._gaps, self._no_close = _gaps_in(per_share), no_close
        self.lacks: set[Lack] = set()
        """What kept some shares from being counted."""
        self._per_share = (
            [0.0 if isnan(gain) else gain for gain in per_share] if self._gaps else per_share
        )
        self._steps: dict[HabitKey, list[float]] = defaultdict(lambda: [0.0] * (len(per_share) + 1))

    def hold(self, shares: Mapping[HabitKey, Decimal], first: date, last: date) -> bool:
        """Counts shares from the close of `first` to that of `last`, if every day has closes."""
        if not self.has_closes:
            return False
        start, end, scale = (
            self._excess.place(first),
            self._excess.place(last),
            self._closes.scale(first),
        )
        if not scale or (
            self._gaps and bisect_left(self._gaps, start) < bisect_left(self._gaps, end)
        ):
            self.lacks.add(self._excess.lack(start, end, self._no_close) if scale else "price_gap")
            return False
        for key, quantity in shares.items():
            steps, scaled = self._steps[key], float(quantity if scale is ONE else quantity * scale)
            steps[start] += scaled
            steps[end] -= scaled
        return True

    def add_up(self) -> None:
        totals = self._excess.totals
        for key in self._steps.keys() & BESIDE_THE_MARKET:
            steps = self._steps[key]
            gains = map(mul, accumulate(steps), self._per_share)
            totals[key] = list(map(add, totals[key], gains) if key in totals else gains)


def _gaps_in(values: Sequence[float]) -> list[int]:
    return [at for at, value in enumerate(values) if isnan(value)] if isnan(sum(values)) else []


def beside_chance(days: Iterable[Decimal]) -> tuple[Decimal, Decimal]:
    """The sum of the days' excess, and how far from zero chance alone takes it.

    A day is summed first, so ten purchases before one rally count as one event.
    """
    gains = list(map(float, days))
    return _cents(fsum(gains)), _cents(CHANCE * sqrt(fsum(gain * gain for gain in gains)))


def _cents(amount: float) -> Decimal:
    return Decimal(f"{amount:.2f}") + 0
