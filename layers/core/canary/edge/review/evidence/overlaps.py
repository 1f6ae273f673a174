"""Activity CSVs have no ids to match rows by, so on each day one statement counts.

Flex comes first, and then the newest CSV.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, time
from typing import Any

from canary.common.calendars.nyse import DAY, is_weekday
from canary.edge.model.evidence import ROW_TYPES, Evidence, Fill, Statement
from canary.edge.review.arithmetic import grouped
from canary.edge.review.period import Period

_STAND_IN = "csv"
_EVENING = time(17)
"""From then on in New York, a trade may belong to the next day's statement."""

_CONTENT: dict[str, Callable[[Any], tuple[object, ...]]] = {
    "trades": lambda row: (row.conid if row.asset_class != "CASH" else row.symbol, row.time),
    "cash_transactions": lambda row: (row.currency, row.amount),
    "transfers": lambda row: (row.conid, row.quantity or 0, row.cash or 0),
    "corporate_actions": lambda row: (row.conid, row.quantity),
    "grants": lambda row: (row.conid, row.quantity, row.is_vesting),
    "sales_taxes": lambda row: (row.currency, row.amount),
    "transaction_taxes": lambda row: (row.conid, row.amount),
}


def stand_in(asset_class: str | None, symbol: str | None) -> str:
    """For the conid of a contract that a CSV does not list among its instruments."""
    return _STAND_IN + hashlib.sha256(f"{asset_class} {symbol}".encode()).hexdigest()[:10]


def without_overlaps(evidence: Evidence) -> Evidence:
    files = [each for each in evidence.statements if each.source == "activity_csv"]
    if not files or len(evidence.statements) == 1:
        return evidence
    evidence = _with_known_conids(evidence)
    files.sort(key=lambda s: (s.generated, s.last, s.last - s.first, s.query), reverse=True)
    flex = [each for each in evidence.statements if each.source == "flex"]
    tables = {}
    for section in _CONTENT:
        by_file: dict[str, list[Any]] = {each.query: [] for each in files}
        kept: list[Any] = []
        for row in getattr(evidence, section):
            by_file.get(row.query, kept).append(row)
        covered = _days([each for each in flex if section in each.present])
        for file in files:
            kept += _uncounted(section, file, by_file.pop(file.query, []), kept, covered)
            covered |= _days([file] if section in file.present else [])
        tables[section] = kept
    evidence = replace(evidence, **tables)
    for at, file in enumerate(files):
        better = [each for each in flex + files[:at] if "trades" in each.present]
        if file.discrepancies and _weekdays(file) <= _days(better):
            evidence = _without_reports(evidence, file)
    return evidence


def _without_reports(evidence: Evidence, file: Statement) -> Evidence:
    """A file that did not add up, and whose days are all covered, has no more to say."""

    def others(section: str, day: str) -> list[Any]:
        own = (file.generated, file.last)
        return [r for r in getattr(evidence, section) if (r.generated, getattr(r, day)) != own]

    return replace(
        evidence,
        statements=[each for each in evidence.statements if each != file],
        open_positions=others("open_positions", "day"),
        nav_changes=others("nav_changes", "last"),
        cash_balances=others("cash_balances", "last"),
        base_totals=others("base_totals", "last"),
        mark_to_market=others("mark_to_market", "last"),
    )


def _uncounted(
    section: str, file: Statement, rows: list[Any], counted: Sequence[Any], covered: set[date]
) -> list[Any]:
    """The file's rows that no better statement speaks for."""
    own = _weekdays(file)
    if own <= covered:
        return []
    if own.isdisjoint(covered):
        return rows
    # At the edges the two may date one event differently, so it is looked for by its content too.
    content = _CONTENT[section]
    within = (r for r in counted if file.first <= (r.report_day or r.day or date.min) <= file.last)
    twins = grouped(((content(row), day), row) for row in within for day in _dates(row))
    taken: Counter[int] = Counter()

    def has_twin(row: Any) -> bool:
        for twin in twins.get((content(row), row.day), ()):
            # An order is the twin of each of its executions, so trades are not paired off.
            if isinstance(row, Fill) or not taken[id(twin)]:
                taken[id(twin)] += 1
                return True
        return False

    # A row without a day is a total over the whole file, some of which is counted already.
    dated = [row for row in rows if row.day]
    return [row for row in dated if not has_twin(row) and not _is_covered(row, file, covered)]


def _dates(row: Any) -> set[date | None]:
    stamped = row.time.date() if isinstance(row, Fill) and row.time else None
    return {row.day, row.report_day, getattr(row, "settle_day", None), stamped} - {None}


def _is_covered(row: Any, file: Statement, covered: set[date]) -> bool:
    """Whether every day is, on which the row may have been booked."""
    booked = row.report_day or row.day
    if not isinstance(row, Fill):
        # A correction bears the date of what it corrects, and may have been booked at any time.
        return booked in covered and (file.first <= row.day <= file.last or row.day > booked)
    if row.time and row.time.time() >= _EVENING and booked == row.day and booked < file.last:
        return {booked, booked + DAY * (3 if booked.weekday() == 4 else 1)} <= covered
    return booked in covered


def _weekdays(file: Statement) -> set[date]:
    return set(filter(is_weekday, _days([file]))) or _days([file])


def _days(statements: Sequence[Statement]) -> set[date]:
    return {day for period in {Period(*each[:2]) for each in statements} for day in period.days()}


def _with_known_conids(evidence: Evidence) -> Evidence:
    """Another statement may know the contract that a stand-in is for."""
    named = (evidence.instruments, evidence.trades, evidence.open_positions)
    names = {(row.asset_class, row.symbol, row.conid) for rows in named for row in rows}
    conids = defaultdict(set)
    for asset_class, symbol, conid in names:
        if conid and not conid.startswith(_STAND_IN):
            conids[stand_in(asset_class, symbol)].add(conid)
    used = {conid for _, _, conid in names}
    known = {key: found.pop() for key, found in conids.items() if len(found) == 1 and key in used}
    tables = {
        section: [
            row._replace(conid=known[row.conid]) if row.conid in known else row
            for row in getattr(evidence, section)
        ]
        for section, row_type in ROW_TYPES.items()
        if known and "conid" in row_type._fields
    }
    return replace(evidence, **tables)
