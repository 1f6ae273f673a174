"""From each contract's orders to its changes of position, each with its scores."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from canary.common.record import rounded, rounded_or_none
from canary.edge.model.rows import ChangeRow, PriceLineRow, Scored
from canary.edge.model.terms import ELIGIBLE_CLASSES, HORIZONS, Reason
from canary.edge.review.arithmetic import ONE
from canary.edge.review.decisions.orders import Decision, classify, decisions_in
from canary.edge.review.decisions.scoring import scores_of
from canary.edge.review.ledger.ledger import History, Ledger
from canary.edge.review.ledger.protection import link_of
from canary.edge.review.period import Period
from canary.edge.review.valuation.prices import PriceBook, Prices
from canary.edge.review.valuation.series import Horizon, LaterCloses, Trade
from canary.edge.review.valuation.to_end import ToEnd

_NOT_SCORED = LaterCloses("unverified", ONE, [Horizon(None, None, None, None)] * len(HORIZONS))


def changes_in(
    book: PriceBook, period: Period, to_end: ToEnd
) -> tuple[list[Scored], list[PriceLineRow]]:
    """The oldest first. A row's `contract` is its place in the ledger's `histories`."""
    scored, price_lines = list[Scored](), list[PriceLineRow]()
    for place, history in enumerate(book.ledger.histories.values()):
        if not (decisions := decisions_in(history, period, to_end)):
            continue
        contract = history.contract
        later = [_NOT_SCORED] * len(decisions)
        if contract.asset_class in ELIGIBLE_CLASSES:
            later = list(_later_closes(decisions, book.of(contract.conid), period))
            price_lines += _price_line(place, later, period)
        rates, defect = book.ledger.rates, _defect(history, book.ledger)
        scored += [
            Scored(_row(each, place, history, closes), scores_of(each, defect, closes, rates))
            for each, closes in zip(decisions, later, strict=True)
        ]
    scored.sort(key=lambda each: (each.change.trading_day, each.change.time or datetime.min))
    return scored, price_lines


def _later_closes(
    decisions: Iterable[Decision], prices: Prices, period: Period
) -> Iterator[LaterCloses]:
    before = later = None
    for each in decisions:
        # The day's other orders have the same closes, unless their own price has to stand in.
        trade = Trade(each.fills[-1].day, each.close, None if each.close else each.vwap)
        if later is None or trade != before:
            before, later = trade, prices.after(trade, period.last)
        yield later


def _defect(history: History, ledger: Ledger) -> Reason | None:
    """What keeps every change of a stock from being scored."""
    if not history.replay.is_anchored:
        is_unlisted = any("stock" in lines for lines in ledger.anchors.unlisted.values())
        return "position_path_unbalanced" if is_unlisted else "query_field_missing"
    return "position_path_unbalanced" if history.replay.imbalance else None


def _row(decision: Decision, place: int, history: History, closes: LaterCloses) -> ChangeRow:
    last, link = decision.fills[-1], link_of(decision.fills)
    action, direction = classify(decision.before, decision.after)
    is_anchored = history.replay.is_anchored
    return ChangeRow(
        decision.id,
        place,
        history.contract.symbol,
        last.asset_class,
        last.currency,
        action,
        direction,
        last.day,
        last.statement_day,
        last.time,
        rounded(decision.delta),
        decision.before if is_anchored else None,
        decision.after if is_anchored else None,
        rounded_or_none(decision.vwap),
        decision.multiplier,
        rounded_or_none(decision.notional),
        rounded_or_none(decision.costs),
        closes.check,
        closes.factor,
        len(decision.fills),
        link.status,
        link.matched,
        link.bucket,
        link.evidence_at,
        rounded_or_none(decision.to_end),
        rounded_or_none(decision.realized),
        last.underlying,
    )


def _price_line(place: int, later: Sequence[LaterCloses], period: Period) -> Iterator[PriceLineRow]:
    """On the basis of the latest decision whose closes could be used."""
    for _, factor, _, series in reversed(later):
        if factor and series and (series.outside or series.broker):
            days, closes = series.line(period, factor).between(*period)
            yield PriceLineRow(place, series.source, rounded(factor), tuple(days), closes)
            return
