"""Importing statements: any order, any number of times, and several at once."""

import io
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest

from canary.common.errors import BadInput
from canary.common.store.folder import FolderStore
from canary.edge.jobs.imports.statements import import_statements
from canary.edge.jobs.publish import publish
from canary.edge.model.queries import ChangeFilter, EdgeQuery
from canary.edge.queries.reader import EdgeReader
from tests.support.edge_sample import Watched, everything_in
from tests.support.flex import buy, cash, held, statement
from tests.support.review import NOW

BOUGHT, ADDED = buy("03-03", 100, 50), buy("04-07", 20, 55)
MARCH = statement(BOUGHT, last="03-31")
APRIL = statement(ADDED, held(120), first="04-01")
RESTATED = statement(BOUGHT.but(tradePrice=51), ADDED, generated="05-05")


def keep(store, xml):
    return import_statements(store, "s.xml", io.BytesIO(xml), now=NOW)


def trades(store):
    publish(store, now=NOW)
    changes = EdgeReader(store).changes(ChangeFilter()).changes
    return [(change.delta_quantity, change.execution_vwap) for change in changes]


def fingerprint(store):
    publish(store, now=NOW)
    return EdgeReader(store).review(EdgeQuery()).fingerprint


def test_an_import_says_what_it_read_without_the_account_number(store):
    imported = keep(store, statement(BOUGHT, cash("03-04", 1, "Windfall"), cash("05-02", 1)))

    [period] = imported.periods
    assert (period.masked, period.executions) == ("U****123", 1)
    assert (str(period.first), str(period.last)) == ("2025-03-01", "2025-04-30")
    assert imported.warnings == [
        "s.xml: kept 1 row dated after its last day, 2025-04-30.",
        "s.xml: the cash type 'Windfall' is not known, so it stays inside account P/L.",
    ]


def test_importing_twice_changes_nothing(either_store):
    assert keep(either_store, MARCH).new
    publish(either_store, now=NOW)
    before = everything_in(either_store)

    assert not keep(either_store, MARCH).new
    assert publish(either_store, now=NOW) == []
    assert everything_in(either_store) == before


def test_the_same_rows_in_other_bytes_need_no_new_review(store):
    keep(store, MARCH)
    publish(store, now=NOW)

    assert not keep(store, MARCH.replace(b"\n", b"\r\n")).new
    assert publish(store, now=NOW) == []


def test_neither_the_order_nor_the_store_changes_the_review(aws_store, tmp_path):
    orders = list(permutations([MARCH, APRIL, RESTATED]))
    stores = [aws_store, *(FolderStore(tmp_path / str(at)) for at in range(1, len(orders)))]
    for store, order in zip(stores, orders, strict=True):
        for xml in order:
            keep(store, xml)

    assert trades(aws_store) == [(100, 51), (20, 55)]
    assert len(set(map(fingerprint, stores))) == 1


@pytest.mark.parametrize("is_first", [True, False], ids=["a new store", "a known account"])
def test_an_import_that_is_overtaken_by_another_still_lands(either_store, is_first):
    if not is_first:
        keep(either_store, statement(first="02-01", last="02-28"))

    keep(Watched(either_store, before_commit=lambda: keep(either_store, APRIL)), MARCH)

    assert trades(either_store) == [(100, 50), (20, 55)]


def test_many_imports_at_once_all_land(store):
    days = [f"03-{day}" for day in range(10, 15)]
    files = [statement(buy(day, 1, 50), first=day, last=day) for day in days]

    with ThreadPoolExecutor(len(files)) as threads:
        list(threads.map(lambda xml: keep(FolderStore(store.root), xml), files))

    assert trades(store) == [(1, 50)] * 5


def test_a_refused_file_loses_nothing_that_was_stored(either_store):
    keep(either_store, MARCH)
    publish(either_store, now=NOW)
    before = everything_in(either_store)

    with pytest.raises(BadInput, match=r"s\.xml"):
        keep(either_store, APRIL[:-30])

    assert everything_in(either_store) == before
