"""Whether a file's 03/04/2025 is in March or in April: decided once, for the whole file."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from canary.common.errors import BadInput
from canary.common.files.dates import DateOrder
from canary.common.files.text import Decoded
from canary.edge.statements.flex import xml
from canary.edge.statements.flex.dates import ORDERS, parse_stamp, witnesses
from canary.edge.statements.flex.manifest import Kind
from canary.edge.statements.flex.scan import HEADER_DATES, Scanned
from canary.edge.statements.flex.values import Malformed

_NAMES_A_DATE = re.compile("date|time|when|expiry|maturity", re.IGNORECASE).search


def find_order(statements: Sequence[Scanned], read_again: Callable[[], Decoded]) -> DateOrder:
    found = witnesses(_date_texts(statements))
    if found.keys() == {None}:
        others = _OtherDates()
        xml.parse(read_again(), others)
        found = others.found | found
    proven = [order for order in ORDERS if order in found]
    if len(proven) == 2:
        raise BadInput(
            f"it mixes day-first dates ({found[DateOrder.DMY]}) with month-first ones "
            f"({found[DateOrder.MDY]}). Run the query again with the date format yyyyMMdd."
        )
    if proven or not found:
        return proven[0] if proven else DateOrder.MDY
    possible = [order for order in ORDERS if all(_holds_together(s, order) for s in statements)]
    if len(possible) == 1:
        return possible[0]
    raise BadInput(
        f"its dates are ambiguous: {found[None]} could be day-first or month-first. "
        "Pass --date-format dd/MM/yyyy or --date-format MM/dd/yyyy, or set the query's date "
        "format to yyyyMMdd.",
        code="ambiguous_dates",
    )


def _date_texts(statements: Sequence[Scanned]) -> Iterator[str]:
    for statement in statements:
        yield from (statement.header[name] for name in HEADER_DATES)
        for columns in statement.sections.values():
            for field in columns.fields:
                if field.strict and field.kind in (Kind.DAY, Kind.MOMENT):
                    yield from filter(None, columns.values[field.column])


def _holds_together(statement: Scanned, order: DateOrder) -> bool:
    """Whether, read this way, the period runs forwards and its rows were booked inside it."""
    booked = {
        text
        for columns in statement.sections.values()
        if columns.section.required
        for text in columns.values.get("report_day", ())
        if text
    }
    try:
        first, last = (parse_stamp(statement.header[name], order)[0] for name in HEADER_DATES[:2])
        return first <= last and all(first <= parse_stamp(day, order)[0] <= last for day in booked)
    except Malformed:
        return True  # it is reported, with its row, when the dates are read


class _OtherDates:
    """A parser target that looks at the dates which Canary has no other use for."""

    def __init__(self) -> None:
        self.found: dict[DateOrder | None, str] = {}

    def start(self, _tag: str, attributes: Mapping[str, str]) -> None:
        dates = (text for name, text in attributes.items() if _NAMES_A_DATE(name))
        self.found = witnesses(dates) | self.found

    def close(self) -> None:
        pass
