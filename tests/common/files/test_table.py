import csv
import io
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canary.common.errors import BadInput
from canary.common.files import cells, delimited
from canary.common.files.text import Decoded, decode
from tests.support.files import dated_table as read
from tests.support.files import document

CLEAN = "date,note\n2025-01-02,café\n2025-01-03,b\n"


def parquet(**columns):
    sink = io.BytesIO()
    pq.write_table(pa.table(columns), sink)
    return sink.getvalue()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_any_encoding_and_line_end_gives_the_same_text(encoding, end):
    assert decode("f.csv", CLEAN.replace("\n", end).encode(encoding)) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        "sep=~\n" + CLEAN.replace(",", "~"),
        'My 5" export\nmade today,,\n\n' + CLEAN,
        '"An open quote\n' + CLEAN,
        CLEAN.replace("\n", "\n,\n\n"),
        CLEAN + "\nDownloaded from a site on 01-05-2025\nTotal,2\n",
        CLEAN.replace("date,note", '" DATE ","<Note>"'),
        CLEAN.replace("é\n", "é,,\ndate,note\n"),
        CLEAN.rstrip(),
    ],
)
def test_any_layout_gives_the_same_cells(text):
    table = read(text)

    assert list(table.require("date")) == ["2025-01-02", "2025-01-03"]
    assert list(table.require("note")) == ["café", "b"]


def test_a_row_is_placed_on_the_line_where_it_begins():
    long = "x" * 500_000
    table = read(f'title\ndate,note\n2025-01-02,"one\r\n""two"""\n\n2025-01-03,"{long}"\n')

    assert list(table.require("note")) == ['one\n"two"', long]
    assert [table.where(0), table.where(1)] == ["f.csv, line 3", "f.csv, line 6"]


@given(st.lists(st.lists(st.sampled_from(["", " ", "1", "date", "note", "Total"]), max_size=3)))
@settings(max_examples=300)
def test_a_file_without_quotes_reads_like_one_with_them(rows):
    def outcome(header):
        try:
            table = read(header + "".join(",".join(row) + "\n" for row in rows))
        except BadInput as error:
            return error.message
        return [column.to_pylist() for column in table.columns], list(table.lines)

    assert outcome("date,note\n") == outcome('"date",note\n')


def test_a_dated_last_row_is_no_footer():
    assert len(read("symbol,date\nAAPL,2025-01-02\nSUM,2025-01-02\n")) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "f.csv is empty"),
        ("day;close\n1;2\n", "needs a header row with a date. It has 'day', 'close'"),
        ("<!DOCTYPE html><p>Are you human?", "web page"),
        ('[{"day": 1}]', "is JSON"),
        (b"%PDF-1.7", "PDF"),
        (b"date,a\n\0\0\x01,2\n" + b"x" * 400, "binary data"),
        (b"PAR1 cut short", "damaged or incomplete parquet"),
        ('date,note\n2025-01-02,"open\n2025-01-03,b\n', "line 2: a quote is opened"),
        ("date,close\n2025-01-02,1,234.5\n", "line 2: the row has 3 cells"),
        ("date,close,volume\n2025-01-02,12.5,9\n2025-01-03,1", "line 3: the file ends in mid-row"),
    ],
)
def test_a_refusal_names_its_cause(content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


def test_two_different_columns_with_one_heading_are_refused():
    with pytest.raises(BadInput, match="2 different columns headed 'Close'"):
        read("date,Close,close\n2025-01-02,1,2\n").find("close")


def test_files_past_the_limits_are_refused(monkeypatch):
    monkeypatch.setattr(cells, "MAX_ROWS", 1)
    monkeypatch.setattr(delimited, "MAX_ROWS", 1)
    for content in (CLEAN, parquet(date=[1, 2])):
        with pytest.raises(BadInput, match="more than 1 rows"):
            read(content)
    with pytest.raises(BadInput, match="larger than 1 MiB"):
        document(bytes(2**20 + 1)).read(2**20)


def test_parquet_text_that_is_not_utf8_is_refused():
    damaged = pa.array([b"\x8b"]).view(pa.string())

    with pytest.raises(BadInput, match="damaged"):
        read(parquet(date=["2025-01-02"], note=damaged))


def test_parquet_values_are_read_as_they_print():
    tokyo_midnight = datetime(2022, 1, 3, 15, tzinfo=UTC)
    table = read(
        parquet(
            Date=pa.array([tokyo_midnight, None], pa.timestamp("ns", "Asia/Tokyo")),
            close=pa.array([1.234, float("nan")], pa.float32()),
        )
    )

    assert list(table.require("date")) == ["2022-01-04 00:00:00+09:00", ""]
    assert list(table.require("close")) == ["1.234", "nan"]
    assert table.where(1) == "f.csv, row 2"


@pytest.mark.parametrize("end", ["\r\n", "\r", "\r\r\n"])
def test_a_line_end_or_a_letter_may_lie_across_two_blocks(end):
    for padding in range(2**16 - 4, 2**16 + 1):
        lines = ["x" * padding + last for last in ("", "é")] + ["y" * 2**17]
        for first in lines[:2]:
            data = end.join([first, *lines, ""]).encode()
            chunks = [data[at : at + 2**16] for at in range(0, len(data), 2**16)]

            assert list(Decoded(chunks).lines()) == [f"{line}\n" for line in (first, *lines)]


def test_footers_and_lines_hold_across_batches(monkeypatch):
    monkeypatch.setattr(delimited, "_BATCH_CELLS", 2)
    rows = "".join(f"2025-01-0{day},{day}\n" for day in range(1, 8))

    table = read(f"date,note\n{rows}Total,28\nSource: a site\nEnd,\n")

    assert (list(table.require("note")), table.where(6)) == (list("1234567"), "f.csv, line 8")


def test_a_long_cell_changes_no_limit_of_the_users_own_program():
    assert len(read(f"date,note\n2025-01-02,{'x' * 200_000}\n")) == 1
    assert csv.field_size_limit() == 131_072


def test_a_parquet_row_group_that_claims_more_rows_than_its_file_is_refused():
    """One that claimed billions took 16 GiB, since Arrow makes room for them before it reads."""
    file = io.BytesIO()
    pq.write_table(pa.table({"date": ["2025-01-02"] * 13}), file, store_schema=False)
    before, _, after = file.getvalue().rpartition(b"\x16\x1a")  # the footer's last count of 13
    damaged = before + b"\x16\x7e" + after
    about = pq.read_metadata(io.BytesIO(damaged))
    assert (about.num_rows, about.row_group(0).num_rows) == (13, 63)

    with pytest.raises(BadInput, match="damaged or incomplete parquet"):
        read(damaged)
