"""Reading statements again: `verify` and `rebuild` against one import, a held file, and a CSV.

python -m tests.benchmarks.originals
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.processes import BUILD, CANARY, account, best, measure

RUNS = 3

_NIGHTS = """
import sys, zipfile
from datetime import date, timedelta
from tests.generators.account import SampleAccount
nights, last = int(sys.argv[1]), date(2025, 12, 31)
account = SampleAccount(first=last - timedelta(days=nights + 30), last=last)
with zipfile.ZipFile("nights.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    for day in (last - timedelta(days=ago) for ago in range(nights)):
        archive.writestr(f"{day}.xml", account.statement(day - timedelta(days=30), day))
"""
_CSV = """
from tests.generators.bulk import BulkAccount
with open("statement.csv", "wb") as file:
    file.write(BulkAccount(40_000, 500).activity_csv())
"""


def made(file, script, *arguments):
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        program, checkout = [sys.executable, "-c", script, *arguments], Path(__file__).parents[2]
        subprocess.run(
            program, cwd=file.parent, env=os.environ | {"PYTHONPATH": str(checkout)}, check=True
        )
    return file


def in_turn(title, home, steps):
    """Each round runs the steps in order on a new store. The first is the yardstick."""
    rounds = []
    for _ in range(RUNS):
        shutil.rmtree(home, ignore_errors=True)
        rounds.append([measure(CANARY, *step, home=home / at) for at, *step in steps.values()])
    costs = list(map(best, zip(*rounds, strict=True)))
    print(title)
    for name, cost in zip(steps, costs, strict=True):
        print(f"  {name:42}{cost}  {cost.seconds / costs[0].seconds:.2f} times the time")
    print()


def main():
    for nights in (25, 250, 500):
        archive = made(BUILD / f"nights-{nights}" / "nights.zip", _NIGHTS, str(nights))
        steps = {
            "canary import, as one zip": ("a", "import", archive),
            "canary verify": ("a", "verify"),
            "canary rebuild --from-originals": ("a", "rebuild", "--from-originals"),
        }
        in_turn(f"{nights} nights, each with the month before", archive.parent / "homes", steps)
    year = account(40_000, 500)
    steps = {
        "canary import, Flex XML": ("a", "import", year / "statement.xml"),
        "the same file again": ("a", "import", year / "statement.xml"),
        "the same year as an Activity CSV": ("b", "import", made(year / "statement.csv", _CSV)),
    }
    in_turn("40,000 executions over 500 symbols", year / "homes", steps)


if __name__ == "__main__":
    main()
