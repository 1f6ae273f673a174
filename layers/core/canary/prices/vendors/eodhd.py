"""EODHD: most exchanges, and the VIX. Its free plan has 20 calls a day, so each call counts."""

from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from math import prod
from typing import Any
from urllib.parse import quote

from canary.common.record import rounded
from canary.prices.model.tickers import is_retired
from canary.prices.model.venues import BY_SUFFIX, US, venue_of
from canary.prices.vendors.registry import PriceSource
from canary.prices.vendors.source import Bars, VendorCloses, Wanted, pool_symbol, price, volumes_in

_SMALLEST_SPLIT = Decimal("0.015")
_SMALL_UNITS = {"GBX": "GBP", "ILA": "ILS", "ZAC": "ZAR"}
_FREE_PLAN = timedelta(days=365)
_LIMIT = "EODHD's plan has only the last year of prices."


class Eodhd(PriceSource):
    name, label, url = "eodhd", "EODHD", "https://eodhd.com"
    per_minute = 900  # 1,000 are allowed.
    secrets = {"prices/eodhd/token": "EODHD API token"}
    _reach = date.min
    """The plan's first day, once a reply has shown it. No call is spent on earlier ones."""

    def covers(self, wanted: Wanted) -> bool:
        venue = venue_of(wanted.listing)
        by_isin = wanted.listing.isin and not wanted.mapped and (venue is None or venue.eodhd)
        return bool(_symbols(wanted) or by_isin) and wanted.last >= self._reach

    def closes(self, wanted: Wanted) -> VendorCloses | None:
        empty, tried = None, set()
        for symbol in self._candidates(wanted):
            bars = None if symbol in tried else self._bars(symbol, wanted)
            tried.add(symbol)
            limit = _LIMIT * (wanted.first < self._reach)
            if bars:
                adjusted = wanted.closes_in(bars, "adjusted_close")
                closes = {} if wanted.for_pool else self._split_adjusted(symbol, bars)
                return VendorCloses(symbol, closes, adjusted, volumes_in(bars, "volume"), limit)
            if bars is not None:
                empty = empty or VendorCloses(symbol, {}, limit=limit)
            if wanted.last < self._reach:
                break
        return empty

    def news(
        self, symbol: str, first: date, last: date, offset: int, limit: int
    ) -> list[dict[str, Any]] | None:
        """One page of articles, newest first. None for a symbol that it does not have."""
        symbols = _symbols(pool_symbol(symbol, first, last))
        days = {"from": first.isoformat(), "to": last.isoformat()}
        page = {"offset": offset, "limit": limit}
        return self._rows("news", {"s": symbols[0], **days, **page}) if symbols else None

    def _candidates(self, wanted: Wanted) -> Iterator[str]:
        """Lazily, because a search costs a call."""
        if wanted.known:
            yield wanted.known
        # Abroad the broker's symbol is often not the exchange's, and may be another company's.
        isin_first = venue_of(wanted.listing) is not US or is_retired(wanted.listing)
        if isin_first:
            yield from self._by_isin(wanted)
        yield from _symbols(wanted)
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

    def _bars(self, symbol: str, wanted: Wanted) -> Bars | None:
        days = {"from": wanted.first.isoformat(), "to": wanted.last.isoformat()}
        rows = self._rows(f"eod/{quote(symbol, safe='')}", {**days, "period": "d"})
        if rows is None:
            return None
        # Asked for more than its year, the free plan adds a warning, or sends nothing else.
        if any("warning" in row for row in rows):
            self._reach = self._connection.clock().date() - _FREE_PLAN
        bars = {self._web.day(row, "date"): row for row in rows if row.keys() != {"warning"}}
        return {
            day: bar | {"close": close}
            for day, bar in sorted(bars.items())
            if wanted.first <= day <= wanted.last and (close := price(bar.get("close")))
        }

    def _split_adjusted(self, symbol: str, bars: Bars) -> dict[date, Decimal]:
        """The closes, which are raw, on the basis of the last day."""
        splits: dict[date, Decimal] = {}
        if _may_hide_a_split(bars):
            days: dict[str, str | int] = {"from": str(min(bars)), "to": str(max(bars))}
            # A symbol that never split is answered with 404.
            for row in self._rows(f"splits/{quote(symbol, safe='')}", days) or ():
                new, _, old = (price(part) for part in str(row.get("split")).partition("/"))
                if not (new and old):
                    raise self._web.unexpected()
                splits[self._web.day(row, "date")] = new / old
        last = max(bars)
        closes = {
            day: rounded(bar["close"] / prod(by for on, by in splits.items() if day < on <= last))
            for day, bar in bars.items()
        }
        return {day: close for day, close in closes.items() if close}

    def _rows(self, path: str, params: dict[str, str | int]) -> list[dict[str, Any]] | None:
        (token,) = self.keys
        reply = self._web.get(f"/api/{path}", {**params, "fmt": "json", "api_token": token})
        if reply.status == 404:
            return None
        rows = reply.json()
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise self._web.unexpected(reply)
        return rows


def _may_hide_a_split(bars: Bars) -> bool:
    """`close` is raw, so a split makes it jump against `adjusted_close`. Else a call is saved."""
    ratios = [(price(bar.get("adjusted_close")) or 0) / bar["close"] for bar in bars.values()]
    return not all(ratios) or any(
        abs(one / two - 1) > _SMALLEST_SPLIT for one, two in pairwise(ratios)
    )


def _symbols(wanted: Wanted) -> list[str]:
    if wanted.exact:
        return [wanted.exact]
    if wanted.is_vix:
        return ["VIX.INDX"]
    return [f"{t.dashed}.{t.venue.eodhd}" for t in wanted.tickers if t.venue and t.venue.eodhd]
