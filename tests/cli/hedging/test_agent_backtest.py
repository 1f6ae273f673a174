"""An outside agent as a backtest's strategy, as a real process."""

import re
import sys
from datetime import date
from pathlib import Path

import pytest

from canary.hedging.jobs.market import set_pool
from tests.support import backtests
from tests.support.outside_agent import NOTES, agent, python


@pytest.fixture
def backtest(canary, hedging, store):
    backtests.load(store, backtests.walks(last=date(2025, 1, 31)))
    set_pool(store, backtests.POOL)
    days = "--start=2025-01-08", "--end=2025-01-13", "--window-days=3", "--formation-days=45"
    return lambda *flags: canary("backtest", *days, *flags)


SELECTS = """
if first:
    legs = env["HEDGING_PAIR"].split(",")
    legs = legs if all(legs) else call("get_stock_pool")["symbols"]
    call("select_pair", left=legs[0], right=legs[1], reason=day)
"""
BUYS = SELECTS + 'call("record_decision", action="LONG_SHORT", reason=day)'


def test_several_commands_are_strategies_whose_words_stay_out_of_the_report(backtest, canary):
    commands = agent(BUYS, "buyer.py") + " sk-secret", "idle=" + agent(SELECTS + "else: write()")
    flags = [word for command in commands for word in ("--agent-cmd", command)]

    done = backtest(*flags, "--param=on_invalid=hold", "--param=retries=0", "--id=a", "--json")

    buyer, idle = done.json["results"]
    assert (buyer["label"], buyer["overall"]["benchmark"]["trades"]) == ("buyer", 2)
    assert (idle["label"], idle["conduct"]["unanswered_days"]) == ("idle", 3)
    assert buyer["source_hash"] != idle["source_hash"]
    assert "sk-secret" not in done.out
    day = "--window=2025-01-08", "--day=2025-01-10", "--strategy=buyer"
    assert "record_decision" in canary("backtest", "show", "a", *day).out


def test_each_window_keeps_its_own_notes_and_no_other_is_handed_them(backtest):
    agent(NOTES + BUYS)
    command = python("-S", str(Path("agent.py").absolute()))

    for name in "ab":
        done = backtest("--agent-cmd", command, f"--id={name}")

        kept = Path("results/agent-files", name)
        notes = [path.read_text().split() for path in sorted(kept.glob("agent/*/CLAUDE.md"))]
        assert notes == [["2025-01-08", "2025-01-10"], ["2025-01-13"]]
        assert done.err.count(str(kept)) == 1


def test_a_command_takes_a_pair_repeats_and_a_cut_off(backtest):
    flags = "--pair=DDD,BBB", "--repeats=2", "--cutoff=2025-01-10", "--json"

    report = backtest("--agent-cmd", agent(BUYS), *flags).json

    assert {(row["left"], row["right"]) for row in report["windows"]["rows"]} == {("DDD", "BBB")}
    assert report["repeats"][0]["runs"] == ["agent-run1", "agent-run2"]
    assert report["results"][0]["split"]["after"]["start"] == "2025-01-13"


def test_a_masked_command_that_writes_its_file_is_handed_nothing_real(backtest, tmp_path):
    body = f"""
handed = dict(env), [path.read_text() for path in root.rglob("*.json")]
print(json.dumps(handed), file=open({str(tmp_path / "seen")!r}, "a"))
legs = ["--first-day", "--strategy=hold", "--formation-days=45"] if first else []
subprocess.check_call([{sys.executable!r}, "-m", "canary", "hedging", "step", *legs])
"""
    flags = "--end=2025-01-10", "--param=masked=true", "--strategy=hold", "--json"

    built_in, outside = backtest("--agent-cmd", agent(body), *flags).json["windows"]["rows"]

    assert (outside["left"], outside["scores"]) == (built_in["left"], built_in["scores"])
    assert not re.search(r"AAA|BBB|CCC|DDD|2025-", (tmp_path / "seen").read_text())


def test_a_command_is_handed_all_its_record_between_two_saves(backtest, store, monkeypatch):
    monkeypatch.setattr("canary.hedging.deciders.driver._STORED_DAILY", 1)
    week = "--end=2025-01-15", "--window-days=8"
    body = """
held = [json.loads(path.read_text())["recommendations"] for path in root.glob("*.json")]
call("record_decision", action="HOLD", reason=str(sum(map(len, held))))
"""
    backtest("--agent-cmd", agent(body), "--pair=AAA,BBB", *week, "--id=a")

    (made,) = backtests.runs(store, "a")
    told = {day: int(figures["reason"]) for day, figures in made.figures.items()}
    assert len(told) > 4
    assert told.items() <= {(record.date, at) for at, record in enumerate(made.records)}


def test_a_failed_command_resumes_unless_its_script_was_edited(backtest, canary, tmp_path):
    broken = tmp_path / "broken"
    broken.touch()
    body = f"if day.endswith('10') and os.path.exists({str(broken)!r}): sys.exit(4)\n{BUYS}"
    failed = backtest("--agent-cmd", agent(body), "--param=retries=0", "--id=a")
    broken.unlink()

    agent(BUYS)
    edited = canary("backtest", "--resume=a")
    agent(body)
    resumed = canary("backtest", "--resume=a", "--json").json

    assert (failed.status, "exited with status 4" in failed.err) == (1, True)
    assert (edited.status, "The source of agent is not what began a" in edited.err) == (1, True)
    assert resumed["status"] == "completed"


def test_a_stack_refuses_a_command_before_aws_is_asked(backtest, monkeypatch):
    monkeypatch.setattr("canary.app.wiring.home.stack_home", pytest.fail)

    assert "Run it without --stack" in backtest("--agent-cmd", agent(BUYS), "--stack=any").err


@pytest.mark.parametrize(
    ("masked", "transport"),
    [
        ("true", "stdio"),
        ("false", "http"),
        pytest.param("false", "stdio", marks=pytest.mark.soak),
        pytest.param("true", "http", marks=pytest.mark.soak),
    ],
)
def test_the_official_client_scores_as_the_same_rule_built_in(backtest, masked, transport):
    command = python(str(Path(__file__).with_name("momentum_over_mcp.py")))
    parameters = f"--param=masked={masked}", f"--param=transport={transport}"
    rule = "--strategy=momentum,lookback_days=7,lead_pct=0"
    # No holiday falls in the look-back, which a masked market's calendar would not have.
    days = "--start=2025-01-28", "--end=2025-01-31", "--window-days=2"

    report = backtest(*days, rule, "--agent-cmd", command, *parameters, "--json").json

    built_in, outside = report["results"]
    assert outside["overall"] == built_in["overall"]
    assert (outside["completed"], outside["conduct"]["tool_use_pct"]) == (2, 100)
