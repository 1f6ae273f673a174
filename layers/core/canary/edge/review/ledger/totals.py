"""An Activity CSV gives its trades no rate, but states some of their sums in base currency."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from operator import attrgetter
from typing import Literal

from canary.edge.model.evidence import BaseTotal
from canary.edge.review.arithmetic import sum_if_known
from canary.edge.review.ledger.posting import Posting
from canary.edge.review.period import CoveredDays, Period, last_weekday


class StatedTotals:
    def __init__(self, rows: Iterable[BaseTotal], period: Period) -> None:
        self._rows: dict[tuple[str, object], list[BaseTotal]] = defaultdict(list)
        for row in sorted(rows, key=lambda row: (row.first - row.last, -row.generated)):
            if (
                period.first <= next(Period(row.first, date.max).weekdays())
                and last_weekday(row.last) <= period.last
            ):
                self._rows[row.kind, row.conid or (row.asset_class, row.currency)].append(row)

    def realized(self, conid: str, postings: Sequence[Posting]) -> Decimal | None:
        """Of one contract's postings."""
        return _summed(postings, attrgetter("realized_base"), self._rows["realized", conid])

    def of_trades(
        self, kind: Literal["realized", "cash"], postings: Iterable[Posting]
    ) -> Decimal | None:
        """`postings` must have every fill of their asset classes and currencies."""
        groups = defaultdict(list)
        for each in postings:
            groups[(each.asset_class, each.currency) if each.kind in _FILLS else None].append(each)
        amount = attrgetter(f"{kind}_base")
        return sum_if_known(_summed(groups[key], amount, self._rows[kind, key]) for key in groups)


_FILLS = ("order", "booked", "cancelled")


def _summed(
    postings: Sequence[Posting],
    amount: Callable[[Posting], Decimal | None],
    totals: Iterable[BaseTotal],
) -> Decimal | None:
    """The postings' own amounts where all are known. Else each total stands in for its days'."""
    if (own := sum_if_known(map(amount, postings))) is not None:
        return own
    taken: list[BaseTotal] = []
    for row in totals:
        if not any(row.first <= each.last and each.first <= row.last for each in taken):
            taken.append(row)
    days = CoveredDays(taken)
    rest = (amount(each) for each in postings if each.statement_day not in days)
    return sum_if_known([*rest, *(row.amount for row in taken)])
