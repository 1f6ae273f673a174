"""A review put together from its views, for one account or for several."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from canary.edge.model.habit_rows import HabitTables
from canary.edge.model.reporting import EvidenceSummary
from canary.edge.model.review import Built, Figures, PeriodReview
from canary.edge.model.rows import Scored, Tables
from canary.edge.model.terms import HORIZONS
from canary.edge.review import method
from canary.edge.review.account.movements import largest_movement
from canary.edge.review.habits.round_trips import round_trips
from canary.edge.review.habits.view import habits_of, written_options_of
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.period import CoveredDays, Part

# These depend on how the evidence was cut into statements, and not only on what it says.
_CHECKS: Any = {
    "warnings": True,
    "account": {"broker_check", "flows_check", "flows_note"},
    "attribution": {"notes"},
    "returns": {"broker_check"},
}


def assemble(
    ledgers: Sequence[Ledger],
    part: Part,
    changes: Sequence[Scored],
    habits: HabitTables,
    evidence: EvidenceSummary,
    views: Iterable[NamedTuple],
    **more: Any,
) -> Built:
    """The views' fields and `more` are named as those of `Figures` and `Tables` are."""
    fields = {name: value for view in views for name, value in view._asdict().items()} | more
    fields["changes"] = [row.change for row in changes]
    fields["scores"] = [row.scores[at] for at in range(len(HORIZONS)) for row in changes]
    tables = Tables._make(fields[name] for name in Tables._fields)
    period = part.period
    covered = CoveredDays(statement for each in ledgers for statement in each.reports.statements)
    figures = Figures(
        **fields,
        window=part.scope,
        requested_from=period.first,
        as_of=period.last,
        covered_from=next((run.first for run in covered.within(period)), None),
        covered_days=covered.count(period),
        largest_movement=largest_movement(tables.movements),
        round_trips=round_trips(habits),
        habits=habits_of(habits),
        written_options=written_options_of(habits.written),
        method=method.METHOD,
        protection_state="current" if all(each.has_links for each in ledgers) else "unavailable",
    )
    fingerprint = _fingerprint(figures, tables)
    return Built(
        PeriodReview(figures=figures, evidence=evidence, fingerprint=fingerprint), tables, habits
    )


def _fingerprint(figures: Figures, tables: Tables) -> str:
    """Equal for equal results: of the figures, and of which rows they span."""
    digest = hashlib.sha256(figures.model_dump_json(exclude=_CHECKS).encode())
    for rows in (tables.changes, tables.episodes, tables.open_options, tables.movements):
        digest.update("".join([row.id for row in rows]).encode())
    return "edge_" + digest.hexdigest()[:32]
