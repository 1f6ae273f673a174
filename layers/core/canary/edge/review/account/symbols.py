"""The lists by symbol that results show."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeVar

from canary.edge.model.account import SymbolEffect, SymbolResult
from canary.edge.model.rows import HoldingRow
from canary.edge.model.terms import OPTION_CLASSES
from canary.edge.review.arithmetic import ZERO, grouped, known, sum_if_known, total

MAX_SYMBOLS = 50
OTHERS = "Others"

T = TypeVar("T")


def by_group(rows: Iterable[HoldingRow]) -> dict[str | None, list[HoldingRow]]:
    return grouped((row.group, row) for row in rows)


def ranked(
    groups: Mapping[str | None, Sequence[T]], amount: Callable[[T], Decimal | None]
) -> list[str | None]:
    """The largest gain or loss first."""
    size = {name: abs(sum(known(map(amount, rows)), ZERO)) for name, rows in groups.items()}
    return sorted(groups, key=lambda name: (-size[name], name or ""))


def listed(
    groups: Mapping[str | None, Sequence[T]], amount: Callable[[T], Decimal | None]
) -> list[tuple[str | None, int, Sequence[T]]]:
    """Each symbol, how many it stands for, and its rows. The last of a long list holds the rest."""
    names = ranked(groups, amount)
    if len(names) <= MAX_SYMBOLS:
        return [(name, 1, groups[name]) for name in names]
    kept, rest = names[: MAX_SYMBOLS - 1], names[MAX_SYMBOLS - 1 :]
    others = OTHERS, len(rest), [row for name in rest for row in groups[name]]
    return [*((name, 1, groups[name]) for name in kept), others]


def results_by_symbol(rows: Iterable[HoldingRow]) -> dict[str, Any]:
    groups = by_group(rows)
    results = [symbol_result(*each) for each in listed(groups, lambda row: row.result_base)]
    return {"by_symbol": results, "symbol_count": len(groups)}


def effects_by_symbol(rows: Iterable[HoldingRow]) -> dict[str, Any]:
    groups = by_group(rows)
    effects = [symbol_effect(*each) for each in listed(groups, lambda row: row.effect_base)]
    return {"by_symbol": effects, "symbol_count": len(groups)}


def symbol_result(symbol: str | None, count: int, rows: Sequence[HoldingRow]) -> SymbolResult:
    shares, options = _shares_and_options(rows)
    return SymbolResult(
        **_totals(symbol, count, shares, options, "result_base"),
        currency_base=_sum_of(rows, "currency_base"),
        shares_currency_base=_sum_of(shares, "currency_base"),
        options_currency_base=_sum_of(options, "currency_base"),
        dividends_base=_sum_of(rows, "dividends_base"),
        commissions_base=_sum_of(rows, "commissions_base"),
    )


def symbol_effect(symbol: str | None, count: int, rows: Sequence[HoldingRow]) -> SymbolEffect:
    shares, options = _shares_and_options(rows)
    valued = [row for row in shares if row.effect_base is not None] or shares
    parts = [_sum_of(valued, name) for name in ("purchases_base", "sales_base", "deliveries_base")]
    purchases, sales, deliveries = parts if len(known(parts)) == len(parts) else [None] * 3
    return SymbolEffect(
        **_totals(symbol, count, shares, options, "effect_base"),
        purchases_base=purchases,
        sales_base=sales,
        deliveries_base=deliveries,
    )


def known_part(rows: Sequence[HoldingRow], figure: str) -> Decimal | None:
    """Zero for no contract, and `None` for contracts of which none has the figure."""
    return total(known(getattr(row, figure) for row in rows)) if rows else ZERO


def _totals(
    symbol: str | None,
    count: int,
    shares: Sequence[HoldingRow],
    options: Sequence[HoldingRow],
    figure: str,
) -> dict[str, Any]:
    # An assignment moves value between options and shares, so a part says little of the whole.
    amount = _sum_of([*shares, *options], figure)
    return {
        "symbol": symbol,
        "symbol_count": count,
        "shares_base": known_part(shares, figure),
        "options_base": known_part(options, figure),
        "total_base": amount,
        "complete": amount is not None,
    }


def _sum_of(rows: Sequence[HoldingRow], figure: str) -> Decimal | None:
    return sum_if_known(getattr(row, figure) for row in rows)


def _shares_and_options(rows: Sequence[HoldingRow]) -> tuple[list[HoldingRow], list[HoldingRow]]:
    options = [row for row in rows if row.asset_class in OPTION_CLASSES]
    return [row for row in rows if row.asset_class not in OPTION_CLASSES], options
