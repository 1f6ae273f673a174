"""What every store promises, checked on the folder and on S3 with DynamoDB alike."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from canary.common.errors import CanaryError, NewerFormat, Unreadable
from canary.common.store.base import Check, Conflict, Delete, Item, Put, put_by_content, update
from canary.common.store.documents import get_document, put_document


def test_an_object_comes_back_as_written_until_it_is_removed(either_store):
    assert either_store.get("a/b") is None
    either_store.put("a/b", b"\x00one")
    assert either_store.get("a/b") == b"\x00one"
    either_store.remove("a/b")
    either_store.remove("a/b")
    assert either_store.get("a/b") is None


def test_objects_are_listed_by_prefix(either_store):
    for key in ("a/1", "a/deep/2", "ab/3"):
        either_store.put(key, b"")
    assert [found.key for found in either_store.objects("a/")] == ["a/1", "a/deep/2"]


def test_each_write_raises_the_version(either_store):
    either_store.commit(Put("p", "k", 0, {"n": 1.5}))
    either_store.commit(Put("p", "k", 1, {"n": "é"}))
    assert either_store.read("p", "k") == Item("k", 2, {"n": "é"})
    either_store.commit(Delete("p", "k", 2))
    assert either_store.read("p", "k") is None


@pytest.mark.parametrize(
    "stale", [Put("p", "k", 0, {}), Put("p", "k", 2, {}), Check("p", "k", 0), Delete("p", "k", 5)]
)
def test_one_stale_write_stops_the_whole_transaction(either_store, stale):
    either_store.commit(Put("p", "k", 0, {"n": 1}))
    with pytest.raises(Conflict):
        either_store.commit(Put("p", "other", 0, {}), stale)
    assert either_store.query("p") == [Item("k", 1, {"n": 1})]


def test_a_query_is_ordered_and_keeps_to_its_partition_and_prefix(either_store):
    either_store.commit(*(Put("p", key, 0, {}) for key in ("a/2", "a/1", "a/3", "b/1", "a_1")))
    either_store.commit(Put("q", "a/9", 0, {}))
    assert [item.key for item in either_store.query("p", "a/")] == ["a/1", "a/2", "a/3"]


def test_a_query_returns_more_than_one_page(either_store):
    for number in range(5):
        either_store.commit(Put("p", str(number), 0, {"text": "x" * 300_000}))
    assert len(either_store.query("p")) == 5


def test_an_item_too_large_for_dynamodb_is_refused_in_both_homes(either_store):
    with pytest.raises(CanaryError, match="too large"):
        either_store.commit(Put("p", "k", 0, {"text": "x" * 400_000}))


def test_parallel_updates_all_land(either_store):
    def add(number):
        update(either_store, "p", "k", lambda data: (data or {}) | {str(number): True})

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(16)))
    assert len(either_store.read("p", "k").data) == 16


def test_a_damaged_or_newer_document_is_named(either_store):
    key = put_document(either_store, "docs", {"n": 1})
    assert get_document(either_store, key) == {"n": 1}
    for damaged in (b"{", b'{"format":1,"n":7}', b'{"format":7,"n":1}'):
        either_store.put(key, damaged)
        with pytest.raises(Unreadable, match="damaged"):
            get_document(either_store, key)
    with pytest.raises(NewerFormat):
        get_document(either_store, put_by_content(either_store, "docs", b'{"format": 99}', "json"))


def test_reading_an_empty_folder_creates_nothing(store, home_folder):
    assert (store.get("a"), store.read("p", "k"), store.query("p")) == (None, None, [])
    assert not home_folder.exists()


def test_a_folder_of_a_newer_format_is_refused_and_left_untouched(store, home_folder):
    store.commit(Put("p", "k", 0, {}))
    with closing(sqlite3.connect(home_folder / "index.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    before = {path: path.read_bytes() for path in home_folder.rglob("*") if path.is_file()}

    for call in (
        lambda: store.read("p", "k"),
        lambda: store.put("a", b""),
        lambda: store.commit(Put("p", "new", 0, {})),
    ):
        with pytest.raises(NewerFormat, match="Upgrade Canary"):
            call()
    assert {path: path.read_bytes() for path in home_folder.rglob("*") if path.is_file()} == before


def test_a_key_cannot_leave_the_folder(store):
    with pytest.raises(ValueError, match="Not an object key"):
        store.put("a/../../b", b"")
