"""A query that is broken down by model portfolio gives a statement for each. They are summed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from decimal import Decimal
from itertools import chain
from typing import Any

from canary.common.errors import BadInput
from canary.edge.model.evidence import ROW_TYPES, Evidence, Statement
from canary.edge.review.evidence.merge import fold, ranked
from canary.edge.review.evidence.portfolios import SEPARATOR

WITHOUT_MODELS = "Run the query for the whole account, without a breakdown by model."

# What a row is about. Every number in it is an amount, except those in `_NOT_AMOUNTS`.
_SUMMED: dict[str, Callable[[Any], Hashable]] = {
    "equity": lambda row: row.day,
    "open_positions": lambda row: row.conid or (row.symbol, row.currency),
    "nav_changes": lambda row: (row.first, row.last),
    "cash_balances": lambda row: row.currency,
    "mark_to_market": lambda row: (row.conid, row.symbol, row.label),
}
_NOT_AMOUNTS = {"multiplier", "strike", "fx", "mark_price", "opening_price", "closing_price"}


def whole_account(parts: Sequence[Evidence]) -> Iterator[Evidence]:
    """One account's statements in a file, with those of each period's models made one."""
    periods: dict[Hashable, list[Evidence]] = defaultdict(list)
    for part in parts:
        periods[part.statements[0][:2]].append(part)
    for same in periods.values():
        names = {part.statements[0].model for part in same}
        if len(names) == 1:
            yield from same
            continue
        models = {name: fold([p for p in same if p.statements[0].model == name]) for name in names}
        account = models.pop(None, None)
        summed = _summed([models[name] for name in sorted(filter(None, models))])
        if account and _totals(account) != _totals(summed):
            raise BadInput(f"its model portfolios do not add up to the account. {WITHOUT_MODELS}")
        yield account or summed


def _totals(evidence: Evidence) -> list[tuple[object, ...]]:
    return [(row.day, row.total and round(row.total, 2)) for row in evidence.equity]


def _summed(models: Sequence[Evidence]) -> Evidence:
    statement = _statement([each for model in models for each in model.statements])
    tables: dict[str, Any] = {}
    for section in ROW_TYPES.keys() - {"statements"}:
        rows = list(chain.from_iterable(getattr(model, section) for model in models))
        if section in _SUMMED:
            alike = defaultdict(list)
            for row in rows:
                alike[_SUMMED[section](row)].append(row)
            rows = [_sum(each, statement.generated) for each in alike.values()]
        tables[section] = ranked(section, rows)
    return Evidence(statements=[statement], **tables)


def _statement(parts: Sequence[Statement]) -> Statement:
    present = set.intersection(*(set(each.present) for each in parts))
    return parts[0]._replace(
        present=tuple(sorted(present)),
        observed=tuple(sorted(present.intersection(chain(*(each.observed for each in parts))))),
        gaps=tuple(dict.fromkeys(chain(*(each.gaps for each in parts)))),
        generated=max(each.generated for each in parts),
        model=SEPARATOR.join(dict.fromkeys(each.model or "" for each in parts)),
    )


def _sum(rows: Sequence[Any], generated: int) -> Any:
    fields: dict[str, Any] = {}
    for name, values in zip(rows[0]._fields, zip(*rows, strict=True), strict=True):
        stated = [value for value in values if value is not None]
        if name == "twr" and len(rows) > 1:
            fields[name] = None  # returns do not add up
        elif stated and isinstance(stated[0], Decimal) and name not in _NOT_AMOUNTS:
            fields[name] = sum(stated) if len(stated) == len(rows) else None
        else:
            fields[name] = next(filter(None, stated), values[0])
    return rows[0]._make(fields.values())._replace(generated=generated)
