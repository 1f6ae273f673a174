"""The optional sources: the real libraries, against a TWS of our own and canned Yahoo replies."""

import json
import os
import socketserver
import struct
import sys
import threading
from datetime import UTC, date, datetime, time
from decimal import Decimal
from types import SimpleNamespace

import pytest

from canary.prices.model.closes import Listing
from canary.prices.vendors.ibkr import Ibkr
from canary.prices.vendors.source import SourceError, Wanted, pool_symbol
from canary.prices.vendors.web import Connection
from canary.prices.vendors.yahoo import Yahoo

MONDAY, TUESDAY, WEDNESDAY = date(2025, 3, 17), date(2025, 3, 18), date(2025, 3, 19)
START_API, POSITIONS, CONTRACT_DETAILS, HISTORICAL_DATA = "71", "61", "9", "20"


def wanted(conid="1", symbol="ACME", exchange="NYSE"):
    return Wanted(Listing(conid, symbol, exchange=exchange), MONDAY, TUESDAY)


def ibkr(port):
    os.environ["CANARY_IBKR_PORT"] = str(port)
    noon = datetime.combine(WEDNESDAY, time(17), UTC)
    return Ibkr([], "", Connection(sleep=lambda _: None, clock=lambda: noon))


def yahoo():
    return Yahoo([], "", Connection(sleep=lambda _: None))


@pytest.mark.parametrize(("source", "library"), [(Ibkr, "ib_async"), (Yahoo, "yfinance")])
def test_a_missing_library_is_named(monkeypatch, source, library):
    monkeypatch.setitem(sys.modules, library, None)

    with pytest.raises(SourceError, match=f"pip install {library}") as refused:
        source([], "", Connection()).closes(wanted())
    assert refused.value.ends_the_run


class Tws(socketserver.StreamRequestHandler):
    """Knows the conids 1 and 2, and has no subscription for 2."""

    def handle(self):
        assert self.rfile.read(4) == b"API\0"
        self.receive()
        self.send(176, "20250319 09:00:00 EST")
        while message := self.receive():
            self.server.messages.append(message)
            if message[0] == START_API:
                self.send(9, 1, 1)
                self.send(15, 1, "U0000000")
            elif message[0] == POSITIONS:
                self.send(62, 1)
            elif message[0] == CONTRACT_DETAILS:
                self.contract(message[2], "1" if message[4] == "ACME" else message[3])
            elif message[0] == HISTORICAL_DATA:
                self.bars(message[1], message[2], 0.5 if "ADJUSTED_LAST" in message else 1)

    def contract(self, request, conid):
        if conid not in ("1", "2"):
            return self.send(4, 2, request, 200, "No security definition has been found", "")
        contract = ("ACME", "STK", "", 0, "", "SMART", "USD", "ACME", "", "", conid, 0.01)
        self.send(10, request, *contract, *[""] * 16, 0, *[""] * 9)
        return self.send(52, 1, request)

    def bars(self, request, conid, factor):
        if conid == "2":
            return self.send(4, 2, request, 162, "No market data permissions for IBIS STK", "")
        closes = {MONDAY: 10, TUESDAY: 11.5, WEDNESDAY: 99}
        bars = [(f"{day:%Y%m%d}", 9, 12, 8, c * factor, 500, 10, 7) for day, c in closes.items()]
        return self.send(17, request, "", "", len(bars), *(field for bar in bars for field in bar))

    def receive(self):
        size = self.rfile.read(4)
        return size and self.rfile.read(struct.unpack(">I", size)[0]).decode().split("\0")

    def send(self, *fields):
        body = "".join(f"{field}\0" for field in fields).encode()
        self.wfile.write(struct.pack(">I", len(body)) + body)


@pytest.fixture
def tws():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tws) as server:
        server.messages, server.daemon_threads = [], True
        server.source = ibkr(server.server_address[1])
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.source.close()
        server.shutdown()


@pytest.mark.peers
def test_tws_gives_finished_days_by_conid_and_is_only_read(tws):
    assert tws.source.closes(wanted(symbol="ANY")).closes == {MONDAY: 10, TUESDAY: Decimal("11.5")}
    assert tws.source.closes(wanted(conid="3")) is None
    assert (pool := tws.source.closes(pool_symbol("ACME", MONDAY, MONDAY))).adjusted == {MONDAY: 5}
    assert pool.volumes[MONDAY] == 500
    with pytest.raises(SourceError, match="no market data subscription"):
        tws.source.closes(wanted(conid="2"))

    kinds = {message[0] for message in tws.messages}
    assert kinds == {START_API, POSITIONS, CONTRACT_DETAILS, HISTORICAL_DATA}
    first_request = next(message for message in tws.messages if message[0] == HISTORICAL_DATA)
    assert {"1 day", "3 D", "TRADES"} <= set(first_request)


@pytest.mark.peers
def test_a_tws_that_is_not_running_is_named():
    with socketserver.TCPServer(("127.0.0.1", 0), Tws, bind_and_activate=False) as silent:
        silent.server_bind()
        with pytest.raises(SourceError, match="No TWS or IB Gateway answers"):
            ibkr(silent.server_address[1]).closes(wanted())


def tokyo_chart():
    opens = [int(datetime(2025, 3, day, tzinfo=UTC).timestamp()) for day in (17, 18)]
    closes = [380.29998779296875, 406.0]
    period = {"timezone": "JST", "start": opens[1], "end": opens[1] + 21_600, "gmtoffset": 32_400}
    meta = {
        "currency": "JPY",
        "instrumentType": "EQUITY",
        "exchangeName": "JPX",
        "exchangeTimezoneName": "Asia/Tokyo",
        "priceHint": 2,
        "validRanges": ["1d"],
        "currentTradingPeriod": dict.fromkeys(("pre", "regular", "post"), period),
    }
    quote = {**dict.fromkeys(("open", "high", "low", "close"), closes), "volume": [5, 6]}
    indicators = {"quote": [quote], "adjclose": [{"adjclose": [370.0, 400.0]}]}
    return {"result": [{"meta": meta, "timestamp": opens, "indicators": indicators}], "error": None}


@pytest.fixture
def yahoo_replies(monkeypatch, tmp_path):
    """By symbol: a chart, or an error to raise. It replaces yfinance's only way to the network."""
    import yfinance
    from yfinance.data import YfData

    replies = {}

    def get(_self, url, *_, **__):
        missing = {"result": None, "error": {"code": "Not Found", "description": "No data found"}}
        reply = replies.get(url.rsplit("/", 1)[1], missing)
        if isinstance(reply, Exception):
            raise reply
        # For an unknown symbol, older versions also look in its fundamentals.
        nothing = {"timeseries": {"result": [{}], "error": None}}
        text = json.dumps(nothing if "timeseries" in url else {"chart": reply})
        return SimpleNamespace(text=text, json=lambda: json.loads(text), raise_for_status=bool)

    for method in ("get", "cache_get", "post", "_make_request"):
        monkeypatch.setattr(YfData, method, get)
    yfinance.set_tz_cache_location(str(tmp_path))
    return replies


@pytest.mark.peers
def test_yahoo_gives_the_plain_close_on_the_local_date(yahoo_replies):
    yahoo_replies["4063.T"] = tokyo_chart()

    found = yahoo().closes(wanted(symbol="4063", exchange="TSEJ"))

    assert found[:2] == ("4063.T", {MONDAY: Decimal("380.3"), TUESDAY: 406})
    assert (found.adjusted[TUESDAY], found.volumes[TUESDAY]) == (400, 6)
    assert yahoo().closes(wanted(symbol="BRK B"))[:2] == ("BRK-B", {})


@pytest.mark.peers
def test_yahoos_faults_are_not_taken_for_unknown_symbols(yahoo_replies):
    from yfinance.exceptions import YFRateLimitError

    for fault, code in (
        (YFRateLimitError(), "price_rate_limited"),
        (ConnectionError(), "price_source_failed"),
    ):
        yahoo_replies["ACME"] = fault
        with pytest.raises(SourceError) as refused:
            yahoo().closes(wanted())
        assert refused.value.code == code
