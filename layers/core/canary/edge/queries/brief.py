"""The review in a few lines: the account first, then the decisions, then every next step."""

from datetime import date

from canary.common.figures import counted
from canary.edge.model.review import Brief, Review
from canary.edge.model.sentences import Sentences


def brief_of(review: Review, today: date) -> Brief:
    age = (today - review.as_of).days if review.as_of else None
    steps = review.setup.steps if review.setup else []
    state = f"State: {review.state}" + (f" ({review.reason})." if review.reason else ".")
    lines = [state]
    if sentences := review.sentences:
        ago = f", {counted(age, 'day')} ago" if age and age > 0 else ""
        evidence = f"Evidence runs to {review.as_of}{ago}."
        lines = [*_figures(review, sentences), state, evidence, *sentences.notes]
    result = review.attribution
    return Brief(
        **{name: value for name, value in review if name in Brief.model_fields},
        days_since_as_of=age,
        profit_loss_base=result.profit_loss_base if result else None,
        rebuilt=bool(result and result.rebuilt),
        lines=[*lines, *(f"Next: {step}" for step in steps)],
    )


def _figures(review: Review, sentences: Sentences) -> list[str]:
    accounts = zip(review.by_account, sentences.accounts, strict=True)
    habits = review.habits.rows if review.habits else []
    lines = [
        (f"{sentences.period} ", sentences.result),
        *(("", text) for text in (sentences.coverage, sentences.equity, *sentences.cautions)),
        *((f"{each.label}: ", f"{text} {each.headline_sentence}") for each, text in accounts),
        ("", sentences.translation),
        ("Return: ", sentences.returns),
        ("", sentences.index_fund),
        ("", sentences.year_to_date),
        ("Drawdown: ", sentences.drawdown),
        ("Largest sources: ", sentences.sources),
        ("", sentences.other_sources),
        ("", sentences.unvalued),
        ("Trading: ", sentences.trading),
        ("Largest movement: ", sentences.movement),
        ("Stocks: ", sentences.stocks),
        ("Options: ", sentences.options),
        *(("", sentences.habits[each.key]) for each in habits if each.beyond_chance),
        ("", None if review.by_account else review.headline_sentence),
    ]
    return [label + text for label, text in lines if text]
