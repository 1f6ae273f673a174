"""Every import takes the same forms of a file, and names what it passes over."""

import gzip
import io
import zipfile
from datetime import date

import openpyxl
import pytest

from canary.common.errors import BadInput
from canary.common.files.unpack import documents
from canary.edge.jobs.imports.uploads import read_uploads
from canary.hedging.data.files import read_stream
from canary.prices.jobs.imports import price_intake
from tests.faults.desk import zipped
from tests.generators.account import SampleAccount
from tests.generators.activity.statement import activity_csv
from tests.support.closes import price_file
from tests.support.files import ods, xlsx
from tests.support.flex import buy, statement
from tests.support.hedging import FILES

SAVED_AS = [xlsx, ods, lambda **sheets: gzip.compress(zipped(book=xlsx(**sheets)))]
CLOSES = "Date,Close\n2025-03-03,1.234\n2025-03-04,1.25\n2025-03-05,#N/A\n"


@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_workbook_gives_the_closes_of_its_csv(saved):
    content = saved(Notes="Downloaded on,Monday\n", ACME=CLOSES, Empty="")
    intake = price_intake()

    (file,) = intake.stream("closes", io.BytesIO(content))

    assert file.series[0][:3] == ("ACME", "", ("2025-03-03 2025-03-04", "1.234 1.25"))
    assert [name[-7:] for name in intake.passed_over] == ["[Notes]"]


@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_workbook_gives_the_market_of_its_sheets(saved):
    def contents(content):
        batch = read_stream("market", io.BytesIO(content))
        return [each.series for (each,) in batch.prices.values()], batch.news, batch.filings

    files = {name: text.replace("0123456789", "Text") for name, text in FILES.items()}
    assert contents(saved(**files)) == contents(zipped(**files))


@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_workbook_gives_the_evidence_of_its_statement(saved):
    text = activity_csv(SampleAccount(last=date(2025, 2, 14), first=date(2025, 1, 1))).decode()

    (plain,), (book,) = (read_uploads("s", io.BytesIO(c)) for c in (text.encode(), saved(a=text)))

    assert book.reading.accounts == plain.reading.accounts


def test_a_workbook_is_held_to_the_limit_on_cells():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active.cell(1, 10_001).value = "x"
    book.save(saved)

    with pytest.raises(BadInput, match="10,000 columns"):
        list(documents("wide.xlsx", saved))


def sparse_xlsx(value):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = "x"
    book.active.cell(1_000_000, 90, value).number_format = "0.00"
    book.save(saved)
    return saved


def sparse_ods(value):
    gap = (
        '<table:table-row table:number-rows-repeated="999998"><table:table-cell/></table:table-row>'
        '<table:table-row><table:table-cell table:number-columns-repeated="89"/>'
    )
    with zipfile.ZipFile(io.BytesIO(ods(a=f'x\n"{value or ""}"\n'))) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    before, _, after = parts["content.xml"].rpartition("<table:table-row>")
    return io.BytesIO(zipped(**parts | {"content.xml": before + gap + after}))


@pytest.mark.parametrize("sparse", [sparse_xlsx, sparse_ods])
def test_a_far_cell_is_refused_before_room_is_made_for_it_unless_it_is_empty(sparse, monkeypatch):
    assert [each.read() for each in documents("book", sparse(None))] == [b"x\n"]

    monkeypatch.delattr("python_calamine.CalamineWorkbook")
    with pytest.raises(BadInput, match="row 1,000,000, has more than 16,000,000 cells"):
        list(documents("book", sparse("stray")))


@pytest.mark.parametrize(
    ("command", "taken"),
    [
        ("import", {"march.txt"}),
        ("prices import", {"ACME.xlsx"}),
        ("hedging load", {"ACME.xlsx", "news.csv"}),
    ],
)
def test_each_import_takes_its_own_from_a_folder_and_names_the_rest(
    canary, tmp_path, command, taken
):
    files = {
        "march.txt": statement(buy("03-03", 1, 10)),
        "ACME.xlsx": xlsx(Sheet1=price_file([10, 11]).decode()),
        "news.csv": FILES["news.csv"].encode(),
        "printout.pdf": b"%PDF-1.7\n\xe2\xe3\0\0",
        "letter.docx": zipped(**{"[Content_Types].xml": "<a/>"}),
        "empty.xml": b"",
    }
    (folder := tmp_path / "downloads").mkdir()
    for name, content in (files | {".DS_Store": b"\0"}).items():
        (folder / name).write_bytes(content)

    done = canary(*command.split(), folder)

    assert done.status == 0
    passed_over = "".join(done.err.partition("Passed over")[2].split())
    assert {name for name in (*files, ".DS_Store") if name in passed_over} == files.keys() - taken
    assert all(canary(*command.split(), folder / name).status for name in files.keys() - taken)


@pytest.mark.parametrize("words", ["dmy", "dd/MM/yyyy", "%d.%m.%Y", "day-first"])
def test_every_import_takes_the_same_words_for_a_date_format(canary, tmp_path, words):
    (prices := tmp_path / "ACME.csv").write_text("date,close\n01/02/2024,10\n")
    (flex := tmp_path / "a.xml").write_bytes(statement())

    for command in (("prices", "import", prices), ("hedging", "load", prices), ("import", flex)):
        done = canary(*command, "--date-format", words)
        assert (done.status, "2024-02-01" in done.out) == (0, flex not in command)
        assert canary(*command, "--date-format", "soon").status == 2
