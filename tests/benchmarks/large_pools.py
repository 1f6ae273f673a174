"""A quarter on 500 symbols against one on 8, and pair selection against statsmodels.

The argument is a Python that has statsmodels. The prices are four years of random walks.
"""

import subprocess
import sys
import tempfile
import time
from datetime import date
from pathlib import Path

from tests.benchmarks.processes import CANARY, best, measure

FIRST, START, END = date(2022, 1, 3), date(2026, 1, 2), date(2026, 3, 31)
ROUNDS = 3

# In a process of its own, since a child's peak memory counts its parent's at the time of the fork.
_GENERATE = f"""
import datetime, sys
from tests.support.backtests import walks
print("symbol,date,adj_close,volume")
for symbol, prices in walks(1, {FIRST!r}, {END!r}, sys.argv[1:]).items():
    print("\\n".join(f"{{symbol}},{{day}},{{price}},1000000" for day, price in prices.items()))
"""
_STATSMODELS = """
import time, numpy
from statsmodels.tsa.stattools import coint
walks = numpy.random.default_rng(1).normal(size=(501, 251)).cumsum(axis=1)
began = time.process_time()
for y, x in zip(walks, walks[1:]):
    coint(y, x, maxlag=1, autolag=None)
print((time.process_time() - began) / 500)
"""


def symbols(count):
    return [f"S{number:03}" for number in range(count)]


def store_of(count, folder):
    home, file = folder / f"home-{count}", folder / f"{count}.csv"
    with file.open("wb") as out:
        subprocess.run([sys.executable, "-c", _GENERATE, *symbols(count)], stdout=out, check=True)
    measure(CANARY, "hedging", "load", file, home=home)
    measure(CANARY, "hedging", "pool", *symbols(count), home=home)
    return home


def whole_processes(folder):
    homes = store_of(8, folder), store_of(500, folder)
    for strategy in ("cointegration", "distance"):
        command = CANARY, "backtest", f"--start={START}", f"--end={END}", f"--strategy={strategy}"
        rounds = [[measure(*command, home=home) for home in homes] for _ in range(ROUNDS)]
        small, large = map(best, zip(*rounds, strict=True))
        print(
            f"{strategy}, a quarter: {large} on 500 symbols, {small} on 8: "
            f"{large.seconds / small.seconds:.1f} times as long (targets: 4, and 450 MiB)."
        )


def selection(peer):
    from canary.hedging.deciders.factory import make_decider
    from tests.support.backtests import select, view_of, walks

    view = view_of(walks(1, date(2024, 12, 2), START, symbols(500)))

    def ours():
        began = time.process_time()
        chosen = select(view, make_decider("cointegration"), START)
        return (time.process_time() - began) / chosen.figures["pairs_tested"]

    def theirs():
        # More threads would only add to its processor time.
        return float(
            subprocess.check_output([peer, "-c", _STATSMODELS], env={"OMP_NUM_THREADS": "1"})
        )

    here, there = map(min, zip(*((ours(), theirs()) for _ in range(ROUNDS)), strict=True))
    print(
        f"Selection among 249,500 pairs: {1e6 * here:.1f} µs a pair, against {1e6 * there:.0f} µs "
        f"for statsmodels: {there / here:.0f} times faster (target: 500)."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        whole_processes(Path(scratch))
    selection(sys.argv[1])
