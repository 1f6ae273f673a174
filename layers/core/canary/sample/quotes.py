"""Generated closes, option marks and exchange rates for the sample account."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from math import sqrt
from typing import NamedTuple

from canary.common.calendars.exchanges import Calendar
from canary.common.calendars.nyse import DAY, is_weekday, sessions_between
from canary.sample.chance import Chance, rounded
from canary.sample.contracts import BASE_CURRENCY, Contract

_MARKET_VOLATILITY = 0.008
_MARKET_DRIFT = 0.0004
_OPTION_VOLATILITY = 0.02
_EUROPEAN_HOLIDAYS = {(1, 1), (5, 1), (12, 24), (12, 25), (12, 26), (12, 31)}


class Walk(NamedTuple):
    """How a price moves: with the market, and by a daily deviation of its own."""

    start: float
    beta: float = 1.0
    volatility: float = 0.015
    drift: float = 0.0


class Split(NamedTuple):
    stock: Contract
    day: date
    """The first day on which the new shares trade."""
    ratio: int


_INDEXES = {
    "SPY": Walk(500, 1.0, 0.0),
    "QQQ": Walk(430, 1.25, 0.003),
    "DIA": Walk(390, 0.8, 0.003),
}


def weekdays(first: date, last: date) -> list[date]:
    days = (first + DAY * offset for offset in range((last - first).days + 1))
    return [day for day in days if is_weekday(day)]


def previous_weekday(day: date) -> date:
    return weekdays(day - 3 * DAY, day - DAY)[-1]


class Quotes:
    """Prices as they were on each day, never adjusted. A later `last` changes no earlier one."""

    def __init__(
        self,
        seed: int,
        first: date,
        last: date,
        walks: Mapping[Contract, Walk],
        splits: tuple[Split, ...],
    ) -> None:
        self.splits = splits
        self._seed = seed
        # Benchmarks are read from the close before a trade, so prices begin before the account.
        self._days = weekdays(first - 14 * DAY, last)
        market = Chance(seed, "market")
        self._market = {day: market.shock() for day in self._days}
        self._sessions = sessions_between(self._days[0], last)
        self.currencies = sorted({stock.currency for stock in walks} - {BASE_CURRENCY})
        self._rates = {"EUR": self._path("EUR", Walk(1.08, 0.0, 0.004), self._days, places=4)}
        self.closes = {stock: self._closes_of(stock, walk) for stock, walk in walks.items()}
        self.benchmarks = {
            symbol: self._path(symbol, walk, self._sessions) for symbol, walk in _INDEXES.items()
        } | {"VIX": self._fear()}

    def rate(self, currency: str, day: date) -> Decimal:
        return Decimal(1) if currency == BASE_CURRENCY else self._rates[currency][day]

    def close(self, contract: Contract, day: date) -> Decimal:
        """The day's close, or the one before it on a holiday."""
        closes = self.closes[contract.underlying or contract]
        while day not in closes:
            day -= DAY
        return _option_mark(contract, closes[day], day) if contract.underlying else closes[day]

    def _closes_of(self, stock: Contract, walk: Walk) -> dict[date, Decimal]:
        if stock.currency == BASE_CURRENCY:
            ratios = {split.day: split.ratio for split in self.splits if split.stock == stock}
            return self._path(stock.symbol, walk, self._sessions, ratios=ratios)
        # Prices there go on moving over Easter, though no close shows it.
        days = [day for day in self._days if (day.month, day.day) not in _EUROPEAN_HOLIDAYS]
        path = self._path(stock.symbol, walk, days)
        return {day: close for day, close in path.items() if Calendar("XETR").is_session(day)}

    def _path(
        self,
        name: str,
        walk: Walk,
        days: list[date],
        *,
        ratios: Mapping[date, float] | None = None,
        places: int = 2,
    ) -> dict[date, Decimal]:
        chance = Chance(self._seed, f"prices/{name}")
        price, path = walk.start, {}
        for day in days:
            market = _MARKET_DRIFT + _MARKET_VOLATILITY * self._market[day]
            price *= 1 + walk.drift + walk.beta * market + walk.volatility * chance.shock()
            if ratios and day in ratios:
                price /= ratios[day]
            path[day] = rounded(price, places)
        return path

    def _fear(self) -> dict[date, Decimal]:
        """Rises when the market falls, and drifts back to its usual level."""
        level, path = 17.0, {}
        for day in self._sessions:
            level = level * (1 - 0.05 * self._market[day]) + 0.08 * (17 - level)
            path[day] = rounded(level)
        return path


def _option_mark(contract: Contract, spot: Decimal, day: date) -> Decimal:
    """A smooth curve that ends at the intrinsic value. It is no pricing model."""
    assert contract.expiry
    in_the_money = float(spot - contract.strike) * (1 if contract.kind == "C" else -1)
    bend = 0.6 * float(spot) * _OPTION_VOLATILITY * sqrt((contract.expiry - day).days)
    return rounded((in_the_money + sqrt(in_the_money * in_the_money + bend * bend)) / 2)
