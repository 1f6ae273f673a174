"""Edge's reader for the owner, who may read what the API may not."""

from typing import TYPE_CHECKING

from canary.app.wiring.home import Home
from canary.edge.queries.reader import EdgeReader
from canary.edge.store.accounts import Account

if TYPE_CHECKING:
    from canary.edge.review.valuation.prices import PriceBook


def edge_reader(home: Home) -> EdgeReader:
    def from_evidence(account: Account) -> "PriceBook":
        from canary.edge.jobs.publish import book_from_evidence

        return book_from_evidence(home.store, account)

    return EdgeReader(home.store, home.clock, from_evidence)
