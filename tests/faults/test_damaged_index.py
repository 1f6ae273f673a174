"""A changed bit in the index is never a result. `verify` names the item, and the rest is saved."""

import random
import sqlite3
from contextlib import closing

import pytest

from canary.app.recovery import from_originals
from canary.common.errors import LostIndex, NewerFormat, StoreUnavailable
from canary.common.store.base import FORMAT, Put
from canary.common.store.folder import FolderStore
from canary.edge.store.accounts import read_catalog
from canary.edge.store.snapshots import history
from canary.hedging.store.market import fetch_log
from canary.hedging.store.market.versions import current_version
from tests.faults.desk import NOW, cleaning, protecting, publishing, record_file, shown, then
from tests.faults.harness import copy_of, no_answer
from tests.formats.test_stored_formats import contents
from tests.support import aws


@pytest.fixture
def store(desk, home_folder):
    store = copy_of(desk, home_folder)
    publishing(store)
    return store


def change(store, assignment, partition, key="%"):
    with closing(sqlite3.connect(store.root / "index.sqlite")) as index, index:
        where = "WHERE partition = ? AND key LIKE ?"
        assert index.execute(f"UPDATE items SET {assignment} {where}", (partition, key)).rowcount


def change_in_table(store, partition, **attributes):
    items = aws.items_of(store)
    next(item for item in items if item["pk"]["S"] == partition).update(attributes)
    aws.replace_items(store, items)


ANOTHER_DIGIT = """data = replace(data, '1', '0')"""


@pytest.mark.parametrize("flips", [300, pytest.param(None, marks=pytest.mark.soak, id="every")])
def test_a_flipped_bit_changes_nothing_or_is_refused_and_found(store, flips):
    path = store.root / "index.sqlite"
    whole = path.read_bytes()
    with closing(sqlite3.connect(path)) as index:
        places = index.execute("SELECT partition, key FROM items").fetchall()
    reads = [
        *(lambda s, place=place: s.read(*place) for place in places),
        *(lambda s, name=name: s.query(name) for name in sorted({name for name, _ in places})),
    ]
    expected = [read(store) for read in reads]
    bits = [(at, 1 << bit) for at in range(len(whole)) if any(whole[at:][:4]) for bit in range(8)]
    refusals = 0

    for at, bit in random.Random(0).sample(bits, flips or len(bits)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ bit]) + whole[at + 1 :])
        opened, refused = FolderStore(store.root), False
        for read, answer in zip(reads, expected, strict=True):
            try:
                assert read(opened) == answer, (at, bit)
            except (LostIndex, NewerFormat):
                refused = True
        if refused:
            refusals += 1
            try:
                assert opened.verify_index().damaged, (at, bit)
            except (LostIndex, NewerFormat):
                continue

    assert refusals > (flips or len(bits)) / 2


@pytest.mark.parametrize(
    "damage", [ANOTHER_DIGIT, "key = 'curvent'", "partition = 'marcet'", "version = 9"]
)
def test_market_data_does_not_vanish_and_is_not_cleaned_up(store, canary, damage):
    change(store, damage, "market", "current")
    before = contents(store.root / "objects" / "market")

    assert "has a damaged item, market/current" in canary("hedging", "pool").err
    verified = canary("verify")
    assert (verified.status, "\n  market/current\n" in verified.out) == (1, True)
    assert "--from-originals" in verified.out
    with pytest.raises(LostIndex):
        store.commit(Put("market", "current", 0, {}))
    assert canary("edge").status == 0
    canary("refresh")
    assert contents(store.root / "objects" / "market") == before


def test_verify_names_every_damaged_item(store, canary):
    assert canary("verify", "--json").json["index"]["damaged"] == []
    change(store, "version = 9", "edge", "identity")
    change(store, "version = 9", "runs")

    verified = canary("verify", "--json")

    assert verified.status == 1
    assert '"damaged": [\n      "edge/identity",\n      "runs/m"\n    ]' in verified.out


def test_a_store_without_statements_is_verified_too(canary, tmp_path):
    assert "nothing to verify" in canary("verify").err
    (tmp_path / "prices.csv").write_text("symbol,date,adj_close\nAAPL,2025-01-06,5\n")
    canary("hedging", "load", tmp_path / "prices.csv")

    assert canary("verify") == (0, "Index: 2 items, and none damaged.\n", "")


class TestRecovery:
    def test_only_the_damaged_item_is_lost(self, store, canary):
        whole = shown(store)
        change(store, "version = 9", "runs")

        recovered = canary("rebuild", "--from-originals", "--json").json["recovered"]

        assert (recovered["damaged"], recovered["not_recovered"]) == (["runs/m"], ["runs"])
        assert [name for name, now in shown(store).items() if now != whole[name]] == ["runs"]
        assert canary("verify").status == 0

    @pytest.mark.parametrize(
        "place", [("edge", "account%"), ("edge", "identity"), ("edge", "closes"), ("meta", "%")]
    )
    def test_edge_loses_only_what_the_damaged_item_alone_led_to(self, store, canary, place):
        def earlier_reviews():
            (account,) = read_catalog(store).accounts
            return history(store, account)

        before, reviews = shown(store), earlier_reviews()
        change(store, "version = 9", *place)

        recovered = canary("rebuild", "--from-originals", "--json").json["recovered"]

        lost = ["protection records"] if place[1] == "account%" else []
        assert recovered["not_recovered"] == lost
        assert earlier_reviews()[-len(reviews) :] == reviews
        if lost:
            then(protecting(record_file("first")), publishing)(store)
        assert shown(store) == before
        assert canary("verify").status == 0

    def test_a_statement_whose_item_is_damaged_is_taken_in_again(self, store, canary):
        whole = shown(store)
        change(store, "version = 9", "statements")

        assert canary("rebuild", "--from-originals", "--json").json["recovered"]["statements"] == 1
        assert shown(store) == whole
        assert canary("verify").status == 0

    def test_what_was_fetched_for_lost_market_data_is_asked_for_again(self, store):
        fetch_log.write_progress(store, "news", "AAA", {"to": "2025-01-31"})
        fetch_log.write_contact(store, "A Trader a@example.com")
        change(store, "version = 9", "market", "current")

        assert from_originals(store, now=NOW).not_recovered == ("market data",)
        assert fetch_log.read_progress(store, "news", "AAA") == {}
        assert fetch_log.read_contact(store)

    def test_an_interrupted_one_loses_nothing_more(self, store, monkeypatch):
        whole = shown(store)
        change(store, "version = 9", "statements")
        with monkeypatch.context() as patched:
            patched.setattr("canary.app.recovery.spare_everything", lambda _: no_answer())
            with pytest.raises(StoreUnavailable):
                from_originals(store, now=NOW)
        with pytest.raises(LostIndex, match="interrupted"):
            cleaning(store)

        from_originals(store, now=NOW)
        publishing(store)

        assert shown(store) == whole


@pytest.mark.usefixtures("aws_store")
class TestOnDynamoDb:
    @pytest.mark.parametrize(
        "damage", [{"data": {"S": "{}"}}, {"version": {"N": "9"}}, {"data": {"N": "1"}}]
    )
    def test_a_changed_item_is_refused_named_and_left_out(self, store, damage):
        table = aws.copy_of(store)
        market = current_version(table)
        change_in_table(table, "runs", **damage)

        with pytest.raises(LostIndex, match="has a damaged item, runs/m"):
            table.query("runs")
        assert table.verify_index().damaged == ["runs/m"]

        assert from_originals(table, now=NOW).damaged == ("runs/m",)
        assert (table.verify_index().damaged, current_version(table)) == ([], market)

    def test_an_item_of_a_newer_format_is_not_taken_for_damage(self, store):
        table = aws.copy_of(store)
        change_in_table(table, "runs", format={"N": str(FORMAT + 1)})
        before = aws.items_of(table)

        with pytest.raises(NewerFormat):
            from_originals(table, now=NOW)
        assert aws.items_of(table) == before
