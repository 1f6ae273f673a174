from dataclasses import replace
from datetime import date

import pytest

from canary.common.calendars.nyse import sessions_between
from canary.hedging.jobs.fetch.prices import on_new_basis
from canary.hedging.jobs.market import set_pool
from canary.hedging.model.market.records import Bar
from canary.hedging.model.runs.run import Action, DayRecord, Pair, Run, Strategy
from canary.hedging.store.market.coverage import market_contents
from canary.hedging.store.market.fetch_log import keep_up
from canary.hedging.store.market.files import PRICES, read_file
from canary.hedging.store.market.versions import current_version, read_manifest
from canary.hedging.store.runs import StoredRuns
from tests.support.hedging import replace_prices
from tests.support.loopback import Answer
from tests.support.nights import configure, result_of, statuses
from tests.support.vendors import Vendors

WED, THU, FRI, MON = (date(2026, 2, 25), date(2026, 2, 26), date(2026, 2, 27), date(2026, 3, 2))


def bars(prices):
    return {day: Bar(price) for day, price in prices.items()}


def prices_of(store, symbol):
    key = read_manifest(store, current_version(store)).entry(symbol, "prices")["key"]
    return list(read_file(store, key, PRICES).prices)


@pytest.fixture
def vendors(owner, monkeypatch):
    """AAPL and MSFT are in the pool, and ACME is not. The vendor is one session ahead."""
    # With an account, the review's benchmarks would draw on the vendor too.
    monkeypatch.delenv("CANARY_FLEX_TOKEN")
    monkeypatch.delenv("CANARY_FLEX_QUERY_ID")
    loaded = {WED: 100, THU: 110, FRI: 120}
    replace_prices(owner.store, dict.fromkeys(("AAPL", "MSFT", "ACME"), bars(loaded)))
    with Vendors({name: loaded | {MON: 130} for name in ("AAPL", "MSFT", "ACME")}) as vendors:
        configure(monkeypatch, vendors.environment("eodhd"))
        yield vendors


def test_the_loaded_pool_is_updated_once_and_nothing_else(owner, vendors):
    runs = [owner.refresh(), owner.refresh()]

    assert [statuses(run, "pool") for run in runs] == [["done"], ["skipped"]]
    assert vendors.asked() == ["eod/AAPL.US", "eod/MSFT.US"]
    assert prices_of(owner.store, "AAPL") == [100, 110, 120, 130]


def test_a_pool_that_the_owner_chose_is_filled_from_nothing(owner, vendors):
    vendors.closes["KO"] = {FRI: 60, MON: 61}
    set_pool(owner.store, ("KO", "AAPL"))

    assert result_of(owner.refresh(), "pool").message == "Updated KO, AAPL."
    assert prices_of(owner.store, "KO") == [60, 61]


def test_a_plan_that_gives_one_year_for_three_says_so(owner, vendors):
    vendors.closes["KO"], vendors.reach = {FRI: 60, MON: 61}, date(2025, 3, 3)
    set_pool(owner.store, ("KO", "AAPL"))

    assert "only the last year" in result_of(owner.refresh(), "pool").message


def test_an_earlier_start_is_asked_for_once(owner, vendors):
    set_pool(owner.store, ("AAPL", "MSFT"))
    owner.refresh()
    vendors.closes["AAPL"][date(2026, 2, 24)] = 90
    keep_up(owner.store, "prices", date(2026, 1, 2))

    assert [statuses(owner.refresh(), "pool") for _ in range(2)] == [["done"], ["skipped"]]
    assert prices_of(owner.store, "AAPL") == [90, 100, 110, 120, 130]
    assert len(vendors.asked()) == 4


def test_a_split_moves_the_whole_history_and_makes_no_false_return(owner, vendors):
    vendors.closes["AAPL"][MON], vendors.splits["AAPL"] = 65, {MON: 2}
    owner.refresh()

    assert prices_of(owner.store, "AAPL") == [50, 55, 60, 65]


def test_days_that_the_vendor_does_not_reach_keep_their_returns():
    joined = on_new_basis(bars({WED: 100, THU: 110, FRI: 120}), bars({THU: 55, FRI: 60, MON: 65}))
    assert joined == bars({WED: 50, THU: 55, FRI: 60, MON: 65})


@pytest.mark.parametrize("fetched", [{}, {MON: 65}, {WED: 50, MON: 65}])
def test_a_reply_that_cannot_be_joined_or_has_holes_replaces_nothing(fetched):
    assert on_new_basis(bars({WED: 100, THU: 110, FRI: 120}), bars(fetched)) is None


def test_an_unknown_symbol_stops_no_other(owner, vendors):
    del vendors.closes["AAPL"]

    result = result_of(owner.refresh(), "pool")

    assert result.status == "partial"
    assert result.message == "Updated MSFT. No newer prices yet for AAPL."
    assert prices_of(owner.store, "MSFT")[-1] == 130


def test_a_symbol_whose_stored_prices_are_damaged_stops_no_other(owner, vendors):
    replace_prices(owner.store, {"AAPL": bars({FRI: 7})})
    key = read_manifest(owner.store, current_version(owner.store)).entry("AAPL", "prices")["key"]
    owner.store.put(key, b"damaged")

    assert "--replace" in result_of(owner.refresh(), "pool").message
    assert prices_of(owner.store, "MSFT")[-1] == 130


def test_after_a_spent_quota_the_rest_follows(owner, vendors):
    vendors.quota = 1
    assert statuses(owner.refresh(), "pool") == ["partial"]

    vendors.quota = 1
    assert result_of(owner.refresh(), "pool").message == "Updated MSFT."


def test_the_next_source_stands_in_for_one_that_fails(owner, vendors, monkeypatch):
    configure(
        monkeypatch, vendors.environment("alpaca,eodhd") | {"CANARY_PRICES_ALPACA_KEY_ID": "x"}
    )
    assert statuses(owner.refresh(), "pool") == ["done"]


def test_a_failing_vendor_leaves_the_prices_as_they_were(owner, vendors):
    vendors.outage, before = Answer("<html/>"), market_contents(owner.store).version

    assert result_of(owner.refresh(), "pool").problem.code == "price_source_failed"
    assert market_contents(owner.store).version == before


def test_without_a_source_there_is_no_such_step(owner, vendors, monkeypatch):
    monkeypatch.setenv("CANARY_PRICE_SOURCE", "none")
    assert (statuses(owner.refresh(), "pool"), vendors.requests) == ([], [])


@pytest.fixture
def live_run(owner, vendors):
    """It has decided Thursday, and so has missed Friday and Monday."""
    history = dict.fromkeys(sessions_between(date(2026, 1, 2), date(2026, 2, 24)), 100)
    for symbol in ("AAPL", "MSFT"):
        vendors.closes[symbol] |= history
        replace_prices(owner.store, {symbol: bars(history | {WED: 100, THU: 110, FRI: 120})})
    run = Run(
        pair=Pair("AAPL", "MSFT"),
        model="m",
        records=(DayRecord(THU, 110, 110, Action.LONG_SHORT),),
        strategy=Strategy("hold", {"formation_days": 50}),
        live=True,
    )
    StoredRuns(owner.store).update("m", lambda _: run)
    return lambda: StoredRuns(owner.store).find("m")


def test_a_live_run_catches_up_on_the_nights_new_prices(owner, live_run):
    runs = [owner.refresh(), owner.refresh()]

    assert runs[0].failures == []
    assert [statuses(run, "live_runs") for run in runs] == [["done"], ["skipped"]]
    assert [record[:2] for record in live_run().records] == [(THU, 110), (FRI, 120), (MON, 130)]


def test_a_live_run_that_cannot_go_on_fails_the_refresh_but_not_the_review(owner, live_run):
    broken = Strategy("no_such_strategy", {})
    StoredRuns(owner.store).update("m", lambda run: replace(run, strategy=broken))

    [failure] = owner.refresh().failures

    assert "no_such_strategy" in failure.message
    assert owner.health.partial_failure is None
    assert owner.health.succeeded_at is not None
