"""What the isolated decisions leave out."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import chain, compress

from canary.edge.model.rows import ChangeRow, Scored, ScoreRow
from canary.edge.model.summaries import (
    OverlapByAction,
    OverlapBySymbol,
    OverlapHorizon,
    Overlapping,
    Unscored,
)
from canary.edge.model.terms import HORIZONS
from canary.edge.review import method
from canary.edge.review.arithmetic import ZERO, grouped, known, median, total
from canary.edge.review.decisions.groups import Group, Groups, size_coverage
from canary.edge.review.ledger.posting import moment_text

MAX_UNSCORED = 3
MAX_SYMBOLS = 50


def largest_unscored(groups: Sequence[Group], sessions: int) -> list[Unscored]:
    largest = [row for group in groups for row in _largest_unscored(group, sessions)]
    largest.sort(key=lambda row: (-(row[0].execution_notional_base or ZERO), row[0].id))
    return [
        Unscored(
            change_id=change.id,
            symbol=change.symbol,
            action=change.action,
            direction=change.direction,
            executed_at=moment_text(change.trading_day, change.time),
            horizon_sessions=sessions,
            execution_notional_base=change.execution_notional_base,
            overlapping_impact_base=score.overlapping_impact_base,
            reason=score.reason,
        )
        for change, score in largest[:MAX_UNSCORED]
    ]


def _largest_unscored(group: Group, sessions: int) -> Iterator[tuple[ChangeRow, ScoreRow]]:
    """With all that tie for the last place, since their ids decide."""
    reasons, least = group.samples[sessions].reasons, ZERO
    for rank, at in enumerate(filter(reasons.__getitem__, group.largest_first)):
        size = group.sizes[at] or ZERO
        if rank >= MAX_UNSCORED and size < least:
            return
        least = size
        yield group.changes[at], group.scores[sessions][at]


def overlapping(eligible: Sequence[Scored], groups: Groups) -> Overlapping:
    symbols = grouped((row.change.symbol, row) for row in eligible)
    traded = {
        symbol: sum(known([row.change.execution_notional_base for row in rows]), ZERO)
        for symbol, rows in symbols.items()
    }
    most_traded = sorted(symbols, key=lambda symbol: (-traded[symbol], symbol or ""))
    parts = {key: _Overlap(group) for key, group in groups.items()}
    return Overlapping(
        label=method.OVERLAPPING_LABEL,
        eligible_changes=len(eligible),
        horizons=_horizons(list(parts.values())),
        by_action=[
            OverlapByAction(
                action=action,
                direction=direction,
                eligible_changes=len(part.group.changes),
                horizons=_horizons([part]),
            )
            for (action, direction), part in parts.items()
        ],
        by_symbol=[
            OverlapBySymbol(
                symbol=symbol,
                eligible_changes=len(symbols[symbol]),
                horizons=_horizons([_Overlap(Group.of(symbols[symbol]))]),
            )
            for symbol in most_traded[:MAX_SYMBOLS]
        ],
        symbol_count=len(symbols),
        truncated=len(symbols) > MAX_SYMBOLS,
    )


class _Overlap:
    """A group's impacts with later trades ignored, their sum and the money behind them."""

    def __init__(self, group: Group) -> None:
        self.group = group
        self.impacts: dict[int, list[Decimal]] = {}
        self.total: dict[int, Decimal | None] = {}
        self.size: dict[int, Decimal] = {}
        for sessions, scores in group.scores.items():
            impacts = [score.overlapping_impact_base for score in scores]
            # Nearly all have an impact, so it is quicker to subtract those that do not.
            lacking = compress(group.sizes, [impact is None for impact in impacts])
            self.size[sessions] = (group.known_size or ZERO) - sum(known(lacking), ZERO)
            self.impacts[sessions] = sorted(known(impacts))  # once, for both medians
            self.total[sessions] = total(self.impacts[sessions])


def _horizons(parts: Sequence[_Overlap]) -> list[OverlapHorizon]:
    groups, horizons = [part.group for part in parts], []
    for n in HORIZONS:
        impacts = list(chain.from_iterable(part.impacts[n] for part in parts))
        horizons.append(
            OverlapHorizon(
                sessions=n,
                sample_count=len(impacts),
                total_base=total(known(part.total[n] for part in parts)),
                median_base=median(impacts),
                notional_coverage_pct=size_coverage((part.size[n] for part in parts), groups),
            )
        )
    return horizons
