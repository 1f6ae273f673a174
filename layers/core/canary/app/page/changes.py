"""A review's changes for a saved page: once for both windows, as columns.

An object for each change, with its scores, market moves and chart marks, would take many times
as long to write as the review took to build. web/edge/packed.js makes them of the rows on show.
"""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from canary.edge.queries.locate import Published
from canary.edge.review.valuation.benchmarks import Market
from canary.edge.store.change_table import ChangeTable
from canary.edge.store.exports import flat_changes


def packed_changes(windows: Mapping[str, Published]) -> dict[str, Any]:
    longest = min(windows.values(), key=lambda published: published.figures.requested_from)
    table, market = ChangeTable.of(longest.contents), Market(longest.contents.rows("benchmarks"))
    flat = flat_changes(table, with_links=longest.with_links)
    stretches = sorted({(row.trading_day, row.end_day) for row in market.rows})
    markets = {f"{traded} {end}": market.context((traded, end)) for traded, end in stretches}
    return {
        "first_days": {
            name: published.figures.requested_from for name, published in windows.items()
        },
        "columns": _columns(flat.append_column("contract", table.changes["contract"])),
        "scores": [_columns(block) for block in table.scores],
        "markets": markets | {"": market.context((longest.figures.requested_from, None))},
        "lines": {
            row.contract: {"factor": float(row.factor), "days": row.days, "closes": row.closes}
            for row in longest.contents.rows("price_lines")
        },
        "held": {
            name: [row._asdict() for row in published.contents.rows("held_prices")]
            for name, published in windows.items()
        },
    }


def _columns(table: pa.Table) -> dict[str, list[Any]]:
    return {name: _plain(table[name]).to_pylist() for name in table.column_names}


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_decimal(column.type):
        # By way of text, which gives the nearest float, as the API does. A direct cast may not.
        return column.cast(pa.string()).cast(pa.float64())
    return column.cast(pa.string()) if pa.types.is_temporal(column.type) else column
