"""Scored decisions in groups: the matrix of actions, and the patterns that support a headline."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain, compress
from typing import Any

from canary.common.record import rounded
from canary.edge.model.summaries import (
    ActionRollup,
    Comparison,
    Month,
    Pattern,
    PatternHorizon,
    RollupHorizon,
)
from canary.edge.model.terms import ACTIONS, HORIZONS
from canary.edge.review.arithmetic import ZERO, grouped, known, median, percentage, total
from canary.edge.review.decisions.groups import Group, Groups, Sample, size_coverage
from canary.edge.review.valuation.benchmarks import Market, Stretch


def action_rollups(groups: Groups, market: Market) -> list[ActionRollup]:
    rollups = []
    for action in ACTIONS:
        own = [group for (of_action, _), group in groups.items() if of_action == action]
        horizons = [
            RollupHorizon(**_rollup([group.samples[n] for group in own], n, market))
            for n in HORIZONS
        ]
        rollups.append(ActionRollup(action=action, horizons=horizons))
    return rollups


def patterns(groups: Groups, market: Market) -> list[Pattern]:
    return [
        Pattern(
            action=action,
            direction=direction,
            eligible_changes=len(group.changes),
            notional_known_count=len(group.known_sizes),
            known_notional_base=group.known_size,
            horizons=[_pattern_horizon(group, sessions, market) for sessions in HORIZONS],
            comparisons=[_comparison(group, later) for later in HORIZONS[1:]],
        )
        for (action, direction), group in groups.items()
    ]


def _rollup(samples: list[Sample], sessions: int, market: Market) -> dict[str, Any]:
    impacts = list(chain.from_iterable(sample.ascending for sample in samples))
    stretches: Counter[Stretch] = Counter()
    for sample in samples:
        stretches.update(sample.stretches)
    return {
        "sessions": sessions,
        "sample_count": len(impacts),
        "total_base": total(known(sample.total for sample in samples)),
        "median_base": median(impacts),
        **market.summary(stretches),
    }


def _pattern_horizon(group: Group, sessions: int, market: Market) -> PatternHorizon:
    sample = group.samples[sessions]
    impacts, changes = sample.impacts, sample.changes
    by_date = grouped(zip([change.trading_day for change in changes], impacts, strict=True))
    by_contract = grouped(zip([change.contract for change in changes], impacts, strict=True))
    by_month: dict[str, list[Decimal]] = defaultdict(list)
    for day, values in sorted(by_date.items()):
        by_month[day.isoformat()[:7]] += values
    links = [change.protection_status for change in changes]
    below, above = bisect_left(sample.ascending, ZERO), bisect_right(sample.ascending, ZERO)
    figures = _rollup([sample], sessions, market)
    largest = max(impacts, key=Decimal.copy_abs, default=ZERO)
    return PatternHorizon(
        **figures,
        scored_notional_base=sample.size,
        notional_coverage_pct=size_coverage([sample.size], [group]),
        median_impact_pct=median(known([score.decision_impact_pct for score in sample.scores])),
        positive_count=len(impacts) - above,
        negative_count=below,
        flat_count=above - below,
        distinct_dates=len(by_date),
        distinct_contracts=len(by_contract),
        largest_date_share_pct=_largest_share(by_date.values()),
        largest_contract_share_pct=_largest_share(by_contract.values()),
        without_largest_base=rounded(figures["total_base"] - largest) if impacts else None,
        months=[
            Month(
                month=month,
                sample_count=len(values),
                total_base=total(values),
                median_base=median(values),
            )
            for month, values in by_month.items()
        ],
        exclusions=sample.exclusions,
        linked_protection_count=links.count("linked"),
        partial_protection_count=links.count("partial"),
    )


def _largest_share(parts: Iterable[list[Decimal]]) -> Decimal | None:
    sizes = [sum(map(Decimal.copy_abs, part), ZERO) for part in parts]
    return percentage(max(sizes, default=ZERO), sum(sizes, ZERO))


def _comparison(group: Group, later: int) -> Comparison:
    late = group.samples[later]
    early = compress(group.scores[HORIZONS[0]], late.is_scored)
    pairs = [
        (first, last)
        for score, last in zip(early, late.impacts, strict=True)
        if (first := score.decision_impact_base) is not None
    ]
    differences = [last - first for first, last in pairs]
    return Comparison(
        earlier_sessions=HORIZONS[0],
        later_sessions=later,
        sample_count=len(pairs),
        earlier_total_base=total([first for first, _ in pairs]),
        later_total_base=total([last for _, last in pairs]),
        difference_base=total(differences),
        median_difference_base=median(differences),
    )
