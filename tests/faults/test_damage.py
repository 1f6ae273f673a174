"""A stored object is cut short or lost. The message names a way out, and that way works."""

import io
from datetime import date
from decimal import Decimal

import pytest

from canary.common.files.dates import DateOrder
from canary.common.files.intake import FileOptions
from canary.common.files.numbers import DecimalMark
from canary.common.store.documents import get_document
from canary.edge.store.accounts import read_catalog
from canary.hedging.model.runs.result_file import result_bytes
from canary.hedging.store.runs import StoredRuns
from canary.prices.jobs.imports import import_prices
from canary.prices.jobs.series import map_symbol
from canary.prices.model.book import Fetched
from canary.prices.model.packed import pack
from canary.prices.store.closes import read_book, update_book
from tests.faults.desk import MARCH, cleaning, price_file, pricing, publishing, record_file, shown
from tests.faults.harness import copy_of, reachable


@pytest.fixture
def store(desk, home_folder):
    store = copy_of(desk, home_folder)
    publishing(store)
    return store


@pytest.fixture(params=["cut short", "lost"])
def damage(request, store):
    def to(*keys):
        assert keys
        for key in keys:
            if request.param == "lost":
                store.remove(key)
            else:
                store.put(key, store.get(key)[:40])

    return to


@pytest.fixture
def file(tmp_path):
    def holding(content):
        (tmp_path / "file").write_bytes(content)
        return tmp_path / "file"

    return holding


def under(store, folder):
    return [key for key in reachable(store) if key.startswith(folder)]


def closes_part(store, part):
    manifest = read_catalog(store).closes_data["manifest"]
    return manifest if part == "manifest" else get_document(store, manifest)[part]


def refusal(outcome):
    assert outcome.status == 1
    return " ".join(outcome.err.split())


class TestCloses:
    @pytest.fixture(autouse=True)
    def _fetched_and_mapped(self, store):
        day = date(2025, 3, 3)
        fetched = Fetched("eodhd", "7", "OTHR", None, day, packed=pack({day: Decimal(9)}))
        update_book(store, lambda book: book.fetched.update({("eodhd", "7"): fetched}))
        map_symbol(store, "OLD", "NEW")
        publishing(store)

    def test_imported_closes_come_back_as_their_options_read_them(
        self, store, damage, canary, file
    ):
        unclear = b'Date,Close\n03/04/2025,"1,234"\n'
        options = FileOptions("XYZ", DateOrder.DMY, DecimalMark.COMMA)
        import_prices(store, "download.csv", io.BytesIO(unclear), options)
        publishing(store)
        whole = shown(store)
        damage(closes_part(store, "files"))

        later = file(price_file(9, of="SPY"))
        assert "Run `canary prices repair`" in refusal(canary("prices", "import", later))
        assert "Run `canary prices repair`" in refusal(canary("rebuild"))
        assert "Read again from the kept files: ACME, XYZ." in canary("prices", "repair").out

        assert shown(store) == whole
        assert canary("prices", "import", later).status == 0

    def test_a_series_whose_original_is_damaged_too_is_named(self, store, damage, canary):
        pricing(price_file(9, of="SPY"))(store)
        spy = read_book(store).imports[-1]
        damage(closes_part(store, "files"), spy.original)

        repaired = canary("prices", "repair", "--json").json

        assert repaired == {"damaged": ["files"], "restored": ["ACME"], "lost": ["SPY"]}
        assert [each.symbol for each in read_book(store).files] == ["ACME"]

    def test_fetched_closes_are_dropped_and_the_rest_is_kept(self, store, damage, canary):
        book = read_book(store)
        damage(closes_part(store, "fetched"))

        assert "canary prices fetch" in canary("prices", "repair").out

        book.fetched.clear()
        assert read_book(store) == book

    def test_without_the_manifest_the_files_can_be_imported_again(self, store, damage, canary):
        reviews = shown(store)["reviews"]
        damage(closes_part(store, "manifest"))

        assert "Import your files" in canary("prices", "repair").out

        pricing(price_file(54))(store)
        publishing(store)
        cleaning(store)
        assert shown(store)["reviews"] == reviews

    def test_whole_closes_are_left_alone(self, store, canary):
        catalog = read_catalog(store)
        assert "nothing changed" in canary("prices", "repair").out
        assert read_catalog(store) == catalog


def test_evidence_is_made_again_from_the_originals(store, damage, canary):
    whole = shown(store)
    damage(*under(store, "evidence/"))
    assert "canary rebuild --from-originals" in refusal(canary("rebuild"))
    assert canary("rebuild", "--from-originals").status == 0
    assert shown(store) == whole


def test_a_review_is_built_again(store, damage, canary):
    whole = shown(store)
    damage(*read_catalog(store).accounts[0].snapshot.objects.values())
    assert "canary rebuild" in canary("edge", "--json").json["next_step"]
    assert canary("rebuild").status == 0
    assert shown(store) == whole


def test_a_kept_statement_is_healed_by_importing_it_again(store, damage, canary, file):
    damage(*under(store, "originals/statements/"))
    assert "originals/statements/" in refusal(canary("verify"))
    assert canary("import", file(MARCH)).status == 0
    assert canary("verify", "--json").json["identical"]


def test_protection_records_are_replaced(store, damage, canary, file):
    whole, records = shown(store), file(record_file("first"))
    damage(*under(store, "protection/"))
    assert "--replace" in refusal(canary("protection", "import", records))
    assert canary("protection", "import", "--replace", records).status == 0
    assert shown(store) == whole


def test_market_data_is_healed_by_loading_it_with_replace(store, damage, canary, file):
    prices = file(b"symbol,date,adj_close\nZZZ,2025-01-06,5\n")
    before = set(under(store, "market/prices/"))
    assert canary("hedging", "load", prices).status == 0
    damage(*set(under(store, "market/prices/")) - before)
    assert "--replace" in refusal(canary("hedging", "load", prices))
    assert canary("hedging", "load", "--replace", prices).status == 0
    assert canary("hedging", "load", prices).status == 0


def test_a_run_is_deleted_and_imported_again(store, damage, canary, file):
    whole = shown(store)
    exported = file(result_bytes(StoredRuns(store).find("m")))
    damage(*under(store, "runs/"))
    assert "runs/" in refusal(canary("hedging", "runs", "show", "m"))
    assert canary("hedging", "runs", "delete", "m").status == 0
    assert canary("hedging", "runs", "import", exported).status == 0
    assert shown(store) == whole


@pytest.mark.parametrize(
    ("folder", "command"), [("snapshots/", "edge"), ("runs/", "hedging runs show m")]
)
def test_one_changed_digit_is_damage_and_not_a_result(store, canary, folder, command):
    for key in under(store, folder):
        if key.endswith(".json"):
            store.put(key, store.get(key).replace(b"2025-0", b"2024-0", 1))
    answer = canary(*command.split())
    assert "damaged" in answer.out + answer.err
    assert "2024" not in answer.out
