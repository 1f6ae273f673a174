"""EODHD: most exchanges, and the VIX. Its free plan has 20 calls a day, so each call counts."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import pairwise
from math import prod
from typing import Any
from urllib.parse import quote

from canary.common.record import rounded
from canary.prices.model.tickers import Ticker, is_retired
from canary.prices.model.venues import BY_SUFFIX, US, venue_of
from canary.prices.vendors.registry import Vendor
from canary.prices.vendors.source import (
    DailyRow,
    SourceError,
    VendorCloses,
    Wanted,
    closes_within,
    price,
    rows_within,
    wanted_symbol,
)
from canary.prices.vendors.web import Connection, WebVendor

BASE_URL = "https://eodhd.com"
_PER_MINUTE = 900  # 1,000 are allowed.
_SMALLEST_SPLIT = Decimal("0.015")
_SMALL_UNITS = {"GBX": "GBP", "ILA": "ILS", "ZAC": "ZAR"}

_Bars = dict[date, dict[str, Any]]


class Eodhd:
    name = "eodhd"

    def __init__(
        self, token: str | None, *, base_url: str = BASE_URL, connection: Connection | None = None
    ) -> None:
        self._token = token
        self._web = WebVendor("EODHD", base_url, _PER_MINUTE, connection or Connection())

    def covers(self, wanted: Wanted) -> bool:
        venue = venue_of(wanted.listing)
        by_isin = wanted.listing.isin and not wanted.mapped and (venue is None or venue.eodhd)
        return bool(_spelled(wanted) or by_isin)

    def closes(self, wanted: Wanted) -> VendorCloses | None:
        empty, tried = None, set()
        for symbol in self._candidates(wanted):
            bars = None if symbol in tried else self._bars(symbol, wanted)
            tried.add(symbol)
            if bars:
                splits = self._splits(symbol, bars)
                closes = {day: rounded(bar["close"] / splits[day]) for day, bar in bars.items()}
                adjusted = ((day, bar.get("adjusted_close")) for day, bar in bars.items())
                return VendorCloses(
                    symbol, closes_within(wanted, closes.items()), closes_within(wanted, adjusted)
                )
            if bars is not None:
                empty = empty or VendorCloses(symbol, {})
        return empty

    def daily_rows(self, symbol: str, first: date, last: date) -> list[DailyRow]:
        wanted = wanted_symbol(symbol, first, last)
        symbols = _spelled(wanted)
        bars = self._bars(symbols[0], wanted) if symbols else None
        if not bars:
            return []
        splits = self._splits(symbols[0], bars)
        values = {}
        for day, bar in bars.items():
            traded = (price(bar.get(field)) for field in ("open", "high", "low", "close"))
            adjusted = (raw and raw / splits[day] for raw in traded)
            values[day] = (*adjusted, bar.get("adjusted_close"), bar.get("volume"))
        return rows_within(wanted, values)

    def news(
        self, symbol: str, first: date, last: date, offset: int, limit: int
    ) -> list[dict[str, Any]] | None:
        """One page of articles, newest first. None for a symbol that it does not have."""
        symbols = _spelled(wanted_symbol(symbol, first, last))
        days = {"from": first.isoformat(), "to": last.isoformat()}
        page = {"offset": offset, "limit": limit}
        return self._rows("news", {"s": symbols[0], **days, **page}) if symbols else None

    def close(self) -> None:
        """There is no session to end."""

    def _candidates(self, wanted: Wanted) -> Iterator[str]:
        """Lazily, because a search costs a call."""
        if wanted.known:
            yield wanted.known
        # Abroad the broker's symbol is often not the exchange's, and may be another company's.
        isin_first = venue_of(wanted.listing) is not US or is_retired(wanted.listing)
        if isin_first:
            yield from self._by_isin(wanted)
        yield from _spelled(wanted)
        if not isin_first:
            yield from self._by_isin(wanted)

    def _by_isin(self, wanted: Wanted) -> list[str]:
        """The listing on the same exchange, else one in the same country and currency."""
        listing = wanted.listing
        if not listing.isin or wanted.mapped:
            return []
        home = venue_of(listing)
        matches = []
        for row in self._rows(f"search/{quote(listing.isin, safe='')}", {"limit": 50}) or []:
            venue = BY_SUFFIX.get(str(row.get("Exchange")))
            currency = str(row.get("Currency")).upper()
            if (
                row.get("Code")
                and row.get("ISIN") in (None, listing.isin)
                and listing.currency in (None, _SMALL_UNITS.get(currency, currency))
                and (home is None or (venue and venue.country == home.country))
            ):
                matches.append((venue is not home, f"{row['Code']}.{row.get('Exchange')}"))
        return [min(matches, key=lambda match: match[0])[1]] if matches else []

    def _bars(self, symbol: str, wanted: Wanted) -> _Bars | None:
        days = {"from": wanted.first.isoformat(), "to": wanted.last.isoformat()}
        rows = self._rows(f"eod/{quote(symbol, safe='')}", {**days, "period": "d"})
        if rows is None:
            return None
        # Asked for more than its year, the free plan adds a warning, or sends nothing else.
        bars = {self._web.day(row, "date"): row for row in rows if row.keys() != {"warning"}}
        return {
            day: bar | {"close": close}
            for day, bar in sorted(bars.items())
            if wanted.first <= day <= wanted.last and (close := price(bar.get("close")))
        }

    def _splits(self, symbol: str, bars: _Bars) -> dict[date, Decimal]:
        """For each day, how many shares one of that day has become by the last day."""
        splits: dict[date, Decimal] = {}
        if _may_hide_a_split(bars):
            days: dict[str, str | int] = {"from": str(min(bars)), "to": str(max(bars))}
            rows = self._rows(f"splits/{quote(symbol, safe='')}", days)
            if rows is None:
                raise self._web.unexpected()
            for row in rows:
                new, _, old = (price(part) for part in str(row.get("split")).partition("/"))
                if not (new and old):
                    raise self._web.unexpected()
                splits[self._web.day(row, "date")] = new / old
        last = max(bars)
        return {
            day: prod((ratio for on, ratio in splits.items() if day < on <= last), start=Decimal(1))
            for day in bars
        }

    def _rows(self, path: str, params: dict[str, str | int]) -> list[dict[str, Any]] | None:
        if not self._token:
            raise SourceError(
                "EODHD needs a key: CANARY_PRICES_EODHD_TOKEN.", code="price_key_missing"
            )
        reply = self._web.get(f"/api/{path}", {**params, "fmt": "json", "api_token": self._token})
        if reply.status == 404:
            return None
        rows = reply.json()
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise self._web.unexpected(reply)
        return rows


def _may_hide_a_split(bars: _Bars) -> bool:
    """`close` is raw, so a split makes it jump against `adjusted_close`. Else a call is saved."""
    ratios = [(price(bar.get("adjusted_close")) or 0) / bar["close"] for bar in bars.values()]
    return not all(ratios) or any(
        abs(one / two - 1) > _SMALLEST_SPLIT for one, two in pairwise(ratios)
    )


def _spelled(wanted: Wanted) -> list[str]:
    if wanted.exact:
        return [wanted.exact]
    if wanted.is_vix:
        return ["VIX.INDX"]
    return [symbol for ticker in wanted.tickers if (symbol := _symbol(ticker))]


def _symbol(ticker: Ticker) -> str | None:
    venue = ticker.venue
    return f"{ticker.dashed}.{venue.eodhd}" if venue and venue.eodhd else None


VENDOR = Vendor(
    Eodhd.name,
    lambda given: Eodhd(*given.keys, base_url=given.url, connection=given.connection),
    BASE_URL,
    {"prices/eodhd/token": "EODHD API token"},
)
