"""The result of each month and each year, or without daily equity, of each statement."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from itertools import pairwise

from canary.common.calendars.nyse import DAY, previous_session
from canary.common.record import rounded_or_none
from canary.edge.model.account import AccountCalendar, CalendarRow
from canary.edge.review.account.result import Result, brokers_result
from canary.edge.review.account.returns import index_of, time_weighted
from canary.edge.review.account.same_flows import fund_return
from canary.edge.review.period import Period, last_weekday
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
        days = asked.cut_to(within)
        between = equity.around(days)
        if not (own := between and brokers_result(ledger, between)):
            return None
        own = result if own.period == period else check(own)
        by_time, _ = time_weighted(ledger, own.period, index_of(ledger, own))
        first = _edge(asked.opening, days.opening, own.period.opening) + DAY
        last = _edge(asked.last, days.last, own.period.last)
        return CalendarRow(
            period=name,
            from_=first,
            to=last,
            partial=(first, last) != asked,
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
    # A statement that ends on a Sunday and the next, which opens on Friday, share one close.
    closes = {last_weekday(day): day for day in equity.closes_of(period)}.values()
    stretches = [Period.between_closes(*pair) for pair in pairwise(closes)]
    since_a_gap = ledger.result_period("period", Period(this_year.first, period.last))
    return AccountCalendar(
        months=months,
        years=rows((str(year), _year(year)) for year in years) if months else [],
        statements=rows(
            (f"{max(s.first, ledger.held.first)} to {s.last}", s)
            for s in stretches
            if equity.is_a_statement(s)
        ),
        year_to_date=row(str(period.last.year), this_year, since_a_gap),
        index_basis="total_return" if is_total else "price_only" if spy else None,
    )


def _edge(asked: date, cut_to: date, valued: date) -> date:
    """The close that a row names as one of its ends: the one asked for, if no trading is missed."""
    if previous_session(valued + DAY) != previous_session(cut_to + DAY):
        return valued
    # Equity also moves when only New York is shut, and stands still on New Year's Day.
    missed = Period.between_closes(asked, cut_to).weekdays()
    return cut_to if any((day.month, day.day) != (1, 1) for day in missed) else asked


def _year(year: int) -> Period:
    return Period(date(year, 1, 1), date(year, 12, 31))


def _months(years: range) -> Iterator[tuple[str, Period]]:
    firsts = [date(year, month, 1) for year in years for month in range(1, 13)]
    for first, following in pairwise([*firsts, date(years.stop, 1, 1)]):
        yield f"{first:%Y-%m}", Period(first, following - DAY)
