"""Every Hedging feature through each interface, on two years of prices and on twenty.

python -m tests.benchmarks.hedging_growth

Agents decide a sixth of those days. Times are this process's own processor time, so that starting
Python hides no growth. The page, which the browser draws, is timed by the clock.
"""

import gc
import io
import os
import sys
import tempfile
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from datetime import date, timedelta
from pathlib import Path

import pytest

from canary import Canary
from canary.cli import main as command_line
from canary.common.store.folder import FolderStore
from canary.hedging.deciders import Decider
from canary.hedging.jobs.market import set_pool
from canary.hedging.jobs.models import save_model
from canary.hedging.scoring import luck
from tests.app.page.browser import Visit, chromium
from tests.benchmarks.concurrency import AGENT
from tests.support.api import TOKEN, ApiClient, serving
from tests.support.backtests import OpenAi, load, walks
from tests.support.loopback import Loopback

POOL = [letter * 3 for letter in "ABCDEFGH"]
START = "2005-01-03"
BACKTESTS = "/api/hedging/backtests"
HOLD = OpenAi.reply(("record_decision", {"action": "HOLD", "reason": "None."}))


class Restless(Decider):
    """It trades every day."""

    def select(self, view):
        return "AAA", "BBB"

    def decide(self, view, situation):
        return "SHORT_LONG" if situation.side > 0 else "LONG_SHORT"


def canary(line, *more):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        with pytest.raises(SystemExit) as ended:
            command_line([*line.split(), *more])
        assert not ended.value.code, errors.getvalue()


def commands(years):
    span, rules = f"--start {START} --end {2004 + years}-12-31", "--strategy hold,distance,momentum"
    agents = f"--start {START} --end {date.fromisoformat(START) + timedelta(60 * years)}"
    result = f"out/{START}/hedging_AAA_BBB_restless.json"
    outside = f"--agent-cmd={sys.executable} -S agent.py 0"
    lines = {
        "backtest, one window": f"backtest {span} {rules},{__name__}:Restless --id one",
        "backtest, staggered": f"backtest {span} {rules} --window-days 91 --step-days 14 --id many",
        "backtest, a sweep": f"backtest {span} --window-days 91 --grid entry=1,2,3 --id sweep",
        "backtest, a model": f"backtest {agents} --strategy agent --pair AAA,BBB --id model",
        "backtest, masked": f"backtest {agents} --strategy agent,masked=true --pair AAA,BBB",
        "show": "backtest show many --all",
        "show --window": f"backtest show one --window {START} --strategy restless --all",
        "show --html": "backtest show many --html many.html",
        "show --html, transcripts": "backtest show model --html model.html",
        "show --parquet": "backtest show many --parquet tables",
        "show --output-root": "backtest show one --output-root out",
        "compare": "backtest compare one many",
        "score": f"hedging score {result}",
        "runs import": f"hedging runs import {result}",
        "runs list": "hedging runs list",
        "runs show": "hedging runs show restless",
        "step": f"hedging step --store --model restless --date {2005 + years}-01-10 --action HOLD",
    }
    for name, line in lines.items():
        yield name, lambda line=line: canary(line)
    yield "backtest --agent-cmd", lambda: canary(f"backtest {agents} --pair AAA,BBB", outside)
    yield "hedging run", lambda: canary(f"hedging run {agents} --model mine", outside)
    yield "Python: backtest_report", lambda: Canary().backtest_report("many")
    yield "Python: backtest_tables", lambda: Canary().backtest_tables("many")
    yield "Python: compare", lambda: Canary().compare("many")
    yield "Python: score", lambda: Canary().score(result)
    yield "delete", lambda: canary("backtest delete sweep")


def requests(api, years):
    def answered(answer):
        assert answer.status == 200, answer.body[:300]

    window = f"{BACKTESTS}/one/windows/{START}"
    for name, path in {
        "report": f"{BACKTESTS}/many",
        "windows": f"{BACKTESTS}/many/windows?strategy=hold",
        "comparison": f"{BACKTESTS}/many/comparison",
        "window": f"{window}?strategy=restless",
        "day": f"{window}/days/{START}?strategy=restless",
        "runs": "/api/hedging/runs",
        "run": "/api/hedging/runs/restless",
    }.items():
        yield f"API: {name}", lambda path=path: answered(api.get(path))
    span = {"date_start": START, "date_end": f"{2004 + years}-12-31"}
    for tool, more in {"get_prices": {"symbol": "AAA"}, "get_common_trading_dates": {}}.items():
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        call["params"] = {"name": tool, "arguments": span | more}
        yield f"MCP: {tool}", lambda call=call: answered(api.post("/mcp/hedging", call))


def seconds(work, clock=time.process_time):
    luck._streams.cache_clear()  # A command starts without it.
    gc.collect()
    gc.freeze()  # Or a long case would also pay for sweeping what earlier ones left.
    began = clock()
    work()
    return clock() - began


def times(years, browser, model):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["CANARY_HOME"] = str(home := Path(folder, "store"))
        store = FolderStore(home)
        load(store, walks(first=date(2004, 1, 2), last=date(2005 + years, 1, 31), symbols=POOL))
        set_pool(store, POOL)
        save_model(store, "openai:quick", model.url)
        Path("agent.py").write_text(AGENT)
        api = ApiClient.of(store)
        taken = {name: seconds(work) for name, work in (*commands(years), *requests(api, years))}
        with serving(api.handler) as url:
            for name, place in {
                "report": "backtest=many",
                "window": f"backtest=one&strategy=restless&start={START}",
                "run": "run=restless",
            }.items():
                address, visit = f"{url}/#token={TOKEN}&tab=hedging&{place}", Visit(browser)
                taken[f"Page: {name}"] = seconds(lambda: visit.go(address), time.monotonic)  # noqa: B023
        return taken


def main():
    os.environ.pop("CANARY_STACK", None)
    with chromium() as browser, Loopback(HOLD) as model:
        _, usual, tenfold = (times(years, browser, model) for years in (1, 2, 20))
    print(f"{'Seconds':<28}{'2 years':>9}{'20 years':>9}{'Ratio':>7}")
    for name, small in usual.items():
        print(f"{name:<28}{small:9.3f}{tenfold[name]:9.3f}{tenfold[name] / small:7.1f}")


if __name__ == "__main__":
    main()
