"""An index that is missing, cut short or another store's is refused, and there is a way out."""

import gzip
import io
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from canary.app.recovery import from_originals
from canary.common.errors import LostIndex, StoreUnavailable
from canary.common.store import removed
from canary.common.store.folder import FolderStore
from canary.edge.jobs.imports.statements import keep_uploads
from canary.edge.jobs.imports.uploads import read_uploads
from canary.edge.store.accounts import read_catalog
from canary.prices.jobs.imports import import_prices
from canary.prices.jobs.series import map_symbol, unmap_symbol
from canary.prices.store.closes import read_book
from tests.faults.desk import (
    ANOTHER_ACCOUNT,
    APRIL,
    JOBS,
    MARCH,
    NOW,
    cleaning,
    importing,
    price_file,
    pricing,
    publishing,
    recording,
    shown,
    then,
)
from tests.faults.harness import Interrupted, age, copy_of, no_answer
from tests.formats.test_stored_formats import COMMANDS, contents, unpack
from tests.support import hedging
from tests.support.api import ApiClient

WAY_OUT = "canary rebuild --from-originals"


def index_of(store):
    return store.root / "index.sqlite"


def another(folder, *, with_id=True):
    store = FolderStore(folder)
    then(importing(ANOTHER_ACCOUNT), publishing)(store)
    if not with_id:
        with closing(sqlite3.connect(index_of(store))) as index, index:
            index.execute("DELETE FROM items WHERE key = 'identity'")
            index.execute("DROP TABLE checksums")
            index.execute("PRAGMA user_version = 1")
    return index_of(store).read_bytes()


LOSSES = {
    "missing": lambda index, _: index.unlink(),
    "empty": lambda index, _: os.truncate(index, 0),
    "cut in the header": lambda index, _: os.truncate(index, 50),
    "cut in half": lambda index, _: os.truncate(index, index.stat().st_size // 2),
    "cut in the last page": lambda index, _: os.truncate(index, index.stat().st_size - 700),
    "another's": lambda index, folder: index.write_bytes(another(folder)),
    "another's of format 1": lambda index, at: index.write_bytes(another(at, with_id=False)),
}


@pytest.fixture
def store(desk, home_folder):
    store = copy_of(desk, home_folder)
    publishing(store)
    return store


@pytest.fixture
def released(home_folder):
    store = unpack(1, home_folder)
    age(store, NOW)
    return store


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("made_by", ["store", "released"])
def test_it_is_refused_and_nothing_is_touched(request, canary, tmp_path, made_by, loss):
    store = request.getfixturevalue(made_by)
    LOSSES[loss](index_of(store), tmp_path / "other")
    before = contents(store.root)

    refused = canary("refresh")

    assert (refused.status, WAY_OUT in refused.err) == (1, True)
    for job in (cleaning, JOBS["prices"], JOBS["upsert"]):
        with pytest.raises(LostIndex):
            job(FolderStore(store.root))
    assert contents(store.root) == before


def test_every_command_refuses_it(released, canary, tmp_path, monkeypatch):
    index_of(released).unlink()
    monkeypatch.chdir(tmp_path)
    hedging.write_small_market(tmp_path)
    for name in ("statement.xml", "closes.csv", "records.jsonl"):
        Path(name).write_bytes(MARCH)
    before = contents(released.root)

    for command in {*COMMANDS, "token"} - {"rebuild --from-originals"}:
        refused = canary(*command.split())
        assert (command, refused.status, WAY_OUT in refused.err) == (command, 1, True)
    assert contents(released.root) == before


@pytest.mark.parametrize("loss", ["empty", "another's"])
@pytest.mark.parametrize("made_by", ["store", "released"])
def test_a_running_api_notices(request, tmp_path, made_by, loss):
    store = request.getfixturevalue(made_by)
    api, paths = ApiClient.of(store), ["/api/hedging/runs", "/api/edge", "/api/hedging/backtests"]
    assert [api.get(path).status for path in paths] == [200] * 3

    LOSSES[loss](index_of(store), tmp_path / "other")

    assert {(api.get(path).status, api.get(path).json["code"]) for path in paths} == {
        (503, "lost_index")
    }


@pytest.mark.parametrize("name", ["statement", "prices", "market", "upsert"])
def test_a_first_job_that_never_commits_locks_nobody_out(either_store, name):
    class NeverCommits(Interrupted):
        def commit(self, *writes):
            return either_store.commit(*writes) if writes[0].partition == "meta" else no_answer()

    with pytest.raises(StoreUnavailable, match="did not answer"):
        JOBS[name](NeverCommits(either_store, None, None))
    assert list(either_store.objects(""))

    importing(MARCH)(either_store)
    assert len(read_catalog(either_store).accounts) == 1


def test_nor_does_one_of_the_release(home_folder, canary):
    store = unpack(1, home_folder)
    for folder in ("snapshots", "closes", "protection", "market", "runs", "backtests"):
        shutil.rmtree(home_folder / "objects" / folder)
    with closing(sqlite3.connect(index_of(store))) as index, index:
        index.execute("DELETE FROM items WHERE partition != 'meta'")
    assert canary("edge").status == 0


@pytest.mark.parametrize("mark", [None, b"", b'{"id": "0", "check": "0"}'])
def test_a_lost_or_damaged_mark_is_mended(store, mark):
    path = store.root / "objects" / "identity"
    whole = path.read_bytes()
    path.unlink() if mark is None else path.write_bytes(mark)
    recording(10)(FolderStore(store.root))
    assert path.read_bytes() == whole


class TestRecovery:
    @pytest.mark.parametrize("loss", ["missing", "cut in half", "another's"])
    def test_the_review_comes_back_and_the_rest_is_never_swept(self, store, canary, tmp_path, loss):
        import_prices(store, "XYZ.csv", io.BytesIO(b"Date,Close\n2025-03-03,7\n"))
        map_symbol(store, "OLD", "NEW")
        map_symbol(store, "UNDONE", "NEW")
        unmap_symbol(store, "UNDONE")
        publishing(store)
        whole, backup = shown(store), index_of(store).read_bytes()
        objects = contents(store.root / "objects")
        LOSSES[loss](index_of(store), tmp_path / "other")

        recovered = canary("rebuild", "--from-originals", "--json").json["recovered"]

        assert recovered["not_recovered"] == [
            *("earlier reviews", "protection records", "market data", "runs")
        ]
        now = shown(store)
        assert (now["evidence"], now["closes"]) == (whole["evidence"], whole["closes"])
        assert now["reviews"]["U****123"][1] == whole["reviews"]["U****123"][1]
        assert canary("verify", "--json").json["identical"]
        assert len(list(store.root.glob("*.set-aside"))) == (loss != "missing")

        age(store, NOW)
        cleaning(store)
        assert contents(store.root / "objects").items() >= objects.items()
        index_of(store).write_bytes(backup)
        assert shown(store) == whole

    def test_a_store_of_the_release_gets_its_figures_back(self, released, canary):
        assert canary("rebuild").status == 0
        book, review = read_book(released), canary("edge", "--json").json
        shutil.rmtree(released.root)
        os.truncate(index_of(unpack(1, released.root)), 0)

        assert "2 statement files" in canary("rebuild", "--from-originals").out

        assert read_book(released) == book
        again = canary("edge", "--json").json
        assert again["account"]["profit_loss_base"] == review["account"]["profit_loss_base"]
        assert again["coverage"]["scored_by_horizon"] == review["coverage"]["scored_by_horizon"]

    def test_from_nothing_but_originals_it_names_what_it_cannot_read(self, home_folder, canary):
        store = FolderStore(home_folder)
        unclear = MARCH.replace(b"20250303", b"03/03/2025").replace(b"20250331", b"04/03/2025")
        keep_uploads(store, read_uploads("s.xml", io.BytesIO(unclear), "dd/MM/yyyy"), now=NOW)
        evidence = read_catalog(store).accounts[0].evidence
        pricing(price_file(51))(store)
        import_prices(store, "XYZ.csv", io.BytesIO(b"Date,Close\n2025-03-03,7\n"))
        store.put(f"originals/statements/{'0' * 64}.xml.gz", gzip.compress(APRIL))
        index_of(store).unlink()
        for folder in ("closes", "evidence"):
            shutil.rmtree(home_folder / "objects" / folder)

        damaged, nameless = canary("rebuild", "--from-originals", "--json").json["recovered"][
            "unread"
        ]

        assert ("is damaged" in damaged, "--symbol" in nameless) == (True, True)
        assert read_catalog(store).accounts[0].evidence == evidence
        assert [each.symbol for each in read_book(store).files] == ["ACME"]

    def test_an_interrupted_one_is_refused_until_it_is_run_again(self, store, monkeypatch):
        evidence = shown(store)["evidence"]
        index_of(store).unlink()
        with monkeypatch.context() as patched:
            patched.setattr("canary.app.recovery.spare_everything", lambda _: no_answer())
            with pytest.raises(StoreUnavailable):
                from_originals(store, now=NOW)

        with pytest.raises(LostIndex, match="interrupted"):
            cleaning(store)
        assert from_originals(store, now=NOW).new_index
        assert {each.masked: each.evidence for each in read_catalog(store).accounts} == evidence


class TestAnOlderIndex:
    @pytest.mark.parametrize("made_by", ["store", "released"])
    def test_it_gets_back_what_clean_up_has_removed_since(self, request, made_by):
        store = request.getfixturevalue(made_by)
        whole, backup = shown(store), index_of(store).read_bytes()
        then(JOBS["prices"], JOBS["market"], JOBS["upsert"], publishing)(store)
        age(store, NOW)
        assert cleaning(store)

        index_of(store).write_bytes(backup)

        assert read_book(FolderStore(store.root)).files == whole["closes"].files
        assert shown(store) == whole

    def test_statements_imported_since_are_taken_in_again(self, store, canary):
        backup = index_of(store).read_bytes()
        importing(APRIL)(store)
        index_of(store).write_bytes(backup)
        assert "Took in 1 statement file" in canary("rebuild", "--from-originals").out
        assert canary("edge", "--json").json["as_of"] == "2025-04-30"

    def test_what_was_removed_goes_after_35_days_but_not_by_one_wrong_date(
        self, store, monkeypatch
    ):
        def left_after_a_write(days):
            day = (NOW + timedelta(days=days)).date().isoformat()
            monkeypatch.setattr(removed, "_today", lambda: day)
            map_symbol(store, "DAY", f"D{days}")
            return len(list(store.root.glob("removed/*/*/**/*.*")))

        count = cleaning(store)
        assert count
        left = [left_after_a_write(days) for days in (365, 1, 35, 37, 38)]
        assert left == [count, count, count, count, 0]
