"""From a snapshot's tables to results: changes, option details, charts and differences."""

from typing import Any

import pyarrow.compute as pc

from canary.common.errors import BadInput
from canary.common.store.rows import from_table
from canary.edge.model.changes import Change, ProtectionContext, Score
from canary.edge.model.charts import DecisionMark, HorizonMark, PriceLine
from canary.edge.model.options import EpisodeDetail, LegDetail, OptionDetail
from canary.edge.model.rows import BenchmarkRow, PriceLineRow, Scored
from canary.edge.model.terms import HORIZONS, SHORT_ID, Scope
from canary.edge.queries.locate import Published
from canary.edge.review.ledger.posting import moment_text
from canary.edge.review.valuation.benchmarks import Market
from canary.edge.store.change_table import ChangeTable
from canary.edge.store.snapshots import Contents

MAX_MARKS = 1000
MAX_LINES = 5

_NO_CONTEXT: dict[str, Any] = {"market_context": [], "market_context_missing": []}


def changes_of(published: Published, table: ChangeTable) -> list[Change]:
    moves = published.contents.table("benchmarks")
    days = pc.unique(table.changes["trading_day"])
    market = Market(from_table(BenchmarkRow, moves.filter(pc.is_in(moves["trading_day"], days))))
    return [_change(scored, market, published.with_links) for scored in table.rows()]


def change_detail(published: Published, change_id: str) -> Change:
    row = one_change(ChangeTable.of(published.contents), change_id, published.figures.window)
    return changes_of(published, row)[0]


def one_change(table: ChangeTable, change_id: str, window: Scope) -> ChangeTable:
    found = table.with_id(change_id)
    if len(found) != 1 or len(change_id) < SHORT_ID:
        raise BadInput(
            f"There is no change {change_id} in {_where(window)}. `canary changes` lists them.",
            code="change_not_found",
        )
    return found


def option_detail(contents: Contents, option_id: str) -> OptionDetail:
    ids = {
        row_id
        for name in ("episodes", "open_options")
        for row_id in contents.table(name)["id"].to_pylist()
        if row_id.startswith(option_id) and len(option_id) >= SHORT_ID
    }
    row_id = ids.pop() if len(ids) == 1 else ""
    for held in contents.rows("open_options", id=row_id):
        return OptionDetail(id=row_id, kind="open_position", open_position=held)
    for episode in contents.rows("episodes", id=row_id):
        legs = contents.rows("legs", episode_id=row_id)
        detail = EpisodeDetail(
            **episode._asdict(), legs=[LegDetail(**leg._asdict()) for leg in legs]
        )
        return OptionDetail(id=row_id, kind="realized_episode", episode=detail)
    raise BadInput(
        f"There is no option row {option_id} in {_where(contents.figures.window)}. "
        "See `canary edge --all`.",
        code="option_not_found",
    )


def price_lines(contents: Contents, table: ChangeTable, named: ChangeTable) -> list[PriceLine]:
    """The contracts of the named changes. One that is named alone is marked, however small."""
    lines = []
    for contract in named.contracts()[:MAX_LINES]:
        changes = table.of_contract(contract)
        largest = changes.page("notional", descending=True, offset=0, limit=MAX_MARKS).rows()
        if len(named) == 1:
            largest += [row for row in named.rows() if row not in largest]
        largest.sort(key=lambda each: moment_text(each.change.trading_day, each.change.time))
        line = next(iter(contents.rows("price_lines", contract=contract)), None)
        lines.append(
            PriceLine(
                symbol=largest[0].change.symbol,
                currency=largest[0].change.currency,
                source=line and line.source,
                days=line.days if line else [],
                closes=line.closes if line else [],
                marks=[_mark(scored, line) for scored in largest],
                mark_count=len(changes),
            )
        )
    return lines


def _where(scope: Scope) -> str:
    return "that period" if scope == "period" else f"the {scope} window"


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
    scores = [
        Score(
            sessions=sessions,
            **score._asdict(),
            **(
                _NO_CONTEXT
                if score.reason
                else market.context((row.trading_day, score.horizon_day))
            ),
        )
        for sessions, score in zip(HORIZONS, scored.scores, strict=True)
    ]
    return Change(
        **row._asdict(),
        executed_at=moment_text(row.trading_day, row.time),
        scores=scores,
        protection_context=context,
    )


def _mark(scored: Scored, line: PriceLineRow | None) -> DecisionMark:
    change = scored.change
    scale = float(line.factor / change.price_factor) if line and change.price_factor else 1.0
    return DecisionMark(
        change_id=change.id,
        day=change.trading_day,
        action=change.action,
        direction=change.direction,
        is_purchase=change.delta_quantity > 0,
        price=None if change.execution_vwap is None else float(change.execution_vwap) * scale,
        horizons=[
            HorizonMark(sessions=sessions, day=s.horizon_day, price=float(s.horizon_close) * scale)
            for sessions, s in zip(HORIZONS, scored.scores, strict=True)
            if s.horizon_day and s.horizon_close
        ],
    )
