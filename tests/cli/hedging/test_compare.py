import csv
import io
import math
import random

import pytest

from canary import BadInput, Canary
from canary.hedging.model.backtests.experiments import Difference
from canary.hedging.scoring.comparison import adjusted, bootstrap
from tests.support.api import ApiClient
from tests.support.backtests import FollowingModel, load, run, walks

EAGER = {"name": "cointegration", "parameters": {"entry": 1, "exit": 0}, "label": "eager_1"}
HALF_YEAR = {"start": "2024-11-01", "end": "2025-06-30", "window_days": None, "pair": "AAA,BBB"}


@pytest.fixture
def report(store):
    load(store)
    return run(
        store, "a", strategies=["hold", EAGER, {"name": "hold", "label": "twin"}], **HALF_YEAR
    )


def test_every_strategy_is_set_against_the_first_in_each_interface(canary, store, report):
    found = canary("backtest", "compare", "a", "--view=benchmark", "--json").json

    eager, twin = found["differences"]
    held, traded, _ = (each.overall.benchmark.cumulative_return_pct for each in report.results)
    assert (found["against"]["label"], eager["label"]) == ("hold", "eager_1")
    assert eager["difference_pct"] == pytest.approx(traded - held, abs=1e-3)
    assert 0 < eager["low_pct"] < eager["difference_pct"] < eager["high_pct"]
    assert (eager["significant"], eager["adjusted_p_value"]) == (True, 2 * eager["p_value"])
    assert [twin[name] for name in ("difference_pct", "low_pct", "high_pct", "significant")] == [
        0
    ] * 4
    assert Canary().compare("a", view="benchmark").model_dump(mode="json") == found
    assert (
        ApiClient.of(store).get("/api/hedging/backtests/a/comparison", view="benchmark").json
        == found
    )


def test_another_baseline_only_turns_the_signs(report):
    one, other = (
        Canary().compare("a", against=label).differences[0] for label in ("hold", "eager_1")
    )

    assert (other.difference_pct, other.low_pct, other.high_pct, other.p_value) == pytest.approx(
        (-one.difference_pct, -one.high_pct, -one.low_pct, one.p_value)
    )


def test_backtests_are_compared_on_the_days_that_both_have(store, report):
    run(store, "b", strategies=["hold"], **HALF_YEAR | {"start": "2025-06-02"})

    later = Canary().compare("a", "b").differences[-1]

    assert (later.label, str(later.start), later.days) == ("b/hold", "2025-06-03", 19)
    assert (later.difference_pct is not None, later.low_pct) == (True, None)
    assert "20 daily returns" in later.withheld


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda store: load(store, walks(2)) or {}, "different data versions"),
        (
            lambda store: {"symbols": ["AAA", "BBB"]},
            r"pools \(AAA, BBB, CCC, DDD against AAA, BBB\)",
        ),
        (lambda store: {"costs": {"cost_bps": 9}}, "costs .*5 bps.* against .*9 bps"),
    ],
)
def test_other_data_pools_or_costs_are_refused_by_name(store, report, change, told):
    run(store, "b", **HALF_YEAR | change(store))

    with pytest.raises(BadInput, match=told):
        Canary().compare("a", "b")


def test_an_unfinished_strategy_has_no_difference_and_is_no_baseline(canary, store):
    load(store)
    model = FollowingModel(broken=["2025-01-03"])
    run(store, model=model, strategies=["hold", "agent"], end="2025-01-10")

    (unfinished,) = Canary().compare("test").differences

    assert (unfinished.difference_pct, unfinished.withheld) == (None, "It has no overall figure.")
    assert "has no overall figure" in canary("backtest", "compare", "test", "--against=agent").err
    assert "is none of hold, agent" in canary("backtest", "compare", "test", "--against=x").err


def test_the_table_is_printed_for_a_paper(canary, report):
    def printed(*flags):
        return canary("backtest", "compare", "a", "--view=benchmark", *flags).out

    eager = Canary().compare("a", view="benchmark").differences[0]
    difference = f"{eager.difference_pct:+.2f}"

    assert f"{difference}*  {eager.low_pct:+.2f} to {eager.high_pct:+.2f}" in printed()
    assert f"| eager\\_1 | 163 | {eager.return_pct:+.2f}% |" in printed("--markdown")
    assert f"eager\\_1 & 163 & {eager.return_pct:+.2f}\\% & " in printed("--latex")
    row, _ = csv.DictReader(io.StringIO(printed("--csv")))
    assert (float(row["low_pct"]), row["against"]) == (eager.low_pct, "hold")
    assert canary("backtest", "compare", "a", "--csv", "--latex").status == 2


def test_python_lists_and_reads_backtests_and_scores_a_result_file(canary, report, tmp_path):
    canary("backtest", "show", "a", "--output-root", tmp_path / "out")
    file = next(tmp_path.glob("out/*/hedging_*_eager_1.json"))

    assert [entry.id for entry in Canary().backtests()] == ["a"]
    assert Canary().backtest_report("a") == report
    assert Canary().score(file).scores == report.windows.rows[1].scores
    assert Canary().score(file, fill_delay=0).effects.delay_effect_pct == 0
    with pytest.raises(BadInput, match="No such file"):
        Canary().score(tmp_path / "absent.json")


def test_python_refuses_while_a_date_is_in_force(monkeypatch):
    monkeypatch.setenv("CANARY_AS_OF", "2025-01-02")

    with pytest.raises(BadInput, match="CANARY_AS_OF"):
        Canary()


def test_the_interval_is_the_textbooks_for_independent_days_and_wider_for_runs_of_like_ones():
    chance = random.Random(1)
    days = [chance.gauss(0, 0.01) for _ in range(1000)]
    in_fives = [gap for gap in days[:200] for _ in range(5)]

    assert bootstrap(days)[0] == pytest.approx(1.96 * 0.01 * math.sqrt(1000), rel=0.15)
    assert bootstrap(in_fives)[0] > 1.7 * bootstrap(days)[0]


def test_holms_method_on_paper():
    about = {"backtest": "", "canary_version": None, "source_hash": None, "served_models": []}
    tests = [Difference(label=str(p), p_value=p, **about) for p in (0.04, 0.01, None, 0.03)]

    found = [(each.adjusted_p_value, each.significant) for each in adjusted(tests)]

    assert found == [(0.06, False), (0.03, True), (None, False), (0.06, False)]
