"""`canary edge --all`: the decisions, by group and one by one, beside the market."""

from collections.abc import Sequence

from canary.cli.edge.tables import NONE, figure, finding_row, market_text, reasons_text, show_rows
from canary.cli.output import print_heading, print_paragraph, print_section
from canary.common.figures import counted, money, share
from canary.edge.model.labels import REASONS
from canary.edge.model.review import Coverage, Review
from canary.edge.model.summaries import OverlapHorizon, Overlapping, Pattern, RollupHorizon
from canary.edge.model.terms import HORIZONS, SHORT_ID, sessions_text

_HEADS = ("", *map(sessions_text, HORIZONS))


def show_decision_tables(review: Review) -> None:
    if not (review.coverage and review.coverage.trade_changes and review.horizon_sessions):
        return
    _show_coverage(review, review.coverage)
    rows = []
    for rollup in review.action_rollups:
        if any(each.sample_count for each in rollup.horizons):
            rows.append((rollup.action, *map(_total, rollup.horizons)))
            rows.append(("", *(figure(each.median_base) for each in rollup.horizons)))
    show_rows("Impact by action: total (count), with the median below", _HEADS, rows)
    print_paragraph(review.action_rollups_label if rows else None, "dim")
    for pattern in review.patterns:
        _show_pattern(pattern, review.horizon_sessions)
    heading = f"Findings: the largest impacts after {sessions_text(review.horizon_sessions)}"
    show_rows(heading, (), map(finding_row, review.findings), words=3)
    for each in review.findings:
        market = market_text(each.market_context, each.market_context_missing)
        print_paragraph(f"{each.symbol or '?'}: {market}. {each.remark or ''}", "dim")
    unscored = (
        (
            each.executed_at[:10],
            each.symbol or "?",
            REASONS[each.reason],
            money(each.execution_notional_base, signed=False),
            each.change_id[:SHORT_ID],
        )
        for each in review.largest_unscored
    )
    show_rows("The largest unscored decisions, by money traded", (), unscored, words=3)
    if review.overlapping and any(each.sample_count for each in review.overlapping.horizons):
        _show_overlapping(review.overlapping)


def _show_coverage(review: Review, coverage: Coverage) -> None:
    changes = counted(coverage.trade_changes, "change")
    print_heading(f"Decisions: {changes}, {coverage.eligible_changes:,} in stocks and ETFs")
    for account in review.by_account:
        print_section(account.label, account.headline_sentence)
    if not review.by_account:
        print_paragraph(f"{review.headline_sentence} {review.review_note or ''}")
    if any(coverage.scored_by_horizon.values()):
        rows = [
            ("Scored", *(f"{count:,}" for count in coverage.scored_by_horizon.values())),
            ("Of the money", *map(share, coverage.notional_coverage_pct_by_horizon.values())),
        ]
        show_rows("", _HEADS, rows)
    if coverage.reason_counts:
        print_paragraph(f"Unscored at some horizon: {reasons_text(coverage.reason_counts)}.")


def _total(horizon: RollupHorizon | OverlapHorizon) -> str:
    if not horizon.sample_count:
        return NONE
    return f"{figure(horizon.total_base)} ({horizon.sample_count:,})"


def _show_pattern(pattern: Pattern, sessions: int) -> None:
    at = pattern.horizons[HORIZONS.index(sessions)]
    print_heading(
        f"{pattern.direction.capitalize()} {pattern.action}s after {sessions_text(sessions)}: "
        f"{at.sample_count:,} of {pattern.eligible_changes:,} scored, "
        f"{share(at.notional_coverage_pct)} of their money"
    )
    lines = {"Unscored": reasons_text(at.exclusions)}
    if at.sample_count:
        links = f"{at.linked_protection_count} linked, {at.partial_protection_count} in part"
        market = market_text(at.market_context, at.market_context_missing)
        lines |= {
            "Impact": f"{figure(at.total_base)}, median {figure(at.median_base)}; "
            f"{figure(at.without_largest_base)} without the largest",
            "Signs": f"{at.positive_count} positive, {at.negative_count} negative, "
            f"{at.flat_count} flat",
            "Spread": f"{counted(at.distinct_dates, 'date')} (largest "
            f"{share(at.largest_date_share_pct)}), {counted(at.distinct_contracts, 'contract')} "
            f"(largest {share(at.largest_contract_share_pct)})",
            "Market": "median " * bool(at.market_context) + market,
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
        print_section(label, text)
    rows = (
        (e.month, f"{e.sample_count:,}", money(e.total_base), money(e.median_base))
        for e in at.months
    )
    show_rows("", ("", "Scored", "Total", "Median"), rows, label="Months")


def _show_overlapping(view: Overlapping) -> None:
    print_heading("Overlapping view: total (count)")
    print_paragraph(view.label, "dim")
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
    show_rows("", _HEADS, rows, total_count=len(rows) + view.symbol_count - len(view.by_symbol))
