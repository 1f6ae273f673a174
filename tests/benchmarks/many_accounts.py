"""A price import in a store of many accounts: of a symbol that none uses, and one that all do.

python -m tests.benchmarks.many_accounts
"""

import shutil

from tests.benchmarks.originals import made
from tests.benchmarks.processes import BUILD, CANARY, best, measure

RUNS = 3
ACCOUNTS = 90

_STATEMENTS = """
import sys, zipfile
from datetime import date
from tests.generators.account import SampleAccount
account = SampleAccount(first=date(2025, 10, 1))
statement = account.statement()
with zipfile.ZipFile("accounts.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    for n in range(int(sys.argv[1])):
        archive.writestr(f"{n}.xml", statement.replace(account.number.encode(), b"U9%06d" % n))
with open("closes.csv", "wb") as file:
    file.write(account.closes_csv())
with open("unused.csv", "w") as file:
    file.write("symbol,date,close\\nUNUSED,2025-12-30,10\\nUNUSED,2025-12-31,11\\n")
"""


def main():
    archive = made(BUILD / f"accounts-{ACCOUNTS}" / "accounts.zip", _STATEMENTS, str(ACCOUNTS))
    folder = archive.parent
    imported, home, empty = (folder / name for name in ("imported", "home", "empty"))
    shutil.rmtree(imported, ignore_errors=True)
    measure(CANARY, "import", archive, home=imported)
    steps = {
        "closes that every account uses": (home, "closes.csv"),
        "a symbol that none uses": (home, "unused.csv"),
        "the same, in a store with no account": (empty, "unused.csv"),
    }
    rounds = []
    for _ in range(RUNS):
        for store in (home, empty):
            shutil.rmtree(store, ignore_errors=True)
        shutil.copytree(imported, home)
        rounds.append(
            [measure(CANARY, "prices", "import", folder / f, home=at) for at, f in steps.values()]
        )
    costs = list(map(best, zip(*rounds, strict=True)))
    print(f"canary prices import, with {ACCOUNTS} accounts of three months each")
    for name, cost in zip(steps, costs, strict=True):
        print(f"  {name:42}{cost}  {cost.seconds / costs[0].seconds:.2f} times the time")


if __name__ == "__main__":
    main()
