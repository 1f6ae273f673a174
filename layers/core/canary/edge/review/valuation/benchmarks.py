"""What the market did over the same days. It stands beside scores and never changes one."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate
from typing import Any

from canary.common.record import rounded
from canary.edge.model.changes import BenchmarkMove, BenchmarkSummary
from canary.edge.model.rows import BenchmarkRow
from canary.prices.model.closes import CloseSeries

MAX_START_AGE_DAYS = 7

BENCHMARKS: dict[str, dict[str, Any]] = {
    "spy": {"label": "S&P 500 proxy (SPY)", "kind": "market_proxy"},
    "qqq": {"label": "Nasdaq-100 proxy (QQQ)", "kind": "market_proxy"},
    "dia": {"label": "Dow proxy (DIA)", "kind": "market_proxy"},
    "vix": {"label": "CBOE VIX", "kind": "volatility_index"},
}

Stretch = tuple[date, date | None]
"""A trading day and a horizon day."""


class Market:
    def __init__(self, rows: Iterable[BenchmarkRow]) -> None:
        self.rows = list(rows)
        self._moves: dict[str, dict[Stretch, BenchmarkRow]] = {key: {} for key in BENCHMARKS}
        for row in self.rows:
            self._moves[row.key][row.trading_day, row.end_day] = row

    def context(self, stretch: Stretch) -> dict[str, Any]:
        """The `market_context` fields of one scored horizon."""
        rows = {key: moves.get(stretch) for key, moves in self._moves.items()}
        moves = [BenchmarkMove(**row._asdict(), **BENCHMARKS[k]) for k, row in rows.items() if row]
        return _fields(moves)

    def summary(self, counts: Mapping[Stretch, int]) -> dict[str, Any]:
        """The `market_context` fields of a group, from how many of its scores span each stretch."""
        if not counts:
            return {"market_context": [], "market_context_missing": []}
        summaries = []
        for key, names in BENCHMARKS.items():
            if rows := [(row, counts[on]) for on, row in self._moves[key].items() if on in counts]:
                summaries.append(
                    BenchmarkSummary(
                        key=key,
                        **names,
                        sample_count=sum(count for _, count in rows),
                        median_change_pct=_median((row.change_pct, n) for row, n in rows),
                        median_change_points=_median((row.change_points, n) for row, n in rows),
                    )
                )
        return _fields(summaries)


def _median(counted: Iterable[tuple[Decimal | None, int]]) -> Decimal | None:
    """Of moves that each count several times."""
    moves = sorted((move, count) for move, count in counted if move is not None)
    if not (reached := list(accumulate(count for _, count in moves))):
        return None
    low, high = (bisect_right(reached, at // 2) for at in (reached[-1] - 1, reached[-1]))
    return rounded((moves[low][0] + moves[high][0]) / 2)


def market_over(
    stretches: Iterable[Stretch], series: Mapping[str, Sequence[CloseSeries]]
) -> Market:
    rows = []
    for traded, end in sorted((traded, end) for traded, end in set(stretches) if end):
        for key in BENCHMARKS:
            moves = (_move(key, each.closes, traded, end) for each in series.get(key.upper(), ()))
            if move := next(filter(None, moves), None):
                rows.append(move)
    return Market(rows)


def _move(key: str, closes: Mapping[date, Decimal], traded: date, end: date) -> BenchmarkRow | None:
    earlier = (traded - timedelta(days=age) for age in range(1, MAX_START_AGE_DAYS + 1))
    start = next((day for day in earlier if closes.get(day, 0) > 0), None)
    if start is None or closes.get(end, 0) <= 0:
        return None
    first, last = closes[start], closes[end]
    points = rounded(last - first) if key == "vix" else None
    percent = rounded(100 * (last - first) / first)
    return BenchmarkRow(traded, end, key, start, rounded(first), rounded(last), percent, points)


def _fields(found: Sequence[BenchmarkMove | BenchmarkSummary]) -> dict[str, Any]:
    missing = [key for key in BENCHMARKS if all(each.key != key for each in found)]
    return {"market_context": found, "market_context_missing": missing}
