"""Every option row of a window, of which the review itself lists only the largest."""

import pyarrow as pa
import pyarrow.compute as pc

from canary.common.store.rows import from_table
from canary.edge.model.options import (
    EpisodeDetail,
    LegDetail,
    OptionList,
)
from canary.edge.model.queries import OptionsQuery
from canary.edge.model.rows import LegRow
from canary.edge.model.terms import OptionKind, State
from canary.edge.queries.locate import Published
from canary.edge.store.snapshots import ROW_TYPES

_KINDS: dict[OptionKind, tuple[str, str]] = {
    "realized": ("episodes", "realized_pnl_base"),
    "open": ("open_options", "open_pnl_base"),
    "completed": ("cycles", "realized_pnl_base"),
    "ended": ("ended_options", "premium_base"),
}
"""Each one's table, and the figure by whose size its rows are ordered."""


def option_list(state: State, published: Published, query: OptionsQuery) -> OptionList:
    name, figure = _KINDS[query.kind]
    table = published.contents.table(name)
    sizes = pa.table({"size": pc.abs(table[figure]), "id": table["id"]})
    order = pc.sort_indices(sizes, [("size", "descending"), ("id", "ascending")])
    page = table.take(order[query.offset :][: query.limit])
    rows = from_table(ROW_TYPES[name], page)
    if query.kind == "realized":
        legs = _legs(published, page["id"])
        rows = [EpisodeDetail(**row._asdict(), legs=legs[row.id]) for row in rows]
    end = query.offset + len(rows)
    return OptionList(
        state=state,
        fingerprint=published.fingerprint,
        base_currency=published.figures.base_currency,
        total_count=len(table),
        next_offset=end if end < len(table) else None,
        rows=rows,
    )


def _legs(published: Published, episode_ids: pa.ChunkedArray) -> dict[str, list[LegDetail]]:
    table = published.contents.table("legs")
    legs: dict[str, list[LegDetail]] = {each: [] for each in episode_ids.to_pylist()}
    for row in from_table(LegRow, table.filter(pc.is_in(table["episode_id"], episode_ids))):
        legs[row.episode_id].append(LegDetail(**row._asdict()))
    return legs
