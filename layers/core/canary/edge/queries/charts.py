"""A contract's closes for drawing, with its decisions marked."""

from bisect import bisect_left

from canary.common.errors import BadInput
from canary.edge.model.charts import DecisionMark, HorizonMark, PriceChart, PriceLine
from canary.edge.model.queries import PricesQuery
from canary.edge.model.rows import PriceLineRow, Scored
from canary.edge.model.terms import HORIZONS
from canary.edge.queries.changes import one_change
from canary.edge.queries.lists import is_named
from canary.edge.queries.locate import Published
from canary.edge.review.ledger.posting import moment_text
from canary.edge.store.change_table import ChangeTable
from canary.edge.store.snapshots import Contents

MAX_MARKS = 1000
MAX_LINES = 5


def price_chart(published: Published, query: PricesQuery) -> PriceChart:
    table = ChangeTable.of(published.contents)
    if query.change_id:
        named = one_change(published, query.change_id)
    elif query.symbol:
        named = table.of_symbol(query.symbol)
    else:
        raise BadInput("Give a symbol or a change_id.")
    lines = _price_lines(published.contents, table, named)
    if query.symbol and not lines:
        lines = _held_lines(published, query.symbol)
    return PriceChart(state=published.state, fingerprint=published.fingerprint, lines=lines)


def _price_lines(contents: Contents, table: ChangeTable, named: ChangeTable) -> list[PriceLine]:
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


def _held_lines(published: Published, symbol: str) -> list[PriceLine]:
    """Of a stock with no change to mark."""
    first, lines = published.figures.requested_from, []
    for row in published.contents.rows("held_prices"):
        start = bisect_left(row.days, first)
        if is_named(symbol, row.symbol) and len(row.days) - start > 1:
            drawn = row._replace(days=row.days[start:], closes=row.closes[start:])
            lines.append(PriceLine(**drawn._asdict(), marks=[], mark_count=0))
    return lines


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
