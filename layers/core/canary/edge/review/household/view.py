"""The review of all accounts together. The headline and the findings stay with each account."""

from collections.abc import Iterator, Sequence
from datetime import date
from operator import attrgetter
from typing import NamedTuple, get_args

from canary.common.record import rounded_or_none
from canary.edge.model.habit_rows import HabitDetails, HabitTables
from canary.edge.model.labels import LACKS
from canary.edge.model.review import Account, AccountResult, Built, HorizonView
from canary.edge.model.rows import Tables
from canary.edge.model.terms import FlowsCheck, Lack, Scope
from canary.edge.review.account.calendar import calendar_view
from canary.edge.review.account.costs import average_equity
from canary.edge.review.account.result import Result, account_of
from canary.edge.review.account.view import growth_of
from canary.edge.review.assemble import assemble
from canary.edge.review.decisions.view import decisions_view
from canary.edge.review.household.equity import joint_account
from canary.edge.review.household.members import Member, entered_on, has_a_gap, joint_rates, left_on
from canary.edge.review.household.rows import Share, added, joined, joined_changes, shares_of
from canary.edge.review.household.totals import Totals
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.period import Part, Period
from canary.edge.review.unknown import reason_of
from canary.edge.review.valuation.prices import PriceBook
from canary.prices.model.closes import OutsideCloses

_OWN_HEADLINES = "Each account has its own headline, since its gates are sized on its own equity."
_WORST_CHECK_LAST: Sequence[FlowsCheck | None] = (None, *get_args(FlowsCheck))


class Household(NamedTuple):
    built: Built
    shares: list[Share]

    def details(self, own: Sequence[HabitDetails]) -> HabitDetails:
        return HabitDetails._make(joined(self.shares, lists) for lists in zip(*own, strict=True))


def household_view(
    members: Sequence[Member], currency: str | None, scope: Scope, period: Period
) -> Household:
    ledgers, own = [e.book.ledger for e in members], [e.built.review.figures for e in members]
    rates = joint_rates(ledgers, currency)
    ledger, result = joint_account(members, rates)
    book = PriceBook(ledger, _index_closes(members))
    shares = shares_of(members, [rates.on(e.book.ledger.base, e.days.last) for e in members])

    every = [each.built.tables for each in members]
    changes = joined_changes(shares, every)
    growth = growth_of(book, "period", result.period, result)
    decisions = decisions_view(book, Part(scope, period), changes, None, is_rebuilt=False)
    own_tables = set(Tables._fields) - {"changes", "scores", "benchmarks", "equity", "same_flows"}
    rows = {name: joined(shares, map(attrgetter(name), every)) for name in own_tables}
    rows["movements"].sort(key=attrgetter("date"))
    has_gaps = any(has_a_gap(each, result.period) for each in members)
    *of_each, are_known, lack = zip(*(each.built.habits for each in members), strict=True)
    habits = HabitTables._make(
        [*(joined(shares, lists) for lists in of_each), all(are_known) and not has_gaps, any(lack)]
    )

    totals = Totals(shares, own, rows, has_gaps)
    by_account = list(_by_account(members, shares, result))
    costs, income = totals.costs_and_income(average_equity(ledger, result))
    calendar = calendar_view(book, result, lambda part: part)
    if min(each.held.first for each in ledgers) < period.first > date(period.last.year, 1, 1):
        calendar = calendar.model_copy(update={"year_to_date": None})  # only the period is summed
    built = assemble(
        ledgers,
        Part(scope, period),
        changes,
        habits,
        members[0].built.review.evidence,  # a reader shows the neediest account's instead
        [decisions, growth],
        **rows,
        base_currency=currency,
        account=_account(ledger, period, result, members),
        account_reason=None,
        attribution=totals.attribution(result, list(_notes(by_account))),
        by_account=by_account,
        against_not_trading=totals.against_not_trading(),
        calendar=calendar,
        open_stocks=totals.open_stocks(),
        realized_stocks=totals.realized_stocks(),
        automatic=_without_a_headline(decisions.automatic),
        horizons={at: _without_a_headline(view) for at, view in decisions.horizons.items()},
        options=totals.options(),
        costs=costs,
        income=income,
        coverage=added(
            [each.coverage for each in own],
            notional_coverage_pct_by_horizon={
                str(at): view.horizon_selection.notional_coverage_pct
                for at, view in decisions.horizons.items()
            },
        ),
        warnings=[
            f"{e.label}: {text}" for e in members for text in e.built.review.figures.warnings
        ],
    )
    return Household(built, shares)


def _index_closes(members: Sequence[Member]) -> OutsideCloses:
    """Every account was built with the same, unless one is behind: then the longest serve."""

    def count(outside: OutsideCloses) -> int:
        return sum(len(series.closes) for held in outside.benchmarks.values() for series in held)

    outside = max((each.book.outside for each in members), key=count)
    return OutsideCloses(
        by_conid={}, benchmarks=outside.benchmarks, total_return=outside.total_return
    )


def _account(
    ledger: Ledger, period: Period, result: Result, members: Sequence[Member]
) -> Account | None:
    own = [each.built.review.figures.account for each in members]
    if None in own or not (account := account_of(ledger, period, result)):
        return None
    worst = max(filter(None, own), key=lambda each: _WORST_CHECK_LAST.index(each.flows_check))
    checks = {"flows_check": worst.flows_check, "flows_note": worst.flows_note}
    return account.model_copy(update=checks)


def _by_account(
    members: Sequence[Member], shares: Sequence[Share], result: Result
) -> Iterator[AccountResult]:
    lacks = filter(None, map(reason_of, (result.starting, result.flows, result.ending)))
    joint = next((each for each in lacks if each != "result_unknown"), None)
    for member, share in zip(members, shares, strict=True):
        figures = member.built.review.figures
        own = figures.attribution
        reason: Lack | None = joint if share.rate != 1 else None
        if has_a_gap(member, result.period):
            reason = "statement_gap"
        elif own.profit_loss_base is None:
            reason = own.unvalued[0].reason if own.unvalued else "result_unknown"
        yield AccountResult(
            account_key=member.key,
            label=member.label,
            base_currency=figures.base_currency,
            period_from=own.period_from,
            period_to=own.period_to,
            profit_loss_base=own.profit_loss_base,
            reason=reason,
            ending_equity_base=own.ending_equity_base,
            time_weighted_pct=figures.returns.time_weighted_pct,
            money_weighted_pct=figures.returns.money_weighted_pct,
            closing_rate=rounded_or_none(share.rate),
            entered_on=entered_on(member, result.period),
            left_on=left_on(member, result.period),
            headline_sentence=figures.automatic.headline_sentence,
        )


def _notes(accounts: Sequence[AccountResult]) -> Iterator[str]:
    for each in accounts:
        if each.reason:
            yield f"There is no total, because of {each.label}: {LACKS[each.reason]}."
        if each.entered_on:
            yield f"{each.label} begins on {each.entered_on}: its equity then counts as a deposit."
        if each.left_on:
            yield f"{each.label} ends on {each.left_on}: its equity then counts as a withdrawal."


def _without_a_headline(view: HorizonView) -> HorizonView:
    return view.model_copy(update=dict.fromkeys(("headline", "headline_sentence"), _OWN_HEADLINES))
