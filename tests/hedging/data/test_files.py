import gzip
import io
import sys
import zipfile
from datetime import datetime, timedelta

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from canary.common.errors import BadInput
from canary.common.files.intake import FileOptions
from canary.hedging.data.files import read_paths, read_stream
from canary.hedging.model.market.records import Bar, Filing, NewsItem
from tests.support.hedging import FILES, january, write_small_market

MONDAYS = [january(6) + timedelta(weeks=week) for week in range(9)]


def read(text, name="file.csv", **options):
    data = text if isinstance(text, bytes) else text.encode()
    return read_stream(name, io.BytesIO(data), FileOptions(**options))


def bars(batch):
    return {symbol: one.series.bars() for symbol, (one,) in batch.prices.items()}


def contents(batch):
    return bars(batch), batch.news, batch.filings, batch.same_day


@pytest.fixture
def folder(tmp_path):
    return write_small_market(tmp_path / "csv")


@pytest.fixture
def database(folder, tmp_path):
    (tmp_path / "parquet").mkdir()
    with duckdb.connect(tmp_path / "env.duckdb") as db:
        for name in ("prices", "news", "filings"):
            db.read_csv(folder / f"{name}.csv").create(name)
            db.table(name).write_parquet(str(tmp_path / "parquet" / f"{name}.parquet"))
    return tmp_path / "env.duckdb"


def test_duckdb_parquet_and_csv_give_the_same_data(folder, database, tmp_path):
    batch = read_paths([folder])
    assert bars(batch)["MSFT"][january(8)] == Bar(220, 1008)
    assert batch.news["AAPL"]["4"] == NewsItem(january(11), "4", None)
    assert batch.filings["AAPL"][january(14), "10-Q"].risk is None
    assert contents(read_paths([database])) == contents(batch)
    assert contents(read_paths([tmp_path / "parquet"])) == contents(batch)


def test_without_the_extra_a_duckdb_file_names_the_way_out(database, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(BadInput, match="duckdb extra"):
        read_paths([database])


def test_a_damaged_duckdb_file_is_named(database):
    database.write_bytes(database.read_bytes()[:5000])
    with pytest.raises(BadInput, match="cannot be read as a DuckDB file"):
        read_paths([database])


def test_an_older_news_table_has_times_and_titles(tmp_path):
    row = {"id": 1, "symbol": "AAPL", "date": datetime(2025, 1, 6, 23, 30), "title": "Title"}
    pq.write_table(pa.Table.from_pylist([row | {"highlights": "Body"}]), tmp_path / "old.parquet")
    assert read_paths([tmp_path]).news == {"AAPL": {"1": NewsItem(january(7), "1", "Body")}}


@pytest.mark.parametrize(
    "news",
    [
        [["one", "two"], None],
        [[{"summary": "one", "text": "no"}, {"summary": None, "text": "two"}], []],
    ],
)
def test_the_per_symbol_layout_holds_news_and_filings_beside_each_price(tmp_path, news):
    columns = {"date": ["2025-01-06", "2025-01-07"], "prices": [100.5, None], "news": news}
    columns |= {"10k": [None, ["Part 1", "Part 2"]], "10q": ["[1] A note", None]}
    pq.write_table(pa.table(columns), tmp_path / "TSLA-00000-of-00001.parquet")
    batch = read_paths([tmp_path])
    assert bars(batch) == {"TSLA": {january(6): Bar(100.5, None)}}
    texts = {key: item.text for key, item in batch.news["TSLA"].items()}
    assert texts == {"TSLA|2025-01-06|0": "one", "TSLA|2025-01-06|1": "two"}
    assert sorted(batch.filings["TSLA"].values()) == [
        Filing(january(6), "10-Q", "[1] A note", None),
        Filing(january(7), "10-K", "Part 1\n\nPart 2", None),
    ]
    assert batch.warnings == []


def test_the_close_stands_in_only_for_a_symbol_with_no_adjusted_close_at_all():
    batch = read(
        "symbol,date,close,adj_close\nSPY,2025-01-06,10,9\nSPY,2025-01-07,11,\nQQQ,2025-01-06,20,\n"
    )
    assert bars(batch) == {"SPY": {january(6): Bar(9)}, "QQQ": {january(6): Bar(20)}}
    assert "no adjusted close for QQQ," in batch.warnings[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("AAPL.csv", "Date,Close,Adj Close\n2025-01-13,1,1234.5\n"),
        ("aapl_us_d.csv", "Date,Close\n2025-01-13,1234.5\n"),
        ("HistoricalData_AAPL.csv", 'Date,Close/Last\n01/13/2025,"$1,234.50"\n'),
        ("x.csv", "Kurse\r\n\r\nTicker;Datum;Adj Close\r\n aapl ;13.01.2025;1.234,5\r\n"),
        ("x.csv", "Price,Adj Close,Close\nTicker,AAPL,AAPL\nDate,,\n2025-01-13,1234.5,1\n"),
        ("x.csv", "symbol,date,close\n\uff21APL.,2025-01-13,1234.5\n"),
        ("AAPL.csv", ("Date,Close\n" + '2025-01-13,"£1,234.50"\n' * 900).encode("cp1252")),
        ("x.csv", "Date,AAPL\n2025-01-13,1234.5\n"),
        ("AAPL.csv.gz", gzip.compress(b"Date,Close\n2025-01-13,1234.5\n", mtime=0)),
    ],
    ids=range(9),
)
def test_ordinary_downloads_give_the_adjusted_close(name, text):
    assert bars(read(text, name)) == {"AAPL": {january(13): Bar(1234.5)}}


def test_other_files_are_left_out_of_a_folder_or_an_archive_but_refused_by_name(folder):
    (folder / "scores.csv").write_text("agent,sharpe\na,1\n")
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("prices.csv", FILES["prices.csv"])
        zipped.writestr("README.md", "About the data")
    for batch in (read_paths([folder]), read(archive.getvalue(), "data.zip")):
        assert batch.symbols() == ["AAPL", "MSFT"]
        assert [warning[:11] for warning in batch.warnings] == ["Passed over"]
    with pytest.raises(BadInput, match="needs a header row"):
        read_paths([folder / "scores.csv"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("symbol,date,adj_close\nA,2025-01-06,1e15\n", "a price of A is too large"),
        ("symbol,date,adj_close\nA,2025-01-06,1\nA,2025-01-06,2\n", "another close on line 2"),
        ("symbol,date,close\n" + "".join(f"A,{day},5\n" for day in MONDAYS), "weekly bars"),
        (
            "symbol,date,adj_close\nA,2025-01-06,x\n",
            "line 2: 'x' under 'adj_close' is not a number",
        ),
        ("symbol,date,adj_close\nA,2025-02-30,3\n", "line 2: '2025-02-30'"),
        (
            "symbol,date,adj_close\nA,,3\nA,2025-01-06,3\n",
            "line 2: the row has a close but no date",
        ),
        ("symbol,date,adj_close\n,2025-01-06,3\n", "Give --symbol"),
        ("id,symbol,date\n1,A,2025-01-06\n", "prices, highlights or mda_content"),
        ("date,adj_close\n2025-01-06,3\n", "Give --symbol"),
        ("symbol,date,close\nA,2025-01-06 09:30,3\nA,2025-01-06 09:31,4\n", "intraday bars"),
        ("symbol,date,mda_content\nA,2025-01-06,text\n", "no document_type column"),
    ],
)
def test_bad_rows_are_named(text, message):
    with pytest.raises(BadInput) as refusal:
        read(text)
    assert message in refusal.value.message


def test_a_bar_stamped_at_berlins_midnight_is_not_seen_a_day_early():
    rows = "symbol,date,adj_close\n{},2025-01-06 23:00:00+00:00,100\n"

    assert list(bars(read(rows.format("SAP.DE")))["SAP.DE"]) == [january(7)]
    with pytest.raises(BadInput, match="could be of that day or the next"):
        read(rows.format("SAP"))
