"""Income, charges and the balance of each currency, replayed from the broker's reports."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from canary.edge.model.evidence import BASE_SUMMARY
from canary.edge.review.arithmetic import ZERO, grouped, sum_if_known
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.ledger.posting import MARGINED_CLASSES, Posting, PostingKind, base_of
from canary.edge.review.period import CoveredDays, Period, close_before, nearest_report, proving
from canary.edge.review.unknown import Unknown, required
from canary.edge.review.valuation.holdings import holding_of
from canary.edge.review.valuation.prices import PriceBook

Balances = Mapping[str | None, Decimal | None]


class Moved(NamedTuple):
    """Cash that came in, and what the attribution's other lines and the flows count for it."""

    amount: Decimal | None = ZERO
    counted_base: Decimal | None = ZERO


class Gap(NamedTuple):
    """Cash that the broker reports at the period's end, and that no row accounts for."""

    period: Period
    amount: Decimal


class Cash:
    def __init__(self, book: PriceBook) -> None:
        self._book = book
        self.ledger = ledger = book.ledger
        listing = proving(ledger.reports.statements, "cash_transactions")
        self._listed = CoveredDays(listing)
        self._complete = CoveredDays(proving(listing, "trades.conid"))
        self._reports = _reports(ledger)
        self._moves: dict[Period, dict[str | None, Moved]] = {}

    def payments(self, period: Period, *kinds: PostingKind) -> list[Posting]:
        if not self._listed.covers(period):
            raise Unknown("query_field_missing")
        return [each for each in self.ledger.payments_in(period) if each.kind in kinds]

    def income(self, period: Period, *kinds: PostingKind) -> Decimal:
        return sum((base_of(each, each.day) for each in self.payments(period, *kinds)), ZERO)

    def dividends(self, period: Period) -> dict[str | None, Decimal | None] | None:
        """By conid or symbol. `None` when it cannot be told which contracts paid them."""
        if not self._listed.covers(period):
            return None
        paid = grouped(
            (p.conid or p.symbol, p.cash_base) for p in self.payments(period, "dividends")
        )
        return None if None in paid else {name: sum_if_known(paid[name]) for name in paid}

    def currency_result(self, period: Period) -> Decimal:
        """The closing balances come from the rows, so that a missing row is not hidden here."""
        if not self._complete.covers(period):
            raise Unknown("query_field_missing")
        opening, moved = self.balances(period.opening), self._moved(period)
        base, converted = self.ledger.base, self.ledger.rates.converted
        exchanged = self.payments(period, "conversion")
        result = required(sum_if_known(each.cash for each in exchanged if each.currency == base))
        for currency in sorted({*opening, *moved} - {base}, key=str):
            first = required(opening.get(currency, ZERO))
            amount, counted = moved.get(currency, Moved())
            result += converted(first + required(amount), currency, period.last)
            result -= converted(first, currency, period.opening) + required(counted, "missing_fx")
        return result

    def value(self, day: date) -> Decimal:
        """All balances at that day's close, in base currency."""
        converted, balances = self.ledger.rates.converted, self.balances(day).items()
        return sum((converted(required(held), currency, day) for currency, held in balances), ZERO)

    def gap(self, period: Period) -> Gap | None:
        """Between the nearest reports around the period. `None` where it cannot be told."""
        reports = _in_equity(self.ledger, period) or self._reports
        days = list(reports)
        before = days[max(bisect_right(days, period.opening) - 1, 0) :][:1]
        after = days[: bisect_left(days, period.last) + 1][-1:]
        if not days or not self._complete.covers(around := Period.between_closes(*before, *after)):
            return None
        opening, closing, moved = reports[around.opening], reports[around.last], self._moved(around)
        amount = ZERO
        with suppress(Unknown):
            for each in sorted({*opening, *closing, *moved}, key=str):
                gap = required(closing.get(each, ZERO)) - required(opening.get(each, ZERO))
                gap -= required(moved.get(each, Moved()).amount)
                amount += self.ledger.rates.converted(gap, each, around.last)
            return Gap(around, amount)
        return None

    def replayed_over(self, day: date) -> Period:
        """The days between `day` and the report that its balances come from."""
        report = nearest_report(list(self._reports), day, self._complete)
        return Period.between_closes(required(report, "no_cash_report"), day)

    def balances(self, day: date) -> Balances:
        period = self.replayed_over(day)
        report, sign = (period.opening, 1) if day == period.last else (period.last, -1)
        balances = dict(self._reports[report])
        for currency, (amount, _) in self._moved(period).items() if report != day else ():
            change = amount and sign * amount
            balances[currency] = sum_if_known([balances.get(currency, ZERO), change])
        return balances

    def _moved(self, period: Period) -> dict[str | None, Moved]:
        if period in self._moves:
            return self._moves[period]
        own, counted = defaultdict(list), defaultdict(list)
        for each in self.ledger.payments_in(period):
            if each.kind != "flow_in_kind":
                own[each.currency].append(each.cash)
                counted[each.currency].append(each.cash_base)
        for conid, postings in self.ledger.positions.postings_in(period).items():
            contract = self.ledger.contract(conid)
            currency = contract.currency
            if contract.asset_class not in MARGINED_CLASSES:
                paid = [p for p in postings if p.kind not in ("transfer", "grant")]
                if paid:
                    own[currency] += [each.cash for each in paid]
                    counted[currency] += [each.cash_base for each in paid]
            elif held := holding_of(self._book, conid, period, postings):
                own[currency].append(held.own_result)
                counted[currency].append(held.result)
        moved = {each: Moved(sum_if_known(own[each]), sum_if_known(counted[each])) for each in own}
        return self._moves.setdefault(period, moved)


def _in_equity(ledger: Ledger, period: Period) -> dict[date, Balances]:
    """With one currency, the cash line of the period's two equity rows is a report too."""
    rows = () if ledger.foreign else ledger.equity.rows_at_ends(period)
    ends = {row.day: row.cash for row in rows if row.day and row.cash is not None}
    return {day: {ledger.base: cash} for day, cash in ends.items()} if len(ends) == 2 else {}


def _reports(ledger: Ledger) -> dict[date, Balances]:
    """The Cash Report's balances, else the mark-to-market summary's. The oldest first."""
    ends: dict[tuple[bool, int, date], dict[str | None, Decimal | None]] = defaultdict(dict)
    for mark in ledger.reports.mark_to_market:
        if mark.asset_class == "CASH":
            opening = close_before(mark.first)
            ends[False, mark.generated, opening][mark.symbol] = mark.opening_quantity
            ends[False, mark.generated, mark.last][mark.symbol] = mark.closing_quantity
    for row in ledger.reports.cash_balances:
        ends[True, row.generated, close_before(row.first)][row.currency] = row.starting
        ends[True, row.generated, row.last][row.currency] = row.ending
    reports: dict[date, Balances] = {}
    for (_, _, day), balances in sorted(ends.items()):
        in_all = balances.pop(BASE_SUMMARY, None)
        # An account with one currency has only that row, but so has a query that asks no more.
        if balances or not ledger.foreign:
            reports[day] = balances or {ledger.base: in_all}
    return dict(sorted(reports.items()))
