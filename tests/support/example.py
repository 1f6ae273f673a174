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
from canary.edge.review.coverage import needed_closes
from canary.edge.review.ledger import Ledger
from canary.edge.review.merge import fold
from canary.edge.statements.flex.reader import read_statements
from canary.edge.statements.protection import read_protection
from canary.edge.store.snapshots import built_contents
from canary.prices.model.book import CloseBook, Finder
from tests.support.files import read_prices
from tests.support.review import files_of

# All that a reader asks of the index, when it is handed the review.
_ACCOUNT = Item("account_example", 1, {"masked": "U***0000", "evidence": {"trades": ""}})
_INDEX = SimpleNamespace(query=lambda partition: [_ACCOUNT])


def _records_of(number, file):
    found = read_protection("records.jsonl", io.BytesIO(file)) if file else {}
    assert found.keys() <= {(number, "live")}, "only the import knows whose they are"
    return _added(ProtectionRecords(), found.get((number, "live"), []))


class Example:
    """One account's files. It answers as `Reviewed` does, in `--json`'s form."""

    def __init__(self, evidence, options, through_the_jobs):
        statements, prices, records = files_of(evidence, options)
        readings = [read_statements("example.xml", lambda xml=xml: [xml]) for xml in statements]
        [number] = {number for each in readings for number in each.accounts}
        ledger = Ledger(fold([part for each in readings for part in each.accounts.values()]))
        book = CloseBook(files=read_prices("closes.csv", prices).series if prices else [])
        closes = Finder(book).outside_closes([need.listing for need in needed_closes(ledger)])
        built = build_review(ledger, closes, _records_of(number, records))
        self._reader = EdgeReader(_INDEX, built_contents(built))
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
