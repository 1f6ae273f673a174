"""From an Activity Flex file to each account's evidence."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from typing import Any

from canary.common.errors import BadInput
from canary.common.files.dates import DateOrder
from canary.common.files.text import Decoded
from canary.common.record import rows_of
from canary.edge.model.evidence import ROW_TYPES, Evidence, Statement
from canary.edge.review.evidence.merge import fold, ranked
from canary.edge.review.evidence.portfolios import SEPARATOR
from canary.edge.statements.flex.columns import Columns
from canary.edge.statements.flex.date_order import find_order
from canary.edge.statements.flex.dates import parse_moments, parse_stamp, parse_time
from canary.edge.statements.flex.manifest import SECTIONS, Field, Kind
from canary.edge.statements.flex.models import WITHOUT_MODELS, whole_account
from canary.edge.statements.flex.scan import Scanned, scan
from canary.edge.statements.flex.values import BLANKS, Converter, Malformed, Memo

_IDENTIFIERS = ("transaction_id", "execution_id", "trade_id")


def read_flex(
    text: Decoded, order: DateOrder | None, read_again: Callable[[], Decoded]
) -> dict[str, Evidence]:
    """By account number. Raises `BadInput` with the cause."""
    statements = scan(text)
    order = order or find_order(statements, read_again)
    parts: dict[str, list[Evidence]] = defaultdict(list)
    for statement in statements:
        if statement.header["accountId"] in BLANKS:
            raise BadInput("a FlexStatement has no accountId.")
        parts[statement.header["accountId"].upper()].append(_evidence(statement, order))
    return {number: _account(evidence) for number, evidence in parts.items()}


def _account(statements: Sequence[Evidence]) -> Evidence:
    """Model portfolios that the query does not name cannot be told from a restatement."""
    parts = list(whole_account(statements))
    totals: dict[tuple[date, int], object] = {}
    for row in (row for part in parts for row in part.equity):
        if row.day is None or row.total is None:
            continue
        if totals.setdefault((row.day, row.generated), row.total) != row.total:
            raise BadInput(f"it gives two different equity totals for {row.day}. {WITHOUT_MODELS}")
    return fold(parts)


def _evidence(scanned: Scanned, order: DateOrder) -> Evidence:
    first, last, generated = _period(scanned, order)
    usable = {key: each for key, each in scanned.sections.items() if _is_usable(each)}
    models = {name for each in usable.values() for name in each.values.get("model", ())}
    shared = {"rank": 0, "generated": generated, "first": first, "last": last, "day": last}
    tables: dict[str, Any] = {}
    for key, columns in usable.items():
        if key in ROW_TYPES and columns.count:
            _read_dates(columns, order)
            tables[key] = ranked(key, _rows(columns, shared | {"query": _query(columns)}))
    if "mark_to_market" in tables:
        tables["mark_to_market"] = [
            row._replace(label=None) if row.conid or row.symbol else row
            for row in tables["mark_to_market"]
        ]
    information = usable.get("account_information")
    currency = next(iter(information.values["currency"]), None) if information else None
    for key in tables.keys() & {"equity", "nav_changes"}:
        tables[key] = [row._replace(currency=row.currency or currency) for row in tables[key]]
    statement = Statement(
        first=first,
        last=last,
        currency=currency,
        present=tuple(sorted(usable)),
        observed=tuple(sorted(key for key, columns in usable.items() if columns.count)),
        gaps=tuple(_gaps(scanned)),
        generated=generated,
        model=SEPARATOR.join(sorted(filter(None, models))) or None,
        alias=next(iter(information.values.get("alias", ())), None) if information else None,
    )
    return Evidence(statements=[statement], **tables)


def _period(statement: Scanned, order: DateOrder) -> tuple[date, date, int]:
    def stamp(attribute: str, default: str = "") -> tuple[date, datetime | None]:
        text = statement.header[attribute]
        try:
            return parse_stamp(default if text in BLANKS else text, order)
        except Malformed as error:
            raise BadInput(f"FlexStatement, attribute {attribute}: {error}.") from None

    first, last = stamp("fromDate")[0], stamp("toDate")[0]
    if first > last:
        raise BadInput(f"a FlexStatement's fromDate ({first}) is after its toDate ({last}).")
    day, time = stamp("whenGenerated", default=last.isoformat())
    return first, last, int(f"{time or day:%Y%m%d%H%M%S}")


def _is_usable(columns: Columns) -> bool:
    """An empty container proves that nothing happened; an account always has some equity."""
    return bool(columns.count) or not (columns.other_levels or columns.section.key == "equity")


def _gaps(statement: Scanned) -> Iterable[str]:
    for section in SECTIONS:
        columns = statement.sections.get(section.key)
        if not section.required:
            continue
        if columns is None or not _is_usable(columns):
            wrong_level = columns is not None and columns.other_levels
            yield f"{section.key}.levelOfDetail" if wrong_level else section.key
        if columns is not None and (columns.count or columns.selected):
            present = columns.carried if columns.count else columns.selected
            for field in section.fields:
                if field.required and not _is_carried(field, present):
                    yield f"{section.key}.{field.attribute}"


def _is_carried(field: Field, carried: set[str]) -> bool:
    if not carried.isdisjoint((field.attribute, *field.spellings)):
        return True
    return bool(field.instead and carried.issuperset(field.instead))


def _query(columns: Columns) -> str:
    """Equal for statements whose rows can be compared like for like."""
    identified = [name for name in _IDENTIFIERS if any(columns.values.get(name, ()))]
    return hashlib.sha256(" ".join(sorted(columns.carried) + identified).encode()).hexdigest()[:8]


def _read_dates(columns: Columns, order: DateOrder) -> None:
    parsers: dict[Kind, Converter] = {
        Kind.DAY: Memo(lambda text: parse_stamp(text, order)[0]).column,
        Kind.MOMENT: lambda texts: parse_moments(texts, order),
        Kind.TIME: Memo(parse_time).column,
    }
    for field in (each for each in columns.fields if each.kind in parsers):
        texts = columns.values[field.column]
        columns.values[field.column] = columns.converted(field, parsers[field.kind], texts)
    if columns.section.key == "trades":
        _date_the_trades(columns.values)


def _date_the_trades(values: dict[str, list[Any]]) -> None:
    days, times = values["day"], values["time"]
    values["day_inferred"] = [day is None for day in days]
    for at, (day, moment) in enumerate(zip(days, times, strict=True)):
        if isinstance(moment, datetime):
            days[at] = day or moment.date()
        else:
            traded, clock = day or moment, values["trade_time"][at]
            days[at] = traded or values["report_day"][at]
            times[at] = datetime.combine(traded, clock) if traded and clock else None


def _rows(columns: Columns, shared: dict[str, Any]) -> list[Any]:
    row_type, values = ROW_TYPES[columns.section.key], columns.values
    for name, value in (row_type._field_defaults | shared).items():
        if name not in values:
            values[name] = [value] * columns.count
    rows = rows_of(row_type, [values[name] for name in row_type._fields])
    values.clear()
    return rows
