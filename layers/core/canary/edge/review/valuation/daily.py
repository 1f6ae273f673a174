"""A stock's daily closes on one basis, so that a split is no return."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from math import nan

from canary.common.calendars.nyse import DAY
from canary.edge.review.arithmetic import ONE
from canary.edge.review.period import Period
from canary.edge.review.unknown import Unknown, required
from canary.edge.review.valuation.checks import NEAR, Closes
from canary.edge.review.valuation.prices import Prices

_HOLIDAYS = 5
"""Sessions for which a close stands, where its own exchange is shut and New York is not."""


class _ContractCloses:
    """Of the series that has the most closes and fits the broker's, or else the broker's own."""

    def __init__(self, prices: Prices, last: date) -> None:
        self.prices = prices
        fitting = [each for each in prices.series if each.outside and prices.factor(each, last)]
        self.series = max(fitting, key=lambda each: len(each.outside), default=None)
        brokers = prices.broker if prices.daily else {}
        self.closes = self.series.outside if self.series else brokers
        self.is_as_traded = self.series is None or (
            self.series.is_exact and not prices.splits and not self.series.shifts.are_found
        )
        """Whether these are the broker's prices on every day."""
        self._factors: dict[date, Decimal | None] = {}

    def factor(self, day: date) -> Decimal | None:
        """What brings these closes to the broker's prices of that day."""
        if self.series is None or self.is_as_traded:
            return ONE
        if self.series.shifts.near(day):
            return None
        if self.series.is_exact and not self.prices.splits:
            return ONE
        if day not in self._factors:
            self._factors[day] = self.prices.factor(self.series, day)
        return self._factors[day]


class DailyCloses:
    def __init__(self, line: Sequence[Prices], last: date) -> None:
        """`line` has the contracts that splits and renames made of one another, the latest last."""
        splits = [split for each in line for split in each.splits if split.day <= last]
        self._replaced_on = [each.splits[-1].day for each in line[:-1]]
        self._contracts = [
            # After a rename, files and vendors have the earlier days under the new symbol.
            _ContractCloses(replace(each, outside=each.outside or line[-1].outside), day - DAY)
            for each, day in zip(line, self._replaced_on, strict=False)
        ]
        self._contracts.append(_ContractCloses(line[-1], last))
        self.closes = self._joined() if self._replaced_on else self._contracts[0].closes
        self._is_as_traded = not splits and self._contracts[-1].is_as_traded
        self.unknown_moves: list[date] = []
        """Days on which a merger or a spin-off moved the price, or a split that is unchecked."""
        self._steps: list[tuple[date, Decimal]] = []
        for split in splits:
            before, after = (self._on(day).factor(day) for day in (split.day - DAY, split.day))
            if not (split.ratio and before and after):
                self.unknown_moves.append(split.day)
            elif (step := split.ratio * after / before) != 1:
                self._steps.append((split.day, step))
                self.closes = {d: c * step if d >= split.day else c for d, c in self.closes.items()}

    def scale(self, day: date) -> Decimal | None:
        """What turns these closes into the prices of a share as it was on that day."""
        if self._is_as_traded:
            return ONE
        factor = self._on(day).factor(day)
        for since, step in self._steps:
            if factor and day >= since:
                factor /= step
        return factor

    def has_outside(self, day: date) -> bool:
        """Whether a file or a vendor has closes for that day's contract, fitting or not."""
        return bool(self._on(day).prices.outside)

    def close_after(self, traded: date, day: date) -> Decimal:
        """The close on `day` of a share as it was when it was `traded`. Raises `Unknown`."""
        then = self._on(traded)
        if self.unknown_moves and any(map(Period(traded + DAY, day).holds, self.unknown_moves)):
            raise Unknown("corporate_action")
        if not (close := self.closes.get(day)):
            if then.series:
                raise Unknown("price_gap")
            raise Unknown("price_mismatch" if then.prices.outside else "market_data_unavailable")
        close *= required(self.scale(traded), "price_mismatch")
        factor = then.factor(traded) or ONE
        if then.series and then.series.first_suspect_day(traded, factor, None) <= day:
            raise Unknown("suspected_split")
        brokers = self._on(day).prices.broker.get(day)
        is_near = brokers and (brokers == close or abs(brokers / close - 1) <= NEAR)
        return brokers if brokers and is_near else close

    def floats(self, days: Sequence[date]) -> list[float]:
        """Not a number where there is no close."""
        series = self._contracts[-1].series
        if series and self.closes is series.outside:
            line = series.line(Period.between_closes(days[0], days[-1]), ONE)
            priced, closes = line.between(days[0], days[-1])
            if priced == days:
                return list(closes)
        calendar = self._contracts[-1].prices.contract.calendar
        latest, age, values = nan, 0, []
        for day in days:
            age += 1
            if day in self.closes:
                latest, age = float(self.closes[day]), 0
            is_shut = not calendar or not calendar.is_session(day)
            values.append(latest if not age or (is_shut and age <= _HOLIDAYS) else nan)
        return values

    def _on(self, day: date) -> _ContractCloses:
        return self._contracts[bisect_right(self._replaced_on, day)]

    def _joined(self) -> Closes:
        return {
            day: close
            for each in self._contracts
            for day, close in each.closes.items()
            if self._on(day) is each
        }
