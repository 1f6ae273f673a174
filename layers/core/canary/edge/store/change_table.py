"""A snapshot's changes, filtered, sorted and summed in Arrow, so a page costs only its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from canary.common.store.rows import from_table
from canary.edge.model.changes import ChangeTotals, HorizonTotals
from canary.edge.model.queries import ChangeFilter
from canary.edge.model.rows import ChangeRow, Scored, ScoreRow
from canary.edge.model.terms import ELIGIBLE_CLASSES, HORIZONS, as_typed
from canary.edge.review.arithmetic import money_coverage
from canary.edge.store.snapshots import Contents

_SORT_COLUMNS = {"symbol": "symbol", "action": "action", "notional": "execution_notional_base"}


@dataclass(eq=False)
class ChangeTable:
    """Changes, with a table of scores for each horizon, row for row."""

    changes: pa.Table
    scores: Sequence[pa.Table]

    @classmethod
    def of(cls, contents: Contents) -> "ChangeTable":
        changes, scores = contents.table("changes"), contents.table("scores")
        blocks = [scores.slice(at * len(changes), len(changes)) for at in range(len(HORIZONS))]
        return cls(changes, blocks)

    def __len__(self) -> int:
        return len(self.changes)

    def matching(self, query: ChangeFilter) -> "ChangeTable":
        table = self.of_symbol(query.symbol, "underlying") if query.symbol else self
        for compare, column, value in (
            (pc.equal, "action", query.action),
            (pc.equal, "direction", query.direction),
            (pc.greater_equal, "trading_day", query.date_start),
            (pc.less_equal, "trading_day", query.date_end),
        ):
            if value is not None:
                table = table._where(compare(table.changes[column], value))
        return table._eligible() if query.stocks_only else table

    def of_symbol(self, symbol: str, *more_columns: str) -> "ChangeTable":
        wanted, masks = as_typed(symbol), []
        for column in map(self.changes.column, ("symbol", *more_columns)):
            names = [e for e in pc.unique(column).to_pylist() if e and as_typed(e) == wanted]
            masks.append(pc.is_in(column, pa.array(names, pa.string())))
        return self._where(reduce(pc.or_, masks))

    def of_contract(self, contract: int) -> "ChangeTable":
        return self._where(pc.equal(self.changes["contract"], contract))

    def with_id(self, beginning: str) -> "ChangeTable":
        return self._where(pc.starts_with(self.changes["id"], beginning))

    def contracts(self) -> list[int]:
        return sorted(pc.unique(self.changes["contract"]).to_pylist())

    def page(self, sort: str, *, descending: bool, offset: int, limit: int | None) -> "ChangeTable":
        """Rows without a value come last, whichever way they are sorted."""
        if sort == "time":
            steps = range(len(self))[:: -1 if descending else 1]
            return self._take(pa.array(steps[offset:][:limit], pa.int64()))
        if sort in _SORT_COLUMNS:
            column = self.changes[_SORT_COLUMNS[sort]]
        else:
            at = HORIZONS.index(int(sort.removeprefix("impact_")))
            column = self.scores[at]["decision_impact_base"]
        order = pc.array_sort_indices(column, "descending" if descending else "ascending")
        return self._take(order[offset:][:limit])

    def rows(self) -> list[Scored]:
        scores = zip(*(from_table(ScoreRow, block) for block in self.scores), strict=True)
        return list(map(Scored, from_table(ChangeRow, self.changes), scores))

    def totals(self) -> ChangeTotals:
        eligible = self._eligible()
        sizes = eligible.changes["execution_notional_base"]
        return ChangeTotals(
            trade_changes=len(self),
            eligible_changes=len(eligible),
            notional_known_count=_count(sizes),
            known_notional_base=_sum(sizes),
            horizons=[
                _horizon_totals(sessions, scores, sizes)
                for sessions, scores in zip(HORIZONS, eligible.scores, strict=True)
            ],
        )

    def _eligible(self) -> "ChangeTable":
        return self._where(pc.is_in(self.changes["asset_class"], pa.array(ELIGIBLE_CLASSES)))

    def _where(self, mask: pa.ChunkedArray) -> "ChangeTable":
        if pc.all(mask, skip_nulls=False).as_py():
            return self
        return ChangeTable(self.changes.filter(mask), [each.filter(mask) for each in self.scores])

    def _take(self, rows: pa.Array) -> "ChangeTable":
        return ChangeTable(self.changes.take(rows), [each.take(rows) for each in self.scores])


def _horizon_totals(sessions: int, scores: pa.Table, sizes: pa.ChunkedArray) -> HorizonTotals:
    impacts, overlapping = scores["decision_impact_base"], scores["overlapping_impact_base"]
    scored_size = _sum(sizes.filter(pc.is_valid(impacts)))
    reasons = pc.value_counts(scores["reason"].drop_null()).to_pylist()
    return HorizonTotals(
        sessions=sessions,
        sample_count=_count(impacts),
        total_base=_sum(impacts),
        notional_coverage_pct=money_coverage(scored_size, _sum(sizes), sizes.null_count),
        exclusions=dict(sorted((each["values"], each["counts"]) for each in reasons)),
        overlapping_count=_count(overlapping),
        overlapping_total_base=_sum(overlapping),
    )


def _count(column: pa.ChunkedArray) -> int:
    return int(len(column) - column.null_count)


def _sum(column: pa.ChunkedArray) -> Decimal | None:
    total: Decimal | None = pc.sum(column).as_py()
    return total
