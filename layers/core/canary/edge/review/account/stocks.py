"""The broker's own P/L on stocks and ETFs: what was realized, and what is still open."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from itertools import chain
from typing import NamedTuple

from canary.common.record import rounded_or_none
from canary.edge.model.account import OpenStock, OpenStocks
from canary.edge.model.summaries import RealizedStock, RealizedStocks
from canary.edge.model.terms import ELIGIBLE_CLASSES
from canary.edge.review import method
from canary.edge.review.account.symbols import MAX_SYMBOLS, listed
from canary.edge.review.arithmetic import ZERO, subtotal, sum_if_known, total
from canary.edge.review.ledger.executions import STRAY_CANCEL
from canary.edge.review.ledger.ledger import Ledger
from canary.edge.review.ledger.pnl import Pnl, missing_among, open_pnl_of, realized_of
from canary.edge.review.ledger.posting import in_base
from canary.edge.review.ledger.totals import StatedTotals
from canary.edge.review.period import Period


def realized_stocks(ledger: Ledger, period: Period) -> RealizedStocks:
    totals = StatedTotals(ledger.reports.base_totals, period)
    by_symbol = defaultdict[str | None, list[Pnl]](list)
    lone_mergers = {
        a.postings[0] for a in ledger.actions if a.kind == "merger" and len(a.postings) == 1
    }
    realizing = []
    for conid, history in ledger.histories.items():
        contract, postings = history.contract, history.listed_in(period)
        fills = [p for p in postings if p.kind in ("order", "booked") and p.cause != STRAY_CANCEL]
        own = [each for each in fills if each.asset_class in ELIGIBLE_CLASSES]
        if contract.asset_class in ELIGIBLE_CLASSES and len(fills) < len(postings):
            # Mergers, tenders and write-offs, and deliveries that no trade row repeats.
            for each in (p for p in postings if p.kind in ("action", "event")):
                is_disposal = each.kind == "action" and (each.cash or each in lone_mergers)
                if each.realized or (each.realized is None and is_disposal):
                    own.append(each)
        realizing += own
        unclassified = [Pnl(None, "asset_class") for each in fills if not each.asset_class]
        if own and (amount := totals.realized(conid, own)) is not None:
            by_symbol[contract.symbol] += [Pnl(amount), *[Pnl(ZERO)] * (len(own) - 1)]
        elif own or unclassified:
            by_symbol[contract.symbol] += list(map(realized_of, own)) or unclassified
    rows = [_realized_stock(symbol, results) for symbol, results in by_symbol.items()]
    rows.sort(key=lambda row: (-abs(row.realized_pnl_base or ZERO), row.symbol or ""))
    in_all = _realized_stock(None, list(chain.from_iterable(by_symbol.values())))
    amount, status = in_all.realized_pnl_base, in_all.pnl_status
    if in_all.missing_evidence == ["fx_conversion"]:
        stated = rounded_or_none(totals.of_trades("realized", realizing))
        amount, status = (amount, status) if stated is None else (stated, "complete")
    is_complete = ledger.lists_all_trades(period) and (status == "complete" or not rows)
    return RealizedStocks(
        label=method.REALIZED_STOCKS_LABEL,
        total_base=amount or ZERO if is_complete else None,
        known_pnl_base=amount,
        execution_count=in_all.execution_count,
        pnl_status=status,
        missing_evidence=[] if status == "complete" else in_all.missing_evidence,
        by_symbol=rows[:MAX_SYMBOLS],
        symbol_count=len(rows),
        truncated=len(rows) > MAX_SYMBOLS,
    )


def _realized_stock(symbol: str | None, results: Sequence[Pnl]) -> RealizedStock:
    pnl, status = subtotal([amount for amount, _ in results])
    return RealizedStock(
        symbol=symbol,
        execution_count=len(results),
        realized_pnl_base=pnl,
        pnl_status=status,
        missing_evidence=list(missing_among(results)),
    )


class _Held(NamedTuple):
    quantity: Decimal
    value: Decimal | None
    pnl: Pnl


def open_stocks(ledger: Ledger, last: date) -> OpenStocks:
    day, by_symbol = ledger.anchors.latest(last), defaultdict(list)
    for row in ledger.reports.open_positions:
        if row.day == day and row.quantity and row.asset_class in ELIGIBLE_CLASSES:
            rate, value = ledger.rates.of_row(row.currency, row.fx, row.day), row.value
            if value is None and row.mark_price is not None and row.multiplier:
                value = row.quantity * row.mark_price * row.multiplier
            held = _Held(row.quantity, in_base(value, rate), open_pnl_of(row, ledger.rates))
            by_symbol[row.symbol].append(held)
    pnl, status = subtotal([each.pnl.amount for held in by_symbol.values() for each in held])
    return OpenStocks(
        snapshot_date=day,
        known_pnl_base=pnl,
        pnl_status="complete" if day and not by_symbol else status,
        by_symbol=[_open_stock(*each) for each in listed(by_symbol, lambda held: held.pnl.amount)],
        symbol_count=len(by_symbol),
    )


def _open_stock(symbol: str | None, count: int, held: Sequence[_Held]) -> OpenStock:
    pnl, status = subtotal([each.pnl.amount for each in held])
    return OpenStock(
        symbol=symbol,
        symbol_count=count,
        quantity=total([each.quantity for each in held]) if count == 1 else None,
        value_base=rounded_or_none(sum_if_known(each.value for each in held)),
        open_pnl_base=pnl,
        pnl_status=status,
        missing_evidence=sorted(missing_among(each.pnl for each in held)),
    )
