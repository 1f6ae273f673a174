"""The review of one period: the stages in a row.

evidence -> ledger.post -> PriceBook -> decisions, account, habits and options -> coverage
"""

from datetime import date

from canary.common.calendars.nyse import DAY
from canary.edge.model.habit_rows import HabitDetails
from canary.edge.model.review import Built, Figures, PeriodReview
from canary.edge.model.rows import Tables
from canary.edge.model.terms import HORIZONS, Scope
from canary.edge.review import method
from canary.edge.review.account.costs import payment_rows
from canary.edge.review.account.movements import largest_movement
from canary.edge.review.account.stocks import open_stocks, realized_stocks
from canary.edge.review.account.view import account_view
from canary.edge.review.coverage.summary import coverage_of, evidence_summary
from canary.edge.review.coverage.warnings import warnings_about
from canary.edge.review.decisions.changes import changes_in
from canary.edge.review.decisions.view import decisions_view
from canary.edge.review.fingerprint import fingerprint
from canary.edge.review.habits.round_trips import round_trips
from canary.edge.review.habits.view import (
    habit_details,
    habit_tables,
    habits_of,
    written_options_of,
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

    changes = changes_in(book, period, to_end)
    account = account_view(holdings, *asked, to_end, changes.scored, listed=period)
    decisions = decisions_view(
        book,
        scope,
        period,
        changes.scored,
        account.gate_equity,
        is_rebuilt=account.attribution.rebuilt,
    )
    habits = habit_tables(holdings, to_end)
    evidence = evidence_summary(holdings, period, changes.scored, account, habits.written)
    del holdings, to_end  # their memory serves the options' rows
    options = options_view(ledger, period, account.movements)

    covered = ledger.covered.within(period)
    figures = Figures(
        window=scope,
        requested_from=period.first,
        as_of=period.last,
        covered_from=covered[0].first if covered else None,
        covered_days=ledger.covered.count(period),
        base_currency=ledger.base,
        account=account.account,
        account_reason=account.reason,
        attribution=account.attribution,
        largest_movement=largest_movement(account.movements),
        against_not_trading=account.against_not_trading,
        returns=account.returns,
        calendar=account.calendar,
        open_stocks=open_stocks(ledger, period.last),
        realized_stocks=realized_stocks(ledger, period),
        automatic=decisions.automatic,
        horizons=decisions.horizons,
        action_rollups=decisions.action_rollups,
        patterns=decisions.patterns,
        overlapping=decisions.overlapping,
        options=options.summary,
        round_trips=round_trips(habits),
        habits=habits_of(habits),
        written_options=written_options_of(habits.written),
        costs=account.costs,
        income=account.income,
        coverage=coverage_of(ledger, period, changes.scored, decisions.horizons),
        warnings=warnings_about(ledger, period),
        method=method.METHOD,
        protection_state="current" if ledger.has_links else "unavailable",
    )
    tables = Tables(
        changes=[row.change for row in changes.scored],
        scores=[row.scores[at] for at in range(len(HORIZONS)) for row in changes.scored],
        benchmarks=decisions.benchmarks,
        episodes=options.episodes,
        legs=options.legs,
        open_options=options.open,
        cycles=options.cycles,
        ended_options=options.ended,
        equity=account.equity,
        price_lines=changes.price_lines,
        holdings=account.holdings,
        movements=account.movements,
        same_flows=account.same_flows,
        held_prices=account.held_prices,
    )
    review = PeriodReview(
        figures=figures, evidence=evidence, fingerprint=fingerprint(figures, tables)
    )
    return Built(review, tables, habits)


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
