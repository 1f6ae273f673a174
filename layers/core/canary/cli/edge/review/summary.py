"""The review on one short screen: the account first, then the decisions, then the next steps."""

from canary.cli.edge.words import finding_rows, show_title
from canary.cli.page import Page
from canary.common.figures import counted
from canary.edge.model.labels import state_text
from canary.edge.model.review import Review
from canary.edge.model.sentences import Sentences

_CAUTIONS, _NOTES, _STEPS = 2, 1, 2


def show_summary(page: Page, review: Review) -> None:
    steps = review.setup.steps if review.setup else []
    if (said := review.sentences) is None:
        page.title(f"No review to show. State: {state_text(review.state, review.reason)}")
        page.labelled("Next", *steps)
        return
    show_title(page, review, said)
    page.labelled("Account", said.result, style="bold")
    page.labelled("", said.equity, *said.cautions[:_CAUTIONS])
    page.labelled("Return", said.returns, said.index_fund, said.year_to_date)
    page.labelled("Drawdown", said.drawdown)
    page.labelled("Sources", said.sources, said.other_sources, said.unvalued)
    page.labelled("Trading", said.trading)
    page.labelled("Movement", said.movement)
    page.labelled("Stocks", said.stocks)
    page.labelled("Options", said.options)
    page.labelled("Habits", *said.habits_in_short)
    _show_decisions(page, review, said, is_brief=bool(said.notes or steps))
    page.labelled("Note", *said.notes[:_NOTES])
    page.labelled("Next", *steps[:_STEPS])


def _show_decisions(page: Page, review: Review, said: Sentences, *, is_brief: bool) -> None:
    for account, result in zip(review.by_account, said.accounts, strict=True):
        if account.headline_sentence.startswith("No headline"):
            page.labelled(account.label, f"{result} No headline.")
        else:
            page.labelled(account.label, result, account.headline_sentence)
    if not review.by_account:
        page.labelled("Decisions", review.headline_sentence)
    findings = review.findings[: 1 if is_brief else None]
    page.section("Findings")
    page.table(finding_rows(findings), "<<<>><")
    page.labelled("", *(f"{e.symbol or '?'}: {e.remark}" for e in findings if e.remark))


def show_hints(page: Page, review: Review) -> None:
    """Where the rest is, and above all what the screen had no room for."""
    if (said := review.sentences) is None:
        return
    notes = len(said.cautions[_CAUTIONS:]) + len(said.notes[_NOTES:])
    steps = len(review.setup.steps[_STEPS:]) if review.setup else 0
    hints = [
        f"`canary edge --all` has {counted(notes, 'more note')}." * bool(notes),
        f"`canary reporting status` has {counted(steps, 'more step')}." * bool(steps),
    ]
    usual = "`canary edge --all` or `--months`, `canary habits`, `canary changes`"
    page.labelled("More", " ".join(filter(None, hints)) or usual, style="dim")
