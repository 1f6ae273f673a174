"""A backtest of agents that take a fixed time to answer, with one window at a time and with eight.

python -m tests.benchmarks.concurrency
"""

import sys
import tempfile
import time
from pathlib import Path

from canary.common.store.folder import FolderStore
from canary.hedging.jobs.models import save_model
from tests.benchmarks.processes import CANARY, measure
from tests.support.backtests import OpenAi, load
from tests.support.loopback import Loopback

DELAY = 1.0
# Sixteen windows of one week.
WINDOWS = ["--start", "2025-02-03", "--end", "2025-05-23", "--window-days", "7", "--pair=AAA,BBB"]
AGENT = """
import json, os, sys, time, urllib.request as web
def call(name, **arguments):
    params = {"name": name, "arguments": arguments | {"reason": "None."}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    headers = {"Authorization": "Bearer " + os.environ["CANARY_HEDGING_TOKEN"]}
    web.urlopen(web.Request(os.environ["CANARY_MCP_URL"], body.encode(), headers))
time.sleep(float(sys.argv[1]))
if not os.environ["HEDGING_PAIR"]:
    call("select_pair", left="AAA", right="BBB")
call("record_decision", action="HOLD")
"""


def slow_model(_sent):
    time.sleep(DELAY)
    return OpenAi.reply(("record_decision", {"action": "HOLD", "reason": "None."}))


def main():
    with tempfile.TemporaryDirectory() as folder, Loopback(slow_model) as server:
        home, script = Path(folder, "store"), Path(folder, "agent.py")
        load(store := FolderStore(home))
        save_model(store, "openai:slow", server.url)
        script.write_text(AGENT)
        strategies = {
            "A model": "--strategy=agent",
            "An outside agent": f"--agent-cmd={sys.executable} -S {script} {DELAY}",
        }
        for name, strategy in strategies.items():
            one, eight = (
                measure(CANARY, "backtest", *WINDOWS, strategy, f"--concurrency={n}", home=home)
                for n in (1, 8)
            )
            print(
                f"{name}: {one.seconds:.1f} s with --concurrency 1, and {eight.seconds:.1f} s with "
                f"8: {one.seconds / eight.seconds:.1f} times faster (target: 5)."
            )


if __name__ == "__main__":
    main()
