"""Cash and securities moved into or out of the account."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from canary.common.figures import money
from canary.edge.model.evidence import Evidence
from canary.edge.model.terms import FlowsCheck
from canary.edge.review.arithmetic import known
from canary.edge.review.ledger.flow_totals import (
    Flow,
    UnlistedFlows,
    flow_totals,
    may_hold_a_transfer,
    names_of,
)
from canary.edge.review.ledger.posting import Posting, base_of
from canary.edge.review.period import CoveredDays, Period, proving
from canary.edge.review.unknown import Figure, Unknown, amount_of, attempt, reason_of


class Flows:
    """The postings, completed by the broker's own totals where those show a flow that none does."""

    def __init__(
        self, payments: Iterable[Posting], reports: Evidence, *, has_undated: bool
    ) -> None:
        statements = reports.statements
        # An Activity CSV leaves out empty sections, and its totals say whether they were.
        totalled = [each for each in statements if each.source == "activity_csv"]
        sections = ("cash_transactions", "transfers")
        self._showing = [CoveredDays(proving(statements, key) + totalled) for key in sections]
        self._has_undated = has_undated
        self._flows = [_flow(each) for each in payments if each.kind in ("flow", "flow_in_kind")]
        self._days = [flow.day for flow in self._flows]
        totals = [each for each in flow_totals(reports) if self.are_listed(each.period)]
        self.unlisted = UnlistedFlows((each, self._rows(each.period)) for each in totals)
        checked = {
            each.period
            for each in totals
            if "deposits" in each.lines and not may_hold_a_transfer(each, self._rows(each.period))
        }
        self._checked = CoveredDays(s for s in statements if (s.first, s.last) in checked)

    def total(self, period: Period) -> Figure:
        """In base currency."""
        if not self.are_listed(period):
            return Unknown("query_field_missing")
        unlisted, flows = self.unlisted.total(period), self._rows(period)
        lacking = [flow for flow in flows if isinstance(flow.amount, Unknown)]
        if any(reason_of(flow.amount) == "query_field_missing" for flow in lacking):
            return Unknown("query_field_missing")
        if unlisted is None:
            return Unknown("missing_fx" if lacking else "query_field_missing")
        if not all(self.unlisted.days(Period(flow.day, flow.day)) for flow in lacking):
            return Unknown("missing_fx")
        return sum(known(amount_of(flow.amount) for flow in flows), unlisted)

    def by_day(self, period: Period) -> dict[date, Decimal] | Unknown:
        """Unknown unless every flow has both a value and a day."""
        days = sorted({*(flow.day for flow in self._rows(period)), *self.unlisted.days(period)})
        amounts = known(amount_of(self.total(Period(day, day))) for day in days)
        if len(amounts) < len(days) or not self.are_listed(period):
            return Unknown("flows_undated")
        return dict(zip(days, amounts, strict=True))

    def check(self, period: Period) -> tuple[FlowsCheck | None, str | None]:
        """How the flows stand to the broker's totals, with a sentence unless they were compared."""
        if not self.are_listed(period):
            return None, None
        lines, amount = self.unlisted.lines(period), self.unlisted.total(period)
        if lines and amount is None:
            return "withheld", (
                f"The broker's totals show {names_of(lines)} that no row lists, so the flows of "
                "these days are unknown."
            )
        if lines:
            return "corrected", (
                f"Flows include {money(amount)} of {names_of(lines)} that only the broker's "
                "totals show."
            )
        if not self._checked.covers(period):
            return "unchecked", "Flows are unchecked: no Change in NAV covers the whole period."
        return "checked", None

    def are_listed(self, period: Period) -> bool:
        return not self._has_undated and all(each.covers(period) for each in self._showing)

    def _rows(self, period: Period) -> list[Flow]:
        days = self._days
        return self._flows[bisect_left(days, period.first) : bisect_right(days, period.last)]


def _flow(posting: Posting) -> Flow:
    # One with no cause is a cash row of no type.
    amount = attempt(base_of, posting) if posting.cause else Unknown("query_field_missing")
    return Flow(posting.day, amount, posting.cause or "deposits")
