"""One decision's whole arithmetic, and one option row's facts."""

from decimal import Decimal

from canary.cli.edge.tables import market_text
from canary.cli.output import print_heading, print_paragraph, print_section, say
from canary.common.figures import UNKNOWN, counted, money, number, percent, rounded
from canary.common.record import PLACES
from canary.edge.model.changes import Change, Score
from canary.edge.model.labels import REASONS, label, missing_text
from canary.edge.model.options import EpisodeDetail, OpenPositionDetail
from canary.edge.model.terms import ELIGIBLE_CLASSES, sessions_text
from canary.edge.queries.sentences.events import contract_name

_CHECKS = {
    "verified": "Outside closes agree with the broker's close on the trading day.",
    "unverified": "Outside closes are unchecked: one is missing, or a neighbouring day fits too.",
    "mismatch": "Outside closes disagree with the broker's, and are not used.",
    "rescaled": "Outside closes are multiplied by {factor} to match the broker's.",
}
_SOURCES = {"broker": "the broker", "file": "an imported file"}
_LIFECYCLES = {"mixed": "closing and opening", "unknown": "order", "other": "event"}


def show_change(change: Change, base: str | None) -> None:
    when, link = change.executed_at.replace("T", " "), change.protection_context
    _show_title(f"{change.symbol or '?'}: {change.action} {change.direction}, {when}", change)
    fills = counted(link.execution_count, "fill")
    print_section(
        "Trade",
        f"{'Bought' if change.delta_quantity > 0 else 'Sold'} {number(abs(change.delta_quantity))} "
        f"at an average of {number(change.execution_vwap)} {change.currency or ''} ({fills})",
        f"Position {number(change.position_before)} to {number(change.position_after)}",
        f"Traded {money(change.execution_notional_base, base, signed=False)}; commission and "
        f"taxes {number(change.direct_costs_base, 4)} {base or ''}",
    )
    if change.to_end_base is not None:
        made = money(change.to_end_base, base)
        print_section("To end", f"{made} against not trading, at the closing price")
    if link.status != "unavailable":
        bucket = f" ({link.bucket.replace('_', ' ')})" if link.bucket else ""
        linked = f"{link.matched_executions} of {fills}"
        print_section("Order", f"{linked} came from a protection proposal{bucket}.")
    if change.asset_class not in ELIGIBLE_CLASSES:
        print_section("Impact", f"Not scored: {label(REASONS, change.scores[0].reason or '')}.")
        return
    print_section("Closes", _CHECKS[change.price_check].format(factor=number(change.price_factor)))
    say()
    print_paragraph("impact = quantity × multiplier × (close - average price) × FX - costs", "dim")
    for score in change.scores:
        _show_score(change, score, base)


def _show_title(text: str, row: Change | EpisodeDetail | OpenPositionDetail) -> None:
    print_paragraph(text, "bold")
    print_paragraph(f"{row.id} {row.account or ''}", "dim")
    say()


def _show_score(change: Change, score: Score, base: str | None) -> None:
    day = f", {score.horizon_day}" * bool(score.horizon_day)
    print_heading(f"After {sessions_text(score.sessions)}{day}")
    if score.horizon_close is not None:
        source = _SOURCES.get(score.close_source or "", score.close_source)
        close = f"{number(score.horizon_close)} from {source}; FX {number(score.horizon_fx, 8)}"
        print_section("Close", close, score.remark)
    if score.reason:
        print_section("Impact", f"Not scored: {REASONS[score.reason]}.")
        if score.overlapping_impact_base is not None:
            print_section("", "Ignoring later trades:", *_arithmetic(change, score, base))
        return
    terms, result = _arithmetic(change, score, base)
    size = money(score.decision_notional_base, signed=False)
    print_section("Impact", terms, f"{result}, or {percent(score.decision_impact_pct)} of {size}")
    print_section("Market", market_text(score.market_context, score.market_context_missing))


def _arithmetic(change: Change, score: Score, base: str | None) -> tuple[str, str]:
    """The terms, with as many places as it takes to give the result to the cent, and that. Where
    even the stored places miss it, on a rate with more of them, the sign is `≈`."""
    quantity, multiplier, close = change.delta_quantity, change.multiplier, score.horizon_close
    vwap, fx, costs = change.execution_vwap, score.horizon_fx, change.direct_costs_base
    result = score.overlapping_impact_base
    assert multiplier and close and vwap and fx and costs is not None  # noqa: PT018
    assert result is not None
    for places in range(4, PLACES + 1, 2):
        price, paid = rounded(vwap, places), rounded(costs, places)
        reached = quantity * multiplier * (close - price) * fx - paid
        if is_exact := rounded(reached, 2) == rounded(result, 2):
            break
    written = [number(each, PLACES) for each in (quantity, multiplier, close, price, fx, paid)]
    text = "{} × {} × ({} - {}) × {} - " + ("({})" if paid < 0 else "{}")
    return text.format(*written), f"{'=' if is_exact else '≈'} {money(result, base)}"


def show_episode(episode: EpisodeDetail, base: str | None) -> None:
    kind = episode.event_type or episode.booked_as or episode.lifecycle
    when = episode.activity_from.replace("T", " ")
    _show_title(f"{episode.underlying or 'Option'}: {_LIFECYCLES.get(kind, kind)}, {when}", episode)
    print_section(
        "Realized",
        _broker_figure(episode.realized_pnl_base, base, "booked"),
        "This is a subtotal: some rows lack their figure." * (episode.pnl_status == "partial"),
        episode.note,
    )
    for leg in episode.legs:
        stage = f", {leg.open_close}" if leg.open_close else ""
        print_section(
            "Leg",
            f"{contract_name(leg.symbol)}: {leg.side or UNKNOWN} {number(leg.quantity)} at "
            f"{number(leg.execution_price)} {leg.currency or ''}{stage}",
            f"Realized {money(leg.realized_pnl_base, base)}; costs "
            f"{money(leg.direct_costs_base, base, signed=False)}; multiplier "
            f"{number(leg.multiplier)}",
        )
    print_section("", "Costs are not subtracted again from the broker's figure.", style="dim")
    print_section("Missing", missing_text(episode.missing_evidence))


def show_position(held: OpenPositionDetail, base: str | None) -> None:
    _show_title(f"{contract_name(held.symbol)}: open on {held.snapshot_date}", held)
    print_section("Open P/L", _broker_figure(held.open_pnl_base, base, "valued"))
    print_section(
        "Position",
        f"{held.side.capitalize()} {number(abs(held.quantity))}, multiplier "
        f"{number(held.multiplier)}, marked at {number(held.mark_price)}; cost basis "
        f"{money(held.cost_basis_money, held.currency, signed=False)}",
    )
    print_section("Missing", missing_text(held.missing_evidence))


def _broker_figure(value: Decimal | None, base: str | None, verb: str) -> str:
    return UNKNOWN if value is None else f"{money(value, base)}, as the broker {verb} it"
