"""What moved a position with no decision, and the options that ended that way."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal

from canary.common.record import rounded, rounded_or_none
from canary.edge.model.evidence import CorporateAction, Fill, Grant, OptionEvent, Transfer
from canary.edge.model.options import EndedOption, EndedOptions
from canary.edge.model.rows import EndedRow, MovementRow
from canary.edge.model.terms import OPTION_CLASSES, Ending, MovementKind
from canary.edge.review.account.holdings import Holdings
from canary.edge.review.account.not_trading import NotTrading
from canary.edge.review.account.trades import Entry
from canary.edge.review.arithmetic import ZERO, known, stable_id, subtotal, total, whole
from canary.edge.review.contracts import Contract
from canary.edge.review.fills import booked_as
from canary.edge.review.ledger import Span
from canary.edge.review.options.summary import MAX_LISTED
from canary.edge.review.orders import in_base
from canary.edge.review.realized import realized_of

_ENDINGS: dict[str | None, Ending] = {
    "expiration": "expiration",
    "exercise": "exercise",
    "assignment": "assignment",
}


class Movements:
    def __init__(self, holdings: Holdings) -> None:
        self._holdings = holdings
        self._ledger = ledger = holdings.ledger
        self._events = {
            (event.conid, event.day): ending
            for event in ledger.evidence.option_events
            if (ending := _ENDINGS.get((event.kind or "").lower()))
        }
        self._action_kinds = {id(row): each.kind for each in ledger.actions for row in each.rows}
        self._options = [
            (contract, entries)
            for conid, entries in sorted(holdings.entries.items())
            if (contract := ledger.contracts[conid]).asset_class in OPTION_CLASSES
            and any(entry.kind == "booked" for entry in entries)
        ]

    def rows(
        self, span: Span, not_trading: NotTrading, closing: date, groups: Mapping[str, str | None]
    ) -> list[MovementRow]:
        """The oldest first. An option's own end is among the ended options instead."""
        delivering = {
            (entry.row.day, contract.underlying, contract.strike): (contract.symbol, ending)
            for contract, entries in self._options
            for entry in entries
            if (ending := self._ending(entry)) in ("assignment", "exercise")
        }
        rows, seen = [], Counter[str]()
        for conid, entries in sorted(self._holdings.entries.items()):
            contract = self._ledger.contracts[conid]
            for at, entry in enumerate(entries):
                if entry.kind in ("order", "adjustment") or not span.holds(entry.day):
                    continue
                if contract.asset_class in OPTION_CLASSES and (
                    self._ending(entry) or not entry.quantity
                ):
                    continue
                price = getattr(entry.row, "price", None) or None
                option, ending = delivering.get(
                    (entry.row.day, contract.symbol, price), (None, None)
                )
                kind, cause = self._kind(entry, ending)
                name = f"{conid} {entry.day} {kind}"
                seen[name] += 1
                realized, value = self._money(entry)
                rows.append(
                    MovementRow(
                        id=stable_id("movement_", f"{name} {seen[name]}"),
                        date=entry.day,
                        kind=kind,
                        cause=cause,
                        symbol=contract.symbol,
                        group=groups.get(conid, contract.symbol),
                        asset_class=contract.asset_class,
                        currency=contract.currency,
                        quantity=rounded_or_none(entry.quantity),
                        price=rounded_or_none(price),
                        value_base=rounded_or_none(value),
                        realized_pnl_base=rounded_or_none(realized),
                        to_end_base=rounded_or_none(not_trading.to_end(conid, closing)[at]),
                        option_symbol=option if kind == "delivery" else None,
                    )
                )
        return sorted(rows, key=lambda row: (row.date, row.symbol or "", row.id))

    def ended(self, span: Span, movements: Sequence[MovementRow]) -> list[EndedRow]:
        """Option positions from flat to flat, whose last row the broker booked."""
        deliveries = {(row.option_symbol, row.date): row for row in movements}
        rows = []
        for contract, entries in self._options:
            for run in self._runs(contract, entries):
                last = run[-1]
                if (ending := self._ending(last)) and span.holds(last.day):
                    settlements = [
                        e
                        for e in entries
                        if e.day == last.day and e.kind == "booked" and not e.quantity
                    ]
                    delivery = deliveries.get((contract.symbol, last.day))
                    rows.append(self._ended(contract, run, settlements, ending, delivery))
        return sorted(rows, key=lambda row: (row.ended_on, row.id))

    def _runs(self, contract: Contract, entries: Sequence[Entry]) -> Iterator[list[Entry]]:
        history = self._holdings.histories.get(contract.conid)
        if not history or not history.replay.is_anchored or history.replay.imbalance:
            return
        position, run = history.replay.initial, []
        began_flat = not position
        for entry in entries:
            if entry.quantity and entry.kind != "adjustment":
                run.append(entry)
                position += entry.quantity
                if not position:
                    if began_flat and all(each.kind in ("order", "booked") for each in run):
                        yield run
                    run, began_flat = [], True

    def _ended(
        self,
        contract: Contract,
        run: Sequence[Entry],
        settlements: Sequence[Entry],
        ending: Ending,
        delivery: MovementRow | None,
    ) -> EndedRow:
        first, last, rates = run[0], run[-1], self._ledger.rates
        rows = [row for entry in run for row in self._rows_of(entry)]
        realized, status = subtotal([realized_of(row, rates)[0] for row in rows])
        return EndedRow(
            id=stable_id("option-ended_", f"{contract.conid} {first.day} {last.day}"),
            symbol=contract.symbol,
            underlying=contract.underlying,
            direction="long" if (first.quantity or ZERO) > ZERO else "short",
            ending=ending,
            opened_on=first.day,
            ended_on=last.day,
            quantity=rounded(abs(last.quantity or ZERO)),
            premium_base=rounded_or_none(whole(entry.cash_base for entry in run)),
            realized_pnl_base=realized,
            pnl_status=status,
            cash_settlement_base=total(known(entry.cash_base for entry in settlements)),
            delivery_id=delivery.id if delivery else None,
            delivery_symbol=delivery.symbol if delivery else None,
            delivery_quantity=delivery.quantity if delivery else None,
            delivery_price=delivery.price if delivery else None,
        )

    def _rows_of(self, entry: Entry) -> Sequence[Fill | OptionEvent]:
        if entry.kind == "order":
            return self._holdings.histories[entry.row.conid or ""].movements[entry.place].order
        return [entry.row] if isinstance(entry.row, Fill | OptionEvent) else []

    def _ending(self, entry: Entry) -> Ending | None:
        if entry.kind != "booked" or not entry.quantity:
            return None
        noted = booked_as(entry.row) if isinstance(entry.row, Fill) else None
        return _ENDINGS.get(noted) or self._events.get((entry.row.conid, entry.row.day))

    def _kind(self, entry: Entry, of_option: Ending | None) -> tuple[MovementKind, str | None]:
        row = entry.row
        if isinstance(row, CorporateAction):
            return "corporate_action", self._action_kinds[id(row)]
        if isinstance(row, Transfer | Grant):
            return "grant" if isinstance(row, Grant) else "transfer", None
        ending = self._ending(entry) or of_option
        if ending in ("assignment", "exercise") or isinstance(row, OptionEvent):
            return "delivery", ending
        return "booked", ending

    def _money(self, entry: Entry) -> tuple[Decimal | None, Decimal | None]:
        """The broker's realized P/L, and the value that came into the position."""
        row, rates = entry.row, self._ledger.rates
        value = entry.cash_base and -entry.cash_base
        if isinstance(row, Fill | OptionEvent):
            return realized_of(row, rates)[0], value
        if isinstance(row, CorporateAction):
            fx = rates.of_row(row.currency, row.fx, entry.day)
            return in_base(row.realized_pnl, fx), in_base(row.value, fx) or value
        return None, value


def ended_options(rows: Sequence[EndedRow]) -> EndedOptions:
    largest = sorted(rows, key=lambda row: (-abs(row.premium_base or ZERO), row.id))[:MAX_LISTED]
    endings = Counter(row.ending for row in rows)
    return EndedOptions(
        total_count=len(rows),
        count_by_ending=dict(sorted(endings.items())),
        known_pnl_base=total(known(row.realized_pnl_base for row in rows)),
        premium_base=rounded_or_none(whole(row.premium_base for row in rows)) if rows else None,
        truncated=len(rows) > len(largest),
        positions=[EndedOption(**row._asdict()) for row in largest],
    )
