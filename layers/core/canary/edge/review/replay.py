"""Each contract's starting position, and whether its movements agree with the broker."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from canary.common.figures import number
from canary.common.record import rounded
from canary.edge.model.evidence import Evidence
from canary.edge.model.review import Imbalance
from canary.edge.model.terms import ELIGIBLE_CLASSES
from canary.edge.review.arithmetic import ZERO
from canary.edge.review.contracts import Contract, Contracts
from canary.edge.review.contradictions import Unlisted, equity_line
from canary.edge.review.executions import Executions
from canary.edge.review.fills import signed_quantity, statement_day
from canary.edge.review.timeline import START_OF_DAY, Movement

Anchors = dict[date, dict[str, Decimal | None]]
"""The broker's positions by day and conid. `None` is a row without a quantity."""

_MOMENT = itemgetter(0, 1)


class Replay(NamedTuple):
    initial: Decimal
    is_anchored: bool
    """False when `initial` is only the least that the trades themselves imply."""
    every_anchor_known: bool
    imbalance: Imbalance | None


_Step = tuple[date, datetime, Decimal, str | None, date]
"""Day, time, quantity, the fill's opening or closing mark, and its statement day."""


def anchors_of(evidence: Evidence, contracts: Contracts) -> Anchors:
    days = {each.last for each in evidence.statements if "open_positions" in each.present}
    anchors: Anchors = {day: {} for day in sorted(days)}
    for row in evidence.open_positions:
        conid = contracts.conid_of(row)
        if conid is None:
            # It could be any contract, so "not listed" no longer means flat.
            anchors.pop(row.day, None)
        elif row.day in anchors:
            held = anchors[row.day].get(conid, ZERO)
            unknown = held is None or row.quantity is None
            anchors[row.day][conid] = None if unknown else (held or ZERO) + (row.quantity or ZERO)
    return anchors


def without_unlisted(anchors: Anchors, unlisted: Unlisted, traded: Sequence[Contract]) -> Anchors:
    """Where equity shows holdings that are not listed, "not listed" no longer means flat."""
    kept = {day: held for day, held in anchors.items() if held or day not in unlisted}
    for day in kept.keys() & unlisted.keys():
        unknown = (c.conid for c in traded if equity_line(c.asset_class) in unlisted[day])
        kept[day] = kept[day] | dict.fromkeys(unknown)
    return kept


def replay(
    contract: Contract, executions: Executions, others: Sequence[Movement], anchors: Anchors
) -> Replay:
    steps = _steps(executions, others)
    quantities = ((day, held.get(contract.conid, ZERO)) for day, held in anchors.items())
    held = {day: quantity for day, quantity in quantities if quantity is not None}
    if not held or executions.undated:
        return Replay(_implied_start(steps), False, False, None)

    days = list(held)
    moved = [ZERO] * (len(days) + 1)  # up to each anchor from the one before, then after the last
    for _, _, quantity, _, day in steps:
        moved[bisect_left(days, day)] += quantity
    for fill, cancel in executions.cancelled:
        # The broker's positions hold a cancelled fill until its cancel is booked.
        quantity = signed_quantity(fill) or ZERO
        moved[bisect_left(days, statement_day(fill))] += quantity
        moved[bisect_left(days, statement_day(cancel))] -= quantity
    initial = held[days[-1]] - sum(moved[:-1])
    imbalance = _between_anchors(contract, held, moved[1:-1])
    if imbalance is None and contract.asset_class in ELIGIBLE_CLASSES:
        imbalance = _against_marks(contract, initial, steps)
    return Replay(initial, True, len(held) == len(anchors), imbalance)


def _between_anchors(
    contract: Contract, held: dict[date, Decimal], moved: Sequence[Decimal]
) -> Imbalance | None:
    for (earlier, later), change in zip(pairwise(held), moved, strict=True):
        expected, reported = held[earlier] + change, held[later]
        if expected != reported:
            return Imbalance(
                symbol=contract.symbol,
                day=later,
                expected_quantity=rounded(expected),
                reported_quantity=rounded(reported),
                difference=rounded(reported - expected),
                message=f"The movements after {earlier} lead to {number(expected)} on {later}, "
                f"but the broker reports {number(reported)}.",
            )
    return None


def _steps(executions: Executions, others: Sequence[Movement]) -> list[_Step]:
    steps: list[_Step] = [(m.day, m.time, m.quantity, None, m.statement_day) for m in others]
    for fills, marked in ((executions.fills, True), (executions.stray_cancels, False)):
        for fill in fills:
            if fill.day and (quantity := signed_quantity(fill)):
                mark = fill.open_close if marked else None
                time, booked = fill.time or START_OF_DAY, fill.report_day or fill.day
                steps.append((fill.day, time, quantity, mark, booked))
    # The fills are in order already.
    return sorted(steps, key=_MOMENT) if others or executions.stray_cancels else steps


def _against_marks(contract: Contract, position: Decimal, steps: list[_Step]) -> Imbalance | None:
    if _first_conflict(position, steps) is None:
        return None
    for _, together in groupby(steps, key=_MOMENT):
        batch = list(together)
        conflict = _first_conflict(position, batch)
        if conflict and all(_first_conflict(position, other) for other in _reorderings(batch)):
            day, mark, before, after = conflict
            return Imbalance(
                symbol=contract.symbol,
                day=day,
                expected_quantity=rounded(before),
                reported_quantity=None,
                difference=rounded(abs(after) - abs(before)),
                message=f"A fill marked as {'opening' if mark == 'O' else 'closing'} on {day} "
                f"takes the position from {number(before)} to {number(after)}.",
            )
        position += sum(quantity for _, _, quantity, _, _ in batch)
    return None


def _first_conflict(
    position: Decimal, steps: Sequence[_Step]
) -> tuple[date, str | None, Decimal, Decimal] | None:
    for day, _, quantity, mark, _ in steps:
        after = position + quantity
        if (mark == "O" and abs(after) < abs(position)) or (
            mark == "C" and abs(after) > abs(position)
        ):
            return day, mark, position, after
        position = after
    return None


def _reorderings(batch: list[_Step]) -> Iterator[list[_Step]]:
    """Fills of one moment, in each order that a position can really pass through them."""
    stages: dict[object, list[_Step]] = {
        stage: [] for stage in (("O", True), ("C", False), ("O", False), ("C", True))
    }
    unmarked: list[_Step] = []
    for step in batch:
        _, _, quantity, mark, _ = step
        stages.get((mark, quantity > 0), unmarked).append(step)
    cycle = list(stages.values())
    for start in range(4):
        turned = cycle[start:] + cycle[:start]
        for at in range(5):
            yield [step for stage in (*turned[:at], unmarked, *turned[at:]) for step in stage]


def _implied_start(steps: Sequence[_Step]) -> Decimal:
    """What must have been held for the fills marked as closing to have had something to close."""
    start = position = ZERO
    for _, _, quantity, mark, _ in steps:
        position += quantity
        if mark == "C" and position * quantity > 0:
            start, position = start - position, ZERO
    return start
