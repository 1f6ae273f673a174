"""Option positions from flat to flat: completed by fills, or ended by the broker."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from canary.common.record import rounded, rounded_or_none
from canary.edge.model.changes import PositionMovement
from canary.edge.model.options import Cycle, EndedOption
from canary.edge.model.terms import Ending
from canary.edge.review.arithmetic import ZERO, known, stable_id, subtotal, sum_if_known, total
from canary.edge.review.evidence.contracts import Contract
from canary.edge.review.ledger.executions import STRAY_CANCEL
from canary.edge.review.ledger.ledger import History
from canary.edge.review.ledger.pnl import missing_among, realized_of
from canary.edge.review.ledger.posting import Posting
from canary.edge.review.ledger.protection import link_of
from canary.edge.review.period import Period


@dataclass
class Completed:
    rows: list[Cycle] = field(default_factory=list)
    reasons: Counter[str] = field(default_factory=Counter)
    excluded_contracts: int = 0
    open_contracts: int = 0


def completed_positions(options: Iterable[History], period: Period) -> Completed:
    found = Completed()
    for history in options:
        if not any(each.kind in ("order", "booked") for each in history.listed_in(period)):
            continue
        fills = [
            p for p in history.postings if p.kind == "order" and p.statement_day <= period.last
        ]
        if reason := _exclusion(history, fills):
            found.reasons[reason] += 1
            found.excluded_contracts += 1
            continue
        found.open_contracts += bool(fills[-1].position)
        for run in _runs_to_flat(fills):
            if run[0].position != run[0].quantity:
                found.reasons["opening_unproved"] += 1
            elif run[0].statement_day < period.first:
                found.reasons["opened_before_window"] += 1
            else:
                found.rows.append(_cycle(history.contract, run))
    return found


def ended_positions(
    options: Iterable[History], period: Period, movements: Iterable[PositionMovement]
) -> list[EndedOption]:
    """Those whose last row was an expiry, an exercise or an assignment."""
    deliveries = {(row.option_symbol, row.date): row for row in movements}
    rows = []
    for history in options:
        is_proved = history.replay.is_anchored and not history.replay.imbalance
        moves = [each for each in history.postings if each.quantity and each.kind != "cancelled"]
        for run in _runs_to_flat(moves) if is_proved else ():
            first, last = run[0], run[-1]
            is_traded = all(each.kind in ("order", "booked", "event") for each in run)
            is_from_flat = first.position == first.quantity
            if last.ending and period.holds(last.statement_day) and is_from_flat and is_traded:
                delivery = deliveries.get((history.contract.symbol, last.day))
                rows.append(_ended(history, run, last.ending, delivery))
    return sorted(rows, key=lambda row: (row.ended_on, row.id))


def _runs_to_flat(postings: Sequence[Posting]) -> Iterator[Sequence[Posting]]:
    ends = [end for end, each in enumerate(postings, 1) if not each.position]
    return (postings[start:end] for start, end in pairwise([0, *ends]))


def _exclusion(history: History, fills: Sequence[Posting]) -> str | None:
    if not history.replay.every_anchor_known:
        return "quantity_anchor_unavailable"
    if history.replay.imbalance:
        return "position_path_unbalanced"
    if others := [p for p in history.postings if p.kind not in ("order", "cancelled", "tax")]:
        are_cancels = all(each.cause == STRAY_CANCEL for each in others)
        return "execution_path_incomplete" if are_cancels else "lifecycle_or_transfer"
    moments = {(fill.time, fill.side) for fill in fills}
    for fill in fills:
        if not fill.quantity or not fill.side or fill.time is None:
            return "execution_path_incomplete"
        if (fill.time, -fill.side) in moments:
            return "execution_order_ambiguous"
        before = fill.position - fill.quantity
        if fill.open_close != ("O" if before * fill.quantity >= 0 else "C"):
            return "open_close_conflict"
        if before * fill.position < 0:
            return "cross_zero_execution"
    return None


def _cycle(contract: Contract, run: Sequence[Posting]) -> Cycle:
    first, last, results = run[0], run[-1], list(map(realized_of, run))
    orders = (run[max(end - p.fill_count, 0) : end] for end, p in enumerate(run, 1) if p.fill_count)
    pnl, status = subtotal([each.amount for each in results])
    return Cycle(
        id=stable_id("option-cycle_", f"{first.conid} {first.time} {last.time}"),
        symbol=contract.symbol,
        direction="long" if first.side == 1 else "short",
        opened_at=first.moment,
        closed_at=last.moment,
        execution_count=len(run),
        realized_pnl_base=pnl,
        pnl_status=status,
        missing_evidence=missing_among(results, run),
        linked_protection_count=sum(link_of(order).status == "linked" for order in orders),
    )


def _ended(
    history: History, run: Sequence[Posting], ending: Ending, delivery: PositionMovement | None
) -> EndedOption:
    contract, first, last = history.contract, run[0], run[-1]
    that_day = history.listed_in(Period(last.statement_day, last.statement_day))
    settlements = [p for p in that_day if p.kind in ("settlement", "booked") and not p.quantity]
    realized, status = subtotal([each.realized_base for each in run])
    return EndedOption(
        id=stable_id(
            "option-ended_", f"{contract.conid} {first.statement_day} {last.statement_day}"
        ),
        symbol=contract.symbol,
        underlying=contract.underlying,
        direction="long" if first.position > ZERO else "short",
        ending=ending,
        opened_on=first.day,
        ended_on=last.day,
        quantity=rounded(abs(last.quantity or ZERO)),
        premium_base=rounded_or_none(sum_if_known(each.cash_base for each in run)),
        realized_pnl_base=realized,
        pnl_status=status,
        cash_settlement_base=total(known(each.cash_base for each in settlements)),
        delivery_id=delivery.id if delivery else None,
        delivery_symbol=delivery.symbol if delivery else None,
        delivery_quantity=delivery.quantity if delivery else None,
        delivery_price=delivery.price if delivery else None,
    )
