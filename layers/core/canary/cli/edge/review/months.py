"""`canary edge --months`: the result of each month and year, or else of each statement."""

from canary.cli.edge.tables import NONE, Cells, show_rows, show_title, unless_zero
from canary.cli.output import print_paragraph, say
from canary.common.figures import money, percent
from canary.edge.model.account import AccountCalendar, CalendarRow
from canary.edge.model.labels import BASES
from canary.edge.model.review import Review
from canary.edge.model.sentences import Sentences

_HEADS = ("P/L", "Flows", "Equity", "Return", "SPY")
_NO_MONTHS = "Months take daily equity, which a Flex statement with Net Asset Value has."


def show_months(review: Review, sentences: Sentences, calendar: AccountCalendar) -> None:
    show_title(review)
    for text in (sentences.result, *sentences.cautions):
        print_paragraph(text)
    rows = sorted([*calendar.months, *calendar.years], key=lambda row: f"{row.period}~")
    for name, listed in (("Month", rows), ("Statement", calendar.statements)):
        if listed:
            say()
        show_rows("", (name, *_HEADS), map(_cells, listed))
    every = [*rows, *calendar.statements]
    basis = any(row.index_pct is not None for row in every) and calendar.index_basis
    notes = {
        "* Only some of its days.": any(row.partial for row in every),
        "Returns are time-weighted.": every,
        f"SPY is {BASES.get(basis or '')}.": basis,
        _NO_MONTHS: calendar.statements or not (rows or any(e.reason for e in review.by_account)),
    }
    print_paragraph(" ".join(note for note, applies in notes.items() if applies), "dim")


def _cells(row: CalendarRow) -> Cells:
    return (
        row.period + "*" * row.partial,
        money(row.profit_loss_base),
        unless_zero(row.flows_base),
        money(row.ending_equity_base, signed=False),
        percent(row.time_weighted_pct),
        NONE if row.index_pct is None else percent(row.index_pct),
    )
