"""A stock's daily closes on one basis, so that a split is no return."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from math import nan

from canary.common.calendars.nyse import DAY
from canary.edge.review.arithmetic import ONE
from canary.edge.review.valuation.checks import NEAR
from canary.edge.review.valuation.prices import Prices

_HOLIDAYS = 5
"""Sessions for which a close stands, where its own exchange is shut and New York is not."""


class DailyCloses:
    def __init__(self, prices: Prices, last: date) -> None:
        """Takes the series that has the most closes and fits the broker's."""
        self._prices = prices
        fitting = [s for s in prices.series if s.outside and prices.factor(s, last)]
        self._series = series = max(fitting, key=lambda s: len(s.outside), default=None)
        self._factors: dict[date, Decimal | None] = {}
        self._steps: list[tuple[date, Decimal]] = []
        self.closes = series.outside if series else prices.broker if prices.daily else {}
        self.unknown_moves = [each.day for each in prices.splits if not each.ratio]
        """Days on which a merger or a spin-off moved the price."""
        for split in prices.splits:
            before, after = self._factor(split.day - DAY), self._factor(split.day)
            if split.ratio and before and after and (step := split.ratio * after / before) != 1:
                self._steps.append((split.day, step))
                self.closes = {d: c * step if d >= split.day else c for d, c in self.closes.items()}

    def scale(self, day: date) -> Decimal | None:
        """What turns these closes into the prices of a share as it was on that day."""
        factor = self._factor(day)
        for since, step in self._steps:
            factor = factor and factor / step if day >= since else factor
        return factor

    def close_after(self, traded: date, day: date) -> Decimal | None:
        """The close on `day` of a share as it was when it was `traded`."""
        close, scale = self.closes.get(day), self.scale(traded)
        if not close or not scale or any(traded < each <= day for each in self.unknown_moves):
            return None
        if self._series and self._series.first_suspect_day(traded, scale, None) <= day:
            return None
        close, brokers = close * scale, self._prices.broker.get(day)
        return (
            brokers if brokers and (brokers == close or abs(brokers / close - 1) <= NEAR) else close
        )

    def on(self, days: Sequence[date]) -> list[float]:
        """Not a number where there is none."""
        with suppress(KeyError):
            return list(map(float, map(self.closes.__getitem__, days)))
        calendar, last, age, values = self._prices.contract.calendar, nan, 0, []
        for day in days:
            is_shut = not calendar or not calendar.is_session(day)
            last, age = (float(self.closes[day]), 0) if day in self.closes else (last, age + 1)
            values.append(last if not age or (is_shut and age <= _HOLIDAYS) else nan)
        return values

    def _factor(self, day: date) -> Decimal | None:
        if (series := self._series) is None or series.is_exact:
            return None if series and series.shifts.near(day) else ONE
        if day not in self._factors:
            is_shifted = series.shifts.near(day)
            self._factors[day] = None if is_shifted else self._prices.factor(series, day)
        return self._factors[day]
