"""What a period's scored changes add up to."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import chain
from typing import NamedTuple

from canary.edge.model.review import HorizonView
from canary.edge.model.rows import BenchmarkRow, Scored
from canary.edge.model.summaries import ActionRollup, Overlapping, Pattern
from canary.edge.model.terms import ELIGIBLE_CLASSES, HORIZONS, Scope
from canary.edge.review import method
from canary.edge.review.decisions.groups import by_action_and_direction
from canary.edge.review.decisions.headline import AtHorizon, Decisions
from canary.edge.review.decisions.left_out import overlapping
from canary.edge.review.decisions.patterns import action_rollups, patterns
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.period import Part, Period
from canary.edge.review.valuation.benchmarks import market_over
from canary.edge.review.valuation.prices import PriceBook


class DecisionsView(NamedTuple):
    automatic: HorizonView
    horizons: dict[int, HorizonView]
    action_rollups: list[ActionRollup]
    patterns: list[Pattern]
    overlapping: Overlapping
    benchmarks: list[BenchmarkRow]


def decisions_view(
    book: PriceBook,
    part: Part,
    changes: Sequence[Scored],
    equity: Decimal | None,
    *,
    is_rebuilt: bool,
) -> DecisionsView:
    """`equity` sizes the gates. `is_rebuilt` says that the account's result has one of its own."""
    eligible = [row for row in changes if row.change.asset_class in ELIGIBLE_CLASSES]
    groups, ledger = by_action_and_direction(eligible), book.ledger
    samples = (each for group in groups.values() for each in group.samples.values())
    market = market_over(chain.from_iterable(s.stretches for s in samples), book.outside.benchmarks)
    obstacle = (
        None if ledger.has_trades and changes else _why_no_changes(ledger, part.scope, part.period)
    )
    if not obstacle and not equity:
        # A rebuilt equity stands on the same screen, but it sizes no gate.
        whose = "the broker's " * is_rebuilt
        obstacle = f"{whose}opening equity is unavailable, so no result can be sized"
    overlaps = overlapping(eligible, groups)
    decisions = Decisions(
        obstacle=obstacle,
        change_count=len(changes),
        unclassified=sum(row.change.asset_class is None for row in changes),
        groups=list(groups.values()),
        patterns=patterns(groups, market),
        overlaps=overlaps.by_action,
        equity=equity,
        currency=ledger.base,
        market=market,
        priced_while_held={
            place for place, conid in enumerate(ledger.histories) if conid in ledger.daily_closes
        },
    )
    horizons = [AtHorizon(decisions, sessions) for sessions in HORIZONS]
    return DecisionsView(
        automatic=max(horizons, key=AtHorizon.strength).view(is_automatic=True),
        horizons={each.sessions: each.view(is_automatic=False) for each in horizons},
        action_rollups=action_rollups(groups, market),
        patterns=decisions.patterns,
        overlapping=overlaps,
        benchmarks=market.rows,
    )


def _why_no_changes(ledger: Ledger, scope: Scope, period: Period) -> str:
    if not ledger.has_trades:
        return "the statements do not list executions, so trading is unproved"
    if not ledger.lists_trades(period):
        return "not every trade is listed with its contract, so changes are unknown"
    covered = method.covered_text(scope, period, ledger.covered.count(period))
    where = f"the statements, which cover {covered}" if covered else "this window"
    return f"there are no position changes in {where}"
