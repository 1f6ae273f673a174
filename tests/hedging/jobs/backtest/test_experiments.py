"""Sweeps, repeats, costs, eligibility and progress, from the request to the report."""

import shlex
import threading
from datetime import date, timedelta
from pathlib import Path

import pytest

from canary.common.errors import BadInput
from canary.common.store.documents import get_document
from canary.common.store.folder import FolderStore
from canary.hedging.jobs.backtest import plan, resume, run_here, summarise
from canary.hedging.jobs.backtest.estimate import estimate, in_words
from canary.hedging.jobs.backtest.strategies import expanded
from canary.hedging.jobs.backtest.windows import WindowRunner
from canary.hedging.model.backtests.backtest import ResumeRequest
from canary.hedging.queries.backtests import BacktestReader
from canary.hedging.queries.tables import backtest_tables
from tests.support.backtests import NOW, FollowingModel, load, request, run, runs, services, walks

PRICED = {"name": "agent", "parameters": {"input_price": 1000, "output_price": 10_000}}
WEEK = {"start": "2025-02-03", "end": "2025-02-07"}


@pytest.fixture
def store(tmp_path):
    load(store := FolderStore(tmp_path))
    return store


def labelled(**changes):
    return expanded(services(FolderStore(Path("unused"))), request(**changes))


def test_a_grid_goes_to_each_strategy_that_has_its_parameters():
    grid = {"entry": [1, 1.5, 1.0], "exit": [0, 1]}

    choices, warnings = labelled(strategies=["hold", "distance", "cointegration"], grid=grid)

    assert [choice.label for choice in choices] == [
        *("hold", "distance,entry=1", "distance,entry=1.5", "cointegration,entry=1,exit=0"),
        *("cointegration,entry=1.5,exit=0", "cointegration,entry=1.5,exit=1"),
    ]
    assert "left out of the grid (1)" in warnings[0]


def test_each_repeat_has_a_seed_of_its_own_and_rules_run_once():
    choices, _ = labelled(
        strategies=["hold", {"name": "agent", "parameters": {"seed": 7}}], repeats=2
    )

    assert [(each.label, each.parameters.get("seed")) for each in choices] == [
        *(("hold", None), ("agent-run1", 7), ("agent-run2", 8))
    ]


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"grid": {"entri": [1]}}, "Did you mean entry"),
        ({"grid": {"entry": [1, "wide"]}}, "entry should be a valid number"),
        ({"grid": {"entry": [1, 5]}}, "should rise in that order"),
        ({"grid": {"entry": list(range(15)), "stop": list(range(14))}}, "210 settings"),
        (
            {
                "grid": {"lags": [1]},
                "strategies": {"name": "cointegration", "parameters": {"lags": 2}},
            },
            "lags is in the grid",
        ),
        ({"repeats": 3}, "decide the same way every time"),
        ({"strategies": ["agent"], "max_cost": 5}, "--input-price"),
        ({"strategies": ["agent", PRICED], "max_cost": 5}, "a price for each"),
        ({"pair": "AAA,KO"}, "No prices are loaded for KO"),
    ],
)
def test_an_experiment_that_makes_no_sense_is_refused(store, changes, told):
    with pytest.raises(BadInput, match=told):
        plan(services(store, FollowingModel()), "test", request(**changes))


def test_a_setting_of_a_sweep_runs_as_it_would_alone(store):
    swept = run(store, "sweep", grid={"entry": [1, 1.5], "lags": [0, 1]}, cutoff="2025-02-14")
    setting = {"entry": 1.5, "lags": 1}
    label = "entry=1.5,lags=1"
    alone = run(store, strategies={"name": "cointegration", "parameters": setting, "label": label})

    assert runs(store, "sweep")[-3:] == runs(store)
    assert swept.results[-1].overall == alone.results[0].overall
    best = max(swept.results, key=lambda result: result.overall.realistic.sharpe)
    assert (swept.sweep.best.label, swept.sweep.settings) == (best.label, 4)
    assert swept.sweep.best.sharpe == best.overall.realistic.sharpe
    tables = backtest_tables(swept, BacktestReader(store).states("sweep"))
    assert tables["days"].to_pylist()[-1].items() >= {"strategy": label, **setting}.items()
    assert set(tables["cutoff"]["period"].to_pylist()) == {"before", "after"}
    assert len(tables["walk_forward"]) == len(swept.sweep.walk_forward.choices) > 0


def test_a_late_listing_joins_the_windows_for_which_it_has_history(tmp_path):
    prices, store = walks(), FolderStore(tmp_path / "late")
    prices["AAA"] = {day: p for day, p in prices["AAA"].items() if day >= date(2024, 10, 15)}
    load(store, prices)

    report = run(store)

    assert ["AAA" in (row.left, row.right) for row in report.windows.rows] == [False, False, True]
    assert "Left out: AAA in 2" in report.warnings[0]


def test_a_pair_that_is_given_is_traded_in_that_order_even_from_outside_the_pool(store):
    report = run(store, pair="spy,CCC", strategies=["distance"])

    assert {(row.left, row.right, row.rank.pairs) for row in report.windows.rows} == {
        ("SPY", "CCC", 20)
    }


def test_the_cost_is_estimated_counted_and_limited_and_the_advice_finishes_it(store):
    made = services(store, FollowingModel())
    # A call takes 100 tokens in and 10 out, which cost 0.2. The week takes 12 calls.
    stopped = run(store, model=FollowingModel(), strategies=[PRICED], max_cost=0.9, **WEEK)

    assert (stopped.usage.turns, stopped.usage.cost) == (5, pytest.approx(1))
    assert [row.failure.code for row in stopped.failures] == ["backtest_limit"]
    *_, flag, limit = shlex.split(stopped.resume_command)
    assert flag == "--max-cost"
    run_here(made, resume(made, ResumeRequest(resume="test", max_cost=float(limit))))
    finished = BacktestReader(store).report("test")
    assert (finished.status, finished.resume_command) == ("completed", None)
    assert stopped.estimate == estimate(made, stopped.request)
    assert stopped.estimate.conversations == 6
    assert "over --max-cost 0.9" in list(in_words(stopped.estimate, stopped.request))[-1]


def test_a_model_that_always_answers_alike_agrees_with_itself(store):
    (repeats,) = run(store, model=FollowingModel(), strategies="agent", repeats=2, **WEEK).repeats

    assert (repeats.label, repeats.same_position_pct) == ("agent", 100)
    assert repeats.return_pct.low == repeats.return_pct.high
    assert repeats.sharpe is None  # from four returns


def test_progress_is_told_and_so_is_a_process_that_has_died(store):
    made, seen = services(store), []

    def progress_after(seconds):
        reader = BacktestReader(store, lambda: NOW + timedelta(seconds=seconds))
        return reader.listing().backtests[0].progress

    def watch(done, _total):
        if done == 2:
            seen.extend([progress_after(0), progress_after(60)])
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_here(made, plan(made, "test", request()), watch)

    assert [(p.completed, p.total, p.stopped) for p in seen] == [(2, 3, False), (2, 3, True)]
    assert progress_after(0).stopped


def test_with_overlapping_windows_the_best_is_the_best_of_the_table(store):
    swept = run(store, grid={"entry": [0.75, 1, 1.5, 2]}, window_days=45, step_days=10)

    best = max(swept.results, key=lambda result: result.overall.realistic.sharpe)
    assert (swept.sweep.best.label, swept.sweep.best.sharpe) == (
        best.label,
        best.overall.realistic.sharpe,
    )
    assert len(swept.sweep.walk_forward.choices) == swept.window_count - 4
    assert len(backtest_tables(swept, [])["starts"]) == 4 * 5


def test_a_summary_reads_its_windows_several_at_a_time(store, monkeypatch):
    made = services(store)
    planned = plan(made, "test", request(strategies="hold", end="2025-02-28"))
    assert all(map(WindowRunner(made, planned, "first").run, planned.slots()))
    both = threading.Barrier(planned.window_count, timeout=20)

    def together(store, key):
        if "/windows/" in key:
            both.wait()
        return get_document(store, key)

    monkeypatch.setattr("canary.hedging.store.backtests.get_document", together)

    assert (both.parties, summarise(made.backtests, "test").status) == (2, "completed")
