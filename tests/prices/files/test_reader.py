import io
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canary.common.errors import BadInput
from canary.prices.files.names import symbol_in_name
from canary.prices.model.tickers import parse_ticker
from tests.support.files import read_prices

MONDAY, TUESDAY = date(2025, 3, 17), date(2025, 3, 18)
CLOSES = {MONDAY: Decimal("1210.5"), TUESDAY: Decimal("1198.25")}


def read(text, name="ACME.csv", **flags):
    content = text.encode() if isinstance(text, str) else text
    series = read_prices(name, content, **flags).series
    return {one.conid or one.symbol: one.packed.unpack() for one in series}


@pytest.mark.parametrize(
    "text",
    [
        "Date,Close\n2025-03-17,1210.5\n2025-03-18,1198.25\n",
        "Date,Adj Close,Close\n2025-03-18,9,1198.25\n2025-03-17,9,1210.50\n",
        "date,close,adjClose\n2025-03-17,,1210.5\n2025-03-18,,1198.25\n",
        '"Date","Price","Vol."\n"03/18/2025","1,198.25","5.9M"\n"03/17/2025","1,210.50",""\n',
        "Date,Close/Last\n03/18/2025,$1198.25\n03/17/2025,$1210.50\n",
        "Kurse\n\nDatum;Schlusskurs\n17.03.2025;1.210,50\n18.03.2025;1.198,25\nQuelle: Bank\n",
        "Date,Close (USD)\n17-Mar-25,1210.5\n18-Mar-25,1198.25\n",
        ",Open,Close\n2025-03-17 00:00:00+09:00,1,1210.5\n2025-03-18 00:00:00+09:00,1,1198.25\n",
        "Price,Close,Open\nTicker,ACME,ACME\nDate,,\n2025-03-17,1210.5,1\n2025-03-18,1198.25,1\n",
        "Close,Price\nACME,Ticker\n,Date\n1210.5,2025-03-17\n1198.25,2025-03-18\n",
        "Price,Close\n2025-03-17,1210.5\n2025-03-18,1198.25\n",
        "<TICKER>,<DATE>,<TIME>,<CLOSE>\nACME,20250317,000000,1210.5\nACME,20250318,0,1198.25\n",
        "Date,Close\n2025-03-14,null\n2025-03-17,1210.5\n2025-03-17,1210.5\n2025-03-18,1198.25\n",
        "Date,Close\n2025-03-13,-1\n2025-03-14,0\n2025-03-17,1210.5\n2025-03-18,1198.25\n",
    ],
)
def test_each_layout_gives_the_same_closes(text):
    assert read(text) == {"ACME": CLOSES}


@pytest.mark.parametrize(
    "text",
    [
        "symbol,date,close\nAA,2025-03-17,1\nBB,2025-03-17,2\naa ,2025-03-18,3\n",
        "date,Ticker,close\n2025-03-18,AA,3\n2025-03-17,AA,1\n2025-03-17,BB,2\n",
        "Date,AA,BB\n2025-03-17,1,2\n2025-03-18,3,\n",
        "Price,Close,Close,Open\nTicker,AA,BB,AA\nDate,,,\n2025-03-17,1,2,9\n2025-03-18,3,,9\n",
        "Ticker,AA,AA,BB\nPrice,Open,Close,Close\nDate,,,\n2025-03-17,9,1,2\n2025-03-18,9,3,\n",
        "Date,AA.Close,AA.Adjusted,BB.Close\n2025-03-17,1,9,2\n2025-03-18,3,9,NA\n",
    ],
)
def test_long_and_wide_files_give_each_symbol_its_own(text):
    assert read(text) == {"AA": {MONDAY: 1, TUESDAY: 3}, "BB": {MONDAY: 2}}


def test_a_wide_file_may_have_tickers_that_read_like_fields():
    assert list(read("Date,AA,OPEN,LOW\n2025-03-17,1,2,3\n")) == ["AA", "OPEN", "LOW"]
    with pytest.raises(BadInput, match="no close column"):
        read("DATE,OPEN,HIGH,LOW\n2025-03-17,1,2,3\n")


def test_parquet_with_a_conid_column():
    sink = io.BytesIO()
    columns = {"conid": [7, 7], "date": [MONDAY, TUESDAY], "close": [1210.5, 1198.25]}
    pq.write_table(pa.table(columns), sink)

    assert read(sink.getvalue(), "closes.parquet") == {"7": CLOSES}


def test_an_exchange_column_tells_two_listings_apart():
    text = "symbol,exchange,date,close\nSAN,BM,2025-03-17,6\nSAN,SBF,2025-03-17,99\n"

    assert read(text) == {"SAN.MC": {MONDAY: 6}, "SAN.PA": {MONDAY: 99}}


def test_single_precision_noise_is_removed_and_real_digits_are_not():
    text = "Date,Close\n2025-03-17,380.29998779296875\n2025-03-18,712345.67\n"

    assert read(text)["ACME"] == {MONDAY: Decimal("380.3"), TUESDAY: Decimal("712345.67")}


def test_the_flag_names_one_symbol_and_picks_from_several():
    assert read("date,close\n2025-03-17,1\n", symbol="brk-b") == {"BRK.B": {MONDAY: 1}}
    several = "symbol,date,close\nAA,2025-03-17,1\nBB,2025-03-17,2\n"
    assert read(several, symbol="bb") == {"BB": {MONDAY: 2}}
    with pytest.raises(BadInput, match="holds 2 symbols, but not CC"):
        read(several, symbol="CC")


def every(days):
    return "".join(f"{MONDAY + timedelta(days=days * at)},{at + 1}\n" for at in range(9))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,close\n20250317  12:37:00,1\n20250317  12:38:00,2\n", "intraday bars"),
        ("date,time,close\n20250317,12:37,1\n20250317,12:38,2\n", "intraday bars"),
        ("date,close\n" + every(7), "weekly bars"),
        ("date,close\n2024-12-02,1\n" + every(7), "weekly bars"),
        ("date,close\n" + every(91), "quarterly bars"),
        ("date,close\n" + every(30), "monthly bars"),
        ("date,close\n2025-03-17,1\n2025-03-17,2\n", "line 3: 2025-03-17 has another .* line 2"),
        ("date,close\n2025-03-17,1\n,2\n", "line 3: the row has a close but no date"),
        ("symbol,date,close\nAA,2025-03-17,1\n,2025-03-18,2\n", "line 3: .* no symbol"),
        ("symbol,date,close\n=1+1,2025-03-17,1\n", "line 2: '=1\\+1' is not a symbol"),
        ("conid,date,close\n2.7E+08,2025-03-17,1\n", "line 2: .* is not a conid"),
        ("Date,Open,Volume\n2025-03-17,1,2\n", "no close column. It has 'Date', 'Open'"),
        ("date,close\n", "no closes above zero"),
    ],
)
def test_a_refusal_names_its_cause(text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("MSTR.csv", "MSTR"),
        ("inbox/prices/mstr (2).CSV.gz", "MSTR"),
        ("all.zip: 2025/MSTR.csv", "MSTR"),
        ("yahoo-classic_ADBE.csv", "ADBE"),
        ("stooq_aapl_us_d.csv", "AAPL.US"),
        ("brk-b_us_d.csv", "BRK.B.US"),
        ("BRK B.csv", "BRK.B"),
        ("cboe_VIX_History.csv", "VIX"),
        ("^VIX.csv", "VIX"),
        ("AAPL Historical Data - Copy.csv", "AAPL"),
        ("Download Data - STOCK_US_XNAS_AAPL.csv", "AAPL"),
        ("AAPL_2024-01-01_2025-01-01.parquet", "AAPL"),
        ("aapl-2024.csv", "AAPL"),
        ("mstr-daily.csv", "MSTR"),
        ("NASDAQ_AAPL, 1D.csv", "AAPL"),
        ("LSE_VOD, 1D.csv", "VOD.L"),
        ("yfinance-history_4063.T.csv", "4063.T"),
        ("0700.HK.csv", "700.HK"),
        ("yahoo_T.csv", "T"),
        ("D.csv", "D"),
        ("MAX Historical Data.csv", "MAX"),
        ("TSLA-00000-of-00001.parquet", "TSLA"),
        ("MSTR.xlsx [Tabelle1]", "MSTR"),
        ("Book1.ods [MSTR]", "MSTR"),
        ("prices.csv", None),
        ("HistoricalData_1680000000000.csv", None),
        ("AAPL_MSFT.csv", None),
        ("S&P 500 Historical Data.csv", None),
    ],
)
def test_the_symbol_in_a_files_name(name, symbol):
    found = symbol_in_name(name)

    assert (found and str(parse_ticker(found))) == symbol


def test_every_public_download_is_read_or_refused_by_name(shared_data):
    found = {}
    for path in (shared_data / "prices").rglob("*.csv"):
        if "intraday" in path.name:
            with pytest.raises(BadInput, match="intraday bars"):
                read(path.read_bytes(), path.name)
        else:
            found[path.stem] = read(path.read_bytes(), path.name)

    assert found["MSTR"]["MSTR"][date(2025, 11, 17)] == Decimal("195.42")
    assert found["etfs"]["SPY"][date(2022, 1, 3)] == Decimal("477.71")
    assert found["investing_SP500-index"]["SP500"][date(2024, 12, 31)] == Decimal("5881.63")
    assert found["yfinance-history_4063.T"]["4063.T"][date(2022, 1, 4)] == 4131
    assert found["yfinance-multirow_ADBE"]["ADBE"][date(2021, 1, 4)] == Decimal("485.34")
    assert len(found["pool"]) == 8


_PIECES = [
    *("date", "close", "symbol", "conid", "Price", "Ticker", "time", "exchange", "AA", "sep="),
    *(",", ",", ",", ";", "\n", "\n", "\r", '"', " ", ".", "-", "^", ":", "²", "٣", "\x00"),
    *(
        "2025-03-17",
        "01/02/03",
        "45730",
        "1741959000",
        " 16:00",
        "+99:00",
        "1",
        "0",
        "e9",
        "9" * 30,
    ),
]


@given(
    st.sampled_from(["", "date,close\n", "date;close\n", "date,close,symbol\n2025-03-17,"]),
    st.lists(st.sampled_from(_PIECES), max_size=12),
)
@settings(max_examples=300)
def test_any_text_gives_positive_closes_or_a_refusal(opening, pieces):
    with suppress(BadInput):
        for closes in read(opening + "".join(pieces)).values():
            assert min(closes.values()) > 0
