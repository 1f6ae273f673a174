"""Decision price impact: how much better or worse the holder stood than without the trade."""

from decimal import Decimal
from functools import cache

from canary.common.record import rounded
from canary.edge.model.rows import ScoreRow
from canary.edge.model.terms import ELIGIBLE_CLASSES, Reason
from canary.edge.review.decisions.orders import Decision
from canary.edge.review.ledger.rates import Rates
from canary.edge.review.valuation.series import LaterCloses

_HUNDRED = Decimal(100)


def scores_of(
    decision: Decision, defect: Reason | None, later: LaterCloses, rates: Rates
) -> tuple[ScoreRow, ...]:
    """`defect` is whatever is wrong with its contract's history."""
    last = decision.fills[-1]
    vwap = decision.vwap
    multiplier = decision.multiplier
    costs = decision.costs
    if last.asset_class not in ELIGIBLE_CLASSES:
        defect = "unsupported_asset" if last.asset_class else "query_field_missing"
    elif not defect and (not decision.is_complete or costs is None):
        defect = "missing_fx" if decision.is_complete else "query_field_missing"
    moved_on, blocker, non_trade_on = decision.blockers
    scores = []
    for day, close, source, problem, remark in later.horizons:
        if day is None:
            scores.append(_undated(defect or problem or "query_field_missing"))
            continue
        rate = rates.on(last.currency, day)
        lack = defect or problem or (None if rate else "missing_fx")
        is_blocked = moved_on <= day and not defect and problem != "market_data_unavailable"
        reason = blocker if is_blocked else lack
        notional = impact = percent = overlapping = None
        if not lack and day < non_trade_on:
            assert close and rate and vwap and multiplier and costs is not None  # noqa: PT018
            units = decision.delta * multiplier * rate
            gain = units * (close - vwap) - costs
            overlapping = rounded(gain)
            if not is_blocked:
                size = abs(units) * vwap
                notional, impact = rounded(size), overlapping
                percent = rounded(_HUNDRED * gain / size)
        elif reason != "suspected_split":
            remark = None
        scores.append(
            ScoreRow(
                day, close, source, rate, notional, impact, percent, overlapping, reason, remark
            )
        )
    return tuple(scores)


@cache
def _undated(reason: Reason | None) -> ScoreRow:
    return ScoreRow(None, None, None, None, None, None, None, None, reason)
