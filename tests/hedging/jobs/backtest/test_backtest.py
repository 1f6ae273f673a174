import io
import threading
import time
from dataclasses import replace
from datetime import date, timedelta

import pytest

from canary.common.errors import BadInput, StoreUnavailable
from canary.common.store.folder import FolderStore
from canary.hedging.deciders.factory import make_decider
from canary.hedging.jobs.backtest import plan, resume, run_here
from canary.hedging.jobs.backtest.windows import WindowRunner
from canary.hedging.jobs.market import clean_up_market, load_market
from canary.hedging.jobs.step import StepRequest, step_run
from canary.hedging.model.backtests.backtest import ResumeRequest
from canary.hedging.model.runs.days import closing_of
from canary.hedging.model.runs.run import DayRecord, Pair, Run
from canary.hedging.queries.backtests import BacktestReader
from canary.hedging.scoring.audit import detail_of
from canary.hedging.store.market.versions import versions_in_use
from canary.hedging.store.market.views import StoredMarket, open_market
from canary.hedging.store.runs import StoredRuns
from tests.support.backtests import NOW, FollowingModel, load, request, run, runs, services, walks
from tests.support.hedging import WatchedStore

AGENT = {"strategies": ["agent"], "start": "2025-02-03", "end": "2025-02-12", "window_days": 5}


@pytest.fixture(autouse=True)
def _market(store):
    load(store)


def finish(store, model, **limits):
    made = services(store, model)
    return run_here(made, resume(made, ResumeRequest(resume="test", **limits)))


def test_a_window_equals_its_days_stepped_one_by_one(store):
    run(store, window_days=None, end="2025-02-14")
    (ours,) = runs(store)
    for at, record in enumerate(ours.records):
        asked = StepRequest(
            model="m", day=record.date, first_day=not at, parameters={"formation_days": 120}
        )
        step_run(StoredRuns(store), open_market(store), asked, make_decider)

    stepped = StoredRuns(store).find("m")
    assert (stepped.pair, stepped.records, stepped.figures) == (
        ours.pair,
        ours.records,
        ours.figures,
    )


def test_separate_windows_are_chained_and_each_start_of_overlapping_ones_is_too(store):
    apart, sharing = run(store), run(store, "sharing", step_days=15)

    first, second, third = (
        1 + row.scores.realistic.cumulative_return_pct / 100 for row in apart.windows.rows
    )
    assert apart.results[0].curves.equity.realistic[-1] == pytest.approx(first * second * third)
    later = run(store, "later", start="2025-01-16", end="2025-03-16")
    starts = [start.realistic_return_pct for start in sharing.results[0].starts]
    alone = [each.results[0].overall.realistic.cumulative_return_pct for each in (apart, later)]
    assert (starts, apart.results[0].starts) == (pytest.approx(alone), [])
    assert sharing.results[0].curves.dates == apart.results[0].curves.dates


def test_a_day_without_a_price_is_skipped_and_told(tmp_path):
    prices, store = walks(), FolderStore(tmp_path / "gap")
    del prices["AAA"][date(2025, 1, 15)]
    load(store, prices)
    report = run(store)

    assert [row.days_skipped for row in report.windows.rows] == [1, 0, 0]
    assert runs(store)[0].status == "partial"
    assert "skipped days" in report.warnings[-1]


def test_symbols_that_were_never_loaded_are_left_out_unless_named(tmp_path):
    store = FolderStore(tmp_path / "two")
    load(store, walks(symbols=("AAA", "BBB")))

    assert run(store).pool == ["AAA", "BBB"]
    with pytest.raises(BadInput, match="No prices are loaded for CCC"):
        run(store, "named", symbols=["AAA", "BBB", "CCC"])


def test_an_account_that_is_ruined_trades_no_later_window(tmp_path):
    prices, store = walks(), FolderStore(tmp_path / "squeeze")
    load(store, prices)
    run(store, "calm", strategies=["hold"])
    short = runs(store, "calm")[0].pair.right
    prices[short] = {d: p * (9 if d > date(2025, 1, 15) else 1) for d, p in prices[short].items()}
    load(store, prices)
    report = run(store, strategies=["hold"])

    overall = report.results[0].overall.benchmark
    assert (overall.ruined_on, overall.sharpe, overall.trades) == (date(2025, 1, 16), None, 1)
    assert "lost all their equity" in report.warnings[-1]


def test_a_failed_window_keeps_its_days_and_resume_pays_only_for_the_rest(store):
    report = run(store, model=FollowingModel(broken=["2025-02-05"]), **AGENT)
    failed, other = report.windows.rows
    assert (report.status, failed.days_recorded, other.status) == ("incomplete", 2, "completed")
    assert (failed.failure.date, failed.failure.code) == (date(2025, 2, 5), "invalid_answer")
    assert BacktestReader(store).window("test", failed.start).failed_transcript[-1].role == "error"
    assert "may remember" in report.warnings[0]

    model = FollowingModel()
    assert finish(store, model).status == "completed"
    assert sorted(set(model.days)) == ["2025-02-05", "2025-02-06", "2025-02-07"]
    run(store, "unbroken", model=FollowingModel(), **AGENT)
    assert [r.records for r in runs(store)] == [r.records for r in runs(store, "unbroken")]


@pytest.mark.parametrize("limit", [{"max_model_turns": 5}, {"max_model_tokens": 550}])
def test_the_limits_of_a_backtest_hold_across_windows_until_raised(store, limit):
    model = FollowingModel()
    report = run(store, model=model, **AGENT, **limit)

    assert len(model.days) == report.usage.turns == 5
    assert {row.failure.code for row in report.windows.rows} == {"backtest_limit"}
    assert finish(store, model).status == "incomplete"
    assert finish(store, model, **dict.fromkeys(limit, 10**6)).status == "completed"


def test_a_backtest_keeps_its_data_through_a_load_and_a_clean_up(store):
    run(store, "before")
    made = services(store)
    planned = plan(made, "test", request())
    load(store, walks(seed=2))
    clean_up_market(store, now=NOW + timedelta(days=9999))
    run_here(services(store), planned)

    assert runs(store) == runs(store, "before")
    assert planned.market_version not in versions_in_use(store)


def test_two_runners_in_one_window_lose_nothing(store):
    run(store, "alone", model=FollowingModel(), **AGENT)
    made = services(store, FollowingModel())
    planned = plan(made, "test", request(**AGENT))
    slot = planned.slots()[0]

    def rival_cuts_in():
        WindowRunner(made, planned, "rival").run(slot, lambda: True)
        return False

    WindowRunner(made, planned, "ours").run(slot, rival_cuts_in)
    assert runs(store)[0].records == runs(store, "alone")[0].records


@pytest.mark.parametrize("landed", [pytest.param(False, marks=pytest.mark.soak), True])
def test_after_any_failed_store_call_a_rerun_ends_the_same(store, landed):
    asked = AGENT | {"end": "2025-02-04", "symbols": ["AAA", "CCC", "DDD"]}
    watched = WatchedStore(store)
    expected = run(watched, "whole", FollowingModel(), **asked)
    for number in range(1, len(watched.calls) + 1):
        name, model = f"fault-{number}", FollowingModel()
        try:
            run(WatchedStore(store, number, landed), name, model, **asked)
        except StoreUnavailable:
            started = services(store).backtests.find(name)
            kept = runs(store, name)[0] if started else None
            recorded = {str(record.date) for record in kept.records} if kept else set()
            model.days.clear()
            run(store, name, model, **asked)
            assert not recorded & set(model.days)
        report = BacktestReader(store).report(name)
        assert (report.results, report.windows) == (expected.results, expected.windows)


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"start": "2024-07-01"}, "Too little history .* AAA, BBB, CCC, DDD start on 2024-06-03"),
        ({"start": "1980-01-01", "end": "2019-12-01", "window_days": 2, "step_days": 1}, "runs of"),
        ({"end": "2025-07-31"}, "prices end on 2025-06-30"),
        ({"symbols": ["AAA", "IBM"]}, "'IBM' is not in the pool"),
        ({"symbols": ["AAA", "aaa"]}, "there is only AAA"),
        ({"strategies": [{"name": "hold", "label": "a"}] * 2}, "same label"),
    ],
)
def test_a_refused_request_stores_nothing(store, changes, told):
    with pytest.raises(BadInput, match=told):
        run(store, **changes)

    assert BacktestReader(store).listing().total == 0
    assert len(store.query("market")) == 1


def test_an_id_is_never_taken_over_by_another_request(store):
    run(store)

    with pytest.raises(BadInput, match="Another backtest is named test"):
        run(store, window_days=45)


def halted(tmp_path, reopens):
    """AAA is held long, and has no price from 2025-01-24 on, or until it reopens in February."""
    prices, store = walks(), FolderStore(tmp_path / "halted")
    for symbol in ("AAA", "BBB"):
        prices[symbol] |= {day: 100 for day in prices[symbol] if day >= date(2025, 1, 2)}
    prices["AAA"] = {
        day: price if day < date(2025, 1, 24) else reopens
        for day, price in prices["AAA"].items()
        if day < date(2025, 1, 24) or (reopens and day > date(2025, 2, 10))
    }
    load(store, prices)
    return store


def test_a_position_that_a_halt_keeps_open_is_valued_at_the_legs_next_price(tmp_path):
    store = halted(tmp_path, reopens=10)

    report = run(store, strategies=["hold"], pair="AAA,BBB", end="2025-01-30")

    (row,), window = report.windows.rows, BacktestReader(store).window("test", report.start)
    assert row.scores.benchmark.cumulative_return_pct == pytest.approx(-45)
    assert report.results[0].overall.realistic.cumulative_return_pct == pytest.approx(
        -45.1, abs=0.1
    )
    assert (window.run.curves.equity.benchmark[-1], window.run.end) == (0.55, date(2025, 1, 23))
    assert "valued at its next one" in window.run.warnings[-1]
    assert detail_of(runs(store)[0], open_market(store)).cumulative_return_pct == pytest.approx(-45)


def test_a_leg_that_never_trades_again_is_marked_at_its_last_price(tmp_path):
    view = open_market(halted(tmp_path, reopens=None))
    run = Run(
        pair=Pair("AAA", "BBB"), model="m", records=(DayRecord(date(2025, 1, 23), 1, 1, "HOLD"),)
    )

    assert closing_of(view, run, date(2025, 1, 30)) is None


def test_a_split_that_is_already_stored_fails_the_windows_that_hold_it(store, monkeypatch):
    prices, split = walks(), date(2025, 3, 10)
    prices["CCC"] = {d: p / (4 if d >= split else 1) for d, p in prices["CCC"].items()}
    load(store, prices)
    run(store, "vouched", strategies=["hold"], pair="CCC,DDD")
    monkeypatch.setattr(
        StoredMarket, "_suspect_days", lambda _, symbol: [split] * (symbol == "CCC")
    )

    report = run(store, strategies=["hold"], pair="CCC,DDD")
    scored = detail_of(runs(store, "vouched")[-1], open_market(store))

    assert [row.status for row in report.windows.rows] == ["completed", "completed", "failed"]
    assert (report.failures[0].failure.code, report.resume_command) == ("suspected_split", None)
    assert "2025-03-10" in report.failures[0].failure.message
    assert (scored.repriced, scored.rank, "2025-03-10" in scored.warnings[-1]) == (
        False,
        None,
        True,
    )


@pytest.mark.parametrize(
    ("strategy", "warned"),
    [("agent", True), ("hold", False), ({"name": "agent", "parameters": {"masked": True}}, False)],
)
def test_a_strategy_that_could_read_news_of_its_own_day_says_so(store, strategy, warned):
    news = b"id,symbol,date,highlights\n1,AAA,2025-02-04,Story\n"
    load_market(store, "news.csv", io.BytesIO(news))
    model = FollowingModel(broken=["2301-01-07"])

    report = run(store, model=model, strategies=[strategy], start="2025-02-03", end="2025-02-04")

    assert any("visible on their own date" in warning for warning in report.warnings) is warned


class Meeting(FollowingModel):
    """It notes how many calls are under way. With `together`, each waits for so many others."""

    def __init__(self, together=1):
        super().__init__()
        self.meeting, self.under_way, self.most = threading.Barrier(together, timeout=30), [], 0

    def answer(self, *arguments):
        self.under_way.append(None)
        self.most = max(self.most, len(self.under_way))
        self.meeting.wait()
        time.sleep(0.001)
        self.under_way.pop()
        return super().answer(*arguments)


DAILY = {"strategies": ["agent"], "start": "2025-02-03", "end": "2025-02-12", "window_days": 1}


@pytest.mark.parametrize(("asked", "together"), [({}, 4), ({"concurrency": 8}, 8)])
def test_windows_call_the_model_several_at_a_time_and_decide_the_same(store, asked, together):
    model = Meeting(together)

    report = run(store, model=model, **DAILY, **asked)

    alone = run(store, "alone", model=FollowingModel(), **DAILY, concurrency=1)
    assert (model.most, report.results, report.usage) == (together, alone.results, alone.usage)


def test_calls_side_by_side_pass_a_limit_on_cost_by_no_more_than_one_call(store):
    priced = {"name": "agent", "parameters": {"input_price": 1000, "output_price": 10_000}}

    report = run(
        store, model=Meeting(), **DAILY | {"strategies": [priced]}, concurrency=8, max_cost=1.1
    )

    assert report.usage.cost == pytest.approx(1.2)  # A call costs 0.2.


def test_a_stopped_backtest_lists_the_windows_that_it_finished(store):
    made = services(store)
    planned = plan(made, "test", request())
    WindowRunner(made, planned, "a").run(planned.slots()[0])

    rows = BacktestReader(store, lambda: NOW + timedelta(1)).report("test", limit=9).windows.rows

    assert [row.status for row in rows] == ["completed", "unfinished", "unfinished"]


def test_a_resumed_backtest_is_not_shown_as_stopped(store):
    run(store, model=FollowingModel(broken=["2025-02-05"]), **AGENT)
    made = replace(services(store, FollowingModel()), clock=lambda: NOW + timedelta(1))

    resume(made, ResumeRequest(resume="test"))

    assert not BacktestReader(store, made.clock).report("test").progress.stopped
