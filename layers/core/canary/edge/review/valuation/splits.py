"""What a share that was left alone has become, by the ledger's corporate actions."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from canary.common.calendars.nyse import DAY
from canary.edge.model.terms import Lack
from canary.edge.review.arithmetic import ZERO, sum_if_known
from canary.edge.review.ledger.ledger import Ledger


class Split(NamedTuple):
    """From the start of `day`, one of a contract is `ratio` of the contract `into`."""

    day: date
    into: str
    ratio: Decimal | None
    reason: Lack = "corporate_action"
    """Why there is no ratio."""
    paid_base: Decimal | None = ZERO
    """For each one of a bond that matures."""


def listed_splits(ledger: Ledger) -> dict[str, list[Split]]:
    """By conid. Every other corporate action is one with no ratio."""
    splits = defaultdict(list)
    for action in ledger.actions:
        moved: dict[str, Decimal] = defaultdict(Decimal)
        for each in sorted(action.postings, key=lambda each: each.quantity or ZERO):
            if each.quantity:
                moved[each.conid] += each.quantity
        if action.kind in ("split", "rename") and (found := _split(action.day, moved, ledger)):
            splits[found[0]].append(found[1])
        elif action.kind == "maturity" and len(moved) == 1 and all(moved.values()):
            [(conid, quantity)] = moved.items()
            cash = sum_if_known(each.cash_base for each in action.postings)
            splits[conid].append(
                Split(action.day, conid, ZERO, paid_base=cash and -cash / quantity)
            )
        elif moved or action.kind != "other":
            for conid in {each.conid for each in action.postings}:
                splits[conid].append(Split(action.day, conid, None))
    return splits


def _split(day: date, moved: Mapping[str, Decimal], ledger: Ledger) -> tuple[str, Split] | None:
    for old, change in moved.items():
        if not (held := ledger.positions.of(ledger.contract(old), day - DAY)):
            continue
        if len(moved) == 1:
            return old, Split(day, old, (held + change) / held)
        if len(moved) == 2 and held * change < 0:
            [new] = moved.keys() - {old}
            return old, Split(day, new, -moved[new] / change)
    return None
