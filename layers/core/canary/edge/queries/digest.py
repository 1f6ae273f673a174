"""The last week in a few lines: its result, what happened, and what needs attention."""

from datetime import date, timedelta

from canary.common.figures import counted
from canary.edge.model.labels import state_text
from canary.edge.model.queries import DigestQuery, EdgeQuery
from canary.edge.model.review import Digest, Review
from canary.edge.queries.reader import EdgeReader
from canary.edge.queries.sentences.events import events_of

_WEEK = timedelta(days=7)
_STALE_DAYS = 5
"""A weekend and two closed days."""
_NAMED = 3


def digest_of(
    reader: EdgeReader, query: DigestQuery, today: date, after: date | None = None
) -> Digest:
    """Of the statements' last seven days, or of those `after` a day."""
    asked = reader.all_unless_chosen(EdgeQuery(**dict(query)))
    review, lines = reader.review(asked), []
    if review.as_of:
        since = str(after or review.as_of - _WEEK)
        review = reader.review(asked.model_copy(update={"since": since}))
        lines = _week(reader, asked, review)
    attention = _attention(review, today)
    title = f"the week to {review.as_of}" if review.as_of else "no review"
    return Digest(
        state=review.state,
        reason=review.reason,
        as_of=review.as_of,
        base_currency=review.base_currency,
        profit_loss_base=review.since.profit_loss_since_base if review.since else None,
        title=f"Canary: {title}" + ", needs attention" * bool(attention),
        lines=[*lines, *attention],
    )


def _week(reader: EdgeReader, query: EdgeQuery, review: Review) -> list[str]:
    since, sentences = review.since, review.sentences
    assert since and sentences  # noqa: PT018
    own = (each.label for each in review.accounts if each.key == review.account_key)
    lines = [f"{next(own, 'All accounts')}: {sentences.since}"]
    if len(review.by_account) > 1 and since.first <= since.last:
        lines += _each_account(reader.review(query.model_copy(update={"start": since.first})))
    lines += filter(None, [sentences.year_to_date])
    for label, texts, in_all in events_of(since, review.base_currency, with_days=False):
        latest = texts[-_NAMED:]
        earlier = f"; and {in_all - len(latest):,} earlier" * (in_all > len(latest))
        lines += [f"{label}: {'; '.join(reversed(latest))}{earlier}."] * bool(texts)
    return lines


def _each_account(week: Review) -> list[str]:
    if (sentences := week.sentences) is None:
        return []
    results = zip(week.by_account, sentences.accounts, strict=True)
    lines = [f"{account.label}: {result}" for account, result in results]
    has_moved = any(each.entered_on or each.left_on or each.reason for each in week.by_account)
    return [*lines, *filter(None, [sentences.translation]), *sentences.cautions * has_moved]


def _attention(review: Review, today: date) -> list[str]:
    lines = []
    if review.as_of and (age := (today - review.as_of).days) > _STALE_DAYS:
        lines.append(f"Attention: the statements end {counted(age, 'day')} ago.")
    if review.state != "current":
        steps = review.setup.steps[:_NAMED] if review.setup else []
        lines += [f"Attention: {state_text(review.state, review.reason)}.", *steps]
    return lines
