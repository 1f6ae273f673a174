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
    if (said := review.sentences) is None:
        print_section("Next", *steps)
        return
    print_section("Account", said.result, style="bold")
    print_section("", said.equity, *said.cautions[:_CAUTIONS])
    print_section("Return", said.returns, said.index_fund, said.year_to_date)
    print_section("Drawdown", said.drawdown)
    print_section("Sources", said.sources, said.other_sources, said.unvalued)
    print_section("Trading", said.trading)
    print_section("Movement", said.movement)
    print_section("Stocks", said.stocks)
    print_section("Options", said.options)
    print_section("Habits", *said.habits_in_short)
    _show_decisions(review, said, is_brief=bool(said.notes or steps))
    note = [shorten(each, _NOTE_WIDTH, placeholder="…") for each in said.notes[:1]]
    print_section("Note", *note)
    print_section("Next", *steps[: 2 - len(note)])
    if with_hints:
        notes = [each for each in (*said.cautions[_CAUTIONS:], *said.notes) if each not in note]
        hints = _hints(review, len(notes), len(steps[2 - len(note) :]))
        print_section("More", hints or _HINT, style="dim")


def _show_decisions(review: Review, said: Sentences, *, is_brief: bool) -> None:
    for account, result in zip(review.by_account, said.accounts, strict=True):
        if account.headline_sentence.startswith("No headline"):
            print_section(account.label, f"{result} No headline.")
        else:
            print_section(account.label, result, account.headline_sentence)
    print_section("", said.translation)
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
