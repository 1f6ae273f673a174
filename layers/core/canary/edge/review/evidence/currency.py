"""The base currency that the statements are in."""

from collections import Counter
from dataclasses import replace
from datetime import date
from decimal import Decimal
from operator import attrgetter
from typing import Any

from canary.edge.model.evidence import ROW_TYPES, Evidence

_IN_BASE = ("fx", "position_value_base")


RowRate = tuple[str | None, date | None, Decimal | None, int]
"""A currency, a day, a rate, and when its statement was generated."""


def base_currency(evidence: Evidence) -> str | None:
    """The latest base currency, where it was changed."""
    if stated := [(s.last, s.generated, s.currency) for s in evidence.statements if s.currency]:
        return max(stated)[2]
    if valued := [
        (e.day or date.min, e.generated, e.currency) for e in evidence.equity if e.currency
    ]:
        return max(valued)[2]
    targets = Counter(row.to_currency for row in evidence.conversion_rates if row.to_currency)
    if targets:
        return min(targets, key=lambda currency: (-targets[currency], currency))
    at_par = {currency for currency, _, fx, _ in rates_on_rows(evidence) if currency and fx == 1}
    return at_par.pop() if len(at_par) == 1 else None


def in_one_base(evidence: Evidence) -> Evidence:
    """The evidence without what it states in an earlier base currency, so that no sum has two."""
    base = base_currency(evidence)
    former = [each for each in evidence.statements if each.currency not in (None, base)]
    if not former and all(row.currency in (None, base) for row in evidence.equity):
        return evidence
    present = [each for each in evidence.statements if each not in former]

    def is_former(generated: int, day: date | None) -> bool:
        # Statements of one file can share their time of generation.
        return any(each.generated == generated for each in former) and not any(
            each.generated == generated and day and each.first <= day <= each.last
            for each in present
        )

    def unrated(row: Any) -> Any:
        if not is_former(row.generated, getattr(row, "report_day", None) or row.day):
            return row
        return row._replace(**{name: None for name in _IN_BASE if name in row._fields})

    tables: dict[str, Any] = {
        name: list(map(unrated, getattr(evidence, name)))
        for name, row_type in ROW_TYPES.items()
        if "fx" in row_type._fields
    }
    for name in ("equity", "nav_changes"):
        tables[name] = [row for row in getattr(evidence, name) if row.currency in (None, base)]
    for name in ("cash_balances", "mark_to_market", "base_totals"):
        tables[name] = [r for r in getattr(evidence, name) if not is_former(r.generated, r.last)]
    return replace(evidence, **tables)


def rates_on_rows(evidence: Evidence) -> Counter[RowRate]:
    quotes: Counter[RowRate] = Counter()
    reported = attrgetter("currency", "report_day", "fx", "generated", "day")
    for rows in (
        evidence.trades,
        evidence.open_positions,
        evidence.cash_transactions,
        evidence.transfers,
        evidence.corporate_actions,
    ):
        alike = Counter(map(reported, rows))
        for (currency, report_day, fx, generated, day), count in alike.items():
            quotes[currency, report_day or day, fx, generated] += count
    for dated in (evidence.option_events, evidence.broker_closes):
        quotes.update(map(attrgetter("currency", "day", "fx", "generated"), dated))
    return quotes
