"""The option scopes of a period, each counted over every row and listed up to a cap."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from heapq import nsmallest
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from canary.common.record import rounded_or_none
from canary.edge.model.changes import PositionMovement
from canary.edge.model.options import (
    Cycle,
    Cycles,
    EndedOption,
    EndedOptions,
    Episode,
    Leg,
    OpenOptions,
    OpenPosition,
    OpenPositionDetail,
    Options,
    RealizedOptions,
)
from canary.edge.model.rows import EpisodeRow, LegRow
from canary.edge.model.terms import OPTION_CLASSES
from canary.edge.review.arithmetic import ZERO, known, sum_if_known, total
from canary.edge.review.ledger.ledger import History, Ledger
from canary.edge.review.ledger.totals import StatedTotals
from canary.edge.review.options.completed import Completed, completed_positions, ended_positions
from canary.edge.review.options.episodes import Activity, is_in_an_episode, option_activity
from canary.edge.review.options.open import open_options
from canary.edge.review.period import Period

MAX_LISTED = 20
Row = TypeVar("Row")


class OptionsView(NamedTuple):
    options: Options
    episodes: list[EpisodeRow]
    legs: list[LegRow]
    open_options: list[OpenPositionDetail]
    cycles: list[Cycle]
    ended_options: list[EndedOption]


def options_view(
    ledger: Ledger, period: Period, movements: Iterable[PositionMovement]
) -> OptionsView:
    options = [h for h in ledger.histories.values() if h.contract.asset_class in OPTION_CLASSES]
    activity, completed = option_activity(options, period), completed_positions(options, period)
    day, held = open_options(ledger, period.last)
    ended = ended_positions(options, period, movements)
    in_all = _realized_in_all(ledger, options, period)
    summary = options_summary(activity, in_all, (day, held), completed, ended)
    return OptionsView(summary, activity.episodes, activity.legs, held, completed.rows, ended)


def options_summary(
    activity: Activity,
    realized_in_all: Decimal | None,
    held: tuple[date | None, Sequence[OpenPositionDetail]],
    completed: Completed,
    ended: Sequence[EndedOption],
) -> Options:
    return Options(
        coverage=activity.coverage,
        realized=_realized(activity, realized_in_all),
        open=_open(*held),
        cycles=_cycles(completed),
        ended=_ended(ended),
    )


def _realized_in_all(ledger: Ledger, options: Iterable[History], period: Period) -> Decimal | None:
    unclassified = (each for each in ledger.histories.values() if not each.contract.asset_class)
    if not ledger.lists_all_trades(period) or any(each.listed_in(period) for each in unclassified):
        return None
    postings = [each for history in options for each in history.listed_in(period)]
    # An opening realizes nothing, whether or not its row says so.
    realizing = [p for p in postings if is_in_an_episode(p) and (p.realized or p.open_close != "O")]
    totals = StatedTotals(ledger.reports.base_totals, period)
    return rounded_or_none(totals.of_trades("realized", realizing))


def _realized(activity: Activity, in_all: Decimal | None) -> RealizedOptions:
    results = [(each.realized_pnl_base, each.pnl_status) for each in activity.episodes]
    listed = _listed(activity.episodes, attrgetter("realized_pnl_base", "id"))
    legs: dict[str, list[Leg]] = {each.id: [] for each in listed}
    for leg in activity.legs:
        if leg.episode_id in legs:
            legs[leg.episode_id].append(Leg(**leg._asdict()))
    return RealizedOptions(
        **_counts(results, len(listed)),
        total_base=in_all,
        partial_count=sum(status == "partial" for _, status in results),
        episodes=[Episode(**each._asdict(), legs=legs[each.id]) for each in listed],
    )


def _open(day: date | None, rows: Sequence[OpenPositionDetail]) -> OpenOptions:
    listed = _listed(rows, attrgetter("open_pnl_base", "id"))
    return OpenOptions(
        **_counts([(row.open_pnl_base, row.pnl_status) for row in rows], len(listed)),
        snapshot_date=day,
        positions=[OpenPosition(**dict(row)) for row in listed],
    )


def _ended(rows: Sequence[EndedOption]) -> EndedOptions:
    largest = nsmallest(MAX_LISTED, rows, key=lambda row: (-abs(row.premium_base or ZERO), row.id))
    return EndedOptions(
        total_count=len(rows),
        count_by_ending=dict(sorted(Counter(row.ending for row in rows).items())),
        known_pnl_base=total(known(row.realized_pnl_base for row in rows)),
        premium_base=rounded_or_none(sum_if_known(r.premium_base for r in rows)) if rows else None,
        truncated=len(rows) > len(largest),
        positions=largest,
    )


def _cycles(positions: Completed) -> Cycles:
    rows = positions.rows
    listed = _listed(rows, lambda row: (row.realized_pnl_base or ZERO, row.id))
    return Cycles(
        completed_count=len(rows),
        complete_pnl_count=sum(row.pnl_status == "complete" for row in rows),
        open_contract_count=positions.open_contracts,
        excluded_contracts=positions.excluded_contracts,
        reasons=dict(sorted(positions.reasons.items())),
        known_pnl_base=total(known(row.realized_pnl_base for row in rows)),
        truncated=len(rows) > len(listed),
        cycles=listed,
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
