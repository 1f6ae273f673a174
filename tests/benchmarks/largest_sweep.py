"""The summary of a sweep at its limits, in a process that holds what a function does.

python -m tests.benchmarks.largest_sweep
"""

import tempfile
from datetime import date
from pathlib import Path

from canary.common.store.folder import FolderStore
from canary.hedging.jobs.backtest import plan
from canary.hedging.jobs.backtest.windows import WindowRunner
from tests.benchmarks.memory import peak
from tests.support.backtests import load, request, services, walks

SUMMARY = """
from canary.app.wiring.backtest import backtest_services
from canary.hedging.jobs.backtest.summary import summarise
assert summarise(backtest_services(home).backtests, "sweep").status == "completed"
"""
# 200 settings in 50 windows of 150 days are 10,000 runs and 1,500,000 days.
GRID = {"entry": [1 + step / 10 for step in range(20)], "exit": [step / 20 for step in range(10)]}
START, WINDOWS, DAYS = date(2005, 1, 3), 50, 150


def main():
    with tempfile.TemporaryDirectory() as folder:
        end = date.fromordinal(START.toordinal() + WINDOWS * DAYS - 1)
        load(store := FolderStore(Path(folder)), walks(first=date(2004, 1, 2), last=end))
        made = services(store)
        backtest = plan(made, "sweep", request(start=START, end=end, window_days=DAYS, grid=GRID))
        runner = WindowRunner(made, backtest, "benchmark")
        runs = sum(map(runner.run, backtest.slots()))
        print(f"The summary of {runs:,} runs: {peak(SUMMARY, home=folder):.0f} MiB (target: 512).")


if __name__ == "__main__":
    main()
