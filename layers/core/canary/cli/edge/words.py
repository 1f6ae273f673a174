"""The phrases and small tables that the review's views share."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal

from canary.cli.page import Page
from canary.common.figures import money, number, percent
from canary.edge.model.changes import BenchmarkMove, BenchmarkSummary, PositionMovement
from canary.edge.model.labels import REASONS, label, state_text
from canary.edge.model.review import Finding, Review
from canary.edge.model.sentences import Sentences
from canary.edge.model.summaries import Unscored
from canary.edge.model.terms import SHORT_ID, Scope
from canary.edge.queries.sentences.events import movement_kind

NONE = "-"


def figure(value: Decimal | None) -> str:
    """For a table, where a dash is a figure that does not exist."""
    return NONE if value is None else money(value)


def status_text(status: str) -> str:
    return "" if status == "complete" else status


def days_text(window: Scope, first: date | None, last: date | None) -> str:
    return f"{first} to {last}" if window == "period" else f"{window[:-1]} days to {last}"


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


def table_with_ids(page: Page, rows: Sequence[Sequence[str]], align: str) -> None:
    """The last column holds ids, which are shortened where whole ones would not fit."""
    if not page.fits(rows):
        rows = [[*row[:-1], row[-1][:SHORT_ID]] for row in rows]
    page.table(rows, align)


def show_filled(
    page: Page, header: Sequence[str], rows: Sequence[Sequence[str]], names: int = 1
) -> None:
    """Names, then columns of figures, without those columns that hold none."""
    kept = [at for at in range(len(header)) if any(row[at] not in ("", NONE) for row in rows)]
    if rows:
        header, *rows = ([row[at] for at in kept] for row in (header, *rows))
        page.table(rows, ("<" * names).ljust(len(kept), ">"), header=header)


def show_more(page: Page, listed: int, total: int) -> None:
    if total > listed:
        page.paragraph(
            f"{listed:,} of {total:,} are listed. `canary export` writes every row.", "dim"
        )


def show_title(page: Page, review: Review, said: Sentences) -> None:
    page.title(f"{said.period} State: {state_text(review.state, review.reason)}")
    page.paragraph(said.coverage or "")


def finding_rows(findings: Sequence[Finding]) -> list[tuple[str, ...]]:
    return [
        (
            each.executed_at[:10],
            each.symbol or "?",
            f"{each.action} {each.direction}",
            money(each.decision_impact_base),
            percent(each.decision_impact_pct, 1),
            each.change_id[:SHORT_ID],
        )
        for each in findings
    ]


def unscored_row(each: Unscored) -> tuple[str, ...]:
    return (
        each.executed_at[:10],
        each.symbol or "?",
        f"{each.action} {each.direction}",
        money(each.execution_notional_base, signed=False),
        label(REASONS, each.reason),
        each.change_id,
    )


def show_unscored(page: Page, unscored: Sequence[Unscored]) -> None:
    rows = list(map(unscored_row, unscored))
    if page.fits([[*row[:-1], row[-1][:SHORT_ID]] for row in rows]):
        table_with_ids(page, rows, "<<<><<")
    else:
        page.table([row[:-1] for row in rows], "<<<><")


def show_movements(
    page: Page,
    movements: Sequence[PositionMovement],
    heading: str = "Movements, which were no decisions",
) -> None:
    if not movements:
        return
    page.heading(heading)
    header = ("Date", "Symbol", "Kind", "Quantity", "Price", "Realized", "To end")
    rows = [
        (
            str(each.date),
            each.symbol or "?",
            movement_kind(each),
            number(each.quantity, 4, signed=True),
            number(each.price, 4) if each.price else "",
            money(each.realized_pnl_base) if each.realized_pnl_base else "",
            money(each.to_end_base) if each.to_end_base else "",
        )
        for each in movements
    ]
    show_filled(page, header, rows, names=3)
