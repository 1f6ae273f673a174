import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from canary.common.errors import BadInput, NotFound, StoreUnavailable, Unreadable
from canary.common.store.folder import FolderStore
from canary.hedging.jobs.market import clean_up_market, set_pool
from canary.hedging.jobs.runs import upsert
from canary.hedging.model.market.records import Bar
from canary.hedging.store.market.versions import current_version, pinning, read_manifest, unpinning
from canary.hedging.store.market.views import MarketReader, open_market
from canary.hedging.store.runs import StoredRuns
from canary.hedging.tools import TOOLS
from tests.support.hedging import (
    CALLS,
    FILES,
    PAIR,
    WatchedStore,
    january,
    load,
    load_small_market,
    record,
    replace_prices,
    small_view,
)

HEADER = "symbol,date,adj_close\n"


def closes(store, symbol="AAPL", **options):
    return open_market(store, **options).prices(symbol).prices


def age_everything(store):
    for path in (store.root / "objects").rglob("*.*"):
        os.utime(path, (0, 0))


def test_the_store_answers_every_tool_as_the_files_do(either_store):
    view = open_market(load_small_market(either_store))
    for name, tool in TOOLS.items():
        assert tool.call(view, CALLS[name]) == tool.call(small_view(), CALLS[name])


def test_loading_again_changes_nothing_and_order_does_not_matter(store, tmp_path):
    version = current_version(load_small_market(store))
    other = FolderStore(tmp_path / "other")
    for name in reversed(FILES):
        assert not load(store, name, FILES[name]).changed
        load(other, name, FILES[name])
    assert current_version(store) == current_version(other) == version


def test_equal_keys_are_replaced_and_the_rest_is_kept(store):
    load(load_small_market(store), "p.csv", HEADER + "AAPL,2025-01-15,161\nAAPL,2025-01-16,170\n")
    load(store, "n.csv", "id,symbol,date,highlights\n3,AAPL,2025-01-07,Corrected\n")
    view = open_market(store)
    assert closes(store) == (100, 110, 120, 130, 140, 150, 161, 170)
    assert [entry.id for entry in view.news("AAPL")] == ["3", "10", "4", "5"]
    assert view.news_item("AAPL", "3").text == "Corrected"


def test_a_vendors_prices_replace_a_symbols_whole_and_leave_its_news(store):
    replace_prices(load_small_market(store), {"AAPL": {january(15): Bar(80)}})
    assert (closes(store), len(closes(store, "MSFT"))) == ((80,), 6)
    assert len(open_market(store).news("AAPL")) == 4


def test_any_symbol_is_kept_but_the_tools_keep_to_the_pool(store, monkeypatch):
    load(store, "p.csv", HEADER + "SPY,2025-01-06,500\n")
    arguments = CALLS["get_prices"] | {"symbol": "SPY"}
    assert closes(store, "SPY") == (500,)
    with pytest.raises(BadInput, match="not in the pool"):
        TOOLS["get_prices"].call(open_market(store), arguments)
    set_pool(store, ("SPY", "QQQ"))
    assert TOOLS["get_prices"].call(open_market(store), arguments)[0]["price"] == 500
    monkeypatch.setenv("HEDGING_STOCK_POOL", "a, b")
    monkeypatch.setenv("HEDGING_POOL_NAME", "mine")
    view = MarketReader(store).view()
    assert (view.pool_name, view.pool) == ("mine", ("A", "B"))


@pytest.mark.parametrize(("name", "kind"), [("list_news", "news"), ("list_filings", "filings")])
def test_a_listing_reads_neither_bodies_nor_other_symbols(store, name, kind):
    watched = WatchedStore(load_small_market(store))
    view = MarketReader(watched).view()
    watched.calls.clear()
    TOOLS[name].call(view, CALLS[name])
    listing = read_manifest(store, current_version(store)).entry("AAPL", kind)["key"]
    assert watched.calls == [("get", listing)]


@pytest.mark.parametrize("name", TOOLS)
def test_a_warm_call_is_one_index_read(store, name):
    watched = WatchedStore(load_small_market(store))
    reader = MarketReader(watched)
    TOOLS[name].call(reader.view(), CALLS[name])
    watched.calls.clear()
    TOOLS[name].call(reader.view(january(8)), CALLS[name])
    assert watched.calls == [("read", "market")]


def test_a_warm_reader_sees_a_new_load_and_reads_only_what_changed(store):
    watched = WatchedStore(load_small_market(store))
    reader = MarketReader(watched)
    reader.view().history(PAIR)
    load(store, "p.csv", HEADER + "AAPL,2025-01-15,161\n")
    watched.calls.clear()
    assert reader.view().pair_prices(PAIR, january(15)) == (161, 280)
    assert [key.split("/")[1] for name, key in watched.calls if name == "get"] == [
        "versions",
        "prices",
    ]


def test_the_cache_is_bounded(store):
    watched = WatchedStore(load_small_market(store))
    view = MarketReader(watched, capacity=1).view()
    watched.calls.clear()
    assert [len(view.prices(s).dates) for s in ("AAPL", "AAPL", "MSFT", "AAPL")] == [7, 7, 6, 7]
    assert len(watched.calls) == 3


def test_a_damaged_file_is_reported_and_replacing_its_symbol_mends_it(store):
    key = read_manifest(store, current_version(load_small_market(store))).entry("AAPL", "prices")[
        "key"
    ]
    bars = open_market(store).prices("AAPL").bars()
    store.put(key, b"damaged")
    with pytest.raises(Unreadable):
        closes(store)
    replace_prices(store, {"AAPL": bars})
    assert len(closes(store)) == 7


@pytest.mark.parametrize("landed", [False, True])
def test_a_failed_load_leaves_the_old_data_or_the_new_and_a_rerun_finishes(tmp_path, landed):
    new = HEADER + "AAPL,2025-01-07,1.1\nMSFT,2025-01-07,1.1\n"
    versions = set()
    for call in count(1):
        store = FolderStore(tmp_path / str(call))
        load(store, "old.csv", HEADER + "AAPL,2025-01-06,1\nMSFT,2025-01-06,1\n")
        try:
            versions.add(load(WatchedStore(store, call, landed), "new.csv", new).version)
            break
        except StoreUnavailable:
            assert closes(store) == closes(store, "MSFT") in [(1,), (1, 1.1)]
            versions.add(load(store, "new.csv", new).version)
    assert call > 5
    assert len(versions) == 1


def test_racing_loads_lose_nothing(store):
    rows = [HEADER + f"AAPL,2025-01-{day:02},10{day}\n" for day in range(1, 7)]
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda text: load(store, "p.csv", text), rows))
    assert closes(store) == (101, 102, 103, 104, 105, 106)


def test_clean_up_spares_a_pinned_version_until_it_is_let_go(store):
    with pytest.raises(NotFound):
        pinning(store, "backtest")
    pinned, pin = pinning(load_small_market(store), "backtest")
    store.commit(*pin)
    replace_prices(store, {"AAPL": {january(15): Bar(80)}})
    age_everything(store)
    clean_up_market(store, now=datetime.now(UTC))
    assert len(closes(store, version=pinned)) == 7
    store.commit(*unpinning(store, "backtest"))
    assert clean_up_market(store, now=datetime.now(UTC)) == 2  # its manifest, and AAPL's prices
    assert closes(store) == (80,)
    assert open_market(store).news_item("AAPL", "5").text == "Later news"


def test_readers_of_a_replaced_version_get_a_day_to_finish(store):
    age_everything(load_small_market(store))
    reading, now = open_market(store), datetime.now(UTC)
    replace_prices(store, {"AAPL": {january(15): Bar(80)}})
    clean_up_market(store, now=now)
    assert len(reading.prices("AAPL").dates) == 7
    assert clean_up_market(store, now=now + timedelta(days=2)) == 2


def test_prices_that_are_loaded_again_during_a_clean_up_survive_it(store):
    for price in (70, 80):
        replace_prices(store, {"AAPL": {january(15): Bar(price)}})
    age_everything(store)

    class Interrupted(WatchedStore):
        def remove(self, key):
            replace_prices(store, {"AAPL": {january(15): Bar(70)}})
            store.remove(key)

    clean_up_market(Interrupted(store), now=datetime.now(UTC))
    assert closes(store) == (70,)


def test_clean_up_keeps_only_a_runs_newest_document(store):
    runs = StoredRuns(store)
    for day in (6, 7, 8):
        upsert(runs, "m", PAIR, record(day))
    assert clean_up_market(store, now=datetime.now(UTC) + timedelta(days=2)) == 2
    assert len(runs.find("m").records) == 3


def test_a_nights_news_reads_only_its_own_month_and_keeps_older_ids(store):
    rows = (f"{month},AAPL,2025-0{month}-10T12:00Z,Old\n" for month in range(1, 7))
    load(store, "old.csv", "id,symbol,date,title\n" + "".join(rows))
    watched = WatchedStore(store)

    load(watched, "new.csv", "id,symbol,date,title\n1,AAPL,2025-06-11T12:00Z,New\n")

    read = {key for call, key in watched.calls if call == "get" and key.startswith("market/news")}
    assert len(read) == 2  # the listing, and June
    view = open_market(store)
    assert [view.news_item("AAPL", each.id).text for each in view.news("AAPL")] == ["Old"] * 6 + [
        "New"
    ]
