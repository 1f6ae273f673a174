"""A statement and protection records, as editors, browsers and scripts save them."""

import gzip
import io
import json
import re

import pytest

from canary.common.errors import BadInput
from canary.edge.jobs.imports.protection import import_protection
from canary.edge.jobs.imports.uploads import read_uploads
from canary.edge.model.protection import ExecutionRecord, Proposal
from canary.edge.statements.protection import read_protection
from tests.faults.desk import zipped
from tests.support.flex import ACCOUNT, buy, statement, stock

AS_TEXT = {
    "Windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "old Mac line ends": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n\n" + text.replace("\n", "\n  \n") + "\n\n").encode(),
    "UTF-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "gzipped": lambda text: gzip.compress(text.encode()),
    "gzipped twice": lambda text: gzip.compress(gzip.compress(text.encode())),
    "zipped on a Mac": lambda text: zipped(**{"a/file": text, "__MACOSX/a/._file": b"\0\5"}),
}

FILL = buy("03-14 14:05:09", 1200, "1250.5", stock("CAFÉ"), ibCommission="-1.25")
XML = statement(FILL).decode()


def edited(pattern, replacement):
    def edit(text):
        changed, count = re.subn(pattern, replacement, text)
        assert count
        return changed.encode()

    return edit


ISO_DAY = r"(\d{4})-(\d\d)-(\d\d)"
STATEMENTS = AS_TEXT | {
    "on one line": edited("\n", ""),
    "single quotes": edited('"', "'"),
    "a declaration that no longer holds": edited("^", '<?xml version="1.0" encoding="UTF-16"?>'),
    "copied from a browser": edited("^", "This XML file does not appear to have any style.\n"),
    "a comment": edited("<Trades>", "<!-- checked --><Trades>"),
    "lower-case codes": edited('"(BUY|STK|USD|EXECUTION)"', lambda code: code[0].lower()),
    "padded values": edited(r'="([^"]*)"', r'=" \1 "'),
    "compact dates": edited(ISO_DAY, r"\1\2\3"),
    "month first": edited(ISO_DAY, r"\2/\3/\1"),
    "day first": edited(ISO_DAY, r"\3/\2/\1"),
    "a comma before the time": edited(r";(\d\d:)", r", \1"),
    "thousands marks": edited(r'"1(200|250\.5)"', r'"1,\1"'),
    "an exponent": edited('"1250.5"', '"1.2505E3"'),
}


def evidence(content):
    (upload,) = read_uploads("s.xml", io.BytesIO(content))
    return upload.reading.accounts[ACCOUNT]


@pytest.mark.parametrize("saved", STATEMENTS)
def test_a_statement_reads_the_same(saved):
    read = evidence(STATEMENTS[saved](XML))
    (fill,) = read.trades
    assert (fill.symbol, str(fill.time)) == ("CAFÉ", "2025-03-14 14:05:09")
    assert (fill.quantity, fill.price) == (1200, 1250.5)
    assert read == evidence(XML.encode())


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (edited('"1250.5"', '"1250,5"'), "Trade row 1, attribute tradePrice: '1250,5' is not a"),
        (edited("2025-03-14", "14.03.2025"), r"Trade row 1, attribute \w+: '14.03.2025"),
        (lambda text: text.encode()[:-40], "cut short"),
        (lambda text: gzip.compress(text.encode())[:-40], "cut short"),
        (lambda _: b"ClientAccountID,Symbol\nU1,ACME\n", "seems to be CSV"),
        (lambda _: b"", "is empty"),
    ],
)
def test_a_statement_that_cannot_be_read_is_refused_by_cause(spoil, cause):
    with pytest.raises(BadInput, match=cause):
        evidence(spoil(XML))


EXECUTION = ExecutionRecord("0001.01", "265598", "café-17", "5f2c")
PROPOSAL = Proposal(
    "submitted", "2025-03-14T14:30:00+00:00", "café-17", "5f2c", "trailing_stop", *"k3p2f"
)
ENTRIES = [
    {"kind": kind, "account": ACCOUNT, "mode": "live", **record._asdict()}
    for kind, record in (("execution", EXECUTION), ("proposal", PROPOSAL))
]
LINES = "\n".join(json.dumps(entry, ensure_ascii=False) for entry in ENTRIES)
RECORDS = AS_TEXT | {
    "an array": lambda _: json.dumps(ENTRIES, indent=2).encode(),
    "indented by jq": lambda _: "\n".join(json.dumps(e, indent=2) for e in ENTRIES).encode(),
    "joined without a line end": edited("\n", ""),
    "a comma after each line": edited("}", "},"),
    "comment lines": edited("(?m)^", "# exported {today}\n// by a script\n"),
    "in a Markdown fence": lambda text: f"```json\n{text}\n```\n".encode(),
    "capitals": edited(r'"\w+":|live|proposal|submitted|trailing_stop', lambda m: m[0].upper()),
    "padded values": edited(r': "([^"]*)"', r': " \1 "'),
    "numbers without quotes": edited(r'"(265598|3|2)"', r"\1"),
    "a conid written by pandas": edited('"265598"', "265598.0"),
    "a field of the user's own": edited("}", ', "note": {"by": [1]}}'),
    "another offset": edited(r"T14:30:00\+00:00", " 20:00:00+0530"),
    "Z for UTC": edited(r"\+00:00", ".000Z"),
}


def records(content):
    return read_protection("p.jsonl", io.BytesIO(content))


@pytest.mark.parametrize("saved", RECORDS)
def test_protection_records_read_the_same(saved):
    assert records(RECORDS[saved](LINES)) == {(ACCOUNT, "live"): [EXECUTION, PROPOSAL]}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (edited('"live"', '"live."'), """line 1: mode must be "live" or "paper", not 'live.'"""),
        (edited('"kind": "proposal",', ""), "line 2: kind must be .*, and is missing"),
        (edited(r"\+00:00", ""), "line 2: time '2025-03-14T14:30:00' is not ISO 8601 with an"),
        (edited("}\n", "\n"), "line 1 is not JSON"),
        (edited('"f"}', '"f",}'), "line 2 is not JSON"),
        (edited("\n", "\n\nEnd of export\n"), "line 3 is not JSON"),
        (lambda _: b"kind,account\nexecution,U1\n", "line 1 is not JSON"),
        (lambda _: b"", "holds no records"),
    ],
)
def test_records_that_cannot_be_read_are_refused_by_line(spoil, cause):
    with pytest.raises(BadInput, match=cause):
        records(spoil(LINES))


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (edited("trailing_stop", "trailing stop"), "the unknown bucket 'trailing stop'"),
        (edited('"p"', "null"), "no policy_id"),
    ],
)
def test_a_proposal_that_can_link_nothing_is_kept_with_a_warning(store, spoil, fault):
    kept = import_protection(store, "p.jsonl", io.BytesIO(spoil(LINES)))
    assert kept.proposals == 1
    assert f"1 proposal with {fault} will link no fill." in kept.warnings
