"""What moved a position with no decision."""

from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal

from canary.common.record import rounded_or_none
from canary.edge.model.changes import PositionMovement
from canary.edge.model.terms import OPTION_CLASSES, MovementKind
from canary.edge.review.arithmetic import ZERO, stable_id
from canary.edge.review.ledger.posting import Posting, PostingKind
from canary.edge.review.period import Period
from canary.edge.review.valuation.holdings import Holdings
from canary.edge.review.valuation.to_end import ToEnd

_KINDS: dict[PostingKind, MovementKind] = {
    "action": "corporate_action",
    "transfer": "transfer",
    "grant": "grant",
    "event": "delivery",
    "settlement": "delivery",
    "booked": "booked",
}
_DELIVERING = ("assignment", "exercise")


def movements_in(
    holdings: Holdings, period: Period, to_end: ToEnd, shared: Mapping[Posting, Decimal]
) -> list[PositionMovement]:
    """The oldest first. An option's own end is among the ended options instead.

    `shared` has the share of each delivery that would have come without any trade.
    """
    moved = [
        (history.contract, each)
        for history in holdings.ledger.histories.values()
        for each in history.postings
        if each.kind in _KINDS and period.holds(each.statement_day)
    ]
    delivering = {
        (each.day, contract.underlying, contract.strike): (contract.symbol, each.cause)
        for contract, each in moved
        if contract.asset_class in OPTION_CLASSES and each.ending in _DELIVERING
    }
    rows, seen = [], Counter[str]()
    for contract, each in moved:
        if contract.asset_class in OPTION_CLASSES and (each.ending or not each.quantity):
            continue
        option, ending = delivering.get((each.day, contract.symbol, each.price), (None, None))
        kind, cause = _KINDS[each.kind], each.cause
        if kind in ("booked", "delivery"):
            cause = each.ending or ending
            kind = "delivery" if cause in _DELIVERING else kind
        name = f"{contract.conid} {each.statement_day} {kind}"
        seen[name] += 1
        [effect] = to_end.amounts(contract.conid, [each])
        rows.append(
            PositionMovement(
                id=stable_id("movement_", f"{name} {seen[name]}"),
                date=each.day if kind in ("booked", "delivery") else each.statement_day,
                kind=kind,
                cause=cause,
                symbol=contract.symbol,
                group=holdings.symbols.get(contract.conid, contract.symbol),
                asset_class=contract.asset_class,
                currency=contract.currency,
                quantity=rounded_or_none(each.quantity),
                price=rounded_or_none(each.price or None),
                value_base=rounded_or_none(each.value_base or (each.cash_base and -each.cash_base)),
                realized_pnl_base=rounded_or_none(each.realized_base),
                to_end_base=rounded_or_none(effect and effect * (1 - shared.get(each, ZERO))),
                option_symbol=option if kind == "delivery" else None,
            )
        )
    return sorted(rows, key=lambda row: (row.date, row.symbol or "", row.id))


def largest_movement(movements: Iterable[PositionMovement]) -> PositionMovement | None:
    valued = [row for row in movements if row.value_base]
    return max(valued, key=lambda row: abs(row.value_base or ZERO), default=None)
