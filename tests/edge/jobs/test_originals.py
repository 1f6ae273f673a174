"""Kept files: how they are decoded, known again, and read again."""

import io
import zipfile
from pathlib import Path
from unittest import mock

import pytest

from canary.common.store.folder import FolderStore
from canary.common.store.originals import all_originals
from canary.edge.jobs.imports import uploads
from canary.edge.jobs.imports.statements import import_statements
from canary.edge.jobs.upkeep import originals
from canary.edge.statements.files import read_file
from canary.edge.store.accounts import read_catalog
from canary.edge.store.evidence import get_evidence
from tests.faults.desk import price_file
from tests.support.flex import ACCOUNT, ACME, Row, buy, cash, statement
from tests.support.review import NOW

RELEASED = Path(__file__).parents[2] / "formats" / "store-1.zip"
POLISH = statement(buy("03-04", 100, 50, ACME | {"symbol": "ŁÓDŹ"})).decode()
DECLARED = '<?xml version="1.0" encoding="ISO-8859-2"?>\n' + POLISH


def keep(store, xml):
    return import_statements(store, "s.xml", io.BytesIO(xml), now=NOW)


def symbol(xml):
    chunks = [xml[at : at + 2**16] for at in range(0, len(xml), 2**16)]
    return read_file("s.xml", lambda: chunks).accounts[ACCOUNT].trades[0].symbol


def test_xml_goes_by_its_declaration_and_the_import_names_it(store):
    assert symbol(DECLARED.encode("iso-8859-2")) == symbol(DECLARED.encode("utf-8-sig")) == "ŁÓDŹ"
    assert "read as iso8859-2" in keep(store, DECLARED.encode("iso-8859-2")).warnings[0]


STRAY = POLISH.encode().replace(b"example", b"\x81\xe9")
ONCE_ACCEPTED = {
    "a declaration that an editor left": DECLARED.encode(),
    "a declaration of ASCII": DECLARED.replace("ISO-8859-2", "US-ASCII").encode(),
    "a declaration of nothing known": DECLARED.replace("ISO-8859-2", "rot13").encode(),
    "a stray byte after a BOM": b"\xef\xbb\xbf" + STRAY,
    "UTF-16 with a line feed added": DECLARED.encode("utf-16") + b"\n",
    "UTF-32": DECLARED.encode("utf-32"),
}


@pytest.mark.parametrize("way", ONCE_ACCEPTED)
def test_a_file_that_belies_its_declaration_is_still_read(way):
    assert symbol(ONCE_ACCEPTED[way]) == "ŁÓDŹ"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-be"])
def test_the_first_accent_may_come_late(encoding):
    late = POLISH.replace("ŁÓDŹ", "NESTLÉ").replace("<Trades>", " " * 200_000 + "<Trades>")

    assert symbol((late + "\n" * 200_000).encode(encoding)) == "NESTLÉ"


def test_an_encoding_that_is_given_replaces_the_first_reading_and_is_kept(canary, tmp_path):
    (file := tmp_path / "s.xml").write_bytes(POLISH.encode("iso-8859-2"))
    canary("import", file)

    assert "encoding 'utf-8'" in canary("import", file, "--encoding", "utf-8").err
    assert canary("import", file, "--encoding", "iso-8859-2", "--json").json["new"]
    assert [each["symbol"] for each in canary("changes", "--json").json["changes"]] == ["ŁÓDŹ"]
    assert canary("verify", "--json").json["identical"]


def test_a_malformed_value_that_only_adds_detail_is_missing():
    xml = statement(Row("ChangeInNAV", {"startingValue": 1, "twr": "NaN", "billPay": "-5"}))

    [change] = read_file("s.xml", lambda: [xml]).accounts[ACCOUNT].nav_changes

    assert (change.starting, change.twr, change.bill_pay) == (1, None, -5)


def test_a_file_that_is_held_is_not_parsed_and_says_the_same(store):
    xml = statement(buy("03-03", 100, 50), cash("03-04", 1, "Windfall"))
    first = keep(store, xml)

    with mock.patch.object(uploads, "read_file", side_effect=AssertionError):
        again = keep(store, xml)

    assert (again.new, again.periods, again.warnings) == (False, first.periods, first.warnings)


def test_reading_again_parses_each_file_once_and_gives_the_same_evidence(store, monkeypatch):
    for day in ("03-03", "03-04", "03-05"):
        one, other = (statement(buy(day, 1, 50), first=day, account=a) for a in ("U1111", "U2222"))
        keep(store, one.partition(b"</FlexStatements>")[0] + other.partition(b"ments>")[2])
    before = [account.evidence for account in read_catalog(store).accounts]
    monkeypatch.setattr(originals, "_UNFOLDED_ROWS", 1)

    with mock.patch.object(originals, "read_file", wraps=originals.read_file) as reading:
        originals.refold(store)

    assert reading.call_count == 3
    assert [account.evidence for account in read_catalog(store).accounts] == before
    assert len(before) == 2


class TestAfterAnUpgrade:
    @pytest.fixture
    def store(self, home_folder):
        with zipfile.ZipFile(RELEASED) as archive:
            archive.extractall(home_folder)
        return FolderStore(home_folder)

    def test_the_first_job_reads_the_originals_again_and_ids_stay(self, canary, store, tmp_path):
        def ids():
            return [each["id"] for each in canary("changes", "--json").json["changes"]]

        def values():
            evidence = get_evidence(store, read_catalog(store).accounts[0].evidence)
            return [position.value for position in evidence.open_positions]

        before = ids()
        (tmp_path / "prices.csv").write_bytes(price_file(51, of="ZZZ"))
        assert not any(values())

        assert canary("prices", "import", tmp_path / "prices.csv").status == 0

        assert all(values())
        assert ids() == before
        assert canary("verify", "--json").json["identical"]

    def test_a_lost_original_costs_no_evidence_and_no_import(self, canary, store, tmp_path):
        store.put(all_originals(store)[0].object_key, b"")
        (tmp_path / "s.xml").write_bytes(statement(first="04-01", account="U0001234"))

        [warning] = canary("import", tmp_path / "s.xml", "--json").json["warnings"]

        assert "Importing the same file again restores it" in warning
        assert len(canary("changes", "--json").json["changes"]) == 29
