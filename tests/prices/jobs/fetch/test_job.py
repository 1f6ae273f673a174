"""What a fetch asks for, keeps and resumes, night after night."""

from datetime import date, timedelta
from itertools import count

import pytest

from canary.common.calendars.nyse import sessions_between
from canary.common.errors import StoreUnavailable
from canary.prices.jobs.fetch import fetch_closes
from canary.prices.jobs.series import list_prices, map_symbol, remove_series
from canary.prices.model.closes import BENCHMARKS, Listing, NeededCloses
from tests.support.closes import ACME, DAYS, Watched, closes_of, keep, outside, pointer, price_file
from tests.support.fetching import NOW, TODAY, rising, us
from tests.support.loopback import Answer
from tests.support.vendors import SECRET_KEY, TOKEN


def test_needs_and_benchmarks_are_fetched_once(desk, store, vendors):
    report = desk.fetch("alpaca cboe")

    assert set(report.fetched) == {"ACME", *BENCHMARKS}
    found = outside(store, ACME)
    (series,) = found.by_conid["1"]
    assert (series.source, series.split_adjusted) == ("alpaca", True)
    assert series.closes == {DAYS[1]: 101, DAYS[2]: 102, DAYS[3]: 103}
    # Market context starts from the close before the trade.
    assert {min(one.closes) for (one,) in found.benchmarks.values()} == {DAYS[0]}
    assert found.benchmarks["VIX"][0].source == "cboe"

    vendors.asked()
    before = pointer(store)
    assert desk.fetch("alpaca cboe", today=TODAY + timedelta(days=1)).complete == 5
    assert (vendors.asked(), pointer(store)) == ([], before)


def test_the_running_day_is_never_asked_for(desk, store):
    desk.fetch("alpaca", last=DAYS[20], today=DAYS[3])

    assert closes_of(store) == [[101, 102]]


@pytest.mark.parametrize("source", ["alpaca", "eodhd"])
def test_a_split_replaces_the_series_whole_and_dividends_stay_out(desk, store, vendors, source):
    vendors.closes["ACME"] = dict(zip(DAYS, [1, 400, 404, 102, 103], strict=False))
    vendors.splits["ACME"] = {DAYS[3]: 4}
    vendors.dividends["ACME"] = {DAYS[2]: 0.99}
    vendors.through = DAYS[2]
    desk.fetch(source, last=DAYS[20], today=DAYS[3])
    assert closes_of(store) == [[400, 404]]

    vendors.through = DAYS[4]
    desk.fetch(source, last=DAYS[20], today=DAYS[5])

    assert closes_of(store) == [[100, 101, 102, 103]]


@pytest.mark.usefixtures("no_benchmarks")
class TestOneSymbol:
    def test_pages_are_followed_past_an_empty_one(self, desk, store, vendors):
        vendors.page_size = 2
        vendors.faults = [Answer({"bars": None, "next_page_token": "0"})]

        desk.fetch("alpaca")

        assert closes_of(store) == [[101, 102, 103]]
        assert len(vendors.asked()) == 3

    @pytest.mark.parametrize(
        ("fault", "wait"),
        [
            (Answer(status=429, headers={"Retry-After": "7"}), 7),
            (Answer(status=429, headers={"X-RateLimit-Reset": f"{NOW.timestamp() + 9:.0f}"}), 9),
            (Answer(status=503), 2),
            (Answer({"bars": {}}, cut_after=3), 2),
        ],
    )
    def test_a_passing_fault_is_waited_out(self, desk, store, vendors, fault, wait):
        vendors.faults = [fault]

        assert desk.fetch("alpaca").problems == ()
        assert (desk.slept, closes_of(store)) == ([wait], [[101, 102, 103]])

    @pytest.mark.parametrize("source", ["alpaca", "eodhd"])
    @pytest.mark.parametrize(
        ("fault", "code"),
        [
            (Answer("<html>Maintenance</html>"), "price_source_failed"),
            (Answer({"bars": {"ACME": [{"c": 1}]}}), "price_source_failed"),
            (Answer(hang_up=True), "price_source_failed"),
            (Answer(status=500), "price_source_failed"),
            (Answer(f"bad key {TOKEN} {SECRET_KEY}", 403), "price_key_rejected"),
            (Answer(status=429, headers={"Retry-After": "3600"}), "price_rate_limited"),
            (Answer(status=402), "price_quota_spent"),
        ],
    )
    def test_a_lasting_fault_is_named_and_loses_nothing(self, desk, store, source, fault, code):
        desk.fetch(source)
        desk.vendors.outage = fault
        said = []

        report = desk.fetch(source, last=DAYS[4], progress=said.append)

        assert [problem.code for problem in report.problems] == [code]
        assert bool(report.left) == (not report.failures)
        assert closes_of(store) == [[101, 102, 103]]
        assert sum(desk.slept) < 10
        assert not any(secret in f"{report}{said}" for secret in (TOKEN, SECRET_KEY))

        desk.vendors.outage = None
        desk.fetch(source, last=DAYS[4])
        assert closes_of(store) == [[101, 102, 103, 104]]

    def test_an_empty_reply_keeps_the_series_and_is_tried_the_next_night(
        self, desk, store, vendors
    ):
        desk.fetch("alpaca")
        vendors.faults = [Answer({"bars": {}, "next_page_token": None})]

        desk.fetch("alpaca", last=DAYS[4])
        assert closes_of(store) == [[101, 102, 103]]

        desk.fetch("alpaca", last=DAYS[4], today=TODAY + timedelta(days=1))
        assert closes_of(store) == [[101, 102, 103, 104]]

    def test_earlier_days_are_asked_for_again_after_one_bad_reply(self, desk, store, vendors):
        desk.fetch("alpaca")
        vendors.faults = [Answer({"bars": {}})]

        for _ in range(2):
            needs = [NeededCloses(ACME, DAYS[0], DAYS[3])]
            fetch_closes(store, needs, desk.sources("alpaca"), today=TODAY)

        assert closes_of(store) == [[100, 101, 102, 103]]

    def test_a_late_close_is_fetched_the_next_night(self, desk, store, vendors):
        vendors.through = DAYS[2]
        assert not desk.fetch("alpaca", today=DAYS[4]).left

        vendors.through = DAYS[4]
        desk.fetch("alpaca", today=DAYS[5])

        assert closes_of(store) == [[101, 102, 103]]

    def test_the_free_plans_warning_is_no_price(self, desk, store, vendors):
        row = {"date": str(DAYS[3]), "close": 5, "adjusted_close": 5, "warning": "One year only"}
        vendors.faults = [Answer([{"warning": "One year only"}, row])]

        desk.fetch("eodhd")

        assert closes_of(store) == [[5]]

    def test_a_large_dividend_without_any_split_keeps_the_prices(self, desk, store, vendors):
        vendors.dividends["ACME"] = {DAYS[2]: 0.9}

        assert desk.fetch("eodhd").problems == ()
        assert vendors.asked() == ["eod/ACME.US", "splits/ACME.US"]
        assert closes_of(store) == [[101, 102, 103]]

    def test_a_missing_key_asks_nothing(self, desk, vendors, monkeypatch):
        monkeypatch.delenv("CANARY_PRICES_EODHD_TOKEN")

        (problem,) = desk.fetch("eodhd").failures

        assert "CANARY_PRICES_EODHD_TOKEN" in problem.message
        assert vendors.asked() == []

    def test_a_file_that_covers_the_need_saves_the_request_unless_forced(
        self, desk, store, vendors
    ):
        keep(store, price_file([1, 2, 3, 4]))

        assert desk.fetch("alpaca").complete == 1
        assert desk.fetch("alpaca", force=True).fetched == ("ACME",)
        assert closes_of(store) == [[1, 2, 3, 4], [101, 102, 103]]

        assert remove_series(store, ["ACME"], source="alpaca") == 3
        assert closes_of(store) == [[1, 2, 3, 4]]

    def test_a_mapping_sets_the_old_series_aside_and_fetches_anew(self, desk, store, vendors):
        vendors.closes |= {"NEW.XETRA": rising(200), "ODD.XX": rising(300)}
        desk.fetch("eodhd")

        map_symbol(store, "ACME", "NEW.DE")
        assert closes_of(store) == []
        desk.fetch("eodhd")
        assert closes_of(store) == [[201, 202, 203]]

        map_symbol(store, "ACME", "ODD.XX", source="eodhd")
        desk.fetch("eodhd")
        assert closes_of(store) == [[301, 302, 303]]

    @pytest.mark.parametrize("lands", [False, True])
    @pytest.mark.parametrize("call", range(7))
    def test_a_failed_store_call_is_made_good_by_a_rerun(self, desk, store, call, lands):
        with pytest.raises(StoreUnavailable):
            desk.fetch("alpaca", store=Watched(store, call, lands=lands))
        assert closes_of(store) in ([], [[101, 102, 103]])

        desk.fetch("alpaca")
        assert closes_of(store) == [[101, 102, 103]]

    def test_an_import_and_a_longer_fetch_during_a_run_are_both_kept(self, desk, store):
        def meanwhile(_):
            keep(store, price_file([7]))
            desk.fetch("alpaca", last=DAYS[4])

        desk.fetch("alpaca", progress=meanwhile)

        assert closes_of(store) == [[7], [101, 102, 103, 104]]


@pytest.mark.usefixtures("no_benchmarks")
class TestManySymbols:
    @pytest.fixture
    def five(self, vendors):
        vendors.closes |= {symbol: rising() for symbol in "ABCDE"}
        return [us(symbol) for symbol in "ABCDE"]

    def test_a_spent_quota_is_resumed_and_starves_no_symbol(self, desk, vendors, five):
        nights = []
        for night in (10, 11, 12):
            vendors.quota = 2
            nights.append(desk.fetch("eodhd", *five, last=DAYS[40], today=DAYS[night]))

        assert [report.fetched for report in nights] == [("A", "B"), ("C", "D"), ("E", "A")]
        assert nights[0].left == ("C", "D", "E")
        assert (nights[0].out_of_time, nights[0].failures) == (False, ())

    def test_a_time_budget_stops_and_the_next_call_carries_on(self, desk, vendors, five):
        reports = [desk.fetch("alpaca", *five, seconds=3, monotonic=count().__next__) for _ in "12"]

        assert [report.fetched for report in reports] == [("A", "B", "C"), ("D", "E")]
        assert [report.out_of_time for report in reports] == [True, False]
        assert len(vendors.asked()) == 5

    def test_an_interruption_keeps_what_was_fetched(self, desk, store, five):
        def interrupt(message):
            if message.startswith("B:"):
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            desk.fetch("alpaca", *five, progress=interrupt)

        assert set(outside(store, *five).by_conid) == {"idA", "idB"}

    def test_an_outage_ends_a_source_after_three_symbols_and_they_go_last(
        self, desk, vendors, five
    ):
        vendors.outage = Answer(status=403)
        assert len(desk.fetch("alpaca", *five).failed) == 5
        assert vendors.asked() == ["bars/A", "bars/B", "bars/C"]

        vendors.outage = None
        assert desk.fetch("alpaca", *five).fetched == ("D", "E", "A", "B", "C")

    def test_sources_are_tried_in_order(self, desk, store, vendors):
        vendors.closes |= {"SAP.XETRA": rising(), "ODD1": rising()}
        sap = Listing("2", "SAP", exchange="IBIS", currency="EUR")

        desk.fetch("alpaca eodhd", ACME, sap, us("ODD1"))

        assert vendors.asked() == ["bars/ACME", "eod/SAP.XETRA", "bars/ODD1", "eod/ODD1.US"]

    @pytest.mark.parametrize(("source", "most"), [("eodhd", 2), ("alpaca", 6)])
    def test_an_unknown_symbol_is_remembered_and_stops_nothing(self, desk, store, source, most):
        for night in range(60):
            report = desk.fetch(source, us("GONE"), ACME, today=TODAY + timedelta(days=night))
            assert (report.unavailable, report.left, report.problems) == (("GONE",), (), ())

        assert 2 <= sum("GONE" in asked for asked in desk.vendors.asked()) <= most
        assert closes_of(store) == [[101, 102, 103]]
        assert [one.symbol for one in list_prices(store, [us("GONE"), ACME]).unknown] == ["GONE"]

    def test_a_delisted_symbol_keeps_its_closes_and_is_soon_left_alone(self, desk, store, vendors):
        vendors.closes["ACME"] = {DAYS[1]: 7, DAYS[2]: 8}
        for today in DAYS[3:60]:
            assert not desk.fetch("alpaca", last=DAYS[21], today=today).left

        assert closes_of(store) == [[7, 8]]
        assert len(vendors.asked()) < 15

    def test_a_nights_store_calls_do_not_grow(self, desk, store, five):
        calls = []
        for today in DAYS[3:12]:
            watched = Watched(store)
            desk.fetch("alpaca", *five, last=DAYS[40], today=today, store=watched)
            calls.append(watched.calls.total())

        assert set(calls[1:]) == {10}


@pytest.mark.usefixtures("no_benchmarks")
class TestManyYears:
    @pytest.fixture
    def fetch(self, desk, store, vendors):
        """A contract for each spring from 2021 to 2025, and one that was held throughout."""
        spans = {f"Y{c}": (2021 + at, 2021 + at) for at, c in enumerate("ABCDE")}
        spans["ALL"] = 2021, 2025
        needs = [NeededCloses(us(s), date(a, 3, 1), date(b, 4, 1)) for s, (a, b) in spans.items()]
        history = dict.fromkeys(sessions_between(date(2021, 1, 1), TODAY), 50)
        vendors.closes |= dict.fromkeys(spans, history)

        def fetch(source, night=0):
            return fetch_closes(store, needs, desk.sources(source), today=TODAY + timedelta(night))

        return fetch

    def test_the_newest_come_first_and_each_costs_one_call(self, fetch, store, vendors):
        nights = []
        for night in range(4):
            vendors.quota = 2
            nights.append(fetch("eodhd", night).fetched)

        assert nights == [("YE", "ALL"), ("YD", "YC"), ("YB", "YA"), ()]
        (series,) = outside(store, us("ALL")).by_conid["idALL"]
        assert (min(series.closes), max(series.closes)) == (date(2021, 3, 1), date(2025, 4, 1))

    def test_a_plan_of_one_year_is_named_and_not_asked_for_earlier_ones(self, fetch, vendors):
        vendors.reach = TODAY - timedelta(365)

        report = fetch("eodhd")

        assert vendors.asked() == ["eod/YE.US", "eod/ALL.US"]
        assert [problem.code for problem in report.problems] == ["price_history_limited"]
        assert (report.failures, report.left) == ((), ())
        assert fetch("eodhd alpaca").fetched == ("ALL", "YD", "YC", "YB", "YA")
