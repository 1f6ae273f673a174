"""What a command writes reaches its place whole, and replaces none of the user's data."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from canary.common.store.parquet import table_bytes
from tests.faults.desk import MARCH, importing, price_file, publishing
from tests.support.flex import buy, statement, stock

OTHER_FILES = {
    "notes.md": b"# To do\n",
    "index.html": b"<!doctype html>\n<title>Canary</title>\n<p>My bird.",
    "statement.xml": MARCH,
    "packed": gzip.compress(MARCH),
    "closes.txt": price_file(51),
}


@pytest.fixture(autouse=True)
def _reviewed(store):
    importing(statement(buy("03-03", 100, 50, stock("ŁÓDŹ"))))(store)
    publishing(store)


@pytest.mark.parametrize("name", OTHER_FILES)
def test_a_page_replaces_another_file_only_by_force(canary, tmp_path, name):
    path = tmp_path / name
    path.write_bytes(OTHER_FILES[name])

    refused = canary("edge", "--html", path)

    assert (refused.status, refused.out, path.read_bytes()) == (1, "", OTHER_FILES[name])
    assert f"{path} was not written by Canary" in refused.err
    assert canary("edge", "--html", path, "--force").status == 0
    assert canary("edge", "--html", path).status == 0  # it is Canary's now


def test_a_page_replaces_no_export_and_no_folder(canary, tmp_path):
    canary("export", tmp_path)

    assert "not written by Canary" in canary("edge", "--html", tmp_path / "changes.parquet").err
    assert "is not a file" in canary("edge", "--html", tmp_path, "--force").err


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("scores.csv", b"team,change_id,points\nRed,1,3\n"),
        ("scores.csv", b"\nnotes"),
        ("holdings.parquet", b"PAR1 and no more"),
        ("holdings.parquet", None),
    ],
)
def test_an_export_writes_nothing_if_a_file_is_another_programs(canary, tmp_path, name, content):
    (folder := tmp_path / "rows").mkdir()
    if content:
        (folder / name).write_bytes(content)
    else:
        pq.write_table(pa.table({"symbol": ["ACME"]}), folder / name)
    before = (folder / name).read_bytes()

    assert f"{name} was not written by Canary" in canary("export", folder).err
    assert [path.read_bytes() for path in folder.iterdir()] == [before]
    assert [canary("export", folder, *flags).status for flags in (["--force"], [])] == [0, 0]


def test_an_export_replaces_one_with_other_columns_or_without_its_parquet(canary, tmp_path):
    assert canary("export", tmp_path).status == 0
    (tmp_path / "changes.parquet").unlink()
    (tmp_path / "scores.parquet").write_bytes(table_bytes(pa.table({"a": [1], "b": [2]})))
    (tmp_path / "scores.csv").write_text("a,b\n1,2\n")

    assert canary("export", tmp_path).status == 0
    assert (tmp_path / "scores.csv").read_text().startswith("change_id,")


def test_only_the_owner_can_read_a_page_or_an_export(canary, tmp_path):
    folder = tmp_path / "rows"
    for _ in ("new", "left open by an earlier release"):
        canary("export", folder)
        canary("edge", "--html", folder / "page.html")
        assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}
        for path in folder.iterdir():
            path.chmod(0o644)
    assert folder.stat().st_mode & 0o777 == 0o700


def test_a_link_is_written_through(canary, tmp_path):
    (tmp_path / "latest.html").symlink_to(tmp_path / "march.html")

    assert canary("edge", "--html", tmp_path / "latest.html").status == 0
    assert (tmp_path / "march.html").read_text().startswith("<!doctype html>")


def test_csv_is_utf_8_under_any_locale():
    command = [sys.executable, "-m", "canary", "changes", "--csv"]
    latin = os.environ | {"PYTHONIOENCODING": "latin-1"}
    assert "ŁÓDŹ".encode() in subprocess.run(command, env=latin, capture_output=True).stdout


def test_files_are_written_although_nobody_reads_the_output(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-u", "-m", "canary", "export", tmp_path / "rows"]
    status = subprocess.run(command, stdout=writer, stderr=writer).returncode
    os.close(writer)
    assert (status, (tmp_path / "rows" / "scores.csv").is_file()) == (0, True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("words", ["changes --csv", "edge", "edge --json", "--help"])
def test_a_full_disk_is_one_line_of_error(words):
    command = [sys.executable, "-m", "canary", *words.split()]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run(
            command, env=buffered, stdout=full, stderr=subprocess.PIPE, text=True
        )

    assert (ended.returncode, "Traceback" in ended.stderr) == (1, False)
    assert ended.stderr.endswith("Error: The output cannot be written: No space left on device.\n")
