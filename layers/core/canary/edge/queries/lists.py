"""The lists that a review only sums up: symbols, habits' rows, movements and daily equity."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from canary.edge.model.account import ContractResult, SymbolDetail, SymbolList
from canary.edge.model.changes import PositionMovement
from canary.edge.model.charts import EquityCurve
from canary.edge.model.habit_rows import HabitList, HabitRow
from canary.edge.model.queries import (
    ChangeFilter,
    HabitsQuery,
    PageQuery,
    PeriodQuery,
    SymbolsQuery,
)
from canary.edge.model.rows import HoldingRow
from canary.edge.model.terms import ELIGIBLE_CLASSES, OPTION_CLASSES, as_typed
from canary.edge.queries.locate import Published
from canary.edge.review.account.symbols import by_group, ranked, symbol_effect, symbol_result
from canary.edge.review.arithmetic import ZERO

MAX_CONTRACTS = 200

_KEYED_BY = {"orders": "key", "payments": "kind"}
_SIZED_BY = {"round_trips": "result_base", "orders": "traded_base"}


def page_fields(published: Published, query: PageQuery, count: int) -> dict[str, Any]:
    """Of a `Page`, in a list of `count` rows."""
    end = query.offset + query.limit
    return {
        "state": published.state,
        "fingerprint": published.fingerprint,
        "base_currency": published.figures.base_currency,
        "total_count": count,
        "next_offset": end if end < count else None,
    }


def symbol_list(published: Published, query: SymbolsQuery) -> SymbolList:
    groups = by_group(published.contents.rows("holdings"))
    names = ranked(groups, lambda row: row.result_base)
    if query.symbol:
        names = [name for name in names if is_named(query.symbol, name)]
    if query.prefix:
        names = [name for name in names if as_typed(name or "").startswith(as_typed(query.prefix))]
    symbols = [_detail(name, groups[name]) for name in names[query.offset :][: query.limit]]
    return SymbolList(**page_fields(published, query, len(names)), symbols=symbols)


def _detail(symbol: str | None, rows: Sequence[HoldingRow]) -> SymbolDetail:
    listed = sorted(
        rows, key=lambda r: (r.asset_class in OPTION_CLASSES, -abs(r.result_base or ZERO))
    )
    return SymbolDetail(
        symbol=symbol,
        result=symbol_result(symbol, 1, rows),
        against_not_trading=symbol_effect(symbol, 1, rows),
        contracts=[ContractResult(**row._asdict()) for row in listed[:MAX_CONTRACTS]],
        contract_count=len(rows),
    )


def habit_list(published: Published, query: HabitsQuery) -> HabitList:
    rows: list[HabitRow] = getattr(published.contents.details(), query.kind)
    if query.symbol:
        rows = [row for row in rows if is_named(query.symbol, row.symbol)]
    if query.key:
        rows = [row for row in rows if getattr(row, _KEYED_BY[query.kind]) == query.key]
    if size := _SIZED_BY.get(query.kind):
        rows = sorted(rows, key=lambda row: -abs(getattr(row, size) or ZERO))
    listed = rows[query.offset :][: query.limit]
    return HabitList(**page_fields(published, query, len(rows)), rows=listed)


def movements_of(published: Published, query: ChangeFilter) -> list[PositionMovement]:
    if query.action or query.direction:
        return []  # only decisions have these
    first = query.date_start or date.min
    rows: list[PositionMovement] = published.contents.rows("movements")
    return [
        row
        for row in rows
        if first <= row.date <= (query.date_end or date.max)
        and (not query.symbol or is_named(query.symbol, row.symbol, row.group))
        and (not query.stocks_only or row.asset_class in ELIGIBLE_CLASSES)
    ]


def equity_curve(published: Published, _: PeriodQuery) -> EquityCurve:
    contents, review, rows = published.contents, published.figures, []
    if account := review.account:
        rows = [row for row in contents.rows("equity") if row.day >= account.actual_from]
        rows[:1] = [row.model_copy(update={"flow_base": None}) for row in rows[:1]]
    in_fund = contents.rows("same_flows")
    return EquityCurve(
        state=published.state,
        fingerprint=published.fingerprint,
        base_currency=review.base_currency if rows or in_fund else None,
        points=rows,
        same_flows=in_fund,
    )


def is_named(wanted: str, *symbols: str | None) -> bool:
    return any(symbol and as_typed(symbol) == as_typed(wanted) for symbol in symbols)
