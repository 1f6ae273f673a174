from datetime import date

import pytest

from canary.hedging.api import backtests as backtest_routes
from canary.hedging.jobs.backtest import plan
from canary.hedging.queries import backtests as backtest_reader
from canary.hedging.store import summaries
from tests.support.api import ApiClient
from tests.support.backtests import FollowingModel, load, request, run, services

ROOT = "/api/hedging/backtests"


@pytest.fixture
def api(store):
    load(store)
    return ApiClient.of(store)


def test_pages_of_windows_add_up_to_all_of_them(api, store, monkeypatch):
    for module in (backtest_reader, summaries):
        monkeypatch.setattr(module, "ROWS_A_PAGE", 4)
    monkeypatch.setattr(backtest_routes, "ROWS", 5)
    whole = run(store, window_days=15, strategies=["hold", "distance"]).model_dump(mode="json")

    page = api.get(f"{ROOT}/test").json["windows"]
    rows = page["rows"]
    while page["next_offset"]:
        page = api.get(f"{ROOT}/test/windows", offset=page["next_offset"], limit=3).json
        rows += page["rows"]

    assert rows == whole["windows"]["rows"]
    assert api.get(f"{ROOT}/test/windows", strategy="distance").json["rows"] == rows[6:]


def test_long_curves_are_thinned_but_keep_their_end_and_their_worst_fall(api, store, monkeypatch):
    monkeypatch.setattr(summaries, "POINTS", 10)
    whole = run(store, strategies=["hold"]).results[0].curves

    curves = api.get(f"{ROOT}/test").json["results"][0]["curves"]

    assert (curves["thinned"], len(curves["dates"]) <= 15) == (True, True)
    assert curves["equity"]["realistic"][-1] == whole.equity.realistic[-1]
    assert max(curves["drawdown_pct"]["benchmark"]) == max(whole.drawdown_pct.benchmark)


def test_a_window_has_its_reasons_and_a_day_its_transcript(api, store):
    run(store, model=FollowingModel(), strategies=["agent"], end="2025-01-07")

    detail = api.get(f"{ROOT}/test/windows/2025-01-01").json
    day = api.get(f"{ROOT}/test/windows/2025-01-01/days/2025-01-03").json

    assert detail["run"]["scores"] == detail["window"]["scores"]
    assert detail["run"]["selection"]["transcript"][-1]["tool"] == "select_pair"
    assert detail["run"]["days"][1] == day | {"transcript": None}
    assert (day["reason"], day["transcript"][-1]["tool"]) == ("Trend.", "record_decision")


def test_a_backtest_that_is_still_running_is_listed_without_results(api, store):
    plan(services(store), "test", request())

    assert [entry["status"] for entry in api.get(ROOT).json["backtests"]] == ["running"]
    assert api.get(f"{ROOT}/test").json["results"] == []
    assert api.get(f"{ROOT}/test/windows/2025-01-01").json["run"] is None


def test_what_is_not_there_is_named(api, store):
    run(store, strategies=["hold", "distance"])
    window = f"{ROOT}/test/windows/2025-01-01"

    assert api.get(f"{ROOT}/no%20such").json["code"] == "unknown_backtest"
    assert api.get(window, strategy="agent").json["code"] == "unknown_strategy"
    assert api.get(window).json["message"] == "Name the strategy: hold, distance."
    assert api.get(f"{window}/days/2025-01-04", strategy="hold").json["code"] == "unknown_day"
    assert api.get(f"{ROOT}/test/windows/soon").status == 400
    assert api.get(f"{ROOT}/test", token=api.dated_token(date(2025, 1, 2))).status == 403
