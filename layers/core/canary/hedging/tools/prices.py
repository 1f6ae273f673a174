"""The tools that describe the pool and its prices."""

from pydantic import Field
from typing_extensions import TypedDict

from canary.hedging.model.market.view import MarketView
from canary.hedging.tools.base import Arguments, DateRange, SymbolRange, refuse_later, tool


class NoArguments(Arguments):
    pass


class CommonDates(DateRange):
    symbols: list[str] | None = Field(
        default=None, description="A JSON list of tickers. Leave it out for the whole pool."
    )


class StockPool(TypedDict):
    pool_name: str
    symbols: list[str]
    backend: str
    db_path: None
    data_dir: None
    file_pattern: str


class PriceRow(TypedDict):
    symbol: str
    date: str
    price: float
    volume: int | None


@tool
def get_stock_pool(view: MarketView, asked: NoArguments) -> StockPool:
    """List the tickers that a pair may be chosen from."""
    return {
        "pool_name": view.pool_name,
        "symbols": list(view.pool),
        "backend": "parquet",
        "db_path": None,
        "data_dir": None,
        "file_pattern": "{SYMBOL}-00000-of-00001.parquet",
    }


@tool
def get_prices(view: MarketView, asked: SymbolRange) -> list[PriceRow]:
    """One ticker's daily adjusted closes and volumes over a date range, oldest first.

    date_end may not be later than the day being decided.
    """
    symbol = view.member(asked.symbol)
    refuse_later(view, "date_end", asked.date_end)
    series = view.prices(symbol, asked.date_start, asked.date_end)
    return [
        {"symbol": symbol, "date": day.isoformat(), "price": price, "volume": volume}
        for day, price, volume in zip(*series, strict=True)
    ]


@tool
def get_common_trading_dates(view: MarketView, asked: CommonDates) -> list[str]:
    """The dates in a range on which every one of the tickers has a price, oldest first."""
    symbols = sorted({view.member(symbol) for symbol in asked.symbols or view.pool})
    dates = view.history(symbols, asked.date_start, asked.date_end).dates
    return [day.isoformat() for day in dates]
