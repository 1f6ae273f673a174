import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date

import pytest

from canary.app.refresh import health, job, steps
from canary.common.errors import StoreUnavailable
from canary.common.store.folder import FolderStore
from tests.support import vendors
from tests.support.loopback import Answer
from tests.support.nights import FIRST_NIGHT, WatchedStore, result_of, statuses


def test_one_night_brings_statements_and_closes_to_a_current_review(trader):
    run = trader.refresh()

    assert [(result.task, result.status) for result in run.results[:3]] == [
        ("statement", "done"),
        ("closes", "done"),
        ("publish", "done"),
    ]
    assert (trader.state, trader.health.price_sources) == (("current", None), ("eodhd",))
    assert trader.review().coverage.scored_by_horizon["20"] > 0


def test_by_default_no_vendor_is_called(trader, monkeypatch):
    monkeypatch.delenv("CANARY_PRICE_SOURCE")

    assert (statuses(trader.refresh(), "closes"), trader.vendors.requests) == (["skipped"], [])


def test_what_a_spent_quota_leaves_is_fetched_the_next_night(trader):
    trader.vendors.quota = 4

    run = trader.refresh()
    assert (statuses(run, "closes"), run.failures) == (["partial"], [])
    assert trader.state == ("backfilling", "market_data_backfill_pending")

    trader.vendors.quota = None
    trader.next_night()
    assert trader.state == ("current", None)


def test_a_vendors_long_pause_is_a_wait_between_steps(trader):
    trader.vendors.faults = [Answer("Slow down", 429, {"Retry-After": "240"})]

    assert statuses(trader.refresh(), "closes") == ["done"]
    assert 300 in trader.clock.slept


def test_closes_that_outlast_one_call_carry_on_in_the_next(trader, monkeypatch):
    monkeypatch.setattr(steps, "WORK_SECONDS", 0)  # one symbol for each call

    closes = result_of(trader.refresh(), "closes")

    assert (closes.status, closes.unfinished) == ("partial", True)
    assert closes.message.startswith("1 series fetched, 6 already complete.")


@pytest.mark.parametrize(
    ("outage", "reason"),
    [
        (Answer("<html>Maintenance</html>"), "price_source_failed"),
        (Answer(""), "price_source_failed"),
        (Answer("[" * 99, cut_after=9), "price_source_failed"),
        (Answer(f"Bad key {vendors.TOKEN}", 401), "price_key_rejected"),
    ],
)
def test_a_failing_vendor_stops_neither_the_statement_nor_the_review(trader, outage, reason):
    trader.vendors.outage = outage

    run = trader.refresh()

    assert [failure.task for failure in run.failures] == ["closes"]
    assert (trader.state, trader.review().as_of) == (("degraded", reason), date(2026, 3, 2))
    assert vendors.TOKEN not in run.model_dump_json()


def test_a_misspelt_price_source_fails_its_own_step_only(owner, monkeypatch):
    monkeypatch.setenv("CANARY_PRICE_SOURCE", "alpacca")

    run = owner.refresh()

    assert [failure.task for failure in run.failures] == ["closes"]
    assert owner.state == ("degraded", "price_source_unknown")


@pytest.mark.parametrize("variable", ["CANARY_FLEX_TOKEN", "CANARY_FLEX_QUERY_ID"])
def test_half_a_set_up_names_the_other_half(owner, monkeypatch, variable):
    monkeypatch.delenv(variable)

    assert variable in result_of(owner.refresh()).problem.next_step
    assert owner.state == ("action_required", "flex_configuration_required")


def test_a_bug_in_one_step_is_recorded_without_its_text(owner, monkeypatch):
    monkeypatch.setattr(steps, "clean_up", lambda *_, **__: {}["U1234567"])

    run = owner.refresh()

    assert result_of(run, "clean_up").message == "Unexpected KeyError: 'U1234567'"
    assert (owner.state, owner.health.succeeded_at) == (("degraded", "internal_error"), None)
    assert "U1234567" not in owner.health.model_dump_json()


def test_the_gauges_count_days_from_the_evidence_and_to_the_expiry(owner, monkeypatch):
    assert health.gauges(owner.services) == {}
    monkeypatch.setenv("CANARY_FLEX_TOKEN_EXPIRES", "2026-03-20")
    owner.refresh()
    owner.clock.wake(date(2026, 3, 9))

    assert health.gauges(owner.services) == {"EvidenceAgeDays": 7, "TokenDaysLeft": 11}


def test_runs_in_parallel_threads_all_succeed_with_one_review(owner):
    owner.ibkr.clock = None  # the threads share one clock, so its pace means nothing here
    runs = [owner.begin() for _ in range(3)]

    with ThreadPoolExecutor() as threads:
        ended = threads.map(lambda run: job.drive(owner.services, run), runs)

    assert [run.failures for run in ended] == [[]] * 3
    assert (owner.state[0], owner.review().as_of) == ("current", date(2026, 3, 2))


@pytest.mark.parametrize(
    "lands",
    [pytest.param(False, marks=pytest.mark.soak), True],
    ids=["before it lands", "with the reply lost"],
)
def test_whichever_store_call_fails_a_rerun_ends_at_the_same_review(
    owner, home_folder, tmp_path, lands
):
    owner.ibkr.clock = None  # each attempt lives through the same morning again
    owner.refresh()
    old = owner.review().fingerprint

    def second_night(fail_at):
        store = FolderStore(shutil.copytree(home_folder, tmp_path / str(fail_at)))
        owner.store = watched = WatchedStore(store, fail_at, lands=lands)
        owner.clock.wake(FIRST_NIGHT)
        with suppress(StoreUnavailable):
            owner.next_night()
        owner.store = store
        return watched.calls

    calls = second_night(None)
    new = owner.review().fingerprint
    assert new != old
    for fail_at, call in enumerate(calls):
        if lands and call not in ("put", "commit", "remove"):
            continue  # a read that loses its reply is a read that failed
        second_night(fail_at)
        assert owner.review().fingerprint in (old, new)
        assert "/secret/place" not in owner.health.model_dump_json()
        assert owner.refresh().failures == []
        assert (owner.review().fingerprint, owner.state[0]) == (new, "current")
