import random
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from canary.app.refresh.services import Services
from canary.app.wiring.home import folder_home
from canary.common.calendars.nyse import sessions_between
from canary.hedging.deciders.driver import advance, open_run
from canary.hedging.deciders.factory import make_decider
from canary.hedging.jobs.live import advance_live_runs
from canary.hedging.jobs.market import set_pool
from canary.hedging.model.market.records import Bar
from canary.hedging.model.runs.days import weekdays
from canary.hedging.store.market.views import open_market
from canary.hedging.store.runs import StoredRuns
from canary.hedging.store.runs_folder import FolderRuns
from tests.support import backtests
from tests.support.hedging import january, replace_prices

FIRST = ["step", "--first-day", "--left", "aapl", "--right", "msft", "--action", "long_short"]
FOLDER = FolderRuns(Path("results/hedging"))


@pytest.fixture
def history(store):
    dice, days = random.Random(1), sessions_between(date(2023, 10, 1), january(31))
    prices = {s: {day: Bar(dice.uniform(95, 105)) for day in days} for s in ("A", "B", "C")}
    replace_prices(store, prices)
    set_pool(store, tuple(prices))
    return store


def test_a_run_starts_once_and_needs_a_start(hedging, market):
    no_pair = hedging("step", "--action", "HOLD")
    assert no_pair.status == 1
    assert "no pair. Start one with --first-day" in no_pair.err
    first = hedging(*FIRST, "--date", "2025-01-06", "--json").json
    assert (first["action"], first["prices"]) == ("LONG_SHORT", {"AAPL": 100, "MSFT": 200})
    again = hedging(*FIRST, "--date", "2025-01-07")
    assert again.status == 1
    assert "Delete the file, or choose another --output-root" in again.err
    assert len(FOLDER.find("manual").records) == 1


def test_a_later_day_reads_its_pair_and_defaults_to_the_latest_common_date(hedging, market):
    hedging(*FIRST, "--date", "2025-01-06")
    step = hedging("step", "--action", "CLOSE", "--json").json
    assert (step["date"], step["left"], step["total_records"]) == ("2025-01-15", "AAPL", 2)


def test_an_action_goes_to_the_manual_run_among_others(hedging, market):
    hedging(*FIRST, "--date", "2025-01-06")
    hedging(*FIRST, "--date", "2025-01-06", "--model", "other")
    assert hedging("step", "--action", "CLOSE", "--json").json["model"] == "manual"


def test_an_agent_in_the_date_loop_cannot_step_past_its_day(hedging, market, monkeypatch):
    monkeypatch.setenv("CANARY_AS_OF", "2025-01-07")
    assert hedging(*FIRST, "--json").json["date"] == "2025-01-07"
    later = hedging("step", "--action", "HOLD", "--date", "2025-01-08", "--json").json
    assert (later["reason"], later["prices"]) == ("not_loaded", {})


def test_symbols_that_were_never_loaded_do_not_stop_a_first_day(hedging, history):
    set_pool(history, ("A", "B", "NEW"))
    step = hedging("step", "--first-day", "--strategy", "momentum", "--json").json
    assert (step["date"], {step["left"], step["right"]}) == ("2025-01-31", {"A", "B"})


def test_a_formation_that_was_not_asked_for_shrinks_to_the_prices(hedging, history):
    first = "step", "--first-day", "--strategy", "Distance", "--date", "2024-01-02"
    assert "Too little history" in hedging(*first, "--formation-days", "365").err
    # The prices begin on Monday 2023-10-02, which is 92 days earlier.
    assert "formation is 92 days" in hedging(*first).err
    assert hedging("step", "--date", "2024-01-03").status == 0
    assert FOLDER.find("distance").strategy.parameters["formation_days"] == 92


def test_a_closed_day_records_hold_and_a_day_without_prices_nothing(hedging, market):
    hedging(*FIRST, "--date", "2025-01-06")
    holiday, gap, late = (
        hedging("step", "--action", "CLOSE", "--date", january(day), "--json").json
        for day in (9, 13, 16)
    )
    assert (holiday["action"], holiday["prices"]) == ("HOLD", {"AAPL": 120, "MSFT": 220})
    assert (gap["reason"], gap["explanation"]) == ("missing_leg", "MSFT has no price on 2025-01-13")
    assert (late["reason"], late["action"], late["total_records"]) == ("not_loaded", None, 2)


def test_a_step_warns_when_earlier_records_are_on_another_basis(hedging, market):
    assert hedging(*FIRST, "--date", "2025-01-06").err == ""
    replace_prices(market, {"AAPL": {january(6): Bar(50), january(7): Bar(55)}})
    (warning,) = hedging("step", "--action", "HOLD", "--json").json["warnings"]
    assert "AAPL on 2025-01-06: 100 recorded, 50 loaded" in warning


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--action", "HOLD", "--date", "2025-01-06"], "would rest on later data"),
        (["--action", "HOLD", "--left", "MSFT", "--right", "AAPL"], "never change"),
        ([], "Give --action or --strategy"),
    ],
)
def test_refusals_of_a_later_day(hedging, market, arguments, message):
    hedging(*FIRST, "--date", "2025-01-07")
    assert message in hedging("step", *arguments).err


@pytest.mark.parametrize("strategy", ["cointegration", "momentum"])
def test_stepping_day_by_day_gives_the_run_that_a_backtest_plays(hedging, history, strategy):
    first, *later = days = list(weekdays(january(6), january(15)))
    hedging("step", "--first-day", "--date", first, "--strategy", strategy, "--formation-days", 90)
    for day in later:
        assert hedging("step", "--date", day).status == 0
    view, decider = open_market(history), make_decider(strategy, {"formation_days": 90})
    run = open_run(view, decider, first, name=strategy, model=strategy)
    assert FOLDER.find(strategy) == advance(view, decider, run, days)
    assert "selection" not in FOLDER.path(run).read_text()


def test_a_first_day_defaults_to_the_pools_last_common_date(hedging, history):
    step = hedging("step", "--first-day", "--action", "LONG_SHORT", "--json").json
    assert (step["date"], step["model"]) == ("2025-01-31", "manual")
    assert step["selection"]


def test_a_run_keeps_its_strategy_and_parameters(hedging, history):
    hedging("step", "--first-day", "--date", "2025-01-09", "--param", "entry=1.5", "--model", "m")
    assert FOLDER.find("m").strategy.parameters["entry"] == 1.5
    assert hedging("step", "--param", "entry=1.5").status == 0
    for change in (["--param", "entry=1.6"], ["--strategy", "distance", "--model", "m"]):
        assert "is decided by cointegration" in hedging("step", *change).err


def test_a_live_run_is_stored_and_needs_a_strategy(hedging, history):
    assert "--live needs" in hedging("step", "--first-day", "--live", "--action", "HOLD").err
    hedging("step", "--first-day", "--live", "--strategy", "hold", "--date", "2025-01-06")
    assert hedging("step", "--store", "--json").json["live"]
    hedging("step", "--no-live")
    assert [(run.id, run.live) for run in StoredRuns(history).summaries()] == [("hold", False)]
    assert not FOLDER.root.exists()


def test_a_live_decider_of_ones_own_is_found_from_another_folder(
    hedging, market, home_folder, monkeypatch
):
    Path("desk").mkdir()
    Path("desk/nightly_rule.py").write_text(
        "class Rule:\n"
        "    def select(self, view): return 'AAA', 'BBB'\n"
        "    def decide(self, view, situation): return 'LONG_SHORT'\n"
    )
    backtests.load(market)
    path, cron = list(sys.path), Path.cwd()
    monkeypatch.setattr(sys, "path", list(path))
    monkeypatch.chdir("desk")
    first = "--first-day", "--date=2025-06-25", "--strategy=nightly_rule:Rule", "--live"
    assert hedging("step", *first).status == 0

    monkeypatch.chdir(cron)
    sys.path[:] = path
    del sys.modules["nightly_rule"]
    evening = datetime(2025, 6, 30, 22, tzinfo=UTC)
    deciders = Services(folder_home(home_folder)).deciders
    (advanced,) = advance_live_runs(market, deciders, clock=lambda: evening)

    assert (advanced.days_recorded, advanced.failure) == (3, None)
    live = hedging("runs", "show", "nightly_rule:Rule", "--json").json["live_record"]
    assert (live["days_on_time"], live["days_late"], live["days_untimed"]) == (1, 3, 0)
    assert "live 1/4" in hedging("runs", "list").out
