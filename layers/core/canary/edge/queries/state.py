"""The review's state: the first thing that stands between the evidence and a full answer."""

from canary.common.health import RefreshHealth
from canary.edge.model.reporting import RATES, EvidenceSummary
from canary.edge.model.terms import State
from canary.edge.queries.overdue import TOKEN_EXPIRED

Status = tuple[State, str | None]

_STALE = "download_stale"


def without_statements(health: RefreshHealth) -> Status:
    if blocking := _blocking(health):
        return "action_required", blocking
    if not health.configured:
        return "action_required", "flex_configuration_required"
    if (failure := health.partial_failure) and failure.code != "statement_generating":
        return "degraded", failure.code
    if _is_overdue(health, _STALE):
        return "degraded", _STALE
    return "backfilling", "statement_backfill_pending"


def of_review(evidence: EvidenceSummary, health: RefreshHealth, *, is_behind: bool) -> Status:
    blocking, partial = _blocking(health), health.partial_failure
    is_downloading = health.statement_backfill_pending and health.covers_account
    conditions: list[tuple[object, State, str | None]] = [
        (blocking, "action_required", blocking),
        (is_behind, "degraded", "evidence_changed"),
        (_is_overdue(health, _STALE), "degraded", _STALE),
        (is_downloading, "backfilling", "statement_backfill_pending"),
        (not evidence.trades_present, "insufficient_evidence", "trade_history_unproved"),
        (set(evidence.missing_requirements) - {RATES}, "action_required", "flex_query_incomplete"),
        (evidence.is_contradictory, "degraded", "evidence_contradictory"),
        (health.market_data_backfill_pending, "backfilling", "market_data_backfill_pending"),
        (partial, "degraded", partial.code if partial else None),
        (health.overdue, "degraded", health.overdue[0].code if health.overdue else None),
        (evidence.lacks_closes, "degraded", "market_data_unavailable"),
        (evidence.lists_trades and not evidence.changes_in_year, "current", "no_trade_changes"),
    ]
    return next(((state, why) for holds, state, why in conditions if holds), ("current", None))


def _blocking(health: RefreshHealth) -> str | None:
    """What stops every download until the owner acts."""
    if health.permanent_failure:
        return health.permanent_failure.code
    return TOKEN_EXPIRED if _is_overdue(health, TOKEN_EXPIRED) else None


def _is_overdue(health: RefreshHealth, code: str) -> bool:
    return any(each.code == code for each in health.overdue)
