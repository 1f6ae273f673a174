"""The review of one period: the stages in a row.

evidence -> ledger.post -> PriceBook -> decisions, account, habits and options -> coverage
"""

from datetime import date

from canary.common.calendars.nyse import DAY
from canary.edge.model.habit_rows import HabitDetails
from canary.edge.model.review import Built
from canary.edge.model.terms import Scope
from canary.edge.review.account.costs import payment_rows
from canary.edge.review.account.stocks import open_stocks, realized_stocks
from canary.edge.review.account.view import account_view
from canary.edge.review.assemble import assemble
from canary.edge.review.coverage.summary import coverage_of, evidence_summary
from canary.edge.review.coverage.warnings import warnings_about
from canary.edge.review.decisions.changes import changes_in
from canary.edge.review.decisions.view import decisions_view
from canary.edge.review.habits.view import (
    habit_details,
    habit_tables,
)
from canary.edge.review.options.view import options_view
from canary.edge.review.period import Period
from canary.edge.review.valuation.holdings import Holdings
from canary.edge.review.valuation.prices import PriceBook
from canary.edge.review.valuation.to_end import ToEnd

METHOD_VERSION = 3
"""Raised when the same evidence would give another result, so that stored reviews are rebuilt."""


def build_review(
    book: PriceBook, scope: Scope, period: Period, result_from: date | None = None
) -> Built:
    """With `result_from` the result opens there, so that it can be added to other accounts'."""
    ledger, asked = book.ledger, _asked(scope, period, result_from)
    holdings, to_end = _valued(book, period, ledger.result_period(*asked))

    changes, price_lines = changes_in(book, period, to_end)
    account = account_view(holdings, *asked, to_end, changes, listed=period)
    is_rebuilt = account.attribution.rebuilt
    decisions = decisions_view(
        book, scope, period, changes, account.gate_equity, is_rebuilt=is_rebuilt
    )
    habits = habit_tables(holdings, to_end)
    evidence = evidence_summary(holdings, period, changes, account, habits.written)
    del holdings, to_end  # their memory serves the options' rows
    options = options_view(ledger, period, account.movements)
    return assemble(
        [ledger],
        scope,
        period,
        changes,
        habits,
        evidence,
        [account, decisions, options],
        base_currency=ledger.base,
        price_lines=price_lines,
        open_stocks=open_stocks(ledger, period.last),
        realized_stocks=realized_stocks(ledger, period),
        coverage=coverage_of(ledger, period, changes, decisions.horizons),
        warnings=warnings_about(ledger, period),
    )


def build_details(
    book: PriceBook, scope: Scope, period: Period, result_from: date | None = None
) -> HabitDetails:
    days = book.ledger.result_period(*_asked(scope, period, result_from))
    holdings, to_end = _valued(book, period, days)
    # A gap shortens the result, but the payments before it were still made.
    is_cut = scope == "period" and days.first > period.first
    payments = payment_rows(Holdings(book, period) if is_cut else holdings)
    return habit_details(holdings, to_end, payments)


def _asked(scope: Scope, period: Period, result_from: date | None) -> tuple[Scope, Period]:
    return ("period", Period(result_from, period.last)) if result_from else (scope, period)


def _valued(book: PriceBook, period: Period, days: Period) -> tuple[Holdings, ToEnd]:
    # A window's first trades lie before the close at which its result opens.
    first = min(days.first, period.first - 2 * DAY)
    return Holdings(book, days), ToEnd(book, Period(first, days.last))
