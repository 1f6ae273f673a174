"""The cells and small tables that the review's commands share."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from canary.cli.output import print_heading, print_paragraph, print_table
from canary.common.figures import money, number, percent
from canary.edge.model.changes import BenchmarkMove, BenchmarkSummary, PositionMovement
from canary.edge.model.labels import REASONS, label, state_text
from canary.edge.model.review import Finding, Review
from canary.edge.model.terms import SHORT_ID, PnlStatus
from canary.edge.queries.sentences.events import movement_kind

NONE = "-"
Cells = Sequence[str | None]


def figure(value: Decimal | None) -> str:
    """For a table, where a dash is a figure that does not exist."""
    return NONE if value is None else money(value)


def unless_zero(value: Decimal | None) -> str:
    return "" if value == 0 else money(value)


def in_part(status: PnlStatus) -> str:
    return "in part" * (status == "partial")


def reasons_text(counts: Mapping[str, int]) -> str:
    ordered = sorted(counts.items(), key=lambda each: -each[1])
    return "; ".join(f"{label(REASONS, reason)} ({count:,})" for reason, count in ordered)


def market_text(found: Sequence[BenchmarkMove | BenchmarkSummary], missing: Sequence[str]) -> str:
    moves = []
    for each in found:
        if isinstance(each, BenchmarkMove):
            change, points = each.change_pct, each.change_points
        else:
            change, points = each.median_change_pct, each.median_change_points
        detail = "" if points is None else f" ({money(points)} points)"
        moves.append(f"{each.key.upper()}\N{NO-BREAK SPACE}{percent(change)}{detail}")
    if missing:
        moves.append(f"no closes for {', '.join(key.upper() for key in missing)}")
    return ", ".join(moves)


def show_title(review: Review) -> None:
    state, sentences = f"State: {state_text(review.state, review.reason)}", review.sentences
    print_paragraph(f"{sentences.period if sentences else 'No review to show.'} {state}", "bold")
    print_paragraph(sentences.coverage if sentences else None)


def show_rows(
    heading: str,
    heads: Sequence[str],
    rows: Iterable[Cells],
    *,
    words: int = 1,
    total_count: int = 0,
    label: str = "",
) -> None:
    """A table without its empty columns, such as the account's, and nothing at all without rows."""
    if not (cells := [[cell or "" for cell in row] for row in rows]):
        return
    if heading:
        print_heading(heading)
    columns = enumerate(zip(*cells, strict=True))
    kept = [at for at, column in columns if not set(column) <= {"", NONE}]
    filled = ([row[at] for at in kept] for row in cells)
    names = [heads[at] for at in kept] if heads else []
    print_table(names, filled, words=sum(at < words for at in kept), label=label)
    if total_count > len(cells):
        listed = f"{len(cells):,} of {total_count:,} are listed."
        print_paragraph(f"{listed} `canary export` writes every row.", "dim")


def finding_row(each: Finding) -> Cells:
    return (
        each.executed_at[:10],
        each.symbol or "?",
        f"{each.action} {each.direction}",
        money(each.decision_impact_base),
        percent(each.decision_impact_pct, 1),
        each.change_id[:SHORT_ID],
    )


def show_movements(movements: Iterable[PositionMovement]) -> None:
    heads = ("Date", "Account", "Symbol", "Kind", "Quantity", "Price", "Realized", "To end")
    rows = (
        (
            str(each.date),
            each.account,
            each.symbol or "?",
            movement_kind(each),
            number(each.quantity, 4, signed=True),
            number(each.price, 4) if each.price else "",
            money(each.realized_pnl_base) if each.realized_pnl_base else "",
            money(each.to_end_base) if each.to_end_base else "",
        )
        for each in movements
    )
    show_rows("Movements, which were no decisions", heads, rows, words=4)
