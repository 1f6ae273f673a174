"""The union of statements. Folding them in any order, or twice, gives the same evidence."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from canary.edge.model.evidence import ROW_TYPES, Evidence
from canary.edge.review.arithmetic import grouped
from canary.edge.review.evidence.identity import EVENTS, canonical_text, identities

# Rows that state a fact rather than an event: the newest statement of each fact wins.
_FACTS: dict[str, Callable[[Any], str]] = {
    "statements": canonical_text,
    "equity": lambda row: f"{row.day} {row.total is None}",
    "instruments": lambda row: f"{row.conid} {[value is None for value in row]}",
    "conversion_rates": lambda row: f"{row.day} {row.from_currency} {row.to_currency}",
    "broker_closes": lambda row: f"{row.conid or (row.isin, row.symbol, row.currency)} {row.day}",
    "nav_changes": lambda row: f"{row.first} {row.last}",
}
# Tables that describe a whole period.
_REPORTS = ("cash_balances", "mark_to_market", "base_totals")
_Report = tuple[Any, int, list[Any]]
"""Its days, when its statement was generated, and its rows."""


def ranked(section: str, rows: list[Any]) -> list[Any]:
    """One statement's rows, numbered among their equals so that none is merged with another."""
    if section not in EVENTS:
        return rows
    events = identities(EVENTS[section], rows)
    if len(set(events)) == len(rows):
        return rows
    seen: Counter[str] = Counter()
    numbered = []
    for row, same in zip(rows, events, strict=True):
        numbered.append(row._replace(rank=seen[same]) if seen[same] else row)
        seen[same] += 1
    return numbered


def fold(parts: Sequence[Evidence]) -> Evidence:
    """Rows of queries with different fields stay apart here; `reconcile` joins them."""
    tables: dict[str, Any] = {}
    for section in _REPORTS:
        tables[section] = _newest_reports(
            r for part in parts for r in _reports(getattr(part, section))
        )
    for section in ROW_TYPES.keys() - {"open_positions", *_REPORTS}:
        rows = list(chain.from_iterable(getattr(part, section) for part in parts))
        tables[section] = _newest(rows, _keys(section, rows))
    positions = _newest_reports(report for part in parts for report in _positions(part))
    return Evidence(**tables, open_positions=positions)


def _keys(section: str, rows: Sequence[Any]) -> list[str]:
    if section in _FACTS:
        return list(map(_FACTS[section], rows))
    events = identities(EVENTS[section], rows)
    return [f"{row.query} {same} {row.rank}" for row, same in zip(rows, events, strict=True)]


def _newest(rows: Sequence[Any], keys: Sequence[str]) -> list[Any]:
    kept: dict[str, Any] = {}
    for row, key in zip(rows, keys, strict=True):
        held = kept.setdefault(key, row)
        if held is not row and supersedes(row, held):
            kept[key] = row
    return [kept[key] for key in sorted(kept)]


def supersedes(row: Any, held: Any) -> bool:
    if row.generated != held.generated:
        return bool(row.generated > held.generated)
    # Generated in the same second: any rule will do, so long as arrival plays no part.
    return bool(row != held and canonical_text(row) > canonical_text(held))


def _reports(table: Iterable[Any]) -> Iterator[_Report]:
    periods = grouped(((row.first, row.last), row) for row in table)
    return ((period, max(row.generated for row in rows), rows) for period, rows in periods.items())


def _positions(part: Evidence) -> Iterator[_Report]:
    """A statement that lists none reports that too."""
    held = grouped((row.day, row) for row in part.open_positions)
    listing = (each for each in part.statements if "open_positions" in each.present)
    newest = dict(sorted((each.last, each.generated) for each in listing))
    return ((day, generated, held[day]) for day, generated in newest.items())


def _newest_reports(reports: Iterable[_Report]) -> list[Any]:
    """A period's report, or a day's positions, comes whole from one statement."""
    best: dict[Any, tuple[int, list[str], list[Any]]] = {}
    for days, generated, rows in reports:
        texts = sorted((canonical_text(row), at) for at, row in enumerate(rows))
        candidate = generated, [text for text, _ in texts], [rows[at] for _, at in texts]
        if days not in best or candidate[:2] > best[days][:2]:
            best[days] = candidate
    return [row for days in sorted(best) for row in best[days][2]]
