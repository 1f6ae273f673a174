"""Alpaca, EODHD and Cboe on this machine, playing their documented behaviour.

    with Vendors({"AAPL": {date(2025, 1, 2): 243.85}, "VIX": {...}}) as vendors:
        for name, value in vendors.environment("alpaca,cboe").items():
            monkeypatch.setenv(name, value)

`closes` are as traded, under EODHD's symbol without `.US` (`AAPL`, `BRK-B`, `SAP.XETRA`). Every
attribute may be changed between requests.
"""

import re
from datetime import date
from math import prod
from urllib.parse import unquote

from tests.support.loopback import Answer, Loopback

KEY_ID, SECRET_KEY, TOKEN = "PKTESTKEYID", "alpaca-secret-5f1c", "eodhd-token-9a7e"


class Vendors(Loopback):
    def __init__(self, closes=None):
        super().__init__(self._reply)
        self.closes = closes or {}
        self.splits = {}
        """{symbol: {first day on the new basis: new shares for one old}}"""
        self.dividends = {}
        """{symbol: {ex-day: the factor on earlier closes}}"""
        self.isins = {}
        """{isin: [(symbol, currency)]}"""
        self.through = date.max
        """Nothing after this day has happened yet."""
        self.page_size = 10_000
        self.quota = None
        """The calls that EODHD still allows today."""
        self.reach = None
        """The first day of EODHD's plan, if it has one."""
        self.faults = []
        """Answers that are given first, one for each request. None lets a request through."""
        self.outage = None
        """An answer that is given to every request."""

    def environment(self, sources):
        return {
            "CANARY_PRICE_SOURCE": sources,
            "CANARY_ALPACA_URL": self.url,
            "CANARY_EODHD_URL": self.url,
            "CANARY_CBOE_URL": self.url,
            "CANARY_PRICES_ALPACA_KEY_ID": KEY_ID,
            "CANARY_PRICES_ALPACA_SECRET_KEY": SECRET_KEY,
            "CANARY_PRICES_EODHD_TOKEN": TOKEN,
        }

    def asked(self):
        """What was asked since the last call, such as `bars/AAPL` or `eod/SAP.XETRA`."""
        requests, self.requests = self.requests, []
        return [
            f"bars/{request.query['symbols']}"
            if "symbols" in request.query
            else "/".join(unquote(request.path).split("/")[-2:])
            for request in requests
        ]

    def _reply(self, request):
        if fault := self.outage or (self.faults and self.faults.pop(0)):
            return fault
        if request.path == "/v2/stocks/bars":
            return self._alpaca(request)
        if request.path == "/api/global/us_indices/daily_prices/VIX_History.csv":
            rows = [f"{day:%m/%d/%Y},1,1,1,{close:f}\n" for day, close in self._rows("VIX")]
            return Answer("DATE,OPEN,HIGH,LOW,CLOSE\n" + "".join(rows))
        return self._eodhd(request)

    def _alpaca(self, request):
        keys = request.headers.get("apca-api-key-id"), request.headers.get("apca-api-secret-key")
        if keys != (KEY_ID, SECRET_KEY):
            return Answer({"message": "forbidden."}, 403)
        query = request.query
        assert (query["timeframe"], query["feed"]) == ("1Day", "sip")
        asked = query["symbols"]
        if not re.fullmatch(r"[A-Z]+(\.[A-Z]+)?", asked):
            return Answer({"message": f"invalid symbol: {asked}"}, 400)
        symbol = asked.replace(".", "-")
        events = {"raw": [], "split": ["split"], "all": ["split", "dividend"]}[query["adjustment"]]
        bars = []
        for day, traded in self._rows(symbol, query["start"], query["end"]):
            close = self._adjusted(symbol, day, traded, events)
            bars.append({"t": f"{day}T05:00:00Z", **dict.fromkeys("ohlc", close), "v": 1000})
        start = int(query.get("page_token", 0))
        end = start + min(self.page_size, int(query["limit"]))
        return Answer(
            {
                "bars": {asked: bars[start:end]} if bars else {},
                "next_page_token": str(end) if end < len(bars) else None,
            }
        )

    def _eodhd(self, request):
        query = request.query
        if query.get("api_token") != TOKEN:
            return Answer("Unauthenticated", 401)
        if self.quota is not None:
            if self.quota <= 0:
                return Answer("You exceeded your daily API requests limit.", 402)
            self.quota -= 1
        assert query["fmt"] == "json"
        _, _, kind, name = map(unquote, request.path.split("/"))
        if kind == "search":
            listed = [(*symbol.rsplit(".", 1), money) for symbol, money in self.isins.get(name, [])]
            return Answer(
                [
                    {"Code": code, "Exchange": exchange, "Currency": currency, "ISIN": name}
                    for code, exchange, currency in listed
                ]
            )
        symbol = name.removesuffix(".US").removesuffix(".INDX")
        if symbol not in self.closes:
            return Answer("Ticker Not Found.", 404)
        if kind == "splits":
            splits = self.splits.get(symbol, {}).items()
            if not splits:
                return Answer("Not Found.", 404)
            return Answer([{"date": str(day), "split": f"{new:f}/1.000000"} for day, new in splits])
        first = max(query["from"], str(self.reach or ""))
        return Answer(
            [{"warning": "Data is limited by one year"}] * (first > query["from"])
            + [
                {
                    "date": str(day),
                    **dict.fromkeys(("open", "high", "low", "close"), close),
                    "adjusted_close": self._adjusted(symbol, day, close, ["split", "dividend"]),
                    "volume": 1000,
                }
                for day, close in self._rows(symbol, first, query["to"])
            ]
        )

    def _rows(self, symbol, first="0", last="9"):
        return [
            (day, float(close))
            for day, close in sorted(self.closes.get(symbol, {}).items())
            if first[:10] <= str(day) <= last[:10] and day <= self.through
        ]

    def _adjusted(self, symbol, day, close, events):
        def since(factors):
            own = factors.get(symbol, {})
            return prod(float(factor) for on, factor in own.items() if day < on <= self.through)

        close /= since(self.splits) if "split" in events else 1
        return round(close * (since(self.dividends) if "dividend" in events else 1), 8)
