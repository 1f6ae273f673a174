"""Publishing: only what is due, never stale evidence, and a way back from damage."""

import io
import json

import pytest

from canary.common.errors import Unreadable
from canary.edge.jobs.imports.protection import import_protection
from canary.edge.jobs.imports.statements import import_statements
from canary.edge.jobs.publish import needed_closes, publish
from canary.edge.model.queries import (
    AccountQuery,
    ChangeFilter,
    EdgeQuery,
    PeriodQuery,
    PricesQuery,
)
from canary.edge.queries.reader import EdgeReader
from canary.edge.store.accounts import read_catalog
from canary.prices.jobs.imports import import_prices
from tests.edge.review.test_protection import execution, proposal
from tests.support.edge_sample import Watched
from tests.support.flex import buy, held, statement, stock
from tests.support.review import NOW, closes

MARCH = statement(buy("03-03", 100, 50, ibExecID="e1"), last="03-31")
APRIL = statement(buy("04-07", 20, 55), held(120), first="04-01")


def keep(store, xml):
    import_statements(store, "s.xml", io.BytesIO(xml), now=NOW)


def keep_closes(store):
    lines = ["symbol,date,close", *closes(50, {"03-04": 52}).lines]
    import_prices(store, "closes.csv", io.BytesIO("\n".join(lines).encode()))


def review(store, **query):
    return EdgeReader(store).review(EdgeQuery(**query))


def account(store):
    return read_catalog(store).accounts[0]


@pytest.fixture
def published(either_store):
    keep(either_store, MARCH)
    keep_closes(either_store)
    publish(either_store, now=NOW)
    return either_store


def test_with_nothing_new_it_only_looks(published):
    watched = Watched(published)

    assert publish(watched, now=NOW) == []
    assert watched.calls == ["query"]


def test_an_equal_rebuild_adds_no_snapshot(published):
    assert publish(published, now=NOW, force=True) == [account(published).key]
    assert len(EdgeReader(published).snapshots(AccountQuery()).snapshots) == 1


@pytest.mark.parametrize("rival_publishes", [True, False])
def test_a_slow_build_cannot_publish_stale_statements(either_store, rival_publishes):
    def meanwhile():
        keep(either_store, APRIL)
        if rival_publishes:
            publish(either_store, now=NOW)

    keep(either_store, MARCH)
    publish(Watched(either_store, before_commit=meanwhile), now=NOW)

    [only] = EdgeReader(either_store).snapshots(AccountQuery()).snapshots
    assert (str(only.as_of), only.trade_changes) == ("2025-04-30", 2)


def test_a_slow_build_cannot_publish_stale_closes(either_store):
    keep(either_store, MARCH)
    publish(Watched(either_store, before_commit=lambda: keep_closes(either_store)), now=NOW)

    assert review(either_store).state == "current"
    assert review(either_store).coverage.scored_by_horizon["1"] == 1


@pytest.mark.parametrize("damage", [None, b'{"format": 1}'], ids=["gone", "hollow"])
def test_an_unreadable_review_shows_no_data_until_it_is_rebuilt(published, damage):
    good, key = review(published), account(published).snapshot.objects["review"]
    published.remove(key) if damage is None else published.put(key, damage)

    broken = review(published)

    assert (broken.state, broken.reason) == ("unavailable", "snapshot_unreadable")
    assert (broken.account, broken.headline, broken.fingerprint) == (None, None, None)
    assert "`canary rebuild`" in broken.next_step
    publish(published, now=NOW, force=True)
    assert review(published) == good


def test_an_unreadable_table_makes_what_needs_it_unavailable(published):
    [change] = EdgeReader(published).changes(ChangeFilter()).changes
    for name in ("scores", "equity"):
        published.put(account(published).snapshot.objects[name], b"PAR1")
    reader = EdgeReader(published)

    assert reader.changes(ChangeFilter()).reason == "snapshot_unreadable"
    assert reader.review(EdgeQuery(change_id=change.id)).reason == "snapshot_unreadable"
    assert reader.equity(PeriodQuery()).state == "unavailable"
    assert reader.prices(PricesQuery(symbol="ACME")).state == "unavailable"
    assert reader.review(EdgeQuery()).state == "current"


def test_unreadable_protection_records_withhold_links_and_leave_the_money(published):
    records = "\n".join(map(json.dumps, [execution(), proposal()])).encode()
    import_protection(published, "records.jsonl", io.BytesIO(records), now=NOW)
    publish(published, now=NOW)
    [linked] = EdgeReader(published).changes(ChangeFilter()).changes

    published.put(account(published).protection_key, b"damaged")
    publish(published, now=NOW, force=True)

    [withheld] = EdgeReader(published).changes(ChangeFilter()).changes
    assert linked.protection_context.status == "linked"
    assert withheld.protection_context.status == "unavailable"
    assert withheld.scores == linked.scores
    assert (review(published).state, review(published).protection_state) == (
        "current",
        "unavailable",
    )


def test_one_damaged_account_does_not_stop_another(store):
    keep(store, statement(buy("03-03", 1, 50), account="U5550001"))
    store.put(account(store).evidence["trades"], b"damaged")
    keep(store, MARCH)

    with pytest.raises(Unreadable):
        publish(store, now=NOW)

    assert review(store, account="U****001").reason == "snapshot_pending"
    assert review(store, account="U****123").coverage.trade_changes == 1


def test_closes_rebuild_only_the_accounts_that_use_them(store):
    keep(store, MARCH)
    keep(store, statement(buy("03-03", 5, 9, stock("ZZZ")), last="03-31", account="U5550999"))
    publish(store, now=NOW)
    holder, other = read_catalog(store).accounts
    store.remove(other.evidence["trades"])  # so that reading it would fail

    keep_closes(store)

    assert publish(store, now=NOW) == [holder.key]
    catalog = read_catalog(store)
    assert not any(map(catalog.is_behind, catalog.accounts))
    assert {"ACME", "ZZZ"} <= {need.listing.symbol for need in needed_closes(store)}


def test_the_needed_closes_are_the_same_before_a_build_and_after(store):
    for xml in (MARCH, APRIL):
        keep(store, xml)
        worked_out = needed_closes(store)
        publish(store, now=NOW)
        assert needed_closes(store) == worked_out != []
