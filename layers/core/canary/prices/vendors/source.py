"""What a source of daily prices is asked, what it answers, and how it fails."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from canary.common.errors import CanaryError
from canary.common.health import Problem
from canary.prices.model.closes import INDEX_FUNDS, Listing
from canary.prices.model.tickers import Ticker, parse_ticker, tickers_of
from canary.prices.model.venues import venue_of

THROTTLED = ("price_quota_spent", "price_rate_limited")
NOT_SUBSCRIBED = "price_not_subscribed"
"""Concerns one exchange, and says nothing about the next symbol."""
HISTORY_LIMITED = "price_history_limited"

Bars = Mapping[date, Mapping[str, Any]]
"""Each day's fields, as the vendor names them."""

_NEXT_STEPS = {
    NOT_SUBSCRIBED: "Subscribe in the Client Portal, or list a second source.",
    HISTORY_LIMITED: "For earlier days, list a second source or import a file.",
    "price_key_missing": "Run `canary setup` to store the vendor's key.",
    "price_key_rejected": "Check the key and its plan with the vendor, then run `canary setup`.",
    "price_quota_spent": "Nothing to do: the next refresh fetches the rest.",
    "price_rate_limited": "Nothing to do: the next refresh fetches the rest.",
    "price_source_failed": "The next refresh tries again. To try now, run `canary prices fetch`.",
    "price_source_unavailable": "Once that is done, run `canary prices fetch`.",
}


class SourceError(CanaryError):
    """`code` is one of `_NEXT_STEPS`. The message never holds a key or the vendor's own words."""

    status = 502
    code = "price_source_failed"

    @property
    def throttled(self) -> bool:
        """Nothing is wrong, and the rest can be had later."""
        return self.code in THROTTLED

    @property
    def ends_the_run(self) -> bool:
        """Whether asking about another symbol now would fail in the same way."""
        return self.throttled or self.code in ("price_key_missing", "price_source_unavailable")

    @property
    def problem(self) -> Problem:
        return Problem(code=self.code, message=self.message, next_step=_NEXT_STEPS[self.code])


class Wanted(NamedTuple):
    listing: Listing
    first: date
    last: date
    mapped: str | None = None
    """The user's symbol for it, in any common spelling."""
    exact: str | None = None
    """The user's symbol for it at this very source."""
    known: str | None = None
    """The source's symbol that worked last time."""
    for_pool: bool = False
    """Hedging asks, and wants only the adjusted closes and the volumes."""

    @property
    def tickers(self) -> list[Ticker]:
        if self.mapped is None:
            return tickers_of(self.listing)
        ticker = parse_ticker(self.mapped)
        return [Ticker(ticker.root, ticker.venue or venue_of(self.listing))]

    @property
    def is_vix(self) -> bool:
        return self.listing.conid == "VIX" and self.mapped is None

    @property
    def with_dividends(self) -> bool:
        """Whether the adjusted closes are needed, even if they cost a second request."""
        return self.for_pool or self.listing.conid in INDEX_FUNDS

    def closes_in(self, bars: Bars, field: str) -> dict[date, Decimal]:
        return {
            day: close
            for day, bar in bars.items()
            if self.first <= day <= self.last and (close := price(bar.get(field)))
        }


class VendorCloses(NamedTuple):
    symbol: str
    """The source's own."""
    closes: dict[date, Decimal]
    """Adjusted for splits and not for dividends. Empty when it has none for those days."""
    adjusted: Mapping[date, Decimal] = {}
    """Adjusted for dividends too, where the source gives them."""
    volumes: Mapping[date, int] = {}
    limit: str = ""
    """What the source said of how far back its plan reaches."""


def pool_symbol(symbol: str, first: date, last: date) -> Wanted:
    """A bare symbol is a US listing, and any other names its exchange, as `SAP.DE` does."""
    ticker = parse_ticker(symbol)
    listing = Listing(ticker.root, ticker.root, exchange="NYSE")
    return Wanted(listing, first, last, mapped=symbol if ticker.venue else None, for_pool=True)


def price(value: object) -> Decimal | None:
    """A vendor's number, unless it is missing, not above zero or no number at all."""
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        return None
    return number if number.is_finite() and Decimal("1e-9") < number < Decimal("1e15") else None


def volumes_in(bars: Bars, field: str) -> dict[date, int]:
    volumes = {day: bar.get(field) for day, bar in bars.items()}
    return {day: round(price(v) or 0) for day, v in volumes.items() if v == 0 or price(v)}
