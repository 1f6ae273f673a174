"""Decisions in groups. Each group's figures are taken from its rows once, for every view."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import compress

from canary.edge.model.rows import ChangeRow, Scored, ScoreRow
from canary.edge.model.terms import ACTIONS, DIRECTIONS, HORIZONS, Action, Direction
from canary.edge.review.arithmetic import ZERO, grouped, known, money_coverage, total
from canary.edge.review.valuation.benchmarks import Stretch


class Sample:
    """A group's decisions at one horizon. `changes` and `scores` are those that are scored."""

    def __init__(self, changes: Sequence[ChangeRow], scores: Sequence[ScoreRow]) -> None:
        self.reasons = [score.reason for score in scores]
        self.is_scored = is_scored = [not reason for reason in self.reasons]
        self.changes = list(compress(changes, is_scored))
        self.scores = list(compress(scores, is_scored))
        self.impacts = known([score.decision_impact_base for score in self.scores])
        self.size = total(known([change.execution_notional_base for change in self.changes]))

    @cached_property
    def ascending(self) -> list[Decimal]:
        """The impacts, sorted once: a median then only has to merge such runs."""
        return sorted(self.impacts)

    @cached_property
    def total(self) -> Decimal | None:
        return total(self.impacts)

    @cached_property
    def stretches(self) -> Counter[Stretch]:
        days = [change.trading_day for change in self.changes]
        return Counter(zip(days, [score.horizon_day for score in self.scores], strict=True))

    @property
    def exclusions(self) -> dict[str, int]:
        return dict(sorted(Counter(filter(None, self.reasons)).items()))


@dataclass(frozen=True)
class Group:
    changes: Sequence[ChangeRow]
    scores: dict[int, Sequence[ScoreRow]]
    """By horizon, each in the order of `changes`."""

    @classmethod
    def of(cls, rows: Sequence[Scored]) -> "Group":
        scores = [row.scores for row in rows]
        return cls(
            [row.change for row in rows],
            {sessions: [each[at] for each in scores] for at, sessions in enumerate(HORIZONS)},
        )

    @cached_property
    def samples(self) -> dict[int, Sample]:
        return {sessions: Sample(self.changes, each) for sessions, each in self.scores.items()}

    @cached_property
    def sizes(self) -> list[Decimal | None]:
        """Each change's execution notional."""
        return [change.execution_notional_base for change in self.changes]

    @cached_property
    def largest_first(self) -> list[int]:
        """Places in `changes`, by execution notional."""
        sizes = [size or ZERO for size in self.sizes]
        return sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True)

    @cached_property
    def known_sizes(self) -> list[Decimal]:
        return known(self.sizes)

    @cached_property
    def known_size(self) -> Decimal | None:
        return total(self.known_sizes)


Groups = dict[tuple[Action, Direction], Group]


def by_action_and_direction(eligible: Sequence[Scored]) -> Groups:
    rows = grouped(((row.change.action, row.change.direction), row) for row in eligible)
    order = [(action, direction) for action in ACTIONS for direction in DIRECTIONS]
    return {key: Group.of(rows[key]) for key in order if key in rows}


def size_coverage(parts: Iterable[Decimal | None], groups: Iterable[Group]) -> Decimal | None:
    """The parts' share of the groups' traded money."""
    traded, unsized = ZERO, 0
    for group in groups:
        traded += group.known_size or ZERO
        unsized += len(group.sizes) - len(group.known_sizes)
    return money_coverage(sum(known(parts), ZERO), traded, unsized)
