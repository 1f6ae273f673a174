"""The one rule that turns a question's window, year or dates into days."""

from datetime import date

from canary.common.errors import BadInput
from canary.edge.model.queries import PeriodQuery
from canary.edge.model.terms import Scope
from canary.edge.review.period import CoveredDays, Period


def days_asked(query: PeriodQuery, last: date) -> tuple[date | None, date | None]:
    """`last` is the last statement day. Both are `None` for a window."""
    if query.year:
        return date(query.year, 1, 1), date(query.year, 12, 31)
    if query.period:
        month = {"mtd": last.month, "qtd": last.month - (last.month - 1) % 3, "ytd": 1}
        return date(last.year, month[query.period], 1) if query.period in month else date.min, last
    return query.start, query.end


def resolve(query: PeriodQuery, held: Period, covered: CoveredDays) -> tuple[Scope, Period]:
    """A period is cut to the days held."""
    if not query.names_a_period:
        last = query.window_end or held.last
        if not held.holds(last):
            raise BadInput(
                f"The statements run from {held.first} to {held.last}, and do not reach {last}.",
                code="period_not_held",
            )
        return query.window, Period.window(query.window, last)
    return "period", held_part(*days_asked(query, held.last), held, covered)


def held_part(first: date | None, last: date | None, held: Period, covered: CoveredDays) -> Period:
    period = Period(max(first or held.first, held.first), min(last or held.last, held.last))
    if not covered.within(period):
        asked = " ".join(f"{word} {day}" for word, day in (("from", first), ("to", last)) if day)
        gap = ", with a gap there" * (period.first <= period.last)
        raise BadInput(
            f"No statement covers the days {asked}. Those held run from {held.first} to "
            f"{held.last}{gap}.",
            code="period_not_held",
        )
    return period
