"""Alpaca: US shares and ETFs."""

import re
from datetime import date
from typing import Any

from canary.prices.model.tickers import is_retired
from canary.prices.model.venues import US
from canary.prices.vendors.registry import PriceSource
from canary.prices.vendors.source import SourceError, VendorCloses, Wanted, volumes_in

_MAX_PAGES = 50


class Alpaca(PriceSource):
    name, label, url = "alpaca", "Alpaca", "https://data.alpaca.markets"
    per_minute = 190  # The free plan allows 200.
    secrets = {
        "prices/alpaca/key_id": "Alpaca API key ID",
        "prices/alpaca/secret_key": "Alpaca API secret key",
    }

    def covers(self, wanted: Wanted) -> bool:
        return bool(_symbols(wanted))

    def closes(self, wanted: Wanted) -> VendorCloses | None:
        empty = None
        for at, symbol in enumerate(_symbols(wanted)):
            # A symbol that was given up is looked up as of a day when it was still this share's.
            former = at > 0 or (is_retired(wanted.listing) and not wanted.mapped)
            bars = self._bars(symbol, wanted, "split", as_of=wanted.first if former else None)
            if bars is not None:
                if closes := wanted.closes_in(bars, "c"):
                    adjusted = self._bars(symbol, wanted, "all") if wanted.with_dividends else None
                    total = wanted.closes_in(adjusted or {}, "c")
                    return VendorCloses(symbol, closes, total, volumes_in(bars, "v"))
                empty = empty or VendorCloses(symbol, {})
        return empty

    def _bars(
        self, symbol: str, wanted: Wanted, adjustment: str, as_of: date | None = None
    ) -> dict[date, Any] | None:
        headers = dict(zip(("APCA-API-KEY-ID", "APCA-API-SECRET-KEY"), self.keys, strict=True))
        params: dict[str, str | int] = {
            "symbols": symbol,
            "timeframe": "1Day",
            "start": wanted.first.isoformat(),
            # A day's bar is stamped New York's midnight, and the free plan refuses a recent end.
            "end": f"{wanted.last}T06:00:00Z",
            "adjustment": adjustment,
            "feed": "sip",
            "limit": 10_000,
        }
        if as_of:
            params["asof"] = as_of.isoformat()
        bars: dict[date, Any] = {}
        for _ in range(_MAX_PAGES):
            reply = self._web.get("/v2/stocks/bars", params, headers)
            if reply.status != 200 and "invalid symbol" in reply.text.lower():
                return None
            page = reply.json()
            try:
                rows = (page["bars"] or {}).get(symbol) or []
                bars |= {self._web.day(bar, "t"): bar for bar in rows}
            except (TypeError, KeyError, AttributeError):
                raise self._web.unexpected(reply) from None
            if not page.get("next_page_token"):
                return bars
            params["page_token"] = str(page["next_page_token"])
        raise SourceError(f"Alpaca's reply went on for more than {_MAX_PAGES} pages.")


def _symbols(wanted: Wanted) -> list[str]:
    if wanted.exact:
        return [wanted.exact.upper()]
    # The broker's `BAC PRL` is Alpaca's `BAC.PRL`, so a dot serves preferred shares too.
    roots = [ticker.root for ticker in wanted.tickers if ticker.venue is US and not wanted.is_vix]
    return [root for root in roots if re.fullmatch(r"[A-Z][A-Z0-9.]*", root)]
