"""Each contract's running position, and whether it agrees with the broker's."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import groupby, pairwise
from typing import NamedTuple

from canary.common.figures import number
from canary.common.record import rounded
from canary.edge.model.review import Imbalance
from canary.edge.model.terms import ELIGIBLE_CLASSES
from canary.edge.review.arithmetic import ZERO
from canary.edge.review.evidence.contracts import Contract
from canary.edge.review.ledger.positions import Anchors
from canary.edge.review.ledger.posting import Posting


class Replay(NamedTuple):
    initial: Decimal
    is_anchored: bool
    """False when `initial` is only the least that the trades themselves imply."""
    every_anchor_known: bool
    has_undated: bool
    """Whether some fill has no day, and so no posting."""
    imbalance: Imbalance | None


def replay(
    contract: Contract, postings: Sequence[Posting], anchors: Anchors, *, has_undated: bool
) -> Replay:
    """Gives each posting its position."""
    moving = [each for each in postings if each.quantity]
    standing = [each for each in moving if each.kind != "cancelled"]
    held, are_all_known = anchors.of(contract, [each.statement_day for each in moving])
    if not held or has_undated:
        found = Replay(_implied_start(standing), False, False, has_undated, None)
    else:
        days = list(held)
        # Up to each anchor from the one before, and after the last.
        moved = [ZERO] * (len(days) + 1)
        for each in moving:
            moved[bisect_left(days, each.statement_day)] += each.quantity or ZERO
        initial = held[days[-1]] - sum(moved[:-1])
        imbalance = _between_anchors(contract, held, moved[1:-1])
        if imbalance is None and contract.asset_class in ELIGIBLE_CLASSES:
            imbalance = _against_marks(contract, initial, standing)
        found = Replay(initial, True, are_all_known, False, imbalance)
    position = found.initial
    for each in postings:
        if each.quantity and each.kind != "cancelled":
            position += each.quantity
        each.position = position
    return found


def _between_anchors(
    contract: Contract, held: Mapping[date, Decimal], moved: Sequence[Decimal]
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


def _against_marks(
    contract: Contract, position: Decimal, postings: list[Posting]
) -> Imbalance | None:
    """A fill marked as opening must not shrink the position, nor a closing one grow it."""
    if _first_conflict(position, postings) is None:
        return None
    for _, together in groupby(sorted(postings, key=_moment), key=_moment):
        batch = list(together)
        conflict = _first_conflict(position, batch)
        if conflict and all(_first_conflict(position, other) for other in _reorderings(batch)):
            fill, before, after = conflict
            mark = "opening" if fill.open_close == "O" else "closing"
            return Imbalance(
                symbol=contract.symbol,
                day=fill.day,
                expected_quantity=rounded(before),
                reported_quantity=None,
                difference=rounded(abs(after) - abs(before)),
                message=f"A fill marked as {mark} on {fill.day} takes the position from "
                f"{number(before)} to {number(after)}.",
            )
        position += sum(each.quantity or ZERO for each in batch)
    return None


def _moment(posting: Posting) -> tuple[date, datetime]:
    return posting.day, posting.time or datetime.min


def _first_conflict(
    position: Decimal, postings: Sequence[Posting]
) -> tuple[Posting, Decimal, Decimal] | None:
    for each in postings:
        after, mark = position + (each.quantity or ZERO), each.open_close
        growth = abs(after) - abs(position)
        if (mark == "O" and growth < ZERO) or (mark == "C" and growth > ZERO):
            return each, position, after
        position = after
    return None


def _reorderings(batch: list[Posting]) -> Iterator[list[Posting]]:
    """Fills of one moment, in each order that a position can really pass through them."""
    stages: dict[object, list[Posting]] = {
        stage: [] for stage in (("O", 1), ("C", -1), ("O", -1), ("C", 1))
    }
    unmarked: list[Posting] = []
    for each in batch:
        stages.get((each.open_close, each.sign), unmarked).append(each)
    cycle = list(stages.values())
    for start in range(4):
        turned = cycle[start:] + cycle[:start]
        for at in range(5):
            yield [each for stage in (*turned[:at], unmarked, *turned[at:]) for each in stage]


def _implied_start(postings: Sequence[Posting]) -> Decimal:
    """What must have been held for the fills marked as closing to have had something to close."""
    start = position = ZERO
    for each in postings:
        position += each.quantity or ZERO
        if each.open_close == "C" and position * each.sign > 0:
            start, position = start - position, ZERO
    return start
