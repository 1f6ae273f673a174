"""Peak memory of `canary hedging load` as the filings grow tenfold, in each format.

python -m tests.benchmarks.filings
"""

import csv
import json
import random
import shutil
import subprocess
import sys
from datetime import date, timedelta
from itertools import islice

from canary.hedging.model.market.records import DEFAULT_POOL
from tests.benchmarks.processes import BUILD, CANARY, measure

FOLDER = BUILD / "filings"
FORMATS = ("csv", "jsonl", "parquet", "duckdb")
FILINGS_A_MIB = 8


def rows(mebibytes):
    dice = random.Random(0)
    words = ["".join(dice.choices("etaoinshrdlu’", k=7)) for _ in range(5000)]
    lines = [" ".join(dice.choices(words, k=56)).ljust(443) + "\n" for _ in range(20_000)]
    for at in range(mebibytes * FILINGS_A_MIB):
        yield {
            "symbol": DEFAULT_POOL.symbols[at % 8],
            "date": str(date(1990, 1, 1) + timedelta(at * 2)),
            "document_type": "10-K",
            "mda_content": "".join(dice.choices(lines, k=128)),
            "risk_content": "".join(dice.choices(lines, k=128)),
        }


def write(path, mebibytes):
    import duckdb
    import pyarrow as pa
    import pyarrow.parquet as pq

    each = rows(mebibytes)
    if path.suffix == ".parquet":  # As the library writes it by default: in one row group.
        pq.write_table(pa.Table.from_pylist(list(each)), path)
    elif path.suffix == ".duckdb":
        with duckdb.connect(path) as database:
            database.from_arrow(pa.Table.from_pylist(list(each))).create("filings")
    elif path.suffix == ".jsonl":
        with path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in each)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerows(islice(rows(1), 1))
            writer.writerows(row.values() for row in each)


def cost(suffix, mebibytes):
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    path = FOLDER / f"filings.{suffix}"
    # In a process of its own, since a child's peak memory counts its parent's.
    subprocess.run([sys.executable, "-m", __spec__.name, path.name, str(mebibytes)], check=True)
    try:
        return measure(CANARY, "hedging", "load", path, home=FOLDER / "home")
    finally:
        shutil.rmtree(FOLDER)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        write(FOLDER / sys.argv[1], int(sys.argv[2]))
    else:
        for suffix in FORMATS:
            small, large = cost(suffix, 70), cost(suffix, 700)
            ratio = large.mebibytes / small.mebibytes
            print(f"{suffix:8} 70 MiB: {small}   700 MiB: {large}   {ratio:.1f} times the memory")
