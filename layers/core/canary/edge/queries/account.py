"""From a snapshot's tables to the lists of the whole account: symbols, movements and curves."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import date

from canary.edge.model.account import ContractResult, SymbolDetail, SymbolList
from canary.edge.model.changes import PositionMovement
from canary.edge.model.charts import EquityCurve, PriceLine
from canary.edge.model.queries import ChangeFilter, SymbolsQuery
from canary.edge.model.rows import HoldingRow
from canary.edge.model.terms import ELIGIBLE_CLASSES, OPTION_CLASSES, State, as_typed
from canary.edge.queries.locate import Published
from canary.edge.review.account.symbols import by_group, ranked, symbol_effect, symbol_result
from canary.edge.review.arithmetic import ZERO

MAX_CONTRACTS = 200


def symbol_list(state: State, published: Published, query: SymbolsQuery) -> SymbolList:
    groups = by_group(published.contents.rows("holdings"))
    names = ranked(groups, lambda row: row.result_base)
    if query.symbol:
        names = [name for name in names if _is_named(query.symbol, name)]
    if query.prefix:
        names = [name for name in names if as_typed(name or "").startswith(as_typed(query.prefix))]
    end = query.offset + query.limit
    return SymbolList(
        state=state,
        fingerprint=published.fingerprint,
        base_currency=published.figures.base_currency,
        total_count=len(names),
        next_offset=end if end < len(names) else None,
        symbols=[_detail(name, groups[name]) for name in names[query.offset : end]],
    )


def movements_of(published: Published, query: ChangeFilter) -> list[PositionMovement]:
    if query.action or query.direction:
        return []  # only decisions have these
    first = query.date_start or date.min
    rows: list[PositionMovement] = published.contents.rows("movements")
    return [
        row
        for row in rows
        if first <= row.date <= (query.date_end or date.max)
        and (not query.symbol or _is_named(query.symbol, row.symbol, row.group))
        and (not query.stocks_only or row.asset_class in ELIGIBLE_CLASSES)
    ]


def equity_curve(state: State, published: Published) -> EquityCurve:
    contents, review, rows = published.contents, published.figures, []
    if account := review.account:
        rows = [row for row in contents.rows("equity") if row.day >= account.actual_from]
        rows[:1] = [row.model_copy(update={"flow_base": None}) for row in rows[:1]]
    in_fund = contents.rows("same_flows")
    return EquityCurve(
        state=state,
        fingerprint=published.fingerprint,
        base_currency=review.base_currency if rows or in_fund else None,
        points=rows,
        same_flows=in_fund,
    )


def held_lines(published: Published, symbol: str) -> list[PriceLine]:
    """Of a stock with no change to mark."""
    first, lines = published.figures.requested_from, []
    for row in published.contents.rows("held_prices"):
        start = bisect_left(row.days, first)
        if _is_named(symbol, row.symbol) and len(row.days) - start > 1:
            drawn = row._replace(days=row.days[start:], closes=row.closes[start:])
            lines.append(PriceLine(**drawn._asdict(), marks=[], mark_count=0))
    return lines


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


def _is_named(wanted: str, *symbols: str | None) -> bool:
    return any(symbol and as_typed(symbol) == as_typed(wanted) for symbol in symbols)
