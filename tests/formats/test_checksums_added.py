"""The first write gives each item of a store of format 1 or 2 its checksum, and changes none."""

import sqlite3
from contextlib import closing

import pytest

from canary.common.errors import LostIndex, StoreUnavailable
from canary.common.store.aws import AwsStore
from canary.common.store.base import FORMAT, Put
from tests.formats.test_stored_formats import contents, unpack
from tests.support.aws import copy_of, items_of, replace_items

WRITE = Put("new", "item", 0, {})


@pytest.fixture(params=[1, 2])
def released(request, home_folder):
    return unpack(request.param, home_folder)


def every_item(store, released):
    with closing(sqlite3.connect(released.root / "index.sqlite")) as index:
        names = {name for (name,) in index.execute("SELECT partition FROM items")} - {"new"}
    return {name: store.query(name) for name in names}


def test_in_a_folder(released):
    files, before = contents(released.root), every_item(released, released)
    assert released.verify_index().damaged == []
    assert contents(released.root) == files

    released.commit(WRITE)

    assert every_item(released, released) == before
    with closing(sqlite3.connect(released.root / "index.sqlite")) as index, index:
        index.execute("UPDATE items SET version = version + 1")
    report = released.verify_index()
    assert len(report.damaged) == report.items > 10


@pytest.mark.usefixtures("aws_store")
def test_on_dynamodb_even_if_the_first_attempt_is_cut_short(released, monkeypatch):
    table = copy_of(released)
    before, transact, calls = every_item(table, released), table._transact, []

    def fail_the_second(actions):
        calls.append(actions)
        if len(calls) == 2:
            raise StoreUnavailable("The store did not answer.")
        transact(actions)

    monkeypatch.setattr(table, "_transact", fail_the_second)
    with pytest.raises(StoreUnavailable):
        table.commit(WRITE)
    assert every_item(table, released) == before

    table = AwsStore(table._s3, table._dynamodb, table._bucket, table._table)
    table.commit(WRITE)

    assert every_item(table, released) == before
    items = items_of(table)
    assert {item["format"]["N"] for item in items} == {str(FORMAT)}
    replace_items(table, [item | {"version": {"N": "99"}} for item in items])
    assert len(table.verify_index().damaged) == len(items)


@pytest.mark.usefixtures("aws_store")
def test_an_item_that_was_damaged_before_is_not_made_to_look_sound(released):
    with closing(sqlite3.connect(released.root / "index.sqlite")) as index, index:
        index.execute("UPDATE items SET data = '{' || data WHERE partition = 'inbox'")

    for store in (copy_of(released), released):
        store.commit(WRITE)
        with pytest.raises(LostIndex, match="has a damaged item, inbox/"):
            store.query("inbox")
