"""The broker's own exchange rates. No cross rates, and none from outside."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from canary.common.calendars.nyse import DAY
from canary.edge.model.evidence import BASE_SUMMARY, CashBalance, Evidence, MarkToMarket, Statement
from canary.edge.review.arithmetic import CENT, ONE, ZERO
from canary.edge.review.evidence.currency import rates_on_rows
from canary.edge.review.period import CoveredDays, Period, close_before, last_weekday
from canary.edge.review.unknown import required

MAX_AGE_DAYS = 7


class Quotes(NamedTuple):
    """By currency and day, what one is worth in base currency."""

    daily: Mapping[str, Mapping[date, Decimal]]
    at_ends: Mapping[str, Mapping[date, Decimal]]
    """From a statement's two ends, which say nothing of the days between."""


class Rates:
    def __init__(self, base: str | None, quotes: Quotes, statements: Sequence[Statement]) -> None:
        self.base = base
        self.quotes = quotes
        self._csv_days = CoveredDays(s for s in statements if s.source == "activity_csv")
        self._flex_days = CoveredDays(s for s in statements if s.source == "flex")
        self._dated: dict[tuple[str | None, date], Decimal | None] = {}

    def on(self, currency: str | None, day: date) -> Decimal | None:
        """The newest rate from that day or the week before."""
        if currency == self.base:
            return ONE if currency else None
        if (currency, day) not in self._dated:
            # An Activity CSV's own rates are those of its two ends too.
            is_daily = day in self._flex_days or day not in self._csv_days
            days = Period(day - MAX_AGE_DAYS * DAY if is_daily else last_weekday(day), day).days()
            daily, at_ends = (quotes.get(currency or "", {}) for quotes in self.quotes)
            rates = [None, *map(daily.get, days), at_ends.get(last_weekday(day))]
            self._dated[currency, day] = next(filter(None, reversed(rates)), None)
        return self._dated[currency, day]

    def of_row(self, currency: str | None, rate: Decimal | None, day: date) -> Decimal | None:
        """The row's own rate, where it has one."""
        if currency and currency == self.base:
            return ONE
        return rate if rate and rate > 0 else self.on(currency, day)

    def converted(self, amount: Decimal, currency: str | None, day: date) -> Decimal:
        """Zero needs no rate."""
        return amount and amount * required(self.on(currency, day), "missing_fx", day)


def quotes_in(evidence: Evidence, base: str | None) -> Quotes:
    def table(*sources: Iterable[_Quote]) -> dict[str, dict[date, Decimal]]:
        """Each source overrules those before it."""
        quotes: dict[str, dict[date, Decimal]] = defaultdict(dict)
        for currency, day, rate in chain(*sources):
            if currency and currency != base and day and rate:
                quotes[currency][day] = rate
        return dict(quotes)

    listed = [row for row in evidence.conversion_rates if row.rate and row.rate > 0]
    daily = table(
        _on_rows(evidence),
        ((r.to_currency, r.day, r.rate and 1 / r.rate) for r in listed if r.from_currency == base),
        ((r.from_currency, r.day, r.rate) for r in listed if r.to_currency == base),
    )
    implied = _implied_by_cash_reports(evidence.cash_balances, base)
    unquoted = (each for each in implied if each[1] not in daily.get(each[0] or "", ()))
    return Quotes(daily, table(unquoted, _in_summaries(evidence.mark_to_market)))


_Quote = tuple[str | None, date | None, Decimal | None]


def _on_rows(evidence: Evidence) -> Iterator[_Quote]:
    """A day has one rate. Should rows differ, the newest statement's commonest comes last."""
    votes = [
        (generated, count, rate, currency, day)
        for (currency, day, rate, generated), count in rates_on_rows(evidence).items()
        if currency and day and rate and rate > 0
    ]
    return ((currency, day, rate) for _, _, rate, currency, day in sorted(votes))


def _in_summaries(rows: Iterable[MarkToMarket]) -> Iterator[_Quote]:
    """These alone reach the opening day, which lies before the statement's first row."""
    for row in sorted(rows, key=attrgetter("generated")):
        if row.asset_class == "CASH":
            yield row.symbol, close_before(row.first), row.opening_price
            yield row.symbol, last_weekday(row.last), row.closing_price


def _implied_by_cash_reports(rows: Sequence[CashBalance], base: str | None) -> Iterator[_Quote]:
    """With one foreign balance, it is what the Cash Report's total holds beyond base currency."""
    ends: dict[tuple[int, date], dict[str | None, Decimal | None]] = defaultdict(dict)
    for row in rows:
        ends[row.generated, close_before(row.first)][row.currency] = row.starting
        ends[row.generated, last_weekday(row.last)][row.currency] = row.ending
    for (_, day), balances in sorted(ends.items()):
        in_all, own = balances.pop(BASE_SUMMARY, None), balances.pop(base, ZERO)
        foreign = [(currency, amount) for currency, amount in balances.items() if amount != 0]
        if in_all is not None and own is not None and len(foreign) == 1:
            [(currency, amount)] = foreign
            if amount and abs(amount) >= CENT and (rate := (in_all - own) / amount) > 0:
                yield currency, day, rate
