"""`canary habits`."""

import sys
from typing import Annotated, Any

import typer

from canary.app.wiring.edge import edge_reader
from canary.cli.common import JsonFlag, home_of
from canary.cli.edge.flags import with_query
from canary.cli.edge.review.summary import show_summary
from canary.cli.edge.tables import figure, show_rows, show_title
from canary.cli.output import print_json, print_paragraph
from canary.common.figures import money, number
from canary.edge.api.replies import part_of
from canary.edge.model.habit_rows import HabitKind
from canary.edge.model.labels import HABITS, PAYMENTS
from canary.edge.model.queries import EdgeQuery, HabitsQuery, PeriodQuery
from canary.edge.model.review import Review
from canary.edge.model.sentences import Sentences
from canary.edge.model.terms import SHORT_ID
from canary.edge.queries.sentences.habits import by_effect

_KINDS: tuple[HabitKind, ...] = ("round_trips", "orders", "payments")
_WRITTEN = 2


@with_query
def command(
    context: typer.Context,
    query: PeriodQuery,
    everything: Annotated[
        bool, typer.Option("--all", help="Also each round trip, order, cycle and payment.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show what you keep doing and what it made, the largest effect first.

    Opening, adding and closing are each set beside SPY and beside chance, and written options
    beside holding the shares. Then come round trips, costs and income.
    """
    reader = edge_reader(home_of(context))
    query = query if as_json else reader.all_unless_chosen(query)
    review = reader.review_with_habits(query.as_query(EdgeQuery))
    rows: dict[str, list[Any]] = {
        kind: reader.habits(query.as_query(HabitsQuery, kind=kind, limit=sys.maxsize)).rows
        for kind in _KINDS * everything
    }
    if as_json:
        listed = {kind: [row.model_dump(mode="json") for row in rows[kind]] for kind in rows}
        print_json(part_of(review, "habits") | ({"rows": listed} if everything else {}))
    elif review.sentences is None:
        show_summary(review)
    else:
        _show(review, review.sentences, sys.maxsize if everything else _WRITTEN)
        if everything:
            _show_cycles(review)
            _show_rows(**rows)


def _show(review: Review, sentences: Sentences, most_written: int) -> None:
    show_title(review)
    lacks_a_total = any(each.reason for each in review.by_account)
    for text in (
        *sentences.cautions * lacks_a_total,
        *by_effect(review, sentences, most_written),
        sentences.round_trips,
        sentences.income,
    ):
        print_paragraph(text)
    shown, written = len(sentences.written_options[:most_written]), review.written_options
    if written and (more := written.symbol_count - shown):
        where = "`--all` has them" if shown == _WRITTEN else "they are the smallest"
        print_paragraph(f"Options were written on {more:,} more: {where}.")
    print_paragraph(sentences.lacking_closes, "bold")
    lacks_something = review.state != "current" or not (sentences.habits or sentences.round_trips)
    if review.state == "action_required" or (lacks_something and not sentences.lacking_closes):
        print_paragraph(review.next_step or "No stock was held or traded in these days.")


def _show_cycles(review: Review) -> None:
    rows = (
        (
            written.symbol,
            written.account,
            f"{each.opened_on} to {each.closed_on or 'now'}",
            f"{each.put_count:,}",
            f"{each.call_count:,}",
            money(each.premium, written.currency),
            figure(each.result),
        )
        for written in (review.written_options.rows if review.written_options else ())
        for each in written.cycles
    )
    heads = ("", "", "", "Puts", "Calls", "Premium", "Result")
    show_rows("The wheels' latest cycles", heads, rows, words=3)


def _show_rows(round_trips: list[Any], orders: list[Any], payments: list[Any]) -> None:
    trips = (
        (
            f"{each.symbol or '?'}{' short' * (each.direction == 'short')}{'*' * each.is_assigned}",
            each.account,
            str(each.opened_on or "unknown"),
            str(each.closed_on or "open"),
            "" if each.days is None else f"{each.days:,}",
            f"{each.add_count:,}",
            money(each.result_base),
            *map(figure, (each.worst_base, each.best_base)),
        )
        for each in round_trips
    )
    heads = ("", "", "From", "To", "Days", "Adds", "Result", "Worst", "Best")
    show_rows("Round trips, the largest first", heads, trips, words=4)
    if any(each.is_assigned for each in round_trips):
        print_paragraph("* An option began or ended it, and its premium is not in here.", "dim")
    for key, label in HABITS.items():
        rows = (
            (
                str(each.day),
                each.account,
                each.symbol or "?",
                number(each.quantity, 4, signed=True),
                money(each.traded_base, signed=False),
                figure(each.result_base),
                each.change_id and each.change_id[:SHORT_ID],
            )
            for each in orders
            if each.key == key
        )
        show_rows(label, ("", "", "", "Quantity", "Traded", "Result", ""), rows, words=3)
    paid = (
        (str(e.day), e.account, PAYMENTS.get(e.kind), e.symbol, money(e.amount, e.currency))
        for e in payments
    )
    show_rows("Payments", (), paid, words=4)
