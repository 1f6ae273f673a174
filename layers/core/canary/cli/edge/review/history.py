"""Earlier reviews, and what has happened since one of them, or since any day."""

import sys
from collections.abc import Sequence

from canary.cli.edge.tables import figure, show_rows
from canary.cli.output import print_paragraph, print_section, say
from canary.common.figures import counted, money, number
from canary.edge.model.history import Since, SnapshotList
from canary.edge.model.labels import REASONS, state_text
from canary.edge.model.review import Review
from canary.edge.model.sentences import Sentences
from canary.edge.model.terms import sessions_text
from canary.edge.queries.sentences.events import (
    Events,
    contract_name,
    dated,
    events_of,
    trade_text,
)

_SHOWN = 10
_FIGURES = {
    "delta_quantity": "quantity",
    "execution_vwap": "average price",
    "direct_costs_base": "costs",
    "realized_pnl_base": "realized P/L",
    "equity_base": "equity",
    "flow_base": "flows",
}


def show_snapshots(listing: SnapshotList) -> None:
    if listing.reason == "account_required":
        print_paragraph("Each account has its own snapshots. Choose one with `--account`.")
    elif not listing.snapshots:
        state = state_text(listing.state, listing.reason)
        print_paragraph(f"There is no review to list. State: {state}. `canary edge` says more.")
    rows = (
        (
            each.id,
            f"{each.built_at:%Y-%m-%d %H:%M}",
            str(each.as_of),
            f"{each.trade_changes:,}",
            "current" * each.current,
        )
        for each in listing.snapshots
    )
    show_rows("", ("Snapshot", "Built (UTC)", "As of", "Changes", ""), rows, words=3)


def show_since(review: Review, sentences: Sentences, *, everything: bool) -> None:
    if (since := review.since) is None:
        print_paragraph("This is the first review, so there is nothing to compare it with.")
        return
    most = sys.maxsize if everything else _SHOWN
    print_paragraph(sentences.since, "bold")
    for events in events_of(since, review.base_currency):
        print_section(events.label, *events.latest(most))
    if since.snapshot_id:
        say()
        print_paragraph(f"Beside the review {since.snapshot_id}:", "bold")
        revisions = _revisions(since, review.base_currency)
        for events in revisions:
            print_section(events.label, *events.latest(most))
        if not any(each.texts for each in revisions):
            print_paragraph("No earlier figure has changed.")
    if review.state != "current":
        print_section("Next", review.next_step)


def _revisions(since: Since, base: str | None) -> Sequence[Events]:
    known = {each.change_id for each in since.trades}
    late = [
        dated(each.executed_at, each.account, trade_text(each, base))
        for each in since.new_changes
        if each.change_id not in known and each.executed_at < str(since.first)
    ]
    matured = [
        f"{e.executed_at[:10]} {contract_name(e.symbol)} {e.action} {e.direction}, after "
        f"{sessions_text(e.sessions)}: "
        + (REASONS[e.reason] if e.reason else figure(e.decision_impact_base))
        for e in since.matured
    ]
    restated = [
        f"{e.day} {e.symbol or ''} {_FIGURES[e.figure]}: {number(e.before)} to {number(e.after)}"
        for e in since.restated
    ]
    removed = [dated(e.executed_at, e.account, trade_text(e, base)) for e in since.removed]
    moved = f"The window's P/L moved by {money(since.profit_loss_change_base)}"
    moved += ", with the days that left it" * (since.first <= since.last)
    others = {
        f"{counted(since.repriced_count, 'change')} priced anew.": since.repriced_count,
        f"New figures for {'; '.join(since.revised)}.": since.revised,
        f"{moved}.": since.profit_loss_change_base,
    }
    revised = [text for text, applies in others.items() if applies]
    return [
        Events("Earlier", late, max(len(late), since.new_count - since.trade_count) * bool(late)),
        Events("Scored", matured, since.matured_count),
        Events("Restated", restated, since.restated_count),
        Events("Removed", removed, since.removed_count),
        Events("Revised", revised, len(revised)),
    ]
