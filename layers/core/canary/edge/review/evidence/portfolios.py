"""Statements that each show other model portfolios of one account, and so only a part of it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from canary.edge.model.evidence import Evidence, Statement

SEPARATOR = "\t"
"""Between the names in `Statement.model`, where several models were summed."""

_UNASSIGNED = "Independent"
"""What belongs to no model. Where no other model is known, that is the whole account."""
_WEEKEND = timedelta(days=4)
_BALANCES = {"equity", "open_positions", "nav_changes", "cash_balances", "mark_to_market"}
_CAUSE = (
    "The statements from {} to {} show different model portfolios, so the account's equity and "
    "positions are not known for those days. Import that period for all models in one file."
)


def without_partial_balances(evidence: Evidence) -> Evidence:
    """One model's equity and positions would replace another's. Their trades do add up."""
    partial = _partial(evidence.statements)
    if not partial:
        return evidence
    first, last = min(each.first for each in partial), max(each.last for each in partial)

    def is_clear(start: date | None, end: date | None) -> bool:
        return bool(start and end and (end < first or start > last))

    def stripped(each: Statement) -> Statement:
        return each._replace(
            present=tuple(key for key in each.present if key not in _BALANCES),
            discrepancies=(*each.discrepancies, _CAUSE.format(first, last)),
        )

    opening = first - _WEEKEND
    return replace(
        evidence,
        statements=[s if is_clear(s.last, s.last) else stripped(s) for s in evidence.statements],
        equity=[row for row in evidence.equity if row.day and not opening <= row.day <= last],
        open_positions=[row for row in evidence.open_positions if is_clear(row.day, row.day)],
        nav_changes=[row for row in evidence.nav_changes if is_clear(row.first, row.last)],
        cash_balances=[row for row in evidence.cash_balances if is_clear(row.first, row.last)],
        mark_to_market=[row for row in evidence.mark_to_market if is_clear(row.first, row.last)],
    )


def _partial(statements: Sequence[Statement]) -> list[Statement]:
    if {each.model for each in statements} <= {None, _UNASSIGNED}:
        return []
    # A later statement of the same days and at least the same models has taken the place of any.
    standing = [old for old in statements if not any(_replaces(new, old) for new in statements)]
    return [one for one in standing if any(_clash(one, other) for other in standing)]


def _replaces(new: Statement, old: Statement) -> bool:
    spans = new.first <= old.first and old.last <= new.last
    return spans and new.generated > old.generated and _includes(new, old)


def _clash(one: Statement, other: Statement) -> bool:
    if one.model == other.model or {one.model, other.model} == {None, _UNASSIGNED}:
        return False
    old, new = sorted((one, other), key=lambda each: each.generated)
    gap = max(one.first, other.first) - min(one.last, other.last)
    if gap.days <= 0:
        return not (new.generated > old.generated and _includes(new, old))
    # From one period to the next a model may have been opened or closed.
    return gap <= _WEEKEND and not (_includes(new, old) or _includes(old, new))


def _includes(wider: Statement, part: Statement) -> bool:
    if wider.model is None or part.model is None:
        return wider.model is None
    return set(wider.model.split(SEPARATOR)) >= set(part.model.split(SEPARATOR))
