from dataclasses import replace
from datetime import date

import pytest

from canary.hedging.deciders.factory import make_decider
from canary.hedging.jobs.live import advance_live_runs
from canary.hedging.jobs.step import StepRequest, step_run
from canary.hedging.scoring.account import score_records
from canary.hedging.store.market.views import open_market
from canary.hedging.store.runs import StoredRuns
from tests.support.backtests import FollowingModel, load, run, runs, walks

END = date(2025, 1, 31)


def deciders(model=None):
    return lambda name, given: make_decider(name, given, models=lambda *_: ("m", model))


def start(store, strategy, live=True):
    asked = StepRequest(
        model=strategy,
        day=date(2025, 1, 2),
        first_day=True,
        strategy=strategy,
        parameters={"formation_days": 120},
        live=live,
    )
    step_run(StoredRuns(store), open_market(store), asked, deciders(FollowingModel()))


@pytest.fixture(autouse=True)
def _market(store):
    load(store)


def test_a_live_run_catches_up_as_a_backtest_would_and_only_once(store):
    start(store, "cointegration")
    start(store, "hold", live=False)

    (advanced,) = advance_live_runs(store, deciders(), today=END)

    run(store, end=END, window_days=None)
    assert StoredRuns(store).find("cointegration").records == runs(store)[0].records
    assert advanced.days_recorded == 21
    assert advance_live_runs(store, deciders(), today=END)[0].days_recorded == 0


def test_a_split_restates_past_prices_and_is_not_a_loss(store):
    start(store, "hold")
    left = StoredRuns(store).find("hold").pair.left
    run(store, end=END, window_days=None, strategies=["hold"])
    prices = walks()
    load(store, prices | {left: {day: price / 10 for day, price in prices[left].items()}})

    advance_live_runs(store, deciders(), today=END)

    ours, unsplit = StoredRuns(store).find("hold"), runs(store)[0]
    assert score_records(ours.records).cumulative_return_pct == pytest.approx(
        score_records(unsplit.records).cumulative_return_pct
    )


def test_a_failing_run_keeps_its_days_and_the_others_go_on(store):
    start(store, "agent")
    start(store, "hold")

    agent, hold = advance_live_runs(store, deciders(FollowingModel(["2025-01-07"])), today=END)

    assert (agent.days_recorded, hold.days_recorded, hold.failure) == (2, 21, None)
    assert "invalid" in agent.failure


def test_out_of_time_it_stops_and_says_so(store):
    start(store, "hold")

    (advanced,) = advance_live_runs(store, deciders(), out_of_time=lambda: True)

    assert (advanced.days_recorded, advanced.unfinished) == (0, True)


def test_a_run_changed_meanwhile_is_not_overwritten(store):
    start(store, "hold")

    def interfere():
        StoredRuns(store).update("hold", lambda old: replace(old, live=False))

    (advanced,) = advance_live_runs(store, deciders(), out_of_time=interfere)

    assert "Another job" in advanced.failure
    assert not StoredRuns(store).find("hold").live
