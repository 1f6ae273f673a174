"""A snapshot's rows as flat tables, for pandas, DuckDB, Athena and spreadsheets."""

from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from canary.common.record import PLACES
from canary.common.store.rows import to_table
from canary.edge.model.habit_rows import Payment, RoundTrip
from canary.edge.model.review import Figures
from canary.edge.model.terms import HORIZONS
from canary.edge.store.change_table import ChangeTable
from canary.edge.store.snapshots import Contents, SnapshotTooOld

_WITHHELD = {
    "protection_status": "unavailable",
    "matched_executions": 0,
    "protection_bucket": None,
    "protection_evidence_at": None,
    "linked_protection_count": 0,
}
_TABLES = {
    "option_episodes": "episodes",
    "option_legs": "legs",
    "option_cycles": "cycles",
    "open_options": "open_options",
    "holdings": "holdings",
    "movements": "movements",
    "ended_options": "ended_options",
}
EXPORTED_TABLES = ("changes", "scores", *_TABLES.values())


class _Figure(NamedTuple):
    period_from: date
    period_to: date
    figure: str
    value: Decimal | None


def export_tables(contents: Contents, *, with_links: bool) -> dict[str, pa.Table]:
    changes = ChangeTable.of(contents)
    scores = [
        block.add_column(0, "change_id", changes.changes["id"]).add_column(
            1, "sessions", pa.array([sessions] * len(changes), pa.int64())
        )
        for sessions, block in zip(HORIZONS, changes.scores, strict=True)
    ]
    tables = {
        "changes": flat_changes(changes, with_links=with_links),
        "scores": pa.concat_tables(scores),
    }
    for name, stored in _TABLES.items():
        table = contents.table(stored)
        tables[name] = table if with_links else _without_links(table)
    tables["attribution"] = _attribution(contents.figures)
    with suppress(SnapshotTooOld):  # an empty table would say that there were none
        details = contents.details()
        tables["round_trips"] = to_table(RoundTrip, details.round_trips, PLACES)
        tables["payments"] = to_table(Payment, details.payments, PLACES)
    return {name: _of_one_account(table) for name, table in tables.items()}


def wide_changes(changes: ChangeTable, *, with_links: bool) -> pa.Table:
    """One row for each change, with each horizon's columns ending in its number of sessions."""
    table = flat_changes(changes, with_links=with_links)
    for sessions, block in zip(HORIZONS, changes.scores, strict=True):
        for name in block.column_names:
            table = table.append_column(f"{name}_{sessions}", block[name])
    return _of_one_account(table)


def _of_one_account(table: pa.Table) -> pa.Table:
    """A row names its account only where several are joined."""
    is_unnamed = "account" in table.column_names and table["account"].null_count == len(table)
    return table.drop_columns("account") if is_unnamed else table


def _attribution(review: Figures) -> pa.Table:
    """A row for each figure of the whole account that is not a list."""
    result = review.attribution
    figures = {name: value for name, value in result if name.endswith("_base")}
    figures["against_not_trading_base"] = review.against_not_trading.total_base
    figures["against_not_trading_covered_pct"] = review.against_not_trading.covered_pct
    figures |= {name: value for name, value in review.returns if name.endswith("_pct")}
    for fund in review.returns.benchmarks:
        figures[f"same_flows_{fund.key}_base"] = fund.profit_loss_base
    rows = [_Figure(result.period_from, result.period_to, *each) for each in figures.items()]
    return to_table(_Figure, rows, PLACES)


def flat_changes(changes: ChangeTable, *, with_links: bool) -> pa.Table:
    table = changes.changes
    times = pc.replace_substring(table["time"].cast(pa.timestamp("s")).cast(pa.string()), " ", "T")
    executed_at = pc.coalesce(times, table["trading_day"].cast(pa.string()))
    table = table.set_column(table.column_names.index("time"), "executed_at", executed_at)
    table = table.drop_columns("contract")
    return table if with_links else _without_links(table)


def _without_links(table: pa.Table) -> pa.Table:
    """The columns stay, so that a query written on one export runs on the next."""
    for at, field in enumerate(table.schema):
        if field.name in _WITHHELD:
            withheld = pa.array([_WITHHELD[field.name]] * len(table), field.type)
            table = table.set_column(at, field.name, withheld)
    return table
