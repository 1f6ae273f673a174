"""The ledger that a snapshot keeps."""

from datetime import date, datetime

from canary.edge.review.build import build_review
from canary.edge.review.ledger.post import post
from canary.edge.review.period import Part, Period
from canary.edge.review.valuation.prices import PriceBook
from canary.edge.store.accounts import read_catalog
from canary.edge.store.ledger import get_book, put_book
from tests.generators.eventful import EventfulAccount
from tests.support.account import evidence_of, outside_closes
from tests.support.flex import ACCOUNT, buy, held, statement
from tests.support.review import closes


def test_a_stored_ledger_gives_the_reviews_that_the_evidence_does(store):
    account = EventfulAccount(3, date(2024, 9, 1), date(2025, 4, 30))
    ledger = post(evidence_of(account.statement(generated=datetime(2025, 6, 1))), None)
    book = PriceBook(ledger, outside_closes(ledger, account.closes()))

    objects = put_book(store, book)
    stored = get_book(store, objects)

    assert put_book(store, stored) == objects
    for period in (ledger.held, Period(date(2024, 12, 10), date(2025, 2, 7))):
        assert build_review(stored, Part("period", period)) == build_review(
            book, Part("period", period)
        )


def test_a_year_that_stands_is_stored_once_and_holds_nothing_of_the_brokers(review):
    fill = buy("2024-03-04", 1, 50)
    held_years = review(
        statement(fill, first="2024-01-01", last="2024-12-31"),
        statement(buy("03-03", 1, 50), held(2), first="01-01"),
        closes(50, first="2024-01-02"),
    )

    def objects():
        return read_catalog(held_years.store).accounts[0].snapshot.objects

    before = objects()
    night = statement(buy("05-01", 1, 50), held(3), first="05-01", last="05-01")
    held_years.add(night, closes(50, first="04-30", last="05-01"))

    assert objects()["ledger-2024"] == before["ledger-2024"]
    assert objects()["ledger-2025"] != before["ledger-2025"]
    kept = repr(vars(get_book(held_years.store, before).ledger))
    secrets = ACCOUNT, fill["transactionID"], fill["ibExecID"], fill["ibOrderID"]
    assert not [each for each in secrets if f"'{each}'" in kept]
