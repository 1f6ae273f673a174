"""Which fills bear a cost that is outside their own rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date

from canary.edge.model.evidence import Fill, Tax
from canary.edge.review.arithmetic import ZERO, grouped
from canary.edge.review.evidence.contracts import Contracts
from canary.edge.review.evidence.fills import booked_as, side_of, statement_day, taxes_of
from canary.edge.review.ledger.executions import Executions


def separate_taxes(
    taxes: Iterable[Tax], executions: Mapping[str, Executions], contracts: Contracts
) -> Iterator[tuple[Tax, list[Fill]]]:
    """Each tax that no trade row includes already, with the fills that it was charged on."""
    by_day: dict[str, dict[date | None, list[Fill]]] = {}
    for tax in taxes:
        fitting = {tax.conid} if tax.conid else contracts.named(tax.symbol or "")
        conid = fitting.pop() if len(fitting) == 1 else ""
        if conid not in by_day:
            by_day[conid] = grouped((f.day, f) for f in executions.get(conid, Executions()).fills)
        that_day = by_day[conid][tax.day or tax.report_day]
        named = [fill for fill in that_day if tax.trade_id and fill.trade_id == tax.trade_id]
        # A tax by the day is one on purchases. Where there are none, it can only be on sales.
        fills = named or [fill for fill in that_day if side_of(fill) > 0] or that_day
        included = [abs(amount) for fill in fills if (amount := taxes_of(fill))]
        is_repeated = named and sum(included) == abs(tax.amount or ZERO)
        if not included or (tax.source == "STANDALONE" and not is_repeated):
            yield tax, fills


def rebooking(original: Fill, cancel: Fill, fills: Sequence[Fill]) -> Fill | None:
    """The fill that stands in a cancelled one's place, or else another of its order."""

    def likeness(fill: Fill) -> tuple[bool, ...]:
        is_repeat = fill.quantity == original.quantity and (
            statement_day(fill) >= statement_day(cancel)
        )
        return (
            bool(fill.trade_id) and fill.trade_id == original.trade_id,
            bool(fill.order_id) and fill.order_id == original.order_id,
            is_repeat and fill.time == original.time,
            is_repeat and not fill.commission,
        )

    alike = (f for f in fills if f.day == original.day and side_of(f) == side_of(original))
    best = max((fill for fill in alike if not booked_as(fill)), key=likeness, default=None)
    return best if best and any(likeness(best)) else None
