"""The broker's unrealized P/L on the stocks that are still held."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from canary.common.record import rounded_or_none
from canary.edge.model.account import OpenStock, OpenStocks
from canary.edge.model.terms import ELIGIBLE_CLASSES
from canary.edge.review.account.broker_marks import ClosingRates
from canary.edge.review.account.symbols import listed
from canary.edge.review.arithmetic import subtotal, whole
from canary.edge.review.ledger import Ledger
from canary.edge.review.orders import in_base


class _Held(NamedTuple):
    quantity: Decimal
    value: Decimal | None
    pnl: Decimal | None
    missing: str | None


def open_stocks(ledger: Ledger, rates: ClosingRates) -> OpenStocks:
    day = max((day for day in ledger.anchors if day <= ledger.as_of), default=None)
    by_symbol = defaultdict(list)
    for position in ledger.evidence.open_positions:
        if position.day != day or not position.quantity:
            continue
        contracts = ledger.contracts
        row = contracts.completed(position._replace(conid=contracts.conid_of(position)))
        if row.asset_class in ELIGIBLE_CLASSES:
            fx = ledger.rates.of_row(row.currency, row.fx, day) or rates.on(row.currency, day)
            value = row.value
            if value is None and row.mark_price is not None and row.multiplier:
                value = position.quantity * row.mark_price * row.multiplier
            pnl = in_base(row.open_pnl, fx)
            lack = "open_pnl" if row.open_pnl is None else "fx_conversion" if pnl is None else None
            by_symbol[row.symbol].append(_Held(position.quantity, in_base(value, fx), pnl, lack))
    pnl, status = subtotal([each.pnl for held in by_symbol.values() for each in held])
    return OpenStocks(
        snapshot_date=day,
        known_pnl_base=pnl,
        pnl_status="complete" if day and not by_symbol else status,
        by_symbol=[_open_stock(*each) for each in listed(by_symbol, lambda held: held.pnl)],
        symbol_count=len(by_symbol),
    )


def _open_stock(symbol: str | None, count: int, held: Sequence[_Held]) -> OpenStock:
    pnl, status = subtotal([each.pnl for each in held])
    return OpenStock(
        symbol=symbol,
        symbol_count=count,
        quantity=rounded_or_none(whole(each.quantity for each in held) if count == 1 else None),
        value_base=rounded_or_none(whole(each.value for each in held)),
        open_pnl_base=pnl,
        pnl_status=status,
        missing_evidence=sorted({each.missing for each in held if each.missing}),
    )
