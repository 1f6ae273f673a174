"""What a quantity that was traded is worth at a period's end, carried through splits."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import zip_longest
from operator import attrgetter

from canary.edge.model.terms import ELIGIBLE_CLASSES
from canary.edge.review.arithmetic import ONE, ZERO, known
from canary.edge.review.evidence.contracts import Contract
from canary.edge.review.evidence.fills import PRICED_IN_PER_CENT, unit_value
from canary.edge.review.ledger.posting import MARGINED_CLASSES, Posting, in_base
from canary.edge.review.period import Period
from canary.edge.review.unknown import Figure, amount_of, attempt, or_raise, required
from canary.edge.review.valuation.prices import PriceBook, Prices
from canary.edge.review.valuation.splits import Split

TRADED = frozenset({"order", "booked", "event", "settlement", "cancelled", "tax"})
"""The kinds of posting that an account which did not trade would not have."""


class ToEnd:
    def __init__(self, book: PriceBook, period: Period) -> None:
        self._book = book
        self.period = period
        self._splits: dict[str, list[Split]] = {}
        self._units: dict[str, list[Figure]] = {}

    def amounts(self, conid: str, postings: Sequence[Posting]) -> list[Decimal | None]:
        """For each posting: its quantity at the closing mark, and its cash."""
        history = self._book.ledger.histories[conid]
        units = list(map(amount_of, self._units_of(conid)))
        if history.replay.imbalance or not known(units):
            return [None] * len(postings)
        cash = [each.cash_base for each in postings]
        if history.contract.asset_class in MARGINED_CLASSES:  # it is not spent on the trade's day
            rate = self._book.ledger.rates.on(history.contract.currency, self.period.last)
            cash = [in_base(each.cash, rate) for each in postings]
        first, last = self.period
        split_days = [each.day for each in self.splits(conid)]
        amounts: list[Decimal | None] = []
        for each, paid in zip(postings, cash, strict=True):
            unit = units[bisect_right(split_days, each.statement_day)]
            is_traded = each.kind in TRADED and first <= each.statement_day <= last
            if not is_traded or unit is None or each.quantity is None or paid is None:
                amounts.append(None)
            else:
                amounts.append(each.quantity * unit + paid)
        return amounts

    def unit(self, conid: str, day: date) -> Decimal:
        """The closing value, in base currency, of one that was held at the close of `day`."""
        at = bisect_right(self.splits(conid), day, key=attrgetter("day"))
        return or_raise(self._units_of(conid)[at])

    def _units_of(self, conid: str) -> list[Figure]:
        """Of one that was held at the opening, and of one from after each split."""

        def value(day: date) -> Decimal:
            into, ratio, paid = self.carried(conid, day)
            return paid + (ratio and ratio * self._book.unit_in_base(into, self.period.last))

        if conid not in self._units:
            days = (self.period.opening, *(each.day for each in self.splits(conid)))
            self._units[conid] = [attempt(value, day) for day in days]
        return self._units[conid]

    def carried(self, conid: str, day: date) -> tuple[str, Decimal, Decimal]:
        """The contract, quantity and cash that one, held at the close of `day`, has become."""
        ratio, paid = ONE, ZERO
        for split in self.splits(conid):
            if split.day > day:
                paid += ratio * required(split.paid_base, "missing_fx", split.day)
                ratio *= required(split.ratio, split.reason, split.day)
                if split.into != conid:
                    into, further, _ = self.carried(split.into, split.day)
                    return into, ratio * further, paid
        return conid, ratio, paid

    def splits(self, conid: str) -> Sequence[Split]:
        """Those of the period, with any that only the prices show."""
        if conid not in self._splits:
            prices = self._book.of(conid)
            listed = [each for each in prices.splits if self.period.holds(each.day)]
            self._splits[conid] = sorted([*listed, *self._unlisted(prices)], key=attrgetter("day"))
        return self._splits[conid]

    def _unlisted(self, prices: Prices) -> Iterator[Split]:
        if prices.contract.asset_class not in ELIGIBLE_CLASSES:
            yield from self._matured(prices.contract, prices.splits)
            return
        first, last = self.period
        steps = [s[-1] for s in prices.history.steps if first <= s[-1].statement_day <= last]
        for step, following in zip_longest(steps, steps[1:]):
            if not step.position and step.day < (end := following.day if following else last):
                ratio = prices.ratio_while_flat(step.day, end)
                if ratio is not ONE:
                    yield Split(end, step.conid, ratio, "suspected_split")

    def _matured(self, contract: Contract, listed: Sequence[Split]) -> Iterator[Split]:
        """A bond that was sold before it matured has no row for that. It is repaid at par."""
        day, is_debt = contract.expiry, contract.asset_class in PRICED_IN_PER_CENT
        if is_debt and day and self.period.holds(day) and not listed:
            size, rate = unit_value(contract), self._book.ledger.rates.on(contract.currency, day)
            yield Split(day, contract.conid, ZERO, paid_base=in_base(size and 100 * size, rate))
