"""The Trades section: a row for each order, by symbol, with the broker's subtotals."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import groupby

from canary.sample.contracts import BASE_CURRENCY, Contract
from canary.sample.ledger import ZERO, Fill

Line = tuple[object, ...]

CATEGORIES = {"STK": "Stocks", "OPT": "Equity and Index Options", "FUT": "Futures", "CASH": "Forex"}

_ORDER = "DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,"
_HEADERS = {
    "Futures": _ORDER + "C. Price,Notional Value,Comm/Fee,Basis,Realized P/L,Code",
    "Forex": _ORDER + f",Proceeds,Comm in {BASE_CURRENCY},,,Code",
}
_HEADER = _ORDER + "C. Price,Proceeds,Comm/Fee,Basis,Realized P/L,Code"


def name_of(contract: Contract) -> str:
    return contract.description if contract.underlying else contract.symbol


def summed(rows: Iterable[Sequence[Decimal]]) -> list[Decimal]:
    return [sum(column, ZERO) for column in zip(*rows, strict=True)]


def trades(fills: Sequence[Fill]) -> Iterator[Line]:
    orders = sorted(_orders(fills), key=lambda order: (_place(order[0]), order[0].time))
    for group, in_group in groupby(orders, key=lambda order: _place(order[0])[:2]):
        yield ("Trades", "Header", *_HEADERS.get(group[0], _HEADER).split(","))
        subtotals, in_base = [], []
        for place, in_symbol in groupby(in_group, key=lambda order: _place(order[0])):
            own = list(in_symbol)
            yield from map(_row, own)
            subtotals.append(_amounts(fill for order in own for fill in order))
            in_base += [
                [x * fill.rate for x in _amounts([fill])] for order in own for fill in order
            ]
            yield ("Trades", "SubTotal", "", *place, "", "", "", "", *subtotals[-1], "")
        yield ("Trades", "Total", "", *group, "", "", "", "", "", *summed(subtotals), "")
        if group[1] != BASE_CURRENCY and group[0] != "Forex":
            yield ("Trades", "Total", "", group[0], BASE_CURRENCY, *[""] * 5, *summed(in_base), "")


def _orders(fills: Sequence[Fill]) -> Iterable[list[Fill]]:
    """A cancelled fill and its cancel each keep a row of their own."""
    cancelled = {fill.cancels.number for fill in fills if fill.cancels}
    orders = defaultdict(list)
    for fill in fills:
        alone = fill.number if fill.number in cancelled or fill.kind != "ExchTrade" else None
        orders[fill.order.number, fill.contract, fill.time.date(), alone].append(fill)
    return orders.values()


def _place(fill: Fill) -> tuple[str, str, str]:
    return CATEGORIES[fill.contract.category], fill.contract.currency, name_of(fill.contract)


def _amounts(fills: Iterable[Fill]) -> list[Decimal]:
    return summed((fill.proceeds, fill.commission, fill.basis, fill.realized) for fill in fills)


def _row(order: Sequence[Fill]) -> Line:
    first = order[0]
    quantity = sum((fill.quantity for fill in order), ZERO)
    price = round(sum(fill.quantity * fill.price for fill in order) / quantity, 9)
    codes = {code for fill in order for code in f"{fill.indicator};{fill.note}".split(";")}
    codes |= {"Ca" if first.cancels else "", "P" if order[1:] else ""}
    return (
        *("Trades", "Data", "Order", *_place(first), first.time, f"{quantity.normalize():,f}"),
        *(price, first.close, *_amounts(order), ";".join(sorted(filter(None, codes)))),
    )
