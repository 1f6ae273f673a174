"""A worked example of the method, reviewed by the pure core: no store, job or command."""

import io
from functools import cached_property
from types import SimpleNamespace

from canary.common.store.base import Item
from canary.edge.jobs.imports.protection import _added
from canary.edge.model.protection import ProtectionRecords
from canary.edge.model.queries import ChangeFilter, EdgeQuery
from canary.edge.queries.reader import EdgeReader
from canary.edge.review.build import build_review
from canary.edge.review.coverage.closes import stock_listings
from canary.edge.review.evidence.merge import fold
from canary.edge.review.ledger.post import post
from canary.edge.review.method import METHOD_VERSION
from canary.edge.review.period import Part
from canary.edge.review.valuation.prices import PriceBook
from canary.edge.statements.files import read_file
from canary.edge.statements.protection import read_protection
from canary.prices.model.book import CloseBook, Finder
from tests.support.agreement import assert_views_agree
from tests.support.files import read_prices
from tests.support.review import NOW, files_of

# All that a reader asks of the index. With nothing stored, every period comes from the book.
_SNAPSHOT = {
    "id": "snapshot_1",
    "sequence": 1,
    "built_at": NOW,
    "as_of": NOW.date(),
    "fingerprint": "",
    "headline": "",
    "trade_changes": 0,
    "objects": {},
}
_BASIS = {"revision": 0, "closes": None, "protection": None, "method": METHOD_VERSION}
_ACCOUNT = {
    "masked": "U***0000",
    "evidence": {"trades": ""},
    "snapshot": _SNAPSHOT,
    "basis": _BASIS,
}
_INDEX = SimpleNamespace(query=lambda partition: [Item("account_example", 1, _ACCOUNT)])


def reader_of(book):
    return EdgeReader(_INDEX, from_evidence=lambda account: book)


def _records_of(number, file):
    found = read_protection("records.jsonl", io.BytesIO(file)) if file else {}
    assert found.keys() <= {(number, "live")}, "only the import knows whose they are"
    return _added(ProtectionRecords(), found.get((number, "live"), []))


class Example:
    """One account's files. It answers as `Reviewed` does, in `--json`'s form."""

    def __init__(self, evidence, options, through_the_jobs):
        statements, prices, records = files_of(evidence, options)
        readings = [read_file("example.xml", lambda xml=xml: [xml]) for xml in statements]
        [number] = {number for each in readings for number in each.accounts}
        parts = [part for each in readings for part in each.accounts.values()]
        ledger = post(fold(parts), _records_of(number, records))
        files = CloseBook(files=read_prices("closes.csv", prices).series if prices else [])
        book = PriceBook(ledger, Finder(files).outside_closes(stock_listings(ledger)))
        self._reader = reader_of(book)
        assert_views_agree(book, build_review(book, Part("365d", ledger.year)))
        self._through_the_jobs = through_the_jobs

    @cached_property
    def stored(self):
        """The same evidence in a store, for a test of what an import or a command says."""
        return self._through_the_jobs()

    def edge_with(self, **query):
        return self._reader.review(EdgeQuery(**query)).model_dump(mode="json")

    def changes_with(self, **query):
        return self._reader.changes(ChangeFilter(**query)).model_dump(mode="json")["changes"]

    @cached_property
    def edge(self):
        return self.edge_with()

    @cached_property
    def changes(self):
        return self.changes_with()

    @property
    def change(self):
        """The oldest change."""
        return self.changes[0]

    def at(self, horizon):
        return self.edge_with(horizon_sessions=horizon)
