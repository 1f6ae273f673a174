import gzip
import io
import zipfile
from contextlib import nullcontext
from datetime import UTC, date, datetime

import pyarrow as pa
import pytest

from canary.app import inbox
from canary.common.errors import StoreUnavailable
from canary.common.store.parquet import table_bytes
from canary.hedging.store.market.views import MarketReader
from tests.generators.account import SampleAccount
from tests.support.api import ApiClient
from tests.support.flex import buy, statement

NOW = datetime(2025, 5, 1, 12, tzinfo=UTC)
STATEMENT = statement(buy("03-03", 100, 50))
CLOSES = b"symbol,date,close\nACME,2025-03-03,50\nACME,2025-03-04,51\n"
NEWS = "symbol,date,highlights\nAAPL,2025-03-03,Café sales rose\n"


def zipped(**files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return packed.getvalue()


def parquet(*columns):
    return table_bytes(pa.table({name: [] for name in columns}))


@pytest.fixture
def api(store):
    return ApiClient.of(store)


@pytest.fixture
def drop(store):
    def drop(name, body):
        return inbox.ingest(store, f"inbox/{name}", lambda: nullcontext(io.BytesIO(body)), now=NOW)

    return drop


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (STATEMENT, "statements"),
        (b"\xef\xbb\xbf\r\n" + STATEMENT, "statements"),
        (STATEMENT.decode().encode("utf-16"), "statements"),
        (gzip.compress(STATEMENT), "statements"),
        (zipped(a_note=b"Last year's", statement=STATEMENT), "statements"),
        (b'{"kind": "execution"}\n', "protection"),
        (CLOSES, "prices"),
        (b"<TICKER>,<DATE>,<CLOSE>\n", "prices"),
        (b"[Daily closes]\nDate,Close\n", "prices"),
        (b"symbol,date,close,adj_close\n", "prices"),
        (b"Date,Adj Close\n", "prices"),
        (parquet("date", "close"), "prices"),
        (b"PAR1 cut short", "prices"),
        (b"id,symbol,date,close,adj_close\n", "hedging"),
        (b"Ticker;Date;Adjusted Close\r", "hedging"),
        (f"A title\n\n{NEWS}".encode("utf-16"), "hedging"),
        (zipped(news=NEWS), "hedging"),
        (b'{"symbols": ["AAPL"], "created_at": "2025-01-06", "headline": "News"}\n', "hedging"),
        (parquet("date", "prices", "news"), "hedging"),
        (parquet("symbol", "date", "mda_content"), "hedging"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_is_told_by_its_content_whatever_its_name(body, kind):
    assert inbox.kind_by_content("upload", io.BytesIO(body)) == kind


def test_each_upload_is_published_and_a_second_copy_changes_nothing(drop, api):
    def first_day_impact():
        (change,) = api.get("/api/edge/changes").json["changes"]
        return change["scores"][0]["decision_impact_base"]

    assert drop("a.xml", STATEMENT).outcome == "imported"
    assert first_day_impact() is None
    drop("closes.csv", CLOSES)
    review = api.get("/api/edge").json

    # 100 shares, bought at 50, closed at 51.
    assert first_day_impact() == 100
    drop("again.xml", STATEMENT)
    assert api.get("/api/edge").json == review


def test_protection_records_are_taken(drop):
    records = SampleAccount().protection_jsonl()

    result = drop("orders.jsonl", records)

    assert (result.outcome, result.kind) == ("imported", "protection")
    assert "its records wait" in result.warnings[0]


def test_a_subfolder_overrules_the_content(drop, store):
    result = drop("Hedging/2025/pool.csv", CLOSES.replace(b"ACME", b"AAPL"))

    assert result.kind == "hedging"
    assert "no adjusted close" in result.warnings[0]
    assert MarketReader(store).view().last_date("AAPL") == date(2025, 3, 4)


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("a.xml", b"", "empty"),
        ("a.zip", zipped(), "empty archive"),
        ("a.xml.gz", gzip.compress(STATEMENT)[:-20], "damaged"),
        ("a.pdf", b"%PDF-1.7", "PDF"),
        ("env.duckdb", b"\0" * 8 + b"DUCK" + b"\0" * 8, "canary hedging load"),
        ("prices/a.xml", STATEMENT, "XML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_stores_no_object(drop, store, name, body, cause):
    result = drop(name, body)

    assert result.outcome == "refused"
    assert f"inbox/{name}" in result.message
    assert cause in result.message
    assert list(store.objects("")) == []


def test_a_refusal_stays_in_the_status_until_a_file_of_that_name_is_accepted(drop, api):
    drop("march.xml", STATEMENT[:-40])
    drop("other.xml", STATEMENT)
    assert "inbox/march.xml" in api.get("/api/reporting").body.decode()

    drop("march.xml", STATEMENT)

    assert "inbox/march.xml" not in api.get("/api/reporting").body.decode()


def test_a_retry_publishes_what_a_failed_attempt_had_imported(drop, api, monkeypatch):
    def unavailable(*_, **__):
        raise StoreUnavailable("No answer.")

    with monkeypatch.context() as patched:
        patched.setattr(inbox, "publish", unavailable)
        with pytest.raises(StoreUnavailable):
            drop("a.xml", STATEMENT)

    drop("a.xml", STATEMENT)

    assert len(api.get("/api/edge/changes").json["changes"]) == 1


@pytest.mark.parametrize("name", ["prices/", ".DS_Store", "__MACOSX/a.xml", "2025/Thumbs.db"])
def test_folders_and_the_files_that_systems_leave_in_them_are_ignored(drop, home_folder, name):
    assert drop(name, b"").outcome == "ignored"
    assert not home_folder.exists()
