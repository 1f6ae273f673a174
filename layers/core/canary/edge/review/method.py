"""The method in words, carried by every result so that no figure travels without its meaning."""

from canary.common.figures import counted
from canary.edge.model.review import HorizonSelection, Method
from canary.edge.model.terms import WINDOW_DAYS, Scope
from canary.edge.review.period import Period

METHOD_VERSION = 4
"""Raised when the same evidence would give another result, so that stored reviews are rebuilt."""
MIN_SAMPLE = 3
MIN_COVERAGE_PCT = 25

METHOD = Method(
    metric="Decision price impact",
    counterfactual="The position left as it was. Impact is shares traded × (later close − average "
    "fill price), at the later day's exchange rate, less commission and taxes.",
    horizon_definition="The close 1, 5 or 20 sessions after the trading day.",
    headline_selection="Of the action and direction groups that pass every gate, the one with the "
    "most scored decisions. It leads with the total over all the group's decisions.",
    finding_ranking="Largest impact as a percentage of the trade, then largest in money.",
    materiality_gate="A headline needs 3 scored decisions, a total of 0.10% and a median of 0.02% "
    "of opening equity, both over those and over all of its group. "
    "A finding needs a trade of 0.25% and an impact of 0.02%.",
    automatic_horizon="The longest horizon with 3 scored decisions in one action and 25% of "
    "eligible decisions scored; failing that, the one with the most scored.",
    market_context="From the last close before the trading day to the horizon's close. It is shown "
    "beside scores and never changes them.",
    account_definition="Closing equity − opening equity − cash and securities moved in or out.",
    exclusions="Dividends, interest, borrow and market impact are outside the metric. A decision "
    "is not scored once the position moves again, or where evidence is missing.",
    options_method="The broker's own realized and open P/L, in scopes that are never added. No "
    "what-if price is computed.",
)

MATRIX_LABEL = "Each horizon holds a different sample of decisions, so columns do not compare."
OVERLAPPING_LABEL = (
    "Later trades are ignored here. These decisions share price moves and are not separate "
    "observations."
)
REALIZED_STOCKS_LABEL = "The broker's own realized P/L on stocks and ETFs, booked rows included."
NOT_TRADING_LABEL = (
    "Against keeping the opening holdings untouched, with unspent money in base currency. "
    "Dividends, interest and borrow are left out."
)


def covered_text(scope: Scope, period: Period, covered: int) -> str | None:
    """How many of the days the statements cover, unless that is all."""
    days = period.day_count if scope == "period" else WINDOW_DAYS[scope]
    return f"{covered:,} of the {counted(days, 'day')}" if covered < days else None


def no_selection(*, is_automatic: bool) -> HorizonSelection:
    return HorizonSelection(
        mode="automatic" if is_automatic else "explicit",
        reason="snapshot_unavailable",
        eligible_changes=None,
        scored_changes=None,
        coverage_pct=None,
        notional_coverage_pct=None,
        largest_action_sample=None,
        minimum_sample=MIN_SAMPLE,
        minimum_coverage_pct=MIN_COVERAGE_PCT,
        adequate=False,
    )
