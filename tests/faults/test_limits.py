"""Input past each limit of docs/limits.md is refused by name, in a process that has little memory
and little processor time."""

import gzip
import io
import json
import os
import random
import subprocess
import sys
import zipfile

import pytest

from canary.common.api import limits as api
from canary.common.api.mcp_transports import MAX_BATCH
from canary.common.files import cells, unpack
from canary.edge.jobs.imports.uploads import MAX_ACCOUNTS
from canary.edge.statements import protection
from canary.edge.statements.flex import scan, values
from canary.hedging.data.symbols import MAX_SYMBOLS
from canary.hedging.model.backtests import backtest
from canary.hedging.model.market.records import MAX_POOL
from canary.hedging.model.runs import result_file
from canary.prices.jobs.imports import MAX_CLOSES
from tests.faults.desk import zipped
from tests.support.flex import buy, statement

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

MIB = 2**20
MEMORY = 1024 * MIB
PROCESSOR_SECONDS = 20
SECONDS_FOR_GIGABYTES = 60
CAPS = f"""
import resource
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY}, {MEMORY}))
resource.setrlimit(resource.RLIMIT_CPU, ({{0}}, {{0}}))
"""
COMMAND = "from canary.cli import main; main()"


def capped(program, *arguments, seconds=PROCESSOR_SECONDS, **options):
    return subprocess.run(
        [sys.executable, "-c", CAPS.format(seconds) + program, *map(str, arguments)],
        # Arrow's own allocator reserves a gigabyte that it never touches.
        env=os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system"},
        capture_output=True,
        text=True,
        **options,
    )


def assert_refused(ended, cause, home):
    assert ended.returncode in (1, 2), ended.stderr[-500:]
    assert cause in " ".join(ended.stderr.split())
    assert len(ended.stderr) < 1000
    assert not (home / "objects").exists()


def sparse(size):
    """A size in place of content: the file is made without writing it."""
    return lambda: size


def bomb(head, filler, mebibytes):
    """A small gzip file. Members that follow each other unpack as one text."""
    return gzip.compress(head) + gzip.compress(filler * (MIB // len(filler))) * mebibytes


def padded(content, size):
    """With a member that does not shrink, so that the archive may unpack to more."""
    return zipped(**{"a": content, ".padding": random.Random(1).randbytes(size)})


def nested(content, depth):
    return nested(gzip.compress(content), depth - 1) if depth else content


def bzipped():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.xml", statement())
    return packed.getvalue()


def flex(inside):
    return b"<FlexQueryResponse><FlexStatements>%b</FlexStatements></FlexQueryResponse>" % inside


def statements(count):
    one = b'<FlexStatement accountId="U%07d" fromDate="20250303" toDate="20250303"/>'
    return flex(b"".join(one % number for number in range(count)))


def parquet(**columns):
    import pyarrow as pa
    import pyarrow.parquet as pq

    sink = io.BytesIO()
    made = pa.table({name: column(pa) for name, column in columns.items()})
    pq.write_table(made, sink, compression="zstd", store_schema=False)
    return sink.getvalue()


def dated(**columns):
    (column,) = columns.values()
    return parquet(date=lambda pa: pa.repeat(0, len(column(pa))), **columns)


def one_text_in_every_row(pa):
    return pa.DictionaryArray.from_arrays(pa.repeat(0, 100_000), ["x" * 500_000])


def one_text_in_a_long_list(pa):
    return pa.ListArray.from_arrays([0, 100_000], one_text_in_every_row(pa))


def one_long_list(pa):
    size = cells.MAX_CELLS + 1
    return pa.ListArray.from_arrays([0, size], pa.repeat(False, size))


def case(command, make, cause, *, soak=False, seconds=PROCESSOR_SECONDS):
    name = f"{command}: {cause}"
    return pytest.param(command, make, cause, seconds, id=name, marks=[pytest.mark.soak] * soak)


HEADER = b"date,close\n"
FILES = [
    case("import", sparse(unpack.MAX_FILE_BYTES + 1), "limit of 2,048 MiB"),
    case("import", lambda: bomb(b"<FlexQueryResponse>", b"<a/>" + b" " * 4092, 64), "unpacks to"),
    case(
        "import",
        lambda: bomb(b"<FlexQueryResponse>", b"<a/>" + b" " * 4092, 2100) + bytes(3 * MIB),
        "unpacks to more than its limit of 2,048 MiB",
        soak=True,
        seconds=SECONDS_FOR_GIGABYTES,
    ),
    case("import", lambda: nested(statement(), 4), "nested more than 3 deep"),
    case("import", lambda: zipped(**dict.fromkeys(map(str, range(5001)), "")), "5,000 files"),
    case("import", bzipped, "another method than Deflate", soak=True),
    case("import", lambda: flex(b"<a>" * 100_000), "nested more than 16 deep"),
    case("import", lambda: flex(b"<a/>" * scan.MAX_ROWS), "3,000,000 rows", soak=True),
    case("import", lambda: statements(scan.MAX_STATEMENTS + 1), "20,000 statements", soak=True),
    case("import", lambda: statements(MAX_ACCOUNTS + 1), "more than 90 accounts", soak=True),
    case("import", lambda: statement(buy("03-03", 1, 1, symbol="A" * MIB)), "200 characters"),
    case("import", lambda: statement(buy("03-03", 1, "1e999")), "15 digits", soak=True),
    case(
        "import",
        lambda: padded(bomb(b'<FlexQueryResponse a="', b"x", 1500), 4 * MIB),
        "not well-formed",
        soak=True,
        seconds=SECONDS_FOR_GIGABYTES,
    ),
    case(
        "import",
        lambda: b'<!DOCTYPE a [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>' + flex(b"&b;"),
        "DOCTYPE",
        soak=True,
    ),
    case("prices import", sparse(cells.MAX_BYTES + 1), "larger than 256 MiB"),
    case(
        "prices import",
        lambda: padded(bomb(HEADER, b"1,1\n", 400), MIB),
        "is larger than 256 MiB",
        soak=True,
    ),
    case("prices import", lambda: HEADER + b"1,1\n" * 2_000_001, "2,000,000 rows", soak=True),
    case("prices import", lambda: HEADER + b"\n" * 11_000_000, "10,000,000 lines"),
    case("prices import", lambda: b"date,close" + b",x" * 10_000, "10,000 columns", soak=True),
    case("prices import", lambda: HEADER + b"," * 150 * MIB, "16,000,000 cells", soak=True),
    case("prices import", lambda: dated(close=one_text_in_every_row), "larger than 1,024 MiB"),
    case("hedging load", lambda: dated(title=one_text_in_a_long_list), "1,024 MiB", soak=True),
    case("hedging load", lambda: dated(title=one_long_list), "16,000,000 cells", soak=True),
    case("hedging load", sparse(cells.MAX_BYTES + 1), "larger than 256 MiB", soak=True),
    case(
        "hedging load",
        lambda: b"symbol,date,close\n" + b"".join(b"S%d,2025-01-06,1\n" % n for n in range(2001)),
        "2,000 symbols",
        soak=True,
    ),
    case("protection import", sparse(protection.MAX_BYTES + 1), "larger than 64 MiB", soak=True),
    case("protection import", lambda: b"[" + b"[]," * 10**7, "4,000,000 values"),
    case("protection import", lambda: b"[" * 100_000, "line 1 is not JSON", soak=True),
    case("protection import", lambda: b'{"kind":"%b"}' % (b"x" * MIB), "500 characters", soak=True),
    case("hedging score", sparse(result_file.MAX_FILE_BYTES + 1), "over 64 MiB", soak=True),
    case(
        "hedging score",
        lambda: json.dumps({"recommendations": [{}] * 50_001}).encode(),
        "50,000 records",
    ),
    case(
        "hedging score",
        lambda: b'{"recommendations": [' + b"[]," * 22_000_000 + b"[]]}",
        "too large for a result file",
        soak=True,
    ),
    case("hedging score", lambda: b"[" * 100_000, "not JSON", soak=True),
]


@pytest.mark.parametrize(("command", "make", "cause", "seconds"), FILES)
def test_a_file_past_a_limit_is_refused(tmp_path, home_folder, command, make, cause, seconds):
    path, content = tmp_path / "ACME.json", make()
    with path.open("wb") as file:
        file.write(HEADER * 2**18 if isinstance(content, int) else content)
        file.truncate(content if isinstance(content, int) else None)
    ended = capped(COMMAND, *command.split(), path, seconds=seconds)
    path.unlink()
    assert_refused(ended, cause, home_folder)


@pytest.mark.soak
def test_a_pipe_that_never_ends_is_refused(home_folder):
    with subprocess.Popen(["cat", "/dev/zero"], stdout=subprocess.PIPE) as endless:
        ended = capped(COMMAND, "import", "/dev/stdin", stdin=endless.stdout)
        endless.kill()
    assert_refused(ended, "limit of 2,048 MiB", home_folder)


RANGE = "backtest --start 1990-01-01 --end 2025-12-31"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        pytest.param(command, cause, id=cause, marks=[pytest.mark.soak] * (at > 0))
        for at, (command, cause) in enumerate(
            [
                (f"{RANGE} --window-days 30 --step-days 1", "the limits are 10,000"),
                (f"{RANGE} --window-days 3000 --step-days 2", "5,000,000"),
                ("backtest --start 1950-01-01 --end 2200-01-01", "over 40 years"),
                ("backtest --start 0001-01-01 --end 9999-12-31", "from 1950 to 2200"),
                (f"{RANGE} --formation-days 1000000000", "3660"),
                (RANGE + " --strategy hold" * 13, "at most 12"),
                ("hedging pool " + ",".join(f"S{n}" for n in range(501)), "2 to 500"),
            ]
        )
    ],
)
def test_a_range_past_a_limit_is_refused(home_folder, command, cause):
    assert_refused(capped(COMMAND, *command.split()), cause, home_folder)


REQUESTS = """
import json, pathlib, sys
from canary.common.store.folder import FolderStore
from tests.support.api import ApiClient

api = ApiClient.of(FolderStore(pathlib.Path(sys.argv[1])))
tool = "/api/hedging/tools/get_prices"
answers = {
    "1,000,000 bytes": api.post(tool, b" " * 6_000_000),
    "32 levels": api.post(tool, b"[" * 900_000),
    "1,000 parameters": api.get("/api/edge", window=["90d"] * 100_000),
    "1000": api.get("/api/edge/changes", limit=10**9),
    "50": api.post("/mcp/edge", [{"jsonrpc": "2.0", "id": 1, "method": "ping"}] * 10_000),
}
print(json.dumps({cause: [each.status, each.body.decode()] for cause, each in answers.items()}))
"""


def test_a_request_past_a_limit_is_refused(home_folder, request):
    ended = capped(REQUESTS, home_folder, cwd=request.config.rootpath)
    assert ended.returncode == 0, ended.stderr
    for cause, (status, body) in json.loads(ended.stdout).items():
        assert (status in (400, 413), cause in body) == (True, True), body


def test_the_caps_hold():
    assert "MemoryError" in capped(f"bytearray({MEMORY})").stderr


def mebibytes(size):
    return f"{size // MIB:,} MiB"


STATED = {
    "A statement file": mebibytes(unpack.MAX_FILE_BYTES),
    "What an archive unpacks to": mebibytes(unpack.MAX_UNPACKED_BYTES),
    "How far an archive may expand": unpack.MAX_EXPANSION,
    "Files in a zip": unpack.MAX_MEMBERS,
    "Archives within archives": unpack.MAX_NESTING,
    "Elements, or lines of a CSV, in a file": scan.MAX_ROWS,
    "Statements in a file": scan.MAX_STATEMENTS,
    "Accounts in a file": MAX_ACCOUNTS,
    "Nesting of elements": scan.MAX_DEPTH,
    "An attribute that is read": values.MAX_TEXT,
    "Digits before the point": values.MAX_DIGITS,
    "A CSV or parquet file": mebibytes(cells.MAX_BYTES),
    "What a parquet file unpacks to": mebibytes(cells.MAX_TABLE_BYTES),
    "Rows": cells.MAX_ROWS,
    "Lines": cells.MAX_LINES,
    "Columns": cells.MAX_COLUMNS,
    "Cells": cells.MAX_CELLS,
    "Imported closes in the store": MAX_CLOSES,
    "A file of records": mebibytes(protection.MAX_BYTES),
    "JSON values and lines": protection.MAX_VALUES,
    "A field": protection.MAX_VALUE,
    "Symbols in the store": MAX_SYMBOLS,
    "Symbols in the pool": MAX_POOL,
    "A result file": mebibytes(result_file.MAX_FILE_BYTES),
    "Objects and lists in a result file": result_file.MAX_BRACKETS,
    "Records in a run": result_file.MAX_RECORDS,
    "Range": backtest.MAX_DAYS,
    "Strategies": backtest.MAX_STRATEGIES,
    "Windows times strategies": backtest.MAX_WINDOWS,
    "Days over all windows and strategies": backtest.MAX_DAYS_IN_ALL,
    "Formation period": backtest.MAX_FORMATION_DAYS,
    "A request's body, or a line on stdio": api.MAX_REQUEST_BYTES,
    "JSON nesting": api.MAX_JSON_DEPTH,
    "Parameters in a query": api.MAX_QUERY_PARAMETERS,
    "Messages in an MCP batch": MAX_BATCH,
    "A reply over HTTP": api.MAX_REPLY_BYTES,
}


def test_the_manual_states_the_limits_that_the_code_has(request):
    page = (request.config.rootpath / "docs" / "limits.md").read_text(encoding="utf-8")
    rows = (line[2:].partition(":") for line in page.splitlines() if line.startswith("- "))
    written = {what: f"{limit} ".replace(";", " ") for what, _, limit in rows}
    for what, limit in STATED.items():
        assert f" {limit if isinstance(limit, str) else format(limit, ',')} " in written[what], what
