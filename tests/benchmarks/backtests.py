"""Backtests against vectorbt, as ratios in one run. It needs the environment in build/peers.

Both sides trade one z-score rule on the same generated prices, and must reach the same scores.
"""

import json
import subprocess
import sys
import tempfile
import time
from datetime import date
from pathlib import Path
from statistics import median

ENTRY, EXIT = 2.0, 0.5
FIRST, START, END = date(2021, 6, 1), date(2023, 1, 3), date(2025, 12, 29)
POOL = ("AAA", "BBB", "CCC", "DDD", "EEE", "FFF", "GGG", "HHH")
ROUNDS = 31


def with_vectorbt(formation, prices):
    """Both tables hold the left leg's prices, then the right leg's."""
    import numpy as np
    import pandas as pd
    import vectorbt as vbt

    left, right = np.log(formation.to_numpy()).T
    slope, intercept = np.polyfit(right, left, 1)
    deviation = np.std(left - slope * right - intercept, ddof=1)
    left, right = np.log(prices.to_numpy()).T
    z = (left - slope * right - intercept) / deviation

    def holding(gap):
        signal = np.where(gap >= ENTRY, 1, np.where(gap <= EXIT, 0, np.nan))
        return pd.Series(signal).ffill().fillna(0).to_numpy()

    side = holding(-z) - holding(z)
    target = np.where(np.diff(side, prepend=0) != 0, side / 2, np.nan)
    portfolio = vbt.Portfolio.from_orders(
        prices,
        np.column_stack([target, -target]),
        size_type="targetpercent",
        group_by=True,
        cash_sharing=True,
        call_seq="auto",
        freq="D",
    )
    sharpe = portfolio.sharpe_ratio(year_freq="252 days")
    return 100 * portfolio.total_return(), sharpe, -100 * portfolio.max_drawdown()


def tables(prices):
    import pandas as pd

    table = pd.DataFrame(prices)[["AAA", "BBB"]]
    table.index = pd.to_datetime(table.index)
    return table["2022-01-03":"2023-01-03"], table[str(START) : str(END)]


def with_canary(view):
    from canary.hedging.deciders.driver import advance
    from canary.hedging.deciders.factory import make_decider
    from canary.hedging.model.runs.days import weekdays
    from canary.hedging.model.runs.run import Pair, Run
    from canary.hedging.scoring.account import score_records

    decider = make_decider("cointegration", {"entry": ENTRY, "exit": EXIT, "stop": 1000})
    run = Run(pair=Pair("AAA", "BBB"), model="benchmark")
    return score_records(advance(view, decider, run, weekdays(START, END)).records)


def seconds(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def process(*command):
    return subprocess.run([sys.executable, *command], check=True, capture_output=True).stdout


def one_pair(prices):
    from tests.support.backtests import view_of

    view, frames = view_of(prices), tables(prices)
    ours, theirs = with_canary(view), with_vectorbt(*frames)
    assert ours.trading_days == 750
    assert ours.trades > 5
    assert abs(ours.cumulative_return_pct - theirs[0]) < 1e-6
    assert abs(ours.max_drawdown_pct - theirs[2]) < 1e-6
    assert abs(ours.sharpe / theirs[1] - 1) < 0.002  # vectorbt counts the first day as a return
    rounds = [(seconds(with_canary, view), seconds(with_vectorbt, *frames)) for _ in range(ROUNDS)]
    here, there = (median(times) for times in zip(*rounds, strict=True))
    print(
        f"One pair over 750 days: {1000 * here:.1f} ms, against {1000 * there:.1f} ms for warm "
        f"vectorbt: {there / here:.1f} times faster (target: 5)."
    )


def hundred_windows(prices, folder):
    """Whole processes. Ours reads the store, selects, decides, stores and reports."""
    import os

    from canary.common.store.folder import FolderStore
    from canary.hedging.jobs.market import set_pool
    from tests.support.backtests import load

    os.environ["CANARY_HOME"] = str(folder)
    os.environ.pop("CANARY_STACK", None)
    store = FolderStore(folder)
    load(store, prices)
    set_pool(store, POOL)
    file = folder / "prices.json"
    file.write_text(json.dumps({s: {str(d): p for d, p in prices[s].items()} for s in POOL[:2]}))
    ours = ["-m", "canary", "backtest", "--json", "--start", "2023-01-03", "--end", "2025-02-23"]
    ours += ["--window-days", "90", "--step-days", "7"]
    assert json.loads(process(*ours))["results"][0]["completed"] == 100
    rounds = [(seconds(process, *ours), seconds(process, __file__, file)) for _ in range(3)]
    here, there = (median(times) for times in zip(*rounds, strict=True))
    print(
        f"100 windows with selection on a pool of 8: {here:.1f} s, against {there:.1f} s for "
        f"vectorbt to start and run one: {there / here:.1f} times faster (target: above 1)."
    )


def main():
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    from tests.support.backtests import walks

    prices = walks(1, FIRST, END, POOL)
    one_pair(prices)  # first, so that vectorbt's compiled code is cached on disk for the next
    with tempfile.TemporaryDirectory() as folder:
        hundred_windows(prices, Path(folder))


if __name__ == "__main__":
    if sys.argv[1:]:
        print(with_vectorbt(*tables(json.loads(Path(sys.argv[1]).read_text()))))
    else:
        main()
