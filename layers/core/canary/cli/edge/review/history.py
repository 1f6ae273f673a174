"""Earlier reviews, and what is new since one of them."""

from canary.cli.edge.words import figure, show_movements, table_with_ids
from canary.cli.page import Page
from canary.common.figures import number
from canary.edge.model.history import Decision, Since, SnapshotList
from canary.edge.model.labels import REASONS, state_text
from canary.edge.model.review import Review
from canary.edge.model.terms import SHORT_ID, sessions_text

_SHOWN = 15
_FIGURES = {
    "delta_quantity": "quantity",
    "execution_vwap": "average price",
    "direct_costs_base": "costs",
    "realized_pnl_base": "realized P/L",
    "equity_base": "equity",
    "flow_base": "flows",
}


def show_snapshots(page: Page, listing: SnapshotList) -> None:
    if not listing.snapshots:
        state = state_text(listing.state, listing.reason)
        page.paragraph(f"There is no review to list. State: {state}. `canary edge` says more.")
        return
    rows = [
        (
            each.id,
            f"{each.built_at:%Y-%m-%d %H:%M}",
            str(each.as_of),
            f"{each.trade_changes:,}",
            "current" * each.current,
        )
        for each in listing.snapshots
    ]
    page.table(rows, "<<<><", header=("Snapshot", "Built (UTC)", "As of", "Changes", ""))


def show_since(page: Page, review: Review) -> None:
    since = review.since
    if since is None:
        page.paragraph("This is the first review, so there is nothing to compare it with.")
        return
    page.title(f"From the review as of {since.as_of} to the one as of {review.as_of}")
    page.paragraph(f"{since.snapshot_id} to {review.snapshot_id}", "dim")
    _show_result(page, since, review)
    counts = (since.new_count, since.matured_count, since.restated_count, since.removed_count)
    more = (since.new_movement_count, since.repriced_count, since.revised, since.new_option_ids)
    if not any((*counts, *more)):
        page.paragraph("No decision, movement or score is new.")
        return
    _heading(page, "New decisions", since.new_count)
    table_with_ids(page, [(*_named(e), e.change_id) for e in since.new_changes[-_SHOWN:]], "<<<<")
    moved = since.new_movements[-_SHOWN:]
    show_movements(page, moved, _counted("New movements", since.new_movement_count))
    _heading(page, "Horizons matured or newly scored", since.matured_count)
    matured = [
        (
            *_named(e),
            sessions_text(e.sessions),
            REASONS[e.reason] if e.reason else figure(e.decision_impact_base),
        )
        for e in since.matured[-_SHOWN:]
    ]
    page.table(matured, "<<<<>")
    if since.repriced_count:
        page.heading(f"Changes priced anew: {since.repriced_count:,}")
    if since.revised:
        page.heading(f"New figures for: {'; '.join(since.revised)}")
    _heading(page, "Figures restated", since.restated_count)
    restated = [
        (str(e.day), e.symbol or "", _FIGURES[e.figure], number(e.before), "to", number(e.after))
        for e in since.restated[-_SHOWN:]
    ]
    page.table(restated, "<<<><>")
    if since.removed_count:
        _heading(page, "Decisions no longer in the evidence", since.removed_count)
        page.table(map(_named, since.removed[-_SHOWN:]), "<<<")
    if since.new_option_ids:
        page.heading("New option results, for `canary edge --option ID`")
        page.paragraph(", ".join(each[:SHORT_ID] for each in since.new_option_ids[-_SHOWN:]))
        if len(since.new_option_ids) > _SHOWN:
            page.paragraph(f"These are the latest {_SHOWN}.", "dim")


def _show_result(page: Page, since: Since, review: Review) -> None:
    page.blank()
    assert review.sentences
    page.labelled("Account", review.sentences.since, style="bold")


def _heading(page: Page, text: str, count: int) -> None:
    page.heading(_counted(text, count))


def _counted(text: str, count: int) -> str:
    return f"{text}: {count:,}" + f" (the latest {_SHOWN})" * (count > _SHOWN)


def _named(decision: Decision) -> tuple[str, str, str]:
    what = f"{decision.action} {decision.direction}"
    return decision.executed_at[:10], decision.symbol or "?", what
