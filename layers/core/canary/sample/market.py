"""A generated market for hedging. The symbols are the default pool's; no price or word is real."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from canary.common.calendars.nyse import sessions_between
from canary.sample.chance import Chance, rounded

SEED = 1
FIRST_DAY = date(2023, 1, 1)
LAST_DAY = date(2025, 12, 31)
COINTEGRATED_PAIRS = (("GOOGL", "META"), ("AAPL", "MSFT"))
"""The second of each pair is tied to the first. Every other price wanders on its own."""

_START = 100.0
"""Every price starts here, so that none can be taken for the real one."""
_BETA_AND_VOLATILITY = {
    "AAPL": (1.0, 0.010),
    "ADBE": (1.1, 0.015),
    "AMZN": (1.2, 0.013),
    "GOOGL": (1.1, 0.012),
    "NVDA": (1.6, 0.020),
    "TSLA": (1.7, 0.026),
    "SPY": (1.0, 0.0),
}
_GAP_KEPT = 0.88
_GAP_VOLATILITY = 0.009
_BENCHMARK = "SPY"
_MARK = "[GENERATED]"
_TOPICS = ("Demand", "Hiring", "Spending on equipment", "Pricing", "The order backlog")
_TRENDS = ("rising", "steady", "easing", "hard to read")
_RISKS = ("rivals", "new rules", "outages", "exchange rates", "scarce parts")


class MarketFiles(NamedTuple):
    """Three CSV files for `canary hedging load`."""

    prices: bytes
    news: bytes
    filings: bytes


def sample_market(first: date = FIRST_DAY, last: date = LAST_DAY) -> MarketFiles:
    """News and filings are drawn apart from the prices, and say nothing about them."""
    days = sessions_between(first, last)
    paths = dict(sorted(_paths(len(days)).items()))
    pool = [symbol for symbol in paths if symbol != _BENCHMARK]
    return MarketFiles(
        prices=_csv("symbol date open high low close adj_close volume", _bars(days, paths)),
        news=_csv("symbol date highlights", _news(days, pool)),
        filings=_csv("symbol date mda_content risk_content document_type", _filings(days, pool)),
    )


def _paths(length: int) -> dict[str, list[float]]:
    chance = Chance(SEED, "hedging/market")
    market = [0.0005 + 0.008 * chance.shock() for _ in range(length)]
    paths: dict[str, list[float]] = {}
    for symbol, (beta, volatility) in _BETA_AND_VOLATILITY.items():
        chance, price = Chance(SEED, f"hedging/{symbol}"), _START
        paths[symbol] = []
        for move in market:
            price *= 1 + beta * move + volatility * chance.shock()
            paths[symbol].append(price)
    for leader, follower in COINTEGRATED_PAIRS:
        chance, gap = Chance(SEED, f"hedging/{follower}"), 0.0
        paths[follower] = []
        for price in paths[leader]:
            gap = _GAP_KEPT * gap + _GAP_VOLATILITY * chance.shock()
            paths[follower].append(price * (1 + gap))
    return paths


def _bars(days: Sequence[date], paths: Mapping[str, Sequence[float]]) -> Iterator[Sequence[object]]:
    for symbol, path in paths.items():
        chance, before = Chance(SEED, f"hedging/bars/{symbol}"), _START
        for day, close in zip(days, path, strict=True):
            opening = before * (1 + 0.003 * chance.shock())
            high = max(opening, close) * (1 + 0.008 * chance.fraction())
            low = min(opening, close) * (1 - 0.008 * chance.fraction())
            prices = map(rounded, (opening, high, low, close, close))
            yield symbol, day, *prices, chance.between(10_000, 90_000) * 100
            before = close


def _news(days: Sequence[date], pool: Sequence[str]) -> Iterator[Sequence[object]]:
    for symbol in pool:
        chance = Chance(SEED, f"hedging/news/{symbol}")
        for day in days:
            if chance.fraction() < 0.1:
                yield symbol, day, f"{_MARK} {_remark(chance)}"


def _filings(days: Sequence[date], pool: Sequence[str]) -> Iterator[Sequence[object]]:
    for place, symbol in enumerate(pool):
        chance = Chance(SEED, f"hedging/filings/{symbol}")
        for quarter, day in enumerate(days[18 + place :: 63]):
            discussion = " ".join(_remark(chance) for _ in range(4))
            risks = f"The main risk named is {chance.one_of(_RISKS)}."
            kind = "10-Q" if quarter % 4 else "10-K"
            yield symbol, day, f"{_MARK} {discussion}", f"{_MARK} {risks}", kind


def _remark(chance: Chance) -> str:
    return f"{chance.one_of(_TOPICS)} is described as {chance.one_of(_TRENDS)}."


def _csv(columns: str, rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["id", *columns.split()])
    writer.writerows([number, *row] for number, row in enumerate(rows, 1))
    return text.getvalue().encode()
