"""Settings and secrets to the sources that fill the hedging pool."""

import time
from collections.abc import Callable
from functools import partial

from canary.app.wiring.home import Home
from canary.app.wiring.prices import base_url, open_source, price_sources, vendor_key
from canary.common.environment import environment
from canary.common.errors import BadInput
from canary.hedging.data.filings.edgar import WEBSITE, Edgar, checked_contact
from canary.hedging.jobs.fetch.filings import fetch_filings
from canary.hedging.jobs.fetch.news import fetch_news
from canary.hedging.jobs.fetch.prices import fetch_prices
from canary.hedging.jobs.fetch.run import Fetcher
from canary.hedging.model.market.records import Kind
from canary.hedging.store.market.fetch_log import read_contact
from canary.prices.vendors.eodhd import Eodhd
from canary.prices.vendors.web import Connection

_NEEDS = {
    "prices": "Prices need a source: set CANARY_PRICE_SOURCE (yahoo needs no key), or run "
    "`canary setup`.",
    "filings": "Filings need a contact address for the SEC: set CANARY_EDGAR_CONTACT to your name "
    "and email address.",
    "news": "News needs a key from EODHD: set CANARY_PRICES_EODHD_TOKEN, or run `canary setup`.",
}


def edgar_contact(home: Home) -> str | None:
    return environment.edgar_contact or read_contact(home.store)


def fetcher_for(home: Home, kind: Kind, *, sleep: Callable[[float], None] = time.sleep) -> Fetcher:
    """Raises `BadInput`, with the code `not_set_up` if only a key or the contact is lacking."""
    if kind == "prices" and (sources := price_sources(home, sleep=sleep)):
        return partial(fetch_prices, sources=sources)
    if kind == "filings" and (contact := edgar_contact(home)):
        connection = Connection(sleep=sleep, clock=home.clock)
        edgar = Edgar(checked_contact(contact), base_url("edgar", WEBSITE), connection)
        return partial(fetch_filings, edgar=edgar)
    if kind == "news" and vendor_key(home, *Eodhd.secrets):
        return partial(fetch_news, vendor=open_source(home, Eodhd, sleep))
    raise BadInput(_NEEDS[kind], code="not_set_up")
