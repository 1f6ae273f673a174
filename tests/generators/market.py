"""A market of a few prices, written out in a test."""

from collections.abc import Iterable, Mapping
from datetime import date

from canary.hedging.model.market.batch import MarketBatch, News
from canary.hedging.model.market.memory import MemoryMarket
from canary.hedging.model.market.records import DEFAULT_POOL, Filing, NewsItem, Pool, PriceSeries
from canary.hedging.model.market.view import MarketView


def series_of(prices: Mapping[date, float]) -> PriceSeries:
    dates = tuple(sorted(prices))
    return PriceSeries(dates, tuple(float(prices[day]) for day in dates), (None,) * len(dates))


def memory_view(
    prices: Mapping[str, Mapping[date, float]],
    *,
    news: Mapping[str, Iterable[NewsItem]] | None = None,
    filings: Mapping[str, Iterable[Filing]] | None = None,
    pool: Iterable[str] | None = None,
    as_of: date | None = None,
) -> MarketView:
    """A view of prices by symbol and date. The pool is those symbols, unless one is given."""
    series = {symbol: series_of(by_date) for symbol, by_date in prices.items()}
    symbols = tuple(prices if pool is None else pool)
    batch = MarketBatch(
        news={symbol: News(items) for symbol, items in (news or {}).items()},
        filings={symbol: {f[:2]: f for f in own} for symbol, own in (filings or {}).items()},
    )
    data = MemoryMarket(lambda symbol: series.get(symbol, PriceSeries()), batch)
    return MarketView(data, Pool(DEFAULT_POOL.name, symbols), as_of)
