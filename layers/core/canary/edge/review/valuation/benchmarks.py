"""What the market did over the same days. It stands beside scores and never changes one."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, repeat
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


class _Ladder:
    """One benchmark's moves, sorted once for every group that asks for their median."""

    def __init__(self, moves: Mapping[Stretch, Decimal | None]) -> None:
        steps = sorted((move, stretch) for stretch, move in moves.items() if move is not None)
        self._moves = [move for move, _ in steps]
        self._stretches = [stretch for _, stretch in steps]

    def median(self, counts: Mapping[Stretch, int]) -> tuple[int, Decimal | None]:
        """How many of the scores have a move, and the median of theirs."""
        reached = list(accumulate(map(counts.get, self._stretches, repeat(0))))
        if not (count := reached[-1] if reached else 0):
            return 0, None
        low, high = (bisect_right(reached, place) for place in ((count - 1) // 2, count // 2))
        return count, rounded((self._moves[low] + self._moves[high]) / 2)


class Market:
    def __init__(self, rows: Iterable[BenchmarkRow]) -> None:
        self.rows = list(rows)
        self._moves = {(row.key, row.trading_day, row.end_day): row for row in self.rows}

    def context(self, stretch: Stretch) -> dict[str, Any]:
        """The `market_context` fields of one scored horizon."""
        rows = {key: self._row(key, stretch) for key in BENCHMARKS}
        moves = [BenchmarkMove(**row._asdict(), **BENCHMARKS[k]) for k, row in rows.items() if row]
        return _fields(moves)

    def summary(self, counts: Mapping[Stretch, int]) -> dict[str, Any]:
        """The `market_context` fields of a group, from how many of its scores span each stretch."""
        if not counts:
            return {"market_context": [], "market_context_missing": []}
        summaries = []
        for key, names in BENCHMARKS.items():
            percents, points = self._ladders[key]
            count, median = percents.median(counts)
            if count:
                summaries.append(
                    BenchmarkSummary(
                        key=key,
                        **names,
                        sample_count=count,
                        median_change_pct=median,
                        median_change_points=points.median(counts)[1],
                    )
                )
        return _fields(summaries)

    @cached_property
    def _ladders(self) -> dict[str, tuple[_Ladder, _Ladder]]:
        ladders = {}
        for key in BENCHMARKS:
            rows = {(row.trading_day, row.end_day): row for row in self.rows if row.key == key}
            ladders[key] = (
                _Ladder({stretch: row.change_pct for stretch, row in rows.items()}),
                _Ladder({stretch: row.change_points for stretch, row in rows.items()}),
            )
        return ladders

    def _row(self, key: str, stretch: Stretch) -> BenchmarkRow | None:
        traded, end = stretch
        return self._moves.get((key, traded, end)) if end else None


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
