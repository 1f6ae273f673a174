"""Yahoo, through yfinance. It needs no key, is unofficial, and runs on a laptop only."""

import warnings
from datetime import date, timedelta
from decimal import Decimal

from canary.prices.model.packed import as_quoted
from canary.prices.model.venues import US
from canary.prices.vendors.registry import PriceSource
from canary.prices.vendors.source import Bars, SourceError, VendorCloses, Wanted, volumes_in

_PAUSE = 0.5
_NOT_THERE = {"YFTickerMissingError", "YFPricesMissingError", "YFTzMissingError"}


class Yahoo(PriceSource):
    name, label, local = "yahoo", "Yahoo", True

    def covers(self, wanted: Wanted) -> bool:
        return bool(_symbols(wanted))

    def closes(self, wanted: Wanted) -> VendorCloses | None:
        for symbol in _symbols(wanted):
            bars = self._bars(symbol, wanted)
            if closes := _closes(wanted, bars, "Close"):
                return VendorCloses(
                    symbol, closes, _closes(wanted, bars, "Adj Close"), volumes_in(bars, "Volume")
                )
        # Yahoo answers an unknown symbol and a bad moment alike, so this is not "unknown".
        return VendorCloses(_symbols(wanted)[0], {})

    def _bars(self, symbol: str, wanted: Wanted) -> Bars:
        yfinance = self._library("yfinance")
        if (debug := getattr(getattr(yfinance, "config", None), "debug", None)) is not None:
            debug.hide_exceptions = False  # Else an outage reads as an unknown symbol.
        self._connection.sleep(_PAUSE)
        try:
            # `raise_errors` is deprecated, but the one switch that every supported version has.
            with warnings.catch_warnings(action="ignore"):
                frame = yfinance.Ticker(symbol).history(
                    start=wanted.first.isoformat(),
                    end=(wanted.last + timedelta(days=1)).isoformat(),
                    interval="1d",
                    auto_adjust=False,
                    actions=False,
                    raise_errors=True,
                )
        except Exception as error:  # Whatever its HTTP library of the day raises, too.
            kind = type(error).__name__
            status = getattr(getattr(error, "response", None), "status_code", None)
            if kind in _NOT_THERE or status == 404:
                return {}
            if kind == "YFRateLimitError":
                raise SourceError(
                    "Yahoo asks for fewer requests.", code="price_rate_limited"
                ) from None
            raise SourceError(f"Yahoo did not answer with prices ({kind}).") from None
        return {
            stamp.date(): bar
            for stamp, bar in zip(frame.index, frame.to_dict("records"), strict=True)
        }


def _closes(wanted: Wanted, bars: Bars, field: str) -> dict[date, Decimal]:
    return {day: as_quoted(close) for day, close in wanted.closes_in(bars, field).items()}


def _symbols(wanted: Wanted) -> list[str]:
    if wanted.exact:
        return [wanted.exact]
    if wanted.is_vix:
        return ["^VIX"]
    return [
        ticker.dashed if ticker.venue is US else f"{ticker.dashed}.{ticker.venue.suffix}"
        for ticker in wanted.tickers
        if ticker.venue
    ]
