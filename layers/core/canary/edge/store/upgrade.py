"""Snapshots of formats 1 and 2, brought to today's shape as they are loaded.

Those hold a review for each window and one set of tables for both, and no ledger. Format 1 has no
views of the whole account, so there each is unknown.
"""

from datetime import date, timedelta
from functools import partial
from typing import TYPE_CHECKING, get_origin, get_type_hints

from canary.common.record import PLACES, Record
from canary.common.store.base import Data, Store
from canary.common.store.documents import get_document
from canary.edge.model.account import AgainstNotTrading, Attribution, OpenStocks, Returns
from canary.edge.model.options import EndedOptions
from canary.edge.model.review import HorizonSelection, PeriodReview
from canary.edge.model.summaries import PatternHorizon
from canary.edge.model.terms import HORIZONS, OPTION_CLASSES, WINDOW_DAYS, Window
from canary.edge.review.decisions.headline import changes_sign, is_thin
from canary.edge.store.accounts import Snapshot
from canary.edge.store.snapshots import ROW_TYPES, TableReader

if TYPE_CHECKING:
    import pyarrow as pa

_ABSENT = "not_in_snapshot"
_DATED_BY = {"movements": "date", "ended_options": "ended_on"}


def upgraded(store: Store, snapshot: Snapshot, window: Window) -> tuple[PeriodReview, TableReader]:
    review = _review(get_document(store, snapshot.objects[window]), window, snapshot.as_of)
    return review, partial(_table, store, snapshot, window, review.figures.requested_from)


def _review(stored: Data, window: Window, last: date) -> PeriodReview:
    old, first = stored.get("review", {}), last - timedelta(days=WINDOW_DAYS[window])
    figures = dict.fromkeys(("covered_from", "covered_days", "largest_movement")) | old
    figures |= {
        "requested_from": first,
        "calendar": {},
        "automatic": _horizon(old, old),
        "horizons": {n: _horizon(view, old) for n, view in stored["explicit"].items()},
    }
    stocks, options = old["realized_stocks"], old["options"]["realized"]
    if stocks["pnl_status"] == "complete" or not stocks["execution_count"]:
        stocks["total_base"] = stocks["known_pnl_base"] or 0
    if options["complete_count"] == options["total_count"]:
        options["total_base"] = options["known_pnl_base"] or 0
    if not old.get("attribution"):
        figures |= _unknown_account(old["account"] or {}, first, last)
        figures["options"]["ended"] = _blank(EndedOptions, count_by_ending={}, truncated=False)
    return PeriodReview.model_validate(
        stored | {"figures": figures, "fingerprint": old["fingerprint"]}
    )


def _horizon(view: Data, review: Data) -> Data:
    groups = (
        PatternHorizon(**horizon)
        for pattern in review["patterns"]
        for horizon in pattern["horizons"]
        if (pattern["action"], pattern["direction"], horizon["sessions"])
        == (view["review_action"], view["review_direction"], view["horizon_sessions"])
    )
    group = next(groups, None)
    total, rest = (group.total_base, group.without_largest_base) if group else (None, None)
    is_weak = is_thin(HorizonSelection(**view["horizon_selection"])) or changes_sign(total, rest)
    return view | {
        "headline_sentence": view["headline"],
        "headline_is_weak": is_weak,
        "headline_total_base": total,
    }


def _unknown_account(account: Data, first: date, last: date) -> Data:
    return {
        "attribution": _blank(
            Attribution,
            **account,
            period_from=account.get("actual_from", first),
            period_to=account.get("actual_to", last),
            source="evidence",
            rebuilt=False,
            unvalued=[{"line": "positions", "reason": _ABSENT}],
            unvalued_count=1,
        ),
        "against_not_trading": _blank(AgainstNotTrading, label=""),
        "returns": _blank(Returns, time_weighted_reason=_ABSENT, money_weighted_reason=_ABSENT),
        "open_stocks": _blank(OpenStocks, pnl_status="unavailable"),
    }


def _blank(model: type[Record], **known: object) -> Data:
    """Empty lists, counts of zero, and null for the rest."""
    hints = get_type_hints(model)
    kinds = {name: get_origin(hints[name]) or hints[name] for name in model.model_fields}
    return {name: kind() if kind in (list, int) else None for name, kind in kinds.items()} | known


def _table(store: Store, snapshot: Snapshot, window: Window, first: date, name: str) -> "pa.Table":
    import pyarrow as pa
    import pyarrow.compute as pc

    from canary.common.store.parquet import get_table
    from canary.common.store.rows import to_table

    empty = to_table(ROW_TYPES[name], (), PLACES)
    table = get_table(store, snapshot.objects[name]) if name in snapshot.objects else empty
    if name in ("changes", "scores"):
        days = get_table(store, snapshot.objects["changes"], ["statement_day"])["statement_day"]
        blocks = len(HORIZONS) if name == "scores" else 1
        table = table.filter(
            pc.greater_equal(pa.chunked_array(days.chunks * blocks, days.type), first)
        )
    elif name in _DATED_BY:
        table = table.filter(pc.greater_equal(table[_DATED_BY[name]], first))
    elif "window" in table.column_names:
        table = table.filter(pc.equal(table["window"], window))
    if name == "changes":  # an option's symbol begins with its underlying's
        roots = pc.list_element(pc.split_pattern(table["symbol"], " "), 0)
        is_option = pc.is_in(table["asset_class"], pa.array(OPTION_CLASSES))
        table = table.append_column("underlying", pc.if_else(is_option, roots, None))
    for column in empty.schema:
        if column.name not in table.column_names:
            table = table.append_column(column, pa.nulls(len(table), column.type))
    return table.select(empty.column_names)
