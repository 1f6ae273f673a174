"""`canary edge --all`: the full tables, of the account, the decisions and the options."""

from collections.abc import Sequence

from canary.cli.edge.review.account_tables import show_account_tables
from canary.cli.edge.review.option_tables import show_option_tables
from canary.cli.edge.words import (
    NONE,
    figure,
    finding_rows,
    market_text,
    reasons_text,
    show_filled,
    show_more,
    show_title,
    show_unscored,
    status_text,
    table_with_ids,
)
from canary.cli.page import Page
from canary.common.figures import money, share
from canary.edge.model.account import SymbolDetail
from canary.edge.model.changes import PositionMovement
from canary.edge.model.review import Coverage, Review
from canary.edge.model.summaries import OverlapHorizon, Overlapping, Pattern, RollupHorizon
from canary.edge.model.terms import HORIZONS, counted, sessions_text

_COLUMNS = ("", *(sessions_text(sessions) for sessions in HORIZONS))


def show_support(
    page: Page,
    review: Review,
    symbols: Sequence[SymbolDetail] = (),
    movements: Sequence[PositionMovement] = (),
) -> None:
    """Whatever a short first screen goes without is here, apart from the next steps."""
    assert review.sentences
    show_title(page, review, review.sentences)
    page.labelled("Note", *review.sentences.notes)
    show_account_tables(page, review, symbols, movements)
    if review.coverage and review.coverage.trade_changes:
        _show_coverage(page, review.coverage)
    _show_decisions(page, review)
    if review.overlapping:
        _show_overlapping(page, review.overlapping)
    if (stocks := review.realized_stocks) and stocks.execution_count:
        page.heading(f"The broker's realized stock P/L: {money(stocks.known_pnl_base)}")
        rows = [
            (e.symbol or "?", money(e.realized_pnl_base), status_text(e.pnl_status))
            for e in stocks.by_symbol
            if e.realized_pnl_base is not None
        ]
        page.table(rows, "<><")
        show_more(page, len(rows), stocks.symbol_count)
    if review.options:
        show_option_tables(page, review.options)
    page.blank()
    page.paragraph("`canary edge` has the summary and the next steps.", "dim")


def _show_coverage(page: Page, coverage: Coverage) -> None:
    page.heading(
        f"Decisions: {counted(coverage.trade_changes, 'change')}, "
        f"{coverage.eligible_changes:,} in stocks and ETFs"
    )
    if any(coverage.scored_by_horizon.values()):
        rows = [
            ("Scored", *(f"{count:,}" for count in coverage.scored_by_horizon.values())),
            ("Of the money", *map(share, coverage.notional_coverage_pct_by_horizon.values())),
        ]
        show_filled(page, _COLUMNS, rows)
    if coverage.reason_counts:
        page.paragraph(f"Unscored at some horizon: {reasons_text(coverage.reason_counts)}.")


def _show_decisions(page: Page, review: Review) -> None:
    sessions = review.horizon_sessions or HORIZONS[0]
    rows = []
    for rollup in review.action_rollups:
        if any(each.sample_count for each in rollup.horizons):
            rows.append((rollup.action, *map(_total, rollup.horizons)))
            rows.append(("", *(figure(each.median_base) for each in rollup.horizons)))
    if rows:
        page.heading("Impact by action: total (count), with the median below")
        show_filled(page, _COLUMNS, rows)
        label = (
            f"{review.action_rollups_label} This describes the past and is no evidence of skill."
        )
        page.paragraph(label, "dim")
    for pattern in review.patterns:
        _show_pattern(page, pattern, sessions)
    groups = (pattern.horizons[HORIZONS.index(sessions)] for pattern in review.patterns)
    labels = {each.key: each.label for group in groups for each in group.market_context}
    if labels:
        page.blank()
        page.paragraph(f"Market is the median move of: {', '.join(labels.values())}.", "dim")
    if review.findings:
        page.heading(f"Findings: the largest impacts after {sessions_text(sessions)}")
        table_with_ids(page, finding_rows(review.findings), "<<<>><")
        for each in review.findings:
            market = market_text(each.market_context, each.market_context_missing)
            page.paragraph(f"{each.symbol or '?'}: {market}. {each.remark or ''}", "dim")
    if review.largest_unscored:
        page.heading("The largest unscored decisions, by money traded")
        show_unscored(page, review.largest_unscored)


def _total(horizon: RollupHorizon | OverlapHorizon) -> str:
    if not horizon.sample_count:
        return NONE
    return f"{figure(horizon.total_base)} ({horizon.sample_count:,})"


def _show_pattern(page: Page, pattern: Pattern, sessions: int) -> None:
    at = pattern.horizons[HORIZONS.index(sessions)]
    page.heading(
        f"{pattern.direction.capitalize()} {pattern.action}s after {sessions_text(sessions)}: "
        f"{at.sample_count:,} of {pattern.eligible_changes:,} scored, "
        f"{share(at.notional_coverage_pct)} of their money"
    )
    lines = {"Unscored": reasons_text(at.exclusions)}
    if at.sample_count:
        links = f"{at.linked_protection_count} linked, {at.partial_protection_count} in part"
        lines |= {
            "Impact": f"{figure(at.total_base)}, median {figure(at.median_base)}; "
            f"{figure(at.without_largest_base)} without the largest",
            "Signs": f"{at.positive_count} positive, {at.negative_count} negative, "
            f"{at.flat_count} flat",
            "Spread": f"{counted(at.distinct_dates, 'date')} (largest "
            f"{share(at.largest_date_share_pct)}), {counted(at.distinct_contracts, 'contract')} "
            f"(largest {share(at.largest_contract_share_pct)})",
            "Market": market_text(at.market_context, at.market_context_missing),
            "Orders": links * bool(at.linked_protection_count or at.partial_protection_count),
        }
    for each in pattern.comparisons:
        if each.sample_count:
            lines[f"{each.earlier_sessions} vs {each.later_sessions}"] = (
                f"the same {each.sample_count:,}: {figure(each.earlier_total_base)}, then "
                f"{figure(each.later_total_base)}; difference {figure(each.difference_base)}, "
                f"median difference {figure(each.median_difference_base)}"
            )
    for label, text in lines.items():
        page.section(label)
        page.line(text)
    if months := at.months:
        rows = [
            (m.month, f"{m.sample_count:,}", money(m.total_base), money(m.median_base))
            for m in months
        ]
        page.table(rows, "<>>>", header=("Months", "Scored", "Total", "Median"))


def _show_overlapping(page: Page, view: Overlapping) -> None:
    if not any(each.sample_count for each in view.horizons):
        return
    page.heading("Overlapping view: total (count)")
    page.paragraph(view.label, "dim")
    groups: list[tuple[str, Sequence[OverlapHorizon]]] = [("all", view.horizons)]
    groups += [(f"{each.action} {each.direction}", each.horizons) for each in view.by_action]
    groups += [(each.symbol or "?", each.horizons) for each in view.by_symbol]
    rows = [
        (name, *map(_total, horizons))
        for name, horizons in groups
        if any(each.sample_count for each in horizons)
    ]
    covered = (share(h.notional_coverage_pct) if h.sample_count else NONE for h in view.horizons)
    rows.insert(1, ("of the money", *covered))
    show_filled(page, _COLUMNS, rows)
    show_more(page, len(view.by_symbol), view.symbol_count)
