"""What the query lacked on a period's days."""

from collections.abc import Sequence
from datetime import timedelta

from canary.common.calendars.nyse import next_session
from canary.edge.model.evidence import Statement
from canary.edge.model.reporting import DEPOSITS
from canary.edge.model.terms import OPTION_CLASSES
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.period import CoveredDays, Period, proving

# These describe the account at one moment, so only the latest statements need to have them.
_LATEST_ONLY = ("equity", "open_positions", "instruments")
_LATEST = timedelta(days=7)
_EVENTS = "option_events"


def missing_requirements(ledger: Ledger, period: Period) -> list[str]:
    """What a Flex query must select besides."""
    gaps = query_gaps(ledger.reports.statements, period)
    if _EVENTS in gaps and _trades_carry_the_events(ledger):
        gaps.remove(_EVENTS)
    is_flex = any(each.source == "flex" for each in ledger.reports.statements)
    return gaps + [DEPOSITS] * (is_flex and "deposits" in ledger.flows.unlisted.lines(period))


def query_gaps(statements: Sequence[Statement], period: Period) -> list[str]:
    """A gap counts until a better statement covers the same days. Equity comes first."""
    latest = [each for each in statements if each.first <= period.last <= each.last + _LATEST]
    latest = latest or list(statements)
    if period == Period.window("365d", period.last):
        # A download holds 365 days at most, and begins on the session after the window's opening.
        period = Period(next_session(period.first), period.last)

    def is_missing(requirement: str) -> bool:
        if requirement.partition(".")[0] in _LATEST_ONLY:
            return not proving(latest, requirement) and any(requirement in s.gaps for s in latest)
        lacking = CoveredDays(s for s in statements if requirement in s.gaps).within(period)
        proved = proving(statements, requirement)
        return not all(map(CoveredDays(proved).covers, lacking)) if proved else bool(lacking)

    named = {gap for each in statements for gap in each.gaps}
    return sorted(filter(is_missing, named), key=lambda gap: (not gap.startswith("equity"), gap))


def _trades_carry_the_events(ledger: Ledger) -> bool:
    """An option that settles in cash delivers nothing, and only its event has that cash."""
    ended = [
        p for h in ledger.histories.values() for p in h.postings if p.kind == "booked" and p.ending
    ]
    deliveries = {each.day for each in ended if each.asset_class not in OPTION_CLASSES}
    options = [each for each in ended if each.asset_class in OPTION_CLASSES]
    return bool(options) and all(e.ending == "expiration" or e.day in deliveries for e in options)
