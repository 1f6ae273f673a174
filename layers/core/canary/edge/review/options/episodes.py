"""Option activity: one episode for each order, or for each event that no execution carries."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from canary.common.record import rounded_or_none
from canary.edge.model.evidence import Fill, OptionEvent
from canary.edge.model.rows import EpisodeRow, LegRow
from canary.edge.model.terms import OPTION_CLASSES
from canary.edge.review.arithmetic import ZERO, known, stable_id, subtotal, total, whole
from canary.edge.review.fills import booked_as, in_time_order, moment_text, side_of, trading_day
from canary.edge.review.ledger import Ledger, Span
from canary.edge.review.orders import costs_of, in_base
from canary.edge.review.realized import Realized, missing_among, realized_of

_EVENT_TYPES = {"EXERCISE": "exercise", "ASSIGNMENT": "assignment", "EXPIRATION": "expiration"}
_DELIVERING = {"exercise", "assignment"}
_LIFECYCLES = {"O": "opening", "C": "closing"}
_RIGHTS = {"C": "call", "CALL": "call", "P": "put", "PUT": "put"}
_SIDES = {1: "buy", -1: "sell"}


class Activity(NamedTuple):
    episode: EpisodeRow
    legs: list[LegRow]


class _Part(NamedTuple):
    """A fill or an event, as far as a leg needs to tell them apart."""

    row: Fill | OptionEvent
    moment: str
    side: str | None
    open_close: str | None
    costs: Decimal | None
    realized: Realized


def right_of(put_call: str | None) -> str | None:
    return _RIGHTS.get(put_call or "")


def is_realizing(episode: EpisodeRow) -> bool:
    return episode.lifecycle != "opening" or bool(episode.realized_pnl_base)


def option_activity(ledger: Ledger, span: Span) -> list[Activity]:
    """Only the episodes that realize something have theirs."""
    maker = _Maker(span, ledger)
    booked = {
        (e.conid, e.day): _EVENT_TYPES.get(e.kind or "")
        for e in ledger.evidence.option_events
        if e.kind in _EVENT_TYPES
    }
    found = []
    for fills in _orders(ledger, span):
        cause = booked_as(fills[0])
        if cause == "other":
            cause = booked.get((fills[0].conid, fills[0].day)) or cause
        found.append(maker.of_order(fills, cause))
    for event in (*ledger.events, *_realizing_actions(ledger)):
        if event.asset_class in OPTION_CLASSES and event.day and span.holds(event.day):
            found.append(maker.of_event(event))
    return found


def _realizing_actions(ledger: Ledger) -> Iterator[OptionEvent]:
    """As when a merger pays an option out in cash."""
    for action in ledger.actions:
        for row in (row for row in action.rows if row.realized_pnl):
            fields = {name: getattr(row, name, None) for name in OptionEvent._fields}
            event = OptionEvent(**fields)._replace(day=action.day, commission=ZERO)  # type: ignore[arg-type]
            yield ledger.contracts.completed(event)


def _orders(ledger: Ledger, span: Span) -> Iterator[list[Fill]]:
    fills = span.listing(ledger.option_fills)
    orders = defaultdict(list)
    for at, fill in enumerate(sorted(fills, key=in_time_order)):
        # Each leg of a combination has an order id of its own; the brokerage's id joins them.
        order = fill.brokerage_order_id or (fill.order_id and ("leg", fill.order_id)) or at
        orders[order, fill.day].append(fill)
    return iter(orders.values())


class _Maker:
    def __init__(self, span: Span, ledger: Ledger) -> None:
        self._window = span.name
        self._rates = ledger.rates
        self._charges = ledger.charges
        events = ledger.evidence.option_events
        self._settled_in_cash = {each.conid for each in events if each.kind == "CASH SETTLEMENT"}
        self._seen: Counter[str] = Counter()

    def of_order(self, fills: Sequence[Fill], cause: str | None) -> Activity:
        stages = {_LIFECYCLES.get(fill.open_close or "", "unknown") for fill in fills}
        lifecycle = (
            "unknown" if "unknown" in stages else "mixed" if len(stages) > 1 else stages.pop()
        )
        has_order = fills[0].brokerage_order_id or fills[0].order_id
        grouping = "exact_order" if has_order else "unlinked_execution"
        return self._activity(list(map(self._part, fills)), grouping, lifecycle, None, cause)

    def of_event(self, event: OptionEvent) -> Activity:
        assert event.day is not None
        fx = self._rates.of_row(event.currency, event.fx, event.day)
        side = _SIDES[1 if event.quantity > 0 else -1] if event.quantity else None
        costs = in_base(event.commission and -event.commission, fx)
        part = _Part(
            event, event.day.isoformat(), side, None, costs, realized_of(event, self._rates)
        )
        event_type = _EVENT_TYPES.get(event.kind or "", "other")
        return self._activity([part], "option_event", "event", event_type, None)

    def _part(self, fill: Fill) -> _Part:
        day = trading_day(fill)
        fx = self._rates.of_row(fill.currency, fill.fx, day)
        costs = costs_of(fill, fx, self._rates, self._charges)
        stage = _LIFECYCLES.get(fill.open_close or "", "unknown")
        side, realized = _SIDES.get(side_of(fill)), realized_of(fill, self._rates)
        return _Part(fill, moment_text(day, fill.time), side, stage, costs, realized)

    def _activity(
        self,
        parts: Sequence[_Part],
        grouping: str,
        lifecycle: str,
        event_type: str | None,
        cause: str | None,
    ) -> Activity:
        name = f"{parts[0].row.conid} {parts[0].moment} {parts[0].side} {event_type}"
        self._seen[name] += 1
        episode_id = stable_id("option_", f"{name} {self._seen[name]}")
        rows = [part.row for part in parts]
        results = [part.realized for part in parts]
        underlyings = sorted({row.underlying for row in rows if row.underlying})
        episode = EpisodeRow(
            self._window,
            episode_id,
            grouping,
            lifecycle,
            event_type,
            cause,
            ", ".join(underlyings) or None,
            parts[0].moment,
            parts[-1].moment,
            *subtotal([amount for amount, _ in results]),
            missing_among(results, rows),
            self._settled_in(rows[0]) if {event_type, cause} & _DELIVERING else None,
        )
        legs = defaultdict(list)
        for part in parts if is_realizing(episode) else ():
            legs[f"{part.row.conid} {part.side} {part.open_close} {part.row.currency}"].append(part)
        return Activity(episode, [self._leg(episode_id, key, legs[key]) for key in sorted(legs)])

    def _settled_in(self, row: Fill | OptionEvent) -> str | None:
        if row.conid in self._settled_in_cash:
            return "cash"
        return "future" if row.asset_class in ("FOP", "FSFOP") else None

    def _leg(self, episode_id: str, key: str, parts: Sequence[_Part]) -> LegRow:
        rows = [part.row for part in parts]
        first = rows[0]
        results = [part.realized for part in parts]
        quantity = rounded_or_none(whole(row.quantity and abs(row.quantity) for row in rows))
        priced = all(row.price is not None for row in rows)
        worth = sum((abs(row.quantity or ZERO) * (row.price or ZERO) for row in rows), ZERO)
        return LegRow(
            window=self._window,
            episode_id=episode_id,
            id=stable_id("option-leg_", f"{episode_id} {key}"),
            symbol=first.symbol,
            underlying=first.underlying,
            expiry=first.expiry,
            strike=rounded_or_none(first.strike),
            put_call=right_of(first.put_call),
            multiplier=rounded_or_none(first.multiplier),
            side=parts[0].side,
            open_close=parts[0].open_close,
            quantity=quantity,
            execution_price=rounded_or_none(worth / quantity if priced and quantity else None),
            currency=first.currency,
            realized_pnl_base=total(known(amount for amount, _ in results)),
            direct_costs_base=rounded_or_none(whole(part.costs for part in parts)),
            missing_evidence=missing_among(results, rows),
        )
