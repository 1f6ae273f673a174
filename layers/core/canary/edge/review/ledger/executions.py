"""The trade rows that stand once cancels are applied, contract by contract."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from canary.common.calendars.nyse import DAY, is_weekday
from canary.edge.model.evidence import Fill, OptionEvent
from canary.edge.model.terms import ELIGIBLE_CLASSES
from canary.edge.review.evidence.contracts import Contract, Contracts
from canary.edge.review.evidence.fills import (
    booked_as,
    in_time_order,
    is_cancel,
    is_remainder,
    side_of,
    statement_day,
)
from canary.edge.review.ledger.corporate import ActionRows
from canary.prices.model.venues import venue_of

CASH_SETTLEMENT = "CASH SETTLEMENT"
STRAY_CANCEL = "stray_cancel"
"""The cause of a posting that cancels a fill which is not held."""

_FAR_EAST = frozenset({"AU", "CN", "HK", "IN", "JP", "KR", "SG", "TW"})
_SYDNEY_OPENS, _OVERNIGHT_OPENS = 18, 20
"""Hours in New York. Sydney opens first, and earliest in the northern winter."""
_REMAINDER_WITHIN = 7 * DAY


@dataclass
class Executions:
    """One contract's rows."""

    fills: list[Fill] = field(default_factory=list)
    """In time order, booked rows included."""
    cancelled: list[tuple[Fill, Fill]] = field(default_factory=list)
    """Each cancelled fill with its cancel."""
    stray_cancels: list[Fill] = field(default_factory=list)
    """Cancels of fills that are not held."""
    undated: bool = False


def executions_by_contract(
    trades: Iterable[Fill], contracts: Contracts, actions: Iterable[ActionRows]
) -> dict[str, Executions]:
    found: dict[str, Executions] = defaultdict(Executions)
    cancels = defaultdict(list)
    for row in map(contracts.completed, trades):
        if not row.conid or row.asset_class == "CASH":
            continue
        executions = found[row.conid]
        if row.day_inferred:
            row = _in_its_session(row, contracts[row.conid])
        if row.day is None:
            executions.undated = True
        elif is_cancel(row):
            cancels[row.conid].append(row)
        else:
            executions.fills.append(row)
    for conid, executions in found.items():
        executions.fills.sort(key=in_time_order)
        if conid in cancels:
            _apply_cancels(executions, sorted(cancels[conid], key=in_time_order))
    action_days = defaultdict(list)
    for action in actions:
        for conid in {row.conid or "" for row in action.rows if row.quantity}:
            action_days[conid].append(action.day)
    for conid in action_days.keys() & found.keys():
        _put_remainders_after(action_days[conid], found[conid])
    return dict(found)


def _put_remainders_after(action_days: Sequence[date], executions: Executions) -> None:
    """The broker stamps a fraction's sale on the eve of the corporate action that makes it."""
    for at, fill in enumerate(executions.fills):
        if fill.day and is_remainder(fill):
            near = [day for day in action_days if fill.day <= day <= fill.day + _REMAINDER_WITHIN]
            day = fill.report_day if fill.report_day in near else min(near, default=fill.day)
            executions.fills[at] = fill._replace(
                kind="FRACSHARE", day=day, time=fill.time if day == fill.day else None
            )
    executions.fills.sort(key=in_time_order)


def uncarried_events(
    events: Iterable[OptionEvent], executions: Mapping[str, Executions]
) -> list[OptionEvent]:
    """The broker lists most events twice: once here, and once as a booked trade."""
    dated = [event for event in events if event.day and event.kind != CASH_SETTLEMENT]
    if not dated:
        return []
    fills = [fill for each in executions.values() for fill in each.fills]
    trade_ids = {fill.trade_id for fill in fills} - {None}
    booked = {(f.conid, f.day, bool(f.trade_id)) for f in fills if f.kind == "BOOKTRADE"}

    def is_carried(event: OptionEvent) -> bool:
        if event.trade_id in trade_ids or (event.conid, event.day, False) in booked:
            return True
        return not event.trade_id and (event.conid, event.day, True) in booked

    return sorted(
        (event for event in dated if event.conid and not is_carried(event)),
        key=lambda event: (event.day, event.conid, event.kind or "", event.quantity or 0),
    )


def _in_its_session(fill: Fill, contract: Contract) -> Fill:
    """Stamps are New York's, where Asia's day and the overnight session begin on the eve."""
    if not fill.time or not fill.day or fill.asset_class not in ELIGIBLE_CLASSES:
        return fill
    if booked_as(fill) or is_remainder(fill):
        return fill
    venue, hour, next_day = venue_of(contract.listing), fill.time.hour, fill.day + DAY
    is_far_east = hour >= _SYDNEY_OPENS and venue is not None and venue.country in _FAR_EAST
    is_overnight = hour >= _OVERNIGHT_OPENS and (
        (fill.report_day or fill.day) > fill.day or not is_weekday(fill.day)
    )
    if (is_far_east or is_overnight) and is_weekday(next_day):
        return fill._replace(day=next_day)
    return fill


def _apply_cancels(executions: Executions, cancels: Sequence[Fill]) -> None:
    named: dict[object, list[Fill]] = defaultdict(list)
    for fill in sorted(executions.fills, key=statement_day):
        for name in (("transaction", fill.transaction_id), ("trade", fill.trade_id), _terms(fill)):
            named[name].append(fill)
    dropped: set[int] = set()
    for cancel in cancels:
        original = next((f for f in _candidates(cancel, named) if id(f) not in dropped), None)
        if original is None:
            executions.stray_cancels.append(cancel)
        else:
            dropped.add(id(original))
            executions.cancelled.append((original, cancel))
    executions.fills = [fill for fill in executions.fills if id(fill) not in dropped]


def _candidates(cancel: Fill, named: dict[object, list[Fill]]) -> list[Fill]:
    by_trade = named["trade", cancel.original_trade_id] if cancel.original_trade_id else []
    if cancel.original_transaction_id:
        # A rebooking can reuse the trade id, so that is trusted only where nothing better is held.
        unnumbered = [fill for fill in by_trade if not fill.transaction_id]
        return named["transaction", cancel.original_transaction_id] + unnumbered
    return by_trade if cancel.original_trade_id else named[_terms(cancel)]


def _terms(fill: Fill) -> tuple[object, ...]:
    """All there is to go by when the query leaves out both references."""
    return (fill.day, fill.time, side_of(fill), abs(fill.quantity or 0), fill.price)
