"""The rows behind the habits, a page at a time."""

from canary.edge.model.habit_rows import HabitList, HabitRow
from canary.edge.model.queries import KEYED_BY, HabitsQuery
from canary.edge.model.terms import State, as_typed
from canary.edge.queries.locate import Published
from canary.edge.review.arithmetic import ZERO


def habit_list(state: State, published: Published, query: HabitsQuery) -> HabitList:
    rows: list[HabitRow] = getattr(published.contents.details(), query.kind)
    if query.symbol:
        rows = [row for row in rows if as_typed(row.symbol or "") == as_typed(query.symbol)]
    if query.key:
        rows = [row for row in rows if getattr(row, KEYED_BY[query.kind]) == query.key]
    if size := {"round_trips": "result_base", "orders": "traded_base"}.get(query.kind):
        rows = sorted(rows, key=lambda row: -abs(getattr(row, size) or ZERO))
    end = query.offset + query.limit
    return HabitList(
        state=state,
        fingerprint=published.fingerprint,
        base_currency=published.figures.base_currency,
        total_count=len(rows),
        next_offset=end if end < len(rows) else None,
        rows=rows[query.offset : end],
    )
