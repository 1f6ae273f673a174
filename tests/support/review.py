"""Puts evidence through the real jobs, and reads the review as the command prints it."""

import io
import json
import os
from contextlib import redirect_stderr, redirect_stdout
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple
from unittest import mock

import pytest

from canary.cli import main
from canary.common.calendars.nyse import sessions_between
from canary.common.store.folder import FolderStore
from canary.edge.jobs.imports.protection import import_protection
from canary.edge.jobs.imports.statements import import_statements
from canary.edge.jobs.publish import publish
from canary.prices.jobs.imports import import_prices
from tests.support.flex import ACME, Row, buy, iso, statement, stock

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)


class Closes(NamedTuple):
    """The lines of a price file, below its heading."""

    lines: tuple[str, ...]


def closes(price, steps=None, of=ACME, *, first="02-24", last="04-30", without=()):
    """A close on every NYSE session: `price`, and from each day of `steps` on, that day's price."""
    symbol = of if isinstance(of, str) else of["symbol"]
    steps = {date.fromisoformat(iso(day)): value for day, value in (steps or {}).items()}
    sessions = sessions_between(date.fromisoformat(iso(first)), date.fromisoformat(iso(last)))
    lines = []
    for day in sorted({*sessions, *steps}):
        price = steps.get(day, price)
        if str(day) not in map(iso, without):
            lines.append(f"{symbol},{day},{price}")
    return Closes(tuple(lines))


def decision(symbol, impact, *, day="03-03", quantity=100, price=50, **attributes):
    """A purchase (or sale) of a stock of its own, whose impact is the same at every horizon."""
    contract = stock(symbol)
    after = sessions_between(date.fromisoformat(iso(day)), date(2025, 12, 31))[1]
    close = Decimal(price) + Decimal(impact) / quantity
    series = closes(price, {str(after): close}, contract)
    return [buy(day, quantity, price, contract, **attributes), series]


def decisions(*impacts, prefix="S", **terms):
    return [decision(f"{prefix}{letters(n)}", x, **terms) for n, x in enumerate(impacts)]


def letters(number):
    return chr(ord("A") + number // 26) + chr(ord("A") + number % 26)


def files_of(evidence, options):
    """The statements, the price file and the file of protection records. Any may be empty."""
    evidence = list(_flattened(evidence))
    statements = [item for item in evidence if isinstance(item, bytes)]
    if (rows := [item for item in evidence if isinstance(item, Row)]) or options:
        statements.append(statement(*rows, **options))
    lines = [line for item in evidence if isinstance(item, Closes) for line in item.lines]
    prices = "\n".join(["symbol,date,close", *lines]) if lines else ""
    records = "\n".join(json.dumps(item) for item in evidence if isinstance(item, dict))
    return statements, prices.encode(), records.encode()


class Reviewed:
    """One store, and what `canary` says about it."""

    def __init__(self, folder):
        self.folder = folder
        self.store = FolderStore(folder)
        self.warnings = []

    def add(self, *evidence, build=True, **options):
        """Takes statements, closes, protection records, and loose rows for one more statement."""
        statements, prices, records = files_of(evidence, options)
        for xml in statements:
            imported = import_statements(self.store, "example.xml", io.BytesIO(xml), now=NOW)
            self.warnings += imported.warnings
        if prices:
            import_prices(self.store, "closes.csv", io.BytesIO(prices))
        if records:
            import_protection(self.store, "records.jsonl", io.BytesIO(records), now=NOW)
        if build:
            publish(self.store, now=NOW)
        for cached in ("edge", "changes"):
            self.__dict__.pop(cached, None)
        return self

    def run(self, *arguments):
        """The command's exit status, output and errors."""
        out, err = io.StringIO(), io.StringIO()
        with (
            mock.patch.dict(os.environ, CANARY_HOME=str(self.folder), CANARY_DEBUG=""),
            redirect_stdout(out),
            redirect_stderr(err),
            pytest.raises(SystemExit) as stopped,
        ):
            main([str(argument) for argument in arguments])
        return stopped.value.code, out.getvalue(), err.getvalue()

    def ask(self, *arguments):
        status, out, err = self.run(*arguments, "--json")
        assert status == 0, err
        return json.loads(out)

    @cached_property
    def edge(self):
        return self.ask("edge")

    @cached_property
    def changes(self):
        return self.ask("changes")["changes"]

    @property
    def change(self):
        """The oldest change."""
        return self.changes[0]

    def at(self, horizon):
        return self.ask("edge", "--horizon", horizon)


def sample_evidence(account):
    """The closes and protection records of a generated account."""
    lines = account.closes_csv().decode().splitlines()[1:]
    return [Closes(tuple(lines)), *map(json.loads, account.protection_jsonl().splitlines())]


def pick(record, names):
    """`pick(change, "action direction")` gives those fields as a tuple."""
    return tuple(record[name] for name in names.split())


def column(records, names):
    """One field of every record, or a tuple of several."""
    return [pick(record, names) if " " in names else record[names] for record in records]


def impacts(change):
    return column(change["scores"], "decision_impact_base")


def reasons(change):
    return column(change["scores"], "reason")


def _flattened(items):
    for item in items:
        if isinstance(item, list):
            yield from _flattened(item)
        else:
            yield item
