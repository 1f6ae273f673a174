"""The review of one period: the stages in a row.

evidence -> ledger.post -> PriceBook -> decisions, account, habits and options -> coverage
"""

from canary.common.calendars.nyse import DAY
from canary.edge.model.habit_rows import HabitDetails
from canary.edge.model.review import Built
from canary.edge.review.account.costs import payment_rows
from canary.edge.review.account.stocks import open_stocks, realized_stocks
from canary.edge.review.account.view import account_view
from canary.edge.review.assemble import assemble
from canary.edge.review.coverage.summary import coverage_of, evidence_summary
from canary.edge.review.coverage.warnings import warnings_about
from canary.edge.review.decisions.changes import changes_in
from canary.edge.review.decisions.view import decisions_view
from canary.edge.review.habits.view import habit_details, habit_tables
from canary.edge.review.options.view import options_view
from canary.edge.review.period import Part, Period
from canary.edge.review.valuation.holdings import Holdings
from canary.edge.review.valuation.prices import PriceBook
from canary.edge.review.valuation.to_end import ToEnd


def build_review(book: PriceBook, part: Part) -> Built:
    ledger, period = book.ledger, part.period
    holdings, to_end = _valued(book, part)

    changes, price_lines = changes_in(book, period, to_end)
    account = account_view(holdings, part, to_end, changes)
    is_rebuilt = account.attribution.rebuilt
    decisions = decisions_view(book, part, changes, account.gate_equity, is_rebuilt=is_rebuilt)
    habits = habit_tables(holdings, to_end)
    evidence = evidence_summary(holdings, period, changes, account, habits.written)
    del holdings, to_end  # their memory serves the options' rows
    options = options_view(ledger, period, account.movements)
    return assemble(
        [ledger],
        part,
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


def build_details(book: PriceBook, part: Part) -> HabitDetails:
    holdings, to_end = _valued(book, part)
    # A gap shortens the result, but the payments before it were still made.
    is_cut = part.scope == "period" and holdings.period.first > part.period.first
    payments = payment_rows(Holdings(book, part.period) if is_cut else holdings)
    return habit_details(holdings, to_end, payments)


def _valued(book: PriceBook, part: Part) -> tuple[Holdings, ToEnd]:
    days = book.ledger.result_period(*part.of_result)
    # A window's first trades lie before the close at which its result opens.
    first = min(days.first, part.period.first - 2 * DAY)
    return Holdings(book, days), ToEnd(book, Period(first, days.last))
