"""The exchanges, and what the broker, the vendors and downloaded files call each."""

from typing import NamedTuple

from canary.common.calendars.exchanges import Calendar
from canary.prices.model.closes import Listing


class Venue(NamedTuple):
    suffix: str
    """Canary's own, which is Yahoo's outside the US."""
    country: str
    eodhd: str | None
    """None where EODHD does not list the exchange."""
    broker_names: str
    """As `listingExchange` has them, between spaces."""
    other_names: str = ""
    days: str | None = None
    """Its calendar. German floors keep Frankfurt's, and Canada's smaller exchanges Toronto's."""
    currency: str | None = None
    """Delisted shares, and statements without `listingExchange`, leave only this to go by."""

    @property
    def calendar(self) -> Calendar | None:
        return Calendar(self.days) if self.days else None


_US_EXCHANGES = (
    "NYSE NASDAQ ARCA AMEX BATS IEX CBOE PINK OTC OTCBB OTCLNKECN ISLAND NMS NYSEARCA ARCAEDGE "
    "BYX BZX EDGA EDGX LTSE MEMX NYSEMKT NYSENAT TXSE"
)
US = Venue("US", "US", "US", _US_EXCHANGES, "OQ", days="XNYS", currency="USD")
VENUES = (
    US,
    Venue("L", "GB", "LSE", "LSE LSEETF", "UK LON LN", days="XLON", currency="GBP"),
    Venue("IL", "GB", None, "LSEIOB1", days="XLON"),
    Venue("DE", "DE", "XETRA", "IBIS IBIS2", "XETR ETR GY", days="XETR"),
    Venue("F", "DE", "F", "FWB FWB2", "FRA", days="XFRA"),
    Venue("SG", "DE", "STU", "SWB SWB2", days="XFRA"),
    Venue("MU", "DE", "MU", "GETTEX GETTEX2", days="XFRA"),
    Venue("BE", "DE", "BE", "TGATE", days="XFRA"),
    Venue("DU", "DE", "DU", "", days="XFRA"),
    Venue("HM", "DE", "HM", "", days="XFRA"),
    Venue("SW", "CH", "SW", "EBS VIRTX", "SWX SIX VX", days="XSWX", currency="CHF"),
    Venue("PA", "FR", "PA", "SBF", "EPA", days="XPAR"),
    Venue("AS", "NL", "AS", "AEB", "AMS", days="XAMS"),
    Venue("BR", "BE", "BR", "ENEXT.BE", "EBR", days="XBRU"),
    Venue("LS", "PT", "LS", "BVL", days="XLIS"),
    Venue("IR", "IE", "IR", "ISED", days="XDUB"),
    Venue("MI", "IT", None, "BVME BVME.ETF", "MIL BIT", days="XMIL"),
    Venue("MC", "ES", "MC", "BM", "BME", days="XMAD"),
    Venue("VI", "AT", "VI", "VSE"),
    Venue("ST", "SE", "ST", "SFB", "STO", days="XSTO", currency="SEK"),
    Venue("CO", "DK", "CO", "CPH", currency="DKK"),
    Venue("HE", "FI", "HE", "HEX"),
    Venue("OL", "NO", "OL", "OSE OMXNO", days="XOSL", currency="NOK"),
    Venue("WA", "PL", "WAR", "WSE", currency="PLN"),
    Venue("BD", "HU", "BUD", "BUX", currency="HUF"),
    Venue("TA", "IL", "TA", "TASE", currency="ILS"),
    Venue("TO", "CA", "TO", "TSE", "TSX", days="XTSE", currency="CAD"),
    Venue("V", "CA", "V", "VENTURE", "TSXV", days="XTSE"),
    Venue("CN", "CA", None, "PURE CSE", days="XTSE"),
    Venue("NE", "CA", "NEO", "AEQLIT", days="XTSE"),
    Venue("MX", "MX", "MX", "MEXI", currency="MXN"),
    Venue("SA", "BR", "SA", "B3 BOVESPA", currency="BRL"),
    Venue("HK", "HK", "HK", "SEHK", "HKEX HKG", days="XHKG", currency="HKD"),
    Venue("SS", "CN", "SHG", "SEHKNTL SEHKSTAR"),
    Venue("SZ", "CN", "SHE", "SEHKSZSE CHINEXT"),
    Venue("T", "JP", None, "TSEJ", "JP TYO", days="XTKS", currency="JPY"),
    Venue("KS", "KR", "KO", "KSE KRX", currency="KRW"),
    Venue("TW", "TW", "TW", "TWSE", currency="TWD"),
    Venue("SI", "SG", None, "SGX", currency="SGD"),
    Venue("NS", "IN", None, "NSE", "NSE", currency="INR"),
    Venue("AX", "AU", "AU", "ASX", days="XASX", currency="AUD"),
)

BY_EXCHANGE = {exchange: venue for venue in VENUES for exchange in venue.broker_names.split()}
BY_SUFFIX = {
    name: venue
    for venue in VENUES
    for name in (venue.suffix, venue.eodhd, *venue.other_names.split())
    if name
}
_BY_CURRENCY = {venue.currency: venue for venue in VENUES if venue.currency}

_NO_EXCHANGE = ("VALUE", "CORPACT", "SMART")
"""What the broker writes for a delisted share, for a right, and for its own router."""


def venue_named(name: str) -> Venue | None:
    name = name.strip().upper()
    return BY_EXCHANGE.get(name) or BY_SUFFIX.get(name)


def venue_of(listing: Listing) -> Venue | None:
    """None when nothing tells, as for a listing in euros with no exchange."""
    return BY_EXCHANGE.get(listing.exchange or "") or _BY_CURRENCY.get(listing.currency or "")


def calendar_of(listing: Listing) -> Calendar | None:
    """None for an exchange without a table. The currency tells only where no exchange is named."""
    venue = venue_of(listing)
    named = listing.exchange
    if named and named not in _NO_EXCHANGE and named not in BY_EXCHANGE:
        return None
    return venue.calendar if venue else None
