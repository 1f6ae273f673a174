"""Importing prices and news as they grow tenfold, and the memory that the largest loads take.

python -m tests.benchmarks.price_files [growth|memory]
"""

import random
import shutil
import subprocess
import sys
import time
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from canary.common.calendars.nyse import sessions_between
from tests.benchmarks.processes import BUILD, CANARY, measure

DAYS = sessions_between(date(2016, 1, 1), date(2025, 12, 31))
HEADER = "id,symbol,date,open,high,low,close,adj_close,volume\n"


def bars(symbols, days):
    """Each day's lines, for prices that wander."""
    dice = random.Random(0)
    prices = [dice.uniform(20, 400) for _ in range(symbols)]
    for day in DAYS[-days:]:
        prices = [price * dice.gauss(1, 0.01) for price in prices]
        yield "".join(
            f"{at},S{at},{day},{p:.2f},{p:.2f},{p:.2f},{p:.2f},{p * 0.97:.6f},{round(p * 1e5)}\n"
            for at, p in enumerate(prices)
        )


def end_of_day(count):
    return [HEADER + day for day in bars(100, count)]


def overlapping(count):
    """A year of four symbols, downloaded anew each night."""
    days = list(bars(4, 250 + count))
    return [HEADER + "".join(days[at : at + 250]) for at in range(count)]


def numbered_news(count):
    def rows(day):
        return (f"{at},S{at % 4},{day}T12:00Z,Story {at} of {day}\n" for at in range(1, 21))

    return ["id,symbol,published_at,title\n" + "".join(rows(day)) for day in DAYS[-count:]]


def seconds(method, texts, *, together):
    """Processor time, in one warm process."""
    from canary import Canary

    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{at:03}.csv") for at in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        keep, started = getattr(Canary(home=Path(folder, "home")), method), time.process_time()
        for some in [paths] if together else [[path] for path in paths]:
            keep(*some)
        return time.process_time() - started


def growth():
    cases = [
        (m, files) for m in ("import_prices", "load_market") for files in (end_of_day, overlapping)
    ]
    for method, files in (*cases, ("load_market", numbered_news)):
        seconds(method, files(2), together=False)
        for together in (True, False):
            few, many = (seconds(method, files(count), together=together) for count in (25, 250))
            how = "together" if together else "one a night"
            print(
                f"{method:14}{files.__name__:14}{how:12} 25 files: {few:5.2f} s   "
                f"250: {many:5.2f} s   {many / few:4.1f} times"
            )


def memory():
    folder = BUILD / "price-files"
    for command, symbols, days in (("hedging load", 500, 2515), ("prices import", 4000, 260)):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        file = folder / "prices.csv"
        # In a process of its own, since a child's peak memory counts its parent's.
        write = [sys.executable, "-m", __spec__.name, "write", file, str(symbols), str(days)]
        subprocess.run(write, check=True)
        for turn in ("first", "again"):
            cost = measure(CANARY, *command.split(), file, home=folder / "home")
            print(f"{command:14}{symbols:5,} symbols over {days:5,} days, {turn}: {cost}")
    shutil.rmtree(folder)


def write(path, symbols, days):
    with Path(path).open("w") as file:
        file.writelines([HEADER, *bars(int(symbols), int(days))])


if __name__ == "__main__":
    for name in sys.argv[1:2] or ("memory", "growth"):
        globals()[name](*sys.argv[2:])
