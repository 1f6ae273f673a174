"""Changes of position with their scores, as records and as one flat table."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from canary.common.errors import BadInput
from canary.common.store.rows import from_table
from canary.edge.model.changes import Change, ProtectionContext, Score
from canary.edge.model.queries import ChangeFilter
from canary.edge.model.rows import BenchmarkRow, Scored
from canary.edge.model.terms import HORIZONS, SHORT_ID
from canary.edge.queries.locate import Published
from canary.edge.review.ledger.posting import moment_text
from canary.edge.review.valuation.benchmarks import Market
from canary.edge.store.change_table import ChangeTable
from canary.edge.store.exports import wide_changes

_NO_CONTEXT: dict[str, Any] = {"market_context": [], "market_context_missing": []}


def matching(published: Published, query: ChangeFilter) -> ChangeTable:
    return ChangeTable.of(published.contents).matching(query)


def one_change(published: Published, change_id: str) -> ChangeTable:
    found = ChangeTable.of(published.contents).with_id(change_id)
    if len(found) != 1 or len(change_id) < SHORT_ID:
        raise BadInput(
            f"There is no change {change_id} in {published.days_text}. "
            "`canary changes` lists them.",
            code="change_not_found",
        )
    return found


def change_rows(published: Published, query: ChangeFilter) -> pa.Table:
    table = matching(published, query)
    ordered = table.page(query.sort, descending=query.descending, offset=0, limit=None)
    return wide_changes(ordered, with_links=published.with_links)


def changes_of(published: Published, table: ChangeTable) -> list[Change]:
    moves = published.contents.table("benchmarks")
    days = pc.unique(table.changes["trading_day"])
    market = Market(from_table(BenchmarkRow, moves.filter(pc.is_in(moves["trading_day"], days))))
    return [_change(scored, market, published.with_links) for scored in table.rows()]


def _change(scored: Scored, market: Market, with_links: bool) -> Change:
    row = scored.change
    context = ProtectionContext(status="unavailable", execution_count=row.execution_count)
    if with_links:
        context = ProtectionContext(
            status=row.protection_status,
            execution_count=row.execution_count,
            matched_executions=row.matched_executions,
            bucket=row.protection_bucket,
            evidence_at=row.protection_evidence_at,
        )
    scores = []
    for sessions, score in zip(HORIZONS, scored.scores, strict=True):
        moves = (
            _NO_CONTEXT if score.reason else market.context((row.trading_day, score.horizon_day))
        )
        scores.append(Score(sessions=sessions, **score._asdict(), **moves))
    return Change(
        **row._asdict(),
        executed_at=moment_text(row.trading_day, row.time),
        scores=scores,
        protection_context=context,
    )
