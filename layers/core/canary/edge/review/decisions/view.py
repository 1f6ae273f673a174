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
from canary.edge.review.period import Period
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
    scope: Scope,
    period: Period,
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
    decisions = Decisions(
        has_trades=ledger.has_trades,
        lists_trades=ledger.lists_trades(period),
        change_count=len(changes),
        unclassified=sum(row.change.asset_class is None for row in changes),
        groups=list(groups.values()),
        patterns=patterns(groups, market),
        overlapping=overlapping(eligible, groups),
        equity=equity,
        is_rebuilt=is_rebuilt,
        currency=ledger.base,
        covered=method.covered_text(scope, period, ledger.covered.count(period)),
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
        overlapping=decisions.overlapping,
        benchmarks=market.rows,
    )
