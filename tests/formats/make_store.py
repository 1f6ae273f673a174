"""Makes the sample store of the current format: `python -m tests.formats.make_store`.

Run it once when `FORMAT` is raised. The earlier stores stay, and are never made again.
"""

import gzip
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, date, datetime
from pathlib import Path

from canary.common.store.base import FORMAT
from canary.common.store.folder import FolderStore
from canary.edge.jobs.imports.protection import import_protection
from canary.edge.jobs.imports.statements import import_statements
from canary.edge.jobs.publish import publish
from canary.edge.store.refusals import record_refusal
from canary.hedging.jobs.backtest import Services, plan, run_here
from canary.hedging.jobs.market import load_market
from canary.hedging.jobs.runs import upsert
from canary.hedging.model.backtests.backtest import BacktestRequest
from canary.hedging.model.runs.run import Action, DayRecord, Pair
from canary.hedging.store.runs import StoredRuns
from canary.prices.jobs.imports import import_prices
from canary.prices.jobs.series import map_symbol
from canary.prices.model.book import Fetched
from canary.prices.model.packed import pack
from canary.prices.store.closes import update_book
from canary.sample.account import closes_csv
from canary.sample.market import sample_market
from tests.formats.answers import COMMANDS, path_of
from tests.generators.account import SampleAccount

FIRST, MIDDLE, LAST = date(2025, 1, 1), date(2025, 2, 14), date(2025, 3, 31)
EARLIER, NOW = datetime(2025, 2, 15, 12, tzinfo=UTC), datetime(2025, 4, 1, 12, tzinfo=UTC)


def add_account(store):
    account = SampleAccount(1, first=FIRST, last=LAST)
    import_statements(store, "a.xml", io.BytesIO(account.statement(FIRST, MIDDLE)), now=EARLIER)
    publish(store, now=EARLIER)
    import_statements(store, "b.xml", io.BytesIO(account.statement(MIDDLE, LAST)), now=NOW)
    closes = account.closes()
    spy = pack(closes.pop("SPY"))
    import_prices(store, "closes.csv", io.BytesIO(closes_csv(closes)))

    def as_if_fetched(book):
        book.source_order = ["eodhd"]
        book.fetched["eodhd", "SPY"] = Fetched(
            "eodhd", "SPY", "SPY", None, LAST, LAST, spy.first, spy.last, 0, "SPY.US", spy
        )

    update_book(store, as_if_fetched)
    map_symbol(store, "OLD", "NEW")
    import_protection(store, "records.jsonl", io.BytesIO(account.protection_jsonl()), now=NOW)
    record_refusal(store, "inbox/notes.txt", "It is not a statement.", now=NOW)
    publish(store, now=NOW)


def add_hedging(store):
    for name, content in (
        sample_market(first=date(2024, 11, 1), last=date(2025, 1, 31))._asdict().items()
    ):
        load_market(store, f"{name}.csv", io.BytesIO(content))
    for day, left, action in ((6, 100.0, Action.LONG_SHORT), (7, 110.0, Action.CLOSE)):
        record = DayRecord(date(2025, 1, day), left, 200.0, action)
        upsert(StoredRuns(store), "sample", Pair("AAPL", "MSFT"), record)
    services = Services(store=store, clock=lambda: NOW)
    asked = BacktestRequest(
        start="2025-01-02", end="2025-01-31", window_days=15, formation_days=60, strategies="hold"
    )
    run_here(services, plan(services, "sample", asked))


def answer(folder, command):
    program = [sys.executable, "-m", "canary", *command.split(), "--json"]
    return json.loads(subprocess.check_output(program, env=os.environ | {"CANARY_HOME": folder}))


if __name__ == "__main__":
    archive = Path(__file__).with_name(f"store-{FORMAT}.zip")
    if archive.exists():
        raise SystemExit(f"{archive.name} exists, and stands for what that format once wrote.")
    with tempfile.TemporaryDirectory() as folder:
        add_account(FolderStore(Path(folder)))
        add_hedging(FolderStore(Path(folder)))
        shutil.make_archive(str(archive).removesuffix(".zip"), "zip", folder)
        answers = {command: answer(folder, command) for command in COMMANDS}
        path_of(FORMAT).write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
