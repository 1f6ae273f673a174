"""The accounts that have a part in a period, and the rates between their currencies."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from canary.common.calendars.nyse import DAY
from canary.edge.model.review import Built
from canary.edge.model.terms import Scope
from canary.edge.review.arithmetic import ZERO
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.ledger.rates import Quotes, Rates
from canary.edge.review.period import Part, Period, close_before, last_weekday
from canary.edge.review.valuation.prices import PriceBook

_WEEK = 7 * DAY


class Member(NamedTuple):
    key: str
    label: str
    book: PriceBook
    built: Built
    """Its own review, in its own currency."""

    @property
    def days(self) -> Period:
        """Those of its result."""
        result = self.built.review.figures.attribution
        return Period(result.period_from + DAY, result.period_to)


def parts_in(ledgers: Mapping[str, Ledger], scope: Scope, period: Period) -> dict[str, Part]:
    """The results of all accounts that were held then open at the same close."""
    own = {
        key: Period(
            max(period.first, each.held.first) if scope == "period" else period.first,
            min(period.last, each.held.last),
        )
        for key, each in ledgers.items()
        if each.held.first <= period.last and period.first <= each.held.last
    }
    firsts = {
        key: ledgers[key].result_period(scope, days).first
        for key, days in own.items()
        if ledgers[key].covered.within(period)
    }
    earliest = min(firsts.values())

    def is_held_up(key: str) -> bool:
        """By a gap, or by a statement that gives equity only at its ends."""
        held = ledgers[key].held
        if firsts[key] - _WEEK >= max(period.first, held.first):
            return True
        soonest = ledgers[key].result_period("period", Period(earliest, own[key].last)).first
        return held.first <= earliest and close_before(soonest) > close_before(earliest)

    # The total begins where such an account's result does, unless another has ended by then.
    first = max((firsts[key] for key in filter(is_held_up, firsts)), default=earliest)
    if any(days.last < first for days in own.values()):
        first = earliest
    return {
        key: Part(scope, days)
        if firsts.get(key, first) == first or ledgers[key].held.first > first
        else Part(scope, days, min(first, days.last))
        for key, days in own.items()
    }


def days_of(members: Sequence[Member]) -> Period:
    """Those of the total."""
    return Period(min(e.days.first for e in members), max(e.days.last for e in members))


def has_a_gap(member: Member, days: Period) -> bool:
    """Whether its result misses days of the total on which it was held. That is no flow."""
    ledger, own = member.book.ledger, member.days
    return (
        not ledger.covered.within(days)
        or (_is_late(own, days) and ledger.held.first < own.first - _WEEK)
        or (_is_early(own, days) and ledger.held.last > own.last + _WEEK)
    )


def entered_on(member: Member, days: Period) -> date | None:
    own = member.days
    return own.first if _is_late(own, days) and not has_a_gap(member, days) else None


def left_on(member: Member, days: Period) -> date | None:
    own = member.days
    return own.last if _is_early(own, days) and not has_a_gap(member, days) else None


def _is_late(own: Period, days: Period) -> bool:
    return last_weekday(own.opening) > last_weekday(days.opening)


def _is_early(own: Period, days: Period) -> bool:
    return last_weekday(own.last) < last_weekday(days.last)


def currencies_of(ledgers: Sequence[Ledger]) -> list[str]:
    """Those that the statements give a rate for."""
    quoted = (name for each in ledgers for quotes in each.quotes for name in quotes)
    return sorted({*quoted, *filter(None, (each.base for each in ledgers))})


def main_currency(members: Sequence[Member]) -> str | None:
    """The base of the account with the largest closing equity."""
    days, ledgers = days_of(members), [each.book.ledger for each in members]
    rates = joint_rates(ledgers, ledgers[0].base)

    def size(member: Member) -> Decimal:
        equity = member.built.review.figures.attribution.ending_equity_base
        rate = rates.on(member.book.ledger.base, days.last)
        return ZERO if equity is None or left_on(member, days) else equity * (rate or 1)

    return max(members, key=size).book.ledger.base


def joint_rates(ledgers: Sequence[Ledger], currency: str | None) -> Rates:
    """The broker's, from any account's statements. An account with that base has the last word."""
    wanted = {"USD", *(each.base for each in ledgers)} - {currency}  # the funds are in dollars
    daily: dict[str, dict[date, Decimal]] = {name: {} for name in wanted if name}
    at_ends: dict[str, dict[date, Decimal]] = {name: {} for name in daily}
    for name in daily:
        for each in sorted(ledgers, key=lambda e: (e.base == currency, e.base == name)):
            daily[name] |= _quoted(each.quotes.daily, each.base, name, currency)
            at_ends[name] |= _quoted(each.quotes.at_ends, each.base, name, currency)
    statements = [statement for each in ledgers for statement in each.reports.statements]
    return Rates(currency, Quotes(daily, at_ends), statements)


def _quoted(
    quotes: Mapping[str, Mapping[date, Decimal]], base: str | None, name: str, into: str | None
) -> Mapping[date, Decimal]:
    own, other = quotes.get(name, {}), quotes.get(into or "", {})
    if base == into:
        return own
    if base == name:
        return {day: 1 / rate for day, rate in other.items()}
    return {day: rate / other[day] for day, rate in own.items() if day in other}
