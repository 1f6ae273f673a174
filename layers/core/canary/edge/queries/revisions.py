"""How a review differs from an earlier one: decisions, matured horizons and restated figures."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import Any

from canary.edge.model.history import Decision, Matured, Restated
from canary.edge.model.rows import ChangeRow, Scored, ScoreRow
from canary.edge.model.terms import HORIZONS
from canary.edge.review.arithmetic import sum_if_known
from canary.edge.review.ledger.posting import moment_text
from canary.edge.store.change_table import ChangeTable
from canary.edge.store.snapshots import Contents

MAX_LISTED = 200

_CHANGE_FIGURES = ("delta_quantity", "execution_vwap", "direct_costs_base")


def revisions(then: Contents, now: Contents) -> dict[str, Any]:
    """Fields of `Since`. What left the window is not news."""
    before, after = (ChangeTable.of(each).rows() for each in (then, now))
    first_day = now.figures.requested_from
    old = {each.change.id: each for each in before}
    ids = {change.id for change, _ in after}
    new = [change for change, _ in after if change.id not in old]
    gone = [c for c, _ in before if c.id not in ids and c.statement_day >= first_day]
    kept = [(old[each.change.id], each) for each in after if each.change.id in old]
    matured, repriced = [], set()
    for (_, earlier_scores), (change, scores) in kept:
        for sessions, earlier, score in zip(HORIZONS, earlier_scores, scores, strict=True):
            if _has_matured(earlier, score):
                matured.append((change, sessions, score))
            elif earlier.horizon_close != score.horizon_close:
                repriced.add(change.id)
    restated = sorted(_restated(kept, then, now), key=lambda each: each.day)
    old_options = set(then.table("episodes")["id"].to_pylist())
    new_options = [e for e in now.table("episodes")["id"].to_pylist() if e not in old_options]
    seen = {row.id for row in then.rows("movements")}
    moved = [row for row in now.rows("movements") if row.id not in seen]
    result = now.figures.attribution.profit_loss_base
    same_base = then.figures.base_currency == now.figures.base_currency
    was = then.figures.attribution.profit_loss_base if same_base else None
    return {
        "new_movement_count": len(moved),
        "new_movements": moved[-MAX_LISTED:],
        "profit_loss_before_base": was,
        "profit_loss_change_base": None if was is None else sum_if_known([result, -was]),
        "revised": _revised(then, now) if then.figures.as_of == now.figures.as_of else [],
        "new_count": len(new),
        "matured_count": len(matured),
        "repriced_count": len(repriced),
        "restated_count": len(restated),
        "removed_count": len(gone),
        "new_changes": latest_decisions(new),
        "matured": [
            Matured(**_decision_fields(change), sessions=sessions, **score._asdict())
            for change, sessions, score in matured[-MAX_LISTED:]
        ],
        "restated": restated[-MAX_LISTED:],
        "removed": latest_decisions(gone),
        "new_option_ids": new_options[-MAX_LISTED:],
    }


def _revised(before: Contents, after: Contents) -> list[str]:
    """Closes, rates or a fuller statement change these without any new decision."""

    def views(contents: Contents) -> dict[str, Any]:
        review = contents.figures
        returns = review.returns
        return {
            "the account's result": review.attribution,
            "trading against not trading": review.against_not_trading,
            "the same flows in index funds": [fund.profit_loss_base for fund in returns.benchmarks],
            "the market beside each score": contents.table("benchmarks"),
        }

    then = views(before)
    return [name for name, view in views(after).items() if view != then[name]]


def _has_matured(earlier: ScoreRow, score: ScoreRow) -> bool:
    return earlier.reason != score.reason and (
        score.reason is None or earlier.reason == "missing_horizon"
    )


def latest_decisions(changes: Sequence[ChangeRow]) -> list[Decision]:
    return [Decision(**_decision_fields(change)) for change in changes[-MAX_LISTED:]]


def _decision_fields(change: ChangeRow) -> dict[str, Any]:
    return change._asdict() | {
        "change_id": change.id,
        "executed_at": moment_text(change.trading_day, change.time),
        "quantity": change.delta_quantity,
        "price": change.execution_vwap,
    }


def _restated(
    kept: Sequence[tuple[Scored, Scored]], before: Contents, after: Contents
) -> Iterator[Restated]:
    for (was, _), (now, _) in kept:
        yield from _moved(was, now, _CHANGE_FIGURES, now.trading_day, now.id, now.symbol)
    episodes = {episode.id: episode for episode in before.rows("episodes")}
    for episode in after.rows("episodes"):
        day = date.fromisoformat(episode.activity_from[:10])
        earlier = episodes.get(episode.id, episode)
        figures = ["realized_pnl_base"]
        yield from _moved(earlier, episode, figures, day, episode.id, episode.underlying)
    days = {row.day: row for row in before.rows("equity")}
    # A row's flows are those since the row before, so they compare only over the same span.
    spans = set(pairwise(days))
    for previous, row in pairwise([None, *after.rows("equity")]):
        if row and row.day >= after.figures.requested_from:
            same_span = previous and (previous.day, row.day) in spans
            figures = ["equity_base", "flow_base"] if same_span else ["equity_base"]
            yield from _moved(days.get(row.day, row), row, figures, row.day)


def _moved(
    was: Any,
    now: Any,
    figures: Sequence[str],
    day: date,
    row_id: str | None = None,
    symbol: str | None = None,
) -> Iterator[Restated]:
    """A figure that was unknown on one side has been completed, not restated."""
    for figure in figures:
        old, new = getattr(was, figure), getattr(now, figure)
        if old != new and old is not None and new is not None:
            yield Restated(id=row_id, symbol=symbol, day=day, figure=figure, before=old, after=new)
