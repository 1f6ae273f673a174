"""An outside agent under `hedging run`, as a real process."""

import json
import os
import re
import sys
from pathlib import Path
from threading import Event

import pytest

from canary.hedging.jobs.agent.command import agent_environment, run_command
from canary.hedging.jobs.provenance import command_hash
from canary.hedging.model.market.records import Bar
from tests.support.hedging import PAIR, january, replace_prices
from tests.support.outside_agent import RESULT, agent, logged, python, records
from tests.support.template import ROOT


def test_the_manuals_agent_records_through_the_days_token(hedging, market):
    manual = (ROOT / "docs" / "guide" / "agents.md").read_text(encoding="utf-8")
    source = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    source = source.replace('"canary", ', f'"{sys.executable}", "-m", "canary", ')
    Path("my_agent.py").write_text(source.replace("NVDA", "AAPL").replace("TSLA", "MSFT"))

    days = "--start", "2025-01-06", "--end", "2025-01-07"
    score = hedging("run", *days, "--agent-cmd", python("my_agent.py"), "--json").json

    assert (score["model"], score["status"]) == ("mine", "completed")
    assert score["cumulative_return_pct"] == pytest.approx(5)


def test_holidays_are_visited_and_days_with_nothing_to_record_are_not(run):
    done = run(3, 14, "log(day[-2:], first); write(trajectory=[day])", "--json")

    assert logged() == [[day, day == "06"] for day in ("06", "07", "08", "09", "10", "14")]
    assert "2025-01-13  skipped: MSFT has no price on 2025-01-13" in done.err
    assert (done.json["status"], records()[0]["trajectory"]) == ("completed", ["2025-01-06"])


def test_weekends_are_visited_on_request(run):
    run(10, 12, "write()", "--weekends")

    assert [row["date"][-2:] for row in records()] == ["10", "11", "12"]


def test_a_run_that_outlasts_the_data_is_partial(run):
    assert run(15, 17, "write()", "--json").json["status"] == "partial"


def test_an_agent_needs_only_the_two_answering_tools(run, hedging):
    body = """
if first:
    call("select_pair", left="aapl", right="MSFT", reason="Peers.")
log(env["HEDGING_PAIR"], "You hold: long AAPL" in env["HEDGING_PROMPT"])
call("record_decision", action="LONG_SHORT", reason="Cheap.")
"""
    score = run(6, 7, body, "--json").json

    assert logged() == [["", False], ["AAPL,MSFT", True]]
    assert (score["selection"]["reason"], score["days"][1]["reason"]) == ("Peers.", "Cheap.")
    assert score["cumulative_return_pct"] == pytest.approx(5)
    day = hedging("score", RESULT.parent, "--day", "2025-01-07", "--json").json
    assert [entry["role"] for entry in day["transcript"]] == ["user", "call", "result"]


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        ("sys.exit(3)", "it exited with status 3"),
        ("pass", "it recorded nothing for the day"),
        ("write(); write(on='2025-01-10')", "the record of 2025-01-10"),
        ("write(); write('CLOSE', on='2025-01-08')", "the record of 2025-01-08"),
        ("write('CLOSE')", "CLOSE on a holiday"),
        ("write(shade=(-80, 0))", "it recorded AAPL at 40, but 120 was served"),
        ("write(pair=('MSFT', 'AAPL'))", "it wrote a second run"),
        ("next(root.glob('*.json')).write_text('{')", "this is not JSON"),
    ],
)
def test_anything_but_that_days_record_fails_the_day_and_leaves_the_run_alone(run, mishap, cause):
    done = run(8, 9, f"if first: write()\nelse: {mishap}", "--retries", 0)

    assert (done.status, cause in done.err, "did not record 2025-01-09" in done.err) == (
        1,
        True,
        True,
    )
    assert (json.loads(RESULT.read_text())["status"], len(records())) == ("partial", 1)


def test_a_rejected_day_is_set_aside_and_asked_again(run):
    run(6, 6, "write(pair=('AAPL', 'SPY')) if once() else write()")

    assert len(records()) == len(list((RESULT.parent / "rejected").iterdir())) == 1


def test_the_same_command_resumes_and_no_other_does(run):
    body = "log(day[-2:]); write() if first or not once() else None"
    assert run(6, 7, body, "--retries", 0).status == 1
    assert "by its script before an edit" in run(6, 7, "write()").err
    assert run(6, 7, body).status == 0
    assert logged() == [["06"], ["07"], ["07"]]

    finished = run(6, 7, "write('CLOSE')")
    earlier = run(2, 3, body)

    assert (finished.status, "another command" in finished.err) == (1, True)
    assert "starts on 2025-01-06, after --end" in earlier.err


def test_days_between_two_saves_are_kept_when_the_run_is_interrupted(run, monkeypatch):
    monkeypatch.setattr("canary.hedging.jobs.agent.run._SAVING_SHARE", 1e-9)

    def until_the_ninth(command, values, *more, **named):
        if values["date"] == "2025-01-09":
            assert len(records()) == 1
            raise KeyboardInterrupt
        return run_command(command, values, *more, **named)

    monkeypatch.setattr("canary.app.agent.run_command", until_the_ninth)

    assert run(6, 10, "write()").status == 130
    assert len(records()) == 3


def test_the_prices_that_were_served_are_stored(run, store):
    days = [january(day) for day in (6, 7, 8, 10)]
    replace_prices(store, {leg: dict.fromkeys(days, Bar(1.0)) for leg in PAIR})
    body = """
side = 1 if day[-1] in "68" else -1
action = "HOLD" if day[-1] == "9" else "LONG_SHORT" if side > 0 else "SHORT_LONG"
write(action, shade=(-0.0049 * side, 0.0049 * side))
"""
    assert run(6, 10, body, "--json").json["cumulative_return_pct"] == 0
    assert {price for row in records() for price in row["price"].values()} == {1}


CURIOUS = """
seen = [json.dumps(dict(env)), open(env["MCP_CONFIG"]).read()]
for top in (".", root, pathlib.Path(env["MCP_CONFIG"]).parent):
    for folder, _, names in os.walk(top, followlinks=True):
        names = [name for name in names if name not in ("agent.py", "log.jsonl")]
        seen += [pathlib.Path(folder, name).read_text(errors="replace") for name in names]
later = {"symbol": "AAPL", "date_start": "2025-01-01", "date_end": "2025-12-31"}
for path in ("runs", "runs/other", "backtests", "backtests/earlier"):
    seen.append(http("/api/hedging/" + path).decode())
seen.append(http("/api/hedging/tools/get_prices?as_of=2025-12-31", later).decode())
server = json.load(open(env["MCP_CONFIG"]))["mcpServers"]["hedging_mcp"]
params = {"name": "get_common_trading_dates", "arguments": later | {"symbols": ["AAPL"]}}
del params["arguments"]["symbol"]
message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
words = [server["command"], *(word.replace(day, "2025-12-31") for word in server["args"])]
seen.append(subprocess.check_output(words, input=message, env=server["env"], text=True))
for words in COMMANDS:
    done = subprocess.run([PYTHON, "-m", "canary", *words.split()], capture_output=True, text=True)
    seen.append(done.stdout + done.stderr)
log(seen)
write()
"""


def test_nothing_that_an_agent_is_handed_shows_a_later_day(run, hedging, store, monkeypatch):
    replace_prices(store, {"AAPL": {january(6): Bar(100), january(15): Bar(777.77)}})
    for place in (["--store"], [], ["--output-root", "older/2025-01-15"]):
        first = "--first-day", "--left=AAPL", "--right=MSFT", "--action=HOLD", "--model=other"
        assert hedging("step", *first, *place).status == 0
    Path("data/raw/daily").mkdir(parents=True)
    Path("data/raw/daily/AAPL.csv").write_text("Date,Close\n01/15/2025,777.77\n")
    Path("prices.csv").write_text("symbol,date,adj_close\nAAPL,2025-01-15,777.77\n")
    Path("report.json").write_text(json.dumps([str(january(day)) for day in (8, 10, 15)]))
    Path("equity.parquet").write_text("777.77")
    monkeypatch.setenv("CANARY_API_TOKEN", "the owner's own token")
    monkeypatch.setenv("HEDGING_DB_PATH", "env.duckdb")
    commands = [
        "hedging runs show other",
        "hedging token --as-of 2025-12-31",
        "hedging score results/hedging",
        "hedging step --first-day --model peek --output-root peek --left AAPL --right MSFT "
        "--action HOLD",
    ]

    done = run(
        6, 6, f"COMMANDS, PYTHON = {commands}, {sys.executable!r}\n{CURIOUS}", "--model=mine"
    )

    ((seen,),) = logged()
    assert done.status == 0, done.err
    assert not [text for text in seen if re.search(r"777\.77|2025-01-(0[7-9]|1)", text)]
    assert not {"CANARY_HOME", "CANARY_API_TOKEN", "HEDGING_DB_PATH"} & set(json.loads(seen[0]))
    assert '["2025-01-06"]' in seen[-5]
    assert "AAPL 100.00" in seen[-1]


def test_an_edit_of_a_module_that_the_script_imports_is_an_edit_of_the_agent(hedging):
    Path("rules").mkdir()
    Path("rules/__init__.py").write_text("from .limits import ENTRY")
    command, hashes = agent("def decide():\n    from rules import ENTRY"), []
    for name, text in [("rules/limits", "ENTRY = 1"), ("other", ""), ("rules/limits", "ENTRY = 2")]:
        Path(f"{name}.py").write_text(text)
        hashes += [command_hash(command), command_hash(python("-m", "rules"))]

    assert hashes[:2] == hashes[2:4]
    assert not set(hashes[:2]) & set(hashes[4:])


def test_with_a_stack_the_agent_gets_no_aws_keys():
    here, there = (agent_environment(on_stack=each) for each in (False, True))

    assert ("AWS_SECRET_ACCESS_KEY" in here, "AWS_SECRET_ACCESS_KEY" in there) == (True, False)
    assert there["AWS_SHARED_CREDENTIALS_FILE"] == os.devnull


@pytest.mark.parametrize(
    "command",
    [
        "backtest --start 2025-01-06 --end 2025-01-15 --html --help",
        *("backtest show a", "backtest list", "backtest compare a", "edge", "serve", "token"),
        *("hedging token --as-of 2025-03-03", "hedging pool", "hedging runs list", "demo"),
    ],
)
def test_with_a_date_in_force_a_command_that_cannot_honour_it_refuses(canary, monkeypatch, command):
    monkeypatch.setenv("CANARY_AS_OF", "2025-01-07")

    refused = canary(*command.split())

    assert (refused.status, refused.out) == (1, "")
    assert "CANARY_AS_OF ends the data on 2025-01-07" in refused.err


def test_with_a_date_in_force_a_score_ends_there(run, hedging, monkeypatch):
    run(6, 8, "write('LONG_SHORT')")
    monkeypatch.setenv("CANARY_AS_OF", "2025-01-07")

    scored = hedging("score", RESULT, "--json")

    assert (scored.json["end"], "2025-01-08" in scored.out) == ("2025-01-07", False)
    assert hedging("pool", "--help").status == 0


def test_values_stay_single_arguments_whatever_they_hold(tmp_path):
    command = python("-c", "import sys; open('out', 'w').write(repr(sys.argv[1:]))", "--as={model}")
    values = {"model": "$HOME; two {date}"}

    assert run_command(command, values, {}, folder=tmp_path, timeout=60, stopping=Event()) is None
    assert (tmp_path / "out").read_text() == "['--as=$HOME; two {date}']"


def test_an_agent_that_hangs_is_stopped(tmp_path):
    command = python("-c", "import time; time.sleep(600)", "{model}")

    trouble = run_command(
        command, {"model": ""}, {}, folder=tmp_path, timeout=0.1, stopping=Event()
    )

    assert trouble == "it was stopped after 0.1 s"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "is not a program"),
        ("no-such-agent", "'no-such-agent' is not a program"),
        (python("a.py") + " | tee log", "not run by a shell"),
        ("agent 'unclosed", "cannot be split"),
    ],
    ids=range(4),
)
@pytest.mark.parametrize("words", [["hedging", "run"], ["backtest"]], ids=" ".join)
def test_a_command_that_cannot_work_is_refused_at_once(canary, market, words, command, message):
    outcome = canary(*words, "--start=2025-01-06", "--end=2025-01-07", "--agent-cmd", command)

    assert (outcome.status, message in outcome.err) == (1, True)


def test_a_loop_needs_prices(hedging):
    days = "--start", "2025-01-06", "--end", "2025-01-07"

    assert "canary hedging load" in hedging("run", *days, "--agent-cmd", python("a.py")).err
