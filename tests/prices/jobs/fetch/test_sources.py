"""Each source by itself: its rows, symbols and pace, and which ones are chosen."""

import pytest

from canary.app.wiring.prices import price_sources, source_names
from canary.common.errors import BadInput
from canary.prices.jobs.fetch import fetch_closes
from canary.prices.model.book import BENCHMARK_LISTINGS
from canary.prices.model.closes import Listing, NeededCloses
from canary.prices.store.settings import write_source_names
from canary.prices.vendors import registry
from canary.prices.vendors.source import SourceError, Wanted, pool_symbol
from canary.prices.vendors.web import Connection, WebVendor
from tests.support.closes import DAYS, closes_of, outside
from tests.support.fetching import NOW, rising, us
from tests.support.loopback import Answer


@pytest.mark.parametrize("source", ["alpaca", "eodhd"])
def test_the_pool_gets_adjusted_closes_and_volumes(desk, vendors, source):
    vendors.closes["ACME"] = {DAYS[0]: 200, DAYS[1]: 101}
    vendors.splits["ACME"] = {DAYS[1]: 2}
    vendors.dividends["ACME"] = {DAYS[1]: 0.99}
    (vendor,) = desk.sources(source)

    found = vendor.closes(pool_symbol("ACME", DAYS[0], DAYS[1]))

    assert found.adjusted == {DAYS[0]: 99, DAYS[1]: 101}
    assert found.volumes == dict.fromkeys(DAYS[:2], 1000)


def test_cboe_follows_its_redirect_and_has_only_the_vix(desk, vendors):
    path = "api/global/us_indices/daily_prices/VIX_History.csv"
    vendors.faults = [Answer(status=301, headers={"Location": vendors.url + path})]
    (cboe,) = desk.sources("cboe")

    assert list(cboe.closes(pool_symbol("^VIX", *DAYS[:2])).adjusted.values()) == [100, 101]
    assert not cboe.covers(pool_symbol("SPY", *DAYS[:2]))


def test_a_vix_history_without_rows_is_a_failure_and_no_answer(desk, vendors):
    vendors.closes["VIX"] = {}
    (cboe,) = desk.sources("cboe")

    with pytest.raises(SourceError, match="something other than its data"):
        cboe.closes(pool_symbol("^VIX", *DAYS[:2]))


@pytest.mark.parametrize(
    ("listing", "symbol"),
    [
        (Listing("1", "BRK B", exchange="NYSE"), "BRK-B.US"),
        (Listing("1", "TRNE.OLD", exchange="NYSE"), "TRNE.US"),
        (Listing("1", "MRO", exchange="VALUE", currency="USD"), "MRO.US"),
        (Listing("1", "EQQQ.L", exchange="LSEETF"), "EQQQ.LSE"),
        (Listing("1", "BT.A", exchange="LSE"), "BT-A.LSE"),
        (Listing("1", "BMWd", exchange="IBIS"), "BMW.XETRA"),
        (Listing("1", "DN3", exchange="FWB2"), "DN3.F"),
        (Listing("1", "CHSPIz", exchange="EBS"), "CHSPI.SW"),
        (Listing("1", "REI.UN", exchange="TSE"), "REI-UN.TO"),
        (Listing("1", "700", exchange="SEHK"), "0700.HK"),
        (Listing("VIX", "VIX", currency="USD"), "VIX.INDX"),
    ],
)
def test_the_brokers_symbol_becomes_eodhds(desk, vendors, listing, symbol):
    (eodhd,) = desk.sources("eodhd")
    eodhd.closes(Wanted(listing, DAYS[0], DAYS[1]))

    assert vendors.asked() == [f"eod/{symbol}"]


@pytest.mark.usefixtures("no_benchmarks")
def test_abroad_the_isin_picks_the_listing_and_is_searched_once(desk, store, vendors):
    fund = Listing("2", "GOVS", exchange="IBIS2", currency="EUR", isin="IE0000000001")
    vendors.isins[fund.isin] = [("GOVS.LSE", "GBX"), ("SYBA.F", "EUR"), ("SYBA.XETRA", "EUR")]
    vendors.closes |= {"SYBA.XETRA": rising(50), "GOVS.XETRA": rising(900)}

    desk.fetch("eodhd", fund)
    desk.fetch("eodhd", fund, last=DAYS[4])

    assert vendors.asked() == ["search/IE0000000001", "eod/SYBA.XETRA", "eod/SYBA.XETRA"]
    assert closes_of(store, fund) == [[51, 52, 53, 54]]


def test_alpaca_falls_back_to_a_former_symbol_as_of_its_time(desk, vendors):
    vendors.closes["OLD-B"] = rising()
    (alpaca,) = desk.sources("alpaca")

    found = alpaca.closes(Wanted(us("NEW B", former_symbols=("OLD B",)), DAYS[0], DAYS[0]))

    assert found[:3] == ("OLD.B", {DAYS[0]: 100}, {})
    assert [request.query.get("asof") for request in vendors.requests] == [None, str(DAYS[0])]


def test_requests_keep_to_the_limit_per_minute(vendors):
    slept = []
    web = WebVendor("X", vendors.url, 2, Connection(sleep=slept.append, clock=lambda: NOW))
    vendors.outage = Answer([])
    for _ in range(3):
        web.get("/")

    assert slept == [60]


def test_the_environment_overrides_the_stored_sources_and_none_is_the_default(desk, monkeypatch):
    monkeypatch.delenv("CANARY_PRICE_SOURCE")
    assert price_sources(desk.home) == []

    write_source_names(desk.home.store, ["alpaca", "cboe"])
    assert source_names(desk.home) == ["alpaca", "cboe"]

    monkeypatch.setenv("CANARY_PRICE_SOURCE", "none")
    assert source_names(desk.home) == []
    monkeypatch.setenv("CANARY_PRICE_SOURCE", "alpaca,stooq")
    with pytest.raises(BadInput, match="'stooq' is not a price source"):
        source_names(desk.home)


@pytest.mark.parametrize("source", ["alpaca", "eodhd"])
def test_an_index_fund_comes_with_its_dividends(desk, vendors, source):
    vendors.closes["SPY"] = {DAYS[0]: 100, DAYS[1]: 101}
    vendors.dividends["SPY"] = {DAYS[1]: 0.99}
    needs = [NeededCloses(BENCHMARK_LISTINGS[0], DAYS[1], DAYS[1])]

    report = fetch_closes(desk.home.store, needs, desk.sources(source), today=DAYS[2])

    held = outside(desk.home.store)
    assert report.fetched.count("SPY") == 1
    assert held.benchmarks["SPY"][0].closes == {DAYS[0]: 100, DAYS[1]: 101}
    assert held.total_return["SPY"][0].closes == {DAYS[0]: 99, DAYS[1]: 101}


def test_a_vendor_joins_with_one_file_and_an_unknown_name_builds_none(desk, monkeypatch, tmp_path):
    (tmp_path / "acme.py").write_text(
        "from canary.prices.vendors.registry import PriceSource\n"
        "class Acme(PriceSource):\n"
        "    name, label, secrets = 'acme', 'Acme', {'prices/acme/key': ''}\n"
        "    covers = closes = None"
    )
    monkeypatch.setenv("CANARY_PRICES_ACME_KEY", "k")
    monkeypatch.setattr(registry.folder, "__path__", [*registry.folder.__path__, str(tmp_path)])
    monkeypatch.setattr(registry, "vendors", registry.vendors.__wrapped__)

    assert [each.keys for each in price_sources(desk.home, ["acme"])] == [["k"]]
    with pytest.raises(BadInput, match="'stooq' is not a price source"):
        price_sources(desk.home, ["stooq"])
