"""The three option scopes, counted over every row and listed up to a cap."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeVar

from canary.edge.model.options import (
    Cycle,
    Cycles,
    Episode,
    Leg,
    OpenOptions,
    OpenPosition,
    OptionCoverage,
    Options,
    RealizedOptions,
)
from canary.edge.model.rows import CycleRow, OpenOptionRow
from canary.edge.review.arithmetic import ZERO, known, total
from canary.edge.review.ledger import Ledger, Span
from canary.edge.review.options.cycles import Positions, option_positions
from canary.edge.review.options.episodes import Activity, is_realizing, option_activity
from canary.edge.review.options.held import open_options
from canary.edge.review.protection import Protection

MAX_LISTED = 20

Row = TypeVar("Row")


@dataclass(frozen=True)
class OptionBook:
    summary: Options
    realized: list[Activity]
    held: list[OpenOptionRow]
    cycles: list[CycleRow]


def option_book(ledger: Ledger, span: Span, protection: Protection) -> OptionBook:
    activity = option_activity(ledger, span)
    realized = [each for each in activity if is_realizing(each.episode)]
    day, held = open_options(ledger)
    positions = option_positions(ledger, span, protection)
    listed = _listed(held, lambda row: (row.open_pnl_base, row.id))
    summary = Options(
        coverage=_coverage(activity),
        realized=_realized(realized),
        open=OpenOptions(
            **_counts([(row.open_pnl_base, row.pnl_status) for row in held], len(listed)),
            snapshot_date=day,
            positions=[OpenPosition(**row._asdict()) for row in listed],
        ),
        cycles=_cycles(positions),
    )
    return OptionBook(summary, realized, held, positions.completed)


def _coverage(activity: Sequence[Activity]) -> OptionCoverage:
    episodes = [each.episode for each in activity]
    lifecycles = Counter(episode.lifecycle for episode in episodes)
    return OptionCoverage(
        execution_episodes=len(episodes) - lifecycles["event"],
        opening_episodes=lifecycles["opening"],
        opening_only_zero_episodes=sum(
            each.pnl_status == "complete" and not each.realized_pnl_base
            for each in episodes
            if each.lifecycle == "opening"
        ),
        closing_episodes=lifecycles["closing"],
        mixed_episodes=lifecycles["mixed"],
        unknown_episodes=lifecycles["unknown"],
        event_episodes=lifecycles["event"],
    )


def _realized(realized: Sequence[Activity]) -> RealizedOptions:
    results = [(each.episode.realized_pnl_base, each.episode.pnl_status) for each in realized]
    listed = _listed(realized, lambda each: (each.episode.realized_pnl_base, each.episode.id))
    return RealizedOptions(
        **_counts(results, len(listed)),
        partial_count=sum(status == "partial" for _, status in results),
        episodes=[
            Episode(**episode._asdict(), legs=[Leg(**leg._asdict()) for leg in legs])
            for episode, legs in listed
        ],
    )


def _cycles(positions: Positions) -> Cycles:
    rows = positions.completed
    listed = _listed(rows, lambda row: (row.realized_pnl_base or ZERO, row.id))
    return Cycles(
        completed_count=len(rows),
        complete_pnl_count=sum(row.pnl_status == "complete" for row in rows),
        open_contract_count=positions.open_contracts,
        excluded_contracts=positions.excluded_contracts,
        reasons=dict(sorted(positions.reasons.items())),
        known_pnl_base=total(known(row.realized_pnl_base for row in rows)),
        truncated=len(rows) > len(listed),
        cycles=[Cycle(**row._asdict()) for row in listed],
    )


def _counts(results: Sequence[tuple[Decimal | None, str]], listed: int) -> dict[str, Any]:
    amounts = known(amount for amount, _ in results)
    statuses = Counter(status for _, status in results)
    return {
        "known_pnl_base": total(amounts),
        "positive_count": sum(amount > 0 for amount in amounts),
        "negative_count": sum(amount < 0 for amount in amounts),
        "flat_count": sum(amount == 0 for amount in amounts),
        "complete_count": statuses["complete"],
        "unavailable_count": statuses["unavailable"],
        "total_count": len(results),
        "truncated": len(results) > listed,
    }


def _listed(rows: Sequence[Row], figure: Callable[[Row], tuple[Decimal | None, str]]) -> list[Row]:
    """The largest results, with the last seat kept so that neither gains nor losses vanish."""
    figures = [
        (pnl, row_id, row) for row in rows for pnl, row_id in [figure(row)] if pnl is not None
    ]
    ranked = sorted(figures, key=lambda each: (-abs(each[0]), each[1]))
    kept, rest = ranked[:MAX_LISTED], ranked[MAX_LISTED:]
    for sign in (1, -1):
        if not any(pnl * sign > 0 for pnl, _, _ in kept):
            kept[-1:] = [each for each in rest if each[0] * sign > 0][:1] or kept[-1:]
    return [row for _, _, row in kept]
