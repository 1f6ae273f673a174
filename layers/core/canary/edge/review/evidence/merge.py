"""The union of statements. Folding them in any order, or twice, gives the same evidence."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from itertools import chain
from typing import Any

from canary.edge.model.evidence import ROW_TYPES, Evidence, Position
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
        tables[section] = _newest_reports(getattr(part, section) for part in parts)
    for section in ROW_TYPES.keys() - {"open_positions", *_REPORTS}:
        rows = list(chain.from_iterable(getattr(part, section) for part in parts))
        tables[section] = _newest(rows, _keys(section, rows))
    return Evidence(**tables, open_positions=_newest_snapshots(parts))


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


def _newest_reports(tables: Iterable[Sequence[Any]]) -> list[Any]:
    """A period's report comes whole from one statement."""
    best: dict[tuple[date, date], tuple[int, list[str], list[Any]]] = {}
    for table in tables:
        reports: dict[tuple[date, date], dict[int, str]] = {}
        for text, at in sorted((canonical_text(row), at) for at, row in enumerate(table)):
            reports.setdefault((table[at].first, table[at].last), {})[at] = text
        for period, texts in reports.items():
            rows = [table[at] for at in texts]
            candidate = (rows[0].generated, list(texts.values()), rows)
            if period not in best or candidate[:2] > best[period][:2]:
                best[period] = candidate
    return [row for period in sorted(best) for row in best[period][2]]


def _newest_snapshots(parts: Sequence[Evidence]) -> list[Position]:
    """A day's positions come whole from one statement, even when it lists none."""
    best: dict[date, tuple[int, bool, list[str], list[Position]]] = {}
    for part in parts:
        held: dict[date, list[Position]] = {}
        for row in part.open_positions:
            held.setdefault(row.day, []).append(row)
        newest: dict[date, int] = {}
        for statement in part.statements:
            if "open_positions" in statement.present:
                newest[statement.last] = max(statement.generated, newest.get(statement.last, 0))
        for day, generated in newest.items():
            rows = sorted(held.get(day, []), key=canonical_text)
            candidate = (generated, bool(rows), [canonical_text(row) for row in rows], rows)
            if day not in best or candidate[:3] > best[day][:3]:
                best[day] = candidate
    return [row for day in sorted(best) for row in best[day][3]]
