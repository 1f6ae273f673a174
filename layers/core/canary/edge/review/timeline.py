"""Everything that moved each contract's position, in order."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from enum import IntEnum
from operator import attrgetter, itemgetter
from typing import NamedTuple

from canary.edge.model.evidence import Evidence, Fill, OptionEvent, Transfer
from canary.edge.review.arithmetic import ZERO
from canary.edge.review.contracts import Contracts
from canary.edge.review.corporate import Action
from canary.edge.review.executions import Executions
from canary.edge.review.fills import booked_as, signed_quantity, statement_day, trading_day
from canary.edge.review.orders import delta_of, group_into_orders

START_OF_DAY = datetime.min


class Cause(IntEnum):
    """In the order that they are taken at one moment."""

    CORPORATE_ACTION = 0
    OPTION_EVENT = 1
    TRADE = 2
    TRANSFER = 3
    GRANT = 4


class Movement(NamedTuple):
    day: date
    time: datetime
    cause: Cause
    statement_day: date
    quantity: Decimal
    order: Sequence[Fill] = ()
    """The fills of a decision; empty for whatever happened without one."""


def other_movements(
    evidence: Evidence, events: Iterable[OptionEvent], contracts: Contracts | None = None
) -> dict[str | None, list[Movement]]:
    """What moved positions besides trade rows, by conid."""
    moved = defaultdict(list)
    conid_of = contracts.conid_of if contracts else attrgetter("conid")

    def add(
        conid: str | None, cause: Cause, day: date | None, booked: date | None, by: Decimal | None
    ) -> None:
        if day and by:
            moved[conid].append(Movement(day, START_OF_DAY, cause, booked or day, by))

    for action in evidence.corporate_actions:
        day = action.report_day or action.day
        add(conid_of(action), Cause.CORPORATE_ACTION, day, day, action.quantity)
    for event in events:
        add(event.conid, Cause.OPTION_EVENT, event.day, event.day, event.quantity)
    for transfer in evidence.transfers:
        day = transfer.day or transfer.report_day or transfer.settle_day
        quantity = directed(transfer, transfer.quantity)
        add(conid_of(transfer), Cause.TRANSFER, day, transfer.report_day, quantity)
    for grant in evidence.grants:
        if not grant.is_vesting:
            add(conid_of(grant), Cause.GRANT, grant.report_day or grant.day, None, grant.quantity)
    return {conid: sorted(movements) for conid, movements in moved.items()}


def handing_out(action: Action) -> Movement:
    """A parent keeps its quantity and loses value, which cuts a horizon short as a split does."""
    return Movement(action.ex_day, START_OF_DAY, Cause.CORPORATE_ACTION, action.day, ZERO)


def directed(transfer: Transfer, amount: Decimal | None) -> Decimal | None:
    """The broker signs its amounts already, but not always those that go out."""
    return -amount if amount and amount > 0 and transfer.direction == "OUT" else amount


def timeline(executions: Executions, others: Sequence[Movement]) -> list[Movement]:
    decided, trade = executions.fills, Cause.TRADE
    if executions.booked:
        decided = [fill for fill in decided if not booked_as(fill)]
    decisions = []
    for order in group_into_orders(decided):
        last = order[-1]
        if (day := last.day) and (delta := delta_of(order)):
            time, booked = last.time or START_OF_DAY, last.report_day or day
            decisions.append(Movement(day, time, trade, booked, delta, order))
    undecided = map(movement_of, executions.booked + executions.stray_cancels)
    rest = [*others, *(each for each in undecided if each.quantity)]
    # The decisions are in order already.
    return sorted(rest + decisions, key=itemgetter(0, 1, 2)) if rest else decisions


def movement_of(fill: Fill) -> Movement:
    day, time = trading_day(fill), fill.time or START_OF_DAY
    return Movement(day, time, Cause.TRADE, statement_day(fill), signed_quantity(fill) or ZERO)
