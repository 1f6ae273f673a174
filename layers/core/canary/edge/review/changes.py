"""From each contract's decisions to its changes of position, each with its scores."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cache

from canary.common.calendars.exchanges import Calendar
from canary.common.record import rounded, rounded_or_none
from canary.edge.model.rows import ChangeRow, PriceLineRow, Scored, ScoreRow
from canary.edge.model.terms import ELIGIBLE_CLASSES, Action, Direction, Reason
from canary.edge.review.arithmetic import ONE, ZERO, stable_id
from canary.edge.review.contradictions import equity_line
from canary.edge.review.decisions import Decision, decisions_of
from canary.edge.review.ledger import History, Ledger, Span
from canary.edge.review.orders import Terms
from canary.edge.review.protection import Protection
from canary.edge.review.scoring import scores_of
from canary.edge.review.series import Outlook, Series, best_outlook, broker_closes
from canary.edge.review.timeline import START_OF_DAY, Movement
from canary.prices.model.closes import OutsideCloses
from canary.prices.model.venues import calendar_of


@dataclass
class Changes:
    scored: list[Scored] = field(default_factory=list)
    """Oldest first."""
    price_lines: list[PriceLineRow] = field(default_factory=list)


def scored_changes(
    ledger: Ledger,
    span: Span,
    outside: OutsideCloses,
    protection: Protection,
    to_end: Mapping[str, Sequence[Decimal | None]] | None = None,
) -> Changes:
    """A row's `contract` is its place in `ledger.histories`. `to_end` has, by conid, an amount for
    each of that contract's movements."""
    changes = Changes()
    broker = broker_closes(ledger)
    starts = [history.movements[0].day for history in ledger.histories if history.movements]
    first = max(min([*starts, span.first]), _long_before(span))

    @cache
    def sessions_of(calendar: Calendar | None) -> list[date] | None:
        is_known = calendar and calendar.covers(span.last)
        return calendar.sessions_between(first, span.last) if calendar and is_known else None

    unpriced = Series(None, {}, None, span.last)

    def series_of(history: History) -> list[Series]:
        contract = history.contract
        sources = outside.by_conid.get(contract.conid, ())
        if contract.asset_class not in ELIGIBLE_CLASSES:
            return [Series(source, {}, None, span.last) for source in sources] or [unpriced]
        sessions = sessions_of(calendar_of(contract.listing))
        own, on_fills = broker.get(contract.conid, {}), _closes_on_fills(history.movements)
        return [Series(each, own, sessions, span.last, on_fills) for each in sources or (None,)]

    for number, history in enumerate(ledger.histories):
        amounts = to_end[history.contract.conid] if to_end else [None] * len(history.movements)
        if not (decisions := decisions_of(ledger, history, span, amounts)):
            continue
        scorer = _ContractScorer(ledger, number, history, series_of(history), protection)
        changes.scored += scorer.changes(decisions)
        if line := scorer.price_line(span):
            changes.price_lines.append(line)
    changes.scored.sort(
        key=lambda each: (each.change.trading_day, each.change.time or START_OF_DAY)
    )
    return changes


def classify(before: Decimal, after: Decimal) -> tuple[Action, Direction]:
    """For a change that does not pass through flat."""
    is_long = (before or after) > ZERO
    direction: Direction = "long" if is_long else "short"
    if not before or not after:
        return ("exit" if before else "open"), direction
    return ("add" if (after > before) == is_long else "trim"), direction


class _ContractScorer:
    def __init__(
        self,
        ledger: Ledger,
        number: int,
        history: History,
        candidates: Sequence[Series],
        protection: Protection,
    ) -> None:
        self._rates = ledger.rates
        self._unlisted = set().union(*ledger.unlisted.values())
        self._number = number
        self._history = history
        self._candidates = candidates
        self._protection = protection
        self._charted: Outlook | None = None
        self._last_outlook: tuple[object, Outlook] | None = None

    def changes(self, decisions: Sequence[Decision]) -> list[Scored]:
        """Each step takes all of them: Python runs short loops faster than one long one."""
        outlooks = list(map(self._outlook, decisions))
        ids = [stable_id("change_", f"{each.name} {each.half}") for each in decisions]
        rows = list(map(self._row, ids, decisions, outlooks))
        scores = list(map(self._scores, decisions, outlooks))
        return list(map(Scored, rows, scores))

    def price_line(self, span: Span) -> PriceLineRow | None:
        if self._charted is None:
            return None
        series, factor = self._charted.series, self._charted.factor or ONE
        closes = series.outside or series.broker
        days = sorted(closes)
        days = days[bisect_left(days, span.first) :]
        values: Iterator[Decimal] = map(closes.__getitem__, days)
        if factor != 1:
            values = (close * factor for close in values)
        return PriceLineRow(
            self._number,
            series.source,
            rounded(factor),
            tuple(days),
            array("d", map(float, values)),
        )

    def _row(self, change_id: str, decision: Decision, outlook: Outlook) -> ChangeRow:
        movement, terms = decision.movement, decision.terms
        last, link = movement.order[-1], self._protection.link(movement.order)
        action, direction = classify(decision.before, decision.after)
        is_anchored = self._history.replay.is_anchored
        return ChangeRow(
            change_id,
            self._number,
            self._history.contract.symbol,
            last.asset_class,
            last.currency,
            action,
            direction,
            movement.day,
            movement.statement_day,
            last.time,
            rounded(decision.delta),
            decision.before if is_anchored else None,
            decision.after if is_anchored else None,
            rounded_or_none(terms.vwap),
            terms.multiplier,
            rounded_or_none(terms.notional),
            rounded_or_none(terms.costs),
            outlook.check,
            outlook.factor,
            len(movement.order),
            link.status,
            link.matched,
            link.bucket,
            link.evidence_at,
            rounded_or_none(decision.to_end),
        )

    def _scores(self, decision: Decision, outlook: Outlook) -> tuple[ScoreRow, ...]:
        last, terms = decision.movement.order[-1], decision.terms
        return scores_of(
            decision.delta,
            terms,
            self._defect(last.asset_class, terms),
            outlook.horizons,
            self._rates.of(last.currency),
            decision.blockers,
            outlook.remarks,
        )

    def _outlook(self, decision: Decision) -> Outlook:
        day, order, vwap = decision.movement.day, decision.movement.order, decision.terms.vwap
        close = order[-1].close_price or next(filter(None, (f.close_price for f in order)), None)
        # The day's other orders have the same outlook, unless their own price has to stand in.
        asked = (day, close, None if close else vwap)
        if self._last_outlook is None or self._last_outlook[0] != asked:
            outlook = best_outlook(self._candidates, day, close, vwap)
            self._last_outlook = asked, outlook
            if outlook.factor and (outlook.series.outside or outlook.series.broker):
                self._charted = outlook
        return self._last_outlook[1]

    def _defect(self, asset_class: str | None, terms: Terms) -> Reason | None:
        if asset_class not in ELIGIBLE_CLASSES:
            return "unsupported_asset" if asset_class else "query_field_missing"
        if not self._history.replay.is_anchored:
            is_unlisted = equity_line(asset_class) in self._unlisted
            return "position_path_unbalanced" if is_unlisted else "query_field_missing"
        if self._history.replay.imbalance:
            return "position_path_unbalanced"
        if not terms.is_complete:
            return "query_field_missing"
        return "missing_fx" if terms.costs is None else None


def _closes_on_fills(movements: Sequence[Movement]) -> dict[date, Decimal]:
    closes = {each.day: each.order[-1].close_price for each in movements if each.order}
    return {day: close for day, close in closes.items() if close and close > 0}


def _long_before(span: Span) -> date:
    """A rebooking can bring an old trade into the window, but not from decades before."""
    return date(span.first.year - 10, 1, 1)
