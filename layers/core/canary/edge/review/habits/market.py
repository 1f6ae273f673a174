"""Each habit beside the same money in SPY, and beside what chance gives.

These are statistics over every stock and day, so they are floats. No result is taken from them.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cache, partial
from itertools import accumulate, repeat
from math import fsum, isnan, nan, sqrt
from operator import mul, truediv

from canary.common.calendars.nyse import previous_session, sessions_between
from canary.edge.model.habit_rows import DailyLack, DayExcess
from canary.edge.model.habits import HabitKey
from canary.edge.model.labels import HABITS
from canary.edge.review.arithmetic import ONE, ZERO
from canary.edge.review.habits.stocks import Stock
from canary.edge.review.period import Period
from canary.edge.review.valuation.prices import PriceBook

BESIDE_THE_MARKET = tuple(HABITS)[:5]
CHANCE = 2.6
"""Standard errors. With five rows, 1.96 raises a false alarm in one year of seven."""


class Excess:
    """By habit, each day's gain over SPY, summed over the stocks."""

    def __init__(self, book: PriceBook, period: Period) -> None:
        self._rates = book.ledger.rates
        self.days = [previous_session(period.first), *sessions_between(*period)]
        self.place = cache(partial(_place, self.days))
        self._in_base: dict[str | None, list[float]] = {}
        held = (each.closes for each in book.outside.benchmarks.get("SPY", ()))
        spy = max(held, key=lambda closes: sum(day in closes for day in self.days), default={})
        self._spy = [float(spy.get(day) or nan) for day in self.days]
        values = self._converted(self._spy, "USD")
        self._growth = list(map(truediv, values[1:], values))
        self.totals: dict[HabitKey, list[float]] = {}

    def per_share(self, closes: list[float], currency: str | None) -> list[float]:
        """Each day's gain over the same money in SPY. Not a number where it is unknown."""
        values = self._converted(closes, currency)
        days = zip(values, values[1:], self._growth, strict=False)
        return [close - before * growth for before, close, growth in days]

    @property
    def lacks_index(self) -> bool:
        return isnan(sum(self._spy))

    def has_rates(self, currency: str | None, start: int, end: int) -> bool:
        """Those of a stock's currency and of SPY's, between two places."""
        foreign = {currency, "USD"} - {self._rates.base}
        return not any(isnan(sum(self._rates_of(each)[start : end + 1])) for each in foreign)

    def _converted(self, values: list[float], currency: str | None) -> list[float]:
        if currency == self._rates.base:
            return values
        return list(map(mul, values, self._rates_of(currency)))

    def _rates_of(self, currency: str | None) -> list[float]:
        if currency not in self._in_base:
            self._in_base[currency] = [float(self._rates.on(currency, d) or nan) for d in self.days]
        return self._in_base[currency]


class StockExcess:
    """One stock's. Day `n` is the move from the close of `days[n]` to the next."""

    def __init__(self, excess: Excess, stock: Stock) -> None:
        self._excess = excess
        self._stock = stock
        self._closes = stock.closes.floats(excess.days) if stock.closes.closes else []
        per_share = excess.per_share(self._closes, stock.contract.currency)
        for day in stock.closes.unknown_moves:
            if per_share and excess.days[0] < day <= excess.days[-1]:
                per_share[bisect_left(excess.days, day) - 1] = 0.0
        self._gaps = _gaps_in(per_share)
        for at in self._gaps:
            per_share[at] = 0.0
        self._per_share = per_share
        self._steps: dict[HabitKey, list[float]] = defaultdict(lambda: [0.0] * len(excess.days))

    def hold(self, shares: Mapping[HabitKey, Decimal], first: date, last: date) -> DailyLack | None:
        """Counts shares from the close of `first` to that of `last`, or says what that lacks."""
        scale = self._stock.closes.scale(first)
        if not self._closes or not scale:
            return "adjusted" if self._stock.closes.has_outside(first) else "closes"
        start, end = self._excess.place(first), self._excess.place(last)
        if self._gaps and bisect_left(self._gaps, start) < bisect_left(self._gaps, end):
            if isnan(sum(self._closes[start : end + 1])):
                return "closes"
            has_rates = self._excess.has_rates(self._stock.contract.currency, start, end)
            return "index" if has_rates else "rates"
        for key, quantity in shares.items():
            steps, scaled = self._steps[key], float(quantity if scale is ONE else quantity * scale)
            steps[start] += scaled
            steps[end] -= scaled
        return None

    def add_up(self) -> None:
        totals = self._excess.totals
        for key in self._steps.keys() & BESIDE_THE_MARKET:
            before = totals.get(key) or repeat(0.0)
            days = zip(before, accumulate(self._steps[key]), self._per_share, strict=False)
            totals[key] = [total + shares * gain for total, shares, gain in days]


def _place(days: Sequence[date], day: date) -> int:
    """That of the last close up to `day`."""
    return max(bisect_right(days, day) - 1, 0)


def _gaps_in(values: Sequence[float]) -> list[int]:
    return [at for at, value in enumerate(values) if isnan(value)] if isnan(sum(values)) else []


def beside_chance(rows: Iterable[DayExcess]) -> tuple[Decimal, Decimal]:
    """The sum of the days' excess, and how far from zero chance alone takes it.

    A day is summed first, so ten purchases before one rally count as one event.
    """
    days: dict[date, Decimal] = defaultdict(Decimal)
    for each in rows:
        days[each.day] += each.excess_base or ZERO
    gains = list(map(float, days.values()))
    return _cents(fsum(gains)), _cents(CHANCE * sqrt(fsum(gain * gain for gain in gains)))


def _cents(amount: float) -> Decimal:
    return Decimal(f"{amount:.2f}") + 0
