"""Scripts that stand in for an outside agent, and what they leave behind."""

import json
import shlex
import sys
from pathlib import Path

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


NOTES = """
notes = pathlib.Path(__file__).with_name("CLAUDE.md")
log(day, notes.read_text().split() if notes.exists() else [])
print(day, file=notes.open("a"))
"""
