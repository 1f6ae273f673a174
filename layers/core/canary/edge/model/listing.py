"""What every list and series of a review begins with."""

from pydantic import Field

from canary.common.record import Record
from canary.edge.model.terms import State


class Listing(Record):
    state: State
    fingerprint: str | None = Field(None, description="Of the review that it belongs to, if any.")


class Page(Listing):
    base_currency: str | None = None
    total_count: int = 0
    next_offset: int | None = None
