"""Evidence for the page to show."""

import io
from datetime import date

from canary.edge.jobs.imports.statements import import_statements
from canary.edge.jobs.publish import publish
from canary.prices.jobs.imports import import_prices
from tests.generators.account import SampleAccount
from tests.support.backtests import NOW
from tests.support.flex import broker_close, buy, stock

EARLIER = date(2025, 12, 10)


def load_sample_account(store):
    """Three weeks ago and today, so that something is new."""
    account = SampleAccount()
    import_prices(store, "closes.csv", io.BytesIO(account.closes_csv()))
    for last in (EARLIER, account.last):
        import_statements(store, "sample.xml", io.BytesIO(account.statement(last=last)), now=NOW)
        publish(store, now=NOW)


def scored_by_the_broker(symbol):
    """A finding that needs no price file, which would refuse an odd symbol."""
    contract = stock(symbol)
    return [buy("03-03", 100, 50, contract), broker_close("03-04", 59, contract)]
