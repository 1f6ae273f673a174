"""One decision's whole arithmetic, and one option row's facts."""

from decimal import Decimal

from canary.cli.edge.words import market_text
from canary.cli.page import Page
from canary.common.figures import UNKNOWN, money, number, percent, rounded
from canary.common.record import PLACES
from canary.edge.model.changes import Change, Score
from canary.edge.model.labels import REASONS, label, missing_text
from canary.edge.model.options import (
    EpisodeDetail,
    Leg,
    OpenPosition,
    OpenPositionDetail,
    OptionDetail,
)
from canary.edge.model.terms import ELIGIBLE_CLASSES, counted, sessions_text

_CHECKS = {
    "verified": "Outside closes agree with the broker's close on the trading day.",
    "unverified": "No outside close could be checked against the broker's.",
    "mismatch": "Outside closes disagree with the broker's, and are not used.",
    "rescaled": "Outside closes are multiplied by {factor} to match the broker's.",
}
_LIFECYCLES = {"mixed": "closing and opening", "unknown": "order", "other": "event"}


def show_change(page: Page, change: Change, base: str | None) -> None:
    when = change.executed_at.replace("T", " ")
    page.title(f"{change.symbol or '?'}: {change.action} {change.direction}, {when}")
    page.paragraph(change.id, "dim")
    page.blank()
    page.section("Trade")
    fills = counted(change.protection_context.execution_count, "fill")
    page.line(
        f"{'Bought' if change.delta_quantity > 0 else 'Sold'} {number(abs(change.delta_quantity))} "
        f"at an average of {number(change.execution_vwap)} {change.currency or ''} ({fills})"
    )
    page.line(f"Position {number(change.position_before)} to {number(change.position_after)}")
    page.line(
        f"Traded {money(change.execution_notional_base, base, signed=False)}; commission and "
        f"taxes {number(change.direct_costs_base, 4)} {base or ''}"
    )
    if change.to_end_base is not None:
        page.section("To end")
        page.line(f"{money(change.to_end_base, base)} against not trading, at the closing price")
    if (link := change.protection_context).status != "unavailable":
        page.section("Order")
        bucket = f" ({link.bucket.replace('_', ' ')})" if link.bucket else ""
        page.line(f"{link.matched_executions} of {fills} came from a protection proposal{bucket}.")
    if change.asset_class not in ELIGIBLE_CLASSES:
        page.section("Impact")
        page.line(f"Not scored: {label(REASONS, change.scores[0].reason or '')}.")
        return
    page.section("Closes")
    page.line(_CHECKS[change.price_check].format(factor=number(change.price_factor)))
    page.blank()
    page.paragraph("impact = quantity × multiplier × (close - average price) × FX - costs", "dim")
    for score in change.scores:
        _show_score(page, change, score, base)


def _show_score(page: Page, change: Change, score: Score, base: str | None) -> None:
    page.heading(
        f"After {sessions_text(score.sessions)}"
        + (f", {score.horizon_day}" * bool(score.horizon_day))
    )
    if score.horizon_close is not None:
        page.section("Close")
        source = "the broker" if score.close_source == "broker" else score.close_source
        source = "an imported file" if source == "file" else source
        page.line(f"{number(score.horizon_close)} from {source}; FX {number(score.horizon_fx, 8)}")
        if score.remark:
            page.line(score.remark)
    page.section("Impact")
    if score.reason:
        page.line(f"Not scored: {label(REASONS, score.reason)}.")
        if score.overlapping_impact_base is not None:
            terms, equals = _arithmetic(change, score)
            page.line(f"Ignoring later trades: {terms}")
            page.line(f"{equals} {money(score.overlapping_impact_base, base)}")
        return
    terms, equals = _arithmetic(change, score)
    page.line(terms)
    size = money(score.decision_notional_base, signed=False)
    impact = money(score.decision_impact_base, base)
    page.line(f"{equals} {impact}, or {percent(score.decision_impact_pct)} of {size}", "bold")
    page.section("Market")
    page.line(market_text(score.market_context, score.market_context_missing))


def _arithmetic(change: Change, score: Score) -> tuple[str, str]:
    """The terms, with as many places as it takes to give the result to the cent, and `=`. Where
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
    return text.format(*written), "=" if is_exact else "≈"


def show_option(page: Page, option: OptionDetail, base: str | None) -> None:
    if option.episode:
        _show_episode(page, option.episode, base)
    elif option.open_position:
        _show_position(page, option.open_position, base)


def contract_text(leg: Leg | OpenPosition) -> str:
    if None in (leg.underlying, leg.expiry, leg.strike, leg.put_call):
        return leg.symbol or UNKNOWN
    return f"{leg.underlying} {leg.expiry} {number(leg.strike)} {leg.put_call}"


def _show_episode(page: Page, episode: EpisodeDetail, base: str | None) -> None:
    kind = episode.event_type or episode.booked_as or episode.lifecycle
    what = _LIFECYCLES.get(kind, kind)
    page.title(
        f"{episode.underlying or 'Option'}: {what}, {episode.activity_from.replace('T', ' ')}"
    )
    page.paragraph(episode.id, "dim")
    page.blank()
    page.section("Realized")
    page.line(_broker_figure(episode.realized_pnl_base, base, "booked"))
    if episode.pnl_status == "partial":
        page.line("This is a subtotal: some rows lack their figure.")
    if episode.note:
        page.line(episode.note)
    for leg in episode.legs:
        page.section("Leg")
        stage = f", {leg.open_close}" if leg.open_close else ""
        page.line(
            f"{contract_text(leg)}: {leg.side or UNKNOWN} {number(leg.quantity)} at "
            f"{number(leg.execution_price)} {leg.currency or ''}{stage}"
        )
        page.line(
            f"Realized {money(leg.realized_pnl_base, base)}; costs "
            f"{money(leg.direct_costs_base, base, signed=False)}; multiplier "
            f"{number(leg.multiplier)}",
            "dim",
        )
    page.line("Costs are not subtracted again from the broker's figure.", "dim")
    _show_missing(page, episode.missing_evidence)


def _show_position(page: Page, held: OpenPositionDetail, base: str | None) -> None:
    page.title(f"{contract_text(held)}: open on {held.snapshot_date}")
    page.paragraph(held.id, "dim")
    page.blank()
    page.section("Open P/L")
    page.line(_broker_figure(held.open_pnl_base, base, "valued"))
    page.section("Position")
    page.line(
        f"{held.side.capitalize()} {number(abs(held.quantity))}, multiplier "
        f"{number(held.multiplier)}, marked at {number(held.mark_price)}; cost basis "
        f"{money(held.cost_basis_money, held.currency, signed=False)}"
    )
    _show_missing(page, held.missing_evidence)


def _broker_figure(value: Decimal | None, base: str | None, verb: str) -> str:
    return UNKNOWN if value is None else f"{money(value, base)}, as the broker {verb} it"


def _show_missing(page: Page, evidence: list[str]) -> None:
    if evidence:
        page.section("Missing")
        page.line(missing_text(evidence))
