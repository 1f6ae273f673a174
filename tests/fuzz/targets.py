"""Each target gives a file to its command. The file may be refused. If it is taken, then everything
that depends on it must work."""

import gzip
import io
import json
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from canary.cli import main
from canary.common.errors import BadInput, NotFound
from canary.common.store.folder import FolderStore
from canary.edge.jobs.imports.uploads import read_uploads
from canary.edge.model.queries import (
    AccountQuery,
    ChangeFilter,
    EdgeQuery,
    PeriodQuery,
    PricesQuery,
)
from canary.edge.queries.reader import EdgeReader
from canary.edge.statements.protection import read_protection
from canary.hedging.data.files import read_stream
from canary.hedging.model.runs.result_file import parse_result, result_bytes
from canary.hedging.model.runs.run import Run
from canary.hedging.store.market.views import open_market
from canary.hedging.tools import TOOLS
from canary.prices.jobs.imports import price_intake
from tests.faults.desk import zipped
from tests.support import activity, flex, hedging
from tests.support.flex import ACME, BAUM, CALL, PUT, buy, sell
from tests.support.review import Reviewed, closes


class Target(NamedTuple):
    read: Callable[[bytes], object]
    """The reader alone, which is quick. It raises `BadInput` or nothing."""
    use: Callable[[Path], object]
    seeds: list[tuple[str, bytes]]
    """Good files, each with its form."""

    def run(self, content):
        """Whether the file was taken."""
        try:
            self.read(content)
        except BadInput:
            return False
        with _scratch_home() as folder:
            (folder / "ACME.csv").write_bytes(content)
            return self.use(folder / "ACME.csv")


def canary(*arguments):
    """Raises what the command would report. Gives its output, or None if it exits 1."""
    out = io.StringIO()
    try:
        with redirect_stdout(out), redirect_stderr(io.StringIO()):
            main([str(argument) for argument in arguments])
    except SystemExit as stopped:
        status = stopped.code
    assert status in (0, 1)
    out.getvalue().encode()  # half a character would fail here
    return None if status else out.getvalue()


def _taken(*arguments):
    try:
        return canary(*arguments) is not None
    except BadInput:
        return False


@contextmanager
def _scratch_home():
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, CANARY_HOME=f"{folder}/home", CANARY_DEBUG="1"),
        mock.patch("os.fsync"),
    ):
        yield Path(folder)


@cache
def _made_once(furnish):
    folder = tempfile.TemporaryDirectory()
    furnish(Path(folder.name))
    return folder


def _home(file, furnish):
    return FolderStore(shutil.copytree(_made_once(furnish).name, file.parent / "home"))


def _with_closes(folder):
    Reviewed(folder).add(closes(51, {"03-10": 53}), closes(400, of="SPY"))


def _with_a_statement(folder):
    Reviewed(folder).add(STATEMENT, closes(51, last="03-20"))


def _with_a_market(folder):
    hedging.load_small_market(FolderStore(folder))


def _read_the_review(store, folder):
    reader = EdgeReader(store)
    for account in (choice.key for choice in reader.held().accounts):
        review = reader.review(EdgeQuery(account=account, window="90d", horizon_sessions=1))
        assert review.fingerprint, review.reason
        answers = [
            review,
            reader.reporting(AccountQuery()),
            reader.equity(PeriodQuery(account=account)),
        ]
        for change in reader.changes(ChangeFilter(account=account)).changes[:3]:
            answers.append(reader.review(EdgeQuery(account=account, change_id=change.id)))
            answers.append(reader.prices(PricesQuery(account=account, change_id=change.id)))
        for answer in answers:
            answer.model_dump_json()
        for command in (["edge"], ["changes"], ["export", folder / "export"]):
            assert canary(*command, "--account", account)
    assert canary("verify")


def _into_the_review(furnish, *command):
    def use(file):
        store = _home(file, furnish)
        assert canary(*command, file) is not None
        _read_the_review(store, file.parent)
        return True

    return use


def _into_the_market(file):
    store = _home(file, _with_a_market)
    if not _taken("hedging", "load", file):
        return False
    view = open_market(store)
    for name, arguments in hedging.CALLS.items():
        try:
            TOOLS[name].call(view, arguments)
        except (BadInput, NotFound):
            continue
    return canary("hedging", "pool") is not None


def _into_a_run(file):
    _home(file, _with_a_market)
    run = parse_result(file.name, file.read_bytes())
    assert parse_result(file.name, result_bytes(run)) == run
    assert canary("hedging", "runs", "import", file)
    json.loads(canary("hedging", "runs", "list", "--json"), parse_constant=_not_json)
    if _taken("hedging", "score", file):
        json.loads(canary("hedging", "score", file, "--json"), parse_constant=_not_json)
    return True


def _not_json(word):
    raise AssertionError(f"{word} is not JSON")


def _parquet(text, **more):
    import pyarrow.csv
    import pyarrow.parquet

    sink = io.BytesIO()
    table = pyarrow.csv.read_csv(io.BytesIO(text))
    for name, value in more.items():
        table = table.append_column(name, [[value] * len(table)])
    pyarrow.parquet.write_table(table, sink, compression="none")
    return sink.getvalue()


_MISTAKE = buy("03-05", 7, 51)
_FILL = buy("03-03", 100, 50, ibCommission=-1)
STATEMENT = flex.statement(
    _FILL,
    sell("03-12 14:00", 140, 55, fifoPnlRealized=499),
    _MISTAKE,
    flex.cancel(_MISTAKE, "03-06"),
    buy("03-04", 10, 20, BAUM),
    buy("03-04", 2, 3, CALL),
    sell("03-20", 2, 4, CALL, fifoPnlRealized=200),
    sell("03-04", 1, 2, PUT),
    flex.event("04-17", "Expiration", 1, PUT, realizedPnl=200),
    flex.corporate_action("04-10", 10, BAUM),
    flex.transfer("04-01", 5, worth=250),
    flex.cash("03-14", 1000),
    flex.instrument(ACME),
    flex.rate("03-05", "1.1"),
    flex.broker_close("03-04", 51),
    flex.broker_close("03-05", 21, BAUM),
    flex.change_in_nav("03-01", "04-30", 100_000, 100_000),
)

_LONG = "\n".join(["symbol,date,close", *closes(52, last="03-12").lines]).encode()
_YAHOO = b"Date,Open,Close,Adj Close,Volume\n2025-03-03,1,50.5,50,9\n2025-03-04,1,51.5,51,9\n"
_WIDE = b'Prices\nDate,ACME,SPY\n03/03/2025,"$50.25",400\n03/14/2025,51,401\nTotal,1,1\n'

_ORDER = {"account": flex.ACCOUNT, "mode": "live", "order_reference": "r", "preview_token": "t"}
_RECORDS = [
    {"kind": "execution", "execution_id": _FILL["ibExecID"], "conid": ACME["conid"], **_ORDER},
    {"kind": "proposal", "type": "submitted", "time": "2025-03-03T09:59:00-05:00", **_ORDER}
    | dict.fromkeys(("key", "revision", "policy_id", "policy_version", "policy_fingerprint"), "1")
    | {"bucket": "trailing_stop"},
]

_DAYS = (hedging.record(6, "LONG_SHORT"), hedging.record(7), hedging.record(10, "CLOSE"))
_RESULT = result_bytes(Run(pair=hedging.PAIR, model="m", records=_DAYS))


def _streamed(reader):
    return lambda content: reader("ACME.csv", io.BytesIO(content))


TARGETS = {
    "statement": Target(
        _streamed(read_uploads),
        _into_the_review(_with_closes, "import"),
        [("xml", STATEMENT)],
    ),
    "activity": Target(
        _streamed(read_uploads),
        _into_the_review(_with_a_statement, "import"),
        [("csv", activity.saved(activity.MARCH + activity.MOVEMENTS))],
    ),
    "archive": Target(
        _streamed(price_intake().stream),
        lambda _: True,
        [
            ("csv", zipped(**{"ACME.csv": _YAHOO, "b.gz": gzip.compress(_LONG, mtime=0)})),
            ("csv", gzip.compress(zipped(a=_LONG), 0, mtime=0)),
            ("csv", _parquet(_LONG)),
            ("csv", _parquet(_YAHOO, news=[{"text": "a"}, None])),
        ],
    ),
    "prices": Target(
        _streamed(price_intake().stream),
        _into_the_review(_with_a_statement, "prices", "import"),
        [("csv", _LONG), ("csv", _YAHOO), ("csv", _WIDE)],
    ),
    "protection": Target(
        _streamed(read_protection),
        _into_the_review(_with_a_statement, "protection", "import"),
        [("json", "\n".join(map(json.dumps, _RECORDS)).encode())],
    ),
    "market": Target(
        _streamed(read_stream),
        _into_the_market,
        [("csv", text.encode()) for text in hedging.FILES.values()],
    ),
    "result": Target(
        lambda content: parse_result("result.json", content), _into_a_run, [("json", _RESULT)]
    ),
}
