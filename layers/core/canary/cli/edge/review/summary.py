"""The review on one short screen: the account first, then the decisions, then the next steps."""

from textwrap import shorten

from canary.cli.edge.tables import finding_row, show_rows, show_title
from canary.cli.output import print_section
from canary.common.figures import counted
from canary.edge.model.review import Review
from canary.edge.model.sentences import Sentences
from canary.edge.model.terms import sessions_text

_CAUTIONS = 2
_NOTE_WIDTH = 130
"""Two lines of a narrow screen."""
_HINT = "Add `--all` or `--months`. See also `canary habits`, `canary changes`."


def show_summary(review: Review, *, with_hints: bool = True) -> None:
    steps = review.setup.steps if review.setup else []
    show_title(review)
    if (sentences := review.sentences) is None:
        print_section("Next", *steps)
        return
    print_section("Account", sentences.result, style="bold")
    print_section("", sentences.equity, *sentences.cautions[:_CAUTIONS])
    print_section("Return", sentences.returns, sentences.index_fund, sentences.year_to_date)
    print_section("Drawdown", sentences.drawdown)
    print_section("Sources", sentences.sources, sentences.other_sources, sentences.unvalued)
    print_section("Trading", sentences.trading)
    print_section("Movement", sentences.movement)
    print_section("Stocks", sentences.stocks)
    print_section("Options", sentences.options)
    print_section("Habits", *sentences.habits_in_short)
    _show_decisions(review, sentences, is_brief=bool(sentences.notes or steps))
    note = [shorten(each, _NOTE_WIDTH, placeholder="…") for each in sentences.notes[:1]]
    print_section("Note", *note)
    print_section("Next", *steps[: 2 - len(note)])
    if with_hints:
        notes = [
            each for each in (*sentences.cautions[_CAUTIONS:], *sentences.notes) if each not in note
        ]
        hints = _hints(review, len(notes), len(steps[2 - len(note) :]))
        print_section("More", hints or _HINT, style="dim")


def _show_decisions(review: Review, sentences: Sentences, *, is_brief: bool) -> None:
    for account, result in zip(review.by_account, sentences.accounts, strict=True):
        if account.headline_sentence.startswith("No headline"):
            print_section(account.label, f"{result} No headline.")
        else:
            print_section(account.label, result, account.headline_sentence)
    print_section("", sentences.translation)
    if not review.by_account:
        print_section("Decisions", review.headline_sentence)
    findings = review.findings[: 1 if is_brief else None]
    after = f"The largest impact after {sessions_text(review.horizon_sessions or 0)}:"
    print_section("Findings", after * bool(findings))
    show_rows("", (), map(finding_row, findings), words=3, label=" ")
    print_section("", *(f"{each.symbol or '?'}: {each.remark}" for each in findings if each.remark))


def _hints(review: Review, notes: int, steps: int) -> str:
    """Where to find what the screen had no room for."""
    account = f" --account {review.account_key}" * (len(review.accounts) > 1)
    hints = {
        f"`--all` has {counted(notes, 'more note')}.": notes,
        f"`canary reporting status{account}` has {counted(steps, 'more step')}.": steps,
    }
    return " ".join(hint for hint, count in hints.items() if count)
