"""What other periods, the habits and a long history cost.

python -m tests.benchmarks.periods
"""

import gc
import shutil
import sys
import time
from statistics import median

from canary.common.store.folder import FolderStore
from canary.edge.store.accounts import read_catalog
from canary.edge.store.ledger import get_book
from tests.benchmarks.memory import FUNCTION
from tests.benchmarks.processes import BUILD, CANARY, account, best, import_and_review, measure
from tests.support.api import ApiClient
from tests.support.flex import buy, held, statement

RUNS = 3
_ALL_YEARS = """
from canary.app.loopback import http_event
from canary.app.api import Api
from dataclasses import replace
event = http_event("GET", "/api/edge?period=all", [("authorization", "Bearer token")], b"")
assert Api(replace(home, extra_token="token"))(event)["statusCode"] == 200
"""
_HABITS = """
import atexit, pathlib, sys, time
from canary.cli import main
from canary.edge.review import assemble, build
spent = []
def timed(work):
    def run(*arguments):
        started, result = time.perf_counter(), work(*arguments)
        spent.append(time.perf_counter() - started)
        return result
    return run
build.habit_tables = timed(build.habit_tables)
for name in ("round_trips", "habits_of", "written_options_of"):
    setattr(assemble, name, timed(getattr(assemble, name)))
out = pathlib.Path(sys.argv.pop())
atexit.register(lambda: out.write_text(str(sum(spent))))
sys.argv.insert(1, "import")
main()
"""


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def months(store):
    """The first, for which the ledger is loaded, and the next."""
    api = ApiClient.of(store)

    def ask(**query):
        assert api.get("/api/edge", **query).status == 200

    ask()
    return [
        seconds(lambda m=m: ask(start=f"2025-{m}-01", end=f"2025-{m}-30")) for m in ("11", "09")
    ]


def habits(year):
    """Their time within a real import, as a share of all the rest of it."""
    shutil.rmtree(home := year / "home")
    measure(CANARY, "prices", "import", year / "closes.csv", home=home)
    spent = year / "habits.txt"
    cost = measure(sys.executable, "-c", _HABITS, year / "statement.xml", spent, home=home)
    own = float(spent.read_text())
    return own / (cost.seconds - own)


def night(years):
    """One more day's statement, for a store that holds a thousand executions a year."""
    folder, home = account(1_000 * years, 30, years=years), BUILD / "night"
    import_and_review(folder)
    store = FolderStore(folder / "home")
    ledger = get_book(store, read_catalog(store).accounts[0].snapshot.objects).ledger
    rows = [buy("2026-01-02", 10, 50)]
    for row in ledger.reports.open_positions:
        of = {"conid": row.conid, "symbol": row.symbol, "assetCategory": "STK", "currency": "USD"}
        rows.append(held(row.quantity, of | {"multiplier": 1}, markPrice=row.mark_price))
    file = folder / "night.xml"
    file.write_bytes(statement(*rows, first="2026-01-01", last="2026-01-02", account="U0001234"))
    costs = []
    for _ in range(RUNS):
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(folder / "home", home)
        costs.append(measure(CANARY, "import", file, home=home))
    return best(costs).seconds


def main():
    gc.set_threshold(200_000)  # as a function sets it
    year = account(40_000, 500)
    imported = best([import_and_review(year) for _ in range(RUNS)]).seconds
    store = FolderStore(year / "home")
    first, second = map(min, zip(*(months(store) for _ in range(RUNS)), strict=True))
    print(f"40,000 executions, as shares of their import's {imported:.2f} s")
    print(f"  A month, asked of a warm API for the first time  {first / imported:.2f}")
    print(f"  Another month                                    {second / imported:.2f}")
    added = median(habits(year) for _ in range(2 * RUNS - 1))
    print(f"  What round trips, habits and written options add {added:.3f}")

    five = account(200_000, 500, years=5)
    import_and_review(five)
    cost = measure(sys.executable, "-c", FUNCTION + _ALL_YEARS, home=five / "home")
    print(f"Five such years as one period, from a cold API     {cost}")

    one, ten = night(1), night(10)
    print(f"A night with one year held {one:.2f} s, with ten {ten:.2f} s: {ten / one:.1f} times")


if __name__ == "__main__":
    main()
