"""Decision price impact: how much better or worse the holder stood than without the trade."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cache

from canary.common.record import rounded
from canary.edge.model.rows import ScoreRow
from canary.edge.model.terms import Reason
from canary.edge.review.fx import DayRate
from canary.edge.review.orders import Terms
from canary.edge.review.series import Horizon
from canary.edge.review.timeline import Cause, Movement

Blockers = tuple[date, Reason, date]
"""After one decision: the day that the position next moved, why, and when next without a trade."""

_HUNDRED = Decimal(100)


def blockers_of(movements: Sequence[Movement]) -> list[Blockers]:
    """For each movement, in one pass, so that a contract traded all day costs no more."""
    trade, corporate_action = Cause.TRADE, Cause.CORPORATE_ACTION
    non_trades = {each.day: each for each in reversed(movements) if each.cause is not trade}
    found: list[Blockers] = []
    following: Movement | None = None
    non_trade_day = date.max
    for at in reversed(range(len(movements))):
        movement, previous, earliest = movements[at], movements[at - 1], following
        if movement.day in non_trades:
            earliest, non_trade_day = non_trades[movement.day], movement.day
        elif at and previous.time == movement.time and previous.day == movement.day:
            earliest = previous
        is_action = earliest is not None and earliest.cause is corporate_action
        reason: Reason = "corporate_action" if is_action else "intervening_change"
        found.append((earliest.day if earliest else date.max, reason, non_trade_day))
        following = movement
    return found[::-1]


def scores_of(
    delta: Decimal,
    terms: Terms,
    defect: Reason | None,
    horizons: Sequence[Horizon],
    fx_on: Mapping[date, DayRate],
    blockers: Blockers,
    remarks: Mapping[date, str] | None = None,
) -> tuple[ScoreRow, ...]:
    """`defect` is whatever is wrong with the change itself, at any horizon."""
    vwap, multiplier, _, costs, _ = terms
    blocked_from, blocker, non_trade_day = blockers
    scores = []
    for day, close, source, problem in horizons:
        if day is None:
            scores.append(_undated(defect or problem))
            continue
        fx, shown_fx = fx_on[day]
        lack = defect or problem or (None if fx else "missing_fx")
        is_blocked = blocked_from <= day and not defect and problem != "market_data_unavailable"
        reason = blocker if is_blocked else lack
        notional = impact = percent = overlapping = remark = None
        if not lack and day < non_trade_day:
            assert close and fx and vwap and multiplier and costs is not None  # noqa: PT018
            units = delta * multiplier * fx
            gain = units * (close - vwap) - costs
            overlapping = rounded(gain)
            if not is_blocked:
                size = abs(units) * vwap
                notional, impact = rounded(size), overlapping
                percent = rounded(_HUNDRED * gain / size)
        if remarks and (overlapping is not None or reason == "suspected_split"):
            remark = remarks.get(day)
        scores.append(
            ScoreRow(
                day, close, source, shown_fx, notional, impact, percent, overlapping, reason, remark
            )
        )
    return tuple(scores)


@cache
def _undated(reason: Reason | None) -> ScoreRow:
    return ScoreRow(None, None, None, None, None, None, None, None, reason)
