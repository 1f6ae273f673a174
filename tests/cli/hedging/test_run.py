"""An outside agent under `hedging run` and in a backtest, as a real process."""

import json
import os
import re
import shlex
import sys
from datetime import date
from pathlib import Path
from threading import Event

import pytest

from canary.hedging.jobs.agent.command import agent_environment, run_command
from canary.hedging.jobs.market import set_pool
from canary.hedging.jobs.provenance import command_hash
from canary.hedging.model.market.records import Bar
from tests.support import backtests
from tests.support.hedging import PAIR, january, replace_prices
from tests.support.template import ROOT

TOOLKIT = """
import json, os, pathlib, subprocess, sys, urllib.error, urllib.request

env = os.environ
day, first = env["TARGET_DATE"], env["IS_FIRST_DAY"] == "true"
root = pathlib.Path(env["HEDGING_OUTPUT_ROOT"])

def http(path, body=None):
    url = env["CANARY_MCP_URL"].removesuffix("/mcp/hedging") + path
    headers = {"Authorization": "Bearer " + env["CANARY_HEDGING_TOKEN"]}
    request = urllib.request.Request(url, body and json.dumps(body).encode(), headers)
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read()
    except urllib.error.HTTPError as error:
        return error.read()

def call(tool, **arguments):
    params = {"name": tool, "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return json.loads(json.loads(http("/mcp/hedging", message))["result"]["content"][0]["text"])

def write(action="HOLD", on=day, shade=(0, 0), pair=("AAPL", "MSFT"), **more):
    "As the benchmark's own script does, in the folder that it takes by default."
    check = call("is_pair_trading_day", left="AAPL", right="MSFT", target_date=day)
    served = (check["prices"] or check["prev_prices"]).values()
    path = pathlib.Path("results/hedging/hedging_%s_%s_mine.json" % pair)
    rows = json.loads(path.read_text())["recommendations"] if path.exists() else []
    prices = {leg: price + by for leg, price, by in zip(pair, served, shade)}
    rows = [row for row in rows if row["date"] != on]
    rows.append({"date": on, "price": prices, "recommended_action": action, **more})
    path.write_text(json.dumps({"left": pair[0], "right": pair[1], "recommendations": rows}))

def log(*values):
    print(json.dumps(values), file=open("log.jsonl", "a"))

def once():
    "True in the first attempt of each day."
    mark = pathlib.Path("tried-" + day)
    return not mark.exists() and not mark.touch()
"""
RESULT = Path("results/hedging/hedging_AAPL_MSFT_mine.json")


def python(*words):
    return shlex.join([sys.executable, *words])


def agent(body, name="agent.py"):
    Path(name).write_text(TOOLKIT + body)
    return python("-S", name)


def logged():
    (log,) = Path("results/hedging/agent-files").glob("*/log.jsonl")
    return [json.loads(line) for line in log.read_text().splitlines()]


def records():
    return json.loads(RESULT.read_text())["recommendations"]


@pytest.fixture
def run(hedging, market, monkeypatch):
    monkeypatch.setattr("canary.app.agent._LONGEST_PAUSE", 0)

    def running(first, last, body, *flags):
        days = "--start", january(first), "--end", january(last)
        return hedging("run", *days, "--agent-cmd", agent(body), *flags)

    return running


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


def make_files(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("Mine.")


def test_an_agent_gets_copies_of_its_program_and_of_what_is_named_and_no_more(hedging, market):
    needed = [".claude/skills/a/SKILL.md", ".mcp.json", "AGENTS.md", "src/rules.py"]
    asked = ["named.csv", "past/2024/a.csv"]
    make_files(*needed, *asked, ".venv/pyvenv.cfg", ".git/hooks/a.sh", "past/.git/HEAD")
    make_files(".tox/a/pyvenv.cfg", ".tox/a/bin/python")
    make_files("prices.dat", "q1.log", "notes.md", "backup/index.sqlite", "src/prices.csv")
    Path("src/loop").symlink_to("..")
    Path("agent-files.txt").write_text("\ufeffpast\r\n\r\n", encoding="utf-8")
    body = """
log(*sorted(os.path.join(top, name)[2:] for top, _, names in os.walk(".") for name in names))
log(*map(os.path.exists, ["src/../prices.dat", ".git", ".venv/pyvenv.cfg", ".tox/a/pyvenv.cfg"]))
for name in ("AGENTS.md", "backup/new.txt", root / "trace.txt"):
    open(name, "w").write("new")
write()
"""
    command = agent(body) + " --data=named.csv . backup .tox/a/bin/python {date}"

    done = hedging("run", "--start=2025-01-06", "--end=2025-01-06", "--agent-cmd", command)

    assert logged() == [sorted(["agent.py", *needed, *asked]), [False, False, True, True]]
    kept = RESULT.parent / "agent-files" / "agent"
    written = {str(path.relative_to(kept)) for path in kept.rglob("[!.]*.*")}
    assert written == {"AGENTS.md", "backup/new.txt", "log.jsonl", "results/hedging/trace.txt"}
    assert (Path("AGENTS.md").read_text(), str(kept) in done.err) == ("Mine.", True)


def test_an_agent_that_fails_is_told_how_to_get_a_file(run):
    make_files("prices.csv")
    assert "in agent-files.txt" in run(6, 6, "open('prices.csv')", "--retries=0").err

    Path("agent-files.txt").write_text("price.csv")
    assert "'price.csv', which is not in this folder" in run(6, 6, "write()").err


NOTES = """
notes = pathlib.Path(__file__).with_name("CLAUDE.md")
log(day, notes.read_text().split() if notes.exists() else [])
print(day, file=notes.open("a"))
"""


def test_notes_come_back_to_a_resumed_run_but_never_to_an_earlier_day(run):
    for last in (6, 7):
        run(6, last, NOTES + "write()")
    assert logged() == [["2025-01-06", []], ["2025-01-07", ["2025-01-06"]]]

    run(6, 8, NOTES + "write()")
    RESULT.write_text(
        json.dumps(json.loads(RESULT.read_text()) | {"recommendations": records()[:1]})
    )
    run(6, 7, NOTES + "write()")

    kept = RESULT.parent / "agent-files"
    notes = [(kept / name / "CLAUDE.md").read_text().split() for name in ("agent", "agent-1")]
    assert notes == [["2025-01-07"], ["2025-01-06", "2025-01-07", "2025-01-08"]]


def test_a_resumed_run_finds_its_notes_without_the_model_and_the_users_edit_wins(run):
    Path("s.toml").write_text("1")
    body = "log(text := open('s.toml').read())\nopen('s.toml', 'w').write(text)\nwrite()"
    run(6, 6, body, "--model=mine")

    Path("s.toml").write_text("2")
    run(6, 7, body)

    assert logged() == [["1"], ["2"]]


def test_uv_may_not_sync_the_users_environment_and_can_build_one_of_its_own(run):
    make_files("pyproject.toml", "README.md")
    body = "log(env.get('UV_NO_SYNC'), os.path.exists('README.md'))\nwrite()"
    run(6, 6, body)

    make_files(".venv/pyvenv.cfg")
    run(6, 7, body)

    assert logged() == [[None, True], ["1", False]]


def test_a_wrapper_named_by_its_whole_path_runs_from_the_copy(hedging, market):
    wrapper = Path("runner").absolute()
    wrapper.write_text(f'#!/bin/sh\ncd "$(dirname "$0")" && {agent("log(day); write()")}')
    wrapper.chmod(0o755)

    hedging("run", "--start=2025-01-06", "--end=2025-01-06", "--agent-cmd", str(wrapper))

    assert (logged(), Path("log.jsonl").exists()) == ([["2025-01-06"]], False)


def test_an_edit_of_a_module_that_the_script_imports_is_an_edit_of_the_agent(hedging):
    Path("rules").mkdir()
    Path("rules/__init__.py").write_text("from .limits import ENTRY")
    command, hashes = agent("def decide():\n    from rules import ENTRY"), []
    for name, text in [("rules/limits", "ENTRY = 1"), ("other", ""), ("rules/limits", "ENTRY = 2")]:
        Path(f"{name}.py").write_text(text)
        hashes += [command_hash(command), command_hash(python("-m", "rules"))]

    assert hashes[:2] == hashes[2:4]
    assert not set(hashes[:2]) & set(hashes[4:])


def test_a_result_folder_behind_a_link_is_neither_shown_nor_touched(run, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "hedging").mkdir()
    (elsewhere / "hedging" / "notes.txt").write_text("Mine.")
    Path("results").symlink_to(elsewhere)

    run(6, 6, "log(os.listdir(root)); write()")

    assert (logged(), (RESULT.parent / "notes.txt").read_text()) == ([[[]]], "Mine.")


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
