"""The ledger: all that the views may know of an account. It holds no identifier of the broker's."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from operator import attrgetter
from typing import Literal, NamedTuple

from canary.common.calendars.nyse import next_session
from canary.edge.model.evidence import BASE_SUMMARY, Evidence
from canary.edge.model.terms import Scope
from canary.edge.review.arithmetic import grouped, stable_id
from canary.edge.review.evidence.contracts import Contract
from canary.edge.review.ledger.corporate import PostedAction, actions_among
from canary.edge.review.ledger.equity import DailyEquity
from canary.edge.review.ledger.flows import Flows
from canary.edge.review.ledger.positions import Anchors, Positions
from canary.edge.review.ledger.posting import Posting
from canary.edge.review.ledger.rates import Quotes, Rates
from canary.edge.review.ledger.replay import Replay
from canary.edge.review.period import CoveredDays, Period, close_before, proving

NoticeKind = Literal[
    "false_zero",
    "false_zero_of_model",
    "unknown_cash",
    "late_row",
    "trade_without_conid",
    "undated_flow",
    "parentless_spin_off",
]


class Notice(NamedTuple):
    """A row that could not be taken at its word."""

    kind: NoticeKind
    day: date


@dataclass(frozen=True)
class History:
    """One contract."""

    contract: Contract
    replay: Replay
    postings: Sequence[Posting]
    """In the order in which they happened."""

    @cached_property
    def steps(self) -> list[Sequence[Posting]]:
        """What moved the position: the fills of an order together, and anything else alone."""
        postings = self.postings
        return [
            postings[end - (each.fill_count or 1) : end]
            for end, each in enumerate(postings, 1)
            if each.fill_count
            or each.kind == "spun_off"
            or (each.kind in _MOVING and each.quantity)
        ]

    @cached_property
    def cancelled(self) -> list[Posting]:
        return [each for each in self.postings if each.kind == "cancelled"]

    def awaits_a_cancel(self, day: date) -> bool:
        """Whether the broker's books hold, at that close, a fill that it cancels later."""
        cancelled = (each for each in self.cancelled if each.statement_day <= day)
        return sum(each.side * (each.quantity or 0) for each in cancelled) != 0

    def has_a_cancel_across(self, period: Period) -> bool:
        return self.awaits_a_cancel(period.opening) or self.awaits_a_cancel(period.last)

    def was_flat(self, first: date, before: date) -> bool:
        """Whether the position may have been zero at a close from `first` until `before`."""
        days, flat_days = self._flat_days
        start = days[bisect_right(days, first) - 1]
        at = bisect_left(flat_days, start)
        return not self.replay.is_anchored or (at < len(flat_days) and flat_days[at] < before)

    @cached_property
    def _flat_days(self) -> tuple[list[date], list[date]]:
        """The days on which it moved, and those of them that ended flat."""
        ends = {date.min: self.replay.initial} | {s[-1].day: s[-1].position for s in self.steps}
        return list(ends), [day for day, position in ends.items() if not position]

    def listed_in(self, period: Period) -> list[Posting]:
        first, last = period
        return [each for each in self.postings if first <= each.statement_day <= last]


_MOVING = frozenset({"booked", "event", "action", "transfer", "grant"})


@dataclass(frozen=True, kw_only=True)
class Ledger:
    base: str | None
    histories: Mapping[str, History]
    """By conid, in its order: every contract that was held or moved, and options' underlyings."""
    payments: Sequence[Posting]
    """Cash that moved with no contract's execution, and the flows. The oldest first."""
    quotes: Quotes
    daily_closes: Mapping[str, Mapping[date, Decimal]]
    """By conid, from Prior Period Positions."""
    reports: Evidence
    """The broker's own balances and totals, which the postings are held against."""
    notices: Sequence[Notice]
    has_links: bool
    """False when protection records exist and cannot be used."""

    @cached_property
    def held(self) -> Period:
        """From the first day of any statement to the last."""
        return days_held(self.reports)

    @cached_property
    def covered(self) -> CoveredDays:
        return CoveredDays(self.reports.statements)

    @cached_property
    def has_trades(self) -> bool:
        return bool(proving(self.reports.statements, "trades"))

    @cached_property
    def foreign(self) -> set[str | None]:
        """The currencies beside the base."""
        currencies = {each.contract.currency for each in self.histories.values()}
        currencies |= {each.currency for each in self.payments}
        currencies |= {each.currency for each in self.reports.cash_balances}
        return currencies - {None, BASE_SUMMARY, self.base}

    @cached_property
    def rates(self) -> Rates:
        return Rates(self.base, self.quotes, self.reports.statements)

    @cached_property
    def anchors(self) -> Anchors:
        return Anchors(self.reports)

    @cached_property
    def positions(self) -> Positions:
        postings = {conid: each.postings for conid, each in self.histories.items()}
        return Positions(self.reports, self.anchors, postings)

    @cached_property
    def actions(self) -> list[PostedAction]:
        return actions_among(p for each in self.histories.values() for p in each.postings)

    @cached_property
    def options_by_underlying(self) -> dict[str | None, list[History]]:
        return grouped((each.contract.underlying_conid, each) for each in self.histories.values())

    @cached_property
    def flows(self) -> Flows:
        has_undated = any(each.kind == "undated_flow" for each in self.notices)
        return Flows(self.payments, self.reports, has_undated=has_undated)

    @cached_property
    def equity(self) -> DailyEquity:
        return DailyEquity(self.reports, self.covered)

    def contract(self, conid: str) -> Contract:
        return self.histories[conid].contract

    def lists_trades(self, period: Period) -> bool:
        """Whether a trade that has no posting, on the days held, did not happen."""
        is_untied = any(
            n.kind == "trade_without_conid" and period.holds(n.day) for n in self.notices
        )
        return not is_untied and all(map(self.positions.traded.covers, self.covered.within(period)))

    def lists_all_trades(self, period: Period) -> bool:
        """And whether no statement is missing between the period's first and its last."""
        return self.lists_trades(period) and self.covered.covers(period.cut_to(self.held))

    def fails_its_checks(self, period: Period) -> bool:
        """Whether some statement of these days does not add up to its own totals."""
        flawed = CoveredDays(each for each in self.reports.statements if each.discrepancies)
        return bool(flawed.within(period))

    def payments_in(self, period: Period) -> Sequence[Posting]:
        ends = (
            bisect_right(self.payments, day, key=attrgetter("day"))
            for day in (period.opening, period.last)
        )
        return self.payments[slice(*ends)]

    @property
    def year(self) -> Period:
        """The default window."""
        return Period.window("365d", self.held.last)

    def result_period(self, scope: Scope, period: Period) -> Period:
        """The days that the account's result is about: those between two equity dates, or else
        the latest that the statements cover without a break."""
        statements = [s for s in self.reports.statements if s.currency in (None, self.base)]
        if not CoveredDays(statements).within(period):
            return period
        if len(days := self.equity.proved_days(scope, period)) > 1:
            proved = Period.between_closes(days[0], days[-1])
            # A download begins on a session, so it may not reach a holiday that opens the window.
            later = Period.between_closes(days[1], days[-1])
            is_holiday = scope != "period" and days[1] < min(next_session(days[0]), days[-1])
            is_listed = self.flows.are_listed
            return later if is_holiday and is_listed(later) and not is_listed(proved) else proved
        ends = [min(each.last, period.last) for each in statements if each.first <= period.last]
        last = max([period.first, *ends])
        gap = CoveredDays(statements).last_gap(Period(period.first, last))
        return Period.between_closes(gap or close_before(period.first), last)


def days_held(evidence: Evidence) -> Period:
    ends = [each.last for each in evidence.statements]
    ends += [row.day for row in evidence.equity if row.day]
    return Period(min(each.first for each in evidence.statements), max(ends))


def named_orders(steps: Iterable[Sequence[Posting]]) -> Iterator[tuple[Sequence[Posting], str]]:
    """An order is named by its first fill, so that it keeps its id when more fills arrive."""
    ranks: dict[str, int] = {}
    for step in steps:
        if step[-1].fill_count:
            name = f"{step[0].conid} {step[0].moment} {step[0].sign > 0}"
            rank = ranks[name] = ranks.get(name, -1) + 1
            yield step, f"{name} {rank}"


def change_id(order: str, half: int) -> str:
    """An order that passes through flat is two changes."""
    return stable_id("change_", f"{order} {half:d}")
