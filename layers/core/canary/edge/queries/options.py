"""Every option row of a period, with its details. The review itself lists only the largest."""

import pyarrow as pa
import pyarrow.compute as pc

from canary.common.errors import BadInput
from canary.common.store.rows import from_table
from canary.edge.model.options import EpisodeDetail, LegDetail, OptionDetail, OptionList
from canary.edge.model.queries import OptionsQuery
from canary.edge.model.rows import EpisodeRow, LegRow
from canary.edge.model.terms import SHORT_ID, OptionKind
from canary.edge.queries.lists import page_fields
from canary.edge.queries.locate import Published
from canary.edge.store.snapshots import ROW_TYPES, Contents

_KINDS: dict[OptionKind, tuple[str, str]] = {
    "realized": ("episodes", "realized_pnl_base"),
    "open": ("open_options", "open_pnl_base"),
    "completed": ("cycles", "realized_pnl_base"),
    "ended": ("ended_options", "premium_base"),
}
"""Each one's table, and the figure by whose size its rows are ordered."""


def option_list(published: Published, query: OptionsQuery) -> OptionList:
    name, figure = _KINDS[query.kind]
    table = published.contents.table(name)
    sizes = pa.table({"size": pc.abs(table[figure]), "id": table["id"]})
    order = pc.sort_indices(sizes, [("size", "descending"), ("id", "ascending")])
    rows = from_table(ROW_TYPES[name], table.take(order[query.offset :][: query.limit]))
    if query.kind == "realized":
        rows = _with_legs(published.contents, rows)
    return OptionList(**page_fields(published, query, len(table)), rows=rows)


def option_detail(published: Published, option_id: str) -> OptionDetail:
    contents = published.contents
    ids = {
        row_id
        for name in ("episodes", "open_options")
        for row_id in contents.table(name)["id"].to_pylist()
        if row_id.startswith(option_id) and len(option_id) >= SHORT_ID
    }
    row_id = ids.pop() if len(ids) == 1 else ""
    for held in contents.rows("open_options", id=row_id):
        return OptionDetail(id=row_id, kind="open_position", open_position=held)
    for episode in _with_legs(contents, contents.rows("episodes", id=row_id)):
        return OptionDetail(id=row_id, kind="realized_episode", episode=episode)
    raise BadInput(
        f"There is no option row {option_id} in {published.days_text}. See `canary edge --all`.",
        code="option_not_found",
    )


def _with_legs(contents: Contents, episodes: list[EpisodeRow]) -> list[EpisodeDetail]:
    legs: dict[str, list[LegDetail]] = {each.id: [] for each in episodes}
    table, ids = contents.table("legs"), pa.array(legs, pa.string())
    for row in from_table(LegRow, table.filter(pc.is_in(table["episode_id"], ids))):
        legs[row.episode_id].append(LegDetail(**row._asdict()))
    return [EpisodeDetail(**each._asdict(), legs=legs[each.id]) for each in episodes]
