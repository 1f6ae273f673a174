"""The result of each month and each year, or without daily equity, of each statement."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from itertools import pairwise

from canary.common.calendars.nyse import DAY
from canary.common.record import rounded_or_none
from canary.edge.model.account import AccountCalendar, CalendarRow
from canary.edge.review.account.result import Result, brokers_result
from canary.edge.review.account.returns import index_of, time_weighted
from canary.edge.review.account.same_flows import fund_return
from canary.edge.review.period import Period
from canary.edge.review.unknown import amount_of
from canary.edge.review.valuation.prices import PriceBook


def calendar_view(
    book: PriceBook, result: Result, check: Callable[[Result], Result]
) -> AccountCalendar:
    """Each row is worked out as the review of its days is. `check` is what may withhold one."""
    if result.is_rebuilt:
        return AccountCalendar()
    ledger, period, equity = book.ledger, result.period, book.ledger.equity
    with_dividends = book.outside.total_return.get("SPY", ())
    is_total = fund_return(period, with_dividends, ledger.rates) is not None
    spy = with_dividends if is_total else book.outside.benchmarks.get("SPY", ())

    def row(name: str, asked: Period, within: Period) -> CalendarRow | None:
        days = Period(max(asked.first, within.first), min(asked.last, within.last))
        between = equity.around(days)
        if not (own := between and brokers_result(ledger, between)):
            return None
        own = result if own.period == period else check(own)
        by_time, _ = time_weighted(ledger, own.period, index_of(ledger, own))
        is_late = _has_trading(Period(asked.first, days.opening))
        is_early = _has_trading(Period(days.last + DAY, asked.last))
        return CalendarRow(
            period=name,
            from_=days.first if is_late else asked.first,
            to=days.last if is_early else asked.last,
            partial=is_late or is_early,
            profit_loss_base=rounded_or_none(own.gain),
            flows_base=rounded_or_none(amount_of(own.flows)),
            ending_equity_base=rounded_or_none(amount_of(own.ending)),
            time_weighted_pct=rounded_or_none(amount_of(by_time)),
            index_pct=fund_return(own.period, spy, ledger.rates),
        )

    def rows(named: Iterable[tuple[str, Period]]) -> list[CalendarRow]:
        return [found for name, days in named if (found := row(name, days, period))]

    years, this_year = range(period.first.year, period.last.year + 1), _year(period.last.year)
    months = rows((name, days) for name, days in _months(years) if equity.has_daily(days))
    stretches = [Period.between_closes(*pair) for pair in pairwise(equity.closes_of(period))]
    since_a_gap = ledger.result_period("period", Period(this_year.first, period.last))
    return AccountCalendar(
        months=months,
        years=rows((str(year), _year(year)) for year in years) if months else [],
        statements=rows(
            (f"{s.first} to {s.last}", s) for s in stretches if equity.is_a_statement(s)
        ),
        year_to_date=row(str(period.last.year), this_year, since_a_gap),
        index_basis="total_return" if is_total else "price_only" if spy else None,
    )


def _has_trading(days: Period) -> bool:
    """Equity also moves when only New York is shut, and stands still on New Year's Day."""
    return any((day.month, day.day) != (1, 1) for day in days.weekdays())


def _year(year: int) -> Period:
    return Period(date(year, 1, 1), date(year, 12, 31))


def _months(years: range) -> Iterator[tuple[str, Period]]:
    firsts = [date(year, month, 1) for year in years for month in range(1, 13)]
    for first, following in pairwise([*firsts, date(years.stop, 1, 1)]):
        yield f"{first:%Y-%m}", Period(first, following - DAY)
