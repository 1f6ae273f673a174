"""The review on one screen: the account first, then the decisions, then every next step."""

from collections.abc import Collection
from decimal import Decimal
from enum import Enum, auto
from functools import partial
from textwrap import shorten

from canary.cli.edge.words import (
    finding_rows,
    market_text,
    notes_of,
    show_title,
    show_unscored,
    state_text,
    table_with_ids,
    unscored_row,
)
from canary.cli.page import Page
from canary.common.figures import money, share
from canary.edge.model.account import Attribution
from canary.edge.model.review import Review
from canary.edge.model.terms import HORIZONS, counted, sessions_text
from canary.edge.queries import sentences
from canary.edge.queries.lead import UNEXPLAINED

_MATERIAL = Decimal("0.01")
"""Of the result. More than that left unexplained is never cut."""
_SHORT_NOTE = 130
"""Characters: two lines of a narrow screen."""
_REBUILT = "Rebuilt from positions and cash, without accruals, and unchecked."
"""A rebuilt attribution's first note, on one line."""
_ENDINGS = {"expiration": "expired", "assignment": "assigned", "exercise": "exercised"}


class _Part(Enum):
    """What a short terminal can go without, the least missed first."""

    SPACING = auto()
    MARKET = auto()
    ENDED_OPTIONS = auto()
    SMALLER_UNSCORED = auto()
    REVIEW_NOTE = auto()
    GAP = auto()
    THE_REST = auto()
    REBUILT = auto()
    EQUITY = auto()
    UNSCORED = auto()
    OVERLAPPING = auto()
    SMALLER_FINDINGS = auto()
    MOVEMENT = auto()
    FINDINGS = auto()
    LATER_NOTES = auto()
    BROKERS_RESULTS = auto()
    WHY_NO_HEADLINE = auto()
    LATER_CAUTIONS = auto()
    NOTES = auto()
    CAUTIONS = auto()
    LATER_STEPS = auto()


def show_summary(page: Page, review: Review, *, whole: bool = False) -> None:
    """`whole` is for a page that goes on below: nothing is cut, and no flag is suggested."""
    if review.as_of is None:
        _no_review(page, review)
    elif whole:
        _draw(page, review, set(_Part), hint=False)
    else:
        _draw(page, review, _fitting(page, review))


def _fitting(page: Page, review: Review) -> set[_Part]:
    def fits(parts: set[_Part]) -> bool:
        return page.fits_screen(partial(_draw, review=review, parts=parts))

    if fits(set(_Part)):
        return set(_Part)
    parts: set[_Part] = set()
    for part in reversed(_Part):
        if fits(parts | {part}):
            parts.add(part)
    return parts


def _no_review(page: Page, review: Review) -> None:
    page.title(f"No review to show. State: {state_text(review.state, review.reason)}")
    page.blank()
    page.section("Accounts")
    if review.reason in ("account_required", "account_unknown"):
        for each in review.accounts:
            page.line(f"{each.label}: `canary edge --account {each.key}`")
    _next(page, review, set(_Part))


def _draw(page: Page, review: Review, parts: Collection[_Part], *, hint: bool = True) -> None:
    show_title(page, review)
    if _Part.SPACING in parts:
        page.blank()
    _account(page, review, parts)
    _sources(page, review, parts)
    _say(page, "Trading", sentences.trading_text(review))
    if _Part.MOVEMENT in parts and (movement := sentences.largest_movement_text(review)):
        _say(page, "Movement", f"Largest: {movement}")
    if _Part.BROKERS_RESULTS in parts:
        _stocks(page, review)
        _options(page, review, parts)
    if _Part.GAP in parts:
        page.blank()
    _decisions(page, review, parts)
    _left_out(page, review, parts)
    page.section("Note")
    notes = notes_of(review)
    if _Part.LATER_NOTES not in parts:
        first = notes[:1] if _Part.NOTES in parts else []
        notes = [shorten(note, _SHORT_NOTE, placeholder="…") for note in first]
    for note in notes:
        page.line(note)
    _next(page, review, parts)
    if hint:
        _more(page, review, parts)


def _say(page: Page, label: str, text: str | None, style: str = "") -> None:
    page.section(label)
    page.line(text or "", style)


def _account(page: Page, review: Review, parts: Collection[_Part]) -> None:
    _say(page, "Account", sentences.result_text(review), "bold")
    account, attribution = review.account, review.attribution
    check, flows_note = (account.broker_check, account.flows_note) if account else (None, None)
    equity = attribution if attribution and attribution.rebuilt else account
    if equity and _Part.EQUITY in parts:
        opening = money(equity.starting_equity_base, signed=False)
        closing = money(equity.ending_equity_base, signed=False)
        agreement = " The broker agrees." * bool(check and check.agrees and not flows_note)
        page.line(
            f"Equity {opening} to {closing}; flows {money(equity.external_flows_base)}.{agreement}"
        )
    if account and flows_note:
        page.line(flows_note, "dim" if account.flows_check == "unchecked" else "")
    if account and check and not check.agrees and account.flows_check != "corrected":
        page.line(f"The broker's own P/L differs by {money(-check.difference_base)}.")
    if attribution and attribution.rebuilt and _Part.REBUILT in parts:
        page.line(_REBUILT, "dim")
    if attribution and _Part.CAUTIONS in parts:
        cautions = [each for each in attribution.notes[attribution.rebuilt :] if each != flows_note]
        for caution in cautions[: None if _Part.LATER_CAUTIONS in parts else 1]:
            page.line(caution)
    _say(page, "Return", sentences.return_text(review))


def _sources(page: Page, review: Review, parts: Collection[_Part]) -> None:
    _say(page, "Sources", sentences.sources_text(review))
    if attribution := review.attribution:
        page.line(_the_rest(review, attribution, parts))
    page.line(sentences.unvalued_text(review) or "")


def _the_rest(review: Review, attribution: Attribution, parts: Collection[_Part]) -> str:
    """With the largest sources, this adds up to the result."""
    result, unexplained = attribution.profit_loss_base, attribution.unexplained_base
    if result is None or unexplained is None or not (review.largest_sources or unexplained):
        return ""
    if _Part.THE_REST not in parts and abs(unexplained) <= abs(result) * _MATERIAL:
        return ""
    rest = result - sum(each.amount_base for each in review.largest_sources)
    if any(each.label == UNEXPLAINED for each in review.largest_sources):
        return f"All others {money(rest)}"
    return f"All others {money(rest - unexplained)}; not explained {money(unexplained)}"


def _stocks(page: Page, review: Review) -> None:
    figures = []
    if still_open := sentences.open_stocks_text(review):
        figures.append(f"Open {still_open}.")
    if (stocks := review.realized_stocks) and stocks.execution_count:
        partly = " (some rows lack it)" * (stocks.pnl_status == "partial")
        figures.insert(0, f"Realized {money(stocks.known_pnl_base)}{partly}.")
    _say(page, "Stocks", " ".join(figures))


def _options(page: Page, review: Review, parts: Collection[_Part]) -> None:
    if review.options is None or review.coverage is None:
        return
    realized, held, ended = review.options.realized, review.options.open, review.options.ended
    if realized.total_count:
        closed = f"Realized {money(realized.known_pnl_base)}"
        closed += _known(realized.complete_count, realized.total_count, "episode")
    else:
        has_trades = "trades" in review.coverage.present_sections
        stocks = review.realized_stocks
        could_be_options = stocks and "asset_class" in stocks.missing_evidence
        closed = "None realized" if has_trades and not could_be_options else "Realized unknown"
    if held.total_count:
        still_open = f"Open {money(held.known_pnl_base)}"
        still_open += _known(held.complete_count, held.total_count, "position")
    else:
        still_open = "None open" if held.snapshot_date else "Open positions unknown"
    text = f"{closed}. {still_open}."
    if ended and ended.total_count and _Part.ENDED_OPTIONS in parts:
        counts = ended.count_by_ending
        endings = (f"{counts[key]:,} {word}" for key, word in _ENDINGS.items() if key in counts)
        text += f" {', '.join(endings)}."
    _say(page, "Options", text)


def _known(complete: int, total: int, noun: str) -> str:
    partly = "" if complete == total else f", {complete:,} fully known"
    return f" ({counted(total, noun)}{partly})"


def _decisions(page: Page, review: Review, parts: Collection[_Part]) -> None:
    sentence = review.headline_sentence or ""
    _, _, coverage = sentence.partition(". ")
    if coverage and review.review_action is None and _Part.WHY_NO_HEADLINE not in parts:
        sentence = f"No headline. {coverage}"
    _say(page, "Decisions", sentence)
    if review.review_note and _Part.REVIEW_NOTE in parts:
        page.line(review.review_note, "dim")
    if review.review_action and _Part.MARKET in parts:
        market = market_text(review.market_context, review.market_context_missing)
        over = ", median over the same days" if review.market_context else ""
        page.line(f"Market{over}: {market}.", "dim")
    findings = review.findings[: None if _Part.SMALLER_FINDINGS in parts else 1]
    if findings and _Part.FINDINGS in parts:
        after = sessions_text(review.horizon_sessions or 0)
        _say(page, "Findings", f"Impact after {after}, against leaving the position as it was:")
        table_with_ids(page, finding_rows(findings), "<<<>><")
        for each in findings:
            if each.remark:
                page.line(f"{each.symbol or '?'}: {each.remark}")


def _left_out(page: Page, review: Review, parts: Collection[_Part]) -> None:
    page.section("Left out")
    if (unscored := review.largest_unscored) and _Part.UNSCORED in parts:
        if len(unscored) > 1 and _Part.SMALLER_UNSCORED in parts:
            page.line("Largest unscored decisions, by money traded:")
            show_unscored(page, unscored)
        else:
            *decision, reason, _ = unscored_row(unscored[0])
            page.line(f"Largest: {' '.join(decision)} ({reason})")
    if (view := review.overlapping) is None or _Part.OVERLAPPING not in parts:
        return
    scored = review.coverage.scored_by_horizon if review.coverage else {}
    totals = [
        f"{money(each.total_base)} after {sessions_text(each.sessions)} "
        f"on {share(each.notional_coverage_pct)}"
        for each in view.horizons
        if each.sample_count > scored.get(str(each.sessions), 0)
        and each.sessions in (review.horizon_sessions, HORIZONS[-1])
    ]
    if totals:
        totals[0] += " of the money"
        page.line(f"Ignoring later trades (overlapping): {', '.join(totals)}")


def _next(page: Page, review: Review, parts: Collection[_Part]) -> None:
    page.section("Next")
    steps = review.setup.steps if review.setup else []
    for step in steps[: None if _Part.LATER_STEPS in parts else 1]:
        page.line(step)


def _more(page: Page, review: Review, parts: Collection[_Part]) -> None:
    page.section("More")
    if _Part.LATER_STEPS not in parts:
        page.line("Cut to fit the screen: `canary reporting status`, `canary edge --all`", "dim")
    elif set(_Part) - {_Part.SPACING, _Part.GAP, *parts}:
        page.line("Cut to fit the screen. `canary edge --all` has the full tables.", "dim")
    elif review.coverage and review.coverage.trade_changes:
        page.line("`canary edge --all`, `canary changes`, `canary edge --change ID`", "dim")
    elif review.largest_sources:
        page.line("`canary edge --all` has the full tables.", "dim")
