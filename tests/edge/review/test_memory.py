import weakref

from canary.common.collector import without_collector
from canary.edge.review.ledger.post import post
from canary.edge.statements.files import read_file
from canary.prices.model.closes import OutsideCloses
from canary.sample.account import LAST_DAY
from tests.generators.account import SampleAccount
from tests.support.built import reviewed


def test_a_review_does_not_keep_its_ledger_alive():
    """A cycle would hold the statements' rows in memory while the tables are written."""
    statement = SampleAccount(first=LAST_DAY.replace(day=1)).statement()
    [evidence] = read_file("month.xml", lambda: [statement]).accounts.values()

    with without_collector():
        ledger = post(evidence, None)
        built, alive = reviewed(ledger, OutsideCloses()), weakref.ref(ledger)
        del ledger

        assert built.tables.changes
        assert alive() is None
