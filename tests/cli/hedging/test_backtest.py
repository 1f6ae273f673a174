import io
import os
import sys
from importlib.metadata import version

import pyarrow.parquet as pq
import pytest

from canary.hedging.model.market.records import DEFAULT_POOL
from tests.support.backtests import OpenAi, load
from tests.support.loopback import Answer, Loopback
from tests.support.template import ROOT

FLAGS = "backtest", "--start", "2025-01-01", "--end", "2025-03-31", "--formation-days", "120"
OWN = """
from canary.hedging.deciders import Decider, Decision

class Plain:
    def __init__(self, action="LONG_SHORT"):
        self.action = action
    def select(self, view):
        return view.pool[:2]
    def decide(self, view, situation):
        return self.action

class Quitting(Plain):
    def decide(self, view, situation):
        if str(view.as_of) == "2025-01-08":
            raise SystemExit("Gone.\\nFailed: nothing")
        return Decision("LONG_SHORT", "Why.\\nRank 1\\u2028Rank 2")

class Fragile(Decider):
    formation_days: int = 60
    day: int = 5
    def select(self, view):
        return "CCC", "DDD"
    def decide(self, view, situation):
        return Decision("HOLD", "Why not.", {"ratio": 1 / (view.as_of.day - self.day)})
"""


@pytest.fixture(autouse=True)
def _market(store, tmp_path, monkeypatch):
    load(store)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "own_deciders.py").write_text(OWN)


@pytest.mark.parametrize(
    "windows", [(), ("--window-days", "40"), ("--window-days", "40", "--step-days", "20")]
)
def test_strategies_are_compared_within_the_terminals_width(canary, windows, monkeypatch):
    monkeypatch.setenv("COLUMNS", "84")
    done = canary(*FLAGS, *windows, "--strategy", "hold,cointegration", "--id", "a")

    assert done.status == 0
    assert "Realistic view: next-day fills, 5 bps a leg" in done.out
    assert max(map(len, done.out.splitlines())) <= 84
    assert ("from each start date" in done.out) == ("--step-days" in windows)
    assert canary("backtest", "show", "a").out == done.out
    assert canary("backtest", "list").out.startswith("a  completed")


def test_parameters_go_to_one_strategy_or_to_all_that_have_them(canary):
    named = "--strategy", "distance,entry=1,distance", "--strategy", "hold"
    results = canary(*FLAGS, *named, "--param", "entry=3", "--json").json["results"]

    assert [(result["label"], result["parameters"].get("entry")) for result in results] == [
        ("distance", 1),
        ("distance-2", 3),
        ("hold", None),
    ]


def test_result_files_score_as_the_report_says_and_are_never_overwritten(canary, tmp_path):
    flags = *FLAGS, "--window-days", "45", "--output-root", "out", "--json"
    row = canary(*flags).json["windows"]["rows"][1]
    (file,) = (tmp_path / "out" / "2025-02-15").glob("*.json")

    scored = canary("hedging", "score", file, "--json").json
    assert (scored["scores"], scored["rank"]) == (row["scores"], row["rank"])
    assert canary(*flags).status == 0
    assert "A different run" in canary(*flags, "--symbols", "CCC,DDD").err


def test_parquet_holds_the_figures_of_the_report(canary, tmp_path):
    result = canary(*FLAGS, "--window-days", "45", "--parquet", "out", "--json").json["results"][0]
    table = {path.stem: pq.read_table(path).to_pydict() for path in (tmp_path / "out").iterdir()}

    assert table["equity"]["realistic"] == result["curves"]["equity"]["realistic"]
    assert table["overall"]["sharpe"][0] == result["overall"]["benchmark"]["sharpe"]
    assert (len(table["windows"]["view"]), len(table["days"]["action"])) == (8, 62)


def test_a_window_and_a_day_show_their_reasons(canary):
    canary(*FLAGS, "--id", "a")
    show = "backtest", "show", "a", "--window", "2025-01-01"

    assert "most cointegrated of 12 ordered pairs" in canary(*show).out
    assert "(z=" in canary(*show, "--day", "2025-01-03").out


def test_a_users_own_decider_runs_from_the_current_folder(canary):
    report = canary(*FLAGS, "--strategy", "own_deciders:Plain,action=SHORT_LONG", "--json").json

    (row,) = report["windows"]["rows"]
    assert (row["strategy"], row["left"], row["scores"]["benchmark"]["trades"]) == (
        "plain",
        "AAA",
        1,
    )


@pytest.mark.parametrize(
    ("strategy", "told"),
    [
        ("own_deciders:Fragile", "on 2025-02-05: own_deciders:Fragile raised ZeroDivisionError"),
        ("own_deciders:Plain,action=BUY", "decide should return a Decision or one of"),
        ("own_deciders:Absent", "cannot be loaded (AttributeError"),
    ],
)
def test_a_fault_in_a_users_decider_is_named(canary, strategy, told):
    done = canary(*FLAGS, "--strategy", strategy)

    assert (done.status, told in done.err) == (1, True)


@pytest.mark.parametrize("command", [FLAGS, ("hedging", "step", "--first-day")])
@pytest.mark.parametrize("by_variable", [False, True])
@pytest.mark.parametrize(
    ("strategy", "told"),
    [
        (["own_deciders:Plain"], "Run it without --stack"),
        (["distanse"], "Did you mean distance?"),
        (["distance", "--param", "entry=wide"], "entry should be a valid number"),
    ],
)
def test_a_strategy_that_a_stack_cannot_run_is_refused_before_aws_is_asked(
    canary, monkeypatch, command, by_variable, strategy, told
):
    monkeypatch.setattr("canary.app.wiring.home.stack_home", pytest.fail)
    if by_variable:
        monkeypatch.setenv("CANARY_STACK", "any")
    done = canary(*command, "--strategy", *strategy, *([] if by_variable else ["--stack", "any"]))

    assert (done.status, told in done.err) == (1, True)


def test_a_deleted_backtest_is_gone_and_its_name_is_free(canary):
    canary(*FLAGS, "--id", "a")

    assert canary("backtest", "delete", "a").out == "Deleted the backtest a.\n"
    assert canary("backtest", "list", "--json").json["total"] == 0
    assert canary("backtest", "delete", "a").status == 1
    assert canary(*FLAGS, "--id", "a", "--window-days", "40").status == 0


def test_a_users_decider_keeps_its_own_formation_unless_the_flag_is_given(canary):
    def formation(*flags):
        report = canary(*flags, "--strategy", "own_deciders:Fragile,day=0", "--json").json
        return report["results"][0]["parameters"]["formation_days"]

    assert (formation(*FLAGS[:5]), formation(*FLAGS)) == (60, 120)


def test_an_agents_backtest_clears_away_the_earlier_states_of_the_last_one(canary, store):
    flags = "backtest", "--start", "2025-02-03", "--end", "2025-02-05", "--strategy", "agent"
    with Loopback(OpenAi.following) as model:
        canary("backtest", "model", "openai:m", "--endpoint", model.url)
        canary(*flags, "--id", "a")
        for path in (store.root / "objects").rglob("*.json"):
            os.utime(path, (0, 0))
        assert canary(*flags, "--id", "b").status == 0

    assert [len(list(store.objects(f"backtests/{name}/windows/"))) for name in "ab"] == [1, 4]
    day = canary("backtest", "show", "a", "--window", "2025-02-03", "--day", "2025-02-04")
    assert "record_decision" in day.out


def test_two_dates_are_enough_on_prices_under_a_year_old(canary):
    report = canary("backtest", "--start", "2024-09-03", "--end", "2024-09-30", "--json").json
    early = canary("backtest", "--start", "2024-05-01", "--end", "2024-09-30")

    # The prices begin on 2024-06-03: 92 days before the one start, and 45 before 2024-07-18.
    assert (report["status"], report["request"]["formation_days"]) == ("completed", 92)
    assert "formation is 92 days and not the usual 365" in report["warnings"][-1]
    assert (early.status, "A start on 2024-07-18 has" in early.err) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "status", "told"),
    [
        (("backtest", "--start", "2025-01-01"), 2, "Give --start and --end"),
        ((*FLAGS, "--resume", "a"), 2, "keeps the backtest's settings"),
        ((*FLAGS, "--step-days", "5"), 1, "step_days needs window_days"),
        ((*FLAGS, "--window-days", "0"), 1, "window_days should be greater than or equal to 1"),
        ((*FLAGS, "--cost-bps", "nan"), 1, "costs.cost_bps should be a finite number"),
        ((*FLAGS, "--param", "speed=1"), 1, "Unknown argument 'speed'"),
        ((*FLAGS, "--id", "../a"), 1, "cannot name a backtest"),
        (("backtest", "--resume", "a"), 1, "There is no backtest 'a'"),
        (("backtest", "model", "gpt"), 1, "does not name a model"),
    ],
)
def test_wrong_flags_are_refused_by_name(canary, arguments, status, told):
    done = canary(*arguments)

    assert (done.status, told in done.err, done.out) == (status, True, "")


def test_the_model_and_its_key_are_kept_and_the_key_is_never_shown(canary, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("sk-secret\n"))
    done = canary("backtest", "model", "openai:some-model", "--key")

    assert "sk-secret" not in done.out + done.err
    settings = canary("backtest", "model", "--json").json
    assert (settings["model"], settings["has_key"]) == ("openai:some-model", True)


def test_the_papers_quarter_gives_the_published_score_for_its_pair_held(canary, shared_data):
    canary("hedging", "load", shared_data / "prices" / "pool.csv")
    canary("hedging", "pool", "NVDA", "TSLA")
    quarter = "--start", "2026-01-02", "--end", "2026-03-31"

    score = canary("backtest", *quarter, "--strategy", "own_deciders:Plain", "--json").json[
        "results"
    ][0]["overall"]

    figures = [
        score["benchmark"][k] for k in ("cumulative_return_pct", "sharpe", "max_drawdown_pct")
    ]
    assert figures == pytest.approx([3.746, 1.084, 3.909], abs=0.001)


def test_the_manual_gives_the_papers_quarter_as_it_comes_out(canary, shared_data):
    canary("hedging", "load", shared_data / "prices" / "pool.csv")
    canary("hedging", "pool", *DEFAULT_POOL.symbols)
    quarter = "--start", "2026-01-02", "--end", "2026-03-31"

    report = canary(
        "backtest", *quarter, "--strategy", "hold,distance,cointegration,momentum", "--json"
    )

    manual = (ROOT / "docs" / "comparison.md").read_text(encoding="utf-8")
    for row in report.json["windows"]["rows"]:
        score = row["scores"]["benchmark"]
        cells = f"{row['left']}/{row['right']} | {score['cumulative_return_pct']:+.2f}%"
        assert f"| `{row['strategy']}` | {cells} | {score['sharpe']:.2f} ±" in manual


def test_a_parameter_given_twice_with_two_values_is_refused(canary):
    for flags in (["--param=entry=1", "--param=entry=2"], ["--strategy=distance,entry=1,entry=2"]):
        refused = canary(*FLAGS, *flags)

        assert (refused.status, "entry is given twice" in refused.err) == (1, True)


def test_a_sweep_is_printed_and_no_sharpe_ratio_from_under_20_returns(canary, store):
    load(store)

    swept = canary(*FLAGS, "--window-days=45", "--grid", "entry=1,1.5", "--grid", "exit=0,0.5")
    short = canary(*FLAGS, "--end=2025-01-31", "--strategy=hold", "--id=short")

    assert "entry=1.5,exit=0.5" in swept.out
    assert all(
        words in " ".join(swept.out.split()) for words in ("deflated Sharpe", "Walk forward")
    )
    overall = canary("backtest", "show", "short", "--json").json["results"][0]["overall"]
    assert (overall["benchmark"]["trading_days"], short.out.count("±")) == (20, 1)  # in the key
    assert overall["benchmark"]["sharpe"] is not None


def test_a_decider_that_exits_fails_only_its_window_and_keeps_its_days(canary):
    done = canary(*FLAGS, "--window-days=45", "--strategy=own_deciders:Quitting", "--id=a")
    shown = canary("backtest", "show", "a", "--window=2025-01-01").out
    day = canary("backtest", "show", "a", "--window=2025-01-01", "--day=2025-01-03").out

    rows = canary("backtest", "show", "a", "--json").json["windows"]["rows"]
    assert [(row["status"], row["days_recorded"]) for row in rows][:1] == [("failed", 4)]
    assert (done.status, rows[1]["status"]) == (1, "completed")
    assert "raised SystemExit: Gone. Failed: nothing (own_deciders.py" in done.err
    assert not [line for line in (shown + day).splitlines() if line.startswith("Rank")]


def test_a_strategy_with_a_failed_window_has_no_overall_figure_anywhere(canary, tmp_path):
    flags = "--window-days=45", "--strategy=hold,own_deciders:Quitting", "--cutoff=2025-03-01"
    done = canary(*FLAGS, *flags, "--id=a", "--parquet=out")

    _, failed = canary("backtest", "show", "a", "--json").json["results"]
    figures = "overall", "curves", "effects", "luck", "split"
    assert {failed[name] for name in (*figures, "beat_held")} == {None}
    assert "quitting: 1 of 2 windows did not finish" in done.err
    assert "quitting" not in done.out.partition("Windows of")[0]
    for name in ("overall", "equity", "cutoff"):
        table = pq.read_table(tmp_path / "out" / f"{name}.parquet")
        assert set(table["strategy"].to_pylist()) == {"hold"}


@pytest.mark.parametrize("edited", ["rule.py", "helper.py"])
def test_a_resume_is_refused_once_the_deciders_source_was_edited(canary, tmp_path, edited):
    (tmp_path / "helper.py").write_text(OWN)
    (tmp_path / "rule.py").write_text("import helper\nclass Rule(helper.Quitting): pass\n")
    canary(*FLAGS, "--strategy=rule:Rule", "--id=a")
    assert "raised SystemExit" in canary("backtest", "--resume=a").err

    with (tmp_path / edited).open("a") as source:
        source.write("EDITED = True\n")

    assert "The source of rule is not what began a" in canary("backtest", "--resume=a").err
    assert "Another backtest is named a" in canary(*FLAGS, "--strategy=rule:Rule", "--id=a").err


def test_a_models_row_is_labelled_by_it_and_the_report_says_what_decided(canary):
    def serving(sent):
        answer = OpenAi.following(sent)
        return Answer(answer.body | {"model": sent.json["model"] + "-2024-08-06"})

    models = "--strategy=agent,agent,model=openai:gpt-4o-mini,masked=true", "--pair=AAA,CCC"
    with Loopback(serving) as server:
        canary("backtest", "model", "openai:gpt-4o", "--endpoint", server.url)
        flags = *FLAGS, "--end=2025-01-03", "--strategy=agent", "--max-cost=1", "--id=a"
        report = canary(*flags, "--json").json
        server.script = [OpenAi.reply()]
        labels = canary(*FLAGS, "--end=2025-01-02", *models, "--param=retries=0", "--json").out

    (result,) = report["results"]
    assert (result["label"], result["conduct"]["served_models"]) == (
        "gpt-4o",
        ["gpt-4o-2024-08-06"],
    )
    assert (result["conduct"]["tool_use_pct"], result["conduct"]["invalid_answer_pct"]) == (100, 0)
    # Six calls of 100 tokens in and 10 out, at 2.50 and 10 dollars a million.
    assert report["usage"]["cost"] == pytest.approx(6 * 0.00035)
    assert report["canary_version"] == version("canary")
    assert '"gpt-4o-mini-masked"' in labels
    assert canary("backtest", "show", "a", "--window=2025-01-01", "--strategy=agent").status == 0


def test_the_estimate_grows_with_the_pool(canary):
    def tokens(symbols):
        asked = *FLAGS, "--strategy=agent", f"--symbols={symbols}", "--estimate", "--json"
        return canary(*asked).json["estimate"]["input_tokens"]

    # Two more symbols, of 84 days and 10 tokens a day, which three later turns send again.
    assert tokens("AAA,BBB,CCC,DDD") - tokens("AAA,BBB") == 2 * 84 * 10 * 3


def test_the_estimates_cost_has_a_unit(canary):
    prices = "--input-price=1", "--output-price=2"

    said = canary(*FLAGS, "--strategy=agent", *prices, "--estimate").out

    assert "at a cost of $" in " ".join(said.split())
