"""Small price files, and the closes that the review would be handed."""

import io
from collections import Counter
from datetime import date

from canary.common.calendars.nyse import sessions_between
from canary.common.errors import StoreUnavailable
from canary.common.files.intake import FileOptions
from canary.prices.jobs.imports import keep_prices, price_intake
from canary.prices.model.closes import Listing
from canary.prices.store.closes import KEY, PARTITION, load_outside_closes

ACME = Listing("1", "ACME", exchange="NYSE", currency="USD")
DAYS = sessions_between(date(2025, 3, 3), date(2025, 12, 31))


def price_file(closes, start=0):
    """Closes on consecutive sessions, from `DAYS[start]`."""
    rows = zip(DAYS[start:], closes, strict=False)
    return ("date,close\n" + "".join(f"{day},{close}\n" for day, close in rows)).encode()


def keep(store, content, name="ACME.csv", *, replace=False, **options):
    files = price_intake(FileOptions(**options)).stream(name, io.BytesIO(content))
    (result,) = keep_prices(store, files, replace=replace)
    return result


def pointer(store):
    item = store.read(PARTITION, KEY)
    return item and item.data


def outside(store, *listings):
    return load_outside_closes(store, pointer(store), listings)


def closes_of(store, listing=ACME):
    """Each of the listing's series, as a list of floats."""
    series = outside(store, listing).by_conid.get(listing.conid, [])
    return [[float(close) for close in one.closes.values()] for one in series]


class Watched:
    """A store that counts its calls, and can fail one before or after it lands."""

    def __init__(self, store, fail_at=None, *, lands=False):
        self._store, self._fail_at, self._lands = store, fail_at, lands
        self.calls = Counter()

    def __getattr__(self, method):
        def call(*arguments, **options):
            fails = self.calls.total() == self._fail_at
            self.calls[method] += 1
            if self._lands or not fails:
                result = getattr(self._store, method)(*arguments, **options)
            if fails:
                raise StoreUnavailable("The store did not answer.")
            return result

        return call


SPRING = sessions_between(date(2025, 2, 28), date(2025, 4, 30))


def path(price, **steps):
    """`path(50, d0310=45)` closes at 45 from 10 March."""
    return {day: (price := steps.get(f"d{day:%m%d}", price)) for day in SPRING}
