"""The base currency, and the broker's own exchange rates. No cross rates, and none from outside."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from canary.common.record import rounded_or_none
from canary.edge.model.evidence import ROW_TYPES, Evidence
from canary.edge.review.arithmetic import ONE

MAX_AGE_DAYS = 7

_IN_BASE = ("fx", "position_value_base")

Quote = tuple[str | None, date | None, Decimal | None, int]


def base_currency(evidence: Evidence) -> str | None:
    """The latest, where it was changed."""
    if stated := [(s.last, s.generated, s.currency) for s in evidence.statements if s.currency]:
        return max(stated)[2]
    if valued := [
        (e.day or date.min, e.generated, e.currency) for e in evidence.equity if e.currency
    ]:
        return max(valued)[2]
    targets = Counter(row.to_currency for row in evidence.conversion_rates if row.to_currency)
    if targets:
        return min(targets, key=lambda currency: (-targets[currency], currency))
    at_par = {currency for currency, _, fx, _ in _row_quotes(evidence) if currency and fx == 1}
    return at_par.pop() if len(at_par) == 1 else None


def in_one_base(evidence: Evidence) -> Evidence:
    """The evidence without what it states in an earlier base currency, so that no sum has two."""
    base = base_currency(evidence)
    former = [each for each in evidence.statements if each.currency not in (None, base)]
    if not former and all(row.currency in (None, base) for row in evidence.equity):
        return evidence
    present = [each for each in evidence.statements if each not in former]

    def is_former(generated: int, day: date | None) -> bool:
        # Statements of one file can share their time of generation.
        return any(each.generated == generated for each in former) and not any(
            each.generated == generated and day and each.first <= day <= each.last
            for each in present
        )

    def unrated(row: Any) -> Any:
        if not is_former(row.generated, getattr(row, "report_day", None) or row.day):
            return row
        return row._replace(**{name: None for name in _IN_BASE if name in row._fields})

    tables: dict[str, Any] = {
        name: list(map(unrated, getattr(evidence, name)))
        for name, row_type in ROW_TYPES.items()
        if "fx" in row_type._fields
    }
    for name in ("equity", "nav_changes"):
        tables[name] = [row for row in getattr(evidence, name) if row.currency in (None, base)]
    for name in ("cash_balances", "mark_to_market"):
        tables[name] = [r for r in getattr(evidence, name) if not is_former(r.generated, r.last)]
    return replace(evidence, **tables)


class DayRate(NamedTuple):
    exact: Decimal | None
    shown: Decimal | None


class _DayRates(dict[date, DayRate]):
    """One currency's rate for any day: the newest from that day or the week before."""

    def __init__(
        self, quote_on: Callable[[date], Decimal | None], max_age: Callable[[date], int]
    ) -> None:
        self._quote_on = quote_on
        self._max_age = max_age

    def __missing__(self, day: date) -> DayRate:
        days = (day - timedelta(days=age) for age in range(self._max_age(day) + 1))
        rate = next(filter(None, map(self._quote_on, days)), None)
        self[day] = DayRate(rate, rounded_or_none(rate))
        return self[day]


class Rates:
    def __init__(self, evidence: Evidence) -> None:
        self.base = base_currency(evidence)
        self._statements = evidence.statements
        self._without_daily_rates = [s for s in evidence.statements if s.source == "activity_csv"]
        self._dated: dict[str | None, _DayRates] = {}
        self._quoted = _agreed(_row_quotes(evidence))
        listed = [row for row in evidence.conversion_rates if row.day and (row.rate or 0) > 0]
        for day, source, target, rate, _ in listed:
            if source == self.base and rate:
                self._quoted[target, day] = 1 / rate
        for day, source, target, rate, _ in listed:
            if target == self.base and rate:
                self._quoted[source, day] = rate

    def of(self, currency: str | None) -> Mapping[date, DayRate]:
        if currency not in self._dated:
            self._dated[currency] = _DayRates(partial(self.quote, currency), self._max_age)
        return self._dated[currency]

    def on(self, currency: str | None, day: date) -> Decimal | None:
        return self.of(currency)[day].exact

    def of_row(self, currency: str | None, fx: Decimal | None, day: date) -> Decimal | None:
        if currency is not None and currency == self.base:
            return ONE
        return fx if fx is not None and fx > 0 else self.on(currency, day)

    def quote(self, currency: str | None, day: date) -> Decimal | None:
        """The rate of that very day."""
        if currency is None:
            return None
        return ONE if currency == self.base else self._quoted.get((currency, day))

    def _max_age(self, day: date) -> int:
        """An Activity CSV has rates for its two ends, which say nothing of the days between."""
        if not any(each.first <= day <= each.last for each in self._without_daily_rates):
            return MAX_AGE_DAYS
        flex = (each for each in self._statements if each.source == "flex")
        return MAX_AGE_DAYS if any(each.first <= day <= each.last for each in flex) else 0


def _row_quotes(evidence: Evidence) -> Counter[Quote]:
    quotes: Counter[Quote] = Counter()
    reported = attrgetter("currency", "report_day", "fx", "generated", "day")
    for rows in (
        evidence.trades,
        evidence.open_positions,
        evidence.cash_transactions,
        evidence.transfers,
        evidence.corporate_actions,
    ):
        alike = Counter(map(reported, rows))
        for (currency, report_day, fx, generated, day), count in alike.items():
            quotes[currency, report_day or day, fx, generated] += count
    for dated in (evidence.option_events, evidence.broker_closes):
        quotes.update(map(attrgetter("currency", "day", "fx", "generated"), dated))
    return quotes


def _agreed(quotes: Counter[Quote]) -> dict[tuple[str | None, date | None], Decimal]:
    """A day has one rate. Should rows differ, the newest statement's commonest counts."""
    votes = defaultdict(list)
    for (currency, day, fx, generated), count in quotes.items():
        if day and fx is not None and fx > 0:
            votes[currency, day].append((generated, count, fx))
    return {key: max(cast)[2] for key, cast in votes.items()}
