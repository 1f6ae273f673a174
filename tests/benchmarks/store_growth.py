"""The store, its upkeep and the API's frame, each at a usual size and at ten times it.

python -m tests.benchmarks.store_growth
"""

import contextlib
import gc
import io
import json
import os
import sqlite3
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from canary.app.recovery import from_originals
from canary.cli import main as command
from canary.common.api.mcp_transports import serve_stdio
from canary.common.store.base import MAX_WRITES, Put
from canary.common.store.folder import FolderStore
from canary.edge.jobs.upkeep.cleanup import clean_up
from tests.faults.desk import NOW, importing, publishing, zipped
from tests.faults.harness import age
from tests.support import toy_api
from tests.support.api import ApiClient
from tests.support.flex import buy, statement

RUNS = 3
CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}


def with_items(store, count):
    puts = [Put("p", f"{number:06}", 0, {"text": "x" * 500}) for number in range(count)]
    for at in range(0, count, MAX_WRITES):
        store.commit(*puts[at : at + MAX_WRITES])


def with_accounts(store, count):
    files = {
        f"{account}-{day}": statement(buy(f"03-{day}", 100, 50), account=f"U{5550000 + account}")
        for account in range(count)
        for day in (10, 11, 12, 13, 14)
    }
    importing(zipped(**files))(store)
    publishing(store)


def write_items(store, count):
    return lambda: [store.commit(Put("p", str(number), 0, {})) for number in range(count)]


def read_items(store, count):
    with_items(store, count)
    return lambda: [store.read("p", f"{number:06}") for number in range(count)]


def verify_items(store, count):
    with_items(store, count)
    return store.verify_index


def upgrade_items(store, count):
    with_items(store, count)
    with contextlib.closing(sqlite3.connect(store.root / "index.sqlite")) as index:
        index.executescript("DROP TABLE checksums; PRAGMA user_version = 2")
    return lambda: store.commit(Put("q", "first", 0, {}))


def clean_up_accounts(store, count):
    with_accounts(store, count)
    for number in range(5 * count):
        store.put(f"snapshots/unused/{number}", b"")
    age(store, NOW)
    return lambda: clean_up(store, now=NOW + timedelta(days=2))


def verify_accounts(store, count):
    with_accounts(store, count)
    os.environ["CANARY_HOME"] = str(store.root)

    def verify():
        with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
            command(["verify"])

    return verify


def recover_accounts(store, count):
    with_accounts(store, count)
    (store.root / "index.sqlite").unlink()
    return lambda: from_originals(store, now=NOW)


def reread_accounts(store, count):
    with_accounts(store, count)
    return lambda: from_originals(store, now=NOW)


def request_values(store, count):
    api, arguments = ApiClient.of(store, areas=toy_api.AREAS), {"size": [[1.5]] * count}
    message = CALL | {"params": {"name": "word", "arguments": arguments}}
    api.post("/mcp/hedging", message)
    return lambda: api.post("/mcp/hedging", message)


def reply_rows(store, count):
    api = ApiClient.of(store, areas=toy_api.AREAS)
    message = CALL | {"params": {"name": "words", "arguments": {"size": count}}}
    assert not api.post("/mcp/hedging", message).json["result"]["isError"]
    return lambda: api.post("/mcp/hedging", message)


def stdio_messages(_store, count):
    line = json.dumps(CALL | {"params": {"name": "word", "arguments": {"size": 1}}}) + "\n"
    return lambda: serve_stdio(toy_api.server(), io.BytesIO(line.encode() * count), io.BytesIO())


CASES = {
    write_items: 100,
    read_items: 200,
    verify_items: 2_000,
    upgrade_items: 2_000,
    clean_up_accounts: 9,
    verify_accounts: 9,
    recover_accounts: 9,
    reread_accounts: 9,
    request_values: 10_000,
    reply_rows: 5_000,
    stdio_messages: 1_000,
}


def seconds(prepare, size):
    """Processor time, which other work on the machine disturbs least."""
    with tempfile.TemporaryDirectory() as folder:
        work = prepare(FolderStore(Path(folder)), size)
        start = time.process_time()
        work()
        return time.process_time() - start


if __name__ == "__main__":
    gc.set_threshold(200_000)  # as the command and the functions do
    for case, size in CASES.items():
        usual, large = (min(seconds(case, n) for _ in range(RUNS)) for n in (size, 10 * size))
        print(f"{case.__name__:18}{size:7,}{usual:8.3f} s{large:8.3f} s{large / usual:6.1f} times")
