"""One pass over a statement file, collecting the manifest's attributes as columns."""

from collections.abc import Sequence
from typing import NamedTuple

from canary.common.errors import BadInput
from canary.common.files.text import Decoded
from canary.edge.statements.flex import xml
from canary.edge.statements.flex.columns import LEVEL_MARKS, TRADE_TIME, Attributes, Columns
from canary.edge.statements.flex.manifest import SECTIONS
from canary.edge.statements.flex.values import converters

MAX_ROWS = 3_000_000
MAX_STATEMENTS = 20_000
MAX_DEPTH = 16

HEADER_DATES = ("fromDate", "toDate", "whenGenerated")

_WANTED = {*LEVEL_MARKS, TRADE_TIME.attribute, *HEADER_DATES} | {
    name for each in SECTIONS for f in each.fields for name in (f.attribute, *f.spellings)
}
_BY_CONTAINER = {section.container: section for section in SECTIONS}
_OWN_ROW = frozenset({"ChangeInNAV", "AccountInformation"})
_STATEMENT, _CONTAINER = 3, 4
_CONFIRMATIONS = (
    "it holds trade confirmations, not an Activity statement. Run an Activity Flex query."
)


class Scanned(NamedTuple):
    """One statement of the file."""

    header: Attributes
    sections: dict[str, Columns]


def scan(text: Decoded) -> list[Scanned]:
    scanner = _Scanner()
    try:
        xml.parse(text, scanner, _WANTED)
    finally:
        scanner.flush()  # a fault in a row that is waiting comes before the parser's
    # An Activity statement may carry that section too, beside its own.
    sections = {key for each in scanner.statements for key in each.sections}
    if scanner.has_confirmations and sections <= {"account_information"}:
        raise BadInput(_CONFIRMATIONS)
    if not scanner.statements:
        raise BadInput("it holds no FlexStatement. Check the query's account and period.")
    return scanner.statements


def check_statement_count(count: int) -> None:
    if count > MAX_STATEMENTS:
        raise BadInput(f"it holds more than the limit of {MAX_STATEMENTS:,} statements.")


class _Scanner:
    """lxml's parser target."""

    def __init__(self) -> None:
        self.statements: list[Scanned] = []
        self.has_confirmations = False
        self._convert = converters()
        self._depth = 0
        self._rows = 0
        self._statement: Scanned | None = None
        self._columns: Columns | None = None

    def start(self, tag: str, attributes: Attributes) -> None:
        self._depth += 1
        self._count(1)
        if self._depth > MAX_DEPTH:
            raise BadInput(f"its elements are nested more than {MAX_DEPTH} deep.")
        if self._columns is not None:
            self._columns.add(tag, attributes)
        elif self._depth == _CONTAINER:
            self._open_section(tag, attributes)
        elif self._depth == _STATEMENT and tag == "FlexStatement":
            self._open_statement(attributes)
        elif self._depth == 1:
            self._check_root(tag, attributes)

    def end(self, _tag: str) -> None:
        if self._depth == _CONTAINER:
            self.flush()
            self._columns = None
        elif self._depth == _STATEMENT:
            self._statement = None
        self._depth -= 1

    def flush(self) -> None:
        if self._columns is not None:
            self._columns.flush()

    def rows(self, tag: str, names: Sequence[str], values: Sequence[Sequence[str]]) -> None:
        if self._columns is not None and self._columns.add_run(tag, names, values):
            self._count(len(values))
            return
        for row in values:
            self.start(tag, dict(zip(names, row, strict=True)))
            self.end(tag)

    def doctype(self, *_declaration: object) -> None:
        raise BadInput("it has a DOCTYPE, which no Flex statement has.")

    def close(self) -> None:
        pass

    def _count(self, rows: int) -> None:
        self._rows += rows
        if self._rows > MAX_ROWS:
            raise BadInput(f"it has more than the limit of {MAX_ROWS:,} rows. Split its period.")

    def _check_root(self, tag: str, attributes: Attributes) -> None:
        if tag != "FlexQueryResponse":
            raise BadInput(f"it is XML with the root <{tag[:40]}>, not an Activity Flex statement.")
        if attributes.get("type", "").upper() == "TCF":
            raise BadInput(_CONFIRMATIONS)

    def _open_statement(self, attributes: Attributes) -> None:
        check_statement_count(len(self.statements) + 1)
        header = {name: attributes.get(name, "").strip() for name in ("accountId", *HEADER_DATES)}
        self._statement = Scanned(header, {})
        self.statements.append(self._statement)

    def _open_section(self, tag: str, attributes: Attributes) -> None:
        self.has_confirmations |= tag == "TradeConfirms"
        section = _BY_CONTAINER.get(tag)
        if section is None or self._statement is None:
            return
        sections = self._statement.sections
        if section.key not in sections:
            sections[section.key] = Columns(section, self._convert)
        self._columns = sections[section.key]
        if tag in _OWN_ROW and attributes:
            self._columns.add(tag, attributes)
