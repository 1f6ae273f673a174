"""Whole processes, timed, on generated statements that are made once and kept under build/."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "bench"
CANARY = str(Path(sys.executable).with_name("canary"))

# In a process of its own, since a child's peak memory counts its parent's at the time of the fork.
_GENERATE = """
import sys
from tests.generators.bulk import BulkAccount
from tests.benchmarks.option_year import OptionAccount
kind = OptionAccount if sys.argv[3] == "options" else BulkAccount
account = kind(int(sys.argv[1]), int(sys.argv[2]), years=int(sys.argv[4]))
with open("statement.xml", "wb") as file:
    account.write_statement(file)
with open("closes.csv", "wb") as file:
    file.write(account.closes_csv())
"""


class Cost(NamedTuple):
    seconds: float
    mebibytes: float

    def __str__(self):
        return f"{self.seconds:6.2f} s {self.mebibytes:6.0f} MiB"


def measure(*command, home=None):
    env = {name: value for name, value in os.environ.items() if not name.startswith("CANARY_")}
    env["CANARY_HOME"] = str(home or BUILD / "unused")
    # Both sides run as installed programs do: from bytecode.
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    started = time.perf_counter()
    process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(time.perf_counter() - started, usage.ru_maxrss / unit)


def best(costs):
    """The least of each: whatever else the machine does can only add."""
    return Cost(*map(min, zip(*costs, strict=True)))


def account(executions, symbols, kind="stocks", years=1):
    """A folder with statement.xml and closes.csv."""
    folder = BUILD / f"{executions}-{symbols}-{kind}-{years}"
    if not (folder / "closes.csv").exists():
        folder.mkdir(parents=True, exist_ok=True)
        generate = [sys.executable, "-c", _GENERATE, *map(str, (executions, symbols, kind, years))]
        subprocess.run(generate, cwd=folder, env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True)
    return folder


def import_and_review(folder):
    """Into a new store that holds the closes already, so that every decision is fully reviewed."""
    home = folder / "home"
    shutil.rmtree(home, ignore_errors=True)
    measure(CANARY, "prices", "import", folder / "closes.csv", home=home)
    return measure(CANARY, "import", folder / "statement.xml", home=home)
