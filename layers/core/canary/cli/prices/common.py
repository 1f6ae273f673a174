"""What the price commands share."""

from canary.app.wiring.home import Home
from canary.prices.model.book import BENCHMARK_LISTINGS
from canary.prices.model.closes import Listing


def traded_listings(home: Home) -> list[Listing]:
    from canary.edge.jobs.publish import needed_closes

    needed = dict.fromkeys(need.listing for need in needed_closes(home.store))
    return [listing for listing in needed if listing not in BENCHMARK_LISTINGS]


def rebuild(home: Home) -> None:
    from canary.edge.jobs.publish import publish

    publish(home.store, now=home.clock())
