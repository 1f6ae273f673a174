"""The whole account in short sentences, for the terminal and the brief. `None` says nothing."""

from collections.abc import Iterable

from canary.common.figures import money, number, percent, share
from canary.edge.model.changes import PositionMovement
from canary.edge.model.review import Figures, Review
from canary.edge.model.terms import LACK_TEXTS, counted
from canary.edge.queries.lead import LINE_LABELS, covered_text, waiting_on_closes

WHY_NO_PNL = {
    "query_field_missing": "the statements lack a section or a field",
    "missing_fx": "a flow has no exchange rate",
    "too_few_equity_dates": "it takes two equity dates with statements for every day between",
}
_NAMED = 2
_VERBS = {
    "assignment": ("received on assignment", "assigned away"),
    "exercise": ("received on exercise", "delivered on exercise"),
    "delivery": ("received", "delivered"),
    "transfer": ("transferred in", "transferred out"),
    "grant": ("granted", "taken from a grant"),
    "booked": ("booked in by the broker", "booked out by the broker"),
}
"""For what came into a position, and for what left it."""


def coverage_text(review: Review | Figures) -> str | None:
    if (covered := covered_text(review)) is None:
        return None
    return f"The statements cover {covered}, beginning on {review.covered_from}."


def result_text(review: Review) -> str:
    attribution, account = review.attribution, review.account
    if attribution and attribution.profit_loss_base is not None:
        pnl, days = attribution.profit_loss_base, (attribution.period_from, attribution.period_to)
    elif account and account.profit_loss_base is not None:
        pnl, days = account.profit_loss_base, (account.actual_from, account.actual_to)
    else:
        names = [] if account else waiting_on_closes(attribution)
        listed = ", ".join(names[:_NAMED]) + " and others" * (len(names) > _NAMED)
        remedy = f" Rebuilding it takes closes for {listed}." * bool(names)
        return f"P/L unknown: {why_no_pnl(review)}.{remedy}"
    rebuilt = " (rebuilt)" * bool(attribution and attribution.rebuilt)
    return f"P/L {money(pnl, review.base_currency)} after flows, {days[0]} to {days[1]}{rebuilt}"


def why_no_pnl(review: Review) -> str:
    if review.account is None and review.account_reason == "query_field_missing":
        return "the statements have no daily equity"
    if review.account is None and review.attribution:
        return "the statements give no equity for both ends of this period"
    reason = review.account.reason if review.account else review.account_reason
    return WHY_NO_PNL[reason or "query_field_missing"]


def return_text(review: Review) -> str | None:
    if (returns := review.returns) is None:
        return None
    rates = {"time": returns.time_weighted_pct, "money": returns.money_weighted_pct}
    known = [f"{percent(rate)} {name}-weighted" for name, rate in rates.items() if rate is not None]
    fund = next((each for each in returns.benchmarks if each.profit_loss_base is not None), None)
    sentences = [", ".join(known)]
    if fund:
        basis = " without dividends" * (fund.basis == "price_only")
        sentences += [
            f"The same flows in {fund.key.upper()}: {money(fund.profit_loss_base)}{basis}"
        ]
    return ". ".join(filter(None, sentences)) or None


def sources_text(review: Review) -> str | None:
    return ", ".join(f"{e.label} {money(e.amount_base)}" for e in review.largest_sources) or None


def unvalued_text(review: Review) -> str | None:
    """What the sources leave out, and so could be larger than any of them."""
    if (attribution := review.attribution) is None:
        return None
    lacking = [each for each in attribution.unvalued if each.line not in ("equity", "flows")]
    lacking.sort(key=lambda each: each.line != "positions")
    more = attribution.unvalued_count - len(attribution.unvalued)
    labels = LINE_LABELS | {"positions": "Positions"}
    named = ((each.contract or labels[each.line].lower(), each.reason) for each in lacking)
    return f"Not valued: {_with_reasons(named, more)}." if lacking else None


def trading_text(review: Review) -> str | None:
    if (view := review.against_not_trading) is None:
        return None
    more = view.unavailable_count - len(view.unavailable)
    left_out = _with_reasons(((e.symbol or "?", e.reason) for e in view.unavailable), more)
    if view.total_base is None:
        return f"Unknown against not trading: {left_out}" if left_out else None
    if not (view.total_base or left_out or (review.coverage and review.coverage.trade_changes)):
        return None
    covered = "an unknown share" if view.covered_pct is None else share(view.covered_pct)
    text = f"{money(view.total_base)} against not trading, on {covered} of the traded money"
    return text + f". Left out: {left_out}" * bool(left_out)


def movement_text(movement: PositionMovement) -> str:
    """As in `3,400 MSTR assigned away at 290 USD`."""
    symbol, quantity = movement.symbol or "?", movement.quantity
    if not quantity:
        return f"{symbol}: {movement_kind(movement)}"
    if movement.kind == "corporate_action":
        verb = f"{'added' if quantity > 0 else 'removed'} by a {movement_kind(movement)}"
    else:
        verb = (_VERBS.get(movement.cause or "") or _VERBS[movement.kind])[quantity < 0]
    price = f" at {number(movement.price, 4)} {movement.currency or ''}" if movement.price else ""
    return f"{number(abs(quantity), 4)} {symbol} {verb}{price}".strip()


def movement_kind(movement: PositionMovement) -> str:
    kind = movement.kind if movement.cause in (None, "other") else movement.cause
    return str(kind).replace("spin_off", "spin-off").replace("_", " ")


def largest_movement_text(review: Review) -> str | None:
    movement = review.largest_movement
    return f"{movement_text(movement)} on {movement.date}" if movement else None


def open_stocks_text(review: Review) -> str | None:
    if (held := review.open_stocks) is None or not held.symbol_count:
        return None
    what = counted(held.symbol_count, "symbol")
    if held.symbol_count == 1:
        what = held.by_symbol[0].symbol or what
    return (
        f"{money(held.known_pnl_base)} ({what}{', partly known' * (held.pnl_status == 'partial')})"
    )


def _with_reasons(named: Iterable[tuple[str, str]], unlisted: int) -> str:
    texts = [f"{name} ({LACK_TEXTS[reason]})" for name, reason in named]
    more = len(texts[_NAMED:]) + unlisted
    return ", ".join(texts[:_NAMED]) + f" and {more:,} more" * bool(more)
